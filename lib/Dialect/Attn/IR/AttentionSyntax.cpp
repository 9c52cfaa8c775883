//===- AttentionSyntax.cpp ------------------------------------------------===//
//
// Parses and prints the ops with regions. The short forms `layout`, `scale`,
// `causal` and `sinks` expand to maps and regions here, so no pass knows of
// them.
//
//===----------------------------------------------------------------------===//

#include "fa3/Dialect/Attn/IR/Attn.h"

#include "mlir/IR/OpImplementation.h"

using namespace mlir;
using namespace mlir::fa3::attn;

namespace {
enum class Layout { Bhsd, Bshd };
/// The operands after Q, K and V, as they are parsed.
struct CoverageOperands {
  enum Group {
    QueryOffsets,
    QueryLengths,
    KeyOffsets,
    KeyLengths,
    KeyStarts,
    Lists
  };

  std::array<SmallVector<Value>, Lists + 1> groups;
};
} // namespace

static constexpr StringLiteral kSequenceKeywords[] = {
    "query_offsets", "query_lengths", "key_offsets", "key_lengths",
    "key_starts"};

/// Returns the maps of a named layout, or null if the ranks do not allow it.
/// A Q with one more dimension than K has a group of heads for each of K's.
/// The statistics are the LSE and the total.
static ArrayAttr getLayoutMaps(Layout layout, Value query, Value key,
                               bool packsQueries, bool packsKeys,
                               size_t numStatistics) {
  int64_t queryRank =
      cast<ShapedType>(query.getType()).getRank() + packsQueries;
  int64_t keyRank = cast<ShapedType>(key.getType()).getRank() + packsKeys;
  if (keyRank < 2 + (packsQueries || packsKeys) ||
      (queryRank != keyRank && queryRank != keyRank + 1) ||
      (layout == Layout::Bshd && keyRank != 4))
    return {};
  Builder b(query.getContext());
  Loops loops(queryRank - 2);
  auto getMap = [&](unsigned position, unsigned last) {
    bool isKey = position == loops.key;
    auto results =
        llvm::to_vector(llvm::seq<unsigned>((isKey ? keyRank : queryRank) - 2));
    results.insert(layout == Layout::Bshd ? results.begin() + 1 : results.end(),
                   position);
    results.push_back(last);
    return loops.getMap(
        ArrayRef(results).drop_front(isKey ? packsKeys : packsQueries),
        b.getContext());
  };
  SmallVector<AffineMap> maps = {
      getMap(loops.query, loops.head), getMap(loops.key, loops.head),
      getMap(loops.key, loops.valueHead), getMap(loops.query, loops.valueHead)};
  maps.append(numStatistics,
              loops.getBatchedMap(loops.query, packsQueries, b.getContext()));
  return b.getAffineMapArrayAttr(maps);
}

static ParseResult parseOperands(OpAsmParser &parser,
                                 SmallVectorImpl<Value> &values,
                                 StringRef keyword, size_t least, size_t most,
                                 StringRef expected) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  SmallVector<Type> types;
  SMLoc loc = parser.getCurrentLocation();
  if ((!keyword.empty() && parser.parseKeyword(keyword)) ||
      parser.parseLParen() || parser.parseOperandList(operands) ||
      parser.parseColonTypeList(types) || parser.parseRParen())
    return failure();
  if (operands.size() < least || operands.size() > most ||
      !llvm::all_of(types, llvm::IsaPred<RankedTensorType>))
    return parser.emitError(loc, "expected ranked tensors: ") << expected;
  return parser.resolveOperands(operands, types, loc, values);
}

