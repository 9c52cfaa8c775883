//===- Execution.cpp ------------------------------------------------------===//
//
// Finds each row's sequence, blocks and scores.
//
//===----------------------------------------------------------------------===//

#include "Execution.h"

#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using namespace mlir::fa3::interpreter;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

int64_t Execution::read(Value tensor, ArrayRef<int64_t> position) const {
  return agent.getTensor(tensor).readInteger(position);
}

SmallVector<int64_t> Execution::moveToSharedSum(SmallVector<int64_t> place,
                                                AffineMap map) const {
  bool isAlongKeys = map.isFunctionOfDim(domain.key);
  if (!(isAlongKeys ? coverage.keys : coverage.queries).offsets)
    return place;
  int64_t tile = GradientOp::getKeysPerTurn(getHeadSize()),
          inSequence = isAlongKeys ? 0 : row.back();
  int64_t &position = place[isAlongKeys ? domain.key : domain.query];
  position = ((position - inSequence) / tile + row[0] + 1) * tile + inSequence;
  return place;
}

void Execution::seek(ArrayRef<int64_t> position) {
  // `place` addresses the tensors, and `row` is what the regions see. They
  // differ for packed queries.
  SmallVector<int64_t> place(position);
  row = place;
  numQueries = sizes[domain.query];
  numKeys = std::max<int64_t>(sizes[domain.key], 0);
  isValid = true;
  auto readUpTo = [&](Value tensor, int64_t index, int64_t high) {
    int64_t element = read(tensor, index);
    isValid &= 0 <= element && element <= high;
    return std::clamp<int64_t>(element, 0, high);
  };
  auto readRows = [&, unit = coverage.rowsPerQuery](Value tensor, int64_t index,
                                                    int64_t high) {
    return readUpTo(tensor, index, high / unit) * unit;
  };
  bool isSorted = true, isInSequence = !coverage.queries.offsets;
  if (Value offsets = coverage.queries.offsets) {
    int64_t total = std::exchange(numQueries, 0);
    for (int64_t sequence = 0; sequence + 1 < agent.getTensor(offsets).size();
         ++sequence) {
      isSorted &= read(offsets, sequence) <= read(offsets, sequence + 1);
      int64_t query = position.back() / coverage.rowsPerQuery;
      if (query < read(offsets, sequence) ||
          query >= read(offsets, sequence + 1))
        continue;
      int64_t start = readRows(offsets, sequence, total);
      isInSequence = true;
      row[0] = place[0] = sequence;
      row.back() = position.back() - start;
      numQueries = readRows(offsets, sequence + 1, total) - start;
    }
  }
  place.push_back(0);
  if (Value offsets = coverage.keys.offsets) {
    int64_t end = readUpTo(offsets, row[0] + 1, numKeys);
    place.back() = readUpTo(offsets, row[0], end);
    numKeys = end - place.back();
  }
  if (Value lengths = coverage.queries.lengths)
    numQueries = readRows(lengths, row[0], numQueries);
  if (Value starts = coverage.queryStarts) {
    int64_t skipped = readUpTo(starts, row[0], numQueries);
    row.back() -= skipped;
    numQueries -= skipped;
  }
  if (Value lengths = coverage.keys.lengths)
    numKeys = readUpTo(lengths, row[0], numKeys);
  if (Value starts = coverage.keyStarts) {
    int64_t skipped = readUpTo(starts, row[0], numKeys);
    place.back() += skipped;
    numKeys -= skipped;
  }
  auto gradient = dyn_cast<GradientOp>(op);
  OpOperand *shared = gradient ? gradient.getSharedSum() : nullptr;
  if (shared && coverage.keys.offsets)
    isSorted &= llvm::is_sorted(
        agent.getTensor(coverage.keys.offsets).elements,
        [](Element x, Element y) { return x.integer < y.integer; });
  isValid = isSorted && (!isInSequence || (isValid && fitsTensors()));
  // The split of the keys into parts is unspecified, so part 0 takes them all.
  if (coverage.isSplit && row[domain.numBatch - 1] != 0)
    numKeys = 0;
  if (isPadding() || (sizes[0] >= 0 && place[0] >= sizes[0]))
    numKeys = 0;
  for (auto [tensor, access] : llvm::zip(tensors, domain.accesses))
    tensor.seek(access.first == shared ? moveToSharedSum(place, access.second)
                                       : place);
  if (!coverage.picks)
    return;
  const Tensor &picks = agent.getTensor(coverage.picks);
  SmallVector<int64_t> list(position.take_front(picks.shape.size() - 2));
  list.append({position.back() / coverage.rowsPerQuery, 0});
  picked.clear();
  for (int64_t entry : llvm::seq(picks.shape.back()))
    if (int64_t key = readPick(picks, list, entry); 0 <= key && key < numKeys)
      ++picked[key];
}

