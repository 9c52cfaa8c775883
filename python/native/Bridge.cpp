//===- Bridge.cpp ---------------------------------------------------------===//
//
// The compiler's and the interpreter's entry points for the Python package, and
// for nothing else. Each request starts from the text, so no state outlives it,
// and numbers the kernels alike.
//
//===----------------------------------------------------------------------===//

#include "Recording.h"
#include "Words.h"

#include "fa3/Interpreter/Runner.h"
#include "fa3/Pipeline/Compilation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
namespace json = llvm::json;

namespace {
/// `_Source` in native.py.
struct Source {
  const char *text;
  size_t size;
  const char *options, *entry;
};

/// A row-major array. `_HostArray` in native.py.
struct HostArray {
  const char *data;
  size_t rank;
  const int64_t *shape;
};

using Result = FailureOr<json::Object>;
} // namespace

/// Replies with the `diagnostics`, the `remarks` and, on success, a `result`.
static void serve(const Source &source, Level level, Receiver receive,
                  function_ref<Result(Compilation &, func::FuncOp)> action) {
  Compilation compilation;
  Result result = failure();
  if (succeeded(compilation.outline(llvm::MemoryBuffer::getMemBufferCopy(
                                        {source.text, source.size}, "<mlir>"),
                                    std::string(source.entry), source.options,
                                    level)) &&
      succeeded(verifyRunnable(compilation.getEntries().front())))
    result = action(compilation, compilation.getEntries().front());
  json::Object object{{"diagnostics", json::fixUTF8(compilation.diagnostics)},
                      {"remarks", json::fixUTF8(compilation.remarks)}};
  if (succeeded(result))
    object["result"] = std::move(*result);
  reply(receive, std::move(object));
}

static FailureOr<Translation> translate(Compilation &compilation,
                                        func::FuncOp function) {
  if (failed(compilation.outlineCopies()))
    return failure();
  return Translation::of(function);
}

/// As `Type` in types.py.
static json::Array describe(TypeRange types) {
  json::Array all;
  for (Type type : types) {
    json::Value shape = nullptr;
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      shape = json::Array(
          llvm::map_range(tensor.getShape(), [](int64_t size) -> json::Value {
            return ShapedType::isDynamic(size) ? json::Value(nullptr) : size;
          }));
    all.push_back(json::Array{
        llvm::formatv("{0}", getElementTypeOrSelf(type)).str(), shape});
  }
  return all;
}

static bool readsElements(const runtime::Package &package) {
  return llvm::any_of(package.functions, [](const runtime::Function &function) {
    return llvm::any_of(function.steps, [](const runtime::Step &step) {
      return step.kind == runtime::Step::Read;
    });
  });
}

/// Gives the types of the `arguments` and `results`, and either an `obstacle`
/// to running on a GPU or a `package`. In that, the `missing` kernels serve all
/// sizes and have no image yet.
extern "C" void fa3PythonOutline(const Source *source, Receiver receive) {
  serve(*source, Level::Binary, receive,
        [](Compilation &compilation, func::FuncOp function) -> Result {
          json::Object result{
              {"arguments", describe(function.getArgumentTypes())},
              {"results", describe(function.getResultTypes())}};
          std::string &log = compilation.diagnostics;
          size_t earlier = log.size();
          FailureOr<Translation> call = translate(compilation, function);
          if (failed(call)) {
            result["obstacle"] = json::fixUTF8(log.substr(earlier));
            log.resize(earlier);
            // No later request would report what is wrong with the kernels.
            if (failed(compilation.compileKernels()))
              return failure();
            return result;
          }
          json::Array missing;
          for (auto [number, kernel] : llvm::enumerate(call->package.kernels))
            if (kernel.image.empty() && !kernel.isAlternative)
              missing.push_back(number);
          result["kernel_count"] = call->package.kernels.size();
          result["missing"] = std::move(missing);
          result["reads_elements"] = readsElements(call->package);
          result["package"] = llvm::encodeBase64(call->package.serialize());
          return result;
        });
}

