#include "device/tuner.h"

#include "partitioner/problem/measured_costs.h"
#include "support/proto_io.h"
#include "support/text.h"

namespace tac::device {
namespace {

using Measured = v1::Measurements;

template <typename Visit>
void forEachOp(const v1::Problem &problem, Visit visit) {
  for (const auto [graph, own] : llvm::enumerate(problem.graphs()))
    for (const auto [index, op] : llvm::enumerate(own.ops()))
      visit(OpId(graph, index), op);
}

Measured::Op &addOp(Measured::Device &device, OpId id) {
  Measured::Op &op = *device.add_ops();
  op.set_graph(id.first);
  op.set_op(id.second);
  return op;
}

std::set<OpId> opsOn(const v1::Plan &plan, llvm::StringRef device) {
  std::set<OpId> ops;
  for (const auto [index, graph] : llvm::enumerate(plan.graphs()))
    for (const v1::Plan::Partition &partition : graph.partitions())
      for (const uint32_t op : partition.ops())
        if (partition.device() == device)
          ops.emplace(index, op);
  return ops;
}

bool samePlacement(const v1::Plan &a, const v1::Plan &b, const Measured &measured) {
  return llvm::all_of(measured.devices(), [&](const Measured::Device &device) {
    return opsOn(a, device.name()) == opsOn(b, device.name());
  });
}

/// Makes every device but one seem slower, so that an op leaves that one only for a clear gain.
Measured favouring(Measured measured, const std::string &favourite, double margin) {
  for (Measured::Device &device : *measured.mutable_devices()) {
    if (device.has_launch_us())
      device.set_launch_us(device.launch_us() * margin * margin);
    for (Measured::Op &op : *device.mutable_ops())
      if (op.has_us() && device.name() != favourite)
        op.set_us(op.us() * margin);
  }
  return measured;
}

/// A sign test over the rounds, at two standard deviations.
bool isClearlyFaster(const Trial &a, const Trial &b) {
  double wins = 0;
  for (const auto [own, other] : llvm::zip(a.timesUs, b.timesUs))
    wins += own < other;
  const auto rounds = static_cast<double>(a.timesUs.size());
  return wins >= (rounds / 2) + std::sqrt(rounds);
}

/// The fastest plan. One that mixes devices must beat the simple plans by more than chance.
Entrant &winnerOf(std::vector<Entrant> &entrants) {
  const auto fastest = [&](bool onlySimple) -> Entrant & {
    return *std::ranges::min_element(entrants, {}, [&](const Entrant &entrant) {
      return std::tuple(!entrant.plan, onlySimple && !entrant.isSimple,
                        entrant.trial.quantileUs(0.5));
    });
  };
  return isClearlyFaster(fastest(false).trial, fastest(true).trial) ? fastest(false)
                                                                    : fastest(true);
}

} // namespace

Tuner::Tuner(Lab &lab, std::string original, v1::PartitionOptions options, TunerHooks hooks,
             Measured resumed, double budgetSeconds)
    : lab(lab), original(std::move(original)), options(std::move(options)), hooks(std::move(hooks)),
      measured(std::move(resumed)), budgetSeconds(budgetSeconds) {}

double Tuner::secondsLeft() const {
  return budgetSeconds -
         std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

absl::Status Tuner::checkpoint() const {
  return hooks.checkpoint ? hooks.checkpoint(measured) : absl::OkStatus();
}

absl::Status Tuner::readProblem() {
  const bool isNew = measured.devices().empty();
  if (!isNew) {
    // This checks what was resumed against the model.
    v1::PartitionOptions resumed = options;
    *resumed.mutable_measurements() = measured;
    TAC_RETURN_IF_ERROR(solve(resumed).status());
  }
  v1::Job job;
  *job.mutable_options() = options;
  job.add_artifacts(v1::ARTIFACT_KIND_PROBLEM);
  std::string json;
  TAC_ASSIGN_OR_RETURN(const v1::JobSummary summary,
                       hooks.runJob(job, [&](const v1::Artifact &, ContentWriter writer) {
                         llvm::raw_string_ostream stream(json);
                         return writer(stream);
                       }));
  TAC_RETURN_IF_ERROR(parseJson(json, "the problem", problem));
  hasBuiltinHost = summary.plan().builtin_host();

  options.clear_devices();
  for (const v1::Problem::Device &device : problem.devices()) {
    const std::string &name = device.name();
    if (name != summary.plan().host() && !sameName(name, gpuDevice) &&
        !sameName(name, xnnpackDevice)) {
      hooks.progress(text("{0} is left out: only GPU and XNNPACK can be run", name));
      continue;
    }
    options.add_devices(name);
    if (isNew)
      measured.add_devices()->set_name(name);
  }
  measured.set_format_version(measurementsFormatVersion);
  measured.set_source(lab.description());
  measured.clear_fingerprints();
  for (const v1::Plan::Graph &graph : summary.plan().graphs())
    measured.add_fingerprints(graph.fingerprint());
  return absl::OkStatus();
}

absl::StatusOr<v1::Plan> Tuner::solve(const v1::PartitionOptions &with) const {
  v1::Job job;
  *job.mutable_options() = with;
  TAC_ASSIGN_OR_RETURN(
      const v1::JobSummary summary,
      hooks.runJob(job, [](const v1::Artifact &, ContentWriter) { return absl::OkStatus(); }));
  return summary.plan();
}

absl::StatusOr<v1::Plan> Tuner::build(const v1::PartitionOptions &with, const std::string &file) {
  v1::Job job;
  *job.mutable_options() = with;
  job.add_artifacts(v1::ARTIFACT_KIND_MODEL);
  job.set_format(v1::MODEL_FORMAT_TFLITE);
  std::string bytes;
  const auto keep = [&](const v1::Artifact &, ContentWriter writer) {
    llvm::raw_string_ostream stream(bytes);
    return writer(stream);
  };
  TAC_RETURN_IF_ERROR(hooks.runJob(job, keep).status());
  TAC_RETURN_IF_ERROR(lab.put(file, bytes));
  return readStoredPlan(bytes, file);
}

v1::PartitionOptions Tuner::steer(const std::string &device, const Ops &ops) const {
  constexpr double onHostUs = 1e6;
  constexpr double unwantedUs = 1e9;
  constexpr double launchUs = 1e-3;
  v1::PartitionOptions steered = options;
  Measured &costs = *steered.mutable_measurements();
  *costs.mutable_fingerprints() = measured.fingerprints();
  for (const Device &known : measured.devices()) {
    Device &own = *costs.add_devices();
    own.set_name(known.name());
    own.set_launch_us(launchUs);
    const double otherwiseUs = costs.devices_size() == 1 ? onHostUs : unwantedUs;
    forEachOp(problem, [&](OpId id, const v1::Problem::Op &) {
      addOp(own, id).set_us(own.name() == device && ops.contains(id) ? 0 : otherwiseUs);
    });
  }
  return steered;
}

Tuner::Ops Tuner::soundOps(const Device &device) const {
  Ops ops;
  forEachOp(problem, [&](OpId id, const v1::Problem::Op &op) {
    if (op.cost_us().contains(device.name()) && device.unusable().empty())
      ops.insert(id);
  });
  for (const Measured::Op &op : device.ops())
    if (op.has_fault())
      ops.erase({op.graph(), op.op()});
  return ops;
}

absl::StatusOr<Tuner::Attempt> Tuner::attempt(const Device &device, const Ops &ops) {
  const std::string file = "trial.tflite";
  TAC_ASSIGN_OR_RETURN(v1::Plan plan, build(steer(device.name(), ops), file));
  Subject subject = Subject::following(file, plan);
  subject.usesGpu |= sameName(device.name(), gpuDevice);
  TAC_ASSIGN_OR_RETURN(Trial trial, lab.check(subject));
  hooks.progress(text("{0} with {1}: {2}", device.name(), counted(ops.size(), "op"),
                      trial.fault ? describeFault(*trial.fault) : "right"));
  return Attempt{std::move(plan), std::move(trial)};
}

void Tuner::addFault(Device &device, OpId id, Measured::Fault fault, const std::string &detail) {
  llvm::erase_if(*device.mutable_ops(),
                 [&](const auto &op) { return OpId(op.graph(), op.op()) == id; });
  Measured::Op &op = addOp(device, id);
  op.set_fault(fault);
  op.set_type(problem.graphs(id.first).ops(id.second).type());
  op.set_name(problem.graphs(id.first).ops(id.second).name());
  op.set_detail(detail);
}

/// Leaves the device with faults for enough of `ops` that the rest run rightly together.
absl::Status Tuner::removeFaults(Device &device, Ops ops) {
  std::optional<Ops> cleared;
  while (true) {
    std::erase_if(ops, [sound = soundOps(device)](OpId id) { return !sound.contains(id); });
    if (ops.empty())
      return absl::OkStatus();
    TAC_ASSIGN_OR_RETURN(const Attempt all, attempt(device, ops));
    const std::map<Operator, OpId> ids = opsByOperator(all.plan, device.name());
    bool hasRefused = false;
    for (const Operator &refused : all.trial.refused)
      if (const auto id = ids.find(refused); id != ids.end() && ops.erase(id->second) > 0) {
        addFault(device, id->second, Measured::FAULT_REFUSED, "");
        hasRefused = true;
      }
    if (hasRefused)
      continue;
    if (all.trial.isRight())
      return absl::OkStatus();
    if (!cleared) {
      TAC_ASSIGN_OR_RETURN(const Attempt none, attempt(device, cleared.emplace()));
      // If the device has run the model rightly before, the fault is the host's.
      if (none.trial.fault && !device.checked())
        device.set_unusable(text("{0} ({1})", describeFault(*none.trial.fault), none.trial.detail));
      if (none.trial.fault)
        return absl::OkStatus();
    }
    TAC_RETURN_IF_ERROR(isolateFault(device, ops, all.trial, *cleared));
    TAC_RETURN_IF_ERROR(checkpoint());
  }
}

/// Bisects for the first op that makes `cleared` fail when it is added with those before it. That
/// also finds an op that is faulty only beside its neighbours.
absl::Status Tuner::isolateFault(Device &device, const Ops &failing, Trial failure, Ops &cleared) {
  std::vector<OpId> rest;
  std::ranges::set_difference(failing, cleared, std::back_inserter(rest));
  // What was right before has failed now, so none of it can be trusted.
  if (rest.empty()) {
    cleared.clear();
    rest.assign(failing.begin(), failing.end());
  }
  llvm::ArrayRef<OpId> suspects = rest;
  while (suspects.size() > 1 && secondsLeft() > 0) {
    const llvm::ArrayRef<OpId> half = suspects.take_front(suspects.size() / 2);
    Ops ops = cleared;
    ops.insert(half.begin(), half.end());
    TAC_ASSIGN_OR_RETURN(const Attempt tried, attempt(device, ops));
    suspects = tried.trial.fault ? half : suspects.drop_front(half.size());
    if (tried.trial.fault)
      failure = tried.trial;
    else
      cleared = std::move(ops);
  }
  const auto suspect = [&](llvm::StringRef type, const char *why) {
    for (const OpId &id : rest)
      if (id > suspects.front() &&
          (type.empty() || problem.graphs(id.first).ops(id.second).type() == type))
        addFault(device, id, Measured::FAULT_SUSPECTED, why);
  };
  if (suspects.size() > 1) {
    constexpr const char *why = "the budget ran out before the fault was found";
    addFault(device, suspects.front(), Measured::FAULT_SUSPECTED, why);
    suspect("", why);
    return absl::OkStatus();
  }
  addFault(device, suspects.front(), *failure.fault, failure.detail);
  // A search for each of a hundred convolutions would take the whole budget.
  constexpr int mostOfOneType = 3;
  const std::string type = device.ops().rbegin()->type();
  if (llvm::count_if(device.ops(), [&](const Measured::Op &op) {
        return op.type() == type && op.fault() != Measured::FAULT_REFUSED;
      }) >= mostOfOneType)
    suspect(type, "three earlier ops of its type were at fault");
  return absl::OkStatus();
}

absl::Status Tuner::measureCosts() {
  // Each piece on a GPU has its own programs and buffers.
  constexpr size_t mostGpuPieces = 48;
  constexpr size_t mostCpuPieces = 2000;
  std::vector<Device *> devices;
  std::vector<v1::Plan> plans;
  std::vector<Subject> subjects;
  for (Device &device : *measured.mutable_devices()) {
    const Ops ops = soundOps(device);
    if (ops.empty())
      continue;
    hooks.progress(text("measuring {0} on {1}", counted(ops.size(), "op"), device.name()));
    const std::string file = text("survey{0}.tflite", plans.size());
    TAC_ASSIGN_OR_RETURN(v1::Plan plan, build(steer(device.name(), ops), file));
    const Subject plain = Subject::following(file, plan);
    Subject whole = plain;
    whole.isProfiled = true;
    Subject cut = whole;
    cut.pieces = plain.usesGpu ? mostGpuPieces : mostCpuPieces;
    // The profile's costs divide a partition that does not run when it is cut.
    TAC_ASSIGN_OR_RETURN(const Trial cutTrial, lab.check(cut));
    TAC_ASSIGN_OR_RETURN(const Trial wholeTrial, cutTrial.hasRun() ? cutTrial : lab.check(whole));
    if (!wholeTrial.hasRun())
      continue;
    llvm::append_values(subjects, plain, whole, cutTrial.hasRun() ? cut : whole);
    devices.push_back(&device);
    plans.push_back(std::move(plan));
  }
  if (subjects.empty())
    return absl::OkStatus();
  TAC_ASSIGN_OR_RETURN(const std::vector<Trial> trials, lab.time(subjects, secondsLeft() / 3));
  for (const auto [index, device, plan] : llvm::enumerate(devices, plans)) {
    const llvm::ArrayRef<Trial> own = llvm::ArrayRef(trials).slice(3 * index, 3);
    addOpCosts(problem, {plan, own[0].quantileUs(0.5), own[1].nodes, own[2].nodes}, *device);
  }
  return absl::OkStatus();
}

absl::Status Tuner::measure() {
  TAC_RETURN_IF_ERROR(readProblem());
  for (Device &device : llvm::drop_begin(*measured.mutable_devices())) {
    if (device.checked())
      continue;
    TAC_RETURN_IF_ERROR(removeFaults(device, soundOps(device)));
    device.set_checked(true);
    TAC_RETURN_IF_ERROR(checkpoint());
  }
  Device &host = *measured.mutable_devices(0);
  if (!host.checked())
    TAC_RETURN_IF_ERROR(measureCosts());
  host.set_checked(true);
  return checkpoint();
}

absl::StatusOr<std::vector<Entrant>> Tuner::proposePlans() const {
  std::vector<Entrant> entrants;
  v1::PartitionOptions priced = options;
  *priced.mutable_measurements() = measured;
  const auto propose = [&](std::string name, const v1::PartitionOptions &with, bool isSimple) {
    TAC_ASSIGN_OR_RETURN(*priced.mutable_plan(), solve(with));
    if (llvm::any_of(entrants, [&](const Entrant &other) {
          return samePlacement(*other.plan, priced.plan(), measured);
        }))
      return absl::OkStatus();
    TAC_ASSIGN_OR_RETURN(v1::Plan plan, solve(priced));
    entrants.push_back({std::move(name), std::move(plan), isSimple});
    return absl::OkStatus();
  };
  std::optional<std::pair<double, std::string>> favourite;
  for (const Device &device : measured.devices()) {
    TAC_RETURN_IF_ERROR(
        propose("all on " + device.name(), steer(device.name(), soundOps(device)), true));
    if (const double us = entrants.back().plan->predicted_us(); !favourite || us < favourite->first)
      favourite = {us, device.name()};
  }
  for (const double margin : {1.0, 1.5, 3.0}) {
    if (secondsLeft() <= 0)
      break;
    v1::PartitionOptions biased = options;
    *biased.mutable_measurements() = favouring(measured, favourite->second, margin);
    TAC_RETURN_IF_ERROR(
        propose(margin == 1 ? "search" : text("search, margin {0:F1}", margin), biased, false));
  }
  return entrants;
}

/// True if it finds a new fault among the plan's ops.
absl::StatusOr<bool> Tuner::narrowDown(const v1::Plan &plan) {
  bool hasFound = false;
  for (Device &device : llvm::drop_begin(*measured.mutable_devices())) {
    const size_t before = soundOps(device).size();
    TAC_RETURN_IF_ERROR(removeFaults(device, opsOn(plan, device.name())));
    hasFound |= soundOps(device).size() < before;
  }
  TAC_RETURN_IF_ERROR(checkpoint());
  return hasFound;
}

absl::StatusOr<std::vector<Entrant>> Tuner::checkedPlans() {
  TAC_ASSIGN_OR_RETURN(std::vector<Entrant> proposed, proposePlans());
  std::vector<Entrant> passed;
  v1::PartitionOptions given = options;
  *given.mutable_measurements() = measured;
  for (Entrant &entrant : proposed) {
    const std::string file = text("plan{0}.tflite", passed.size());
    *given.mutable_plan() = *entrant.plan;
    TAC_RETURN_IF_ERROR(build(given, file).status());
    entrant.subject = Subject::following(file, *entrant.plan);
    TAC_ASSIGN_OR_RETURN(const Trial trial, lab.check(entrant.subject));
    if (trial.isRight() && trial.problems.empty()) {
      passed.push_back(std::move(entrant));
      continue;
    }
    hooks.progress(text("the plan '{0}' is dropped: {1}", entrant.name,
                        trial.fault ? trial.detail : trial.problems.front()));
    // A new fault may rule out the plans that have passed. There are only so many ops.
    TAC_ASSIGN_OR_RETURN(const bool hasFound, narrowDown(*entrant.plan));
    if (hasFound)
      return checkedPlans();
  }
  if (passed.empty())
    return invalid("no plan was followed with right outputs on {0}", lab.description());
  return passed;
}

absl::StatusOr<std::vector<Entrant>> Tuner::race() {
  TAC_ASSIGN_OR_RETURN(std::vector<Entrant> entrants, checkedPlans());
  const bool hasGpu = llvm::any_of(
      measured.devices(), [](const Device &device) { return sameName(device.name(), gpuDevice); });
  std::vector<Entrant> faulty;
  for (const auto &[name, subject] : stockSettings(original, hasGpu, hasBuiltinHost)) {
    TAC_ASSIGN_OR_RETURN(const Trial trial, lab.check(subject));
    (trial.fault ? faulty : entrants)
        .push_back({.name = "stock " + name, .subject = subject, .trial = trial});
  }
  hooks.progress(text("timing {0} in turns", counted(entrants.size(), "setting")));
  TAC_ASSIGN_OR_RETURN(
      const std::vector<Trial> trials,
      lab.time(llvm::map_to_vector(entrants, std::mem_fn(&Entrant::subject)), secondsLeft()));
  for (auto [entrant, trial] : llvm::zip(entrants, trials))
    entrant.trial = trial;
  Entrant &winner = winnerOf(entrants);
  winner.isKept = true;
  *measured.mutable_plan() = *winner.plan;
  llvm::append_range(entrants, faulty);
  return entrants;
}

} // namespace tac::device
