//===- Recipe.h -------------------------------------------------*- C++ -*-===//
//
// A compiled kernel, and the recipe by which the runtime launches it.
// `#fa3.recipe` is the same in IR, and documents the kernel's parameters.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_RUNTIME_RECIPE_H
#define FA3_RUNTIME_RECIPE_H

#include <cstdint>
#include <string>
#include <vector>

namespace mlir::fa3::runtime {

/// The version of `#fa3.recipe`, and of the parameters that it implies.
constexpr unsigned kRecipeVersion = 1;

/// Kernels compute indices in 32 bits. This leaves room to add two.
constexpr int64_t kMaxIndex = (int64_t{1} << 30) - 1;

constexpr size_t kMaxTensorMapRank = 5;

/// A workspace starts with the counter of work items. If that is all of it,
/// only a grid that has all resident blocks uses it.
constexpr int64_t kCounterBytes = 4;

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

struct Kernel {
  std::string name;
  /// PTX or a cubin. A front end that compiles on demand leaves it empty, with
  /// all that follows, until a call takes the kernel.
  std::string image;
  /// Whether only calls of some sizes take this kernel, in place of another.
  int64_t isAlternative = 0;
  int64_t threads = 0;
  int64_t sharedBytes = 0;
  int64_t workspaceBytes = 0;
  std::vector<TensorMap> tensorMaps;
  /// The number of blocks, over the symbols of `#fa3.recipe`.
  std::vector<GridStep> grid;
  /// The text of its `#fa3.trace`, if the kernel stamps the clock.
  std::string trace;
};

} // namespace mlir::fa3::runtime

#endif // FA3_RUNTIME_RECIPE_H
