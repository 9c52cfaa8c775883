//===- TanhToThreads.cpp --------------------------------------------------===//
//
// Lowers the tanh of a tile. The hardware's own is good to only 11 bits, which
// a soft cap would multiply, and takes the unit that the exponentials need.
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

  Value isLarge(Value size) const {
    return arith::CmpFOp::create(
        b, arith::CmpFPredicate::OGT, size,
        constant(tile::TanhOp::kLargestSmall / factor));
  }

  /// With its leading coefficient divided out, a cubic in u is `v^3 + q v + r`
  /// for some `v = u + p`.
  Value ofSmall(Value x) const {
    auto getMonic = [&](int power) {
      return -gain * tile::TanhOp::kCoefficients[power] *
             std::pow(factor, 2 * power + 1);
    };
    double p = static_cast<float>(getMonic(2) / 3), q = getMonic(1) - 3 * p * p;
    double r = getMonic(0) - p * (p * p + q);
    Value v = math::FmaOp::create(b, x, x, constant(p));
    Value cubic = math::FmaOp::create(
        b, math::FmaOp::create(b, v, v, constant(q)), v, constant(r));
    return arith::MulFOp::create(b, cubic, arith::NegFOp::create(b, x));
  }

  /// A small `x` gives the bits of `ofSmall`, whatever its neighbours are.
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
