//===- Launch.cpp ---------------------------------------------------------===//
//
// Checks arguments against a recipe, and turns them into a grid, tensor maps
// and parameters.
//
//===----------------------------------------------------------------------===//

#include "Launch.h"

#include <algorithm>
#include <cstring>

using namespace mlir::fa3::runtime;

static constexpr int64_t kTmaStrideLimit = int64_t{1} << 40;

static const char *getName(int64_t type) {
  constexpr const char *names[] = {"f16", "bf16", "f32", "i32", "i64", "index"};
  return type >= 0 && type <= Fa3Index ? names[type] : "of an unknown type";
}

static int64_t getBytes(Fa3Type type) {
  if (type == Fa3F16 || type == Fa3BF16)
    return 2;
  return type == Fa3F32 || type == Fa3I32 ? 4 : 8;
}

static bool isEmpty(const Fa3Argument &argument) {
  const int64_t *end = argument.sizes + argument.rank;
  return std::find(argument.sizes, end, 0) != end;
}

static int64_t getIndex(const Fa3Argument &argument) {
  return *static_cast<const int64_t *>(argument.data);
}

static Status checkArgument(const Operand &operand, const Fa3Argument &argument,
                            size_t number) {
  auto invalid = [&](const auto &...parts) {
    return fail(Fa3InvalidArgument, "operand ", number, parts...);
  };
  if (argument.type != operand.type)
    return invalid(" is ", getName(argument.type), ", but the kernel takes ",
                   getName(operand.type));
  if (static_cast<size_t>(argument.rank) != operand.dimensions.size())
    return invalid(" has rank ", argument.rank, ", but the kernel takes rank ",
                   operand.dimensions.size());
  if (argument.rank > 0 && (!argument.sizes || !argument.strides))
    return invalid(" has no sizes or no strides");
  for (int32_t dim = 0; dim < argument.rank; ++dim) {
    int64_t size = argument.sizes[dim], compiled = operand.dimensions[dim].size;
    if (compiled >= 0 && size != compiled)
      return invalid(" has size ", size, " in dimension ", dim,
                     ", but the kernel was compiled for ", compiled);
    if (size < 0 || size > kMaxIndex)
      return invalid(" has size ", size, " in dimension ", dim,
                     ", but sizes go from 0 to ", kMaxIndex);
  }
  if (isEmpty(argument))
    return {};
  if (!argument.data ||
      reinterpret_cast<uintptr_t>(argument.data) % getBytes(argument.type) != 0)
    return invalid(" has a null or misaligned address");
  if (argument.type == Fa3Index &&
      (getIndex(argument) > kMaxIndex || getIndex(argument) < -kMaxIndex))
    return invalid(" is ", getIndex(argument), ", but an index is at most ",
                   kMaxIndex, " in size; pass it as an i64");
  return {};
}

static Status checkExtents(const KernelPackage &package,
                           const Fa3Argument *arguments) {
  struct Use {
    int64_t extent, size;
    size_t operand, dim;
  };
  std::vector<Use> seen;
  for (size_t i = 0; i < package.operands.size(); ++i) {
    const std::vector<Dimension> &dimensions = package.operands[i].dimensions;
    for (size_t dim = 0; dim < dimensions.size(); ++dim) {
      Use use{dimensions[dim].extent, arguments[i].sizes[dim], i, dim};
      auto first =
          std::find_if(seen.begin(), seen.end(), [&](const Use &other) {
            return other.extent == use.extent;
          });
      if (first == seen.end())
        seen.push_back(use);
      else if (use.extent >= 0 && first->size != use.size)
        return fail(Fa3InvalidArgument, "operand ", i, " has size ", use.size,
                    " in dimension ", dim, ", but must match the ", first->size,
                    " in dimension ", first->dim, " of operand ",
                    first->operand);
    }
  }
  return {};
}

static Status checkAddressable(const Fa3Argument &argument, int64_t number) {
  if (isEmpty(argument))
    return {};
  auto unaddressable = [&](const auto &...parts) {
    return fail(Fa3Unaddressable, "TMA cannot address operand ", number, ": ",
                parts..., "; copy it to aligned memory with padded rows");
  };
  if (reinterpret_cast<uintptr_t>(argument.data) % kTmaAlignment != 0)
    return unaddressable("its address is not a multiple of 16");
  int64_t bytes = getBytes(argument.type);
  for (int32_t dim = 0; dim < argument.rank; ++dim) {
    int64_t stride = argument.strides[dim];
    if (argument.sizes[dim] == 1)
      continue;
    if (dim == argument.rank - 1) {
      if (stride != 1)
        return unaddressable("its last dimension has stride ", stride,
                             ", not 1");
    } else if (stride < 0 || stride >= kTmaStrideLimit / bytes ||
               stride * bytes % kTmaAlignment != 0) {
      return unaddressable(
          "the stride of dimension ", dim, ", ", stride,
          " elements, is not a multiple of 16 bytes below 2^40");
    }
  }
  return {};
}

