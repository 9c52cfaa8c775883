//===- ToNVVM.cpp ---------------------------------------------------------===//
//
// Converts what is left of a kernel after `--fa3-lower-kernel` to the LLVM and
// NVVM dialects. Upstream's patterns do nearly all of it, with an `index` of 32
// bits. This file adds the steps around them:
//
// 1. Expand the `math` ops that would need libdevice.
// 2. Replace divisions by loop invariants with multiplications.
// 3. Forbid LLVM to unroll loops.
// 4. Convert, with patterns of our own for aligned shared memory and TMA
//    additions.
// 5. Simplify the casts of shared-memory addresses that TMA copies need.
//
// A `gpu.module` without a lowered fa3 kernel is left alone.
//
//===----------------------------------------------------------------------===//

#include "ByteFloats.h"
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
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fa3-to-nvvm"

namespace mlir::fa3 {
#define GEN_PASS_DEF_TONVVMPASS
#include "fa3/Conversion/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;

namespace {
/// Lowers the block's shared memory to an external array of no size, which is
/// how PTX declares dynamic shared memory. Upstream's
/// `gpu.dynamic_shared_memory` does the same, but is not aligned for swizzled
/// panels.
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

struct TmaAddLowering : ConvertOpToLLVMPattern<async::TmaAddOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(async::TmaAddOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Value source = getStridedElementPtr(
        rewriter, op.getLoc(), op.getSrc().getType(), adaptor.getSrc(), {});
    if (op.getFirst())
      rewriter.replaceOpWithNewOp<NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp>(
          op, adaptor.getTensorMapDescriptor(), source,
          adaptor.getCoordinates(), /*l2CacheHint=*/Value(),
          NVVM::TMAStoreMode::TILE, /*predicate=*/Value());
    else
      rewriter.replaceOpWithNewOp<NVVM::CpAsyncBulkTensorReduceOp>(
          op, adaptor.getTensorMapDescriptor(), source, NVVM::TMAReduxKind::ADD,
          NVVM::TMAStoreMode::TILE, adaptor.getCoordinates(),
          /*l2CacheHint=*/Value());
    return success();
  }
};
} // namespace

/// The GPU has no instruction for integer division. Where a loop divides by an
/// invariant `y`, as it does to delinearize a work item, this computes
/// `(2^32 - 1) / y` once before the loop. Each division then takes the high
/// half of a product, and a correction. LLVM does the same for constant
/// divisors.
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
    LDBG() << "dividing through a reciprocal: " << *op;
    IndexBuilder b(op);
    Value &reciprocal = reciprocals[{outermost, y}];
    if (!reciprocal) {
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPoint(outermost);
      // This runs even where the original division would not, so avoid 0.
      Value divisor =
          b.i32(arith::MaxUIOp::create(b, y, b.index(1)).getResult());
      reciprocal = b.div(b.i32(-1), divisor);
    }
    // The estimate falls short of the quotient by at most 1.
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

/// An address in the block's shared memory is also valid in the cluster's, so
/// the cast between them can keep its 32 bits. LLVM would go through a generic
/// address of 64 bits, for which the producer has no registers to spare.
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
  if (failed(expandByteFloats(module)) || failed(expandMath(module)))
    return failure();

  hoistReciprocals(module);

  // A loop's body is already as large as the registers allow, so LLVM must not
  // unroll it.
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
  patterns.add<SharedMemoryLowering, TmaAddLowering>(converter);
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
  // NVVM ops without an LLVM intrinsic must become inline PTX.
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
