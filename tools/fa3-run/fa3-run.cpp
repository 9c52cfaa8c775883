//===- fa3-run.cpp --------------------------------------------------------===//
//
// Compiles a function and runs it, on the interpreter or the GPU.
//
//===----------------------------------------------------------------------===//

#include "../Tools.h"
#include "Npy.h"
#include "RandomInput.h"
#include "Stages.h"
#include "fa3/Interpreter/Runner.h"
#include "fa3/Pipeline.h"
#include "fa3/Support/OutputFiles.h"
#include "fa3/Timeline/Timeline.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

#include <set>

using namespace mlir;
using namespace mlir::fa3;
namespace cl = llvm::cl;

namespace {
enum class Device { Cpu, Gpu };

struct Flags {
  cl::OptionCategory category{"fa3-run options"};
  cl::opt<std::string> file{cl::Positional, cl::Required,
                            cl::desc("<file.mlir>"), cl::cat(category)};
  cl::opt<std::string> entry{
      "entry", cl::value_desc("name"),
      cl::desc("The function to run, if several are public"),
      cl::cat(category)};
  cl::opt<Device> device{
      "device", cl::desc("Where kernels run"), cl::init(Device::Cpu),
      cl::values(
          clEnumValN(Device::Cpu, "cpu", "On the interpreter (the default)"),
          clEnumValN(Device::Gpu, "gpu", "On the first GPU")),
      cl::cat(category)};
  cl::list<std::string> inputs{
      "input", cl::value_desc("file.npy|random[:shape]"),
      cl::desc("The next argument"), cl::cat(category)};
  cl::opt<bool> randomInputs{
      "random-inputs",
      cl::desc("Make the arguments that have no --input random"),
      cl::cat(category)};
  cl::list<std::string> outputs{"output", cl::value_desc("file.npy"),
                                cl::desc("Where the next result goes"),
                                cl::cat(category)};
  cl::list<std::string> traces{
      "trace", cl::value_desc("file.html|file.json"),
      cl::desc("Where a timeline of one block's roles goes"),
      cl::cat(category)};
  cl::opt<std::string> pipeline{
      "fa3-pipeline", cl::ValueOptional, cl::value_desc("options"),
      cl::desc("The pipeline's options, as for fa3-opt"), cl::cat(category)};
  cl::opt<bool> noCompile{"no-compile", cl::desc("Run the IR as it stands"),
                          cl::cat(category)};
  cl::opt<uint64_t> seed{
      "seed", cl::desc("Seeds the random inputs and the first schedule"),
      cl::init(0), cl::cat(category)};
  cl::opt<unsigned> schedules{
      "schedules", cl::desc("How many schedules the interpreter tries"),
      cl::init(1), cl::cat(category)};
  cl::opt<unsigned> residentBlocks{
      "resident-blocks",
      cl::desc("How many blocks the interpreter's device runs at once"),
      cl::init(InterpreterOptions().residentBlocks), cl::cat(category)};
  cl::opt<bool> compareStages{
      "compare-stages",
      cl::desc("Compare the result after each pass with the input program's"),
      cl::cat(category)};
  cl::opt<double> tolerance{
      "tolerance",
      cl::desc("The difference that --compare-stages accepts, relative to the "
               "largest element"),
      cl::cat(category)};
};

class Session {
public:
  explicit Session(const Flags &flags) : flags(flags) {}

  LogicalResult run(ModuleOp module);

private:
  LogicalResult readArguments(func::FuncOp function);
  LogicalResult compile(ModuleOp module, std::vector<Stage> &stages) const;
  FailureOr<SmallVector<Array>> execute(ModuleOp module, Device device);
  LogicalResult compare(ModuleOp input, ArrayRef<Stage> stages,
                        ModuleOp compiled);
  LogicalResult write(ArrayRef<Array> results) const;

  const Flags &flags;
  Runner runner;
  SmallVector<Array> arguments;
  /// Of the last execution.
  std::vector<timeline::Recording> recordings;
  /// The modules whose kernels it interpreted.
  DenseSet<StringAttr> launched;
};
} // namespace

static LogicalResult fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "fa3-run") << message << "\n";
  return failure();
}

