//===- AttentionSyntax.cpp ------------------------------------------------===//
//
// Parses and prints the ops with regions. The short forms `layout`, `scale` and
// `causal` expand to maps and regions here, so no pass knows of them.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

#include "mlir/IR/OpImplementation.h"

using namespace mlir;
using namespace mlir::fa3::attn;

namespace {
enum class Layout { Bhsd, Bshd };
} // namespace

/// Returns the maps of a named layout, or null if the ranks do not allow it.
/// A Q with one more dimension than K has a group of heads for each of K's.
static ArrayAttr getLayoutMaps(Builder b, Layout layout, TypeRange operands) {
  int64_t queryRank = cast<ShapedType>(operands[0]).getRank();
  int64_t keyRank = cast<ShapedType>(operands[1]).getRank();
  if (keyRank < 2 || (queryRank != keyRank && queryRank != keyRank + 1) ||
      (layout == Layout::Bshd && keyRank != 4))
    return {};
  Loops loops(queryRank - 2);
  auto getMap = [&](unsigned rank, unsigned position, unsigned last) {
    auto results = llvm::to_vector(llvm::seq(rank - 2));
    results.insert(layout == Layout::Bshd ? results.begin() + 1 : results.end(),
                   position);
    results.push_back(last);
    return loops.getMap(results, b.getContext());
  };
  SmallVector<AffineMap> maps = {
      getMap(queryRank, loops.query, loops.head),
      getMap(keyRank, loops.key, loops.head),
      getMap(keyRank, loops.key, loops.valueHead),
      getMap(queryRank, loops.query, loops.valueHead),
      loops.getBatchedMap(loops.query, b.getContext())};
  maps.resize(operands.size());
  return b.getAffineMapArrayAttr(maps);
}

static ParseResult parseOperands(OpAsmParser &parser, OperationState &state,
                                 StringRef keyword, size_t least, size_t most,
                                 StringRef expected) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  SmallVector<Type> types;
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseKeyword(keyword) || parser.parseLParen() ||
      parser.parseOperandList(operands) || parser.parseColonTypeList(types) ||
      parser.parseRParen())
    return failure();
  if (operands.size() < least || operands.size() > most ||
      !llvm::all_of(types, llvm::IsaPred<RankedTensorType>))
    return parser.emitError(loc, "expected ranked tensors: ") << expected;
  return parser.resolveOperands(operands, types, loc, state.operands);
}

/// Parses `(first)` or `(second)`.
static ParseResult parseChoice(OpAsmParser &parser, StringRef first,
                               StringRef second, bool &isSecond) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef word;
  if (parser.parseKeyword(&word) || parser.parseRParen())
    return failure();
  if (word != first && word != second)
    return parser.emitError(loc, "expected '")
           << first << "' or '" << second << "'";
  isSecond = word == second;
  return success();
}

static ParseResult parseMaps(OpAsmParser &parser, TypeRange operands,
                             ArrayAttr &maps) {
  SMLoc loc = parser.getCurrentLocation();
  if (succeeded(parser.parseOptionalKeyword("maps")))
    return parser.parseAttribute(maps);
  bool isBshd = false;
  if (succeeded(parser.parseOptionalKeyword("layout")) &&
      (parser.parseLParen() || parseChoice(parser, "bhsd", "bshd", isBshd)))
    return failure();
  maps = getLayoutMaps(parser.getBuilder(),
                       isBshd ? Layout::Bshd : Layout::Bhsd, operands);
  if (maps)
    return success();
  return parser.emitError(loc, "this layout needs a key of rank ")
         << (isBshd ? "4" : "2 or more")
         << " and a query of that rank or one more; write 'maps' for others";
}

static ParseResult parseScore(OpAsmParser &parser, ImplicitLocOpBuilder &b,
                              Region &region) {
  if (succeeded(parser.parseOptionalKeyword("score")))
    return parser.parseRegion(region);
  if (failed(parser.parseOptionalKeyword("scale")))
    return success();
  Block *body = b.createBlock(&region, {}, b.getF32Type(), b.getLoc());
  if (parser.parseLParen())
    return failure();
  SmallVector<Value> scale;
  OpAsmParser::UnresolvedOperand operand;
  OptionalParseResult isOperand = parser.parseOptionalOperand(operand);
  if (isOperand.has_value()) {
    if (*isOperand || parser.resolveOperand(operand, b.getF32Type(), scale))
      return failure();
  } else {
    FloatAttr constant;
    if (parser.parseAttribute(constant, b.getF32Type()))
      return failure();
    scale.push_back(arith::ConstantOp::create(b, constant));
  }
  YieldOp::create(b, arith::MulFOp::create(b, body->getArgument(0), scale[0]));
  return parser.parseRParen();
}

