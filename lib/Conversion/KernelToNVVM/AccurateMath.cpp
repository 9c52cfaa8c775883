//===- AccurateMath.cpp ---------------------------------------------------===//
//
// Each function reduces its argument to a short interval and sums a Taylor
// series there, or follows by an identity from functions that do. f64 has 29
// bits more than the f32 result, so neither step needs the care of a library
// that computes in its result's own type.
//
// The code reads like scalar C++, but it builds IR: `Real` wraps a value, and
// the operators and functions on it create ops. So both sides of a `select` are
// always computed, and a C++ loop unrolls.
//
//===----------------------------------------------------------------------===//

#include "AccurateMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using Predicate = arith::CmpFPredicate;
using llvm::numbers::ln2;
using llvm::numbers::log2e;
using llvm::numbers::pi;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();
static constexpr int64_t kFractionBits = 52, kExponentBias = 1023;

namespace {
/// A float in the IR, on which C++'s operators build ops.
struct Real {
  Real constant(double x) const {
    return {b,
            arith::ConstantOp::create(*b, b->getFloatAttr(value.getType(), x))};
  }

  template <typename OpT, typename... Others>
  Real apply(Others... others) const {
    return {b, OpT::create(*b, value, others.value...)};
  }

  Value compare(Predicate predicate, Real y) const {
    return arith::CmpFOp::create(*b, predicate, value, y.value);
  }

  ImplicitLocOpBuilder *b;
  Value value;
};

#define FA3_DEFINE_OPERATOR(SYMBOL, OP)                                        \
  [[maybe_unused]] Real operator SYMBOL(Real x, Real y) {                      \
    return x.apply<OP>(y);                                                     \
  }                                                                            \
  [[maybe_unused]] Real operator SYMBOL(Real x, double y) {                    \
    return x.apply<OP>(x.constant(y));                                         \
  }                                                                            \
  [[maybe_unused]] Real operator SYMBOL(double x, Real y) {                    \
    return y.constant(x).apply<OP>(y);                                         \
  }
FA3_DEFINE_OPERATOR(+, arith::AddFOp)
FA3_DEFINE_OPERATOR(-, arith::SubFOp)
FA3_DEFINE_OPERATOR(*, arith::MulFOp)
FA3_DEFINE_OPERATOR(/, arith::DivFOp)
#undef FA3_DEFINE_OPERATOR

Real operator-(Real x) { return x.apply<arith::NegFOp>(); }
Value operator<(Real x, double y) {
  return x.compare(Predicate::OLT, x.constant(y));
}
Value operator>(Real x, double y) {
  return x.compare(Predicate::OGT, x.constant(y));
}
Value operator==(Real x, Real y) { return x.compare(Predicate::OEQ, y); }
Value operator==(Real x, double y) { return x == x.constant(y); }
} // namespace

static Real abs(Real x) { return x.apply<math::AbsFOp>(); }
static Real sqrt(Real x) { return x.apply<math::SqrtOp>(); }
static Real floor(Real x) { return x.apply<math::FloorOp>(); }
static Real rint(Real x) { return x.apply<math::RoundEvenOp>(); }
static Real copysign(Real x, Real y) { return x.apply<math::CopySignOp>(y); }
static Real fma(Real x, Real y, Real z) { return x.apply<math::FmaOp>(y, z); }

static Real select(Value condition, Real x, Real y) {
  return {x.b, arith::SelectOp::create(*x.b, condition, x.value, y.value)};
}

/// Clamps `x` to ±`limit`. A NaN stays NaN.
static Real clamp(Real x, double limit) {
  return select(abs(x) > limit, copysign(x.constant(limit), x), x);
}

/// Builds the sum of `coefficient(k) * x^k` for k below `count`.
static Real sumSeries(Real x, int count,
                      function_ref<double(int)> coefficient) {
  assert(count > 0 && "Horner's rule starts from the last coefficient");
  Real sum = x.constant(coefficient(count - 1));
  for (int k = count - 2; k >= 0; --k)
    sum = fma(sum, x, x.constant(coefficient(k)));
  return sum;
}

