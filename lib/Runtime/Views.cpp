//===- Views.cpp ----------------------------------------------------------===//
//
// Reshapes views, and checks them against TMA's rules.
//
//===----------------------------------------------------------------------===//

#include "Views.h"

#include "fa3/Runtime/Scalars.h"
#include "fa3/Runtime/Signature.h"

#include <algorithm>

using namespace mlir::fa3::runtime;

static constexpr int64_t kTmaStrideLimit = int64_t{1} << 40;

int64_t mlir::fa3::runtime::countElements(int32_t rank, const int64_t *sizes) {
  int64_t count = 1;
  for (int32_t dim = 0; dim < rank; ++dim)
    if (sizes[dim] < 0 || __builtin_mul_overflow(count, sizes[dim], &count))
      return -1;
  return count;
}

bool mlir::fa3::runtime::findReshapedStrides(const Fa3Argument &source,
                                             int32_t rank, const int64_t *sizes,
                                             int64_t *strides) {
  int64_t count = countElements(rank, sizes);
  if (count < 0 || count != countElements(source.rank, source.sizes))
    return false;
  // From the back, `pending` elements of the source lie `stride` apart and have
  // no dimension of the result yet.
  int64_t pending = 1, stride = 1;
  int32_t next = source.rank;
  for (int32_t dim = rank - 1; dim >= 0; --dim) {
    while (count > 0 && pending % sizes[dim] != 0) {
      if (source.sizes[--next] == 1)
        continue;
      if (pending == 1)
        stride = source.strides[next];
      else if (source.strides[next] != multiply(stride, pending))
        return false;
      pending *= source.sizes[next];
    }
    strides[dim] = stride;
    stride = multiply(stride, sizes[dim]);
    pending /= std::max<int64_t>(sizes[dim], 1);
  }
  return true;
}

void *mlir::fa3::runtime::advance(void *data, Fa3Type type, int64_t elements) {
  uintptr_t address =
      reinterpret_cast<uintptr_t>(data) + multiply(elements, getBytes(type));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is no address of the host's.
  return reinterpret_cast<void *>(address);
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
