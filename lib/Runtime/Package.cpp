//===- Package.cpp --------------------------------------------------------===//
//
// Writes and reads packages: a magic word, a version, and then each field as
// little-endian 64-bit words, with a length before a list or a string. The last
// word is a checksum of all before it.
//
//===----------------------------------------------------------------------===//

#include "fa3/Runtime/Package.h"

#include <algorithm>
#include <numeric>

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

// The `transfer` functions list the fields once, for both directions.

template <typename Archive, typename OperandT>
static void transferShape(Archive &archive, OperandT &operand) {
  archive.word(operand.type);
  archive.list(operand.dimensions, [&](auto &dimension) {
    for (auto *field : {&dimension.size, &dimension.extent, &dimension.divisor,
                        &dimension.excess})
      archive.word(*field);
  });
}

template <typename Archive, typename KernelT>
static void transferRecipe(Archive &archive, KernelT &kernel) {
  archive.list(kernel.tensorMaps, [&](auto &map) {
    archive.word(map.operand);
    archive.list(map.box, [&](auto &size) { archive.word(size); });
  });
  archive.list(kernel.grid, [&](auto &step) {
    archive.word(step.kind);
    archive.word(step.value);
  });
  archive.string(kernel.image);
}

template <typename Archive, typename PackageT>
static void transfer(Archive &archive, PackageT &package) {
  auto words = [&](auto &...values) { (archive.word(values), ...); };
  archive.list(package.functions, [&](auto &function) {
    words(function.numOutputs, function.numRegisters);
    archive.list(function.operands, [&](auto &operand) {
      transferShape(archive, operand);
      words(operand.isScalar);
      archive.list(operand.reaches,
                   [&](auto &reach) { words(reach.dim, reach.extent); });
      archive.string(operand.name);
    });
    archive.list(function.steps, [&](auto &step) {
      words(step.kind, step.number, step.result, step.type);
      archive.list(step.inputs, words);
      archive.string(step.text);
    });
  });
  archive.list(package.kernels, [&](auto &kernel) {
    archive.string(kernel.name);
    words(kernel.isAlternative, kernel.threads, kernel.sharedBytes,
          kernel.workspaceBytes);
    transferRecipe(archive, kernel);
    archive.string(kernel.trace);
  });
  archive.list(package.constants, [&](auto &bytes) { archive.string(bytes); });
}

Function mlir::fa3::runtime::wrapKernel(int64_t kernel,
                                        std::vector<Operand> operands,
                                        int64_t numOutputs) {
  Step launch{Step::Launch, std::vector<int64_t>(operands.size()), kernel,
              numOutputs};
  std::iota(launch.inputs.begin(), launch.inputs.end(), 0);
  auto numRegisters = static_cast<int64_t>(operands.size());
  return {std::move(operands), numOutputs, numRegisters, {launch}};
}

/// Migrates version 1 to a function that launches its one kernel.
static void readVersion1(Reader &reader, Package &package) {
  Kernel &kernel = package.kernels.emplace_back();
  std::vector<Operand> operands;
  int64_t numOutputs = 0;
  reader.string(kernel.name);
  for (int64_t *field : {&kernel.threads, &kernel.sharedBytes,
                         &kernel.workspaceBytes, &numOutputs})
    reader.word(*field);
  reader.list(operands, [&](Operand &operand) {
    transferShape(reader, operand);
    operand.isScalar = operand.dimensions.empty();
    operand.name = nameOperand(&operand - operands.data());
  });
  transferRecipe(reader, kernel);
  package.functions.push_back(wrapKernel(0, std::move(operands), numOutputs));
}

std::string Package::serialize() const {
  Writer writer{std::string(kMagic)};
  writer.word(kPackageVersion);
  transfer(writer, *this);
  writer.word(getChecksum(writer.bytes));
  return writer.bytes;
}

static bool isBelow(int64_t index, size_t size) {
  return static_cast<uint64_t>(index) < size;
}

// The checksum finds damage. But version 1 has none, so what it holds must also
// be checked to stay inside its own lists.

static bool isConsistent(const Operand &operand) {
  return isBelow(operand.type, Fa3F8E5M2 + 1) &&
         std::all_of(operand.dimensions.begin(), operand.dimensions.end(),
                     [](const Dimension &x) {
                       return x.divisor != 0 &&
                              isBelow(x.divisor, kMaxIndex + 1) &&
                              isBelow(x.excess, kMaxIndex + 1);
                     });
}

static bool isConsistent(const Kernel &kernel,
                         const std::vector<Operand> &operands) {
  size_t symbols = 1;
  for (const Operand &operand : operands) {
    symbols += operand.dimensions.size();
    if (!isConsistent(operand))
      return false;
  }
  for (const TensorMap &map : kernel.tensorMaps)
    if (!isBelow(map.operand, operands.size()) ||
        !isBelow(static_cast<int64_t>(map.box.size()) - 1, kMaxTensorMapRank) ||
        map.box.size() != operands[map.operand].dimensions.size())
      return false;
  int64_t depth = 0;
  for (const GridStep &step : kernel.grid) {
    depth += step.kind <= GridStep::Symbol ? 1 : -1;
    if (depth < 1 || !isBelow(step.kind, GridStep::Min + 1) ||
        (step.kind == GridStep::Symbol && !isBelow(step.value, symbols)))
      return false;
  }
  return depth == 1 && kernel.workspaceBytes >= 0 && !kernel.image.empty();
}

/// Finds the scalar functions, and returns whether this runtime has every step.
static bool resolveSteps(Package &package) {
  for (Function &function : package.functions) {
    for (Step &step : function.steps) {
      if (step.kind == Step::Compute)
        step.function = findScalarFunction(step.text);
      if (!isBelow(step.kind, Step::Call + 1) ||
          (step.kind == Step::Compute && !step.function))
        return false;
    }
  }
  return true;
}

Status Package::deserialize(std::string_view bytes) {
  Reader reader{bytes};
  if (reader.take(kMagic.size()) != kMagic)
    return fail(Fa3InvalidKernel, "this is not an fa3 kernel");
  int64_t version = 0;
  reader.word(version);
  if (!reader.truncated && (version < 1 || version > kPackageVersion))
    return fail(Fa3InvalidKernel, "the kernel has format version ", version,
                ", but this runtime reads versions 1 to ", kPackageVersion);
  bool isWhole = false;
  if (version == 1) {
    readVersion1(reader, *this);
    const Function &entry = functions.front();
    isWhole = isConsistent(kernels.front(), entry.operands) &&
              isBelow(entry.numOutputs, entry.operands.size() + 1);
  } else {
    // The checksum comes first, so that no damaged length is ever trusted.
    size_t size = bytes.size() - std::min(reader.rest.size(), kWordBytes);
    int64_t stored = 0;
    Reader{bytes.substr(size)}.word(stored);
    reader.rest.remove_suffix(bytes.size() - size);
    if (stored == getChecksum(bytes.substr(0, size)))
      transfer(reader, *this);
    isWhole = !functions.empty();
  }
  if (!isWhole || reader.truncated || !reader.rest.empty())
    return fail(Fa3InvalidKernel, "the kernel is truncated or damaged");
  if (!resolveSteps(*this))
    return fail(Fa3InvalidKernel, "the kernel needs a later runtime than this");
  return {};
}
