//===- OutputFiles.cpp ----------------------------------------------------===//
//
// A temporary file is created beside its destination, because a rename is
// atomic only within one file system. Streams are committed first: a write is
// likelier to fail than a rename, and the files are then still untouched.
//
//===----------------------------------------------------------------------===//

#include "fa3/Support/OutputFiles.h"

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

void OutputFiles::finish(StringRef path, llvm::raw_fd_ostream &os) {
  os.flush();
  if (std::error_code error = os.error()) {
    os.clear_error();
    fail(path, error.message());
  }
}

void OutputFiles::add(StringRef path, function_ref<void(raw_ostream &)> write) {
  namespace fs = llvm::sys::fs;
  if (fs::is_directory(path))
    return fail(path, "it is a directory");
  // `real_path` fails for a new file, and for a symbolic link to a pipe or to a
  // file that does not exist yet. A rename would replace such a link itself, so
  // the link is written through instead.
  SmallString<128> target;
  bool isReplaced = fs::real_path(path, target) ? !fs::is_symlink_file(path)
                                                : fs::is_regular_file(target);
  if (path == "-" || path == "/dev/stdout" || !isReplaced) {
    llvm::raw_string_ostream os(streams.emplace_back(path, "").second);
    return write(os);
  }
  if (target.empty())
    target = path;
  auto file = fs::TempFile::create(target + ".%%%%%%");
  if (!file)
    return fail(path, toString(file.takeError()));
  llvm::raw_fd_ostream os(
      files.emplace_back(target, std::move(*file)).second.FD,
      /*shouldClose=*/false);
  write(os);
  finish(path, os);
}

llvm::Error OutputFiles::commit() {
  for (const auto &[path, contents] : streams) {
    if (!problem.empty())
      break;
    std::error_code error;
    llvm::raw_fd_ostream os(path, error);
    if (error) {
      fail(path, error.message());
      continue;
    }
    os << contents;
    finish(path, os);
  }
  for (; problem.empty() && !files.empty(); files.pop_back()) {
    auto &[path, file] = files.back();
    if (llvm::Error error = file.keep(path))
      fail(path, toString(std::move(error)));
  }
  return problem.empty() ? llvm::Error::success()
                         : llvm::createStringError(problem);
}
