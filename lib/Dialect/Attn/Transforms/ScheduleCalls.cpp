//===- ScheduleCalls.cpp --------------------------------------------------===//
//
// Gives each outlined attention the kernels that its calls need, and a program
// that chooses among them:
//
//   fa3.program @fa3_attention_call(%q, %k, %v, %out) {
//     %o = scf.if %has_few_rows {
//       %o = scf.if %has_parts {
//         %parts:3 = fa3.launch @attention_decode_split ...
//         %o = fa3.launch @merge ...
//       } else { %o = fa3.launch @attention_decode ... }
//     } else { ... %o = fa3.launch @attention ... }
//   }
//
// 1. The program takes the launch's operands, so only the callee changes.
// 2. The kernel of the last branch serves all sizes, and stays in its module.
//    The others are marked as alternatives.
// 3. Where static sizes leave one kernel, there is no program.
// 4. A kernel that must be ready for any scale is slower. So if the scale is an
//    argument, a first branch tests that it is foldable, and all kernels but
//    the last rely on that. A pinned tile is spared this second kernel.
// 5. A branch with a survey of the mask (MaskSurvey.h) comes first. Its kernels
//    take the lists of blocks as further inputs.
// 6. A branch that widens K or V chooses among kernels for the wide tensors.
//    One that transposes V has a single kernel.
//
//===----------------------------------------------------------------------===//

#include "KernelEdits.h"
#include "KernelSet.h"
#include "Rewrites.h"
#include "fa3/Dialect/Attn/Analysis/Scale.h"
#include "fa3/Dialect/Attn/Analysis/Schedule.h"
#include "fa3/Dialect/Attn/Transforms/Passes.h"
#include "fa3/Support/Hopper.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/Support/SaveAndRestore.h"

#define DEBUG_TYPE "fa3-schedule"

namespace mlir::fa3 {
#define GEN_PASS_DEF_SCHEDULEPASS
#include "fa3/Dialect/Attn/Transforms/Passes.h.inc"
} // namespace mlir::fa3

using namespace mlir;
using namespace mlir::fa3;
using namespace mlir::fa3::attn;

/// A whole GH100 has so many, and every product fewer.
static constexpr int64_t kMostMultiprocessors = 144;

static linalg::TransposeOp createTranspose(IndexBuilder &b, Value x,
                                           ArrayRef<int64_t> order) {
  Value empty = tensor::EmptyOp::create(
      b, applyPermutation(tensor::getMixedSizes(b, b.getLoc(), x), order),
      getElementTypeOrSelf(x));
  return linalg::TransposeOp::create(b, x, empty, order);
}

namespace {
class ProgramBuilder {
public:
  /// `pinnedParts` is 0 to choose.
  ProgramBuilder(KernelOp kernel, KernelSet &kernels,
                 const ScheduleOptions &options, unsigned pinnedParts)
      : original(kernel), kernels(kernels), options(options),
        pinnedParts(pinnedParts), b(kernel.getLoc(), kernel.getContext()) {}

  /// Returns null if the kernel, which it may have changed, is the whole call.
  OwningOpRef<ProgramOp> build(Surveying surveying);

private:
  using Results = SmallVector<Value>;

  Results branch(Value condition, function_ref<Results()> ifSet,
                 function_ref<Results()> ifClear);
  Results chooseByScale(BlockArgument scale, ArrayRef<Schedule> schedules);
  Results choose(ArrayRef<Schedule> schedules);
  Results follow(const Schedule &schedule);
  /// Launches a copy of input `number` in 16 bits.
  Value widen(unsigned number);
  Results widenAndChoose();
  Results transposeAndLaunch(const Schedule &schedule);
  /// Launches the survey, and returns the lists.
  Results launchSurvey(bool isAlternative);
  /// `parts` is null for a kernel that does not split its keys.
  Results launch(const Schedule &schedule, OpFoldResult parts);

