//===- OperandChoice.cpp --------------------------------------------------===//
//
// Finds each operand's candidates by peeling casts and scales off its formula,
// then searches them greedily, one operand at a time. Trying all combinations
// would build a loop nest for each.
//
//===----------------------------------------------------------------------===//

#include "OperandChoice.h"

#include "RegionBuilder.h"
#include "fa3/Support/Hopper.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-fuse-attention"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// TMA's alignment of 16 bytes, in the 16-bit elements that kernels read.
static constexpr int64_t kAlignment = 8;

/// Appends `source` and the sources behind it, the nearest to the matmul first.
static void appendSources(ElementTracer &tracer, const Source &source,
                          function_ref<bool(Value)> isScale, bool entersScore,
                          SmallVectorImpl<Source> &sources) {
  ElementFormulas &formulas = tracer.formulas;
  Type f32 = Float32Type::get(source.access.tensor.getContext());
  auto [operand, factor, dequantizes] = source;
  sources.push_back(source);
  for (Value formula = tracer.trace(operand);;) {
    for (const Access &access : llvm::reverse(tracer.getAccesses(formula)))
      sources.push_back({access, factor, dequantizes});
    Operation *op = formula.getDefiningOp();
    if (!isa<arith::ExtFOp, arith::TruncFOp, arith::AddFOp, arith::MulFOp,
             arith::DivFOp>(op))
      break;
    formula = op->getOperand(0);
    Value other = op->getOperands().back();
    if (isa<arith::MulFOp>(op) &&
        (formulas.isUniform(formula) || (isScale(formula) && !isScale(other))))
      std::swap(formula, other);
    // Some exporters broadcast grouped heads by adding a tensor of zeros.
    if (isa<arith::ExtFOp, arith::TruncFOp>(op) ||
        (isa<arith::AddFOp>(op) && isZero(other)))
      continue;
    if (isa<arith::AddFOp>(op) || !isScale(other))
      break;
    dequantizes |= !entersScore || !formulas.isUniform(other);
    factor = formulas.apply(
        op, f32,
        {factor ? factor : formulas.getConstant(FloatAttr::get(f32, 1.0)),
         formulas.convertFloat(other, f32)});
  }
}

SmallVector<Source> attn::findSources(ElementTracer &tracer,
                                      const Access &operand,
                                      ArrayRef<Coordinate> head,
                                      bool entersScore) {
  SmallVector<Source> sources;
  auto isUniform = [&](Value x) { return tracer.formulas.isUniform(x); };
  auto isScale = [&](Value x) {
    return isUniform(x) || (canBuildRegion(x, tracer) &&
                            llvm::none_of(head, [&](const Coordinate &along) {
                              return tracer.formulas.variesWith(x, along);
                            }));
  };
  appendSources(tracer, {operand, nullptr}, isScale, entersScore, sources);
  // Tracing stops at a `tensor.reshape` whose dynamic sizes cannot be related.
  // Casts and scales before the reshape can still be skipped, by applying the
  // same reshape to an earlier tensor of the same layout.
  Source last = sources.back();
  if (auto reshape = last.access.tensor.getDefiningOp<tensor::ReshapeOp>();
      reshape && reshape.getSource().getType().hasRank()) {
    Access whole = tracer.mapper.createAccess(reshape.getSource());
    SmallVector<Source> earlier;
    appendSources(tracer, {whole, last.factor, last.dequantizes}, isUniform,
                  entersScore, earlier);
    for (const Source &source : earlier)
      if (source.access.position == whole.position)
        sources.push_back(
            {{last.access.tensor, last.access.position, source.access.tensor},
             source.factor,
             source.dequantizes});
  }
  std::reverse(sources.begin(), sources.end());
  return sources;
}

static bool isByteFloat(const Source &source) {
  return isa<Float8E4M3FNType, Float8E5M2Type>(source.access.getElementType());
}

/// Returns the contiguous dimension: the last whose coordinate is not just 0.
static std::optional<size_t> getLastDim(const Access &access) {
  for (size_t dim : llvm::reverse(llvm::seq(access.position.size())))
    if (access.position[dim] != Coordinate())
      return dim;
  return std::nullopt;
}

/// Whether each row of `source` starts on TMA's alignment. A dynamic row length
/// is assumed to.
static bool isAligned(const Source &source) {
  const Access &access = source.access;
  std::optional<size_t> dim = getLastDim(access);
  if (!dim)
    return true;
  int64_t size = cast<ShapedType>(access.tensor.getType()).getDimSize(*dim);
  return access.position[*dim].offset % kAlignment == 0 &&
         (ShapedType::isDynamic(size) || size % kAlignment == 0);
}