SmallVector<int64_t> Execution::locateInList(BlockList list,
                                             Value tensor) const {
  SmallVector<int64_t> position;
  for (unsigned dim : llvm::seq(agent.getTensor(list.counts).shape.size() - 1))
    position.push_back(BlockList::getLoop(tensor, dim) ? row[dim] : 0);
  position.push_back(row.back() / coverage.blockShape[0]);
  return position;
}

bool Execution::fitsTensors() const {
  auto fitsList = [&](BlockList list) {
    int64_t count = read(list.counts, locateInList(list, list.counts));
    return 0 <= count && count <= agent.getTensor(list.indices).shape.back();
  };
  auto fitsRead = [&](PlainRead plain) {
    int64_t length =
        plain.loop == domain.key ? numKeys : numQueries / coverage.rowsPerQuery;
    return !coverage.hasOwnLengths(domain, plain.loop) ||
           length <= agent.getTensor(plain.op.getTensor()).shape[plain.dim];
  };
  return llvm::all_of(coverage.lists, fitsList) &&
         llvm::all_of(plainReads, fitsRead);
}

int64_t Execution::countVisits(int64_t key, bool isKept) const {
  if (coverage.picks)
    return isKept ? picked.lookup(key) : 0;
  int64_t visits = coverage.lists.empty() && isKept;
  // The mask does not apply to the second list, of whole blocks.
  for (auto [number, list] : llvm::enumerate(coverage.lists)) {
    int64_t count = read(list.counts, locateInList(list, list.counts));
    SmallVector<int64_t> entry = locateInList(list, list.indices);
    for (entry.push_back(0); entry.back() < count; ++entry.back())
      visits += (isKept || number == 1) &&
                read(list.indices, entry) == key / coverage.blockShape[1];
  }
  return visits;
}

LogicalResult Execution::forEachRow(bool readsOutputs,
                                    function_ref<LogicalResult()> body) {
  auto outputs = cast<DestinationStyleOpInterface>(op);
  for (auto [operand, map] : domain.accesses) {
    TensorRef tensor = agent.get(operand->get()).tensor;
    // A paged cache is read as the sequences that its page table describes.
    if (domain.isPaged && !domain.measures(operand, 0))
      tensor = join(*tensor, {domain.getDim(*operand, 0),
                              domain.getDim(*operand, domain.key),
                              &agent.getTensor(coverage.pages)});
    for (auto [dim, size] : llvm::enumerate(tensor->shape)) {
      int64_t &known = sizes[map.getDimPosition(dim)];
      if (operand == domain.padded && size > known)
        continue;
      if (known >= 0 && known != size)
        return emitError(op->getLoc(), "operand ")
               << operand->getOperandNumber() << " has size " << size
               << " in dimension " << dim << ", but must match the " << known
               << " of an earlier operand";
      known = size;
    }
    bool isOutput = outputs.isDpsInit(operand);
    if ((readsOutputs || !isOutput) && operand != domain.padded &&
        failed(agent.verifyWritten(op, operand->get())))
      return failure();
    if (isOutput) {
      tensor = readsOutputs ? std::make_shared<Tensor>(*tensor)
                            : makeTensor(tensor->shape);
      agent.set(outputs.getTiedOpResult(operand), tensor);
    }
    tensors.emplace_back(tensor, map);
  }

  // Outside a kernel, no launch has checked that these tensors are long enough.
  for (auto [read, dim, loop] : plainReads)
    if (int64_t size = agent.getTensor(read.getTensor()).shape[dim];
        size < sizes[loop] && !coverage.hasOwnLengths(domain, loop) &&
        !op->getParentOfType<KernelOp>())
      return emitError(read.getLoc(), "this tensor has size ")
             << size << " in dimension " << dim << ", but needs at least "
             << sizes[loop];

  SmallVector<int64_t> rows(ArrayRef<int64_t>(sizes).take_front(domain.key));
  // A packed output has no dimension for loop 0. `seek` finds the sequence.
  if (coverage.queries.offsets || sizes[0] < 0)
    rows[0] = 1;
  if (failed(forEachPosition(rows, [&](ArrayRef<int64_t> position) {
        seek(position);
        return body();
      })))
    return failure();
  for (Value result : op->getResults())
    llvm::transform(agent.getTensor(result).elements,
                    agent.getTensor(result).elements.begin(),
                    Rounding(getElementTypeOrSelf(result)));
  return success();
}

