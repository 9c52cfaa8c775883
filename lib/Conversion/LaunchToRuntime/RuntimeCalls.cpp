//===- RuntimeCalls.cpp ---------------------------------------------------===//
//
// A launch's package becomes a constant global, beside one that holds its
// `Fa3Kernel` from the first call on. Equal launches share both.
//
//===----------------------------------------------------------------------===//

#include "RuntimeCalls.h"

#include "fa3/Target/Program/Translation.h"

using namespace mlir;
using namespace mlir::fa3;

RuntimeCalls::RuntimeCalls(ModuleOp module, ImplicitLocOpBuilder &b)
    : b(b), symbols(module), pointer(b.getType<LLVM::LLVMPointerType>()) {}

Value RuntimeCalls::getInteger(int64_t value, unsigned bits) {
  return LLVM::ConstantOp::create(b, b.getIntegerType(bits), value);
}

LLVM::GlobalOp RuntimeCalls::addGlobal(StringRef name, Type type,
                                       Attribute value) {
  OpBuilder detached(b.getContext());
  auto global = LLVM::GlobalOp::create(detached, b.getLoc(), type,
                                       /*isConstant=*/value != nullptr,
                                       LLVM::Linkage::Internal, name, value);
  if (!value) {
    detached.createBlock(&global.getInitializerRegion());
    LLVM::ReturnOp::create(detached, b.getLoc(),
                           LLVM::ZeroOp::create(detached, b.getLoc(), type));
  }
  symbols.insert(global);
  return global;
}

LLVM::GlobalOp RuntimeCalls::getBytes(StringRef bytes) {
  StringAttr value = b.getStringAttr(bytes);
  LLVM::GlobalOp &global = constants[value];
  if (!global)
    global =
        addGlobal("fa3_bytes",
                  LLVM::LLVMArrayType::get(b.getI8Type(), bytes.size()), value);
  return global;
}

Value RuntimeCalls::storeArray(ValueRange values) {
  if (values.empty())
    return LLVM::ZeroOp::create(b, pointer);
  Type type = values.front().getType();
  if (type.isIndex())
    type = b.getI64Type();
  Value array = LLVM::AllocaOp::create(
      b, pointer, type, getInteger(static_cast<int64_t>(values.size())));
  for (auto [number, value] : llvm::enumerate(values))
    LLVM::StoreOp::create(
        b,
        value.getType() == type
            ? value
            : arith::IndexCastOp::create(b, type, value).getResult(),
        LLVM::GEPOp::create(b, pointer, type, array,
                            LLVM::GEPArg(static_cast<int32_t>(number))));
  return array;
}

Type RuntimeCalls::getArgumentType() const {
  return LLVM::LLVMStructType::getLiteral(
      b.getContext(),
      {pointer, b.getI32Type(), b.getI32Type(), pointer, pointer});
}

Value RuntimeCalls::describeTensor(Value data, Type element, ValueRange sizes,
                                   ValueRange strides) {
  Value members[] = {data, getInteger(*getRuntimeType(element), 32),
                     getInteger(static_cast<int64_t>(sizes.size()), 32),
                     storeArray(sizes), storeArray(strides)};
  Value argument = LLVM::PoisonOp::create(b, getArgumentType());
  for (auto [number, member] : llvm::enumerate(members))
    argument = LLVM::InsertValueOp::create(b, argument, member, number);
  return argument;
}

Value RuntimeCalls::describeScalar(Value scalar) {
  return describeTensor(storeArray(scalar), scalar.getType(), {}, {});
}

Value RuntimeCalls::call(StringRef name, ValueRange arguments, Type result) {
  auto type = LLVM::LLVMFunctionType::get(
      result ? result : b.getI32Type(), llvm::to_vector(arguments.getTypes()));
  Operation *symbol = symbols.lookup(name);
  if (!symbol) {
    OpBuilder detached(b.getContext());
    symbol = LLVM::LLVMFuncOp::create(detached, b.getLoc(), name, type);
    symbols.insert(symbol);
  }
  auto function = dyn_cast<LLVM::LLVMFuncOp>(symbol);
  if (!function || function.getFunctionType() != type) {
    emitError(symbol->getLoc(), "fa3 needs the name @")
        << name << " for an llvm.func of type " << type;
    return {};
  }
  return LLVM::CallOp::create(b, function, arguments).getResult();
}

Value RuntimeCalls::launch(LaunchOp op, ValueRange arguments, Value stream,
                           bool waits) {
  FailureOr<Translation> translation = Translation::of(op);
  if (failed(translation))
    return {};
  FailureOr<std::string> bytes = translation->serialize(op.getLoc());
  if (failed(bytes))
    return {};
  LLVM::GlobalOp package = getBytes(*bytes);
  LLVM::GlobalOp &cache = cacheOfPackage[package];
  if (!cache)
    cache = addGlobal("fa3_kernel", pointer, nullptr);
  return call("fa3LaunchEmbedded",
              {LLVM::AddressOfOp::create(b, cache),
               LLVM::AddressOfOp::create(b, package),
               getInteger(static_cast<int64_t>(bytes->size())),
               storeArray(arguments), getInteger(op->getNumOperands()), stream,
               getInteger(waits, 32)});
}
