//===- Staging.h ------------------------------------------------*- C++ -*-===//
//
// Stands aligned copies in for the operands that TMA cannot address. Generated
// code passes buffers and views that its user did not choose, such as a bias of
// 77 columns that the host compiler allocated.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_RUNTIME_STAGING_H
#define FA3_LIB_RUNTIME_STAGING_H

#include "Launch.h"

#include <functional>

namespace mlir::fa3::runtime {

/// Calls `launch` with arguments that TMA can address. The copies to and from
/// them, and their memory, are ordered on `stream`.
Status
withStagedCopies(const Driver &driver, const KernelPackage &package,
                 const Fa3Argument *arguments, void *stream,
                 const std::function<Status(const Fa3Argument *)> &launch);

} // namespace mlir::fa3::runtime

#endif // FA3_LIB_RUNTIME_STAGING_H
