#include "partitioner/observations.h"

#include "cost_models/calibration/benchmark_report.h"
#include "cost_models/calibration/measurement_table.h"
#include "cost_models/calibration/report_devices.h"
#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "formats/context.h"
#include "formats/model_io.h"
#include "hardware/profile.h"
#include "partitioner/problem/extraction.h"
#include "partitioner/search/baselines.h"
#include "support/files.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

using namespace mlir;

namespace tac {
namespace {

/// One kernel's time is less regular than a model's, and a model has many of them.
constexpr double opNoise = 0.5;

/// A model that measurements refer to.
class MeasuredModel {
public:
  static absl::StatusOr<std::unique_ptr<MeasuredModel>>
  load(const std::string &path, ArrayRef<Target> targets, const ModelCheck &check) {
    auto model = std::make_unique<MeasuredModel>();
    model->name = std::filesystem::path(path).stem();
    model->targets = targets;
    TAC_ASSIGN_OR_RETURN(model->bytes, mapFile(path));
    if (check)
      TAC_RETURN_IF_ERROR(check(model->bytes->getBuffer(), path));
    TAC_ASSIGN_OR_RETURN(model->module,
                         readModule(model->bytes->getBuffer(), path, model->context.get()));
    model->facts = std::make_unique<ModelFacts>(*model->module);
    model->sites = findSites(*model->facts, defaultTripCount);
    return model;
  }

  /// One inference: the primary graph, and the bodies that it runs.
  absl::StatusOr<Observation> whole(int device) const {
    const search::Problem problem = extractProblem(*facts, sites, targets);
    const std::vector<func::FuncOp> reached =
        facts->calls().reachableFrom(facts->calls().functions().front());
    Observation observation = blank(device, text("whole {0} models", precisionName()));
    bool isOffloaded = device == search::host;
    for (const auto [site, graph] : llvm::zip(sites, problem.graphs)) {
      if (!llvm::is_contained(reached, site.block->getParent()->getParentOfType<func::FuncOp>()))
        continue;
      TAC_ASSIGN_OR_RETURN(const search::Topology topology, search::Topology::of(graph));
      const uint32_t pieces =
          device == search::host ? 0 : problem.devices[device].delegateMaxPartitions;
      for (const search::Partition &partition :
           search::DelegateRun(problem, topology, device).withLargest(pieces)) {
        const auto ops = llvm::map_to_vector(partition.ops, [&](int op) { return site.ops[op]; });
        addKernels(observation, partition.device, ops, site.runs);
        addHandover(observation, partition.device, ops, site.runs);
        isOffloaded |= partition.device == device;
      }
    }
    if (!isOffloaded)
      return invalid("by the profile, the delegate of {0} takes no op of {1}",
                     targets[device].device.name(), quote(name));
    return observation;
  }

  absl::StatusOr<Observation> someOps(int device, size_t first, size_t last) const {
    const ArrayRef<Operation *> ops = sites.front().ops;
    if (last >= ops.size())
      return invalid("there is no op {0}: {1} has {2}", last, quote(name),
                     counted(ops.size(), "op"));
    return kernels(device, ops.slice(first, last - first + 1));
  }

