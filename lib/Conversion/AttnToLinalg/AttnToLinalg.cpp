//===- AttnToLinalg.cpp ---------------------------------------------------===//
//
// Attaches the decompositions as linalg's `AggregatedOpInterface`, and applies
// them in a pass.
//
//===----------------------------------------------------------------------===//

#include "Decompositions.h"
#include "fa3/Conversion/Passes.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_ATTNTOLINALGPASS
#include "fa3/Conversion/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

namespace {
template <typename OpT>
struct Aggregate
    : linalg::AggregatedOpInterface::ExternalModel<Aggregate<OpT>, OpT> {
  FailureOr<SmallVector<Value>> decomposeOperation(Operation *op,
                                                   OpBuilder &builder) const {
    FormulaBuilder b(op->getLoc(), builder);
    b.setInsertionPoint(op);
    FailureOr<SmallVector<Value>> results = decompose(b, cast<OpT>(op));
    if (failed(results))
      return failure();
    // One operand may give a size statically that a result's type leaves open.
    for (auto [result, type] : llvm::zip_equal(*results, op->getResultTypes()))
      result = b.createOrFold<tensor::CastOp>(type, result);
    return results;
  }
};

struct AttnToLinalg : fa3::impl::AttnToLinalgPassBase<AttnToLinalg> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registerAttnDecompositions(registry);
  }

  void runOnOperation() override {
    getOperation()->walk([&](linalg::AggregatedOpInterface op) {
      if (!isa<AttnDialect>(op->getDialect()) ||
          op->getParentOfType<KernelOp>())
        return;
      IRRewriter rewriter(op);
      FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
      if (failed(results))
        return signalPassFailure();
      rewriter.replaceOp(op, *results);
    });
  }
};
} // namespace

void fa3::registerAttnDecompositions(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, AttnDialect *) {
    context->loadDialect<linalg::LinalgDialect, math::MathDialect,
                         scf::SCFDialect>();
    AttentionOp::attachInterface<Aggregate<AttentionOp>>(*context);
    BackwardOp::attachInterface<Aggregate<BackwardOp>>(*context);
    MergeOp::attachInterface<Aggregate<MergeOp>>(*context);
    AppendOp::attachInterface<Aggregate<AppendOp>>(*context);
  });
}
