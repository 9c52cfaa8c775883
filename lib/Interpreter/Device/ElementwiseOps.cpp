//===- ElementwiseOps.cpp -------------------------------------------------===//
//
// Executes `arith` and `math` ops, on scalars and tensors alike.
//
//===----------------------------------------------------------------------===//

#include "Agent.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringMap.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::interpreter;

namespace {
/// One element of each operand.
struct Operands {
  double x() const { return elements[0].real; }
  double y() const { return elements[1].real; }
  int64_t a() const { return elements[0].integer; }
  int64_t b() const { return elements[1].integer; }
  /// Zero-extended, which also makes arithmetic wrap.
  uint64_t ua() const { return a() & llvm::maskTrailingOnes<uint64_t>(width); }
  uint64_t ub() const { return b() & llvm::maskTrailingOnes<uint64_t>(width); }

  bool canDivide() const {
    return b() != 0 && (b() != -1 || a() != llvm::minIntN(width));
  }

  SmallVector<Element, 3> elements;
  /// Of the first operand's type.
  unsigned width = 64;
};

/// Gives nothing where the op's result is undefined.
using Function = std::function<std::optional<Element>(const Operands &)>;
} // namespace

static Element boolean(bool x) { return integer(x); }

static double propagateNaN(const Operands &o, double result) {
  return std::isnan(o.x()) || std::isnan(o.y()) ? NAN : result;
}

#define FA3_REAL(NAME, RESULT)                                                 \
  {NAME, [](const Operands &o) { return real(RESULT); }}
#define FA3_INTEGER_IF(NAME, DEFINED, RESULT)                                  \
  {NAME, [](const Operands &o) {                                               \
     return (DEFINED) ? std::optional(integer(RESULT)) : std::nullopt;         \
   }}
#define FA3_INTEGER(NAME, RESULT) FA3_INTEGER_IF(NAME, true, RESULT)