  /// Each operator's row is one observation of the host. The rows of delegates make one
  /// observation for each device, of all the ops that it ran.
  absl::Status addReport(std::vector<TimedNode> rows, const v1::Profile &profile,
                         StringRef accelerator, std::vector<Observation> &observations) const {
    const bool hasHexagon =
        llvm::any_of(rows, [](const TimedNode &row) { return row.device == DeviceKind::Dsp; });
    DenseSet<Operation *> timed;
    std::map<int, std::vector<Operation *>> operators;
    std::vector<TimedNode> kept;
    for (TimedNode &row : rows) {
      if (!operators.contains(row.subgraph))
        operators[row.subgraph] = operatorsOf(row.subgraph);
      TAC_ASSIGN_OR_RETURN(Operation * op, identify(row, operators[row.subgraph]));
      // With its own profiling on, the Hexagon delegate adds a row in cycles for each of its ops.
      if (op && hasHexagon && !isBuiltinName(row.type) && !isCustom(op))
        continue;
      kept.push_back(row);
      if (!op)
        continue;
      timed.insert(op);
      // The time of a control-flow op is that of its bodies.
      if (row.usPerCall > 0 && !facts->isConstant(op) && !isControlFlow(payloadOf(op)))
        observations.emplace_back(kernels(search::host, op)).measuredUs = row.usPerCall;
    }

    TAC_ASSIGN_OR_RETURN(const auto times, delegatedTimes(kept, profile, accelerator));
    TAC_ASSIGN_OR_RETURN(auto opsByDevice, delegatedOps(times, timed));
    for (const DelegatedTime &time : times) {
      const std::vector<Operation *> &ops = opsByDevice[time.device];
      if (time.microseconds <= 0 || ops.empty())
        continue;
      Observation &delegated =
          observations.emplace_back(blank(time.device, "delegated parts of models"));
      delegated.measuredUs = time.microseconds;
      addKernels(delegated, time.device, ops, 1);
      if (time.includesTransfers)
        addHandover(delegated, time.device, ops, 1);
    }
    return absl::OkStatus();
  }

private:
  static bool isCustom(Operation *op) { return opType(payloadOf(op)).starts_with("custom"); }

  /// Such as "CONV_2D", perhaps with a description after a slash.
  static bool isBuiltinName(StringRef type) {
    return llvm::none_of(type.split('/').first, llvm::isLower);
  }

  /// The operator that a row times, or null if the row is a delegate's. Corrects the row's kind
  /// where only the model shows it.
  absl::StatusOr<Operation *> identify(TimedNode &row, ArrayRef<Operation *> operators) const {
    const bool isInModel = row.index && *row.index < operators.size();
    // The Flex delegate numbers its kernels as the model does its operators.
    if (row.kind == TimedNode::Kind::DelegateKernel && isInModel &&
        opType(payloadOf(operators[*row.index])) == "custom:Flex" + row.type) {
      row.kind = TimedNode::Kind::Operator;
      return operators[*row.index];
    }
    // A delegate's nodes are numbered after the model's operators.
    if (row.kind == TimedNode::Kind::Operator && row.index && !isInModel &&
        !isBuiltinName(row.type)) {
      row.kind = TimedNode::Kind::DelegateNode;
      row.device = deviceKindOfDelegate(row.type);
    }
    if (row.kind != TimedNode::Kind::Operator)
      return nullptr;
    if (Operation *op = find(operators, row))
      return op;
    return invalid("{0} has no {1} operator that writes {2}; is it the model that was timed?",
                   quote(name), printable(row.type), quote(row.outputs));
  }

  /// Shares the ops that have no row of their own among the delegates. A report does not list a
  /// delegate's ops, so where several ran, the profile's rules decide what each accelerator took.
  absl::StatusOr<std::map<int, std::vector<Operation *>>>
  delegatedOps(ArrayRef<DelegatedTime> times, const DenseSet<Operation *> &timed) const {
    const Site &site = sites.front();
    const auto refuse = [&](const std::string &cause) {
      return invalid("several delegates ran, and their ops cannot be told apart: by the profile, "
                     "{0}. Time one delegate at a time, with --use_xnnpack=false",
                     cause);
    };
    DenseMap<Operation *, int> deviceOf;
    if (times.size() > 1) {
      const search::Problem problem = extractProblem(*facts, sites, targets);
      TAC_ASSIGN_OR_RETURN(const auto topology, search::Topology::of(problem.graphs.front()));
      for (const DelegatedTime &time : times) {
        if (time.device == search::host)
          continue;
        const search::DelegateRun run(problem, topology, time.device);
        for (const search::Partition &partition : run.pieces().take_front(time.partitions))
          for (const int op : partition.ops)
            if (!deviceOf.try_emplace(site.ops[op], time.device).second)
              return refuse(text("two of them take op {0}", op));
      }
    }
    std::map<int, std::vector<Operation *>> ops;
    for (Operation *op : site.ops)
      if (!timed.contains(op) && !times.empty())
        ops[deviceOf.lookup_or(op, times.size() == 1 ? times.front().device : search::host)]
            .push_back(op);
    for (const DelegatedTime &time : times)
      if (times.size() > 1 && !ops.contains(time.device))
        return refuse(text("no op is left for {0}", targets[time.device].device.name()));
    return ops;
  }

