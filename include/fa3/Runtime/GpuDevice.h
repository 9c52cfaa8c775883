//===- GpuDevice.h ----------------------------------------------*- C++ -*-===//
//
// Runs a package on a GPU, through the CUDA driver.
//
// `Fa3Kernel` is a package and the code that each context has loaded of it. A
// `GpuDevice` lasts for one call. It first touches the driver when it must, so
// a mistake in the arguments is reported also on a machine without a GPU.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_RUNTIME_GPUDEVICE_H
#define FA3_RUNTIME_GPUDEVICE_H

#include "fa3/Runtime/Driver.h"
#include "fa3/Runtime/Executor.h"

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

struct Fa3Kernel {
  /// What one context holds, by the numbers in the package. All is null at
  /// first.
  struct Loaded {
    std::vector<mlir::fa3::runtime::Module> modules;
    std::vector<mlir::fa3::runtime::KernelFunction> functions;
    std::vector<void *> constants;
  };

  /// Unloads the code from the current context.
  ~Fa3Kernel();

  /// Takes the one kernel of `compiled` for the kernel `number`, unless that
  /// has been compiled in the meantime.
  mlir::fa3::runtime::Status supply(size_t number, std::string_view compiled);

  mlir::fa3::runtime::Package package;
  std::atomic<int32_t> margin = 0;
  /// Guards `loaded`, and the kernels that have no image yet.
  std::mutex mutex;
  /// By the context's id, which unlike its address is never reused.
  std::map<unsigned long long, Loaded> loaded;
};

namespace mlir::fa3::runtime {

class GpuDevice : public Device {
public:
  /// If the thread has no context, the call takes that of the `arguments`.
  GpuDevice(Fa3Kernel &program, const Fa3Argument *arguments, size_t count,
            void *stream)
      : margin(program.margin), program(program), arguments(arguments),
        count(count), stream(stream) {}
  /// Gives back what it took from the memory pool, in the order of the stream.
  ~GpuDevice() override;

  Status prepare(int64_t kernel, const Fa3Argument *operands, size_t count,
                 const Kernel *&recipe, int64_t &ownBytes) override;
  Status countMultiprocessors(int64_t &count) override;
  Status getConstant(int64_t number, void *&address) override;
  Status getWorkspace(size_t bytes, void *&address) override;
  Status launch(int64_t kernel, const Fa3Argument *operands, size_t count,
                void *workspace) override;
  Status copy(const Fa3Argument &from, const Fa3Argument &to) override;
  Status read(const void *address, size_t bytes, void *to) override;

  /// Gives a kernel's code in the current context. The first time, the driver
  /// assembles it, which threads may have it do for several kernels at once.
  Status load(Fa3Kernel &owner, int64_t kernel, KernelFunction &function);
  /// Waits for what the call has enqueued.
  Status synchronize();

  /// How many multiprocessors the call leaves free.
  int64_t margin;
  /// The caller's workspace and its size. Without one, the memory pool serves.
  std::optional<std::pair<void *, size_t>> given;
  /// Whether to leave out the counter of work items for a grid that is too
  /// small to use it. The workspace's size then depends on the device and the
  /// margin.
  bool omitsUnusedCounter = false;
  /// Is told of each launch and, if the kernel is traced, handed its workspace.
  std::function<void(const Kernel &, std::string_view stamps)> observe;

  /// What the call asked for, also if it then failed for want of it.
  size_t neededBytes = 0;
  int64_t neededKernel = -1;

private:
  struct ContextState;

  Status connect();
  Status enqueue(Fa3Kernel &owner, int64_t kernel, const Fa3Argument *operands,
                 size_t count, void *workspace);

  Fa3Kernel &program;
  const Fa3Argument *arguments;
  size_t count;
  void *stream;
  const Driver *driver = nullptr;
  ContextState *context = nullptr;
  std::vector<void *> pooled;
};

} // namespace mlir::fa3::runtime

#endif // FA3_RUNTIME_GPUDEVICE_H