LogicalResult Session::readArguments(func::FuncOp function) {
  size_t given = flags.inputs.size(), needed = function.getNumArguments();
  if (given > needed || (given < needed && !flags.randomInputs))
    return fail(
        llvm::formatv("@{0} needs {1} --input, one for each argument, not {2}",
                      function.getName(), needed, given));
  std::mt19937_64 random(flags.seed);
  for (auto [number, type] : llvm::enumerate(function.getArgumentTypes())) {
    StringRef source =
        number < given ? StringRef(flags.inputs[number]) : "random";
    auto [head, shape] = source.split(':');
    llvm::Expected<Array> argument = head == "random"
                                         ? makeRandomInput(type, shape, random)
                                         : readNpy(source, type);
    if (!argument)
      return fail(llvm::formatv("cannot use '{0}' as argument {1}: {2}", source,
                                number, toString(argument.takeError())));
    arguments.push_back(std::move(*argument));
  }
  return success();
}

LogicalResult Session::compile(ModuleOp module,
                               std::vector<Stage> &stages) const {
  PipelineOptions options;
  if (flags.device == Device::Cpu)
    options.stopAt = Level::Mbarrier;
  options.trace = !flags.traces.empty();
  if (failed(options.parseFromString(flags.pipeline)))
    return fail("cannot read --fa3-pipeline=" + flags.pipeline);
  auto manager = PassManager::on<ModuleOp>(module.getContext());
  buildPipeline(manager, options);
  if (flags.compareStages)
    recordStages(manager, module, stages);
  return manager.run(module);
}

FailureOr<SmallVector<Array>> Session::execute(ModuleOp module, Device device) {
  func::FuncOp function = *findEntry(module, flags.entry);
  auto record = [&](StringRef kernel, TraceAttr trace, ArrayRef<Stamp> stamps) {
    recordings.push_back({kernel.str(), trace, stamps, device == Device::Cpu});
  };
  auto note = [&](LaunchOp launch) {
    launched.insert(launch.getKernel().getRootReference());
    return success();
  };
  launched.clear();
  recordings.clear();
  if (device == Device::Gpu)
    return runner.run(function, arguments, getGpuExecutor(record));
  FailureOr<SmallVector<Array>> results = failure();
  for (unsigned schedule : llvm::seq<unsigned>(flags.schedules)) {
    recordings.clear();
    results = runner.run(function, arguments,
                         getCpuExecutor({flags.seed + schedule,
                                         flags.residentBlocks, record, note}));
    if (failed(results))
      break;
  }
  return results;
}

LogicalResult Session::compare(ModuleOp input, ArrayRef<Stage> stages,
                               ModuleOp compiled) {
  FailureOr<SmallVector<Array>> expected = execute(input, Device::Cpu);
  if (failed(expected))
    return fail("the input program does not run");
  double tolerance = flags.tolerance.getNumOccurrences()
                         ? flags.tolerance
                         : getDefaultTolerance(*stages.back().module);
  ModuleOp last = input;
  FailureOr<SmallVector<Array>> actual = expected;
  auto check = [&](StringRef pass, ModuleOp module, Device device) {
    // Most passes leave most of a program's kernels as they were.
    if (device == Device::Gpu || !OperationEquivalence::isEquivalentTo(
                                     std::exchange(last, module), module,
                                     OperationEquivalence::IgnoreLocations))
      actual = execute(module, device);
    if (failed(actual))
      return fail("the program first stops running after " + pass);
    double difference = measureDifference(*expected, *actual);
    llvm::outs() << llvm::formatv("{0,-24} {1:e1}\n", pass, difference);
    llvm::outs().flush();
    if (difference <= tolerance)
      return success();
    return fail(
        llvm::formatv("{0} is the first to change the result: by {1:e1} of its "
                      "largest element, where {2:e1} is allowed",
                      pass, difference, tolerance));
  };
  // A pass on a kernel that these inputs do not take changes nothing.
  for (const Stage &stage : stages)
    if ((!stage.kernel || launched.contains(stage.kernel)) &&
        failed(check(stage.pass, *stage.module, Device::Cpu)))
      return failure();
  return flags.device == Device::Gpu ? check("the GPU", compiled, Device::Gpu)
                                     : success();
}

