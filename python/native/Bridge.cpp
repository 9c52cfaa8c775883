//===- Bridge.cpp ---------------------------------------------------------===//
//
// The compiler's and the interpreter's entry points for the Python package, and
// for nothing else. Kernels are launched through the runtime's C interface.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "Recording.h"
#include "fa3/Interpreter/Runner.h"
#include "fa3/Pipeline/Compilation.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
namespace json = llvm::json;

namespace {
/// `Source` in _native.py.
struct Source {
  const char *text;
  size_t size;
  const char *options, *entry;
};

/// A row-major array. `HostArray` in _native.py.
struct HostArray {
  const char *data;
  size_t rank;
  const int64_t *shape;
};

/// Is given JSON with the `diagnostics`, the `remarks` and, on success, a
/// `result`.
using Receiver = void (*)(const char *);
using Action = function_ref<FailureOr<json::Value>(func::FuncOp)>;
} // namespace

static void serve(const Source &source, fa3::Level level, Receiver receive,
                  Action action) {
  fa3::Compilation compilation;
  FailureOr<json::Value> result = failure();
  if (succeeded(compilation.run(llvm::MemoryBuffer::getMemBufferCopy(
                                    {source.text, source.size}, "<mlir>"),
                                source.entry, source.options, level)) &&
      succeeded(fa3::verifyRunnable(compilation.getEntry())))
    result = action(compilation.getEntry());
  json::Object reply{{"diagnostics", json::fixUTF8(compilation.diagnostics)},
                     {"remarks", json::fixUTF8(compilation.remarks)}};
  std::string text;
  if (succeeded(result))
    reply["result"] = std::move(*result);
  llvm::raw_string_ostream(text) << json::Value(std::move(reply));
  receive(text.c_str());
}

/// The result describes the compiled function.
extern "C" void fa3PythonCompile(const Source *source, Receiver receive) {
  serve(*source, fa3::Level::Binary, receive, fa3::describeFunction);
}

/// Runs the function on the CPU, and calls `deliver` with each of its results.
/// The result is the recordings of its traced kernels.
extern "C" void fa3PythonInterpret(const Source *source,
                                   const HostArray *arguments,
                                   void (*deliver)(const HostArray *),
                                   Receiver receive) {
  serve(*source, fa3::Level::Mbarrier, receive,
        [&](func::FuncOp function) -> FailureOr<json::Value> {
          SmallVector<fa3::Array> arrays;
          for (Type type : function.getArgumentTypes()) {
            const HostArray &given = arguments[arrays.size()];
            ArrayRef<int64_t> shape(given.shape, given.rank);
            if (!fa3::countElements(shape))
              return emitError(function.getLoc(),
                               "an argument is too large for the interpreter");
            fa3::Array &array =
                arrays.emplace_back(getElementTypeOrSelf(type), shape);
            std::copy_n(given.data, array.bytes.size(), array.bytes.begin());
          }
          json::Array recordings;
          fa3::InterpreterOptions options;
          options.receiveStamps = [&](fa3::LaunchOp launch,
                                      ArrayRef<fa3::Stamp> stamps) {
            recordings.push_back(
                fa3::describeRecording(launch, stamps, /*isInterpreted=*/true));
          };
          auto results =
              fa3::Runner().run(function, arrays, fa3::getCpuExecutor(options));
          if (failed(results))
            return failure();
          for (const fa3::Array &result : *results) {
            HostArray view{result.bytes.data(), result.shape.size(),
                           result.shape.data()};
            deliver(&view);
          }
          return json::Value(std::move(recordings));
        });
}
