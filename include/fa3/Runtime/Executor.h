//===- Executor.h -----------------------------------------------*- C++ -*-===//
//
// Runs the entry of a package. Every front end comes through here.
//
// A call has two phases. Planning follows the steps, which makes all checks and
// choices, lays out the workspace, and lists the launches and copies. Only then
// is that list handed to the device. So a call that fails a check has written
// nothing. The one exception is a step that reads an element, which needs the
// launches before it.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_RUNTIME_EXECUTOR_H
#define FA3_RUNTIME_EXECUTOR_H

#include "fa3/Runtime/Package.h"

namespace mlir::fa3::runtime {

/// Where a call runs: on a GPU, or on the interpreter.
class Device {
public:
  virtual ~Device() = default;

  /// Gives the recipe for a launch with these operands, or fails if that cannot
  /// be made. Gives null if the launch has no block to run. `ownBytes` is how
  /// much of the workspace the kernel needs for itself.
  virtual Status prepare(int64_t kernel, const Fa3Argument *operands,
                         size_t count, const Kernel *&recipe,
                         int64_t &ownBytes) = 0;
  virtual Status countMultiprocessors(int64_t &count) = 0;
  virtual Status getConstant(int64_t number, void *&address) = 0;
  /// Gives memory that is aligned for TMA, and lasts until the call has run.
  virtual Status getWorkspace(size_t bytes, void *&address) = 0;

  virtual Status launch(int64_t kernel, const Fa3Argument *operands,
                        size_t count, void *workspace) = 0;
  /// The two tensors have the same type and sizes, and some elements.
  virtual Status copy(const Fa3Argument &from, const Fa3Argument &to) = 0;
  /// Waits for all that has been enqueued, and reads device memory.
  virtual Status read(const void *address, size_t bytes, void *to) = 0;
};

/// Takes the inputs, and then the tensors that receive the outputs.
Status execute(const Package &package, const Fa3Argument *arguments,
               size_t count, Device &device);

/// Plans that call, and gives the bytes of workspace that it would ask for.
Status measureWorkspace(const Package &package, const Fa3Argument *arguments,
                        size_t count, Device &device, size_t &bytes);

/// Plans a call with these inputs, and gives the sizes of its outputs in order.
Status inferOutputSizes(const Package &package, const Fa3Argument *inputs,
                        Device &device, std::vector<int64_t> &sizes);

} // namespace mlir::fa3::runtime

#endif // FA3_RUNTIME_EXECUTOR_H
