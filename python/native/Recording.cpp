//===- Recording.cpp ------------------------------------------------------===//
//
// Implements the description of recordings, and makes a timeline of them.
//
//===----------------------------------------------------------------------===//

#include "Recording.h"

#include "fa3/Timeline/Timeline.h"
#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
namespace json = llvm::json;

void fa3::reply(Receiver receive, json::Object object) {
  receive(llvm::formatv("{0}", json::Value(std::move(object))).str().c_str());
}

json::Value fa3::describeRecording(StringRef kernel, StringRef trace,
                                   ArrayRef<Stamp> stamps, bool isInterpreted) {
  StringRef bytes(reinterpret_cast<const char *>(stamps.data()),
                  stamps.size() * sizeof(Stamp));
  return json::Object{{"kernel", json::fixUTF8(kernel)},
                      {"trace", trace.str()},
                      {"stamps", llvm::encodeBase64(bytes)},
                      {"interpreted", isInterpreted}};
}

static timeline::Recording read(const json::Object &described,
                                MLIRContext &context) {
  std::vector<char> bytes;
  llvm::cantFail(llvm::decodeBase64(*described.getString("stamps"), bytes));
  std::vector<Stamp> stamps(bytes.size() / sizeof(Stamp));
  llvm::copy(bytes, reinterpret_cast<char *>(stamps.data()));
  return {
      described.getString("kernel")->str(),
      cast<TraceAttr>(parseAttribute(*described.getString("trace"), &context)),
      std::move(stamps), *described.getBoolean("interpreted")};
}

/// Takes an array of recordings. Gives JSON with an `error`, or with the `text`
/// for a file called `name` and `warnings`.
extern "C" void fa3PythonWriteTimeline(const char *name, const char *described,
                                       Receiver receive) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<KernelDialect>();
  json::Value parsed = llvm::cantFail(json::parse(described));
  std::vector<timeline::Recording> recordings;
  for (const json::Value &recording : *parsed.getAsArray())
    recordings.push_back(read(*recording.getAsObject(), context));

  json::Object result;
  if (llvm::Expected<timeline::Timeline> decoded =
          timeline::decode(recordings)) {
    std::string text;
    llvm::raw_string_ostream os(text);
    timeline::write(os, *decoded, *timeline::chooseFormat(name));
    result = json::Object{{"text", std::move(text)},
                          {"warnings", decoded->warnings}};
  } else {
    result["error"] = toString(decoded.takeError());
  }
  reply(receive, std::move(result));
}