  Observation blank(int device, std::string subject) const {
    return {.device = device, .name = name, .family = name, .subject = std::move(subject)};
  }

  Observation kernels(int device, ArrayRef<Operation *> ops) const {
    Observation observation = blank(device, "single ops");
    observation.noise = opNoise;
    addKernels(observation, device, ops, 1);
    return observation;
  }

  /// That of most of the arithmetic.
  StringRef precisionName() const {
    std::array<double, v1::Precision_ARRAYSIZE> flops{};
    for (Operation *op : sites.front().ops) {
      const Work work = workOf(facts->view(op));
      flops[work.precision] += work.flops;
    }
    constexpr std::array<StringRef, v1::Precision_ARRAYSIZE> names = {"float",  "float",  "8-bit",
                                                                      "16-bit", "hybrid", "8-bit"};
    return names[llvm::max_element(flops) - flops.begin()];
  }

  static Terms times(Terms amounts, double runs) {
    for (double &amount : amounts)
      amount *= runs;
    return amounts;
  }

  void addKernels(Observation &observation, int device, ArrayRef<Operation *> ops,
                  double runs) const {
    const DenseSet<Operation *> together(ops.begin(), ops.end());
    for (Operation *op : ops) {
      const OpView view = facts->view(op);
      const TensorFacts *fused = device == search::host ? nullptr : fusedOperand(view);
      const bool joins = fused && together.contains(fused->value.getDefiningOp());
      for (KernelUse &use : targets[device].model.usesFor(view, joins)) {
        use.amounts = times(use.amounts, runs);
        observation.addKernel(device, use);
      }
    }
  }

  void addHandover(Observation &observation, int device, ArrayRef<Operation *> ops,
                   double runs) const {
    if (device == search::host)
      return;
    observation.addHandover(device, {runs, 0, 0, 0, 0});
    const DenseSet<Operation *> together(ops.begin(), ops.end());
    DenseSet<Value> uploaded;
    for (Operation *op : ops) {
      const OpView view = facts->view(op);
      for (const TensorFacts *input : view.inputs)
        if (!input->constant && !input->variable &&
            !together.contains(input->value.getDefiningOp()) &&
            uploaded.insert(input->value).second)
          observation.addHandover(device, times(uploadAmounts(input->bytes()), runs));
      for (const TensorFacts *output : view.outputs)
        if (llvm::any_of(facts->usersOf(output->value),
                         [&](Operation *user) { return !together.contains(user); }))
          observation.addHandover(device, times(downloadAmounts(output->bytes()), runs));
    }
  }

  std::vector<Operation *> operatorsOf(int subgraph) const {
    std::vector<Operation *> operators;
    const ArrayRef<func::FuncOp> functions = facts->calls().functions();
    if (subgraph >= 0 && std::cmp_less(subgraph, functions.size()))
      for (Operation &op : bodyOps(func::FuncOp(functions[subgraph]).front()))
        if (!isLiteral(&op))
          operators.push_back(&op);
    return operators;
  }

