//===- TanhToThreads.cpp --------------------------------------------------===//
//
// Lowers `fa3_tile.tanh`, which computes a soft cap.
//
// The hardware's `tanh.approx` is good to only 11 bits, an error that the cap
// multiplies, and it competes with the softmax for the special-function unit.
// So a warp votes on the largest of its arguments y:
//
// - If every |y| is at most 0.5, an odd polynomial of degree 7 suffices. It
//   takes three FMAs and a multiplication per element.
// - Otherwise, the large elements take `1 - 2 / (exp(2y) + 1)`.
//
//===----------------------------------------------------------------------===//

#include "fa3/Conversion/TileToThreads/ToThreads.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fa3;

namespace {
/// Builds the parts of `gain * tanh(factor * x)`.
struct TanhBuilder {
  Value constant(double value) const {
    return tile::createFloatConstant(b, b.getF32Type(), value);
  }

  /// Builds whether `size`, which is some |x|, is beyond the polynomial's
  /// range.
  Value isLarge(Value size) const {
    return arith::CmpFOp::create(
        b, arith::CmpFPredicate::OGT, size,
        constant(tile::TanhOp::kLargestSmall / factor));
  }

  /// Builds the polynomial, as `-x` times a cubic in `u = x^2`. The op's gain
  /// makes that cubic monic, so substituting `v = u + p` removes its square
  /// term, and leaves `v^3 + q v + r`.
  Value ofSmall(Value x) const {
    auto getMonic = [&](int power) {
      return -gain * tile::TanhOp::kCoefficients[power] *
             std::pow(factor, 2 * power + 1);
    };
    // Round p first, so that q and r fit the f32 that the kernel uses.
    double p = static_cast<float>(getMonic(2) / 3), q = getMonic(1) - 3 * p * p;
    double r = getMonic(0) - p * (p * p + q);
    Value v = math::FmaOp::create(b, x, x, constant(p));
    Value cubic = math::FmaOp::create(
        b, math::FmaOp::create(b, v, v, constant(q)), v, constant(r));
    return arith::MulFOp::create(b, cubic, arith::NegFOp::create(b, x));
  }

  /// Builds the result for any `x`. A small `x` still gets the bits of
  /// `ofSmall`, so that no result depends on the other elements in its warp.
  Value ofAny(Value x) const {
    constexpr auto approximate = arith::FastMathFlags::afn;
    Value one = constant(1);
    Value exponent = arith::MulFOp::create(
        b, x, constant(2 * llvm::numbers::log2e * factor));
    Value denominator = arith::AddFOp::create(
        b, math::Exp2Op::create(b, exponent, approximate), one);
    Value inverse = arith::DivFOp::create(b, one, denominator, approximate);
    Value large =
        math::FmaOp::create(b, inverse, constant(-2 * gain), constant(gain));
    Value small = ofSmall(x);
    return b.select(isLarge(math::AbsFOp::create(b, x)), large, small);
  }

  IndexBuilder &b;
  double factor, gain;
};

struct TanhLowering : ThreadPattern<tile::TanhOp> {
  using ThreadPattern::ThreadPattern;

  /// Enough independent chains to hide an ALU op's latency.
  static constexpr size_t kChains = 4;

  SmallVector<Value> lower(IndexBuilder &b, tile::TanhOp op,
                           Adaptor adaptor) const override {
    TanhBuilder tanh{b, op.getFactorAttr().getValueAsDouble(), op.getGain()};
    ValueRange source = adaptor.getSource();
    auto max = [&](Value x, Value y) {
      return tile::combine(b, tile::Combiner::Max, x, y);
    };
    SmallVector<Value> sizes;
    for (auto [i, x] : llvm::enumerate(source)) {
      Value size = math::AbsFOp::create(b, x);
      if (i < kChains)
        sizes.push_back(size);
      else
        sizes[i % kChains] = max(sizes[i % kChains], size);
    }
    Value largest =
        std::accumulate(sizes.begin() + 1, sizes.end(), sizes.front(), max);
    return branchOnVote(
        b, tanh.isLarge(largest), source.getTypes(),
        [&] {
          return llvm::map_to_vector(pin(b, source),
                                     [&](Value x) { return tanh.ofAny(x); });
        },
        [&] {
          return llvm::map_to_vector(source,
                                     [&](Value x) { return tanh.ofSmall(x); });
        });
  }
};
} // namespace

void fa3::populateTanhToThreadPattern(const TypeConverter &converter,
                                      const ThreadIds &ids,
                                      RewritePatternSet &patterns) {
  patterns.add<TanhLowering>(converter, patterns.getContext(), ids);
}