static ParseResult parseCoverage(OpAsmParser &parser, OperationState &state,
                                 CoverageOperands &coverage) {

  for (auto [keyword, group] : llvm::zip(kSequenceKeywords, coverage.groups))
    if (succeeded(parser.parseOptionalKeyword(keyword)) &&
        parseOperands(parser, group, "", 1, 1, "one of integers"))
      return failure();
  if (IntegerAttr rows;
      succeeded(parser.parseOptionalKeyword("rows_per_query")) &&
      parser.parseAttribute(rows, parser.getBuilder().getI32Type(),
                            "rows_per_query", state.attributes))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("split")))
    state.addAttribute("split", parser.getBuilder().getUnitAttr());
  if (succeeded(parser.parseOptionalKeyword("picks")))
    return parseOperands(parser, coverage.groups[CoverageOperands::Lists], "",
                         1, 1, "one of integers");
  if (failed(parser.parseOptionalKeyword("blocks")))
    return success();
  Attribute shape = DenseI64ArrayAttr::parse(parser, Type());
  if (!shape)
    return failure();
  state.addAttribute("block_shape", shape);
  auto parseList = [&] {
    return parseOperands(parser, coverage.groups[CoverageOperands::Lists], "",
                         2, 2, "counts and indices");
  };
  return failure(
      parser.parseKeyword("masked") || parseList() ||
      (succeeded(parser.parseOptionalKeyword("whole")) && parseList()));
}

