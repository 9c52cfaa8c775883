//===- Execution.h ----------------------------------------------*- C++ -*-===//
//
// Runs an op that has attention's loops by its definition, one query at a time
// and in f64. This is the reference for all later stages, so it shares none of
// their shortcuts: it has no tiles, solves no mask, and finds a row's sequence
// by a linear search.
//
// A region is interpreted like any other code, once per query. A value that
// varies with the key holds a whole row of elements.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_INTERPRETER_DEVICE_EXECUTION_H
#define FA3_LIB_INTERPRETER_DEVICE_EXECUTION_H

#include "Agent.h"
#include "fa3/Dialect/Attn/IR/Attn.h"

#include <numeric>

namespace mlir::fa3::interpreter {

/// A tensor operand, addressed by the op's loops.
class Indexed {
public:
  Indexed(TensorRef tensor, AffineMap map)
      : tensor(std::move(tensor)), strides(map.getNumDims()) {
    int64_t stride = 1;
    for (unsigned dim : llvm::reverse(llvm::seq(map.getNumResults())))
      strides[map.getDimPosition(dim)] =
          std::exchange(stride, stride * this->tensor->shape[dim]);
  }

  /// Moves to a position in the batch and query loops, and to the first key of
  /// the sequence.
  void seek(ArrayRef<int64_t> row) {
    offset =
        std::inner_product(row.begin(), row.end(), strides.begin(), int64_t{0});
  }

  /// Returns the element for `key` in the current row. `inner` is the position
  /// in the head or the value head loop, of which an operand has at most one.
  double &at(int64_t key = 0, int64_t inner = 0) {
    ArrayRef<int64_t> last = ArrayRef(strides).take_back(3);
    return tensor
        ->elements[offset + key * last[0] + inner * (last[1] + last[2])]
        .real;
  }

private:
  TensorRef tensor;
  SmallVector<int64_t> strides;
  int64_t offset = 0;
};

/// One execution of an op. `tensors` has its inputs, and then its results.
class Execution {
public:
  Execution(Agent &agent, Operation *op, attn::Domain domain,
            attn::Coverage coverage = {})
      : agent(agent), op(op), domain(std::move(domain)),
        coverage(std::move(coverage)), sizes(this->domain.count, -1),
        plainReads(
            getPlainReads(op, this->domain, this->coverage.rowsPerQuery)) {}

  /// Binds the operands, calls `body` for each query, and rounds the results to
  /// their types. With `readsOutputs`, the `outs` operands are state and must
  /// have been written. Otherwise the results start as zeros.
  LogicalResult forEachRow(bool readsOutputs,
                           function_ref<LogicalResult()> body);

  /// Returns the current query's scores, which are -inf where masked. A key
  /// that is listed n times gets `log(n) / scale` added, so that it weighs n
  /// times as much in a softmax with that scale.
  FailureOr<std::vector<double>> getScores(double scale = 1);
  /// Returns what the mask yields for each key of the current query.
  FailureOr<TensorRef> getMask();

  /// Returns the derivative of one of those scores.
  double getDerivative(size_t key) const;
  /// Returns what a value of a region that has just run is for `key`.
  Element getElement(Value value, size_t key) const;
  /// Returns the index in `tensor` that such `indices` give, if there is one.
  std::optional<int64_t> locate(const Tensor &tensor, ValueRange indices,
                                size_t key) const;

  /// Multiplies each key's element by what a `weight` region yields for it.
  /// An element of 0 stays 0, even if that is NaN.
  LogicalResult reweigh(MutableArrayRef<double> elements);

  /// Sets the current row of the first result to `factor * row + weights V`. A
  /// row of V whose weight is 0 is skipped, since it may hold NaN.
  void accumulate(ArrayRef<double> weights, double factor);

  /// Adds the sink, if there is one, to a row's scaled max and its sum. Returns
  /// the factor by which that shrinks the weights of the keys.
  FailureOr<double> addSink(Region &sink, double &max, double &sum);

  int64_t getHeadSize() const { return sizes[domain.head]; }
  int64_t getValueSize() const { return sizes[domain.valueHead]; }
  int64_t getNumKeys() const { return numKeys; }
  ArrayRef<int64_t> getRow() const { return row; }
  bool isRowValid() const { return isValid; }
  bool isPadding() const { return row.back() < 0 || row.back() >= numQueries; }

  /// Fills the results from `first` on. One result gets the row's LSE. Two get
  /// the max and the sum apart.
  void setLse(size_t first, double max, double sum);

  SmallVector<Indexed> tensors;

private:
  FailureOr<TensorRef> evaluate(Region &region, const TensorRef &products);

  /// Returns an element of a tensor of integers, or 0 outside of it.
  int64_t read(Value tensor, ArrayRef<int64_t> position) const;
  /// Moves to the row of the output at `position`, and finds its sequence's
  /// bounds. Offsets and lengths are clamped as in a kernel, and `isValid` is
  /// cleared if that changes one.
  void seek(ArrayRef<int64_t> position);
  /// Takes the `place` of the current row and its first key in other tensors.
  SmallVector<int64_t> moveToSharedSum(SmallVector<int64_t> place,
                                       AffineMap map) const;
  /// Returns the current row's position in `tensor`, which is the counts or the
  /// indices of `list`.
  SmallVector<int64_t> locateInList(attn::BlockList list, Value tensor) const;
  /// Whether the current row's block counts fit their lists, and its sequence
  /// is no longer than the tensors that the regions index by position.
  bool fitsTensors() const;
  /// Returns how often the current row attends to `key`: once for each entry
  /// of a list that names it or its block. `isKept` is the mask's verdict.
  int64_t countVisits(int64_t key, bool isKept) const;

  Agent &agent;
  Operation *op;
  attn::Domain domain;
  attn::Coverage coverage;
  /// `sizes` has each loop's size, or -1 if no operand has the loop. `row` has
  /// the batch positions, and the query's position within its sequence.
  SmallVector<int64_t> sizes, row;
  int64_t numQueries = 0, numKeys = 0;
  /// How often the current row picks each key.
  llvm::SmallDenseMap<int64_t, int64_t> picked;
  SmallVector<attn::PlainRead> plainReads;
  /// False if something that the current row's sequence reads is out of range.
  bool isValid = true;
};

} // namespace mlir::fa3::interpreter

#endif // FA3_LIB_INTERPRETER_DEVICE_EXECUTION_H