  static Operation *find(ArrayRef<Operation *> operators, const TimedNode &node) {
    const auto writesIt = [&](Operation *op) {
      std::string first =
          payloadOf(op)->getNumResults() == 0 ? "" : tensorName(op->getResult(0)).str();
      // A report's CSV has tabs for the commas of a name.
      const StringRef stem = StringRef(first).split(',').first;
      StringRef listed = node.outputs;
      return listed.consume_front("[") && listed.consume_front(stem) &&
             (stem.empty() || listed.find_first_of("],\t") == 0);
    };
    if (node.index)
      operators = *node.index < operators.size() ? operators.slice(*node.index, 1)
                                                 : ArrayRef<Operation *>();
    const auto *found = llvm::find_if(operators, writesIt);
    return found == operators.end() ? nullptr : *found;
  }

  std::string name;
  ArrayRef<Target> targets;
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  std::unique_ptr<MLIRContext> context = makeContext();
  OwningOpRef<ModuleOp> module;
  std::unique_ptr<ModelFacts> facts;
  std::vector<Site> sites;
};

class ObservationReader {
public:
  ObservationReader(const v1::Profile &profile, const ModelCheck &check)
      : check(check), profile(profile),
        targets(profile.devices().begin(), profile.devices().end()) {}

  absl::Status read(const MeasurementFile &file) {
    TAC_ASSIGN_OR_RETURN(const std::string contents, readTextFile(file.path));
    if (isBenchmarkReport(contents)) {
      TAC_ASSIGN_OR_RETURN(const auto nodes, parseBenchmarkReport(contents, file.path));
      return at(inFile(file.path), addReport(file, nodes));
    }
    TAC_ASSIGN_OR_RETURN(const auto rows, parseMeasurementTable(contents, file.path));
    for (const Measurement &row : rows)
      TAC_RETURN_IF_ERROR(
          at(row.place, addRow(row, std::filesystem::path(file.path).parent_path())));
    return absl::OkStatus();
  }

  std::vector<Observation> observations;

private:
  /// Only the last model is kept, because a table's rows come model by model.
  absl::Status use(const std::string &path) {
    if (std::exchange(modelPath, path) != path) {
      TAC_ASSIGN_OR_RETURN(model, MeasuredModel::load(path, targets, check));
    }
    return absl::OkStatus();
  }

  absl::Status addReport(const MeasurementFile &file, ArrayRef<TimedNode> nodes) {
    if (file.model.empty())
      return invalid("a report of benchmark_model needs --model, the model that was timed");
    TAC_RETURN_IF_ERROR(use(file.model));
    return model->addReport(nodes, profile, file.device, observations);
  }

  absl::Status addRow(const Measurement &row, const std::filesystem::path &folder) {
    TAC_ASSIGN_OR_RETURN(const int device, findDeviceIndex(profile, row.device));
    std::error_code ignored;
    const bool isBesideTable = std::filesystem::exists(folder / row.model, ignored);
    TAC_RETURN_IF_ERROR(use(isBesideTable ? (folder / row.model).string() : row.model));
    TAC_ASSIGN_OR_RETURN(Observation observation,
                         row.ops ? model->someOps(device, row.ops->first, row.ops->second)
                                 : model->whole(device));
    observation.measuredUs = row.latencyUs;
    if (!row.family.empty())
      observation.family = row.family;
    observations.push_back(std::move(observation));
    return absl::OkStatus();
  }

  const ModelCheck &check;
  const v1::Profile &profile;
  std::vector<Target> targets;
  std::string modelPath;
  std::unique_ptr<MeasuredModel> model;
};

} // namespace

absl::StatusOr<std::vector<Observation>> readObservations(const v1::Profile &profile,
                                                          ArrayRef<MeasurementFile> files,
                                                          const ModelCheck &check) {
  ObservationReader reader(profile, check);
  for (const MeasurementFile &file : files)
    TAC_RETURN_IF_ERROR(reader.read(file));
  if (reader.observations.empty())
    return invalid("the files hold no time above zero");
  for (const Observation &observation : reader.observations)
    if (const v1::Device &device = profile.devices(observation.device); !device.op_costs().empty())
      return invalid("{0} of {1} has op_costs, which cannot be fitted; start from another profile",
                     device.name(), quote(profile.name()));
  return std::move(reader.observations);
}

} // namespace tac
