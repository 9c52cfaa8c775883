//===- Launch.cpp ---------------------------------------------------------===//
//
// Checks arguments against a recipe, and turns them into a grid, tensor maps
// and parameters.
//
//===----------------------------------------------------------------------===//

#include "Launch.h"

#include <algorithm>

using namespace mlir::fa3::runtime;

static constexpr int64_t kTmaStrideLimit = int64_t{1} << 40;

static const char *getName(int64_t type) {
  constexpr const char *names[] = {"f16",   "bf16", "f32", "i32", "i64",
                                   "index", "i1",   "i8",  "i16", "f64"};
  return type >= 0 && type <= Fa3F64 ? names[type] : "of an unknown type";
}

int64_t mlir::fa3::runtime::getBytes(Fa3Type type) {
  constexpr int64_t bytes[] = {2, 2, 4, 4, 8, 8, 1, 1, 2, 8};
  return bytes[type];
}

static bool isEmpty(const Fa3Argument &argument) {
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
  if (argument.type == Fa3Index &&
      (getIndex(argument) > kMaxIndex || getIndex(argument) < -kMaxIndex))
    return invalid(" is ", getIndex(argument), ", but an index is at most ",
                   kMaxIndex, " in size; pass it as an i64");
  return {};
}

std::string
mlir::fa3::runtime::findMismatch(const std::vector<Operand> &operands,
                                 const std::vector<const int64_t *> &sizes) {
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
                sizes[operand][dim], " in dimension ", dim, ", but needs ",
                demand, wanted, " to match the ", sizes[use.operand][use.dim],
                " in dimension ", use.dim, " of ", operands[use.operand].name)
        .message;
  };
  for (size_t i = 0; i < operands.size(); ++i) {
    for (size_t dim = 0; dim < operands[i].dimensions.size(); ++dim) {
      auto [_, extent, divisor, excess] = operands[i].dimensions[dim];
      if (const Use *use = find(extent)) {
        int64_t wanted = (use->value + divisor - 1) / divisor + excess;
        if (sizes[i][dim] != wanted)
          return explain(i, dim, "", wanted, *use);
      } else if (extent >= 0 && divisor == 1) {
        firstUses.push_back({extent, sizes[i][dim] - excess, i, dim});
      }
    }
  }
  for (size_t i = 0; i < operands.size(); ++i)
    for (auto [dim, extent] : operands[i].reaches)
      if (const Use *use = find(extent); use && sizes[i][dim] < use->value)
        return explain(i, dim, "at least ", use->value, *use);
  return {};
}

Status mlir::fa3::runtime::checkAddressable(const Fa3Argument &argument,
                                            std::string_view name) {
  if (isEmpty(argument))
    return {};
  auto unaddressable = [&](const auto &...parts) {
    return fail(Fa3Unaddressable, "TMA cannot address ", name, ": ", parts...,
                "; copy it to aligned memory with padded rows");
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
  std::vector<const int64_t *> sizes;
  sizes.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    FA3_TRY(checkArgument(package.operands[i], arguments[i]));
    sizes.push_back(arguments[i].sizes);
  }
  if (std::string mismatch = findMismatch(package.operands, sizes);
      !mismatch.empty())
    return {Fa3InvalidArgument, mismatch};
  return {};
}

void *mlir::fa3::runtime::findOutput(const KernelPackage &package,
                                     const Fa3Argument *arguments) {
  const Fa3Argument *end = arguments + package.operands.size();
  const Fa3Argument *found =
      std::find_if_not(end - package.numOutputs, end, isEmpty);
  return found == end ? nullptr : found->data;
}

Status mlir::fa3::runtime::countBlocks(const KernelPackage &package,
                                       const Fa3Argument *arguments,
                                       int64_t residentBlocks,
                                       int64_t &blocks) {
  std::vector<int64_t> symbols, stack;
  symbols.reserve(package.operands.size() * kMaxTensorMapRank + 1);
  stack.reserve(package.grid.size());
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
  // A copy only moves bits.
  int64_t bytes = getBytes(tensor.type);
  int type = bytes == 1   ? Driver::kUInt8
             : bytes == 2 ? Driver::kUInt16
                          : Driver::kUInt32;
  return driver.tensorMapEncode(
      &encoded, type, tensor.rank, tensor.data, sizes.data(),
      strides.data() + 1, box.data(), steps.data(), Driver::kNoInterleave,
      Driver::kSwizzle128B, Driver::kPromoteL2To128B, Driver::kFillWithZeros);
}

Status mlir::fa3::runtime::launch(const Driver &driver, Function function,
                                  const KernelPackage &package,
                                  const Fa3Argument *arguments,
                                  int64_t residentBlocks, void *workspace,
                                  void *stream) {
  int64_t blocks = 0;
  FA3_TRY(countBlocks(package, arguments, residentBlocks, blocks));

  std::vector<const void *> parameters;
  parameters.reserve(package.tensorMaps.size() + 2 +
                     package.operands.size() * (2 * kMaxTensorMapRank + 1));
  std::vector<EncodedTensorMap> maps(package.tensorMaps.size());
  for (size_t i = 0; i < maps.size(); ++i) {
    const TensorMap &map = package.tensorMaps[i];
    Fa3Argument tensor = arguments[map.operand];
    // TMA refuses a size of zero, and faults on a map that was never encoded.
    static constexpr std::array<int64_t, kMaxTensorMapRank> ones = {1, 1, 1, 1,
                                                                    1};
    if (isEmpty(tensor)) {
      auto *output = static_cast<char *>(findOutput(package, arguments));
      tensor.data =
          output - reinterpret_cast<uintptr_t>(output) % kTmaAlignment;
      tensor.sizes = ones.data();
    }
    FA3_TRY(encode(driver, map, tensor, maps[i]));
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
  parameters.push_back(static_cast<const void *>(&workspace));
  bool usesWorkspace =
      package.workspaceBytes > (blocks < residentBlocks ? kCounterBytes : 0);
  if (usesWorkspace)
    FA3_TRY(driver.memorySet(workspace, 0, package.workspaceBytes, stream));
  // The kernel itself waits for the one before it, and so can set up meanwhile.
  LaunchAttribute early{Driver::kProgrammaticSerialization, {1}};
  LaunchConfig config{{static_cast<unsigned>(blocks), 1, 1},
                      {static_cast<unsigned>(package.threads), 1, 1},
                      static_cast<unsigned>(package.sharedBytes),
                      stream,
                      &early,
                      /*numAttributes=*/usesWorkspace ? 0U : 1U};
  return driver.launchKernel(&config, function, parameters.data(), nullptr);
}