  KernelOp original;
  KernelSet &kernels;
  ScheduleOptions options;
  unsigned pinnedParts;
  IndexBuilder b;
  OwningOpRef<ProgramOp> program;
  /// The attention on the program's arguments, which is only analysed.
  AttentionOp sketch;
  Value multiprocessors;
  std::optional<MaskSurvey> survey;
  /// Those of the branch that is being built.
  Results inputs, lists;
  /// Whether that branch has tested the scale, and has replaced an input.
  bool hasFoldableScale = false, hasOwnInputs = false;
  /// Replaces `original` once all alternatives have been cloned from that.
  OwningOpRef<KernelOp> general;
};
} // namespace

ProgramBuilder::Results
ProgramBuilder::branch(Value condition, function_ref<Results()> ifSet,
                       function_ref<Results()> ifClear) {
  auto choice = scf::IfOp::create(b, program->getResultTypes(), condition,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(b, ifSet());
  b.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(b, ifClear());
  return choice.getResults();
}

ProgramBuilder::Results ProgramBuilder::launch(const Schedule &schedule,
                                               OpFoldResult parts) {
  bool isGeneral = !hasFoldableScale && !hasOwnInputs && !schedule.guard &&
                   (!parts || pinnedParts != 0);
  LDBG() << "a kernel with packsHeads=" << schedule.packsHeads
         << " tile=" << schedule.tile.queries << "x" << schedule.tile.keys
         << " splits=" << !parts.isNull();
  SmallVector<Value> outputs =
      parts ? createPartialResults(b, sketch, parts) : sketch.getDpsInits();
  OwningOpRef<KernelOp> kernel = original.clone();
  if (!lists.empty())
    takeLists(*kernel, ValueRange(lists).getTypes());
  AttentionOp attention =
      parts ? splitKernel(*kernel, ValueRange(outputs).getTypes())
            : getPlainAttention(*kernel);
  if (!lists.empty())
    attention->setAttr(kWholeIsFullAttrName, b.getUnitAttr());
  if (hasFoldableScale) {
    OpOperand &factor = *findFinalFactor(attention.getScore());
    IndexBuilder before(attention);
    factor.set(clampToFoldable(before, factor.get()));
  }
  if (schedule.kind == Schedule::Flushes && !parts)
    (*kernel)->setAttr(kPartKeysAttrName, b.getI64IntegerAttr(kMostKeysInSum));
  if (schedule.kind == Schedule::RoundsWeights)
    (*kernel)->setAttr(kByteWeightsAttrName, b.getUnitAttr());
  if (schedule.packsHeads)
    packHeads(attention, *findGroup(attention));
  if (auto [queries, keys] = schedule.tile; queries)
    (*kernel)->setAttr(kTileAttrName, b.getDenseI64ArrayAttr({queries, keys}));

  SymbolRefAttr callee;
  if (isGeneral) {
    callee =
        SymbolRefAttr::get(SymbolTable::getSymbolName(original->getParentOp()),
                           FlatSymbolRefAttr::get(original));
    general = std::move(kernel);
  } else {
    StringRef kind = schedule.tile.keys ? "_short"
                     : schedule.kind == Schedule::Flushes && !parts
                         ? "_flushing"
                     : schedule.kind == Schedule::RoundsWeights ? "_e4m3"
                     : schedule.hasFewRows()                    ? "_decode"
                     : schedule.packsHeads                      ? "_packed"
                     : schedule.kind == Schedule::SurveysMask   ? "_listed"
                     : schedule.tile.queries == kLongRows       ? "_long"
                                                                : "";
    kernel->setName(
        (original.getName() + kind + (parts ? "_split" : "")).str());
    callee = kernels.insert(std::move(kernel), /*isAlternative=*/true);
  }
  auto operands = llvm::to_vector(llvm::concat<Value>(inputs, lists));
  Results results =
      LaunchOp::create(b, ValueRange(outputs).getTypes(), callee, operands,
                       outputs, /*extents=*/ArrayAttr(), RecipeAttr())
          .getResults();
  if (!parts)
    return results;

  results = mergeParts(b, sketch, results);
  auto merge = results.front().getDefiningOp<MergeOp>();
  auto returned = llvm::map_to_vector(
      results, [&](Value x) { return x.getDefiningOp() == merge; });
  if (schedule.hasFewRows())
    merge->setAttr(kFewRowsAttrName, b.getUnitAttr());
  if (getPartKeys(original))
    merge->setAttr(kInOrderAttrName, b.getUnitAttr());
  LaunchOp merged = kernels.outline(merge, /*isAlternative=*/pinnedParts == 0);
  for (auto [result, isMerged, launched] :
       llvm::zip(results, returned, merged.getResults()))
    result = isMerged ? launched : result;
  return results;
}

ProgramBuilder::Results ProgramBuilder::launchSurvey(bool isAlternative) {
  auto fill =
      survey->buildZeros(b, sketch.getDomain()).getDefiningOp<linalg::FillOp>();
  Value zeros = kernels.outline(fill, isAlternative).getResult(0);
  OwningOpRef<KernelOp> kernel = original.clone();
  keepOnlySurvey(*kernel, zeros.getType());
  auto launch = LaunchOp::create(
      b, zeros.getType(), kernels.insert(std::move(kernel), isAlternative),
      program->getArguments(), zeros, /*extents=*/ArrayAttr(), RecipeAttr());
  launch->setAttr(KernelDialect::getUpdatesAttrName(), b.getI32IntegerAttr(1));
  return kernels
      .outline(MaskSurvey::list(b, launch.getResult(0), /*byRows=*/true),
               isAlternative)
      .getResults();
}

Value ProgramBuilder::widen(unsigned number) {
  auto transpose = [&](Value x, ArrayRef<int64_t> order) -> Value {
    return isIdentityPermutation(order)
               ? x
               : createTranspose(b, x, order)->getResult(0);
  };
  // The copy's tiles lie along the keys and the head.
  Domain domain = sketch.getDomain();
  OpOperand &input = sketch->getOpOperand(number);
  auto order =
      llvm::to_vector(llvm::seq<int64_t>(domain.getMap(input).getNumResults()));
  auto *keys = order.begin() + domain.getDim(input, domain.key);
  std::rotate(keys, keys + 1, order.end() - 1);
  Value narrow = transpose(input.get(), order);
  Value empty = tensor::EmptyOp::create(
      b, tensor::getMixedSizes(b, b.getLoc(), narrow), sketch.getWideType());
  auto copy = linalg::CopyOp::create(b, narrow, empty);
  copy->setAttr(KernelDialect::getByTmaAttrName(), b.getUnitAttr());
  return transpose(kernels.outline(copy, /*isAlternative=*/true).getResult(0),
                   invertPermutationVector(order));
}

ProgramBuilder::Results ProgramBuilder::widenAndChoose() {
  OwningOpRef<KernelOp> kernel = original.clone();
  OwningOpRef<AttentionOp> wide = sketch.clone();
  llvm::SaveAndRestore ownInputs(inputs);
  for (unsigned number : findWidened(sketch)) {
    auto argument =
        cast<BlockArgument>(getPlainAttention(*kernel)->getOperand(number));
    Value &input = inputs[argument.getArgNumber()];
    input = widen(number);
    argument.setType(input.getType());
    (*wide)->setOperand(number, input);
  }
  kernel->setType(b.getFunctionType(kernel->front().getArgumentTypes(),
                                    kernel->getResultTypes()));
  llvm::SaveAndRestore ownKernel(original, *kernel);
  llvm::SaveAndRestore ownSketch(sketch, *wide);
  llvm::SaveAndRestore widened(hasOwnInputs, true);
  llvm::SaveAndRestore unsplit(pinnedParts, 1U);
  // Calls with few rows, or too many keys, do not get here.
  SmallVector<Schedule> schedules = listSchedules(b, sketch, options);
  llvm::erase_if(schedules, [](const Schedule &x) {
    return x.guard &&
           (x.hasFewRows() || x.packsHeads || x.kind == Schedule::Flushes);
  });
  return choose(schedules);
}

ProgramBuilder::Results
ProgramBuilder::transposeAndLaunch(const Schedule &schedule) {
  OwningOpRef<KernelOp> kernel = original.clone();
  AttentionOp attention = getPlainAttention(*kernel);
  Domain domain = attention.getDomain();
  OpOperand &value = attention.getValueMutable();
  AffineMap map = domain.getMap(value);
  llvm::SaveAndRestore ownInputs(inputs);
  if (int64_t keys = domain.getDim(value, domain.key);
      keys + 1 != map.getNumResults()) {
    int64_t head = domain.getDim(value, domain.valueHead);
    auto order = llvm::filter_to_vector(
        llvm::seq<int64_t>(map.getNumResults()),
        [&](int64_t dim) { return dim != keys && dim != head; });
    order.append({head, keys});
    Value &input = inputs[cast<BlockArgument>(value.get()).getArgNumber()];
    linalg::TransposeOp transpose = createTranspose(b, input, order);
    transpose->setAttr(KernelDialect::getByTmaAttrName(), b.getUnitAttr());
    input = kernels.outline(transpose, /*isAlternative=*/true).getResult(0);
    transposeValue(*kernel, order);
  }
  llvm::SaveAndRestore ownKernel(original, *kernel);
  return launch(schedule, nullptr);
}

ProgramBuilder::Results ProgramBuilder::follow(const Schedule &schedule) {
  if (schedule.kind == Schedule::RoundsWeights)
    return transposeAndLaunch(schedule);
  if (schedule.kind == Schedule::Widens)
    return widenAndChoose();
  llvm::SaveAndRestore listed(lists,
                              schedule.kind == Schedule::SurveysMask
                                  ? launchSurvey(schedule.guard != nullptr)
                                  : Results());
  int64_t partKeys = getPartKeys(original);
  if (pinnedParts != 0)
    return launch(schedule, pinnedParts > 1 ? b.getIndexAttr(pinnedParts)
                                            : OpFoldResult());
  // Neither short nor long sequences have keys to split.
  if (schedule.tile.keys || schedule.tile.queries == kLongRows)
    return launch(schedule, nullptr);
  auto countParts = [&](Value multiprocessors) {
    if (partKeys)
      return countFixedParts(b, sketch, schedule.packsHeads, multiprocessors);
    Value fastest =
        chooseParts(b, sketch, schedule.packsHeads, multiprocessors);
    Value enough = b.max(fastest, countLeastParts(b, sketch));
    return schedule.kind == Schedule::Flushes
               ? b.select(b.less(1, fastest), enough, 1)
               : enough;
  };
  if (isOneInteger(countParts(b.index(kMostMultiprocessors))) &&
      isOneInteger(countParts(b.index(hopper::kMultiprocessors))))
    return launch(schedule, nullptr);
  Value parts = countParts(multiprocessors);
  return branch(
      b.less(1, parts), [&] { return launch(schedule, parts); },
      [&] { return launch(schedule, nullptr); });
}

ProgramBuilder::Results ProgramBuilder::choose(ArrayRef<Schedule> schedules) {
  const Schedule &first = schedules.front();
  if (!first.guard)
    return follow(first);
  return branch(
      first.guard, [&] { return follow(first); },
      [&] { return choose(schedules.drop_front()); });
}

ProgramBuilder::Results
ProgramBuilder::chooseByScale(BlockArgument scale,
                              ArrayRef<Schedule> schedules) {
  return branch(
      isFoldable(b, program->getArgument(scale.getArgNumber())),
      [&] {
        llvm::SaveAndRestore tested(hasFoldableScale, true);
        return choose(schedules);
      },
      [&] {
        // Such a scale is rare, and gets no kernel for speed alone.
        return choose(llvm::filter_to_vector(schedules, [](const Schedule &x) {
          return !x.guard || x.kind == Schedule::Flushes;
        }));
      });
}

OwningOpRef<ProgramOp> ProgramBuilder::build(Surveying surveying) {
  AttentionOp attention = getPlainAttention(original);
  if (StringRef obstacle = explainUnsplittable(attention); !obstacle.empty()) {
    if (pinnedParts > 1)
      emitRemark(attention.getLoc(), "keys not split: ") << obstacle;
    pinnedParts = 1;
  }
  if (options.isBatchInvariant) {
    int64_t partKeys = pinnedParts > 1 ? 0 : choosePartKeys(attention);
    original->setAttr(kPartKeysAttrName, b.getI64IntegerAttr(partKeys));
    pinnedParts = std::max<unsigned>(pinnedParts, partKeys == 0);
  }
  StringRef module = SymbolTable::getSymbolName(original->getParentOp());
  program = ProgramOp::create(b, (module + "_call").str(),
                              original.getFunctionType());
  b.setInsertionPointToStart(&program->front());
  inputs =
      ValueRange(program->getArguments()).drop_back(program->getNumResults());
  IRMapping arguments;
  arguments.map(original.getArguments(), program->getArguments());
  for (auto concat : original.getOps<tensor::ConcatOp>())
    b.clone(*concat, arguments);
  sketch = cast<AttentionOp>(b.clone(*attention, arguments));
  multiprocessors = MultiprocessorsOp::create(b);
  SmallVector<Schedule> schedules = listSchedules(b, sketch, options);
  if (options.byteWeights && llvm::none_of(schedules, [](const Schedule &x) {
        return x.kind == Schedule::RoundsWeights;
      })) {
    StringRef obstacle = explainWideWeights(attention, options);
    emitRemark(attention.getLoc(), "weights not rounded to 8 bits: ")
        << (obstacle.empty() ? "its static sizes rule that out" : obstacle);
  }
  survey = MaskSurvey::plan(attention, surveying);
  if (Value pays =
          survey ? survey->buildGuard(b, sketch.getDomain()) : b.boolean(false);
      !matchPattern(pays, m_Zero())) {
    if (matchPattern(pays, m_One()))
      schedules.clear();
    schedules.insert(schedules.begin(), {schedules.empty() ? Value() : pays,
                                         /*packsHeads=*/false,
                                         {},
                                         Schedule::SurveysMask});
  }
  OpOperand *factor = findFinalFactor(attention.getScore());
  auto scale = factor ? dyn_cast<BlockArgument>(factor->get()) : nullptr;
  Results results = scale && !options.pinsTileRows
                        ? chooseByScale(scale, schedules)
                        : choose(schedules);
  ReturnOp::create(b, results);
  sketch.erase();

  assert(general && "the last branch launches the kernel for all sizes");
  original->getBlock()->push_back(general.release());
  original.erase();
  if (pinnedParts <= 1 && schedules.back().kind != Schedule::SurveysMask &&
      results.front().getDefiningOp<LaunchOp>())
    return nullptr;
  IRRewriter rewriter(b.getContext());
  (void)runRegionDCE(rewriter, program->getBody());
  return std::move(program);
}

namespace {
struct ScheduleCalls : fa3::impl::SchedulePassBase<ScheduleCalls> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp root = getOperation();
    if (failed(verifyParts(root.getLoc(), keySplits)))
      return signalPassFailure();
    if (packHeads != "auto" && packHeads != "true" && packHeads != "false") {
      emitError(root.getLoc(), "pack-heads must be auto, true or false, not '")
          << packHeads << "'";
      return signalPassFailure();
    }
    FailureOr<Surveying> surveying = parseSurveying(surveyMasks, root.getLoc());
    if (failed(surveying))
      return signalPassFailure();
    ScheduleOptions options{std::nullopt,   blockM != 0,    blockN != 0,
                            keySplits != 0, batchInvariant, fp8Weights};
    if (packHeads != "auto" || batchInvariant)
      options.packHeads = packHeads != "false";

    // A kernel that a program launches has been scheduled.
    llvm::MapVector<Attribute, SmallVector<LaunchOp>> launches;
    DenseSet<Attribute> scheduled;
    root.walk([&](LaunchOp launch) {
      if (SymbolTable::getNearestSymbolTable(launch) != root)
        return;
      if (launch->getParentOfType<ProgramOp>())
        scheduled.insert(launch.getKernel());
      else
        launches[launch.getKernel()].push_back(launch);
    });
    KernelSet kernels(root);
    for (const auto &[callee, calls] : launches) {
      auto kernel = dyn_cast_if_present<KernelOp>(
          SymbolTable::lookupSymbolIn(root, cast<SymbolRefAttr>(callee)));
      if (!kernel || scheduled.contains(callee) || !getPlainAttention(kernel))
        continue;
      OwningOpRef<ProgramOp> program =
          ProgramBuilder(kernel, kernels, options, keySplits).build(*surveying);
      if (!program)
        continue;
      auto name =
          FlatSymbolRefAttr::get(kernels.symbols.insert(program.release()));
      for (LaunchOp launch : calls)
        launch.setKernelAttr(name);
    }
  }
};
} // namespace
