//===- Recipe.cpp ---------------------------------------------------------===//
//
// Writes and reads kernel packages: a magic word, a version, and then each
// field as little-endian 64-bit words, with a length before a list or string.
// The last word is a checksum of all before it.
//
//===----------------------------------------------------------------------===//

#include "fa3/Runtime/Recipe.h"

#include <algorithm>

using namespace mlir::fa3::runtime;

static constexpr std::string_view kMagic = "FA3KERNL";
static constexpr size_t kWordBytes = 8;

/// FNV-1a. Each step is a bijection, so no change of one byte goes unnoticed.
static int64_t getChecksum(std::string_view bytes) {
  uint64_t hash = 0xCBF29CE484222325;
  for (unsigned char byte : bytes)
    hash = (hash ^ byte) * 0x100000001B3;
  return static_cast<int64_t>(hash);
}

/// Lists the fields once, for both directions.
template <typename Archive, typename Package>
static void transfer(Archive &archive, Package &package, int64_t version) {
  auto word = [&](auto &value) { archive.word(value); };
  archive.string(package.name);
  word(package.threads);
  word(package.sharedBytes);
  word(package.workspaceBytes);
  word(package.numOutputs);
  archive.list(package.operands, [&](auto &operand) {
    word(operand.type);
    archive.list(operand.dimensions, [&](auto &dimension) {
      word(dimension.size);
      word(dimension.extent);
      word(dimension.divisor);
      word(dimension.excess);
    });
    if (version == 1)
      return;
    archive.list(operand.reaches, [&](auto &reach) {
      word(reach.dim);
      word(reach.extent);
    });
    archive.string(operand.name);
  });
  archive.list(package.tensorMaps, [&](auto &map) {
    word(map.operand);
    archive.list(map.box, word);
  });
  archive.list(package.grid, [&](auto &step) {
    word(step.kind);
    word(step.value);
  });
  archive.string(package.image);
}

namespace {
struct Writer {
  void word(uint64_t value) {
    for (size_t i = 0; i < kWordBytes; ++i)
      bytes.push_back(static_cast<char>(value >> 8 * i));
  }

  void string(const std::string &text) {
    word(text.size());
    bytes += text;
  }

  template <typename T, typename Each>
  void list(const std::vector<T> &items, Each each) {
    word(items.size());
    std::for_each(items.begin(), items.end(), each);
  }

  std::string bytes;
};

struct Reader {
  std::string_view take(size_t count) {
    truncated |= count > rest.size();
    std::string_view taken = rest.substr(0, truncated ? 0 : count);
    rest.remove_prefix(taken.size());
    return taken;
  }

  void word(int64_t &value) {
    uint64_t bits = 0, shift = 0;
    for (char byte : take(kWordBytes))
      bits |= uint64_t{static_cast<unsigned char>(byte)} << 8 * shift++;
    value = static_cast<int64_t>(bits);
  }

  size_t length() {
    int64_t count = 0;
    word(count);
    truncated |= static_cast<uint64_t>(count) > rest.size();
    return truncated ? 0 : count;
  }

  void string(std::string &text) { text = take(length()); }

  template <typename T, typename Each>
  void list(std::vector<T> &items, Each each) {
    items.resize(length());
    std::for_each(items.begin(), items.end(), each);
  }

  std::string_view rest;
  bool truncated = false;
};
} // namespace

std::string KernelPackage::serialize() const {
  Writer writer{std::string(kMagic)};
  writer.word(kPackageVersion);
  transfer(writer, *this, kPackageVersion);
  writer.word(getChecksum(writer.bytes));
  return writer.bytes;
}

/// Whether following the recipe stays inside its own lists.
static bool isConsistent(const KernelPackage &package) {
  auto isBelow = [](int64_t index, size_t size) {
    return static_cast<uint64_t>(index) < size;
  };
  size_t symbols = 1;
  for (const Operand &operand : package.operands) {
    symbols += operand.dimensions.size();
    if (!isBelow(operand.type, Fa3F64 + 1))
      return false;
    for (const Reach &reach : operand.reaches)
      if (!isBelow(reach.dim, operand.dimensions.size()))
        return false;
    for (const Dimension &dimension : operand.dimensions)
      if (dimension.divisor == 0 ||
          !isBelow(dimension.divisor, kMaxIndex + 1) ||
          !isBelow(dimension.excess, kMaxIndex + 1))
        return false;
  }
  for (const TensorMap &map : package.tensorMaps)
    if (!isBelow(map.operand, package.operands.size()) ||
        !isBelow(static_cast<int64_t>(map.box.size()) - 1, kMaxTensorMapRank) ||
        map.box.size() != package.operands[map.operand].dimensions.size())
      return false;
  int64_t depth = 0;
  for (const GridStep &step : package.grid) {
    depth += step.kind <= GridStep::Symbol ? 1 : -1;
    if (depth < 1 || !isBelow(step.kind, GridStep::Min + 1) ||
        (step.kind == GridStep::Symbol && !isBelow(step.value, symbols)))
      return false;
  }
  return depth == 1 && package.workspaceBytes >= 0 &&
         isBelow(package.numOutputs, package.operands.size() + 1);
}

std::string KernelPackage::deserialize(std::string_view bytes) {
  Reader reader{bytes};
  if (reader.take(kMagic.size()) != kMagic)
    return "this is not an fa3 kernel";
  int64_t version = 0;
  reader.word(version);
  if (!reader.truncated && (version < 1 || version > kPackageVersion))
    return "the kernel has format version " + std::to_string(version) +
           ", but this runtime reads versions 1 to " +
           std::to_string(kPackageVersion);
  transfer(reader, *this, version);
  int64_t expected =
              getChecksum(bytes.substr(0, bytes.size() - reader.rest.size())),
          stored = expected;
  if (version == 1)
    for (size_t number = 0; number < operands.size(); ++number)
      operands[number].name = nameOperand(number);
  else
    reader.word(stored);
  if (reader.truncated || !reader.rest.empty() || stored != expected ||
      !isConsistent(*this))
    return "the kernel is truncated or damaged";
  return {};
}
