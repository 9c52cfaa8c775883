//===- CommandList.h --------------------------------------------*- C++ -*-===//
//
// What planning a call leaves for the device: launches and copies in order, and
// the layout of the workspace that their scratch tensors lie in.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_RUNTIME_COMMANDLIST_H
#define FA3_LIB_RUNTIME_COMMANDLIST_H

#include "fa3/Runtime/Executor.h"

#include <memory_resource>

namespace mlir::fa3::runtime {

/// A tensor, or a scalar in the host's memory.
struct View : Fa3Argument {
  /// If this is not -1, `data` counts from the start of that workspace, which
  /// may not have been allocated yet.
  int32_t workspace = -1;
  /// What errors call the argument that this is a view of, or null.
  const std::string *name = nullptr;
};

class CommandList {
public:
  explicit CommandList(Device &device) : device(device) {}

  /// Returns zeros that last as long as the list.
  template <typename T>
  T *allocate(size_t count) {
    return new (arena.allocate(count * sizeof(T), alignof(T))) T[count]();
  }

  /// Gives `view`, which has a type and sizes, row-major memory in the
  /// workspace. With `padded` rows, TMA can address it.
  Status reserve(View &view, bool padded = false);

  /// Adds a launch, with copies of the operands that TMA cannot address. The
  /// `operands` must come from `allocate`, and the last `numOutputs` are
  /// written.
  Status launch(int64_t kernel, View *operands, size_t count,
                size_t numOutputs);
  void copy(const View &from, const View &to);

  /// Allocates the workspace, hands all commands to the device, and starts
  /// anew.
  Status submit();
  /// Takes a view whose workspace has been allocated.
  Fa3Argument resolve(const View &view) const;

  size_t getWorkspaceBytes() const { return workspaceBytes; }

private:
  static constexpr int64_t kCopy = -1;

  struct Command {
    int64_t kernel;
    const View *operands;
    size_t count;
    /// The part of the workspace that the kernel has for itself.
    View own{};
  };

  /// Replaces `operand` with scratch memory that TMA can address.
  Status stage(View &operand, bool isInput);

  Device &device;
  /// Most calls fit, and so allocate nothing.
  std::array<std::byte, 16384> buffer;
  std::pmr::monotonic_buffer_resource arena{buffer.data(), buffer.size()};
  std::pmr::vector<Command> commands{&arena};
  std::pmr::vector<void *> workspaces{&arena};
  size_t workspaceBytes = 0;
  /// Why the first operand that needed a copy did.
  Status whyStaged;
};

} // namespace mlir::fa3::runtime

#endif // FA3_LIB_RUNTIME_COMMANDLIST_H
