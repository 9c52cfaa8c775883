//===- HostProgram.cpp ----------------------------------------------------===//
//
// Compiles a host's code, and serves the calls that it makes while it runs.
//
//===----------------------------------------------------------------------===//

#include "HostProgram.h"

#include "HostCalls.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/TargetSelect.h"

#include <csetjmp>

using namespace mlir;
using namespace mlir::fa3;

namespace {
/// The state of one run, for the functions that compiled code calls.
struct Activation {
  ~Activation() { llvm::for_each(allocations, std::free); }

  Location loc;
  ArrayRef<host::Check> checks;
  ArrayRef<Array> arguments;
  HostProgram::Callee callee;

  /// The last is still being described.
  SmallVector<HostBuffer> buffers{HostBuffer()};
  /// Freed together at the end, so that the code need not be able to unwind.
  DenseSet<void *> allocations{};
  std::jmp_buf escape{};
};
} // namespace

static thread_local Activation *active;

/// Leaves the compiled code. No frame in between may hold a C++ object.
[[noreturn]] static void abandon() { std::longjmp(active->escape, 1); }

static int64_t passSize(int64_t size) {
  active->buffers.back().shape.push_back(size);
  return 0;
}

static int64_t passAddress(char *address) {
  active->buffers.back().data = address;
  active->buffers.emplace_back();
  return 0;
}

static int64_t call(int64_t callee) {
  if (failed(active->callee(callee, ArrayRef(active->buffers).drop_back())))
    abandon();
  active->buffers.assign(1, HostBuffer());
  return 0;
}

static int64_t getSize(int64_t argument, int64_t dim) {
  return active->arguments[argument].shape[dim];
}

static int64_t check(int64_t condition, int64_t number) {
  if (condition)
    return 0;
  emitError(active->checks[number].loc, active->checks[number].message);
  abandon();
}

static int64_t decode(int64_t type, int64_t bits) {
  return llvm::bit_cast<int64_t>(
      runtime::loadScalar(static_cast<Fa3Type>(type), &bits));
}

static int64_t encode(int64_t type, int64_t real) {
  int64_t bits = 0;
  runtime::storeScalar(static_cast<Fa3Type>(type),
                       {llvm::bit_cast<double>(real)}, &bits);
  return bits;
}

static void *allocate(int64_t bytes) {
  constexpr int64_t limit = int64_t{1} << 35;
  void *memory =
      bytes >= 0 && bytes < limit ? std::calloc(bytes + 1, 1) : nullptr;
  if (!memory) {
    emitError(active->loc, "cannot allocate a tensor of ") << bytes << " bytes";
    abandon();
  }
  active->allocations.insert(memory);
  return memory;
}

static void release(void *) {}

/// Older C runtimes lack this. It returns its 16 bits in a float's register.
template <typename Real, APFloat::Semantics Target>
static float truncateTo(Real value) {
  APFloat rounded(value);
  bool inexact = false;
  rounded.convert(APFloat::EnumToSemantics(Target),
                  APFloat::rmNearestTiesToEven, &inexact);
  return llvm::bit_cast<float>(
      static_cast<uint32_t>(rounded.bitcastToAPInt().getZExtValue()));
}

static llvm::orc::SymbolMap getSymbols(llvm::orc::MangleAndInterner mangle) {
  llvm::orc::SymbolMap symbols;
  auto define = [&](StringRef name, auto *function) {
    symbols[mangle(name)] = {llvm::orc::ExecutorAddr::fromPtr(function),
                             llvm::JITSymbolFlags::Exported};
  };
  define(host::kPassSize, passSize);
  define(host::kPassAddress, passAddress);
  define(host::kCall, call);
  define(host::kGetSize, getSize);
  define(host::kCheck, check);
  define(host::kDecode, decode);
  define(host::kEncode, encode);
  define("_mlir_memref_to_llvm_alloc", allocate);
  define("_mlir_memref_to_llvm_free", release);
  define("__truncsfbf2", truncateTo<float, APFloat::S_BFloat>);
  define("__truncdfbf2", truncateTo<double, APFloat::S_BFloat>);
  define("__truncdfhf2", truncateTo<double, APFloat::S_IEEEhalf>);
  return symbols;
}

HostProgram::HostProgram(Location loc) : loc(loc) {}
HostProgram::~HostProgram() = default;

std::unique_ptr<HostProgram> HostProgram::compile(ModuleOp module) {
  static llvm::once_flag initialized;
  llvm::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  FailureOr<SmallVector<host::Check>> checks = host::lowerToLLVM(module);
  if (failed(checks))
    return nullptr;
  std::unique_ptr<HostProgram> program(new HostProgram(module.getLoc()));
  program->checks = std::move(*checks);
  auto report = [&](llvm::Error error) {
    emitError(module.getLoc(), "cannot compile the host's code: ")
        << toString(std::move(error));
    return nullptr;
  };

  auto optimize =
      makeOptimizingTransformer(/*optLevel=*/1, /*sizeLevel=*/0, nullptr);
  ExecutionEngineOptions options;
  options.transformer = optimize;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  auto engine = ExecutionEngine::create(module, options);
  if (!engine)
    return report(engine.takeError());
  program->engine = std::move(*engine);
  program->engine->registerSymbols(getSymbols);
  llvm::Expected<void *> main = program->engine->lookup(host::kMain);
  if (!main)
    return report(main.takeError());
  program->main = reinterpret_cast<void (*)()>(*main);
  return program;
}

LogicalResult HostProgram::run(ArrayRef<Array> arguments, Callee callee) const {
  // On the heap, since locals that change before a longjmp are indeterminate.
  std::unique_ptr<Activation> activation(
      new Activation{loc, checks, arguments, callee});
  active = activation.get();
  if (setjmp(activation->escape))
    return failure();
  main();
  return success();
}