/// Returns `n (n - step) (n - 2 step)...`, down to the last positive factor.
static double factorial(int n, int step = 1) {
  return n < 2 ? 1 : n * factorial(n - step, step);
}

//===----------------------------------------------------------------------===//
// Exponentials and logarithms
//===----------------------------------------------------------------------===//

/// Builds `2^n` and `2^(x - n) - 1`, where n is the integer nearest to `x`.
/// Leaving the 1 out keeps `expm1` accurate near 0.
static std::pair<Real, Real> splitPowerOfTwo(Real x) {
  ImplicitLocOpBuilder &b = *x.b;
  // Beyond this, the result is 0 or infinite in f32, and 2^n still fits f64.
  x = clamp(x, 500);
  // Adding this rounds to an integer, whose low bits are 2^n's exponent field.
  constexpr double shifter = 0x1.8p52 + kExponentBias;
  Real shifted = x + shifter, t = (x - (shifted - shifter)) * ln2;
  Value bits = arith::ShLIOp::create(
      b, arith::BitcastOp::create(b, b.getI64Type(), shifted.value),
      arith::ConstantIntOp::create(b, kFractionBits, 64));
  Real scale{&b, arith::BitcastOp::create(b, b.getF64Type(), bits)};
  return {scale,
          t * sumSeries(t, 12, [](int k) { return 1 / factorial(k + 1); })};
}

static Real exp2(Real x) {
  auto [scale, excess] = splitPowerOfTwo(x);
  return fma(scale, excess, scale);
}

static Real exp(Real x) { return exp2(x * log2e); }

static Real expm1(Real x) {
  auto [scale, excess] = splitPowerOfTwo(x * log2e);
  return fma(scale, excess, scale - 1);
}

/// With `x = 2^n m` and m between √½ and √2, `log m = 2 atanh((m-1) / (m+1))`.
static Real log2(Real x) {
  ImplicitLocOpBuilder &b = *x.b;
  auto integer = [&](int64_t n) {
    return arith::ConstantIntOp::create(b, n, 64);
  };
  Value bits = arith::BitcastOp::create(b, b.getI64Type(), x.value);
  // Subtracting the bits of √½ leaves n in the exponent field.
  Value aboveLeast = arith::SubIOp::create(
      b, bits, integer(llvm::bit_cast<int64_t>(llvm::numbers::inv_sqrt2)));
  Value n = arith::ShRSIOp::create(b, aboveLeast, integer(kFractionBits));
  bits = arith::SubIOp::create(
      b, bits, arith::ShLIOp::create(b, n, integer(kFractionBits)));
  Real m{&b, arith::BitcastOp::create(b, b.getF64Type(), bits)};

  Real s = (m - 1) / (m + 1);
  Real series =
      sumSeries(s * s, 10, [](int k) { return 2 * log2e / (2 * k + 1); });
  Real log =
      fma(s, series, {&b, arith::SIToFPOp::create(b, b.getF64Type(), n)});
  Real special = select(x == 0, x.constant(-kInfinity), x.constant(NAN));
  return select(x > 0, select(x == kInfinity, x, log), special);
}

static Real log(Real x) { return log2(x) * ln2; }

/// The second term makes up for what rounding `1 + x` has lost.
static Real log1p(Real x) {
  Real sum = 1 + x;
  return log(sum) + select(abs(x) < 0.5, (x - (sum - 1)) / sum, x.constant(0));
}

static Real sinh(Real x) {
  Real e = expm1(abs(x));
  return copysign((e + e / (e + 1)) * 0.5, x);
}

static Real cosh(Real x) {
  Real e = exp(x);
  return (e + 1 / e) * 0.5;
}

static Real tanh(Real x) {
  Real e = expm1(2 * abs(x));
  return copysign(e / (e + 2), x);
}

static Real asinh(Real x) {
  Real a = abs(x), r = 1 / a;
  return copysign(log1p(a + a / (r + sqrt(r * r + 1))), x);
}

