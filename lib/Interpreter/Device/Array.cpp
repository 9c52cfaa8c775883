//===- Array.cpp ----------------------------------------------------------===//
//
// Implements host arrays, and rounding that is much faster than APFloat's.
//
//===----------------------------------------------------------------------===//

#include "fa3/Interpreter/Array.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/bit.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::fa3;

static constexpr int64_t kMaxElements = int64_t{1} << 31;

bool fa3::isElementType(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type, IndexType>(
             type) ||
         (type.isSignlessInteger() &&
          llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                             type.getIntOrFloatBitWidth()));
}

size_t fa3::getElementBytes(Type type) {
  return type.isIndex() ? 8 : llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
}

std::optional<int64_t> fa3::countElements(ArrayRef<int64_t> shape) {
  // Without its zeros too, so that the strides of an empty array fit.
  int64_t count = 1;
  for (int64_t size : shape)
    if (size < 0 ||
        llvm::MulOverflow(count, std::max<int64_t>(size, 1), count) ||
        count > kMaxElements)
      return std::nullopt;
  return llvm::is_contained(shape, 0) ? 0 : count;
}

bool fa3::hasShapeOf(Type type, ArrayRef<int64_t> shape) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? succeeded(verifyCompatibleShape(shaped.getShape(), shape))
                : shape.empty();
}

Rounding::Rounding(Type type, unsigned indexBits) {
  if (auto real = dyn_cast<FloatType>(type)) {
    semantics = &real.getFloatSemantics();
    bits = APFloat::semanticsPrecision(*semantics);
  } else {
    bits = type.isIndex() ? indexBits : type.getIntOrFloatBitWidth();
  }
}

Element Rounding::operator()(Element x) const {
  if (!semantics) {
    x.integer = llvm::SignExtend64(x.integer, bits);
  } else if (bits == std::numeric_limits<float>::digits) {
    x.real = static_cast<float>(x.real);
  } else if (bits < std::numeric_limits<float>::digits &&
             std::isnormal(x.real)) {
    int last = std::max<int>(std::ilogb(x.real),
                             APFloat::semanticsMinExponent(*semantics)) -
               (bits - 1);
    x.real = std::scalbn(std::nearbyint(std::scalbn(x.real, -last)), last);
    if (std::ilogb(x.real) > APFloat::semanticsMaxExponent(*semantics))
      x.real *= std::numeric_limits<double>::infinity();
  } else if (bits < std::numeric_limits<float>::digits &&
             std::isfinite(x.real)) {
    x.real *= 0;
  }
  return x;
}

// An f16 has the bits of an f32 that is 2^112 times smaller, 13 places lower.
static constexpr float kHalfBias = 0x1p112F;
static constexpr uint32_t kHalfInfinity = 0x7C00, kHalfSign = 0x8000;
static constexpr int kHalfShift = 13;

static float decodeHalf(uint32_t bits) {
  uint32_t size = bits & (kHalfSign - 1);
  float value = llvm::bit_cast<float>(size << kHalfShift) * kHalfBias;
  if (size >= kHalfInfinity)
    value = size == kHalfInfinity ? INFINITY : NAN;
  return bits & kHalfSign ? -value : value;
}

static uint32_t encodeHalf(float rounded) {
  uint32_t size =
      llvm::bit_cast<uint32_t>(std::abs(rounded) / kHalfBias) >> kHalfShift;
  if (!std::isfinite(rounded))
    size = std::isinf(rounded) ? kHalfInfinity : kHalfSign - 1;
  return std::signbit(rounded) ? size | kHalfSign : size;
}

Array::Array(Type element, ArrayRef<int64_t> shape)
    : element(element), shape(shape), bytes(size() * getElementBytes(element)) {
}

// Like the runtime, these two take the host to be little-endian.
Element Array::get(int64_t index) const {
  uint64_t bits = 0;
  size_t width = getElementBytes(element);
  std::memcpy(&bits, &bytes[index * width], width);
  auto result = llvm::bit_cast<Element>(bits);
  if (element.isF32() || element.isBF16())
    result.real =
        llvm::bit_cast<float>(static_cast<uint32_t>(bits << (32 - 8 * width)));
  else if (element.isF16())
    result.real = decodeHalf(bits);
  else if (!element.isF64())
    result = Rounding(element)(result);
  return result;
}

void Array::set(int64_t index, Element value) {
  value = Rounding(element)(value);
  auto bits = llvm::bit_cast<uint64_t>(value);
  size_t width = getElementBytes(element);
  if (element.isF32() || element.isBF16())
    bits = llvm::bit_cast<uint32_t>(static_cast<float>(value.real)) >>
           (32 - 8 * width);
  else if (element.isF16())
    bits = encodeHalf(static_cast<float>(value.real));
  else if (element.isInteger(1))
    bits &= 1;
  std::memcpy(&bytes[index * width], &bits, width);
}