/// Follows Q, K and V with `coverage`, and then with a segment for each of
/// `rest`, which may be null, and one for any `variadic` operands.
static void addOperands(Builder b, OperationState &state,
                        const CoverageOperands &coverage, ArrayRef<Value> rest,
                        std::optional<ArrayRef<Value>> variadic = {}) {
  SmallVector<int32_t> sizes(3, 1);
  for (ArrayRef<Value> group : coverage.groups) {
    state.addOperands(group);
    sizes.push_back(group.size());
  }
  for (Value value : rest) {
    if (value)
      state.addOperands(value);
    sizes.push_back(value ? 1 : 0);
  }
  if (variadic) {
    state.addOperands(*variadic);
    sizes.push_back(variadic->size());
  }
  state.addAttribute(AttentionOp::getOperandSegmentSizeAttr(),
                     b.getDenseI32ArrayAttr(sizes));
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

static ParseResult parseMaps(OpAsmParser &parser, ValueRange inputs,
                             const CoverageOperands &coverage,
                             size_t numStatistics, ArrayAttr &maps) {
  SMLoc loc = parser.getCurrentLocation();
  if (succeeded(parser.parseOptionalKeyword("maps")))
    return parser.parseAttribute(maps);
  bool isBshd = false;
  if (succeeded(parser.parseOptionalKeyword("layout")) &&
      (parser.parseLParen() || parseChoice(parser, "bhsd", "bshd", isBshd)))
    return failure();
  maps = getLayoutMaps(
      isBshd ? Layout::Bshd : Layout::Bhsd, inputs[0], inputs[1],
      !coverage.groups[CoverageOperands::QueryOffsets].empty(),
      !coverage.groups[CoverageOperands::KeyOffsets].empty(), numStatistics);
  if (maps)
    return success();
  return parser.emitError(loc, "this layout needs a key of rank ")
         << (isBshd ? "4" : "2 or more")
         << " and a query of that rank or one more, where offsets count as a "
            "dimension; write 'maps' for others";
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

/// Malformed maps have no loops, and are left for the verifier to explain.
static std::optional<Loops> getLoops(ArrayAttr maps) {
  auto first = maps.empty() ? nullptr : dyn_cast<AffineMapAttr>(maps[0]);
  if (!first || first.getValue().getNumDims() < Loops::kNumInner)
    return std::nullopt;
  return Loops(first.getValue().getNumDims() - Loops::kNumInner);
}

static ParseResult parseMask(OpAsmParser &parser, ImplicitLocOpBuilder &b,
                             Region &region, std::optional<Loops> loops) {
  if (succeeded(parser.parseOptionalKeyword("mask")))
    return parser.parseRegion(region);
  if (failed(parser.parseOptionalKeyword("causal")))
    return success();
  bool isTopLeft = false;
  if (succeeded(parser.parseOptionalLParen()) &&
      parseChoice(parser, "bottom_right", "top_left", isTopLeft))
    return failure();

  if (!loops)
    return success();

  b.createBlock(&region);
  Value lastKey = IndexOp::create(b, loops->query);
  Value key = IndexOp::create(b, loops->key);
  if (!isTopLeft) {
    Value queries = LengthOp::create(b, loops->query);
    Value keys = LengthOp::create(b, loops->key);
    lastKey = arith::AddIOp::create(b, lastKey,
                                    arith::SubIOp::create(b, keys, queries));
  }
  YieldOp::create(
      b, arith::CmpIOp::create(b, arith::CmpIPredicate::sle, key, lastKey));
  return success();
}

static ParseResult parseSink(OpAsmParser &parser, ImplicitLocOpBuilder &b,
                             Region &region, std::optional<Loops> loops) {
  if (succeeded(parser.parseOptionalKeyword("sink")))
    return parser.parseRegion(region);
  SMLoc loc = parser.getCurrentLocation();
  if (failed(parser.parseOptionalKeyword("sinks")))
    return success();
  SmallVector<Value> sinks;
  if (parseOperands(parser, sinks, "", 1, 1, "one of floats"))
    return failure();
  if (!loops)
    return success();
  auto type = cast<RankedTensorType>(sinks[0].getType());
  if (type.getRank() > loops->numBatch ||
      !isa<Float16Type, BFloat16Type, Float32Type>(type.getElementType()))
    return parser.emitError(loc, "sinks must be f16, bf16 or f32, over some of "
                                 "the last batch loops, of which there are ")
           << loops->numBatch;

  b.createBlock(&region);
  SmallVector<Value> indices;
  for (int64_t loop :
       llvm::seq<int64_t>(loops->numBatch - type.getRank(), loops->numBatch))
    indices.push_back(IndexOp::create(b, loop));
  Value sink = tensor::ExtractOp::create(b, sinks[0], indices);
  if (!sink.getType().isF32())
    sink = arith::ExtFOp::create(b, b.getF32Type(), sink);
  YieldOp::create(b, sink);
  return success();
}

static ParseResult parseWeight(OpAsmParser &parser, OperationState &state) {
  return failure(succeeded(parser.parseOptionalKeyword("weight")) &&
                 parser.parseRegion(*state.addRegion()));
}

/// Adds the `maps`, and parses the regions, whose short forms depend on them.
static ParseResult parseRegions(OpAsmParser &parser, OperationState &state,
                                ArrayAttr maps) {
  state.addAttribute("indexing_maps", maps);
  ImplicitLocOpBuilder b(state.location, parser.getContext());
  return failure(parseScore(parser, b, *state.addRegion()) ||
                 parseMask(parser, b, *state.addRegion(), getLoops(maps)) ||
                 parseSink(parser, b, *state.addRegion(), getLoops(maps)) ||
                 parseWeight(parser, state) ||
                 parser.parseOptionalAttrDictWithKeyword(state.attributes));
}

ParseResult AttentionOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<Value> outputs, pages;
  CoverageOperands coverage;
  ArrayAttr maps;
  if (parseOperands(parser, state.operands, "ins", 3, 3,
                    "query, key and value") ||
      parseOperands(parser, outputs, "outs", 1, 3,
                    "output and, if wanted, lse and total") ||
      parseCoverage(parser, state, coverage) ||
      (succeeded(parser.parseOptionalKeyword("pages")) &&
       parseOperands(parser, pages, "", 1, 1, "one of integers")) ||
      parseMaps(parser, state.operands, coverage, outputs.size() - 1, maps))
    return failure();
  llvm::append_range(state.types, ValueRange(outputs).getTypes());
  outputs.resize(3);
  outputs.insert(outputs.begin(), pages.empty() ? Value() : pages.front());
  addOperands(parser.getBuilder(), state, coverage, outputs);
  return parseRegions(parser, state, maps);
}

ParseResult BackwardOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<Value> rest, outputs;
  CoverageOperands coverage;
  ArrayAttr maps;
  if (parseOperands(parser, state.operands, "ins", 3, 3,
                    "query, key and value") ||
      parseOperands(parser, rest, "forward", 2, 2, "output and lse") ||
      parseOperands(parser, rest, "gradients", 1, 2,
                    "that of the output and, if it has one, of the lse") ||
      parseOperands(
          parser, outputs, "outs", 3, SIZE_MAX,
          "the gradients of query, key and value, and any parameters") ||
      parseCoverage(parser, state, coverage))
    return failure();
  if (SMLoc loc = parser.getCurrentLocation();
      succeeded(parser.parseOptionalKeyword("pages")))
    return parser.emitError(loc, "a paged cache has no gradients");
  if (parseMaps(parser, state.operands, coverage, /*numStatistics=*/1, maps))
    return failure();
  llvm::append_range(state.types, ValueRange(outputs).getTypes());
  rest.resize(4);
  rest.append(outputs.begin(), outputs.begin() + 3);
  addOperands(parser.getBuilder(), state, coverage, rest,
              ArrayRef(outputs).drop_front(3));
  return parseRegions(parser, state, maps);
}

