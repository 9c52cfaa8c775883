//===- Decomposer.h ---------------------------------------------*- C++ -*-===//
//
// Rebuilds a tiled kernel at the tile level. Decompose.cpp has its control
// flow, loads and stores, and the other Decompose*.cpp files the steps.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOTILE_DECOMPOSER_H
#define FA3_LIB_CONVERSION_ATTNTOTILE_DECOMPOSER_H

#include "OnlineSoftmaxStep.h"
#include "SliceAccesses.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fa3::attn {

/// Builds the new body op by op. `mapping` takes a kernel's tensor to its
/// memref, a state to its tile, and a scalar to its clone.
class Decomposer {
public:
  Decomposer(KernelOp kernel, const DecomposePassOptions &options)
      : kernel(kernel), fastMath(options.fastMath),
        b(kernel.getLoc(), kernel.getContext()),
        regions(b, mapping, options.fastMath), algebra(b, mapping, options) {}

  LogicalResult run();

private:
  LogicalResult convert(Block &block);
  LogicalResult convert(Operation *op);
  LogicalResult convert(scf::ForallOp grid);
  LogicalResult convert(scf::ForOp loop);
  /// Lowers a loop over the parts of a batch-invariant softmax.
  LogicalResult convertParts(scf::ForOp loop);
  /// If the kernel has one online step, moves its weight to the output where it
  /// can, and chooses the type of its PV.
  void prepareOnlyStep();
  LogicalResult convert(OnlineStepOp step);
  LogicalResult convert(NormalizeOp normalize);
  LogicalResult convert(SurveyOp survey);
  LogicalResult convert(GradientOp gradient);
  /// Adds a tile of dS to the outputs of an op for a parameter.
  void addToParameter(GradientOp op, Value products, Value dS, Value sum);
  /// Adds to `sum` the product of the dS that `op` loads.
  void multiplyStored(GradientOp op, Value sum);
  LogicalResult convert(AccumulateOp accumulate);
  LogicalResult convert(StoreOp store);
  /// Stores a finished sum of a gradient.
  LogicalResult convertSum(linalg::CopyOp copy);

  /// Lowers an op that needs no MMA, and is all of its kernel's work.
  LogicalResult convertRowProgram(Operation *op);

  /// Clones an op on scalars, which may read and measure the kernel's tensors.
  LogicalResult convertScalars(Operation *op);

  /// The loop that a tile's rows or columns run along, and how many there are.
  struct TileDim {
    unsigned loop;
    Extent extent;
  };

  /// Moves `b` out of the loops that `slice` is outside of, and `user` inside.
  void leaveLoops(Operation *slice, Operation *user);
  /// Loads the tile that `operand` of a step is a slice for. A tile that is
  /// summed along the keys stops at their end. With a `piece` of the head, the
  /// tile is from that tensor.
  Value load(StringRef name, OpOperand &operand, TileDim rows, TileDim columns,
             Value piece = {});
  /// Converts a tile right where it is loaded.
  Value widen(Value tile, Type element);
  Value loadValues(OnlineStepOp step);
  /// Builds Q K^T. If that takes a tile of V too, sets `values` to it.
  FailureOr<Value> multiplyByKeys(OnlineStepOp step, Value &values);
  /// Reads the LSE or δ of a gradient, as a row or a column.
  Value gather(StringRef name, OpOperand &operand);
  /// Loads the `terms` for the keys of a gradient's tile.
  Value loadTerms(GradientOp op);
  /// Reads the op's flag in `coarse`.
  Value readCoarse(GradientOp op);
  /// Stores the tile that `build` gives as the result that is tied to `init`.
  /// `dims` are those of its rows and any columns.
  LogicalResult store(StringRef name, OpOperand &init, ArrayRef<int64_t> dims,
                      function_ref<Value()> build);

  /// Returns the tile for `state`, which reaches a step through `use`.
  FailureOr<Value> getState(Value state, OpOperand &use);
  FailureOr<SmallVector<Value>> getStates(MutableArrayRef<OpOperand> inits);
  SmallVector<Value> getIndices(tensor::ExtractSliceOp slice);
  Value getScalar(OpFoldResult value);

  KernelOp kernel;
  bool fastMath;
  IndexBuilder b;
  IRMapping mapping;
  RegionEvaluator regions;
  StepAlgebra algebra;
  DenseMap<Operation *, StepShape> shapes;
  /// In the loop of an online step, what that carries beside its state.
  History history;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOTILE_DECOMPOSER_H
