//===- Signature.cpp ------------------------------------------------------===//
//
// Checks arguments against a signature. Each error names the argument, and the
// other one that it contradicts.
//
//===----------------------------------------------------------------------===//

#include "fa3/Runtime/Signature.h"

#include "fa3/Runtime/Recipe.h"
#include "fa3/Runtime/Scalars.h"

#include <algorithm>

using namespace mlir::fa3::runtime;

static const char *getName(int64_t type) {
  constexpr const char *names[] = {"f16", "bf16",  "f32",      "i32",
                                   "i64", "index", "i1",       "i8",
                                   "i16", "f64",   "f8E4M3FN", "f8E5M2"};
  return type >= 0 && type <= Fa3F8E5M2 ? names[type] : "of an unknown type";
}

bool mlir::fa3::runtime::isEmpty(const Fa3Argument &argument) {
  const int64_t *end = argument.sizes + argument.rank;
  return std::find(argument.sizes, end, 0) != end;
}

static int64_t getIndex(const Fa3Argument &argument) {
  return *static_cast<const int64_t *>(argument.data);
}

Status mlir::fa3::runtime::checkArgument(const Operand &operand,
                                         const Fa3Argument &argument) {
  auto invalid = [&](const auto &...parts) {
    return fail(Fa3InvalidArgument, operand.name, parts...);
  };
  if (argument.type != operand.type)
    return invalid(" is ", getName(argument.type), ", but must be ",
                   getName(operand.type));
  if (static_cast<size_t>(argument.rank) != operand.dimensions.size())
    return invalid(" has rank ", argument.rank, ", but must have rank ",
                   operand.dimensions.size());
  if (argument.rank > 0 && (!argument.sizes || !argument.strides))
    return invalid(" has no sizes or no strides");
  for (int32_t dim = 0; dim < argument.rank; ++dim) {
    int64_t size = argument.sizes[dim], compiled = operand.dimensions[dim].size;
    if (compiled >= 0 && size != compiled)
      return invalid(" has size ", size, " in dimension ", dim,
                     ", but must have ", compiled);
    if (size < 0 || size > kMaxIndex)
      return invalid(" has size ", size, " in dimension ", dim,
                     ", but sizes go from 0 to ", kMaxIndex);
  }
  if (isEmpty(argument))
    return {};
  if (!argument.data ||
      reinterpret_cast<uintptr_t>(argument.data) % getBytes(argument.type) != 0)
    return invalid(" has a null or misaligned address");
  if (operand.isScalar && argument.type == Fa3Index &&
      (getIndex(argument) > kMaxIndex || getIndex(argument) < -kMaxIndex))
    return invalid(" is ", getIndex(argument), ", but an index is at most ",
                   kMaxIndex, " in size; pass it as an i64");
  return {};
}

/// Checks that dimensions with the same extent agree, and then the reaches.
static Status checkExtents(const std::vector<Operand> &operands,
                           const Fa3Argument *arguments, size_t count) {
  struct Use {
    int64_t extent, value;
    size_t operand, dim;
  };
  // Each launch comes here, and has too few extents for a map to pay.
  std::vector<Use> firstUses;
  firstUses.reserve(2 * kMaxTensorMapRank);
  auto find = [&](int64_t extent) {
    auto use = std::find_if(firstUses.begin(), firstUses.end(),
                            [&](const Use &x) { return x.extent == extent; });
    return use == firstUses.end() ? nullptr : &*use;
  };
  auto explain = [&](size_t operand, size_t dim, const char *demand,
                     int64_t wanted, const Use &use) {
    return fail(Fa3InvalidArgument, operands[operand].name, " has size ",
                arguments[operand].sizes[dim], " in dimension ", dim,
                ", but needs ", demand, wanted, " to match the ",
                arguments[use.operand].sizes[use.dim], " in dimension ",
                use.dim, " of ", operands[use.operand].name);
  };
  for (size_t i = 0; i < count; ++i) {
    for (size_t dim = 0; dim < operands[i].dimensions.size(); ++dim) {
      auto [_, extent, divisor, excess] = operands[i].dimensions[dim];
      if (const Use *use = find(extent)) {
        int64_t wanted = (use->value + divisor - 1) / divisor + excess;
        if (arguments[i].sizes[dim] != wanted)
          return explain(i, dim, "", wanted, *use);
      } else if (extent >= 0 && divisor == 1) {
        firstUses.push_back({extent, arguments[i].sizes[dim] - excess, i, dim});
      }
    }
  }
  for (size_t i = 0; i < count; ++i)
    for (auto [dim, extent] : operands[i].reaches)
      if (const Use *use = find(extent);
          use && arguments[i].sizes[dim] < use->value)
        return explain(i, dim, "at least ", use->value, *use);
  return {};
}

Status mlir::fa3::runtime::checkArguments(const std::vector<Operand> &operands,
                                          const Fa3Argument *arguments,
                                          size_t count) {
  for (size_t i = 0; i < count; ++i)
    FA3_TRY(checkArgument(operands[i], arguments[i]));
  return checkExtents(operands, arguments, count);
}