static void printOperands(OpAsmPrinter &printer, StringRef keyword,
                          ValueRange operands) {
  printer << ' ' << keyword << '(' << operands << " : " << operands.getTypes()
          << ')';
}

static void printCoverage(OpAsmPrinter &printer, const Coverage &coverage) {
  Value sequences[] = {coverage.queries.offsets, coverage.queries.lengths,
                       coverage.keys.offsets, coverage.keys.lengths,
                       coverage.keyStarts};
  for (auto [keyword, value] : llvm::zip(kSequenceKeywords, sequences))
    if (value)
      printOperands(printer, keyword, value);
  if (coverage.rowsPerQuery != 1)
    printer << " rows_per_query " << coverage.rowsPerQuery;
  if (coverage.isSplit)
    printer << " split";
  if (coverage.picks)
    printOperands(printer, "picks", coverage.picks);
  if (!coverage.lists.empty())
    printer << " blocks [" << coverage.blockShape << ']';
  StringRef keywords[] = {"masked", "whole"};
  for (auto [keyword, list] : llvm::zip(keywords, coverage.lists))
    printOperands(printer, keyword, {list.counts, list.indices});
  if (coverage.pages)
    printOperands(printer, "pages", coverage.pages);
  if (coverage.queryStarts)
    printOperands(printer, "query_starts", coverage.queryStarts);
}

template <typename OpT>
static void printRegionsAndAttributes(OpAsmPrinter &printer, OpT op) {
  StringRef keywords[] = {"score", "mask", "sink"};
  for (auto [keyword, region] :
       llvm::zip(keywords, op->getRegions().drop_back(op.getWeight().size())))
    if (!region.empty())
      (printer << ' ' << keyword << ' ').printRegion(region);
  for (Region &region : op.getWeight())
    (printer << " weight ").printRegion(region);
  printer.printOptionalAttrDictWithKeyword(op->getAttrs(),
                                           op.getAttributeNames());
}

/// Prints from the `outs` of an op that has the short forms on.
template <typename OpT>
static void printClauses(OpAsmPrinter &printer, OpT op) {
  printOperands(printer, "outs", op.getDpsInits());
  printCoverage(printer, op.getCoverage());
  auto hasLayout = [&](Layout layout) {
    return op.getIndexingMaps() ==
           getLayoutMaps(layout, op.getQuery(), op.getKey(),
                         op.getQueryOffsets() != nullptr,
                         op.getKeyOffsets() != nullptr,
                         op.getIndexingMaps().size() - 4);
  };
  if (hasLayout(Layout::Bshd))
    printer << " layout(bshd)";
  else if (!hasLayout(Layout::Bhsd))
    printer << " maps " << op.getIndexingMaps();
  printRegionsAndAttributes(printer, op);
}

