//===- HostLowering.cpp ---------------------------------------------------===//
//
// Upstream's lowering is the reference for what a host's ops mean. This file
// only adds checks, so that a wrong size or index is an error and not a crash.
//
//===----------------------------------------------------------------------===//

#include "HostLowering.h"

#include "HostCalls.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Interpreter/Runner.h"
#include "fa3/Support/IndexBuilder.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/ControlFlow/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Linalg/Transforms/AllInterfaces.h"
#include "mlir/Dialect/Linalg/Transforms/RuntimeOpVerification.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/RuntimeOpVerification.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/RuntimeOpVerification.h"
#include "mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::host;

void fa3::registerRunnerDialects(DialectRegistry &registry) {
  registry
      .insert<affine::AffineDialect, bufferization::BufferizationDialect,
              cf::ControlFlowDialect, index::IndexDialect, LLVM::LLVMDialect>();
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  arith::registerValueBoundsOpInterfaceExternalModels(registry);
  bufferization::func_ext::registerBufferizableOpInterfaceExternalModels(
      registry);
  cf::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerAllDialectInterfaceImplementations(registry);
  linalg::registerRuntimeVerifiableOpInterfaceExternalModels(registry);
  memref::registerRuntimeVerifiableOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerInferTypeOpInterfaceExternalModels(registry);
  tensor::registerRuntimeVerifiableOpInterfaceExternalModels(registry);
  tensor::registerSubsetOpInterfaceExternalModels(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

template <typename... Passes>
static LogicalResult runPasses(ModuleOp module, Passes... passes) {
  auto manager = PassManager::on<ModuleOp>(module.getContext());
  (manager.addPass(std::move(passes)), ...);
  return manager.run(module);
}

static void decomposeSoftmaxes(ModuleOp module) {
  module.walk([](linalg::SoftmaxOp softmax) {
    IRRewriter rewriter(softmax);
    if (!softmax.hasPureTensorSemantics() ||
        !isa<FloatType>(getElementTypeOrSelf(softmax.getInput())) ||
        softmax.getInput().getType() != softmax.getOutput().getType())
      return;
    if (auto results = softmax.decomposeOperation(rewriter); succeeded(results))
      rewriter.replaceOp(softmax, *results);
  });
}

/// Asserts what sizes and indices the verifier could not check.
static void addShapeAssertions(ModuleOp module) {
  SmallVector<RuntimeVerifiableOpInterface> ops;
  module.walk([&](RuntimeVerifiableOpInterface op) { ops.push_back(op); });
  for (RuntimeVerifiableOpInterface op : ops) {
    OpBuilder b(op);
    op.generateRuntimeVerification(
        b, op.getLoc(), [](Operation *at, StringRef message) {
          return ("'" + at->getName().getStringRef() + "' op " + message).str();
        });
  }
}

/// Asserts that no integer division traps, as it would by a zero or, for the
/// lowest dividend, by -1.
static void addDivisionAssertions(Operation *root) {
  root->walk([](Operation *op) {
    bool isSigned = isa<arith::DivSIOp, arith::RemSIOp, arith::FloorDivSIOp,
                        arith::CeilDivSIOp>(op);
    if ((!isSigned &&
         !isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op)) ||
        !op->getResult(0).getType().isIntOrIndex())
      return;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Type type = op->getResult(0).getType();
    auto differs = [&](unsigned operand, int64_t value) -> Value {
      return arith::CmpIOp::create(
          b, arith::CmpIPredicate::ne, op->getOperand(operand),
          arith::ConstantOp::create(b, b.getIntegerAttr(type, value)));
    };
    cf::AssertOp::create(b, differs(1, 0), "division by zero");
    if (unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
        isSigned && bits <= 64)
      cf::AssertOp::create(
          b,
          arith::OrIOp::create(b, differs(1, -1),
                               differs(0, llvm::minIntN(bits))),
          "division overflows");
  });
}

/// Upstream's own lowering of an assertion aborts the process.
static SmallVector<Check> replaceAssertions(ModuleOp module) {
  SmallVector<Check> checks;
  module.walk([&](cf::AssertOp assertion) {
    ImplicitLocOpBuilder b(assertion.getLoc(), assertion);
    callRunner(
        b, kCheck,
        {assertion.getArg(), arith::ConstantIndexOp::create(b, checks.size())});
    checks.push_back({assertion.getLoc(), assertion.getMsg().str()});
    assertion.erase();
  });
  return checks;
}

/// LLVM has no 8-bit floats, so the runner converts them.
static void replaceByteFloats(ModuleOp module) {
  module.walk([](Operation *op) {
    auto rounding = dyn_cast<arith::TruncFOp>(op);
    if (rounding ? rounding.getRoundingmode().has_value()
                 : !isa<arith::ExtFOp>(op))
      return;
    Value x = op->getOperand(0);
    Type type = op->getResult(0).getType(),
         narrow = rounding ? type : x.getType();
    std::optional<Fa3Type> code = getRuntimeType(narrow);
    if (!code || !narrow.isFloat(8))
      return;
    IndexBuilder b(op);
    auto convert = [&](Value from, Type to) {
      return convertScalarToDtype(b, b.getLoc(), from, to,
                                  /*isUnsignedCast=*/true);
    };
    auto cast = [&](Value from, Type to) -> Value {
      return arith::BitcastOp::create(b, to, from);
    };
    Type word = b.getI64Type(), real = b.getF64Type(), byte = b.getI8Type();
    Value given = rounding ? cast(convert(x, real), word) : cast(x, byte);
    Value found =
        callRunner(b, rounding ? kEncode : kDecode, {b.index(*code), given});
    op->getResult(0).replaceAllUsesWith(rounding
                                            ? cast(convert(found, byte), type)
                                            : convert(cast(found, real), type));
    op->erase();
  });
}

/// Upstream lowers a strided `memref.copy` to a call into its runner library.
static void replaceCopies(ModuleOp module) {
  module.walk([](memref::CopyOp copy) {
    ImplicitLocOpBuilder b(copy.getLoc(), copy);
    linalg::CopyOp::create(b, copy.getSource(), copy.getTarget());
    copy.erase();
  });
}

/// Upstream's lowering crashes where one dimension becomes two dynamic ones.
static void replaceExpansions(ModuleOp module) {
  module.walk([](memref::ExpandShapeOp expand) {
    if (expand.getType().getNumDynamicDims() < 2)
      return;
    IndexBuilder b(expand);
    auto source = memref::ExtractStridedMetadataOp::create(b, expand.getSrc());
    SmallVector<OpFoldResult> sizes = expand.getMixedOutputShape(),
                              strides(sizes.size());
    for (auto [number, group] :
         llvm::enumerate(expand.getReassociationIndices())) {
      Value stride = source.getStrides()[number];
      for (int64_t dim : llvm::reverse(group)) {
        strides[dim] = stride;
        stride = arith::MulIOp::create(
            b, stride,
            getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes[dim]));
      }
    }
    Value view = memref::ReinterpretCastOp::create(
        b, source.getBaseBuffer(), OpFoldResult(source.getOffset()), sizes,
        strides);
    expand.replaceAllUsesWith(
        b.createOrFold<memref::CastOp>(expand.getType(), view));
    expand.erase();
  });
}

