//===- RegionBuilder.cpp --------------------------------------------------===//
//
// `findHostParts` decides where the region ends and the host's code begins. The
// match calls it to check a formula, and the rewrite again to build it.
//
//===----------------------------------------------------------------------===//

#include "RegionBuilder.h"

#include "fa3/Dialect/Attn/Analysis/DeviceRegions.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;
using Kind = Term::Kind;

/// Whether a region can compute the last op of `formula`, given its operands.
static bool isComputable(Value formula, const ElementFormulas &formulas) {
  const Term *term = formulas.getTerm(formula);
  Operation *op = formula.getDefiningOp();
  if (!term)
    return isa<affine::AffineApplyOp>(op) || explainUnsupported(op).empty();
  Type type = formula.getType();
  return getRuntimeType(type) &&
         (term->kind != Kind::Load || !type.isIndex()) &&
         !llvm::is_contained({Kind::Reduction, Kind::Softmax, Kind::Rounding},
                             term->kind);
}

/// Returns the subformulas that the region receives from the host. Above each
/// part that a kernel cannot compute, that is the first one that can be passed
/// in. A read of f64 is avoided in the same way, as TMA cannot load it.
static DenseSet<Value> findHostParts(Value formula,
                                     const ElementTracer &tracer) {
  const ElementFormulas &formulas = tracer.formulas;
  // A `stuck` part is neither computed nor passed in, so its users must try.
  DenseSet<Value> hostParts, stuck;
  for (Value part : getParts(formula)) {
    Type type = part.getType();
    bool isWideRead =
        type.isF64() && formulas.getTerm(part) && !formulas.isUniform(part);
    if (isComputable(part, formulas) && !isWideRead &&
        llvm::none_of(part.getDefiningOp()->getOperands(),
                      [&](Value x) { return stuck.contains(x); }))
      continue;
    bool isStored = !type.isIndex() && !tracer.getAccesses(part).empty();
    bool isPassable = getRuntimeType(type) &&
                      (!type.isF64() || !isComputable(part, formulas)) &&
                      (isStored || formulas.isUniform(part));
    (isPassable ? hostParts : stuck).insert(part);
  }
  return hostParts;
}

bool attn::canBuildRegion(Value formula, const ElementTracer &tracer) {
  DenseSet<Value> hostParts = findHostParts(formula, tracer);
  SetVector<Value> needed;
  needed.insert(formula);
  for (size_t i = 0; i < needed.size(); ++i) {
    Value part = needed[i];
    if (hostParts.contains(part))
      continue;
    if (!isComputable(part, tracer.formulas))
      return false;
    needed.insert_range(part.getDefiningOp()->getOperands());
  }
  return true;
}

namespace {
class RegionBuilder {
public:
  RegionBuilder(Region &region, const ElementTracer &tracer,
                const LoopNest &nest)
      : tracer(tracer), formulas(tracer.formulas), nest(nest),
        inside(region.getLoc(), &region.front(), region.front().end()),
        outside(region.getParentOp()) {}

  void yield(Value formula) {
    hostParts = findHostParts(formula, tracer);
    YieldOp::create(inside, build(formula, inside));
  }

private:
  /// Builds `formula` with `b`, which is `inside` or `outside`.
  Value build(Value formula, IndexBuilder &b);
  Value buildTerm(Value formula, const Term &term, IndexBuilder &b);
  Value buildRead(const Access &access);
  Value buildPosition(const Coordinate &coordinate);
  Value buildSize(const SymbolicSize &size);

  const ElementTracer &tracer;
  const ElementFormulas &formulas;
  const LoopNest &nest;
  /// At the end of the region, and just before the attention.
  IndexBuilder inside, outside;
  DenseSet<Value> hostParts;
  DenseMap<std::pair<Value, IndexBuilder *>, Value> built;
};
} // namespace

Value RegionBuilder::buildSize(const SymbolicSize &size) {
  return getValueOrCreateConstantIndexOp(
      outside, outside.getLoc(), tracer.mapper.sizes.build(outside, size));
}

Value RegionBuilder::buildPosition(const Coordinate &coordinate) {
  Value position;
  auto append = [&](Value digit, const SymbolicSize &size) {
    position = position
                   ? inside.add(inside.mul(position, buildSize(size)), digit)
                   : digit;
  };
  if (auto loops = nest.findLoops(coordinate)) {
    for (unsigned loop : *loops)
      append(IndexOp::create(inside, loop), nest.getDigits()[loop].getSize());
  } else {
    // The coordinate cuts an axis where no operand does, as a bias by groups of
    // heads may. Rebuild the whole axis from its loops, and divide that.
    for (const Digit &digit : coordinate.digits) {
      const SymbolicSize &length = tracer.mapper.getAxisSize(digit.axis);
      Value value = buildPosition({{{digit.axis, 1, length}}});
      if (digit.high != length)
        value = inside.rem(value, buildSize(digit.high));
      if (digit.low != 1)
        value = inside.div(value, buildSize(digit.low));
      append(value, digit.getSize());
    }
  }
  if (!position)
    return inside.index(coordinate.offset);
  return coordinate.offset ? inside.add(position, coordinate.offset) : position;
}

Value RegionBuilder::buildRead(const Access &access) {
  return tensor::ExtractOp::create(
      inside, access.tensor,
      llvm::map_to_vector(access.position, [&](const Coordinate &coordinate) {
        return buildPosition(coordinate);
      }));
}

Value RegionBuilder::buildTerm(Value formula, const Term &term,
                               IndexBuilder &b) {
  switch (term.kind) {
  case Kind::Scalar:
    return term.source;
  case Kind::Size:
    return buildSize(term.size);
  case Kind::Position:
    return buildPosition(term.coordinate);
  case Kind::Product:
    return inside.getBlock()->getArgument(0);
  case Kind::Reduction:
  case Kind::Softmax:
  case Kind::Rounding:
    break;
  case Kind::Load:
  case Kind::Contraction:
    return tensor::ExtractOp::create(
        b, term.source,
        llvm::map_to_vector(formula.getDefiningOp()->getOperands(),
                            [&](Value index) { return build(index, b); }));
  }
  llvm_unreachable("a region takes this term from the host");
}

Value RegionBuilder::build(Value formula, IndexBuilder &b) {
  if (Value value = built.lookup({formula, &b}))
    return value;
  Value value;
  if (&b == &inside && hostParts.contains(formula)) {
    value = formulas.isUniform(formula)
                ? build(formula, outside)
                : buildRead(tracer.getAccesses(formula).front());
  } else if (const Term *term = formulas.getTerm(formula)) {
    value = buildTerm(formula, *term, b);
  } else {
    Operation *op = formula.getDefiningOp();
    auto operands = llvm::map_to_vector(op->getOperands(),
                                        [&](Value x) { return build(x, b); });
    value = clone(b, op, formula.getType(), operands)->getResult(0);
  }
  return built[{formula, &b}] = value;
}

void attn::buildRegion(Region &region, Value formula,
                       const ElementTracer &tracer, const LoopNest &nest) {
  assert(region.empty() && "the region already has a body");
  Block &body = region.emplaceBlock();
  // A score takes the dot product as its argument. No other region has one.
  if (&region == &cast<ScoredOp>(region.getParentOp()).getScore())
    body.addArgument(formula.getType(), region.getLoc());
  RegionBuilder(region, tracer, nest).yield(formula);
}
