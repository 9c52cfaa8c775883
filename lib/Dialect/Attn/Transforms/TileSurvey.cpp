//===- TileSurvey.cpp -----------------------------------------------------===//
//
// Tiles an `attn.survey`:
//
//   scf.forall (batch..., query tile, part) {
//     scf.for %n = %begin to %end {   // a part of the keys within bounds
//       attn.survey on a tile, at its block
//     }
//   }
//
// A step takes little more than the latency of its reads. So a work item has
// one consumer and a few steps, and a multiprocessor runs several.
//
//===----------------------------------------------------------------------===//

#include "KeyLoop.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

static constexpr int64_t kKeysPerItem = 8 * SurveyOp::kBlockSize;

void attn::tileSurvey(SurveyOp whole, TileShape shape) {
  OpOperand &tallies = whole.getTalliesMutable();
  tallies.set(updateInPlace(whole, tallies));
  auto survey = cast<SurveyOp>(dropFirstResult(whole));

  IndexBuilder b(survey);
  Domain domain = survey.getDomain();
  Window window(b, domain);
  SmallVector<OpFoldResult> sizes = window.sizes;
  for (unsigned loop : llvm::seq(domain.numBatch))
    if (!BlockList::getLoop(survey.getTallies(), loop))
      sizes[loop] = getAsOpFoldResult(b.min(window.getSize(b, loop), 1));
  WorkItems items(b, survey, sizes, shape.queries);
  SmallVector<OpFoldResult> counts = items.getCounts();
  Value numParts = b.ceilDiv(window.getSize(b, domain.key), kKeysPerItem);
  counts.push_back(getAsOpFoldResult(numParts));
  auto grid =
      scf::ForallOp::create(b, counts, ValueRange(), /*mapping=*/std::nullopt);
  b.setInsertionPointToStart(grid.getBody());

  SmallVector<Value> position = grid.getInductionVars();
  Value part = position.pop_back_val();
  WorkItem item = items.locate(position, /*reads=*/{});
  for (auto [loop, index] : llvm::enumerate(item.batch))
    window.narrow(b, loop, index, 1);
  window.narrowToQueries(b, domain, item, shape.queries);
  item.keyPart = {part, kKeysPerItem};
  scf::ForOp loop = buildKeyLoop(b, survey, item, window, shape, "forward",
                                 [](Value) { return SmallVector<Value>(); });

  SurveyOp tiled = *loop.getOps<SurveyOp>().begin();
  b.setInsertionPoint(tiled);
  SmallVector<Value> place = item.batch;
  for (auto [operand, along] :
       {std::pair(&tiled.getQueryMutable(), domain.query),
        std::pair(&tiled.getKeyMutable(), domain.key)}) {
    auto slice = operand->get().getDefiningOp<tensor::ExtractSliceOp>();
    OpFoldResult first =
        slice.getMixedOffsets()[tiled.getDomain().getDim(*operand, along)];
    place.push_back(b.div(getValueOrCreateConstantIndexOp(b, b.getLoc(), first),
                          SurveyOp::kBlockSize));
  }
  tiled.getPlaceMutable().assign(place);
  survey.erase();
}
