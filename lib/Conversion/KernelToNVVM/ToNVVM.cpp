//===- ToNVVM.cpp ---------------------------------------------------------===//
//
// Converts fa3's kernels to the LLVM and NVVM dialects, almost wholly with
// upstream's patterns.
//
//===----------------------------------------------------------------------===//

#include "ExpandMath.h"
#include "fa3/Conversion/Passes.h"
#include "fa3/Dialect/Async/IR/Async.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "fa3/Support/IndexBuilder.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/NVGPUToNVVM/NVGPUToNVVM.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

namespace mlir::fa3 {
#define GEN_PASS_DEF_TONVVMPASS
#include "fa3/Conversion/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

namespace {
/// Upstream's dynamic shared memory is not aligned for swizzled panels.
struct SharedMemoryLowering : ConvertOpToLLVMPattern<async::SharedMemoryOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(async::SharedMemoryOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    constexpr StringLiteral name = "fa3_shared_memory";
    auto module = op->getParentOfType<gpu::GPUModuleOp>();
    auto global = module.lookupSymbol<LLVM::GlobalOp>(name);
    if (!global) {
      OpBuilder::InsertionGuard guard(rewriter);
      rewriter.setInsertionPointToStart(module.getBody());
      global = LLVM::GlobalOp::create(
          rewriter, op.getLoc(),
          LLVM::LLVMArrayType::get(rewriter.getI8Type(), 0),
          /*isConstant=*/false, LLVM::Linkage::External, name, Attribute(),
          hopper::kPanelAlignment,
          static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared));
    }
    Value address = LLVM::AddressOfOp::create(rewriter, op.getLoc(), global);
    rewriter.replaceOp(op, Value(MemRefDescriptor::fromStaticShape(
                               rewriter, op.getLoc(), *getTypeConverter(),
                               op.getType(), address)));
    return success();
  }
};
} // namespace

/// The GPU has no integer division. Where a loop divides by the same index on
/// every trip, as it does to place a work item, this leaves it one reciprocal
/// and then a multiplication for each.
static void hoistReciprocals(Operation *root) {
  DenseMap<std::pair<Operation *, Value>, Value> reciprocals;
  root->walk([&](Operation *op) {
    if (!isa<arith::DivUIOp, arith::RemUIOp>(op) ||
        !op->getResult(0).getType().isIndex())
      return;
    Value x = op->getOperand(0), y = op->getOperand(1);
    Operation *outermost = nullptr;
    for (auto loop = op->getParentOfType<LoopLikeOpInterface>();
         loop && loop.isDefinedOutsideOfLoop(y);
         loop = loop->getParentOfType<LoopLikeOpInterface>())
      outermost = loop;
    if (!outermost || matchPattern(y, m_Constant()))
      return;
    IndexBuilder b(op);
    Value &reciprocal = reciprocals[{outermost, y}];
    if (!reciprocal) {
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPoint(outermost);
      Value divisor =
          b.i32(arith::MaxUIOp::create(b, y, b.index(1)).getResult());
      reciprocal = b.div(b.i32(-1), divisor);
    }
    // This falls short of the quotient by at most 1.
    Value high =
        arith::MulUIExtendedOp::create(b, b.i32(x), reciprocal).getHigh();
    Value quotient = arith::IndexCastOp::create(b, b.getIndexType(), high);
    Value rest = b.sub(x, b.mul(quotient, y));
    Value isExact = b.compare(arith::CmpIPredicate::ult, rest, y);
    op->getResult(0).replaceAllUsesWith(
        isa<arith::DivUIOp>(op)
            ? b.select(isExact, quotient, b.add(quotient, 1))
            : b.select(isExact, rest, b.sub(rest, y)));
    op->erase();
  });
}

/// An address in the block's shared memory is one in the cluster's too. LLVM
/// would convert it through a generic one, in 64 bits that the producer lacks.
static void reuseSharedAddresses(Operation *root) {
  root->walk([](LLVM::AddrSpaceCastOp cast) {
    auto isIn = [](Value pointer, NVVM::NVVMMemorySpace space) {
      return llvm::cast<LLVM::LLVMPointerType>(pointer.getType())
                 .getAddressSpace() == static_cast<unsigned>(space);
    };
    if (!isIn(cast.getArg(), NVVM::NVVMMemorySpace::Shared) ||
        !isIn(cast, NVVM::NVVMMemorySpace::SharedCluster))
      return;
    IRRewriter rewriter(cast);
    Value address = LLVM::PtrToIntOp::create(
        rewriter, cast.getLoc(), rewriter.getI32Type(), cast.getArg());
    rewriter.replaceOpWithNewOp<LLVM::IntToPtrOp>(cast, cast.getType(),
                                                  address);
  });
}

/// Adds the conversions that upstream keeps inside its nvgpu pass.
static void addNVGPUTypes(LLVMTypeConverter &converter) {
  MLIRContext *context = &converter.getContext();
  nvgpu::populateCommonGPUTypeAndAttributeConversions(converter);
  converter.addConversion([=](nvgpu::MBarrierTokenType) -> Type {
    return IntegerType::get(context, 64);
  });
  converter.addConversion([=, &converter](nvgpu::MBarrierGroupType type) {
    return converter.convertType(nvgpu::getMBarrierMemrefType(context, type));
  });
  converter.addConversion([=](nvgpu::TensorMapDescriptorType) -> Type {
    return LLVM::LLVMPointerType::get(context);
  });
}

static LogicalResult convert(gpu::GPUModuleOp module) {
  MLIRContext *context = module.getContext();
  if (failed(expandMath(module)))
    return failure();

  hoistReciprocals(module);

  // The loops are as unrolled as the registers allow.
  auto annotation = LLVM::LoopAnnotationAttr::get(
      context, {}, {}, {},
      LLVM::LoopUnrollAttr::get(context,
                                /*disable=*/BoolAttr::get(context, true), {},
                                {}, {}, {}, {}, {}),
      {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {});
  module.walk(
      [&](scf::ForOp loop) { loop->setAttr("loop_annotation", annotation); });

  LowerToLLVMOptions options(context);
  options.overrideIndexBitwidth(hopper::kIndexBits);
  LLVMTypeConverter converter(context, options);
  addNVGPUTypes(converter);

  RewritePatternSet patterns(context);
  patterns.add<SharedMemoryLowering>(converter);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateNVGPUToNVVMConversionPatterns(converter, patterns);
  populateNVVMToLLVMConversionPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);

  LLVMConversionTarget target(*context);
  target.addLegalOp<gpu::GPUModuleOp>();
  target.addDynamicallyLegalDialect<NVVM::NVVMDialect>([](Operation *op) {
    auto ptx = dyn_cast<NVVM::BasicPtxBuilderInterface>(op);
    return !ptx || ptx.hasIntrinsic();
  });
  ConversionConfig config;
  config.allowPatternRollback = false;
  if (failed(applyFullConversion(module, target, std::move(patterns), config)))
    return failure();

  reuseSharedAddresses(module);
  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

namespace {
struct ToNVVM : fa3::impl::ToNVVMPassBase<ToNVVM> {
  void runOnOperation() override {
    getOperation()->walk<WalkOrder::PreOrder>([&](gpu::GPUModuleOp module) {
      if (hasLoweredKernel(module) && failed(convert(module)))
        signalPassFailure();
      return WalkResult::skip();
    });
  }
};
} // namespace
