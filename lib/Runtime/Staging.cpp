//===- Staging.cpp --------------------------------------------------------===//
//
// Implements the staging of operands with the driver's 2-D copies.
//
//===----------------------------------------------------------------------===//

#include "Staging.h"

#include <map>

using namespace mlir::fa3::runtime;

namespace {
/// A dimension of a copy, with the strides of its two ends in bytes.
struct Axis {
  int64_t size, from, to;
};

/// A row-major tensor with padded rows.
struct Padded {
  void *data = nullptr;
  std::array<int64_t, kMaxTensorMapRank> strides{};
};
} // namespace

/// Copies runs of `width` bytes along `axes`, the innermost of which is first.
static Status copyRuns(const Driver &driver, const char *from, char *to,
                       int64_t width, std::vector<Axis> axes, void *stream) {
  auto isPitch = [&](int64_t stride) {
    return stride >= width && stride <= INT32_MAX;
  };
  Axis last = axes.empty() ? Axis{1, width, width} : axes.back();
  if (axes.size() <= 1 && isPitch(last.from) && isPitch(last.to)) {
    Copy2D copy;
    copy.source = {from, last.from};
    copy.dest = {to, last.to};
    copy.widthInBytes = width;
    copy.height = last.size;
    return driver.copy2D(&copy, stream);
  }
  axes.pop_back();
  for (int64_t i = 0; i < last.size; ++i)
    FA3_TRY(copyRuns(driver, from + i * last.from, to + i * last.to, width,
                     axes, stream));
  return {};
}

/// Merges what dimensions it can, so that a contiguous tensor takes one call.
static Status copy(const Driver &driver, const Fa3Argument &from,
                   const Fa3Argument &to, void *stream) {
  int64_t bytes = getBytes(from.type), width = bytes;
  std::vector<Axis> axes;
  for (int32_t dim = from.rank - 1; dim >= 0; --dim) {
    Axis axis{from.sizes[dim], from.strides[dim] * bytes,
              to.strides[dim] * bytes};
    if (axis.size == 1)
      continue;
    // Only the last dimension joins the runs, which so stay below any pitch.
    if (dim == from.rank - 1 && axis.from == bytes && axis.to == bytes &&
        axis.size * bytes <= INT32_MAX)
      width *= axis.size;
    else if (!axes.empty() &&
             axis.from == axes.back().size * axes.back().from &&
             axis.to == axes.back().size * axes.back().to)
      axes.back().size *= axis.size;
    else
      axes.push_back(axis);
  }
  return copyRuns(driver, static_cast<const char *>(from.data),
                  static_cast<char *>(to.data), width, axes, stream);
}

static Status allocateLike(const Driver &driver, const Fa3Argument &like,
                           void *stream, Padded &padded) {
  int64_t step = kTmaAlignment / getBytes(like.type), elements = 1;
  for (int32_t dim = like.rank - 1; dim >= 0; --dim) {
    padded.strides[dim] = elements;
    if (__builtin_mul_overflow(elements, like.sizes[dim], &elements) ||
        elements > INT64_MAX / 2 / kTmaAlignment)
      return fail(Fa3Unaddressable, "a tensor that TMA cannot address is too "
                                    "large to copy");
    elements += -elements & (step - 1);
  }
  return driver.streamAllocate(&padded.data, elements * getBytes(like.type),
                               stream);
}

Status mlir::fa3::runtime::withStagedCopies(
    const Driver &driver, const KernelPackage &package,
    const Fa3Argument *arguments, void *stream,
    const std::function<Status(const Fa3Argument *)> &launch) {
  std::map<size_t, Padded> copies;
  for (const TensorMap &map : package.tensorMaps)
    if (checkAddressable(arguments[map.operand], "").failed())
      copies.try_emplace(map.operand);
  if (copies.empty())
    return launch(arguments);

  auto stageAndLaunch = [&]() -> Status {
    std::vector<Fa3Argument> staged(arguments,
                                    arguments + package.operands.size());
    size_t numInputs = staged.size() - package.numOutputs;
    for (auto &[number, padded] : copies) {
      FA3_TRY(allocateLike(driver, arguments[number], stream, padded));
      staged[number].data = padded.data;
      staged[number].strides = padded.strides.data();
      if (number < numInputs)
        FA3_TRY(copy(driver, arguments[number], staged[number], stream));
    }
    FA3_TRY(launch(staged.data()));
    for (const auto &[number, _] : copies)
      if (number >= numInputs)
        FA3_TRY(copy(driver, staged[number], arguments[number], stream));
    return {};
  };
  Status first = stageAndLaunch();
  for (const auto &[_, padded] : copies) {
    Status freed =
        padded.data ? driver.streamFree(padded.data, stream) : Status();
    if (!first.failed())
      first = freed;
  }
  return first;
}