LogicalResult Session::write(ArrayRef<Array> results) const {
  OutputFiles files;
  for (auto [result, path] : llvm::zip(results, flags.outputs))
    files.add(path,
              [&result = result](raw_ostream &os) { writeNpy(os, result); });
  if (!flags.traces.empty()) {
    llvm::Expected<timeline::Timeline> decoded = timeline::decode(recordings);
    if (!decoded)
      return fail(toString(decoded.takeError()));
    for (const std::string &warning : decoded->warnings)
      llvm::WithColor::warning(llvm::errs(), "fa3-run") << warning << "\n";
    for (StringRef path : flags.traces)
      files.add(path, [&](raw_ostream &os) {
        timeline::write(os, *decoded, *timeline::chooseFormat(path));
      });
  }
  if (llvm::Error error = files.commit())
    return fail(toString(std::move(error)));
  return success();
}

LogicalResult Session::run(ModuleOp module) {
  FailureOr<func::FuncOp> function = findEntry(module, flags.entry);
  if (failed(function) || failed(keepOnly(module, *function)) ||
      failed(verifyRunnable(*function)) || failed(readArguments(*function)))
    return failure();
  if (!flags.outputs.empty() &&
      flags.outputs.size() != function->getNumResults())
    return fail(llvm::formatv(
        "@{0} needs {1} --output, one for each result, not {2}",
        function->getName(), function->getNumResults(), flags.outputs.size()));

  OwningOpRef<ModuleOp> compiled = module.clone();
  std::vector<Stage> stages;
  if (!flags.noCompile && failed(compile(*compiled, stages)))
    return failure();
  if (flags.device == Device::Gpu &&
      !compiled->walk([](LaunchOp) { return WalkResult::interrupt(); })
           .wasInterrupted())
    return fail("nothing would run on the GPU, as no attention was compiled; "
                "--device cpu runs it all on the host");
  if (flags.compareStages && failed(compare(module, stages, *compiled)))
    return failure();
  if (flags.compareStages && flags.outputs.empty() && flags.traces.empty())
    return success();

  FailureOr<SmallVector<Array>> results = execute(*compiled, flags.device);
  if (failed(results))
    return failure();
  if (flags.outputs.empty())
    for (auto [number, result] : llvm::enumerate(*results))
      llvm::outs() << "result " << number << ": " << result.getType()
                   << ", not saved\n";
  return write(*results);
}

static LogicalResult verifyFlags(const Flags &flags) {
  if (flags.schedules == 0 || flags.residentBlocks == 0)
    return fail("--schedules and --resident-blocks must be at least 1");
  if (flags.noCompile &&
      (flags.compareStages || flags.pipeline.getNumOccurrences()))
    return fail("--no-compile runs no pass, so --compare-stages and "
                "--fa3-pipeline cannot go with it");
  if (flags.tolerance.getNumOccurrences() && !flags.compareStages)
    return fail("--tolerance goes with --compare-stages");
  if (flags.device == Device::Gpu && !flags.compareStages &&
      (flags.schedules.getNumOccurrences() ||
       flags.residentBlocks.getNumOccurrences()))
    return fail("--schedules and --resident-blocks are for the interpreter");
  if (std::set(flags.outputs.begin(), flags.outputs.end()).size() !=
      flags.outputs.size())
    return fail("two results cannot go to one --output");
  for (const std::string &path : flags.traces)
    if (!timeline::chooseFormat(path) ||
        llvm::is_contained(flags.outputs, path))
      return fail(
          "--trace needs a file of its own that ends in .html or .json, not '" +
          path + "'");
  return success();
}

static LogicalResult run(const Flags &flags, DialectRegistry &registry) {
  if (failed(verifyFlags(flags)))
    return failure();
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(flags.file, &error);
  if (!file)
    return fail(error);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(file), SMLoc());

  registerDialects(registry);
  registerRunnerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  return module ? Session(flags).run(*module) : failure();
}

int fa3::runRunner(int argc, char **argv, DialectRegistry &registry) {
  llvm::InitLLVM init(argc, argv);
  prepareCommandLine();
  Flags flags;
  cl::ParseCommandLineOptions(
      argc, argv,
      "Compiles a function's attention, and runs it on the CPU or a GPU.\n\n"
      "  fa3-run attention.mlir --device gpu --input q.npy --input k.npy \\\n"
      "    --input v.npy --output o.npy\n");
  return succeeded(run(flags, registry)) ? EXIT_SUCCESS : EXIT_FAILURE;
}
