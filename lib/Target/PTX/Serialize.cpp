//===- Serialize.cpp ------------------------------------------------------===//
//
// Compiles fa3's kernels to PTX, or on to a cubin. Upstream's pass would also
// take the host's modules, and link libdevice where there is one.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Target/Passes.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Threading.h"
#include "mlir/Target/LLVM/ModuleToObject.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_SERIALIZEPASS
#include "fa3/Target/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

/// PTX 8.0 is the oldest with sm_90a, and so loads on the most drivers.
static constexpr StringLiteral kTriple = "nvptx64-nvidia-cuda",
                               kChip = "sm_90a", kFeatures = "+ptx80";
static constexpr int kOptLevel = 3;

/// ptxas assumes that `abs` and a 16-bit `neg` never wrap around, so the least
/// integer would come out positive. LLVM selects them for many spellings, and
/// so they are replaced in its output.
static SmallVector<char, 0> keepWrapping(StringRef ptx) {
  llvm::Regex absolute("abs\\.(s[0-9]+)[ \t]+(.*), (.*);"),
      negation("neg\\.s16[ \t]+(.*);");
  SmallVector<char, 0> result;
  llvm::raw_svector_ostream os(result);
  llvm::interleave(
      llvm::split(ptx, '\n'), os,
      [&](StringRef line) {
        if (line.starts_with("\tabs.s"))
          os << absolute.sub(
              "{ .reg .\\1 negated; mul.lo.\\1 negated, \\3, -1; "
              "max.\\1 \\2, \\3, negated; }",
              line);
        else if (line.starts_with("\tneg.s16"))
          os << negation.sub("mul.lo.s16 \\1, -1;", line);
        else
          os << line;
      },
      "\n");
  return result;
}

namespace {
struct PtxEmitter : LLVM::ModuleToObject {
  explicit PtxEmitter(Operation &module)
      : ModuleToObject(module, kTriple, kChip, kFeatures, kOptLevel) {
    static llvm::once_flag initialized;
    llvm::call_once(initialized, [] {
      LLVMInitializeNVPTXTarget();
      LLVMInitializeNVPTXTargetInfo();
      LLVMInitializeNVPTXTargetMC();
      LLVMInitializeNVPTXAsmPrinter();
    });
  }

  FailureOr<SmallVector<char, 0>> moduleToObject(llvm::Module &llvm) override {
    auto error = [&] { return emitError(module.getLoc()); };
    for (const llvm::Function &function : llvm)
      if (function.isDeclaration() && !function.isIntrinsic())
        return error() << "the kernel calls '" << function.getName()
                       << "', but nothing is linked into it";
    FailureOr<llvm::TargetMachine *> machine = getOrCreateTargetMachine();
    if (failed(machine))
      return failure();
    FailureOr<SmallString<0>> ptx =
        translateModuleToISA(llvm, **machine, error);
    if (failed(ptx))
      return failure();
    return keepWrapping(*ptx);
  }
};

/// A file that is removed with this object.
struct ScratchFile {
  explicit ScratchFile(StringRef suffix)
      : error(llvm::sys::fs::createTemporaryFile("fa3", suffix, path)),
        remover(path, !error) {}

  std::string read() const {
    auto buffer = llvm::MemoryBuffer::getFile(path);
    return buffer ? (*buffer)->getBuffer().str() : "";
  }

  SmallString<128> path;
  std::error_code error;
  llvm::FileRemover remover;
};
} // namespace

static std::optional<std::string> findPtxas() {
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"})
    if (std::optional<std::string> root = llvm::sys::Process::GetEnv(variable))
      if (std::string path = *root + "/bin/ptxas";
          llvm::sys::fs::can_execute(path))
        return path;
  if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName("ptxas"))
    return *path;
  return std::nullopt;
}

