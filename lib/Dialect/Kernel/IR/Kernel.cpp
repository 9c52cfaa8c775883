//===- Kernel.cpp ---------------------------------------------------------===//
//
// Implements the `fa3` dialect of kernels and launches.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Kernel/IR/Kernel.h"

#include "fa3/Support/Hopper.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fa3;

#include "fa3/Dialect/Kernel/IR/KernelDialect.cpp.inc"
#include "fa3/Dialect/Kernel/IR/KernelEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "fa3/Dialect/Kernel/IR/KernelAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "fa3/Dialect/Kernel/IR/KernelOps.cpp.inc"

void KernelDialect::initialize() {
  addAttributes<RecipeAttr, SiteAttr, TensorMapAttr, TraceAttr>();
  addOperations<KernelOp, ProgramOp, MultiprocessorsOp, ReturnOp, LaunchOp>();
}

LogicalResult TraceAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                unsigned, unsigned roles, unsigned capacity,
                                ArrayRef<SiteAttr>) {
  if (roles < 2 || roles > 1 + hopper::kMaxConsumers)
    return emitError() << "a trace has from 2 to " << 1 + hopper::kMaxConsumers
                       << " roles, not " << roles;
  if (capacity == 0 || capacity > kMaxCapacity)
    return emitError() << "a trace holds from 1 to " << kMaxCapacity
                       << " stamps for each role, not " << capacity;
  return success();
}

std::vector<Stamp> fa3::readStamps(StringRef bytes) {
  std::vector<Stamp> stamps(bytes.size() / sizeof(Stamp));
  llvm::copy(bytes.take_front(stamps.size() * sizeof(Stamp)),
             reinterpret_cast<char *>(stamps.data()));
  return stamps;
}

LogicalResult RecipeAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 unsigned version, unsigned, unsigned,
                                 unsigned workspaceBytes, AffineMapAttr grid,
                                 ArrayAttr tensorMaps, TraceAttr trace) {
  if (version != runtime::kRecipeVersion)
    return emitError() << "recipe has version " << version
                       << ", but this fa3 reads version "
                       << runtime::kRecipeVersion;
  if (grid.getValue().getNumDims() != 0 || grid.getValue().getNumResults() == 0)
    return emitError() << "grid must have no dimensions and some result";
  if (!llvm::all_of(tensorMaps, llvm::IsaPred<TensorMapAttr>))
    return emitError() << "tensor_maps must hold #fa3.tensor_map attributes";
  if (trace && trace.getWorkspaceBytes() != workspaceBytes)
    return emitError() << "the trace needs a workspace of "
                       << trace.getWorkspaceBytes() << " bytes";
  return success();
}

//===----------------------------------------------------------------------===//
// KernelOp and ProgramOp
//===----------------------------------------------------------------------===//

template <typename OpT>
static ParseResult parseFunction(OpAsmParser &parser, OperationState &result) {
  auto buildType = [](Builder &builder, ArrayRef<Type> arguments,
                      ArrayRef<Type> results,
                      function_interface_impl::VariadicFlag, std::string &) {
    return builder.getFunctionType(arguments, results);
  };
  return function_interface_impl::parseFunctionOp(
      parser, result, /*allowVariadic=*/false,
      OpT::getFunctionTypeAttrName(result.name), buildType,
      OpT::getArgAttrsAttrName(result.name),
      OpT::getResAttrsAttrName(result.name));
}

template <typename OpT>
static void printFunction(OpAsmPrinter &printer, OpT op) {
  function_interface_impl::printFunctionOp(
      printer, op, /*isVariadic=*/false, op.getFunctionTypeAttrName(),
      op.getArgAttrsAttrName(), op.getResAttrsAttrName());
}

void KernelOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                     FunctionType type) {
  buildWithEntryBlock(builder, state, name, type, {}, type.getInputs());
}

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseFunction<KernelOp>(parser, result);
}

void KernelOp::print(OpAsmPrinter &printer) { printFunction(printer, *this); }

void ProgramOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                      FunctionType type) {
  buildWithEntryBlock(builder, state, name, type, {}, type.getInputs());
}

ParseResult ProgramOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseFunction<ProgramOp>(parser, result);
}