static Real acosh(Real x) { return log1p((x - 1) + sqrt(x - 1) * sqrt(x + 1)); }
static Real atanh(Real x) { return (log1p(x) - log1p(-x)) * 0.5; }
static Real cbrt(Real x) { return copysign(exp2(log2(abs(x)) / 3), x); }

Value fa3::finishPower(ImplicitLocOpBuilder &b, Value base, Value exponent,
                       Value ofMagnitude) {
  Real x{&b, base}, y{&b, exponent}, power{&b, ofMagnitude};
  Real one = x.constant(1), half = y * 0.5;
  power = select(abs(x) == 1, one, power);
  // An odd integer exponent keeps the base's sign.
  Real ofWhole = select(floor(half) == half, power, copysign(power, x));
  // A fractional power of a negative base is NaN, unless the base is -inf.
  Real ofFraction =
      select(x == -kInfinity, power, select(x < 0, x.constant(NAN), power));
  return select(y == 0, one, select(floor(y) == y, ofWhole, ofFraction)).value;
}

static Real pow(Real x, Real y) {
  Real ofMagnitude = exp2(log2(abs(x)) * y);
  return {x.b, fa3::finishPower(*x.b, x.value, y.value, ofMagnitude.value)};
}

//===----------------------------------------------------------------------===//
// Trigonometric functions
//===----------------------------------------------------------------------===//

/// Builds `x / (π/2)` less some multiple of 4, by Payne and Hanek's reduction.
/// 2/π is cut into pieces of 28 bits, so the product of a piece and an f32 is
/// exact in f64, and so is dropping its whole turns. Even for the largest f32,
/// the pieces reach 68 bits below the binary point.
static Real countQuarterTurns(Real x) {
  constexpr double pieces[] = {0xA2F9836p-28,  0xE4E4415p-56,  0x29FC275p-84,
                               0x7D1F534p-112, 0xDDC0DB6p-140, 0x295993Cp-168,
                               0x439041Fp-196};
  Real turns = x.constant(-0.0);
  for (double piece : pieces) {
    Real part = x * (piece / 4);
    turns = turns + (part - rint(part));
  }
  return turns * 4;
}

/// Builds the sine and the cosine.
static std::pair<Real, Real> sincos(Real x) {
  Real quarters = countQuarterTurns(x), n = rint(quarters);
  Real t = (quarters - n) * (pi / 2), square = -(t * t);
  Real sine =
      t * sumSeries(square, 8, [](int k) { return 1 / factorial(2 * k + 1); });
  Real cosine =
      sumSeries(square, 9, [](int k) { return 1 / factorial(2 * k); });

  // The quadrant, n mod 4, decides which series to take and with which sign.
  Real halves = floor(n * 0.5);
  Value isEven = halves * 2 == n;
  Real sign =
      select(floor(halves * 0.5) * 2 == halves, x.constant(1), x.constant(-1));
  return {select(x == 0, x, sign * select(isEven, sine, cosine)),
          sign * select(isEven, cosine, -sine)};
}

static Real tan(Real x) {
  auto [sine, cosine] = sincos(x);
  return sine / cosine;
}

/// Reduces the angle to the first octant, and halves it twice so that the
/// series converges fast.
static Real atan(Real x) {
  Value isSteep = abs(x) > 1;
  Real t = select(isSteep, 1 / abs(x), abs(x));
  for (int halvings = 0; halvings < 2; ++halvings)
    t = t / (1 + sqrt(1 + t * t));
  Real angle =
      t * sumSeries(-(t * t), 11, [](int k) { return 4.0 / (2 * k + 1); });
  return copysign(select(isSteep, pi / 2 - angle, angle), x);
}

static Real atan2(Real y, Real x) {
  // Two zeros, or two infinities, have no quotient.
  Real slope = select(abs(x) == abs(y),
                      select(y == 0, x.constant(0), x.constant(1)), abs(y / x));
  Real angle = atan(slope);
  return copysign(select(copysign(x.constant(1), x) < 0, pi - angle, angle), y);
}

