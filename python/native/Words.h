//===- Words.h --------------------------------------------------*- C++ -*-===//
//
// Reads the arguments of a call, which Python packs into 64-bit words so that a
// launch is one foreign call with one parameter.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_PYTHON_NATIVE_WORDS_H
#define FA3_PYTHON_NATIVE_WORDS_H

#include "fa3/Runtime/Package.h"
#include "llvm/ADT/SmallVector.h"

struct Fa3Kernel;

namespace mlir::fa3 {

/// `_HEADER` in program.py. Words for `count` operands follow it: for a tensor
/// its address, sizes and strides, and for a scalar a double or an integer.
struct CallHeader {
  Fa3Kernel *program;
  void *stream;
  void *workspace;
  /// Is negative to take the workspace from the runtime's pool.
  int64_t workspaceBytes;
  int64_t margin;
  size_t count;
};

/// Points into the words, and holds each scalar in the type of its operand.
class CallArguments {
public:
  CallArguments(const CallHeader &header, const runtime::Function &entry) {
    assert(header.count <= entry.operands.size() && "too many arguments");
    const auto *word = reinterpret_cast<const int64_t *>(&header + 1);
    scalars.resize(header.count);
    for (size_t i = 0; i < header.count; ++i) {
      const runtime::Operand &operand = entry.operands[i];
      auto type = static_cast<Fa3Type>(operand.type);
      auto rank = static_cast<int32_t>(operand.dimensions.size());
      void *data = &scalars[i];
      if (operand.isScalar)
        runtime::storeScalar(type, llvm::bit_cast<runtime::Scalar>(*word),
                             data);
      else
        data = llvm::bit_cast<void *>(*word);
      list.push_back({data, type, rank, word + 1, word + 1 + rank});
      word += 1 + 2 * rank;
    }
  }
  CallArguments(const CallArguments &) = delete;

  llvm::SmallVector<Fa3Argument, 24> list;

private:
  llvm::SmallVector<int64_t, 24> scalars;
};

} // namespace mlir::fa3

#endif // FA3_PYTHON_NATIVE_WORDS_H
