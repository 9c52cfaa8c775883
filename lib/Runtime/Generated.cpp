//===- Generated.cpp ------------------------------------------------------===//
//
// Implements the checks and the views that generated code asks for.
//
//===----------------------------------------------------------------------===//

#include "fa3/Runtime/Generated.h"

#include "Launch.h"

#include <algorithm>
#include <cstdio>

using namespace mlir::fa3::runtime;

Fa3Status fa3GeneratedFail(const char *message) {
  return report({Fa3InvalidArgument, message});
}

Fa3Status fa3GeneratedPrintError() {
  std::fprintf(stderr, "fa3: %s\n", fa3GetLastError());
  return Fa3Success;
}

Fa3Status fa3GeneratedCheck(const char *name, const Fa3Argument *argument,
                            Fa3Type type, int32_t rank, const int64_t *sizes) {
  Operand operand{type, {}, {}, name};
  for (int32_t dim = 0; dim < rank; ++dim) {
    if (sizes[dim] < 0 && sizes[dim] != INT64_MIN)
      return report(fail(Fa3InvalidArgument, name, " would have size ",
                         sizes[dim], " in dimension ", dim));
    operand.dimensions.push_back({std::max<int64_t>(sizes[dim], -1)});
  }
  return report(checkArgument(operand, *argument));
}

/// Returns -1 for a count that no tensor has.
static int64_t countElements(const Fa3Argument &tensor) {
  int64_t count = 1;
  for (int32_t dim = 0; dim < tensor.rank; ++dim)
    if (tensor.sizes[dim] < 0 ||
        __builtin_mul_overflow(count, tensor.sizes[dim], &count))
      return -1;
  return count;
}

/// Wraps around, which only a stride that the launch refuses can make it do.
static int64_t multiply(uint64_t x, uint64_t y) {
  return static_cast<int64_t>(x * y);
}

Fa3Status fa3GeneratedReshape(const char *name, const Fa3Argument *source,
                              Fa3Argument *view) {
  int64_t count = countElements(*source);
  if (count < 0 || count != countElements(*view))
    return report(
        fail(Fa3InvalidArgument, name, " would change the number of elements"));
  view->data = source->data;
  auto *strides = const_cast<int64_t *>(view->strides);
  // The source's elements that lie evenly apart and have no dimension yet.
  int64_t run = 1, stride = 1;
  int32_t next = source->rank;
  for (int32_t dim = view->rank - 1; dim >= 0; --dim) {
    while (count > 0 && run % view->sizes[dim] != 0) {
      if (source->sizes[--next] == 1)
        continue;
      if (run == 1)
        stride = source->strides[next];
      else if (source->strides[next] != multiply(stride, run))
        return report(fail(Fa3Unaddressable, name,
                           " would need a copy; pass a contiguous tensor"));
      run *= source->sizes[next];
    }
    strides[dim] = stride;
    stride = multiply(stride, view->sizes[dim]);
    run /= std::max<int64_t>(view->sizes[dim], 1);
  }
  return Fa3Success;
}

Fa3Status fa3GeneratedSlice(const char *name, const Fa3Argument *source,
                            const int64_t *offsets, const int64_t *steps,
                            Fa3Argument *view) {
  auto address = reinterpret_cast<uintptr_t>(source->data);
  for (int32_t dim = 0; dim < source->rank; ++dim) {
    int64_t size = view->sizes[dim], offset = offsets[dim], step = steps[dim];
    if (size < 0 || offset < 0 || step < 1 || offset > source->sizes[dim] ||
        (size > 0 && (offset == source->sizes[dim] ||
                      size - 1 > (source->sizes[dim] - 1 - offset) / step)))
      return report(fail(Fa3InvalidArgument, name, " does not fit the size ",
                         source->sizes[dim], " of dimension ", dim));
    address += multiply(offset * getBytes(source->type), source->strides[dim]);
    const_cast<int64_t *>(view->strides)[dim] =
        multiply(source->strides[dim], step);
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the device's address.
  view->data = reinterpret_cast<void *>(address);
  return Fa3Success;
}
