//===- KernelLimits.cpp ---------------------------------------------------===//
//
// docs/pipeline.md lists these limits for users.
//
//===----------------------------------------------------------------------===//

#include "KernelLimits.h"

#include "RegionBuilder.h"
#include "fa3/Dialect/Attn/Analysis/DeviceRegions.h"
#include "fa3/Dialect/Attn/Analysis/TileShape.h"
#include "fa3/Runtime/Recipe.h"
#include "fa3/Support/Hopper.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// Each dense read takes a tile of shared memory. Heads over 256 leave room for
/// fewer.
static constexpr int64_t kMaxDenseReads = 16, kMaxDenseReadsIfWide = 4;

static int64_t getStaticSize(AttentionMatch &match, unsigned loop) {
  return match.nest.getDigits()[loop].getSize().getStatic();
}

LogicalResult attn::verifyOperandLimits(AttentionMatch &match, bool takesF32) {
  Loops loops = match.nest.getLoops();
  auto getSize = [&](unsigned loop) { return getStaticSize(match, loop); };
  for (int64_t size : {getSize(loops.head), getSize(loops.valueHead)}) {
    if (ShapedType::isDynamic(size))
      return match.decline("a head size is dynamic");
    if (size < 1)
      return match.decline("a head size is 0");
  }
  if (std::string obstacle =
          explainHeadSizes(getSize(loops.head), getSize(loops.valueHead),
                           static_cast<bool>(match.gradients));
      !obstacle.empty())
    return match.decline(obstacle);
  for (unsigned loop : llvm::seq(loops.count))
    if (getSize(loop) > runtime::kMaxIndex)
      return match.decline("a size is 2^30 or more");
  SmallVector<const Access *> operands = match.operands.getAll();
  for (size_t number : llvm::seq(4)) {
    SmallVector<unsigned> own = match.nest.listLoops(*operands[number], number);
    if (own.size() > hopper::kMaxTmaRank)
      return match.decline("an operand has more than 5 dimensions");
    if ((number < 3 || match.gradients) && own.back() < loops.numBatch)
      return match.decline("an operand's last dimension is a batch or a head, "
                           "which TMA cannot load");
    if ((number < 3 || match.gradients) && own.back() < loops.head &&
        getSize(number < 2 ? loops.head : loops.valueHead) > hopper::kMaxTmaBox)
      return match.decline("a head of more than " + Twine(hopper::kMaxTmaBox) +
                           " elements is not its operand's last dimension");
  }
  if (!takesF32 && match.operands.query.getElementType().isF32())
    return match.decline(
        "Q, K and V are f32, but the tensor cores multiply 16-bit floats; pass "
        "compute-type=bf16 or compute-type=f16 to round them");
  return success();
}

LogicalResult attn::verifyRegionLimits(AttentionMatch &match) {
  int64_t functions = 0, denseReads = 0;
  const ElementFormulas &formulas = match.tracer.formulas;
  Coordinate query{{match.nest.getDigits()[match.nest.getLoops().query]}};
  for (Value formula : {match.score, match.mask, match.sink, match.weight}) {
    if (formula && !canBuildRegion(formula, match.tracer))
      return match.decline("the scores or the mask need an op that a kernel "
                           "lacks, such as a function in f64");
    for (Value part : formula ? getParts(formula) : SetVector<Value>()) {
      functions += isCostlyFunction(part.getDefiningOp());
      denseReads += formulas.getTerm(part, Term::Kind::Load) &&
                    formulas.variesWith(part, query) &&
                    formulas.variesWith(part, match.tracer.key);
    }
  }
  Loops loops = match.nest.getLoops();
  bool isWide =
      std::max(getStaticSize(match, loops.head),
               getStaticSize(match, loops.valueHead)) > hopper::kMaxMmaColumns;
  if (int64_t most = isWide ? kMaxDenseReadsIfWide : kMaxDenseReads;
      denseReads > most)
    return match.decline("the scores read more than " + Twine(most) +
                         " tensors of queries by keys");
  // A derivative may need as many again.
  if (functions * (match.gradients ? 2 : 1) > kMaxFunctions)
    return match.decline("the scores need more than " + Twine(kMaxFunctions) +
                         " functions such as exp");
  return success();
}
