//===- Scalars.cpp --------------------------------------------------------===//
//
// Floats are computed in f64 and then rounded, which for arithmetic and square
// roots gives the correctly rounded result of every narrower type.
//
//===----------------------------------------------------------------------===//

#include "fa3/Runtime/Scalars.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <unordered_map>

using namespace mlir::fa3::runtime;

template <typename To, typename From>
static To bitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof(To));
  return to;
}

static Scalar real(double x) { return {x}; }
static Scalar integer(int64_t x) { return bitCast<Scalar>(x); }

int64_t mlir::fa3::runtime::getBytes(Fa3Type type) {
  constexpr int64_t bytes[] = {2, 2, 4, 4, 8, 8, 1, 1, 2, 8, 1, 1};
  return bytes[type];
}

unsigned mlir::fa3::runtime::getBits(Fa3Type type, unsigned indexBits) {
  constexpr unsigned bits[] = {11, 8, 24, 32, 64, 0, 1, 8, 16, 53, 4, 3};
  return type == Fa3Index ? indexBits : bits[type];
}

/// Rounds to a narrow IEEE type, whose largest exponent is `maxExponent`.
static double roundToHalf(double x, int precision, int maxExponent) {
  if (!std::isnormal(x))
    return std::isfinite(x) ? x * 0 : x;
  int lastBit = std::max(std::ilogb(x), 1 - maxExponent) - (precision - 1);
  x = std::scalbn(std::nearbyint(std::scalbn(x, -lastBit)), lastBit);
  return std::ilogb(x) > maxExponent ? x * INFINITY : x;
}

/// An e4m3 has the steps of a type with a largest exponent of 7, but then one
/// more binade, and NaN in place of infinity.
static double roundToE4M3(double x) {
  constexpr double kLargest = 448;
  double rounded =
      std::abs(x) < 128 ? roundToHalf(x, 4, 7) : 2 * roundToHalf(x / 2, 4, 7);
  return std::abs(rounded) <= kLargest ? rounded : NAN;
}

Scalar mlir::fa3::runtime::roundTo(Fa3Type type, Scalar x, unsigned indexBits) {
  switch (type) {
  case Fa3F64:
    return x;
  case Fa3F32:
    return real(static_cast<float>(x.real));
  case Fa3F16:
  case Fa3F8E5M2:
    return real(roundToHalf(x.real, getBits(type), 15));
  case Fa3BF16:
    return real(roundToHalf(x.real, getBits(type), 127));
  case Fa3F8E4M3:
    return real(roundToE4M3(x.real));
  default:
    unsigned spare = 64 - getBits(type, indexBits);
    return integer(
        static_cast<int64_t>(static_cast<uint64_t>(x.integer) << spare) >>
        spare);
  }
}

// An f16 has the bits of an f32 that is 2^112 times smaller, 13 places lower.
static constexpr float kHalfBias = 0x1p112F;
static constexpr uint32_t kHalfInfinity = 0x7C00, kHalfSign = 0x8000;
static constexpr int kHalfShift = 13;

static float decodeHalf(uint32_t bits) {
  uint32_t size = bits & (kHalfSign - 1);
  float value = bitCast<float>(size << kHalfShift) * kHalfBias;
  if (size >= kHalfInfinity)
    value = size == kHalfInfinity ? INFINITY : NAN;
  return bits & kHalfSign ? -value : value;
}

static uint32_t encodeHalf(float rounded) {
  uint32_t size =
      bitCast<uint32_t>(std::abs(rounded) / kHalfBias) >> kHalfShift;
  if (!std::isfinite(rounded))
    size = std::isinf(rounded) ? kHalfInfinity : kHalfSign - 1;
  return std::signbit(rounded) ? size | kHalfSign : size;
}

// An e5m2 is the upper byte of an f16. An e4m3 has the bits of an f16 that is
// 2^8 times smaller, 7 places lower.
static constexpr float kE4M3Bias = 0x1p8F;
static constexpr uint32_t kE4M3Nan = 0x7F, kE4M3Sign = 0x80;

static float decodeE4M3(uint32_t bits) {
  uint32_t size = bits & (kE4M3Sign - 1);
  float value = size == kE4M3Nan ? NAN : decodeHalf(size << 7) * kE4M3Bias;
  return bits & kE4M3Sign ? -value : value;
}

static uint32_t encodeE4M3(float rounded) {
  uint32_t size = std::isnan(rounded)
                      ? kE4M3Nan
                      : encodeHalf(std::abs(rounded) / kE4M3Bias) >> 7;
  return std::signbit(rounded) ? size | kE4M3Sign : size;
}

