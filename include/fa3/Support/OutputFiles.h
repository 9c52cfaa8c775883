//===- OutputFiles.h --------------------------------------------*- C++ -*-===//
//
// Writes a tool's output files together, so that a failure leaves no truncated
// file for a build system to trust:
//
// 1. `add` changes no destination. It writes to a temporary file or to memory.
// 2. `commit` writes nothing if any `add` failed, and stops at its own first
//    failure.
// 3. A regular file is replaced atomically, also behind a symbolic link.
// 4. A pipe or a device is written to in place, and `-` is the standard output.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_SUPPORT_OUTPUTFILES_H
#define FA3_SUPPORT_OUTPUTFILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::fa3 {

class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Calls `write` for the contents of `path`. A failure is reported by
  /// `commit`.
  void add(StringRef path, function_ref<void(raw_ostream &)> write);

  /// Moves all contents to their destinations, or returns the first failure.
  llvm::Error commit();

private:
  void fail(StringRef path, const Twine &reason);
  /// Flushes `os` and takes over its error, on which its destructor would
  /// abort.
  void finish(StringRef path, llvm::raw_fd_ostream &os);

  /// Each file to replace, with the temporary file beside it.
  std::vector<std::pair<std::string, llvm::sys::fs::TempFile>> files;
  /// Each destination that is written in place, with its contents.
  std::vector<std::pair<std::string, std::string>> streams;
  /// The first failure's message, or empty.
  std::string problem;
};

} // namespace mlir::fa3

#endif // FA3_SUPPORT_OUTPUTFILES_H
