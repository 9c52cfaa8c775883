//===- LoopSpace.h ----------------------------------------------*- C++ -*-===//
//
// Builds `linalg.generic` ops from tensors whose dimensions are named by loops,
// as in an einsum. With loops 0, 1 and 2 for i, j and d:
//
//   space.sum({0, 1}, {{q, {0, 2}}, {k, {1, 2}}})   is   S[i, j] = sum_d Q K
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_ATTNTOLINALG_LOOPSPACE_H
#define FA3_LIB_CONVERSION_ATTNTOLINALG_LOOPSPACE_H

#include "fa3/Support/IndexBuilder.h"

namespace mlir::fa3::attn {

/// A tensor, and the loop that each of its dimensions runs along.
struct Field {
  static Field of(Value tensor, AffineMap map);

  Value tensor;
  SmallVector<unsigned> loops;
};

/// The position in each loop. It is null for a loop that an op does not have.
using Position = SmallVector<Value>;

/// A builder with the scalar and control ops that the decompositions need.
class FormulaBuilder : public IndexBuilder {
public:
  using IndexBuilder::IndexBuilder;

  template <typename OpT, typename... Operands>
  Value apply(const Operands &...operands) {
    return OpT::create(*this, operands...);
  }

  Value real(double x);
  Value convert(Value x, Type type);
  Value toF32(Value x) { return convert(x, getF32Type()); }
  Value pick(Value condition, Value x, Value y);
  Value isEqual(Value x, double y);
  Value getDim(Value tensor, int64_t dim);
  Value read(Value tensor, ValueRange indices);
  /// Reads an integer as an index.
  Value readIndex(Value tensor, ValueRange indices);
  /// Whether `x` is from 0 up to, and not including, `end`.
  Value isBelow(Index x, Index end);
  Value isInside(Value tensor, ValueRange indices);

  /// Builds an `scf.if` that gives what `body` returns, or else `otherwise`.
  Value guard(Value condition, function_ref<Value()> body, Value otherwise);

  /// Builds an `scf.for` whose `body` takes the index and the running value.
  Value fold(Index count, Value first, function_ref<Value(Value, Value)> body);
};

class LoopSpace {
public:
  /// Takes the inputs' elements, and for a reduction then the running value.
  using Body = function_ref<Value(ValueRange, const Position &)>;

  LoopSpace(FormulaBuilder &b, SmallVector<OpFoldResult> sizes)
      : sizes(std::move(sizes)), b(b) {}

  /// Has a loop for each dimension of `tensor`.
  static LoopSpace of(FormulaBuilder &b, Value tensor);

  /// Builds a tensor along `loops`, which include those of all `inputs`.
  Field map(ArrayRef<unsigned> loops, Type element, ArrayRef<Field> inputs,
            Body body);

  /// Reduces along those loops of the `inputs` that are not among `loops`.
  Field reduce(ArrayRef<unsigned> loops, Value first, ArrayRef<Field> inputs,
               Body body);

  /// Sums the product of the `inputs` in f32.
  Field sum(ArrayRef<unsigned> loops, ArrayRef<Field> inputs);

  SmallVector<OpFoldResult> sizes;

private:
  Field build(ArrayRef<unsigned> loops, Type element, Value first,
              ArrayRef<Field> inputs, Body body);

  FormulaBuilder &b;
};

/// Where the sequences lie along a dimension of `total` positions. Any of the
/// three tensors may be null.
struct Spans {
  /// Its start and length are inside the dimension even if it is not valid.
  struct Span {
    Value start, length, isValid;
  };

  Span get(FormulaBuilder &b, Value sequence) const;

  /// Returns the sequence whose offsets enclose `row`, or -1.
  Value find(FormulaBuilder &b, Value row) const;

  /// Builds whether no offset is below the one before it.
  Value areSorted(FormulaBuilder &b) const;

  explicit operator bool() const { return offsets || lengths || starts; }

  Value total, offsets, lengths = nullptr, starts = nullptr;
};

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_ATTNTOLINALG_LOOPSPACE_H
