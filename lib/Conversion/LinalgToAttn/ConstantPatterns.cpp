//===- ConstantPatterns.cpp -----------------------------------------------===//
//
// Each pattern is guessed from a few elements, and then checked against all of
// them. Elements are compared as bits, which serves every element type and
// keeps NaNs and signed zeros apart.
//
//===----------------------------------------------------------------------===//

#include "ConstantPatterns.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Band = ConstantPatterns::Band;
using Ramp = ConstantPatterns::Ramp;

namespace {
/// The bits of a constant's elements, whether it is inline or a resource.
class Elements {
public:
  explicit Elements(ElementsAttr constant)
      : type(constant.getShapedType()), count(type.getNumElements()) {
    Type element = type.getElementType();
    width = element.isIntOrFloat() ? element.getIntOrFloatBitWidth()
            : element.isIndex()    ? 64
                                   : 0;
    if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(constant)) {
      data = dense.getRawData();
      stride = width;
    } else if (auto resource = dyn_cast<DenseResourceElementsAttr>(constant)) {
      data = resource.getData();
      stride = llvm::alignTo(width, CHAR_BIT);
    }
  }

  bool isReadable() const {
    return count > 0 && llvm::is_contained({1U, 8U, 16U, 32U, 64U}, width) &&
           stride > 0 &&
           static_cast<uint64_t>(count) <= data.size() * CHAR_BIT / stride;
  }

  /// Returns an element's bits, with their sign extended.
  int64_t operator[](int64_t index) const {
    assert(index >= 0 && index < count && "the element is out of bounds");
    uint64_t start = index * stride, bits = 0;
    for (unsigned byte = 0; byte * CHAR_BIT < width; ++byte)
      bits |= uint64_t{static_cast<uint8_t>(data[start / CHAR_BIT + byte])}
              << byte * CHAR_BIT;
    return llvm::SignExtend64(bits >> start % CHAR_BIT, width);
  }

  TypedAttr getAttribute(int64_t index) const {
    APInt bits(width, (*this)[index], /*isSigned=*/true);
    if (auto real = dyn_cast<FloatType>(type.getElementType()))
      return FloatAttr::get(real, APFloat(real.getFloatSemantics(), bits));
    return IntegerAttr::get(type.getElementType(), bits);
  }

  template <typename Formula>
  bool allAre(Formula formula) const {
    return llvm::all_of(llvm::seq(count), [&](int64_t index) {
      return (*this)[index] == formula(index);
    });
  }

  ShapedType type;
  int64_t count;
  unsigned width = 0;

private:
  ArrayRef<char> data;
  /// Bits from one element to the next. An inline i1 takes one bit, and an i1
  /// in a resource a byte.
  uint64_t stride = 0;
};
} // namespace

/// Guesses each dimension's step from the first two elements along it.
static std::optional<Ramp> findRamp(const Elements &elements) {
  if (!elements.type.getElementType().isSignlessIntOrIndex() ||
      elements.width == 1 || !llvm::isInt<24>(elements[0]))
    return std::nullopt;
  ArrayRef<int64_t> shape = elements.type.getShape();
  SmallVector<int64_t> strides = computeStrides(shape);
  Ramp ramp{elements[0], {}};
  for (auto [size, stride] : llvm::zip(shape, strides)) {
    // The formula is index arithmetic, which must stay within a kernel's 32
    // bits when the dimensions are added up.
    if (!llvm::isInt<24>(elements[(size - 1) * stride]) ||
        !llvm::isInt<24>(elements[size > 1 ? stride : 0]))
      return std::nullopt;
    ramp.steps.push_back(elements[size > 1 ? stride : 0] - ramp.first);
  }
  bool holds = elements.allAre([&](int64_t index) {
    return ramp.first + linearize(delinearize(index, strides), ramp.steps);
  });
  return holds ? std::optional(ramp) : std::nullopt;
}

