//===- Views.h --------------------------------------------------*- C++ -*-===//
//
// Arithmetic on the addresses and strides of tensors. Nothing here touches
// their memory.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_RUNTIME_VIEWS_H
#define FA3_LIB_RUNTIME_VIEWS_H

#include "fa3/Runtime/Status.h"

namespace mlir::fa3::runtime {

/// TMA needs addresses and strides that are multiples of this many bytes.
constexpr int64_t kTmaAlignment = 16;

/// Returns -1 for a count that no tensor has.
int64_t countElements(int32_t rank, const int64_t *sizes);

/// Finds the `strides` at which a tensor of `sizes` has the elements of
/// `source` in the same order, and returns whether there are any.
bool findReshapedStrides(const Fa3Argument &source, int32_t rank,
                         const int64_t *sizes, int64_t *strides);

/// Returns the address that lies `elements` past `data`.
void *advance(void *data, Fa3Type type, int64_t elements);

/// A product that wraps around, as only that of a stride which no launch takes
/// can.
inline int64_t multiply(uint64_t x, uint64_t y) {
  return static_cast<int64_t>(x * y);
}

/// Checks that TMA can address a tensor, which errors call `name`.
Status checkAddressable(const Fa3Argument &argument, std::string_view name);

} // namespace mlir::fa3::runtime

#endif // FA3_LIB_RUNTIME_VIEWS_H