Scalar mlir::fa3::runtime::loadScalar(Fa3Type type, const void *address) {
  uint64_t bits = 0;
  size_t width = getBytes(type);
  std::memcpy(&bits, address, width);
  if (type == Fa3F32 || type == Fa3BF16)
    return real(
        bitCast<float>(static_cast<uint32_t>(bits << (32 - 8 * width))));
  if (type == Fa3F16 || type == Fa3F8E5M2)
    return real(decodeHalf(bits << (16 - 8 * width)));
  return type == Fa3F8E4M3 ? real(decodeE4M3(bits))
                           : roundTo(type, bitCast<Scalar>(bits));
}

void mlir::fa3::runtime::storeScalar(Fa3Type type, Scalar x, void *address) {
  x = roundTo(type, x);
  auto bits = bitCast<uint64_t>(x);
  size_t width = getBytes(type);
  if (type == Fa3F32 || type == Fa3BF16)
    bits = bitCast<uint32_t>(static_cast<float>(x.real)) >> (32 - 8 * width);
  else if (type == Fa3F16 || type == Fa3F8E5M2)
    bits = encodeHalf(static_cast<float>(x.real)) >> (16 - 8 * width);
  else if (type == Fa3F8E4M3)
    bits = encodeE4M3(static_cast<float>(x.real));
  else if (type == Fa3I1)
    bits &= 1;
  std::memcpy(address, &bits, width);
}

namespace {
/// Short names for the table below.
struct Operands : ScalarOperands {
  double x() const { return values[0].real; }
  double y() const { return values[1].real; }
  int64_t a() const { return values[0].integer; }
  int64_t b() const { return values[1].integer; }
  /// Zero-extended, which also makes arithmetic wrap.
  uint64_t ua() const { return a() & mask(); }
  uint64_t ub() const { return b() & mask(); }
  uint64_t mask() const { return UINT64_MAX >> (64 - width); }

  bool canDivide() const {
    return b() != 0 && (b() != -1 || ua() != mask() / 2 + 1);
  }
  bool hasRest() const { return a() % b() != 0; }
};
} // namespace

static double propagateNaN(const Operands &o, double result) {
  return std::isnan(o.x()) || std::isnan(o.y()) ? NAN : result;
}

/// A large integer would be rounded twice on its way to a narrow float. So the
/// bits that an f64 cannot hold become one sticky bit.
static double toReal(uint64_t magnitude, Fa3Type type) {
  constexpr uint64_t lost = 0x7FF;
  if (type != Fa3F64 && magnitude >> 53 && magnitude & lost)
    magnitude = (magnitude & ~lost) | (lost + 1);
  return static_cast<double>(magnitude);
}

static std::optional<Scalar> reinterpret(const ScalarOperands &o) {
  uint64_t bits = 0;
  storeScalar(o.type, o.values[0], &bits);
  return loadScalar(o.resultType, &bits);
}

#define FA3_FUNCTION(NAME, DEFINED, RESULT)                                    \
  {NAME, [](const ScalarOperands &given) {                                     \
     [[maybe_unused]] Operands o{given};                                       \
     return (DEFINED) ? std::optional(RESULT) : std::nullopt;                  \
   }}
#define FA3_REAL(NAME, RESULT) FA3_FUNCTION(NAME, true, real(RESULT))
#define FA3_INTEGER_IF(NAME, DEFINED, RESULT)                                  \
  FA3_FUNCTION(NAME, DEFINED, integer(RESULT))
#define FA3_INTEGER(NAME, RESULT) FA3_INTEGER_IF(NAME, true, RESULT)

