//===- TanhToThreads.cpp --------------------------------------------------===//
//
// Lowers the tanh of a tile. The hardware's own is good to only 11 bits, which
// a soft cap would multiply, and takes the unit that the exponentials need.
//
//===----------------------------------------------------------------------===//

#include "ToThreads.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fa3;

/// Up to this size, `tanh(x) / x` is within 2^-20.5 of the polynomial in x^2.
static constexpr double kLargestSmall = 0.5;
static constexpr double kCoefficients[] = {1, -0.3332815866, 0.1320534871,
                                           -0.0447502627};

namespace {
/// Builds the parts of `tanh(factor * x)`.
struct TanhBuilder {
  Value constant(double value) const {
    return tile::createFloatConstant(b, b.getF32Type(), value);
  }

  Value isLarge(Value size) const {
    return arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, size,
                                 constant(kLargestSmall / factor));
  }

  Value ofSmall(Value x) const {
    Value square = arith::MulFOp::create(b, x, x), sum;
    for (int power : llvm::reverse(llvm::seq<int>(std::size(kCoefficients)))) {
      Value term =
          constant(kCoefficients[power] * std::pow(factor, 2 * power + 1));
      sum = sum ? math::FmaOp::create(b, sum, square, term) : term;
    }
    return arith::MulFOp::create(b, sum, x);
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
    Value large = math::FmaOp::create(b, inverse, constant(-2), one);
    Value small = ofSmall(x);
    return b.select(isLarge(math::AbsFOp::create(b, x)), large, small);
  }

  IndexBuilder &b;
  double factor;
};

struct TanhLowering : ThreadPattern<tile::TanhOp> {
  using ThreadPattern::ThreadPattern;

  /// Enough independent chains to hide an ALU op's latency.
  static constexpr size_t kChains = 4;

  SmallVector<Value> lower(IndexBuilder &b, tile::TanhOp op,
                           Adaptor adaptor) const override {
    TanhBuilder tanh{b, op.getFactorAttr().getValueAsDouble()};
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