/// Results are rounded or wrapped to their type afterwards.
static const llvm::StringMap<Function> &getFunctions() {
  static const llvm::StringMap<Function> functions = {
      FA3_REAL("arith.addf", o.x() + o.y()),
      FA3_REAL("arith.subf", o.x() - o.y()),
      FA3_REAL("arith.mulf", o.x() * o.y()),
      FA3_REAL("arith.divf", o.x() / o.y()),
      FA3_REAL("arith.remf", std::fmod(o.x(), o.y())),
      FA3_REAL("arith.negf", -o.x()),
      FA3_REAL("arith.maxnumf", std::fmax(o.x(), o.y())),
      FA3_REAL("arith.minnumf", std::fmin(o.x(), o.y())),
      FA3_REAL("arith.maximumf", propagateNaN(o, std::fmax(o.x(), o.y()))),
      FA3_REAL("arith.minimumf", propagateNaN(o, std::fmin(o.x(), o.y()))),
      FA3_REAL("arith.extf", o.x()),
      FA3_REAL("arith.truncf", o.x()),
      FA3_REAL("math.absf", std::abs(o.x())),
      FA3_REAL("math.acos", std::acos(o.x())),
      FA3_REAL("math.asin", std::asin(o.x())),
      FA3_REAL("math.acosh", std::acosh(o.x())),
      FA3_REAL("math.asinh", std::asinh(o.x())),
      FA3_REAL("math.atanh", std::atanh(o.x())),
      FA3_REAL("math.clampf", propagateNaN(o, std::fmin(std::fmax(o.x(), o.y()),
                                                        o.elements[2].real))),
      FA3_REAL("math.cosh", std::cosh(o.x())),
      FA3_REAL("math.fpowi", std::pow(o.x(), o.b())),
      FA3_REAL("math.log10", std::log10(o.x())),
      FA3_REAL("math.sinh", std::sinh(o.x())),
      FA3_REAL("math.tan", std::tan(o.x())),
      FA3_REAL("math.atan", std::atan(o.x())),
      FA3_REAL("math.atan2", std::atan2(o.x(), o.y())),
      FA3_REAL("math.cbrt", std::cbrt(o.x())),
      FA3_REAL("math.ceil", std::ceil(o.x())),
      FA3_REAL("math.copysign", std::copysign(o.x(), o.y())),
      FA3_REAL("math.cos", std::cos(o.x())),
      FA3_REAL("math.erf", std::erf(o.x())),
      FA3_REAL("math.erfc", std::erfc(o.x())),
      FA3_REAL("math.exp", std::exp(o.x())),
      FA3_REAL("math.exp2", std::exp2(o.x())),
      FA3_REAL("math.expm1", std::expm1(o.x())),
      FA3_REAL("math.floor", std::floor(o.x())),
      FA3_REAL("math.fma", std::fma(o.x(), o.y(), o.elements[2].real)),
      FA3_REAL("math.log", std::log(o.x())),
      FA3_REAL("math.log1p", std::log1p(o.x())),
      FA3_REAL("math.log2", std::log2(o.x())),
      FA3_REAL("math.powf", std::pow(o.x(), o.y())),
      FA3_REAL("math.round", std::round(o.x())),
      FA3_REAL("math.roundeven", std::nearbyint(o.x())),
      FA3_REAL("math.rsqrt", 1 / std::sqrt(o.x())),
      FA3_REAL("math.sin", std::sin(o.x())),
      FA3_REAL("math.sqrt", std::sqrt(o.x())),
      FA3_REAL("math.tanh", std::tanh(o.x())),
      FA3_REAL("math.trunc", std::trunc(o.x())),
      FA3_INTEGER("arith.addi", o.ua() + o.ub()),
      FA3_INTEGER("arith.subi", o.ua() - o.ub()),
      FA3_INTEGER("arith.muli", o.ua() * o.ub()),
      FA3_INTEGER("arith.andi", o.a() & o.b()),
      FA3_INTEGER("arith.ori", o.a() | o.b()),
      FA3_INTEGER("arith.xori", o.a() ^ o.b()),
      FA3_INTEGER("arith.maxsi", std::max(o.a(), o.b())),
      FA3_INTEGER("arith.minsi", std::min(o.a(), o.b())),
      FA3_INTEGER("arith.maxui", std::max(o.ua(), o.ub())),
      FA3_INTEGER("arith.minui", std::min(o.ua(), o.ub())),
      FA3_INTEGER("arith.extsi", o.a()),
      FA3_INTEGER("arith.extui", o.ua()),
      FA3_INTEGER("arith.trunci", o.a()),
      FA3_INTEGER("arith.index_cast", o.a()),
      FA3_INTEGER("arith.index_castui", o.ua()),
      FA3_INTEGER("math.ctlz", llvm::countl_zero(o.ua()) - (64 - o.width)),
      FA3_INTEGER("math.cttz",
                  std::min<unsigned>(llvm::countr_zero(o.ua()), o.width)),
      FA3_INTEGER("math.ctpop", llvm::popcount(o.ua())),
      FA3_INTEGER("math.isfinite", std::isfinite(o.x())),
      FA3_INTEGER("math.isinf", std::isinf(o.x())),
      FA3_INTEGER("math.isnan", std::isnan(o.x())),
      FA3_INTEGER("math.absi", o.a() < 0 ? -o.ua() : o.ua()),
      FA3_INTEGER_IF("arith.divsi", o.canDivide(), o.a() / o.b()),
      FA3_INTEGER_IF("arith.remsi", o.canDivide(), o.a() % o.b()),
      FA3_INTEGER_IF("arith.floordivsi", o.canDivide(),
                     llvm::divideFloorSigned(o.a(), o.b())),
      FA3_INTEGER_IF("arith.ceildivsi", o.canDivide(),
                     llvm::divideCeilSigned(o.a(), o.b())),
      FA3_INTEGER_IF("arith.divui", o.b() != 0, o.ua() / o.ub()),
      FA3_INTEGER_IF("arith.remui", o.b() != 0, o.ua() % o.ub()),
      FA3_INTEGER_IF("arith.ceildivui", o.b() != 0,
                     llvm::divideCeil(o.ua(), o.ub())),
      FA3_INTEGER_IF("arith.shli", o.ub() < o.width, o.ua() << o.ub()),
      FA3_INTEGER_IF("arith.shrui", o.ub() < o.width, o.ua() >> o.ub()),
      FA3_INTEGER_IF("arith.shrsi", o.ub() < o.width, o.a() >> o.ub()),
      FA3_INTEGER_IF("arith.fptosi", o.x() >= -0x1p63 && o.x() < 0x1p63,
                     static_cast<int64_t>(o.x())),
      FA3_INTEGER_IF("arith.fptoui", o.x() > -1 && o.x() < 0x1p64,
                     static_cast<uint64_t>(o.x())),
      {"arith.select",
       [](const Operands &o) { return o.elements[o.a() ? 1 : 2]; }},
  };
  return functions;
}

