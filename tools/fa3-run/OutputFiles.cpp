//===- OutputFiles.cpp ----------------------------------------------------===//
//
// Implements the writing of files through temporary ones.
//
//===----------------------------------------------------------------------===//

#include "OutputFiles.h"

#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::fa3;

OutputFiles::~OutputFiles() {
  for (auto &[path, file] : files)
    llvm::consumeError(file.discard());
}

void OutputFiles::fail(StringRef path, const Twine &reason) {
  if (problem.empty())
    problem = ("cannot write '" + path + "': " + reason).str();
}

void OutputFiles::add(StringRef path, function_ref<void(raw_ostream &)> write) {
  if (llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path))
    return fail(path, "it is not a regular file");
  auto file = llvm::sys::fs::TempFile::create(path + ".%%%%%%");
  if (!file)
    return fail(path, toString(file.takeError()));
  llvm::raw_fd_ostream os(files.emplace_back(path, std::move(*file)).second.FD,
                          /*shouldClose=*/false);
  write(os);
  os.flush();
  if (std::error_code error = os.error()) {
    os.clear_error();
    fail(path, error.message());
  }
}

llvm::Error OutputFiles::commit() {
  for (; problem.empty() && !files.empty(); files.pop_back()) {
    auto &[path, file] = files.back();
    if (llvm::Error error = file.keep(path))
      fail(path, toString(std::move(error)));
  }
  return problem.empty() ? llvm::Error::success()
                         : llvm::createStringError(problem);
}
