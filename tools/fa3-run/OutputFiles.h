//===- OutputFiles.h --------------------------------------------*- C++ -*-===//
//
// Writes several files, or none of them.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_TOOLS_FA3_RUN_OUTPUTFILES_H
#define FA3_TOOLS_FA3_RUN_OUTPUTFILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/FileSystem.h"

namespace mlir::fa3 {

class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Writes beside `path`. A failure is kept for `commit`.
  void add(StringRef path, function_ref<void(raw_ostream &)> write);

  /// Puts the files in their places, if all could be written.
  llvm::Error commit();

private:
  void fail(StringRef path, const Twine &reason);

  std::vector<std::pair<std::string, llvm::sys::fs::TempFile>> files;
  std::string problem;
};

} // namespace mlir::fa3

#endif // FA3_TOOLS_FA3_RUN_OUTPUTFILES_H