void AttentionOp::print(OpAsmPrinter &printer) {
  printOperands(printer, "ins", getOperands().take_front(3));
  printClauses(printer, *this);
}

void BackwardOp::print(OpAsmPrinter &printer) {
  printOperands(printer, "ins", getOperands().take_front(3));
  printOperands(printer, "forward", {getOutput(), getLse()});
  printOperands(printer, "gradients",
                getOperands()
                    .drop_back(getNumDpsInits())
                    .take_back(getLseGradient() ? 2 : 1));
  printClauses(printer, *this);
}

/// Parses from the `maps` of an op that has no short forms on.
static ParseResult parseLongForms(OpAsmParser &parser, OperationState &state) {
  auto parseOptionalRegion = [&](StringRef keyword) -> ParseResult {
    Region &region = *state.addRegion();
    return failure(succeeded(parser.parseOptionalKeyword(keyword)) &&
                   parser.parseRegion(region));
  };
  ArrayAttr maps;
  return failure(
      parser.parseKeyword("maps") ||
      parser.parseAttribute(maps, "indexing_maps", state.attributes) ||
      parseOptionalRegion("score") || parseOptionalRegion("mask") ||
      parseWeight(parser, state) ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
      (succeeded(parser.parseOptionalArrow()) &&
       parser.parseTypeList(state.types)));
}

template <typename OpT>
static void printLongForms(OpAsmPrinter &printer, OpT op) {
  printCoverage(printer, op.getCoverage());
  printer << " maps " << op.getIndexingMaps();
  printRegionsAndAttributes(printer, op);
  if (op.getNumResults() > 0)
    printer << " -> " << op.getResultTypes();
}

ParseResult OnlineStepOp::parse(OpAsmParser &parser, OperationState &state) {
  OpAsmParser::UnresolvedOperand scale;
  SmallVector<Value> rest;
  CoverageOperands coverage;
  if (parseOperands(parser, state.operands, "ins", 3, 3,
                    "query, key and value") ||
      parser.parseKeyword("scale") || parser.parseLParen() ||
      parser.parseOperand(scale) || parser.parseRParen() ||
      parser.resolveOperand(scale, parser.getBuilder().getF32Type(), rest) ||
      parseOperands(parser, rest, "outs", 3, 3, "acc, max and sum") ||
      parseCoverage(parser, state, coverage))
    return failure();
  addOperands(parser.getBuilder(), state, coverage, rest);
  return parseLongForms(parser, state);
}

void OnlineStepOp::print(OpAsmPrinter &printer) {
  printOperands(printer, "ins", getOperands().take_front(3));
  printer << " scale(" << getScale() << ')';
  printOperands(printer, "outs", getDpsInits());
  printLongForms(printer, *this);
}

static constexpr StringLiteral kSumKeywords[] = {
    "turns",     "query_sum", "stores", "key_sum",
    "value_sum", "score_sum", "norms"};