/// Reports the first op that is not in the LLVM dialect.
static LogicalResult verifyLowered(ModuleOp module) {
  WalkResult lowered = module.getBody()->walk([](Operation *op) -> WalkResult {
    if (isa_and_present<LLVM::LLVMDialect, BuiltinDialect>(op->getDialect()))
      return WalkResult::advance();
    return op->emitOpError("cannot run on the host");
  });
  return failure(lowered.wasInterrupted());
}

FailureOr<SmallVector<Check>> host::lowerToLLVM(ModuleOp module) {
  module.getContext()->loadDialect<cf::ControlFlowDialect>();
  decomposeSoftmaxes(module);
  if (failed(runPasses(module, createSymbolDCEPass(),
                       createConvertElementwiseToLinalgPass())))
    return failure();
  addShapeAssertions(module);

  bufferization::OneShotBufferizePassOptions bufferize;
  bufferize.bufferizeFunctionBoundaries = true;
  bufferize.allowReturnAllocsFromLoops = true;
  if (failed(runPasses(module,
                       bufferization::createOneShotBufferizePass(bufferize))))
    return failure();
  replaceCopies(module);
  replaceExpansions(module);
  if (failed(runPasses(module, createConvertLinalgToLoopsPass(),
                       memref::createExpandStridedMetadataPass(),
                       createLowerAffinePass())))
    return failure();
  replaceByteFloats(module);
  addDivisionAssertions(module);
  SmallVector<Check> checks = replaceAssertions(module);

  FinalizeMemRefToLLVMConversionPassOptions memory;
  memory.useGenericFunctions = true;
  if (failed(runPasses(
          module, createSCFToControlFlowPass(), createConvertMathToLLVMPass(),
          createConvertMathToLibmPass(),
          createFinalizeMemRefToLLVMConversionPass(memory),
          createConvertFuncToLLVMPass(), createArithToLLVMConversionPass(),
          createConvertIndexToLLVMPass(), createConvertControlFlowToLLVMPass(),
          createUBToLLVMConversionPass(),
          createReconcileUnrealizedCastsPass())))
    return failure();
  if (failed(verifyLowered(module)))
    return failure();
  return checks;
}