ScalarFunction mlir::fa3::runtime::findScalarFunction(std::string_view name) {
  static const std::unordered_map<std::string_view, ScalarFunction> functions =
      {
          FA3_REAL("arith.addf", o.x() + o.y()),
          FA3_REAL("arith.subf", o.x() - o.y()),
          FA3_REAL("arith.mulf", o.x() * o.y()),
          FA3_REAL("arith.divf", o.x() / o.y()),
          FA3_REAL("arith.remf", std::fmod(o.x(), o.y())),
          FA3_REAL("arith.negf", -o.x()),
          FA3_REAL("arith.maxnumf", std::fmax(o.x(), o.y())),
          FA3_REAL("arith.minnumf", std::fmin(o.x(), o.y())),
          FA3_REAL("arith.maximumf", propagateNaN(o, std::fmax(o.x(), o.y()))),
          FA3_REAL("arith.minimumf", propagateNaN(o, std::fmin(o.x(), o.y()))),
          FA3_REAL("arith.extf", o.x()),
          FA3_REAL("arith.truncf", o.x()),
          FA3_REAL("math.absf", std::abs(o.x())),
          FA3_REAL("math.acos", std::acos(o.x())),
          FA3_REAL("math.asin", std::asin(o.x())),
          FA3_REAL("math.acosh", std::acosh(o.x())),
          FA3_REAL("math.asinh", std::asinh(o.x())),
          FA3_REAL("math.atanh", std::atanh(o.x())),
          FA3_REAL("math.clampf",
                   propagateNaN(o, std::fmin(std::fmax(o.x(), o.y()),
                                             o.values[2].real))),
          FA3_REAL("math.cosh", std::cosh(o.x())),
          FA3_REAL("math.fpowi", std::pow(o.x(), o.b())),
          FA3_REAL("math.log10", std::log10(o.x())),
          FA3_REAL("math.sinh", std::sinh(o.x())),
          FA3_REAL("math.tan", std::tan(o.x())),
          FA3_REAL("math.atan", std::atan(o.x())),
          FA3_REAL("math.atan2", std::atan2(o.x(), o.y())),
          FA3_REAL("math.cbrt", std::cbrt(o.x())),
          FA3_REAL("math.ceil", std::ceil(o.x())),
          FA3_REAL("math.copysign", std::copysign(o.x(), o.y())),
          FA3_REAL("math.cos", std::cos(o.x())),
          FA3_REAL("math.erf", std::erf(o.x())),
          FA3_REAL("math.erfc", std::erfc(o.x())),
          FA3_REAL("math.exp", std::exp(o.x())),
          FA3_REAL("math.exp2", std::exp2(o.x())),
          FA3_REAL("math.expm1", std::expm1(o.x())),
          FA3_REAL("math.floor", std::floor(o.x())),
          FA3_REAL("math.fma", std::fma(o.x(), o.y(), o.values[2].real)),
          FA3_REAL("math.log", std::log(o.x())),
          FA3_REAL("math.log1p", std::log1p(o.x())),
          FA3_REAL("math.log2", std::log2(o.x())),
          FA3_REAL("math.powf", std::pow(o.x(), o.y())),
          FA3_REAL("math.round", std::round(o.x())),
          FA3_REAL("math.roundeven", std::nearbyint(o.x())),
          FA3_REAL("math.rsqrt", 1 / std::sqrt(o.x())),
          FA3_REAL("math.sin", std::sin(o.x())),
          FA3_REAL("math.sqrt", std::sqrt(o.x())),
          FA3_REAL("math.tanh", std::tanh(o.x())),
          FA3_REAL("math.trunc", std::trunc(o.x())),
          FA3_INTEGER("arith.addi", o.ua() + o.ub()),
          FA3_INTEGER("arith.subi", o.ua() - o.ub()),
          FA3_INTEGER("arith.muli", o.ua() * o.ub()),
          FA3_INTEGER("arith.andi", o.a() & o.b()),
          FA3_INTEGER("arith.ori", o.a() | o.b()),
          FA3_INTEGER("arith.xori", o.a() ^ o.b()),
          FA3_INTEGER("arith.maxsi", std::max(o.a(), o.b())),
          FA3_INTEGER("arith.minsi", std::min(o.a(), o.b())),
          FA3_INTEGER("arith.maxui", std::max(o.ua(), o.ub())),
          FA3_INTEGER("arith.minui", std::min(o.ua(), o.ub())),
          FA3_INTEGER("arith.extsi", o.a()),
          FA3_INTEGER("arith.extui", o.ua()),
          FA3_INTEGER("arith.trunci", o.a()),
          FA3_INTEGER("arith.index_cast", o.a()),
          FA3_INTEGER("arith.index_castui", o.ua()),
          FA3_INTEGER("math.ctlz",
                      o.a() ? __builtin_clzll(o.ua()) - (64 - o.width)
                            : o.width),
          FA3_INTEGER("math.cttz", o.a() ? __builtin_ctzll(o.ua()) : o.width),
          FA3_INTEGER("math.ctpop", __builtin_popcountll(o.ua())),
          FA3_INTEGER("math.isfinite", std::isfinite(o.x())),
          FA3_INTEGER("math.isinf", std::isinf(o.x())),
          FA3_INTEGER("math.isnan", std::isnan(o.x())),
          FA3_INTEGER("math.absi", o.a() < 0 ? -o.ua() : o.ua()),
          FA3_INTEGER_IF("arith.divsi", o.canDivide(), o.a() / o.b()),
          FA3_INTEGER_IF("arith.remsi", o.canDivide(), o.a() % o.b()),
          FA3_INTEGER_IF("arith.floordivsi", o.canDivide(),
                         o.a() / o.b() - (o.hasRest() && (o.a() ^ o.b()) < 0)),
          FA3_INTEGER_IF("arith.ceildivsi", o.canDivide(),
                         o.a() / o.b() + (o.hasRest() && (o.a() ^ o.b()) >= 0)),
          FA3_INTEGER_IF("arith.divui", o.b() != 0, o.ua() / o.ub()),
          FA3_INTEGER_IF("arith.remui", o.b() != 0, o.ua() % o.ub()),
          FA3_INTEGER_IF("arith.ceildivui", o.b() != 0,
                         o.ua() / o.ub() + (o.ua() % o.ub() != 0)),
          FA3_INTEGER_IF("arith.shli", o.ub() < o.width, o.ua() << o.ub()),
          FA3_INTEGER_IF("arith.shrui", o.ub() < o.width, o.ua() >> o.ub()),
          FA3_INTEGER_IF("arith.shrsi", o.ub() < o.width, o.a() >> o.ub()),
          FA3_INTEGER_IF("arith.fptosi", o.x() >= -0x1p63 && o.x() < 0x1p63,
                         static_cast<int64_t>(o.x())),
          FA3_INTEGER_IF("arith.fptoui", o.x() > -1 && o.x() < 0x1p64,
                         static_cast<uint64_t>(o.x())),
          FA3_INTEGER("arith.cmpi eq", o.a() == o.b()),
          FA3_INTEGER("arith.cmpi ne", o.a() != o.b()),
          FA3_INTEGER("arith.cmpi slt", o.a() < o.b()),
          FA3_INTEGER("arith.cmpi sle", o.a() <= o.b()),
          FA3_INTEGER("arith.cmpi sgt", o.a() > o.b()),
          FA3_INTEGER("arith.cmpi sge", o.a() >= o.b()),
          FA3_INTEGER("arith.cmpi ult", o.ua() < o.ub()),
          FA3_INTEGER("arith.cmpi ule", o.ua() <= o.ub()),
          FA3_INTEGER("arith.cmpi ugt", o.ua() > o.ub()),
          FA3_INTEGER("arith.cmpi uge", o.ua() >= o.ub()),
          FA3_INTEGER("arith.cmpf false", false),
          FA3_INTEGER("arith.cmpf true", true),
          FA3_INTEGER("arith.cmpf oeq", o.x() == o.y()),
          FA3_INTEGER("arith.cmpf ogt", o.x() > o.y()),
          FA3_INTEGER("arith.cmpf oge", o.x() >= o.y()),
          FA3_INTEGER("arith.cmpf olt", o.x() < o.y()),
          FA3_INTEGER("arith.cmpf ole", o.x() <= o.y()),
          FA3_INTEGER("arith.cmpf one", std::islessgreater(o.x(), o.y())),
          FA3_INTEGER("arith.cmpf ord", !std::isunordered(o.x(), o.y())),
          FA3_INTEGER("arith.cmpf ueq", !std::islessgreater(o.x(), o.y())),
          FA3_INTEGER("arith.cmpf ugt", !(o.x() <= o.y())),
          FA3_INTEGER("arith.cmpf uge", !(o.x() < o.y())),
          FA3_INTEGER("arith.cmpf ult", !(o.x() >= o.y())),
          FA3_INTEGER("arith.cmpf ule", !(o.x() > o.y())),
          FA3_INTEGER("arith.cmpf une", o.x() != o.y()),
          FA3_INTEGER("arith.cmpf uno", std::isunordered(o.x(), o.y())),
          FA3_REAL("arith.uitofp", toReal(o.ua(), o.resultType)),
          FA3_REAL("arith.sitofp",
                   o.a() < 0
                       ? -toReal(-static_cast<uint64_t>(o.a()), o.resultType)
                       : toReal(o.a(), o.resultType)),
          FA3_FUNCTION("arith.select", true, o.values[o.a() ? 1 : 2]),
          {"arith.bitcast", reinterpret},
      };
  auto found = functions.find(name);
  return found == functions.end() ? nullptr : found->second;
}