ParseResult GradientOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<Value> rest(4);
  auto parseOptional = [&](StringRef keyword, Value &value) -> ParseResult {
    SmallVector<Value> parsed;
    if (succeeded(parser.parseOptionalKeyword(keyword)) &&
        parseOperands(parser, parsed, "", 1, 1, "just one"))
      return failure();
    value = parsed.empty() ? Value() : parsed.front();
    return success();
  };
  if (parseOperands(parser, state.operands, "ins", 3, 3,
                    "query, key and value") ||
      parseOperands(parser, rest, "with", 3, 3,
                    "the output's gradient, lse and delta") ||
      parseOptional("loads", rest.emplace_back()) ||
      parseOptional("collects", rest.emplace_back()) ||
      parseOptional("after", rest.emplace_back()) ||
      parseOptional("terms", rest[1]) || parseOptional("coarse", rest[2]) ||
      parseOptional("bound", rest[3]))
    return failure();
  for (StringRef keyword : {"accumulates", "unscaled"})
    if (succeeded(parser.parseOptionalKeyword(keyword)))
      state.addAttribute(keyword, parser.getBuilder().getUnitAttr());
  CoverageOperands coverage;
  Value &bins = rest.emplace_back();
  OpAsmParser::UnresolvedOperand name;
  SmallVector<Value> resolved;
  if (Type type; succeeded(parser.parseOptionalKeyword("bins"))) {
    if (parser.parseLParen() || parser.parseOperand(name) ||
        parser.parseColonType(type) || parser.parseRParen() ||
        parser.resolveOperand(name, type, resolved))
      return failure();
    bins = resolved.front();
  }
  for (StringRef keyword : kSumKeywords)
    if (parseOptional(keyword, rest.emplace_back()))
      return failure();
  if (parseCoverage(parser, state, coverage) ||
      parseOptional("query_starts", rest.front()))
    return failure();
  addOperands(parser.getBuilder(), state, coverage, rest);
  return parseLongForms(parser, state);
}

void GradientOp::print(OpAsmPrinter &printer) {
  printOperands(printer, "ins", getOperands().take_front(3));
  printOperands(printer, "with", {getOutputGradient(), getLse(), getDelta()});
  std::pair<StringRef, Value> inputs[] = {
      {"loads", getLoads()},      {"collects", getCollects()},
      {"after", getFinalTurns()}, {"terms", getTerms()},
      {"coarse", getCoarse()},    {"bound", getBound()}};
  for (auto [keyword, input] : inputs)
    if (input)
      printOperands(printer, keyword, input);
  if (getAccumulates())
    printer << " accumulates";
  if (getUnscaled())
    printer << " unscaled";
  if (Value bins = getBins())
    printOperands(printer, "bins", bins);
  Value outputs[] = {getTurns(),    getQuerySum(), getStores(), getKeySum(),
                     getValueSum(), getScoreSum(), getNorms()};
  for (auto [keyword, output] : llvm::zip(kSumKeywords, outputs))
    if (output)
      printOperands(printer, keyword, output);
  printLongForms(printer, *this);
}

ParseResult SurveyOp::parse(OpAsmParser &parser, OperationState &state) {
  OpAsmParser::UnresolvedOperand tallies;
  SmallVector<OpAsmParser::UnresolvedOperand> place;
  Type type;
  Builder b = parser.getBuilder();
  if (parseOperands(parser, state.operands, "ins", 3, 3,
                    "query, key and value") ||
      parser.parseKeyword("tallies") || parser.parseLParen() ||
      parser.parseOperand(tallies) || parser.parseColonType(type) ||
      parser.parseRParen() ||
      (succeeded(parser.parseOptionalKeyword("at")) &&
       parser.parseOperandList(place, AsmParser::Delimiter::Square)) ||
      parser.resolveOperands(place, b.getIndexType(), state.operands) ||
      parser.resolveOperand(tallies, type, state.operands))
    return failure();
  SmallVector<int32_t> sizes(3, 1);
  sizes.append(CoverageOperands::Lists + 1, 0);
  sizes.append({static_cast<int32_t>(place.size()), 1});
  state.addAttribute(getOperandSegmentSizeAttr(),
                     b.getDenseI32ArrayAttr(sizes));
  return parseLongForms(parser, state);
}

void SurveyOp::print(OpAsmPrinter &printer) {
  printOperands(printer, "ins", getOperands().take_front(3));
  printOperands(printer, "tallies", getTallies());
  if (isTile())
    printer << " at [" << getPlace() << ']';
  printLongForms(printer, *this);
}
