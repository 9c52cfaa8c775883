//===- Launch.cpp ---------------------------------------------------------===//
//
// Turns a launch's operands into a grid, tensor maps and parameters.
//
//===----------------------------------------------------------------------===//

#include "Launch.h"

#include "Views.h"
#include "fa3/Runtime/Scalars.h"
#include "fa3/Runtime/Signature.h"

#include <algorithm>

using namespace mlir::fa3::runtime;

Status Launch::countBlocks(int64_t residentBlocks, int64_t &blocks) const {
  std::vector<int64_t> symbols, stack;
  symbols.reserve(count * kMaxTensorMapRank + 1);
  stack.reserve(kernel.grid.size());
  for (size_t i = 0; i < count; ++i)
    symbols.insert(symbols.end(), operands[i].sizes,
                   operands[i].sizes + operands[i].rank);
  symbols.push_back(residentBlocks);

  // The kernel repeats this arithmetic in 32 bits, so every step must fit.
  for (const GridStep &step : kernel.grid) {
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
  // A copy only moves bits, but TMA also adds f32.
  int64_t bytes = getBytes(tensor.type);
  int type = tensor.type == Fa3F32 ? Driver::kFloat32
             : bytes == 1          ? Driver::kUInt8
             : bytes == 2          ? Driver::kUInt16
                                   : Driver::kUInt32;
  return driver.tensorMapEncode(
      &encoded, type, tensor.rank, tensor.data, sizes.data(),
      strides.data() + 1, box.data(), steps.data(), Driver::kNoInterleave,
      Driver::kSwizzle128B, Driver::kPromoteL2To128B, Driver::kFillWithZeros);
}

/// Returns an address in device memory that TMA takes. The last operand that
/// has elements is an output.
static void *findAlignedAddress(const Launch &launch) {
  size_t last = launch.count - 1;
  while (isEmpty(launch.operands[last]))
    --last;
  void *output = launch.operands[last].data;
  return advance(output, Fa3I8,
                 -(reinterpret_cast<uintptr_t>(output) % kTmaAlignment));
}

Status Launch::enqueue(const Driver &driver, KernelFunction function,
                       int64_t residentBlocks, void *workspace,
                       void *stream) const {
  int64_t blocks = 0;
  FA3_TRY(countBlocks(residentBlocks, blocks));

  std::vector<const void *> parameters;
  parameters.reserve(kernel.tensorMaps.size() + 2 +
                     count * (2 * kMaxTensorMapRank + 1));
  std::vector<EncodedTensorMap> maps(kernel.tensorMaps.size());
  for (size_t i = 0; i < maps.size(); ++i) {
    const TensorMap &map = kernel.tensorMaps[i];
    Fa3Argument tensor = operands[map.operand];
    // TMA refuses a size of zero, and faults on a map that was never encoded.
    static constexpr std::array<int64_t, kMaxTensorMapRank> ones = {1, 1, 1, 1,
                                                                    1};
    if (isEmpty(tensor)) {
      tensor.data = findAlignedAddress(*this);
      tensor.sizes = ones.data();
    }
    FA3_TRY(encode(driver, map, tensor, maps[i]));
    parameters.push_back(&maps[i]);
  }
  // A 32-bit parameter reads the low half of its int64_t, which comes first on
  // every host that has a Hopper.
  for (size_t i = 0; i < count; ++i) {
    const Fa3Argument &argument = operands[i];
    parameters.push_back(argument.rank == 0
                             ? argument.data
                             : static_cast<const void *>(&argument.data));
    for (const int64_t *values : {argument.sizes, argument.strides})
      for (int32_t dim = 0; dim < argument.rank; ++dim)
        parameters.push_back(&values[dim]);
  }
  parameters.push_back(&residentBlocks);
  parameters.push_back(static_cast<const void *>(&workspace));
  bool clearsWorkspace = usesWorkspace(blocks, residentBlocks);
  if (clearsWorkspace)
    FA3_TRY(driver.memorySet(workspace, 0, kernel.workspaceBytes, stream));
  // The kernel itself waits for the one before it, and so can set up meanwhile.
  LaunchAttribute early{Driver::kProgrammaticSerialization, {1}};
  LaunchConfig config{{static_cast<unsigned>(blocks), 1, 1},
                      {static_cast<unsigned>(kernel.threads), 1, 1},
                      static_cast<unsigned>(kernel.sharedBytes),
                      stream,
                      &early,
                      /*numAttributes=*/clearsWorkspace ? 0U : 1U};
  return driver.launchKernel(&config, function, parameters.data(), nullptr);
}
