//===- Recipe.h -------------------------------------------------*- C++ -*-===//
//
// A compiled kernel and how to launch it, in the form that the compiler hands
// to the runtime.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_RUNTIME_RECIPE_H
#define FA3_RUNTIME_RECIPE_H

#include "fa3-c/Runtime.h"

#include <string>
#include <string_view>
#include <vector>

namespace mlir::fa3::runtime {

/// The version of `#fa3.recipe`, and of the parameters that it implies.
constexpr unsigned kRecipeVersion = 1;

/// Version 1 has no checksum, and its operands no names and no reaches.
constexpr int64_t kPackageVersion = 2;

/// Kernels compute indices in 32 bits. This leaves room to add two.
constexpr int64_t kMaxIndex = (int64_t{1} << 30) - 1;

constexpr size_t kMaxTensorMapRank = 5;

/// A workspace starts with the counter of work items. Only a grid that has all
/// resident blocks uses that.
constexpr int64_t kCounterBytes = 4;

struct Dimension {
  /// The size that the kernel was compiled for, or -1.
  int64_t size = -1;
  /// Names a number that dimensions share, or is -1. The size must be that
  /// number over `divisor`, rounded up, plus `excess`.
  int64_t extent = -1, divisor = 1, excess = 0;
};

/// Says that the kernel reads dimension `dim` at each position below `extent`,
/// so that its size must be at least that.
struct Reach {
  int64_t dim = 0, extent = 0;
};

struct Operand {
  int64_t type = Fa3F32;
  /// Empty for a scalar.
  std::vector<Dimension> dimensions;
  std::vector<Reach> reaches{};
  /// What errors call the operand.
  std::string name{};
};

/// Returns the name of an operand that has none of its own.
inline std::string nameOperand(size_t number) {
  return "operand " + std::to_string(number);
}

/// Given each operand's sizes, says which of them contradict their extents, or
/// returns an empty string.
std::string findMismatch(const std::vector<Operand> &operands,
                         const std::vector<const int64_t *> &sizes);

struct TensorMap {
  int64_t operand = 0;
  std::vector<int64_t> box;
};

/// One step of a formula in postfix order.
struct GridStep {
  enum Kind : uint8_t { Constant, Symbol, Add, Mul, FloorDiv, Min };
  int64_t kind = Constant;
  int64_t value = 0;
};

struct KernelPackage {
  std::string serialize() const;

  /// Returns why `bytes` are not a valid package, or an empty string.
  std::string deserialize(std::string_view bytes);

  std::string name;
  /// PTX or a cubin.
  std::string image;
  int64_t threads = 0;
  int64_t sharedBytes = 0;
  int64_t workspaceBytes = 0;
  /// The inputs, and then the outputs.
  std::vector<Operand> operands;
  int64_t numOutputs = 0;
  std::vector<TensorMap> tensorMaps;
  /// The number of blocks, over the symbols of `#fa3.recipe`.
  std::vector<GridStep> grid;
};

} // namespace mlir::fa3::runtime

#endif // FA3_RUNTIME_RECIPE_H
