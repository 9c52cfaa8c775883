//===- Launch.h -------------------------------------------------*- C++ -*-===//
//
// Follows a kernel's recipe for one set of arguments.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_RUNTIME_LAUNCH_H
#define FA3_LIB_RUNTIME_LAUNCH_H

#include "fa3/Runtime/Driver.h"
#include "fa3/Runtime/Recipe.h"

namespace mlir::fa3::runtime {

int64_t getBytes(Fa3Type type);

/// Checks the type, the sizes and the address of an argument.
Status checkArgument(const Operand &operand, const Fa3Argument &argument);

/// Checks that TMA can address a checked argument, which is called `name`.
Status checkAddressable(const Fa3Argument &argument, std::string_view name);

/// Checks all arguments, and their sizes against each other, without using the
/// driver. Their alignment is another matter.
Status checkArguments(const KernelPackage &package,
                      const Fa3Argument *arguments, size_t count);

/// Returns the address of an output that has elements, or null.
void *findOutput(const KernelPackage &package, const Fa3Argument *arguments);

/// Works out the size of the grid for checked arguments.
Status countBlocks(const KernelPackage &package, const Fa3Argument *arguments,
                   int64_t residentBlocks, int64_t &blocks);

/// Encodes the parameters for checked arguments, and launches `function`.
Status launch(const Driver &driver, Function function,
              const KernelPackage &package, const Fa3Argument *arguments,
              int64_t residentBlocks, void *workspace, void *stream);

} // namespace mlir::fa3::runtime

#endif // FA3_LIB_RUNTIME_LAUNCH_H