static Real asin(Real x) { return atan(x / sqrt((1 - x) * (1 + x))); }
static Real acos(Real x) { return 2 * atan(sqrt((1 - x) / (1 + x))); }

//===----------------------------------------------------------------------===//
// The error function and the remainder
//===----------------------------------------------------------------------===//

/// Builds erf and erfc. Both are `2x exp(-x²) / √π` times a factor: up to 2, a
/// series of positive terms for erf; beyond, a continued fraction for erfc.
static std::pair<Real, Real> erfAndErfc(Real x) {
  x = clamp(x, 12);
  Real z = 2 * x * x;
  Real front = x * exp(z * -0.5) * (2 * llvm::numbers::inv_sqrtpi);
  Real series =
      sumSeries(z, 31, [](int k) { return 1 / factorial(2 * k + 1, 2); });

  constexpr int levels = 24;
  Real above = z + (4 * levels + 1), below = x.constant(1);
  for (int k = levels; k > 0; --k) {
    Real next = fma(z + (4 * k - 3), above, below * -(2 * k * (2 * k - 1)));
    below = std::exchange(above, next);
  }
  Real erf = front * series, tail = abs(front) * below / above;
  Value isFar = abs(x) > 2;
  return {select(isFar, copysign(1 - tail, x), erf),
          select(isFar, select(x < 0, 2 - tail, tail), 1 - erf)};
}

/// Long division, with digits of 48 bits. Six digits span any quotient of two
/// f32 values. Each remainder has no more significant bits than an f32, so the
/// FMA that computes it is exact.
static Real fmod(Real x, Real y) {
  Real rest = abs(x), divisor = abs(y), inverse = 1 / divisor;
  for (int shift = 240; shift >= 0; shift -= 48) {
    Real digit = rint(rest * inverse * std::ldexp(1, -shift));
    rest = fma(-digit, divisor * std::ldexp(1, shift), rest);
  }
  // The digits are rounded to nearest, so the remainder may be negative.
  rest = select(rest < 0, rest + divisor, rest);
  return select(divisor == kInfinity, x + x * 0, copysign(rest, x));
}

Value fa3::buildAccurately(ImplicitLocOpBuilder &b, Operation *op,
                           ValueRange operands) {
  Real x{&b, operands.front()}, y{&b, operands.back()};
  return TypeSwitch<Operation *, Real>(op)
      .Case([&](arith::RemFOp) { return fmod(x, y); })
      .Case([&](math::AcosOp) { return acos(x); })
      .Case([&](math::AcoshOp) { return acosh(x); })
      .Case([&](math::AsinOp) { return asin(x); })
      .Case([&](math::AsinhOp) { return asinh(x); })
      .Case([&](math::AtanOp) { return atan(x); })
      .Case([&](math::Atan2Op) { return atan2(x, y); })
      .Case([&](math::AtanhOp) { return atanh(x); })
      .Case([&](math::CbrtOp) { return cbrt(x); })
      .Case([&](math::CosOp) { return sincos(x).second; })
      .Case([&](math::CoshOp) { return cosh(x); })
      .Case([&](math::ErfOp) { return erfAndErfc(x).first; })
      .Case([&](math::ErfcOp) { return erfAndErfc(x).second; })
      .Case([&](math::ExpOp) { return exp(x); })
      .Case([&](math::Exp2Op) { return exp2(x); })
      .Case([&](math::ExpM1Op) { return expm1(x); })
      .Case([&](math::LogOp) { return log(x); })
      .Case([&](math::Log10Op) { return log(x) * llvm::numbers::log10e; })
      .Case([&](math::Log1pOp) { return log1p(x); })
      .Case([&](math::Log2Op) { return log2(x); })
      .Case<math::FPowIOp, math::PowFOp>([&](auto) { return pow(x, y); })
      .Case([&](math::SinOp) { return sincos(x).first; })
      .Case([&](math::SinhOp) { return sinh(x); })
      .Case([&](math::TanOp) { return tan(x); })
      .Case([&](math::TanhOp) { return tanh(x); })
      .Default(Real{})
      .value;
}