static FailureOr<std::string> assemble(StringRef ptx, Location loc) {
  std::optional<std::string> ptxas = findPtxas();
  if (!ptxas)
    return emitError(loc, "format=bin needs ptxas, in $CUDA_HOME/bin or on the "
                          "PATH; the default, format=isa, does not");
  ScratchFile input("ptx"), output("cubin"), log("log");
  for (std::error_code error : {input.error, output.error, log.error})
    if (error)
      return emitError(loc, "cannot create a temporary file: ")
             << error.message();
  if (std::error_code error = llvm::sys::writeFileWithEncoding(input.path, ptx))
    return emitError(loc, "cannot write a temporary file: ") << error.message();

  std::string message;
  int status = llvm::sys::ExecuteAndWait(
      *ptxas,
      {*ptxas, "--warn-on-spills", "-arch", kChip, input.path, "-o",
       output.path},
      /*Env=*/std::nullopt, {StringRef(), log.path.str(), log.path.str()},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &message);
  message += StringRef(log.read()).trim();
  if (status != 0)
    return emitError(loc, "ptxas failed: ") << message;
  if (!message.empty())
    emitWarning(loc, message);
  return output.read();
}

static FailureOr<std::string> compile(gpu::GPUModuleOp module,
                                      gpu::CompilationTarget format) {
  std::optional<SmallVector<char, 0>> ptx = PtxEmitter(*module).run();
  if (!ptx)
    return failure();
  std::string text(ptx->begin(), ptx->end());
  return format == gpu::CompilationTarget::Binary
             ? assemble(text, module.getLoc())
             : text;
}

static void replaceWithBinary(gpu::GPUModuleOp module,
                              ArrayRef<LaunchOp> launches,
                              gpu::CompilationTarget format, StringRef image) {
  for (LaunchOp launch : launches)
    launch.setRecipeAttr(
        module.lookupSymbol(launch.getKernel().getLeafReference())
            ->getAttrOfType<RecipeAttr>(KernelDialect::getRecipeAttrName()));
  ImplicitLocOpBuilder b(module.getLoc(), module);
  auto target =
      b.getAttr<NVVM::NVVMTargetAttr>(kOptLevel, kTriple, kChip, kFeatures);
  Attribute object =
      gpu::ObjectAttr::get(target, format, b.getStringAttr(image));
  auto binary = gpu::BinaryOp::create(b, module.getName(),
                                      /*offloadingHandler=*/nullptr, object);
  if (isAlternative(module))
    binary->setAttr(KernelDialect::getAlternativeAttrName(), b.getUnitAttr());
  module.erase();
}

namespace {
struct Serialize : fa3::impl::SerializePassBase<Serialize> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerBuiltinDialectTranslation(registry);
    registerGPUDialectTranslation(registry);
    registerLLVMDialectTranslation(registry);
    registerNVVMDialectTranslation(registry);
  }

  void runOnOperation() override {
    ModuleOp root = getOperation();
    if (format != "isa" && format != "bin") {
      emitError(root.getLoc(), "format must be isa or bin, not '")
          << format << "'";
      return signalPassFailure();
    }
    DenseMap<StringAttr, SmallVector<LaunchOp>> launches;
    root.walk([&](LaunchOp launch) {
      if (SymbolTable::getNearestSymbolTable(launch) == root)
        launches[launch.getKernel().getRootReference()].push_back(launch);
    });
    SmallVector<std::pair<gpu::GPUModuleOp, FailureOr<std::string>>> images;
    for (auto module : root.getOps<gpu::GPUModuleOp>()) {
      if (!module.getOps<KernelOp>().empty()) {
        emitError(module.getLoc(),
                  "the kernel is not lowered; run "
                  "--fa3-lower-kernel and --fa3-to-nvvm first");
        return signalPassFailure();
      }
      if (hasLoweredKernel(module))
        images.emplace_back(module, failure());
    }
    auto target = format == "bin" ? gpu::CompilationTarget::Binary
                                  : gpu::CompilationTarget::Assembly;
    if (failed(failableParallelForEach(
            &getContext(), images, [&](auto &entry) -> LogicalResult {
              return entry.second = compile(entry.first, target);
            })))
      return signalPassFailure();
    for (auto [module, image] : images)
      replaceWithBinary(module, launches.lookup(module.getNameAttr()), target,
                        *image);
  }
};
} // namespace