void ProgramOp::print(OpAsmPrinter &printer) { printFunction(printer, *this); }

LogicalResult ProgramOp::verifyRegions() {
  if (getNumResults() > getNumArguments() ||
      getArgumentTypes().take_back(getNumResults()) != getResultTypes())
    return emitOpError("must return the types of its last arguments");
  WalkResult calls = walk([](LaunchOp launch) {
    return launch.getKernel().getNestedReferences().empty()
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return calls.wasInterrupted() ? emitOpError("can launch only kernels")
                                : success();
}

LogicalResult KernelOp::verifyRegions() {
  scf::ForallOp grid = getGrid();
  if (!grid)
    return success();
  if (!grid.isNormalized() || grid.getRank() == 0)
    return grid.emitOpError("must count blocks from 0 in steps of 1");
  // Outside the grid, only a result may be read from a buffer that it updated.
  for (Operation &op : front())
    if (&op != grid && !isa<bufferization::ToTensorOp>(op) &&
        (isa<scf::ForallOp>(op) || !isMemoryEffectFree(&op)))
      return op.emitOpError("must be inside the kernel's scf.forall");
  return success();
}

int64_t KernelOp::getClusterSize() {
  return getClustered() ? hopper::kClusterSize : 1;
}

scf::ForallOp KernelOp::getGrid() {
  auto loops = front().getOps<scf::ForallOp>();
  return loops.empty() ? scf::ForallOp() : *loops.begin();
}

Block *KernelOp::getBlockBody() {
  scf::ForallOp grid = getGrid();
  return grid ? grid.getBody() : &front();
}

LogicalResult ReturnOp::verify() {
  auto parent = cast<FunctionOpInterface>((*this)->getParentOp());
  if (getValues().getTypes() != parent.getResultTypes())
    return emitOpError("must return the ")
           << parent->getName().stripDialect() << "'s result types";
  return success();
}

LogicalResult
fa3::forEachKernel(Operation *root,
                   function_ref<LogicalResult(KernelOp)> transform) {
  bool anyFailed = false;
  root->walk<WalkOrder::PreOrder>([&](KernelOp kernel) {
    anyFailed |= failed(transform(kernel));
    return WalkResult::skip();
  });
  return failure(anyFailed);
}

bool fa3::isAlternative(Operation *op) {
  for (; op; op = op->getParentOp())
    if (op->hasAttr(KernelDialect::getAlternativeAttrName()))
      return true;
  return false;
}

InFlightDiagnostic fa3::emitKernelRemark(Operation *op) {
  InFlightDiagnostic remark = emitRemark(op->getLoc());
  if (isAlternative(op))
    remark.abandon();
  return remark;
}

bool fa3::hasLoweredKernel(gpu::GPUModuleOp module) {
  return llvm::any_of(*module.getBody(), [](Operation &op) {
    return op.hasAttrOfType<RecipeAttr>(KernelDialect::getRecipeAttrName());
  });
}

//===----------------------------------------------------------------------===//
// LaunchOp
//===----------------------------------------------------------------------===//

ArrayRef<int64_t> LaunchOp::getReaches() {
  auto reaches = (*this)->getAttrOfType<DenseI64ArrayAttr>(
      KernelDialect::getReachesAttrName());
  return reaches ? reaches.asArrayRef() : ArrayRef<int64_t>();
}

ArrayRef<Attribute> LaunchOp::getNames() {
  auto names =
      (*this)->getAttrOfType<ArrayAttr>(KernelDialect::getNamesAttrName());
  return names ? names.getValue() : ArrayRef<Attribute>();
}

bool LaunchOp::isUpdated(OpOperand &operand) {
  auto updates =
      (*this)->getAttrOfType<IntegerAttr>(KernelDialect::getUpdatesAttrName());
  return updates && isDpsInit(&operand) &&
         updates.getValue().ugt(operand.getOperandNumber() -
                                getInputs().size());
}

static LogicalResult verifyDescriptions(LaunchOp launch) {
  ArrayRef<Attribute> names = launch.getNames();
  if (!names.empty() && (names.size() != launch.getNumOperands() ||
                         !llvm::all_of(names, llvm::IsaPred<StringAttr>)))
    return launch.emitOpError("fa3.names must have a string for each operand");
  for (ArrayRef<int64_t> rest = launch.getReaches(); !rest.empty();
       rest = rest.drop_front(3)) {
    ShapedType type;
    if (rest.size() >= 3 && rest[0] >= 0 && rest[0] < launch.getNumOperands())
      type = dyn_cast<ShapedType>(launch.getOperand(rest[0]).getType());
    if (!type || rest[1] < 0 || rest[1] >= type.getRank())
      return launch.emitOpError("fa3.reaches must have triples of an operand, "
                                "a dimension and an extent");
  }
  return success();
}

LogicalResult LaunchOp::verify() {
  if (failed(verifyDescriptions(*this)))
    return failure();
  if (getKernel().getNestedReferences().size() > 1)
    return emitOpError("must name a @module::@kernel, or a @program");

  SmallVector<int64_t> ranks;
  for (Type type : getOperandTypes())
    if (auto shaped = dyn_cast<ShapedType>(type))
      ranks.push_back(shaped.getRank());
  if (ArrayAttr extents = getExtentsAttr()) {
    auto fits = [](AffineMap map, int64_t rank) {
      return map.getNumResults() == rank &&
             llvm::all_of(map.getResults(), describeExtent);
    };
    if (extents.size() != ranks.size() ||
        !llvm::all_of_zip(extents.getAsValueRange<AffineMapAttr>(), ranks,
                          fits))
      return emitOpError("extents must name each dimension of each tensor");
  }

  RecipeAttr recipe = getRecipeAttr();
  if (!recipe)
    return success();
  int64_t symbols = llvm::sum_of(ranks) + 1;
  if (recipe.getGrid().getValue().getNumSymbols() != symbols)
    return emitOpError("recipe's grid must have ") << symbols << " symbols";
  for (auto map : recipe.getTensorMaps().getAsRange<TensorMapAttr>()) {
    ShapedType type;
    if (map.getOperand() < getNumOperands())
      type = dyn_cast<ShapedType>(getOperand(map.getOperand()).getType());
    if (!type || type.getShape().size() != map.getBox().size())
      return emitOpError("has no operand that fits ") << map;
  }
  return success();
}

/// A kernel sees as a memref what its launch may still pass as a tensor.
static bool isPassedAs(Type operand, Type argument) {
  auto from = dyn_cast<ShapedType>(operand),
       to = dyn_cast<ShapedType>(argument);
  if (!from || !to || !to.hasRank())
    return operand == argument;
  return from.getShape() == to.getShape() &&
         from.getElementType() == to.getElementType();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  Operation *container =
      symbols.lookupNearestSymbolFrom(*this, getKernel().getRootReference());
  bool namesKernel = !getKernel().getNestedReferences().empty();
  if (isa_and_present<gpu::BinaryOp>(container))
    return getRecipe() || !namesKernel
               ? success()
               : emitOpError("needs a recipe to launch a binary");
  Operation *callee = symbols.lookupNearestSymbolFrom(*this, getKernel());
  if (!callee || (namesKernel ? !isa<gpu::GPUModuleOp>(container)
                              : !isa<ProgramOp>(callee)))
    return emitOpError("names no kernel: ") << getKernel();
  if (!isa<KernelOp, ProgramOp>(callee))
    return callee->hasAttr(KernelDialect::getRecipeAttrName())
               ? success()
               : emitOpError("names no fa3 kernel: ") << getKernel();
  auto kernel = cast<FunctionOpInterface>(callee);
  if (!namesKernel && kernel.getNumResults() != getOutputs().size())
    return emitOpError("must have an output for each result of its program");
  if (kernel.getNumArguments() != getNumOperands())
    return emitOpError("passes ") << getNumOperands() << " operands to a kernel"
                                  << " that takes " << kernel.getNumArguments();
  for (auto [index, operand, argument] :
       llvm::enumerate(getOperandTypes(), kernel.getArgumentTypes()))
    if (!isPassedAs(operand, argument))
      return emitOpError("operand ") << index << " is " << operand
                                     << ", but the kernel takes " << argument;
  return success();
}

void LaunchOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : getOperation()->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    if (isDpsInit(&operand))
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
    if (!isDpsInit(&operand) || isUpdated(operand))
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
  }
}
