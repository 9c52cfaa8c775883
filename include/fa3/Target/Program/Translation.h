//===- Translation.h --------------------------------------------*- C++ -*-===//
//
// Translates a launch, or a whole function, to the package that the runtime
// runs.
//
// Beside its launches, a function may compute scalars, assert, branch, make
// views and constants, and read single elements. It has no loops and no calls.
// An op of which only the result's shape is used is not run, whatever it is.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TARGET_PROGRAM_TRANSLATION_H
#define FA3_TARGET_PROGRAM_TRANSLATION_H

#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3 {

struct Translation {
  /// A kernel that is still in a `gpu.module` has no image in the package.
  static FailureOr<Translation> of(LaunchOp launch);
  /// The entry takes the function's arguments, and then its results.
  static FailureOr<Translation> of(FunctionOpInterface function);

  /// Fails, with an error at `loc`, unless every kernel has its image.
  FailureOr<std::string> serialize(Location loc) const;

  /// Returns the images of the kernels that serve all sizes.
  SmallVector<StringRef> getGeneralImages() const;

  runtime::Package package;
  /// A launch of each kernel, or null for one that came from another package.
  SmallVector<LaunchOp> launches;
};

/// Describes the kernel that `launch` names, with its image and recipe if it
/// has been compiled.
FailureOr<runtime::Kernel> describeKernel(LaunchOp launch);

} // namespace mlir::fa3

#endif // FA3_TARGET_PROGRAM_TRANSLATION_H
