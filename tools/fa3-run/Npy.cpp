//===- Npy.cpp ------------------------------------------------------------===//
//
// Implements the .npy format, versions 1 to 3, for arrays of numbers.
//
//===----------------------------------------------------------------------===//

#include "Npy.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3;

static constexpr StringLiteral kMagic = "\x93NUMPY";

template <typename... Values>
static llvm::Error fail(const char *format, Values &&...values) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Values>(values)...).str());
}

namespace {
struct Header {
  /// As NumPy spells it, such as `<f4`.
  std::string dtype;
  bool isColumnMajor = false;
  SmallVector<int64_t> shape;
};
} // namespace

/// Returns what `pattern`'s first group matches in the value of `key`.
static std::optional<StringRef> findEntry(StringRef dictionary, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef> groups;
  if (!llvm::Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
           .match(dictionary, &groups))
    return std::nullopt;
  return groups[1];
}

/// Reads the header, and leaves `bytes` at the data.
static llvm::Expected<Header> consumeHeader(StringRef &bytes) {
  if (bytes.starts_with("PK"))
    return fail("it is an .npz archive; save each array with numpy.save");
  if (!bytes.consume_front(kMagic))
    return fail(kMagic.starts_with(bytes) ? "it is truncated in its header"
                                          : "it is not a .npy file");
  if (!bytes.empty() && (bytes[0] < 1 || bytes[0] > 3))
    return fail("it has .npy version {0}, but 1 to 3 are known", int{bytes[0]});
  size_t start = bytes.starts_with("\1") ? 4 : 6;
  if (bytes.size() < start)
    return fail("it is truncated in its header");
  size_t length = start == 4
                      ? llvm::support::endian::read16le(bytes.data() + 2)
                      : llvm::support::endian::read32le(bytes.data() + 2);
  if (bytes.size() - start < length)
    return fail("it is truncated in its header");
  StringRef dictionary = bytes.substr(start, length);
  bytes = bytes.drop_front(start + length);

  auto dtype = findEntry(dictionary, "descr", "['\"]([^'\"]*)");
  auto order = findEntry(dictionary, "fortran_order", "(True|False)");
  auto shape = findEntry(dictionary, "shape", "\\(([^)]*)\\)");
  if (!dtype || !order || !shape)
    return fail("its header does not describe a plain array");
  Header header{dtype->str(), *order == "True", {}};
  for (StringRef size : llvm::split(*shape, ','))
    // Python 2 wrote an L after a long integer.
    if (size = size.trim(" L");
        !size.empty() && size.getAsInteger(10, header.shape.emplace_back()))
      return fail("its header has the size '{0}'", size);
  if (!countElements(header.shape))
    return fail("its shape ({0}) is negative or too large", *shape);
  return header;
}

static Type getStoredType(Builder b, StringRef dtype) {
  if (dtype.empty() || !StringRef("<>|=").contains(dtype[0]))
    return {};
  return llvm::StringSwitch<Type>(dtype.drop_front())
      .Case("f2", b.getF16Type())
      .Case("f4", b.getF32Type())
      .Case("f8", b.getF64Type())
      .Case("b1", b.getI1Type())
      .Cases({"i1", "u1"}, b.getI8Type())
      .Cases({"i2", "u2"}, b.getI16Type())
      .Cases({"i4", "u4"}, b.getI32Type())
      .Cases({"i8", "u8"}, b.getI64Type())
      .Default(Type());
}

/// Returns the elements in this machine's byte order, and row-major.
static Array decode(const Header &header, Type stored, StringRef data) {
  Array array(stored, header.shape);
  size_t width = getElementBytes(stored);
  for (int64_t index : llvm::seq(array.size())) {
    int64_t from = index;
    if (header.isColumnMajor) {
      int64_t rest = std::exchange(from, 0);
      for (int64_t size : llvm::reverse(header.shape))
        from = from * size + std::exchange(rest, rest / size) % size;
    }
    char *element = &array.bytes[index * width];
    std::copy_n(data.data() + from * width, width, element);
    if (header.dtype[0] == '>')
      std::reverse(element, element + width);
  }
  return array;
}

