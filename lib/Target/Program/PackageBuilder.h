//===- PackageBuilder.h -----------------------------------------*- C++ -*-===//
//
// Collects the functions, kernels and constants of one package.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_TARGET_PROGRAM_PACKAGEBUILDER_H
#define FA3_LIB_TARGET_PROGRAM_PACKAGEBUILDER_H

#include "fa3/Target/Program/Translation.h"

namespace mlir::fa3 {

class PackageBuilder {
public:
  /// Each of these returns the number of what it adds. A function comes before
  /// those that it calls.
  FailureOr<int64_t> addCall(LaunchOp launch);
  FailureOr<int64_t> addFunction(FunctionOpInterface function);
  FailureOr<int64_t> addKernel(LaunchOp launch);
  int64_t addConstant(DenseElementsAttr elements);

  Translation translation;

private:
  /// Adds the package in `binary`, and returns the number of its entry.
  FailureOr<int64_t> import(gpu::BinaryOp binary);

  DenseMap<Attribute, int64_t> kernels;
  DenseMap<Operation *, int64_t> entries;
};

/// Appends the steps of `body`, whose arguments are the first operands of
/// `function`.
LogicalResult translateBody(Block &body, runtime::Function &function,
                            PackageBuilder &package);

} // namespace mlir::fa3

#endif // FA3_LIB_TARGET_PROGRAM_PACKAGEBUILDER_H