static Function getFunction(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return [predicate = compare.getPredicate()](const Operands &o) {
      return boolean(arith::applyCmpPredicate(predicate, APInt(o.width, o.ua()),
                                              APInt(o.width, o.ub())));
    };
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return [predicate = compare.getPredicate()](const Operands &o) {
      return boolean(
          arith::applyCmpPredicate(predicate, APFloat(o.x()), APFloat(o.y())));
    };
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return [op](const Operands &o) {
      // Through a double, a large integer would be rounded twice.
      auto type = cast<FloatType>(getElementTypeOrSelf(op->getResult(0)));
      APFloat x(type.getFloatSemantics());
      x.convertFromAPInt(APInt(o.width, o.ua()), isa<arith::SIToFPOp>(op),
                         APFloat::rmNearestTiesToEven);
      return real(x.convertToDouble());
    };
  if (auto narrow = dyn_cast<arith::TruncFOp>(op);
      narrow && narrow.getRoundingmode())
    return nullptr;
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return [map = apply.getMap()](const Operands &o) -> std::optional<Element> {
      Builder b(map.getContext());
      auto inputs =
          llvm::map_to_vector(o.elements, [&](Element x) -> Attribute {
            return b.getIndexAttr(x.integer);
          });
      SmallVector<Attribute> results;
      if (failed(map.constantFold(inputs, results)))
        return std::nullopt;
      return integer(cast<IntegerAttr>(results.front()).getInt());
    };
  return getFunctions().lookup(op->getName().getStringRef());
}

static LogicalResult apply(Agent &agent, Operation *op,
                           const Function &function) {
  SmallVector<const Tensor *> inputs;
  ArrayRef<int64_t> shape;
  for (Value operand : op->getOperands()) {
    if (failed(agent.verifyWritten(op, operand)))
      return failure();
    inputs.push_back(&agent.getTensor(operand));
    if (inputs.back()->shape.empty())
      continue;
    if (!shape.empty() && shape != ArrayRef(inputs.back()->shape))
      return agent.fault(op, "out of bounds") << "the operands differ in shape";
    shape = inputs.back()->shape;
  }

  Operands operands;
  operands.elements.resize(inputs.size());
  unsigned indexBits = agent.launch.indexBits;
  if (!inputs.empty()) {
    Type first = getElementTypeOrSelf(op->getOperand(0));
    operands.width =
        first.isIndex() ? indexBits : first.getIntOrFloatBitWidth();
  }
  Rounding round(getElementTypeOrSelf(op->getResult(0)), indexBits);
  TensorRef result = makeTensor(shape);
  for (auto [index, element] : llvm::enumerate(result->elements)) {
    for (auto [operand, input] : llvm::zip(operands.elements, inputs))
      operand = input->elements[input->shape.empty() ? 0 : index];
    std::optional<Element> value = function(operands);
    // A tile's lanes past a tensor's edge compute what is then thrown away.
    if (!value && shape.size() != 2)
      return agent.fault(op, "undefined arithmetic")
             << op->getName() << " has no result for its operands";
    element = round(value.value_or(Element()));
  }
  agent.set(op->getResult(0), result);
  return success();
}

static Element toElement(Attribute scalar) {
  if (auto number = dyn_cast<FloatAttr>(scalar))
    return real(number.getValueAsDouble());
  return integer(cast<IntegerAttr>(scalar).getValue().getSExtValue());
}

std::optional<Progress> interpreter::executeElementwiseOp(Agent &agent,
                                                          Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    Attribute value = constant.getValue();
    if (auto splat = dyn_cast<SplatElementsAttr>(value))
      value = splat.getSplatValue<Attribute>();
    if (!isa<FloatAttr, IntegerAttr>(value))
      return std::nullopt;
    Rounding round(getElementTypeOrSelf(constant), agent.launch.indexBits);
    agent.set(constant, makeTensor(agent.getLocalShape(constant.getType()),
                                   round(toElement(value))));
    return Progress::Done;
  }
  Function function = getFunction(op);
  // A select of anything but numbers has no elements to choose between.
  if (!function || isa<MemRefType>(op->getResult(0).getType()) ||
      !isElementType(getElementTypeOrSelf(op->getResult(0))))
    return std::nullopt;
  return toProgress(apply(agent, op, function));
}