static ParseResult parseMask(OpAsmParser &parser, ImplicitLocOpBuilder &b,
                             Region &region, ValueRange operands,
                             ArrayAttr maps) {
  if (succeeded(parser.parseOptionalKeyword("mask")))
    return parser.parseRegion(region);
  if (failed(parser.parseOptionalKeyword("causal")))
    return success();
  bool isTopLeft = false;
  if (succeeded(parser.parseOptionalLParen()) &&
      parseChoice(parser, "bottom_right", "top_left", isTopLeft))
    return failure();

  // Malformed maps are left for the verifier, which explains them.
  if (maps.size() < 2 || !llvm::all_of(maps, llvm::IsaPred<AffineMapAttr>))
    return success();
  auto getMap = [&](unsigned i) {
    return cast<AffineMapAttr>(maps[i]).getValue();
  };
  if (getMap(0).getNumDims() < Loops::kNumInner)
    return success();
  Loops loops(getMap(0).getNumDims() - Loops::kNumInner);
  auto queryDim = getMap(0).getResultPosition(b.getAffineDimExpr(loops.query));
  auto keyDim = getMap(1).getResultPosition(b.getAffineDimExpr(loops.key));
  if (!queryDim || !keyDim)
    return success();

  b.createBlock(&region);
  Value lastKey = IndexOp::create(b, loops.query);
  Value key = IndexOp::create(b, loops.key);
  if (!isTopLeft) {
    Value queries = tensor::DimOp::create(b, operands[0], *queryDim);
    Value keys = tensor::DimOp::create(b, operands[1], *keyDim);
    lastKey = arith::AddIOp::create(b, lastKey,
                                    arith::SubIOp::create(b, keys, queries));
  }
  YieldOp::create(
      b, arith::CmpIOp::create(b, arith::CmpIPredicate::sle, key, lastKey));
  return success();
}

ParseResult AttentionOp::parse(OpAsmParser &parser, OperationState &state) {
  if (parseOperands(parser, state, "ins", 3, 3, "query, key and value") ||
      parseOperands(parser, state, "outs", 1, 2, "output and, if wanted, lse"))
    return failure();
  ValueRange operands(state.operands);
  llvm::append_range(state.types, operands.drop_front(3).getTypes());

  ImplicitLocOpBuilder b(state.location, parser.getContext());
  ArrayAttr maps;
  if (parseMaps(parser, operands.getTypes(), maps) ||
      parseScore(parser, b, *state.addRegion()) ||
      parseMask(parser, b, *state.addRegion(), operands, maps))
    return failure();
  state.addAttribute(getIndexingMapsAttrName(state.name), maps);
  return parser.parseOptionalAttrDictWithKeyword(state.attributes);
}

static void printOperands(OpAsmPrinter &printer, StringRef keyword,
                          ValueRange operands) {
  printer << ' ' << keyword << '(' << operands << " : " << operands.getTypes()
          << ')';
}

template <typename OpT>
static void printRegionsAndAttributes(OpAsmPrinter &printer, OpT op) {
  if (!op.getScore().empty())
    (printer << " score ").printRegion(op.getScore());
  if (!op.getMask().empty())
    (printer << " mask ").printRegion(op.getMask());
  printer.printOptionalAttrDictWithKeyword(op->getAttrs(),
                                           op.getAttributeNames());
}

void AttentionOp::print(OpAsmPrinter &printer) {
  printOperands(printer, "ins", getOperands().take_front(3));
  printOperands(printer, "outs", getDpsInits());
  auto hasLayout = [&](Layout layout) {
    return getIndexingMaps() ==
           getLayoutMaps(Builder(getContext()), layout, getOperandTypes());
  };
  if (hasLayout(Layout::Bshd))
    printer << " layout(bshd)";
  else if (!hasLayout(Layout::Bhsd))
    printer << " maps " << getIndexingMaps();
  printRegionsAndAttributes(printer, *this);
}

ParseResult OnlineStepOp::parse(OpAsmParser &parser, OperationState &state) {
  auto parseOptionalRegion = [&](StringRef keyword) -> ParseResult {
    Region &region = *state.addRegion();
    return failure(succeeded(parser.parseOptionalKeyword(keyword)) &&
                   parser.parseRegion(region));
  };
  OpAsmParser::UnresolvedOperand scale;
  ArrayAttr maps;
  return failure(
      parseOperands(parser, state, "ins", 3, 3, "query, key and value") ||
      parser.parseKeyword("scale") || parser.parseLParen() ||
      parser.parseOperand(scale) || parser.parseRParen() ||
      parser.resolveOperand(scale, parser.getBuilder().getF32Type(),
                            state.operands) ||
      parseOperands(parser, state, "outs", 3, 3, "acc, max and sum") ||
      parser.parseKeyword("maps") ||
      parser.parseAttribute(maps, getIndexingMapsAttrName(state.name),
                            state.attributes) ||
      parseOptionalRegion("score") || parseOptionalRegion("mask") ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
      parser.parseArrow() || parser.parseTypeList(state.types));
}

void OnlineStepOp::print(OpAsmPrinter &printer) {
  printOperands(printer, "ins", getOperands().take_front(3));
  printer << " scale(" << getScale() << ')';
  printOperands(printer, "outs", getDpsInits());
  printer << " maps " << getIndexingMaps();
  printRegionsAndAttributes(printer, *this);
  printer << " -> " << getResultTypes();
}
