//===- OutputFiles.h --------------------------------------------*- C++ -*-===//
//
// Writes several files, or none of them. A regular file is replaced in one
// step, also at the end of a symbolic link. A pipe or a device is written to,
// and `-` is the standard output.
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

  /// Prepares the file, but leaves `path` alone. A failure is kept for
  /// `commit`.
  void add(StringRef path, function_ref<void(raw_ostream &)> write);

  /// Puts the files in their places, if all could be prepared.
  llvm::Error commit();

private:
  void fail(StringRef path, const Twine &reason);
  void finish(StringRef path, llvm::raw_fd_ostream &os);

  /// Each by its path: a file beside the one to replace, or what to write.
  std::vector<std::pair<std::string, llvm::sys::fs::TempFile>> files;
  std::vector<std::pair<std::string, std::string>> streams;
  std::string problem;
};

} // namespace mlir::fa3

#endif // FA3_SUPPORT_OUTPUTFILES_H