/// Returns the `sources` whose contiguous digit `isAlongTile`, the aligned ones
/// first (rules 3 and 4). If there is none, returns the nearest source.
template <typename Test>
static SmallVector<Source> getAddressable(ArrayRef<Source> sources,
                                          Test isAlongTile) {
  auto found = llvm::filter_to_vector(sources, [&](const Source &source) {
    std::optional<size_t> dim = getLastDim(source.access);
    if (!dim)
      return true;
    ArrayRef<Digit> digits = source.access.position[*dim].digits;
    return !digits.empty() && isAlongTile(Coordinate{{digits.back()}});
  });
  if (found.empty())
    found.push_back(sources.back());
  auto ordered = llvm::filter_to_vector(found, isAligned);
  llvm::copy_if(found, std::back_inserter(ordered), std::not_fn(isAligned));
  return ordered;
}

namespace {
/// A greedy search over `lists`, the candidates for Q, K, V and the output.
struct Search {
  using Picks = std::array<const Source *, 4>;

  static OperandChoice describe(const Picks &picks) {
    return {{picks[0]->access, picks[1]->access, picks[2]->access,
             picks[3]->access, std::nullopt},
            picks[0]->factor,
            picks[1]->factor,
            picks[2]->factor};
  }

  /// Returns the highest rank among the operands' views, or nothing if `picks`
  /// fit no loop nest.
  std::optional<size_t> getRank(const Picks &picks) const {
    AttentionOperands operands = describe(picks).operands;
    std::optional<LoopNest> nest = LoopNest::create(operands, roles, mapper);
    return nest ? std::optional(nest->getLoops().numBatch + 2) : std::nullopt;
  }

  /// Starts from the last candidates of element type `type`, and replaces each
  /// in turn with the first in its list that still fits the other operands.
  std::optional<OperandChoice> run(Type type) const {
    auto fits = [&](size_t operand, const Source &source) {
      auto tensor = cast<RankedTensorType>(source.access.tensor.getType());
      Type element = source.access.getElementType();
      return !tensor.getEncoding() &&
             (operand < 3
                  ? (isByteFloat(source)
                         ? !type.isF32()
                         : element == type && !source.dequantizes)
                  : element.isF16() || element.isBF16() || element.isF32());
    };
    Picks picks{};
    for (auto [operand, sources] : llvm::enumerate(lists))
      for (const Source &source : sources)
        if (fits(operand, source))
          picks[operand] = &source;
    std::optional<size_t> first =
        llvm::is_contained(picks, nullptr) ? std::nullopt : getRank(picks);
    if (!first)
      return std::nullopt;

    // An earlier tensor may cut an axis, as the K of grouped heads does, and so
    // add a loop. K and V get the first claim on the rank that is left, since
    // that saves their copies for each head of a group.
    size_t limit = std::max<size_t>(*first, hopper::kMaxTmaRank);
    for (size_t operand : {1, 2, 0, 3}) {
      for (const Source &source : lists[operand]) {
        Picks tried = picks;
        tried[operand] = &source;
        if (fits(operand, source) && getRank(tried).value_or(-1) <= limit) {
          picks = tried;
          break;
        }
      }
    }
    return describe(picks);
  }

  std::array<SmallVector<Source>, 4> lists;
  const AxisRoles &roles;
  const AccessMapper &mapper;
};
} // namespace

std::optional<OperandChoice> OperandChoice::make(const Candidates &candidates,
                                                 const AxisRoles &roles,
                                                 const AccessMapper &mapper) {
  assert(!candidates.query.empty() && !candidates.key.empty() &&
         !candidates.value.empty() && !candidates.output.empty() &&
         "each operand needs a candidate");
  const Access &key = candidates.key.back().access;
  auto isValueHead = [&](const Coordinate &x) {
    return !roles.weights.sharesAxisWith(x);
  };
  Search addressable{{getAddressable(candidates.query,
                                     [&](const Coordinate &x) {
                                       return x == roles.head ||
                                              !key.sharesAxisWith(x);
                                     }),
                      getAddressable(candidates.key,
                                     [&](const Coordinate &x) {
                                       return x == roles.head || x == roles.key;
                                     }),
                      getAddressable(candidates.value,
                                     [&](const Coordinate &x) {
                                       return x == roles.key || isValueHead(x);
                                     }),
                      getAddressable(candidates.output, isValueHead)},
                     roles,
                     mapper};
  // The fallback: the tensors that the matmuls themselves use.
  Search nearest{{{{candidates.query.back()},
                   {candidates.key.back()},
                   {candidates.value.back()},
                   {candidates.output.back()}}},
                 roles,
                 mapper};

  Builder b(key.tensor.getContext());
  SetVector<Type> types;
  for (const Source &source : candidates.query)
    if (Type type = source.access.getElementType();
        type.isF16() || type.isBF16())
      types.insert(type);
  if (llvm::any_of(candidates.query, isByteFloat))
    types.insert_range(ArrayRef<Type>{b.getBF16Type(), b.getF16Type()});
  types.insert(b.getF32Type());
  for (Type type : types)
    for (const Search *search : {&addressable, &nearest})
      if (std::optional<OperandChoice> choice = search->run(type)) {
        LDBG() << "reading the "
               << (search == &nearest ? "nearest" : "addressable")
               << " tensors of " << type;
        return choice;
      }
  return std::nullopt;
}
