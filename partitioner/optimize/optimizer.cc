#include "partitioner/optimize/optimizer.h"

#include "partitioner/optimize/composite_inlining.h"
#include "partitioner/optimize/drafts.h"
#include "partitioner/optimize/large_sums.h"
#include "partitioner/optimize/op_order.h"
#include "partitioner/optimize/patterns.h"
#include "partitioner/optimize/repairs.h"
#include "partitioner/optimize/simplifier.h"
#include "partitioner/optimize/static_shapes.h"
#include "partitioner/planning/budgeted_solver.h"
#include "partitioner/planning/strategies.h"
#include "partitioner/rewrites/catalogue.h"
#include "support/text.h"

using namespace mlir;

namespace tac {
namespace {

using namespace optimizer;

constexpr llvm::StringLiteral spaceToDepth = "space_to_depth";
constexpr llvm::StringLiteral reordering = "move_host_ops_first";

llvm::StringSet<> skippedBy(const v1::OptimizeOptions &options) {
  llvm::StringSet<> names;
  for (const StringRef name : options.skip())
    names.insert(name.trim().lower());
  return names;
}

Ledger newLedger(const v1::OptimizeOptions &options) {
  constexpr uint64_t usualGrowth = 8 << 20;
  return {.bytesLeft = static_cast<double>(
              options.has_max_growth_bytes() ? options.max_growth_bytes() : usualGrowth)};
}

bool isNoSlower(const Forecast &old, const Forecast &now, double slack = 1e-9) {
  return now.prediction().predicted_us() <= old.prediction().predicted_us() * (1 + slack);
}

/// The steps, in their order, and what each must achieve to be kept.
class Optimizer {
public:
  Optimizer(Drafts &drafts, ArrayRef<Target> targets, const OptimizerSettings &settings)
      : drafts(drafts), targets(targets), settings(settings), skipped(skippedBy(settings.options)) {
  }

  void skip(StringRef step) { skipped.insert(step); }

