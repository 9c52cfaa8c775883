//===- IndexBuilder.h -------------------------------------------*- C++ -*-===//
//
// A builder for index arithmetic that reads like the formula it computes.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_SUPPORT_INDEXBUILDER_H
#define FA3_SUPPORT_INDEXBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

#include <variant>

namespace mlir::fa3 {

/// Builds and folds `arith` ops on values of type `index`.
class IndexBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Index = std::variant<int64_t, Value>;
  using Predicate = arith::CmpIPredicate;

  /// Inserts before `op`, at its location.
  explicit IndexBuilder(Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op) {}

  Value index(Index x);
  Value i32(Index x);
  Value i64(int64_t x) { return arith::ConstantIntOp::create(*this, x, 64); }

  Value add(Index x, Index y) { return binary<arith::AddIOp>(x, y); }
  Value sub(Index x, Index y) { return binary<arith::SubIOp>(x, y); }
  Value mul(Index x, Index y) { return binary<arith::MulIOp>(x, y); }
  Value min(Index x, Index y) { return binary<arith::MinSIOp>(x, y); }
  Value max(Index x, Index y) { return binary<arith::MaxSIOp>(x, y); }
  Value clamp(Index x, Index low, Index high) { return min(max(x, low), high); }
  Value bitXor(Index x, Index y) { return binary<arith::XOrIOp>(x, y); }

  /// These take operands that are not negative.
  Value div(Index x, Index y) { return binary<arith::DivUIOp>(x, y); }
  Value rem(Index x, Index y) { return binary<arith::RemUIOp>(x, y); }
  Value ceilDiv(Index x, int64_t y) { return div(add(x, y - 1), y); }
  Value ceilDiv(Index x, Value y) { return div(add(x, sub(y, 1)), y); }

  Value compare(Predicate predicate, Index x, Index y);
  Value equal(Index x, Index y) { return compare(Predicate::eq, x, y); }
  Value less(Index x, Index y) { return compare(Predicate::slt, x, y); }
  Value select(Value condition, Index x, Index y);

  Value boolean(bool x);
  Value both(Value x, Value y) { return createOrFold<arith::AndIOp>(x, y); }

  Value either(Value x, Value y) { return createOrFold<arith::OrIOp>(x, y); }

  /// Casts a signed integer of any type to an index from 0 to `high`.
  Value clampToIndex(Value x, Index high);

  /// Builds whether a signed integer of any type lies from 0 to `high`, an
  /// index that is not negative.
  Value isAtMost(Value x, Value high);

  Value product(ValueRange factors);

  /// Splits `linear` into a position in `sizes`, the last varying fastest.
  SmallVector<Value> delinearize(Value linear, ValueRange sizes);

  /// Builds an `scf.if` without results, with this builder inside for each
  /// side.
  void when(Value condition, function_ref<void()> body,
            function_ref<void()> otherwise = {});

  /// The same for one that gives an index, which each side returns.
  Value choose(Value condition, function_ref<Value()> body,
               function_ref<Value()> otherwise);

private:
  template <typename OpT>
  Value binary(Index x, Index y) {
    Value lhs = index(x);
    return createOrFold<OpT>(lhs, index(y));
  }
};

} // namespace mlir::fa3

#endif // FA3_SUPPORT_INDEXBUILDER_H