Status mlir::fa3::runtime::checkArguments(const KernelPackage &package,
                                          const Fa3Argument *arguments,
                                          size_t count) {
  if (count != package.operands.size())
    return fail(Fa3InvalidArgument, "the kernel takes ",
                package.operands.size(), " operands, not ", count);
  for (size_t i = 0; i < count; ++i)
    FA3_TRY(checkArgument(package.operands[i], arguments[i], i));
  FA3_TRY(checkExtents(package, arguments));
  for (const TensorMap &map : package.tensorMaps)
    FA3_TRY(checkAddressable(arguments[map.operand], map.operand));
  return {};
}

Status mlir::fa3::runtime::countBlocks(const KernelPackage &package,
                                       const Fa3Argument *arguments,
                                       int64_t residentBlocks,
                                       int64_t &blocks) {
  std::vector<int64_t> symbols, stack;
  for (size_t i = 0; i < package.operands.size(); ++i)
    symbols.insert(symbols.end(), arguments[i].sizes,
                   arguments[i].sizes + arguments[i].rank);
  symbols.push_back(residentBlocks);

  // The kernel repeats this arithmetic in 32 bits, so every step must fit.
  for (const GridStep &step : package.grid) {
    int64_t value =
        step.kind == GridStep::Symbol ? symbols[step.value] : step.value;
    if (step.kind > GridStep::Symbol) {
      int64_t rhs = stack.back(), lhs = stack[stack.size() - 2];
      stack.resize(stack.size() - 2);
      if (step.kind == GridStep::Add)
        value = lhs + rhs;
      else if (step.kind == GridStep::Mul)
        value = lhs * rhs;
      else if (step.kind == GridStep::Min)
        value = std::min(lhs, rhs);
      else
        value = rhs > 0 ? lhs / rhs : 0;
    }
    if (value > INT32_MAX || value < INT32_MIN)
      return fail(Fa3InvalidArgument, "the operands make more than ", INT32_MAX,
                  " work items; split the batch");
    stack.push_back(value);
  }
  blocks = std::max<int64_t>(stack.back(), 0);
  return {};
}

static Status encode(const Driver &driver, const TensorMap &map,
                     const Fa3Argument &tensor, EncodedTensorMap &encoded) {
  // The driver refuses a size of zero, and the kernel copies nothing then.
  if (isEmpty(tensor))
    return {};
  std::array<uint64_t, kMaxTensorMapRank> sizes{}, strides{};
  std::array<uint32_t, kMaxTensorMapRank> box{}, steps{};
  for (int32_t i = 0; i < tensor.rank; ++i) {
    int32_t dim = tensor.rank - 1 - i;
    sizes[i] = tensor.sizes[dim];
    strides[i] = sizes[i] == 1 ? kTmaAlignment
                               : tensor.strides[dim] * getBytes(tensor.type);
    box[i] = map.box[dim];
    steps[i] = 1;
  }
  return driver.tensorMapEncode(
      &encoded, tensor.type == Fa3F16 ? Driver::kFloat16 : Driver::kBFloat16,
      tensor.rank, tensor.data, sizes.data(), strides.data() + 1, box.data(),
      steps.data(), Driver::kNoInterleave, Driver::kSwizzle128B,
      Driver::kPromoteL2To128B, Driver::kFillWithZeros);
}

Status mlir::fa3::runtime::launch(const Driver &driver, Function function,
                                  const KernelPackage &package,
                                  const Fa3Argument *arguments,
                                  int64_t residentBlocks, void *stream) {
  int64_t blocks = 0;
  FA3_TRY(countBlocks(package, arguments, residentBlocks, blocks));

  std::vector<const void *> parameters;
  std::vector<EncodedTensorMap> maps(package.tensorMaps.size());
  for (size_t i = 0; i < maps.size(); ++i) {
    const TensorMap &map = package.tensorMaps[i];
    FA3_TRY(encode(driver, map, arguments[map.operand], maps[i]));
    parameters.push_back(&maps[i]);
  }
  // A 32-bit parameter reads the low half of its int64_t, which comes first on
  // every host that has a Hopper.
  for (size_t i = 0; i < package.operands.size(); ++i) {
    const Fa3Argument &argument = arguments[i];
    parameters.push_back(argument.rank == 0
                             ? argument.data
                             : static_cast<const void *>(&argument.data));
    for (const int64_t *values : {argument.sizes, argument.strides})
      for (int32_t dim = 0; dim < argument.rank; ++dim)
        parameters.push_back(&values[dim]);
  }
  parameters.push_back(&residentBlocks);
  return driver.launchKernel(function, blocks, 1, 1, package.threads, 1, 1,
                             package.sharedBytes, stream,
                             const_cast<void **>(parameters.data()), nullptr);
}
