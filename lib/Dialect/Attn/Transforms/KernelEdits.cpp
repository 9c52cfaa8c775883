//===- KernelEdits.cpp ----------------------------------------------------===//
//
// Changes a kernel's attention together with its arguments and results.
//
//===----------------------------------------------------------------------===//

#include "KernelEdits.h"

#include "Rewrites.h"
#include "fa3/Dialect/Attn/Analysis/TileShape.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

AttentionOp attn::getPlainAttention(KernelOp kernel) {
  Operation &last = kernel.front().back();
  auto attention = dyn_cast_if_present<AttentionOp>(last.getPrevNode());
  auto isArgument = [](Value x) {
    return isa<BlockArgument>(getFirstPiece(x));
  };
  if (!attention || attention.getSplit() || kernel->hasAttr(kTileAttrName) ||
      isAlternative(kernel) ||
      !llvm::all_of(attention.getOperands(), isArgument) ||
      !llvm::equal(attention.getDpsInits(),
                   kernel.getArguments().take_back(kernel.getNumResults())) ||
      !llvm::equal(attention.getResults(), last.getOperands()))
    return {};
  // Beside the attention, only a size may be taken of an output.
  for (Value output : attention.getDpsInits())
    for (Operation *user : output.getUsers())
      if (auto dim = dyn_cast<tensor::DimOp>(user);
          dim ? static_cast<uint64_t>(dim.getConstantIndex().value_or(-1)) >=
                    dim.getSource().getType().getShape().size()
              : user != attention)
        return {};
  return attention;
}

AttentionOp attn::splitKernel(KernelOp kernel, TypeRange types) {
  AttentionOp attention = getPlainAttention(kernel);
  Block &body = kernel.front();
  unsigned numOutputs = kernel.getNumResults(),
           numInputs = body.getNumArguments() - numOutputs;
  auto partials = llvm::map_to_vector(types, [&](Type type) -> Value {
    return body.addArgument(type, kernel.getLoc());
  });

  Domain domain = attention.getDomain();
  for (OpOperand &output : attention.getDpsInitsMutable()) {
    for (Operation *user : llvm::to_vector(output.get().getUsers())) {
      if (auto size = dyn_cast<tensor::DimOp>(user)) {
        unsigned loop =
            domain.getMap(output).getDimPosition(*size.getConstantIndex());
        IndexBuilder at(size);
        size->setOperands(
            {partials.front(),
             at.index(1 + domain.getDim(attention.getOutputMutable(), loop))});
      }
    }
  }
  IndexBuilder b(attention);
  AttentionOp split = splitKeys(b, attention, partials);
  body.getTerminator()->setOperands(split.getResults());
  attention.erase();
  body.eraseArguments(numInputs, numOutputs);
  kernel.setType(b.getFunctionType(body.getArgumentTypes(), types));
  return split;
}

void attn::keepOnlySurvey(KernelOp kernel, Type type) {
  AttentionOp attention = getPlainAttention(kernel);
  Block &body = kernel.front();
  IndexBuilder b(attention);
  Value zeros = body.addArgument(type, kernel.getLoc());
  body.getTerminator()->setOperands(
      MaskSurvey::build(b, attention, zeros).getResults());
  attention.erase();
  kernel.setName("survey");
  kernel.setType(b.getFunctionType(body.getArgumentTypes(), type));
}

void attn::takeLists(KernelOp kernel, TypeRange types) {
  AttentionOp attention = getPlainAttention(kernel);
  Block &body = kernel.front();
  for (Type type : types)
    attention.getListsMutable().append(
        body.insertArgument(body.getNumArguments() - kernel.getNumResults(),
                            type, kernel.getLoc()));
  attention.setBlockShape(ArrayRef(MaskSurvey::kBlockShape));
  kernel.setType(FunctionType::get(kernel.getContext(), body.getArgumentTypes(),
                                   kernel.getResultTypes()));
}

void attn::transposeValue(KernelOp kernel, ArrayRef<int64_t> order) {
  AttentionOp attention = getPlainAttention(kernel);
  TypedValue<RankedTensorType> value = attention.getValue();
  for (Operation *user : value.getUsers()) {
    auto size = dyn_cast<tensor::DimOp>(user);
    if (uint64_t dim = size ? size.getConstantIndex().value_or(-1) : -1;
        dim < order.size())
      size.getIndexMutable().set(
          IndexBuilder(size).index(invertPermutationVector(order)[dim]));
  }
  value.setType(value.getType().clone(
      applyPermutation(value.getType().getShape(), order)));
  Builder b(kernel.getContext());
  auto maps = llvm::to_vector(
      attention.getIndexingMaps().getAsValueRange<AffineMapAttr>());
  AffineMap &map = maps[attention.getValueMutable().getOperandNumber()];
  map = AffineMap::getPermutationMap(order, b.getContext()).compose(map);
  attention.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  kernel.setType(b.getFunctionType(kernel.front().getArgumentTypes(),
                                   kernel.getResultTypes()));
}