static llvm::Expected<Array> convertFloats(const Array &stored, Type element) {
  Array array(element, stored.shape);
  for (int64_t index : llvm::seq(array.size())) {
    Element value = stored.get(index);
    array.set(index, value);
    if (std::isfinite(value.real) && !std::isfinite(array.get(index).real))
      return fail("its element {0} is {1:e}, which is too large for {2}", index,
                  value.real, element);
  }
  return array;
}

static llvm::Expected<Array> convertIntegers(const Array &stored,
                                             bool isUnsigned, Type element) {
  Array array(element, stored.shape);
  for (int64_t index : llvm::seq(array.size())) {
    Element value = stored.get(index);
    if (isUnsigned)
      value.integer &= llvm::maskTrailingOnes<uint64_t>(
          stored.element.getIntOrFloatBitWidth());
    array.set(index, value);
    // A true i1 reads back as -1.
    int64_t kept = array.get(index).integer * (element.isInteger(1) ? -1 : 1);
    if (kept != value.integer || (isUnsigned && kept < 0))
      return fail("its element {0} is {1}, which does not fit {2}", index,
                  toString(APInt(64, value.integer), 10, !isUnsigned), element);
  }
  return array;
}

llvm::Expected<Array> fa3::readNpy(StringRef path, Type type) {
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return fail("{0}", file.getError().message());
  StringRef bytes = (*file)->getBuffer();
  llvm::Expected<Header> header = consumeHeader(bytes);
  if (!header)
    return header.takeError();

  Type element = getElementTypeOrSelf(type);
  Type stored = getStoredType(Builder(type.getContext()), header->dtype);
  bool wantsFloats = isa<FloatType>(element);
  if (!stored || isa<FloatType>(stored) != wantsFloats)
    return fail("its dtype is '{0}', but {1} needs {2}", header->dtype, type,
                wantsFloats ? "float16, float32 or float64"
                            : "integers or booleans");
  size_t expected = *countElements(header->shape) * getElementBytes(stored);
  if (bytes.size() != expected)
    return fail("it is {0}: its shape needs {1} bytes of data, and it has {2}",
                bytes.size() < expected ? "truncated" : "too long", expected,
                bytes.size());
  if (!hasShapeOf(type, header->shape))
    return fail("its shape is ({0}), but the argument is {1}",
                llvm::make_range(header->shape.begin(), header->shape.end()),
                type);
  Array array = decode(*header, stored, bytes);
  if (!wantsFloats)
    return convertIntegers(array, /*isUnsigned=*/header->dtype[1] != 'i',
                           element);
  return stored == element ? std::move(array) : convertFloats(array, element);
}

void fa3::writeNpy(raw_ostream &os, const Array &array) {
  if (array.element.isBF16() || array.element.isFloat(8))
    return writeNpy(os,
                    llvm::cantFail(convertFloats(
                        array, Float32Type::get(array.element.getContext()))));
  size_t width = getElementBytes(array.element);
  char kind = isa<FloatType>(array.element) ? 'f'
              : array.element.isInteger(1)  ? 'b'
                                            : 'i';
  std::string header = llvm::formatv(
      "{{'descr': '{0}{1}{2}', 'fortran_order': False, 'shape': (",
      width == 1 ? '|' : '<', kind, width);
  for (int64_t size : array.shape)
    header += std::to_string(size) + ", ";
  header += "), }";
  // The data starts at a multiple of 64, after the version and the length.
  size_t prefix = kMagic.size() + 4;
  header.resize(llvm::alignTo(prefix + header.size() + 1, 64) - prefix, ' ');
  header.back() = '\n';
  os << kMagic << '\1' << '\0' << static_cast<char>(header.size())
     << static_cast<char>(header.size() >> 8) << header;
  os.write(array.bytes.data(), array.bytes.size());
}