/// Guesses a band in the last two dimensions that are longer than 1, from the
/// first row and the first column. Diagonal d holds the elements with `column -
/// row == d`.
static std::optional<Band> findBand(const Elements &elements) {
  ArrayRef<int64_t> shape = elements.type.getShape();
  auto dims = llvm::filter_to_vector(
      llvm::seq(shape.size()), [&](size_t dim) { return shape[dim] > 1; });
  if (dims.size() < 2)
    return std::nullopt;
  size_t columnDim = dims.pop_back_val(), rowDim = dims.back();
  int64_t rows = shape[rowDim], columns = shape[columnDim];
  auto startOf = [&](int64_t diagonal) {
    return diagonal < 0 ? -diagonal * columns : diagonal;
  };
  // The diagonals whose first element differs from the previous diagonal's. A
  // triangle has one such edge, and a band two.
  auto edges = llvm::filter_to_vector(
      llvm::seq(2 - rows, columns), [&](int64_t diagonal) {
        return elements[startOf(diagonal)] != elements[startOf(diagonal - 1)];
      });
  if (edges.empty() || edges.size() > 2)
    return std::nullopt;

  int64_t inside = startOf(edges.back() - 1), outside = startOf(edges.back());
  Band band{rowDim,
            columnDim,
            edges.size() == 2 ? std::optional(edges.front()) : std::nullopt,
            edges.back() - 1,
            elements.getAttribute(inside),
            elements.getAttribute(outside)};
  bool holds = elements.allAre([&](int64_t index) {
    int64_t diagonal = index % columns - index / columns % rows;
    bool isInside =
        diagonal >= band.low.value_or(diagonal) && diagonal <= band.high;
    return elements[isInside ? inside : outside];
  });
  return holds ? std::optional(band) : std::nullopt;
}

static ConstantPatterns::Pattern findPattern(ElementsAttr constant) {
  if (auto splat = dyn_cast<SplatElementsAttr>(constant);
      splat && splat.getElementType().isIntOrIndexOrFloat())
    return splat.getSplatValue<TypedAttr>();
  Elements elements(constant);
  if (!elements.isReadable())
    return {};
  if (elements.allAre([&](int64_t) { return elements[0]; }))
    return elements.getAttribute(0);
  if (std::optional<Ramp> ramp = findRamp(elements))
    return *ramp;
  if (std::optional<Band> band = findBand(elements))
    return *band;
  return {};
}

Value ConstantPatterns::getElement(ElementFormulas &formulas,
                                   ElementsAttr constant,
                                   ArrayRef<Coordinate> position) {
  auto [entry, isNew] = known.try_emplace(constant);
  Pattern &pattern = entry->second;
  if (isNew)
    pattern = findPattern(constant);

  if (auto *splat = std::get_if<TypedAttr>(&pattern))
    return formulas.getConstant(*splat);
  if (auto *ramp = std::get_if<Ramp>(&pattern)) {
    Value sum = formulas.getIndex(ramp->first);
    for (auto [coordinate, step] : llvm::zip(position, ramp->steps))
      sum = formulas.apply<arith::AddIOp>(
          formulas.apply<arith::MulIOp>(formulas.getPosition(coordinate),
                                        formulas.getIndex(step)),
          sum);
    Type type = constant.getElementType();
    return type.isIndex() ? sum : formulas.apply<arith::IndexCastOp>(type, sum);
  }
  auto *band = std::get_if<Band>(&pattern);
  if (!band)
    return {};
  Value diagonal = formulas.apply<arith::SubIOp>(
      formulas.getPosition(position[band->columnDim]),
      formulas.getPosition(position[band->rowDim]));
  Value isInside = formulas.apply<arith::CmpIOp>(
      arith::CmpIPredicate::sle, diagonal, formulas.getIndex(band->high));
  if (band->low)
    isInside = formulas.apply<arith::AndIOp>(
        isInside,
        formulas.apply<arith::CmpIOp>(arith::CmpIPredicate::sge, diagonal,
                                      formulas.getIndex(*band->low)));
  return formulas.apply<arith::SelectOp>(isInside,
                                         formulas.getConstant(band->inside),
                                         formulas.getConstant(band->outside));
}