/// Runs `region` for the current query and all of its keys at once. Returns one
/// element for each of `products`.
FailureOr<TensorRef> Execution::evaluate(Region &region,
                                         const TensorRef &products) {
  for (Value argument : region.getArguments())
    agent.set(argument, products);
  for (auto length : region.getOps<LengthOp>())
    agent.setInteger(length,
                     length.getLoop() == domain.key ? numKeys : numQueries);
  for (auto index : region.getOps<IndexOp>()) {
    if (index.getLoop() != domain.key) {
      agent.setInteger(index, row[index.getLoop()]);
      continue;
    }
    TensorRef keys = makeTensor(products->shape);
    for (auto [key, element] : llvm::enumerate(keys->elements))
      element = integer(key);
    agent.set(index, keys);
  }
  if (failed(agent.run(region.front())))
    return failure();
  TensorRef result = agent.get(getYielded(region)).tensor;
  return result->shape.empty()
             ? makeTensor(products->shape, result->elements[0])
             : result;
}

FailureOr<TensorRef> Execution::getMask() {
  Region &mask = op->getRegion(1);
  TensorRef all = makeTensor(numKeys, integer(1));
  return mask.empty() || numKeys == 0 ? all : evaluate(mask, all);
}

FailureOr<std::vector<double>> Execution::getScores(double scale) {
  // A single NaN score makes all of the row's results NaN.
  if (!isValid)
    return std::vector<double>{NAN};
  if (numKeys == 0)
    return std::vector<double>();
  TensorRef products = makeTensor(numKeys);
  for (auto [key, product] : llvm::enumerate(products->elements)) {
    for (int64_t inner : llvm::seq(sizes[domain.head]))
      product.real += tensors[0].at(0, inner) * tensors[1].at(key, inner);
    // The score region's argument is an f32.
    product.real = static_cast<float>(product.real);
  }
  Region &score = op->getRegion(0);
  FailureOr<TensorRef> scores =
      score.empty() ? products : evaluate(score, products);
  if (failed(scores))
    return failure();
  FailureOr<TensorRef> visible = getMask();
  if (failed(visible))
    return failure();
  std::vector<double> result;
  for (auto [key, value, keep] :
       llvm::enumerate((*scores)->elements, (*visible)->elements)) {
    int64_t visits = countVisits(key, keep.integer);
    result.push_back(visits ? value.real + std::log(visits) / scale
                            : -kInfinity);
  }
  return result;
}

double Execution::getDerivative(size_t key) const {
  Value derivative = attn::getDerivative(op->getRegion(0));
  return derivative ? getElement(derivative, key).real : 1;
}

Element Execution::getElement(Value value, size_t key) const {
  const Tensor &row = agent.getTensor(value);
  return row.elements[row.shape.empty() ? 0 : key];
}

std::optional<int64_t> Execution::locate(const Tensor &tensor,
                                         ValueRange indices, size_t key) const {
  return tensor.locate(llvm::map_to_vector(
      indices, [&](Value index) { return getElement(index, key).integer; }));
}

LogicalResult Execution::reweigh(MutableArrayRef<double> elements) {
  MutableArrayRef<Region> weight = cast<ScoredOp>(op).getWeight();
  if (weight.empty() || !isValid || numKeys == 0)
    return success();
  FailureOr<TensorRef> factors = evaluate(weight.front(), makeTensor(numKeys));
  if (failed(factors))
    return failure();
  for (auto [element, factor] : llvm::zip_equal(elements, (*factors)->elements))
    if (element != 0)
      element *= factor.real;
  return success();
}

FailureOr<double> Execution::addSink(Region &sink, double &max, double &sum) {
  if (sink.empty())
    return 1.0;
  FailureOr<TensorRef> score = evaluate(sink, makeTensor(1));
  if (failed(score))
    return failure();
  double value = (*score)->elements[0].real;
  double factor = value > max ? std::exp(max - value) : 1;
  max = std::fmax(max, value);
  sum = factor * sum + std::exp(value - max);
  return factor;
}

void Execution::accumulate(ArrayRef<double> weights, double factor) {
  Indexed &values = tensors[2], &result = tensors[3];
  for (int64_t inner : llvm::seq(getValueSize()))
    result.at(0, inner) = factor == 0 ? 0 : factor * result.at(0, inner);
  for (auto [key, weight] : llvm::enumerate(weights))
    for (int64_t inner : llvm::seq(weight == 0 ? 0 : getValueSize()))
      result.at(0, inner) += isValid ? weight * values.at(key, inner) : NAN;
}

void Execution::setLse(size_t first, double max, double sum) {
  if (tensors.size() == first + 1)
    tensors[first].at() = max + std::log(sum);
  if (tensors.size() == first + 2)
    std::tie(tensors[first].at(), tensors[first + 1].at()) =
        std::pair(max, sum);
}
