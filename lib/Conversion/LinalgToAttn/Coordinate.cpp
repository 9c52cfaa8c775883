//===- Coordinate.cpp -----------------------------------------------------===//
//
// Division of mixed-radix numbers, and reshapes in terms of it. A reshape
// flattens a position to its row-major index, then divides that index by the
// new sizes.
//
//===----------------------------------------------------------------------===//

#include "Coordinate.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::fa3::attn;

void Coordinate::append(const Digit &digit) {
  if (digit.low == digit.high)
    return;
  if (!digits.empty() && digits.back().axis == digit.axis &&
      digits.back().low == digit.high)
    digits.back().low = digit.low;
  else
    digits.push_back(digit);
}

SymbolicSize Coordinate::getSize() const {
  SymbolicSize size;
  for (const Digit &digit : digits)
    size = size * digit.getSize();
  return size;
}

bool Coordinate::sharesAxisWith(const Coordinate &other) const {
  return llvm::any_of(digits, [&](const Digit &own) {
    return llvm::any_of(other.digits,
                        [&](const Digit &x) { return x.axis == own.axis; });
  });
}

/// Splits `number` below the digit `count` places from its end, whose lowest
/// `part` goes to the remainder too.
static std::pair<Coordinate, Coordinate>
/// Divides `number` into a quotient and a remainder. The remainder gets the
/// lowest `count` digits, and a piece of size `part` from the next digit.
cut(const Coordinate &number, size_t count, const SymbolicSize &part) {
  assert(count < number.digits.size() && "there is no digit to cut");
  Coordinate quotient, remainder;
  for (auto [place, digit] : llvm::enumerate(number.digits)) {
    size_t below = number.digits.size() - 1 - place;
    SymbolicSize middle = below > count    ? digit.low
                          : below == count ? digit.low * part
                                           : digit.high;
    quotient.append({digit.axis, middle, digit.high});
    remainder.append({digit.axis, digit.low, middle});
  }
  return {quotient, remainder};
}

std::optional<std::pair<Coordinate, Coordinate>>
Coordinate::divide(const SymbolicSize &divisor) const {
  if (offset != 0)
    return std::nullopt;
  SymbolicSize rest = divisor;
  for (auto [count, digit] : llvm::enumerate(llvm::reverse(digits))) {
    if (rest.divides(digit.getSize()))
      return cut(*this, count, rest);
    if (!digit.getSize().divides(rest))
      return std::nullopt;
    rest = rest / digit.getSize();
  }
  if (rest != 1)
    return std::nullopt;
  return std::pair(Coordinate(), Coordinate());
}

/// Returns the row-major index of an element, if that is a coordinate.
static std::optional<Coordinate> flatten(ArrayRef<Coordinate> position,
                                         ArrayRef<SymbolicSize> shape) {
  assert(position.size() == shape.size() && "one coordinate per dimension");
  Coordinate flat;
  for (auto [coordinate, size] : llvm::zip(position, shape)) {
    // A slice of an inner dimension leaves gaps, which digits cannot express.
    if (!flat.digits.empty() && !coordinate.isWhole)
      return std::nullopt;
    if (flat.offset != 0 && ShapedType::isDynamic(size.getStatic()))
      return std::nullopt;
    std::optional<int64_t> offset =
        llvm::checkedMulAdd(flat.offset, size.getStatic(), coordinate.offset);
    if (!offset)
      return std::nullopt;
    flat.offset = *offset;
    flat.isWhole &= coordinate.isWhole;
    for (const Digit &digit : coordinate.digits)
      flat.append(digit);
  }
  return flat;
}

std::optional<Coordinates> fa3::attn::reshape(ArrayRef<Coordinate> position,
                                              ArrayRef<SymbolicSize> from,
                                              ArrayRef<SymbolicSize> to) {
  std::optional<Coordinate> rest = flatten(position, from);
  if (!rest || llvm::is_contained(to, 0))
    return std::nullopt;
  Coordinates result(to.size());
  auto open = llvm::filter_to_vector(llvm::seq(to.size()),
                                     [&](size_t dim) { return to[dim] != 1; });
  // Dynamic sizes may be comparable at only one end, so dimensions are peeled
  // off whichever end divides evenly. A reshape keeps the number of elements.
  // So a lone digit may be split at any size, and the last open dimension takes
  // whatever is left.
  while (open.size() > 1) {
    if (!rest->isWhole)
      return std::nullopt;
    if (auto low = rest->divide(to[open.back()])) {
      std::tie(*rest, result[open.pop_back_val()]) = *low;
    } else if (auto high = rest->divide(rest->getSize() / to[open.front()])) {
      std::tie(result[open.front()], *rest) = *high;
      open.erase(open.begin());
    } else if (rest->digits.size() == 1) {
      size_t dim = open.pop_back_val();
      std::tie(*rest, result[dim]) = cut(*rest, 0, to[dim]);
    } else {
      return std::nullopt;
    }
  }
  if (!open.empty())
    result[open.front()] = *rest;
  else if (!rest->digits.empty())
    return std::nullopt;
  return result;
}

Type Access::getElementType() const {
  return getElementTypeOrSelf(reshaped ? reshaped : tensor);
}

bool Access::isWhole() const {
  return llvm::all_of(position, std::mem_fn(&Coordinate::isWhole));
}

bool Access::sharesAxisWith(const Coordinate &coordinate) const {
  return llvm::any_of(position, [&](const Coordinate &own) {
    return own.sharesAxisWith(coordinate);
  });
}
