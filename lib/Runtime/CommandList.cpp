//===- CommandList.cpp ----------------------------------------------------===//
//
// Lays out the workspace, and stands copies in for the operands that TMA cannot
// address. Users do not choose all strides: a bias may have 77 columns.
//
//===----------------------------------------------------------------------===//

#include "CommandList.h"

#include "Views.h"

#include <algorithm>
#include <utility>

using namespace mlir::fa3::runtime;

/// Each scratch tensor starts a line of the L2 cache.
static constexpr size_t kScratchAlignment = 128;
/// Is added to offsets in the workspace, which as addresses must not be null.
static constexpr int64_t kOrigin = kScratchAlignment;
static constexpr int64_t kMaxWorkspaceBytes = int64_t{1} << 48;

Status CommandList::reserve(View &view, bool padded) {
  auto *strides = allocate<int64_t>(view.rank);
  int64_t step = padded ? kTmaAlignment / getBytes(view.type) : 1, elements = 1;
  for (int32_t dim = view.rank - 1; dim >= 0; --dim) {
    strides[dim] = elements;
    if (__builtin_mul_overflow(elements, view.sizes[dim], &elements) ||
        elements > kMaxWorkspaceBytes)
      return fail(Fa3InvalidArgument,
                  "the call needs a scratch tensor that no device can hold");
    elements += -elements & (step - 1);
  }
  size_t offset = workspaceBytes + (-workspaceBytes & (kScratchAlignment - 1));
  workspaceBytes = offset + elements * getBytes(view.type);
  view.data = advance(nullptr, Fa3I8, kOrigin + offset);
  view.strides = strides;
  view.workspace = workspaces.size();
  return {};
}

Status CommandList::stage(View &operand, bool isInput) {
  // An input that repeats itself is copied once, and then repeats too.
  View distinct = operand;
  auto *sizes = allocate<int64_t>(operand.rank);
  for (int32_t dim = 0; dim < operand.rank; ++dim) {
    bool repeats =
        isInput && dim + 1 < operand.rank && operand.strides[dim] == 0;
    sizes[dim] = repeats ? 1 : operand.sizes[dim];
  }
  distinct.sizes = sizes;
  View staged = distinct;
  FA3_TRY(reserve(staged, /*padded=*/true));
  if (isInput)
    copy(distinct, staged);

  auto *strides = allocate<int64_t>(operand.rank);
  for (int32_t dim = 0; dim < operand.rank; ++dim)
    strides[dim] = sizes[dim] == operand.sizes[dim] ? staged.strides[dim] : 0;
  staged.sizes = operand.sizes;
  staged.strides = strides;
  operand = staged;
  return {};
}

Status CommandList::launch(int64_t kernel, View *operands, size_t count,
                           size_t numOutputs) {
  size_t numInputs = count - numOutputs;
  if (std::all_of(operands + numInputs, operands + count, isEmpty))
    return {};
  auto *arguments = allocate<Fa3Argument>(count);
  std::copy_n(operands, count, arguments);
  const Kernel *recipe = nullptr;
  auto *ownBytes = allocate<int64_t>(1);
  FA3_TRY(device.prepare(kernel, arguments, count, recipe, *ownBytes));
  if (!recipe)
    return {};

  std::vector<std::pair<View, View>> copiesBack;
  for (const TensorMap &map : recipe->tensorMaps) {
    View &operand = operands[map.operand], given = operand;
    Status obstacle =
        checkAddressable(operand, operand.name ? std::string_view(*operand.name)
                                               : "a scratch tensor");
    if (!obstacle.failed())
      continue;
    if (!whyStaged.failed())
      whyStaged = std::move(obstacle);
    bool isInput = static_cast<size_t>(map.operand) < numInputs;
    FA3_TRY(stage(operand, isInput));
    if (!isInput)
      copiesBack.emplace_back(operand, given);
  }
  View own{};
  if (*ownBytes > 0) {
    own = {{nullptr, Fa3I8, 1, ownBytes, nullptr}};
    FA3_TRY(reserve(own));
  }
  commands.push_back({kernel, operands, count, own});
  for (const auto &[from, to] : copiesBack)
    copy(from, to);
  return {};
}

void CommandList::copy(const View &from, const View &to) {
  bool isSame = from.workspace == to.workspace && from.data == to.data;
  for (int32_t dim = 0; dim < from.rank; ++dim)
    isSame &= from.sizes[dim] == 1 || from.strides[dim] == to.strides[dim];
  if (isSame || isEmpty(from))
    return;
  auto *operands = allocate<View>(2);
  operands[0] = from;
  operands[1] = to;
  commands.push_back({kCopy, operands, 2});
}

Fa3Argument CommandList::resolve(const View &view) const {
  Fa3Argument argument = view;
  if (view.workspace >= 0)
    argument.data = advance(workspaces[view.workspace], Fa3I8,
                            reinterpret_cast<intptr_t>(view.data) - kOrigin);
  return argument;
}

Status CommandList::submit() {
  void *&workspace = workspaces.emplace_back();
  if (workspaceBytes > 0) {
    // A caller whose workspace was enough for aligned tensors learns the cause.
    Status status =
        device.getWorkspace(std::exchange(workspaceBytes, 0), workspace);
    if (status.code == Fa3InvalidArgument && whyStaged.failed())
      return fail(whyStaged.code, whyStaged.message, ", or else ",
                  status.message);
    FA3_TRY(std::move(status));
  }
  for (const Command &command : commands) {
    auto *operands = allocate<Fa3Argument>(command.count);
    for (size_t i = 0; i < command.count; ++i)
      operands[i] = resolve(command.operands[i]);
    FA3_TRY(command.kernel == kCopy
                ? device.copy(operands[0], operands[1])
                : device.launch(command.kernel, operands, command.count,
                                resolve(command.own).data));
  }
  commands.clear();
  return {};
}