  absl::Status run() {
    for (const auto stage :
         {&Optimizer::fixInputs, &Optimizer::simplifyAndRepairFaults, &Optimizer::repairRefusals,
          &Optimizer::trySpaceToDepth, &Optimizer::rescaleSums, &Optimizer::reorder}) {
      if (settings.isCancelled && settings.isCancelled())
        return absl::CancelledError("the job was cancelled");
      TAC_RETURN_IF_ERROR((this->*stage)());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<v1::Optimization> report() {
    TAC_RETURN_IF_ERROR(drafts.solve(drafts.original()));
    TAC_RETURN_IF_ERROR(drafts.solve(drafts.best()));
    v1::Optimization message;
    message.mutable_changes()->Add(drafts.best().ledger.changes.begin(),
                                   drafts.best().ledger.changes.end());
    *message.mutable_before() = drafts.original().forecast->prediction();
    *message.mutable_after() = drafts.best().forecast->prediction();
    for (v1::Optimization::Leftover &leftover : drafts.best().forecast->leftovers())
      *message.add_leftovers() = std::move(leftover);
    message.mutable_notes()->Add(notes.begin(), notes.end());
    return message;
  }

private:
  auto accelerators() const {
    return llvm::seq(search::host + 1, static_cast<int>(targets.size()));
  }
  static bool mayKeep(const Forecast &old, const Forecast &now) { return isNoSlower(old, now); }

  void simplify(Draft &draft, bool isRepairedAfterwards = false) const {
    optimizer::simplify(drafts.workspaceOf(draft),
                        {skipped, isRepairedAfterwards, /*mayChangeResults=*/hasFixedInputs});
  }

  /// A repair leaves reshapes around its op, most of which cancel those of its neighbours.
  void repair(Draft &draft, ArrayRef<Repair> repairs) const {
    const size_t before = draft.ledger.total;
    applyRepairs(repairs, targets, draft.ledger);
    if (draft.ledger.total > before)
      simplify(draft);
  }

  absl::Status repairFaults(Draft &draft, int device) const {
    // Most models have none, which a forecast that is needed anyway shows.
    Draft &same = draft.ledger.total == drafts.best().ledger.total ? drafts.best() : draft;
    TAC_RETURN_IF_ERROR(drafts.analyze(same));
    if (!same.forecast->hasFaults(device))
      return absl::OkStatus();
    const ModelFacts &facts = drafts.workspaceOf(draft).facts;
    const std::vector<GraphRegion> regions = findGraphRegions(facts, drafts.tripCount());
    RepairFinder finder(facts, regions, targets, skipped);
    repair(draft, finder.forFaults(device, draft.ledger.bytesLeft));
    return absl::OkStatus();
  }

  absl::Status fixInputs() {
    if (settings.prediction.input_shapes().empty())
      return absl::OkStatus();
    const auto step = [&](Draft &draft) -> absl::Status {
      TAC_ASSIGN_OR_RETURN(const InputShapes shapes,
                           resolveInputShapes(draft.module, settings.prediction.input_shapes()));
      notes = fixInputShapes(shapes);
      hasFixedInputs = !notes.empty();
      for (size_t count = 0; count < notes.size(); ++count)
        draft.ledger.record("fix_input_shapes");
      return absl::OkStatus();
    };
    return drafts.attempt(step, nullptr).status();
  }

  absl::Status simplifyAndRepairFaults() {
    // Folding can give an op a constant that a device misreads, so the two are judged together.
    const auto both = [&](Draft &draft) {
      if (!skipped.contains(inlining))
        TAC_RETURN_IF_ERROR(inlineComposites(draft.module, targets, draft.ledger));
      simplify(draft, /*isRepairedAfterwards=*/true);
      for (const int device : accelerators())
        TAC_RETURN_IF_ERROR(repairFaults(draft, device));
      return absl::OkStatus();
    };
    TAC_ASSIGN_OR_RETURN(const bool isKept, drafts.attempt(both, mayKeep));
    if (isKept)
      return absl::OkStatus();

    const auto simplifyOnly = [&](Draft &draft) {
      simplify(draft);
      return absl::OkStatus();
    };
    TAC_RETURN_IF_ERROR(drafts.attempt(simplifyOnly, mayKeep).status());
    for (const int device : accelerators()) {
      const auto step = [&](Draft &draft) {
        const v1::Optimization::Delegate &delegate = drafts.best().forecast->delegate(device);
        if (delegate.fails_to_load() && !skipped.contains(inlining))
          TAC_RETURN_IF_ERROR(inlineComposites(draft.module, targets, draft.ledger));
        return repairFaults(draft, device);
      };
      const auto test = [&](const Forecast &old, const Forecast &now) {
        const double lostUs = now.prediction().predicted_us() - old.prediction().predicted_us();
        // Runs on a phone vary by more than either.
        const bool isUnmeasurable =
            isNoSlower(old, now, 0.01) || now.prediction().predicted_us() < 100;
        const bool isNamed = !settings.prediction.devices().empty() &&
                             (old.planUses(device) || old.prediction().offloaded_ops() == 0);
        if (isNoSlower(old, now) || (settings.isForStockDelegates && (isUnmeasurable || isNamed)))
          return true;
        if (settings.isForStockDelegates)
          notes.push_back(text("the {0} delegate's faults are not repaired, as the best plan would "
                               "be predicted to take {1} longer; "
                               "to repair them, optimize with --devices {0}",
                               printable(old.delegate(device).device()), duration(lostUs)));
        return false;
      };
      TAC_RETURN_IF_ERROR(drafts.attempt(step, test).status());
    }
    return absl::OkStatus();
  }

  /// `repairs` are of the best draft.
  absl::Status attemptRepairs(std::vector<Repair> repairs, Drafts::Test test) {
    const auto step = [&](Draft &draft) {
      for (Repair &own : repairs)
        own.op = drafts.copyOf(own.op);
      repair(draft, repairs);
      return absl::OkStatus();
    };
    return repairs.empty() ? absl::OkStatus() : drafts.attempt(step, test).status();
  }

  /// Those that the search makes use of, when it is offered all.
  absl::StatusOr<std::vector<Repair>> chosenAmong(ArrayRef<Repair> offered) const {
    TAC_RETURN_IF_ERROR(drafts.solve(drafts.best()));
    search::Problem problem = drafts.best().forecast->problem();
    DenseMap<std::tuple<size_t, size_t, int>, const Repair *> byPlace;
    for (const Repair &own : offered) {
      problem.graphs[own.graph].ops[own.index].costUs[own.device] = own.tree->cost.us;
      byPlace[{own.graph, own.index, own.device}] = &own;
    }
    TAC_ASSIGN_OR_RETURN(const search::Solution solution,
                         search::solve(problem, drafts.solveOptions()));
    std::vector<Repair> chosen;
    for (const auto [graph, plan] : llvm::enumerate(solution.plan.graphs))
      for (const search::Partition &partition : plan.partitions)
        for (const int op : partition.ops)
          if (const Repair *own = byPlace.lookup({graph, op, partition.device}))
            chosen.push_back(*own);
    return chosen;
  }

  /// The repaired op takes no longer than handing it to the host and back.
  bool beatsHandover(const Repair &own) const {
    const search::Problem &problem = drafts.best().forecast->problem();
    const search::Graph &graph = problem.graphs[own.graph];
    const search::Op &op = graph.ops[own.index];
    double us = op.costUs[search::host].value_or(0) + problem.devices[own.device].launchUs;
    for (const int input : op.inputs)
      us += graph.tensors[input].downloadUs[own.device];
    for (const int output : op.outputs)
      us += graph.tensors[output].uploadUs[own.device];
    return own.tree->cost.us <= us;
  }

  absl::Status repairRefusals() {
    TAC_RETURN_IF_ERROR(drafts.analyze(drafts.best()));
    size_t searched = drafts.best().ledger.total;
    auto finder = std::make_unique<RepairFinder>(drafts.best().forecast->facts,
                                                 drafts.best().forecast->regions, targets, skipped);
    std::vector<Repair> offered;
    for (const int device : accelerators())
      llvm::append_range(offered, finder->forRefusals(device, drafts.best().forecast->problem()));
    if (offered.empty())
      return absl::OkStatus();
    TAC_ASSIGN_OR_RETURN(std::vector<Repair> chosen, chosenAmong(offered));
    TAC_RETURN_IF_ERROR(attemptRepairs(std::move(chosen), mayKeep));

    // The search prices each repair with reshapes that may yet cancel, and is not bound to one
    // partition as a stock delegate is. So the others are tried too.
    for (const int device : accelerators()) {
      if (searched != drafts.best().ledger.total)
        finder = std::make_unique<RepairFinder>(drafts.best().forecast->facts,
                                                drafts.best().forecast->regions, targets, skipped);
      searched = drafts.best().ledger.total;
      std::vector<Repair> others = finder->forRefusals(device, drafts.best().forecast->problem());
      std::erase_if(others, [&](const Repair &own) { return !beatsHandover(own); });
      TAC_RETURN_IF_ERROR(
          attemptRepairs(std::move(others), [&](const Forecast &old, const Forecast &now) {
            // The host's time may rise by a reshape or two, as long as the model still gains.
            constexpr double slack = 0.005;
            return now.delegate(device).predicted_us() < old.delegate(device).predicted_us() &&
                   isNoSlower(old, now, slack) &&
                   (isNoSlower(old, now) || isNoSlower(*drafts.original().forecast, now));
          }));
    }
    return absl::OkStatus();
  }

  absl::Status trySpaceToDepth() {
    const auto step = [&](Draft &draft) {
      applyPatterns(drafts.workspaceOf(draft), {{spaceToDepth, useSpaceToDepth, Guard::Faster}});
      return absl::OkStatus();
    };
    const auto isFaster = [](const Forecast &old, const Forecast &now) {
      return now.prediction().predicted_us() < old.prediction().predicted_us();
    };
    bool hasCandidate = false;
    drafts.best().module.walk([&](Operation *op) { hasCandidate |= isStridedOnFewChannels(op); });
    return hasCandidate && !skipped.contains(spaceToDepth) ? drafts.attempt(step, isFaster).status()
                                                           : absl::OkStatus();
  }

  absl::Status rescaleSums() {
    const auto step = [&](Draft &draft) {
      const size_t before = draft.ledger.total;
      const double maxActivation = std::max(1.0, settings.options.max_activation());
      Workspace workspace(draft.module, targets, draft.ledger);
      applyPatterns(workspace, {{"rescale_sums",
                                 [&](Operation *op, Edit &edit) {
                                   return rescaleSum(op, edit, maxActivation);
                                 },
                                 Guard::None}});
      if (const size_t count = draft.ledger.total - before; count > 0)
        notes.push_back(
            text("rescaling {0} to fit fp16 adds work, and small terms may underflow there",
                 counted(count, "sum")));
      return absl::OkStatus();
    };
    return settings.options.rescale_sums() ? drafts.attempt(step, nullptr).status()
                                           : absl::OkStatus();
  }

  absl::Status reorder() {
    for (const int device : skipped.contains(reordering) ? llvm::seq(0, 0) : accelerators()) {
      TAC_RETURN_IF_ERROR(drafts.analyze(drafts.best()));
      const ModelFacts &facts = drafts.best().forecast->facts;
      if (llvm::all_of(facts.calls().functions(), [&](func::FuncOp function) {
            return opsToMoveFirst(function, facts, targets[device]).empty();
          }))
        continue;
      const auto step = [&](Draft &draft) {
        if (moveHostOpsFirst(drafts.workspaceOf(draft), device))
          draft.ledger.record(reordering, targets[device].device.name());
        return absl::OkStatus();
      };
      const auto test = [&](const Forecast &old, const Forecast &now) {
        return isNoSlower(old, now) && now.prediction().stock_us() <= old.prediction().stock_us() &&
               now.delegate(device).offloaded_ops() > old.delegate(device).offloaded_ops();
      };
      TAC_RETURN_IF_ERROR(drafts.attempt(step, test).status());
    }
    return absl::OkStatus();
  }

  Drafts &drafts;
  ArrayRef<Target> targets;
  const OptimizerSettings &settings;
  llvm::StringSet<> skipped;
  bool hasFixedInputs = false;
  std::vector<std::string> notes;
};

} // namespace

absl::Status checkOptimizeOptions(const v1::OptimizeOptions &options) {
  if (options.has_max_activation() &&
      !(options.max_activation() > 0 && std::isfinite(options.max_activation())))
    return invalid("the largest activation is {0}, and must be a positive number",
                   options.max_activation());
  std::vector<StringRef> names = simplificationNames();
  names.insert(names.end(), {inlining, spaceToDepth, reordering});
  std::deque<std::string> rewrites;
  for (int number = v1::REWRITE_NONE + 1; !options.skip().empty() && number <= v1::Rewrite_MAX;
       ++number)
    names.emplace_back(rewrites.emplace_back(rewriteName(static_cast<v1::Rewrite>(number))));
  for (const StringRef name : options.skip())
    if (!name.trim().empty() && !llvm::is_contained(names, name.trim().lower()))
      return invalid("there is no simplification, fusion or rewrite {0} to skip{1}", quote(name),
                     didYouMean(name, names));
  return absl::OkStatus();
}

absl::StatusOr<v1::Optimization> optimize(ModuleOp module, ArrayRef<Target> targets,
                                          const OptimizerSettings &settings) {
  TAC_RETURN_IF_ERROR(checkOptimizeOptions(settings.options));
  TAC_ASSIGN_OR_RETURN(const search::SolveOptions search, solveOptionsFor(settings.prediction));
  Drafts drafts(module, targets, settings.prediction,
                {.effort = search.effort, .isCancelled = settings.isCancelled},
                newLedger(settings.options), /*areTrials=*/false);
  Optimizer optimizer(drafts, targets, settings);
  TAC_RETURN_IF_ERROR(optimizer.run());
  TAC_ASSIGN_OR_RETURN(v1::Optimization report, optimizer.report());
  if (drafts.hasChanges()) {
    makeNewNamesUnique(drafts.best().module);
    module.getBodyRegion().takeBody(drafts.best().module.getBodyRegion());
  }
  return report;
}

absl::StatusOr<std::optional<v1::Optimization>>
previewOptimization(const ModelProblem &problem, const OptimizerSettings &settings) {
  // A hint is not worth a long search, which only a few hard graphs need.
  constexpr double effort = 0.02;
  Drafts drafts(problem.module(), problem.targets(), settings.prediction,
                {.effort = effort, .isCancelled = settings.isCancelled},
                newLedger(settings.options), /*areTrials=*/true);
  // The strategy "delegate" has changed the problem, to allow ops with wrong values.
  if (settings.prediction.strategy() != v1::STRATEGY_DELEGATE)
    drafts.original().forecast = std::make_unique<Forecast>(problem);
  Optimizer optimizer(drafts, problem.targets(), settings);
  // This takes a search for each device, and helps only stock delegates.
  if (crowdingOf(problem.unconstrained()) > 1)
    optimizer.skip(reordering);
  TAC_RETURN_IF_ERROR(optimizer.run());
  if (!drafts.hasChanges())
    return std::nullopt;
  return optimizer.report();
}

absl::Status simplifyModule(ModuleOp module, const v1::OptimizeOptions &options) {
  TAC_RETURN_IF_ERROR(checkOptimizeOptions(options));
  Ledger ledger = newLedger(options);
  Workspace workspace(module, {}, ledger);
  simplify(workspace, {skippedBy(options)});
  makeNewNamesUnique(module);
  return absl::OkStatus();
}

} // namespace tac