/// Gives the `image` of one kernel, and a `package` for `fa3PythonSupply`.
extern "C" void fa3PythonCompileKernel(const Source *source, size_t number,
                                       Receiver receive) {
  serve(*source, Level::Binary, receive,
        [&](Compilation &compilation, func::FuncOp function) -> Result {
          FailureOr<Translation> call = translate(compilation, function);
          if (failed(call))
            return failure();
          // `fa3PythonOutline` has reported all that was said so far.
          compilation.diagnostics.clear();
          compilation.remarks.clear();
          FailureOr<runtime::Kernel> kernel = call->package.kernels[number];
          if (kernel->image.empty())
            kernel = compilation.compileKernel(call->launches[number]);
          if (failed(kernel))
            return failure();
          runtime::Package alone{{runtime::Function()}, {*kernel}, {}};
          return json::Object{
              {"image", llvm::encodeBase64(kernel->image)},
              {"package", llvm::encodeBase64(alone.serialize())}};
        });
}

/// Lowers each kernel as it is first launched, and fills `recordings`.
static InterpreterOptions getOptions(Compilation &compilation,
                                     json::Array &recordings) {
  InterpreterOptions options;
  options.prepare = [&](LaunchOp op) { return compilation.lowerKernel(op); };
  options.receiveStamps = [&](StringRef kernel, TraceAttr trace,
                              ArrayRef<Stamp> stamps) {
    recordings.push_back(describeRecording(kernel,
                                           llvm::formatv("{0}", trace).str(),
                                           stamps, /*isInterpreted=*/true));
  };
  return options;
}

/// Does for tensors in the host's memory what `fa3PythonObserve` does.
extern "C" void fa3PythonInterpretCall(const Source *source,
                                       const CallHeader *header,
                                       Receiver receive) {
  serve(*source, Level::Mbarrier, receive,
        [&](Compilation &compilation, func::FuncOp function) -> Result {
          FailureOr<Translation> call = translate(compilation, function);
          if (failed(call))
            return failure();
          json::Array kernels, recordings;
          InterpreterOptions options = getOptions(compilation, recordings);
          options.prepare = [&, lower = options.prepare](LaunchOp op) {
            kernels.push_back(llvm::find(call->launches, op) -
                              call->launches.begin());
            return lower(op);
          };
          CallArguments arguments(*header, call->package.functions.front());
          if (failed(interpretCall(function.getLoc(), *call, arguments.list,
                                   options)))
            return failure();
          return json::Object{{"kernels", std::move(kernels)},
                              {"recordings", std::move(recordings)}};
        });
}

/// Runs any function on the CPU, and calls `deliver` with each of its results.
/// Gives the `recordings` of its traced kernels.
extern "C" void fa3PythonInterpret(const Source *source,
                                   const HostArray *arguments,
                                   void (*deliver)(const HostArray *),
                                   Receiver receive) {
  serve(*source, Level::Mbarrier, receive,
        [&](Compilation &compilation, func::FuncOp function) -> Result {
          SmallVector<Array> arrays;
          for (Type type : function.getArgumentTypes()) {
            const HostArray &given = arguments[arrays.size()];
            ArrayRef<int64_t> shape(given.shape, given.rank);
            if (!countElements(shape))
              return emitError(function.getLoc(),
                               "an argument is too large for the interpreter");
            Array &array =
                arrays.emplace_back(getElementTypeOrSelf(type), shape);
            std::copy_n(given.data, array.bytes.size(), array.bytes.begin());
          }
          json::Array recordings;
          auto results =
              Runner().run(function, arrays,
                           getCpuExecutor(getOptions(compilation, recordings)));
          if (failed(results))
            return failure();
          for (const Array &result : *results) {
            HostArray view{result.bytes.data(), result.shape.size(),
                           result.shape.data()};
            deliver(&view);
          }
          return json::Object{{"recordings", std::move(recordings)}};
        });
}
