#include "partitioner/search/pruning.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <cmath>

namespace tac::search {
namespace {

/// Comparing all pairs would take quadratic time, so a state meets only this many rivals.
constexpr size_t cheapestRivals = 8;
constexpr size_t rivalsOfClass = 24;

bool canStandIn(Stage a, Stage b) {
  return a.device == b.device && a.missing <= b.missing &&
         (a.hasGroup == 0 || (b.hasGroup != 0 && a.group == b.group));
}

} // namespace

/// For each stage of B, the stage of A that takes its ops; -1 if A opens a new one.
struct Pruning::Mapping {
  std::array<int8_t, mostStages> stageInA;
};

/// Maps B's positions to A's in order, each far enough for the slots that B has up to there.
/// Returns the launches that A must add; infinite if its limits forbid them.
double Pruning::mapStages(const State &a, const State &b, Mapping &mapping) const {
  const Word *stagesA = layer->stagesOf(a);
  const Word *stagesB = layer->stagesOf(b);
  const int countA = static_cast<int>(a.stageCount);
  std::array<uint8_t, (2 * mostStages) + 1> needed{};
  for (size_t slot = 0; slot < layer->slotCount; ++slot) {
    uint8_t &least = needed[Readers::in(layer->slotsOf(b)[slot]).position];
    least = std::max<int>(least, Readers::in(layer->slotsOf(a)[slot]).position);
  }

  const LimitWords &limits = context->limits;
  std::array<uint8_t, mostDevices> opened{};
  uint32_t matched = 0;
  double launchesUs = 0;
  int gap = 0;
  for (size_t index = 0; index < b.stageCount; ++index) {
    const Stage stage = Stage::in(stagesB[index]);
    const int device = static_cast<int>(stage.device);
    gap = std::max(gap, hostPositionFrom(needed[2 * index]));
    const int nearest = std::max<int>(gap, needed[(2 * index) + 1]);
    int match = nearest / 2;
    while (match < countA && !canStandIn(Stage::in(stagesA[match]), stage))
      ++match;
    if (match < countA) {
      mapping.stageInA[index] = static_cast<int8_t>(match);
      matched |= 1U << match;
      gap = positionOfStage(match) + 1;
      continue;
    }
    if (limits.minOps(device) > 1)
      return INFINITY;
    mapping.stageInA[index] = -1;
    ++opened[device];
    launchesUs += context->problem.devices[device].launchUs;
    gap = hostPositionFrom(nearest);
  }

  for (int index = 0; index < countA; ++index)
    if ((matched >> index & 1) == 0 && Stage::in(stagesA[index]).missing > 0)
      return INFINITY;
  if (limits.size() > 0)
    for (int device = host + 1; device < context->problem.deviceCount(); ++device)
      if (limits.sparePartitions(layer->limitsOf(a), layer->limitsOf(b), device) < opened[device])
        return INFINITY;
  return launchesUs;
}

/// Infinite if A cannot copy B. May stop early with any value above `mostUs`.
double Pruning::regretUs(const State &a, const State &b, double mostUs) {
  ++comparisonCount;
  if (layer->limitWords > 0 && !context->limits.hasMemoryOf(layer->limitsOf(a), layer->limitsOf(b)))
    return INFINITY;
  Mapping mapping; // NOLINT(cppcoreguidelines-pro-type-member-init): mapStages fills it.
  double us = mapStages(a, b, mapping);
  if (std::isinf(us))
    return us;
  for (size_t slot = 0; slot < layer->slotCount && us * context->weight <= mostUs; ++slot) {
    const Readers inA = Readers::in(layer->slotsOf(a)[slot]);
    const Readers inB = Readers::in(layer->slotsOf(b)[slot]);
    for (uint32_t stages = inB.stages; stages != 0; stages &= stages - 1) {
      const int stage = std::countr_zero(stages);
      const int match = mapping.stageInA[stage]; // NOLINT(bugprone-signed-char-misuse)
      const Frontier::Stake &stake = context->frontier.stake(
          static_cast<int>(slot), static_cast<int>(Stage::in(layer->stagesOf(b)[stage]).device));
      us += match >= 0 && inA.has(match) ? 0 : stake.uploadUs;
      us += inB.isOnly(stage) && !(match >= 0 && inA.isOnly(match)) ? stake.downloadUs : 0;
    }
  }
  return us * context->weight;
}

/// Equal for states with the same devices in their windows, and a like use of the limits.
uint64_t Pruning::classOf(const State &state) const {
  uint64_t result = context->limits.classOf(layer->limitsOf(state));
  for (const Word stage : llvm::ArrayRef(layer->stagesOf(state), state.stageCount))
    result = (result * 67) + (2 * Stage::in(stage).device) + (Stage::in(stage).missing > 0 ? 1 : 0);
  // DenseMap reserves the highest keys.
  return result & (UINT64_MAX >> 1);
}

void Pruning::dropDominated() {
  std::vector<State> &states = layer->states;
  std::ranges::sort(states, {}, [](const State &state) {
    return std::tuple(state.costUs, state.stageCount, state.offset);
  });
  llvm::SmallDenseMap<uint64_t, llvm::SmallVector<uint32_t, 8>> classes;
  size_t kept = 0;
  for (const State state : states) {
    const auto dominates = [&](size_t index) {
      State &rival = states[index];
      const double leadUs = state.costUs - rival.costUs;
      const double regret = regretUs(rival, state, leadUs);
      if (regret > leadUs)
        return false;
      rival.boundUs = std::min(rival.boundUs, state.boundUs - regret);
      return true;
    };
    if (llvm::any_of(llvm::seq(std::min(kept, cheapestRivals)), dominates))
      continue;
    if (kept >= cheapestRivals) {
      auto &members = classes[classOf(state)];
      if (llvm::any_of(llvm::ArrayRef(members).take_front(rivalsOfClass), dominates))
        continue;
      members.push_back(kept);
    }
    states[kept++] = state;
  }
  states.resize(kept);
}

double Pruning::truncate(size_t width) {
  truncated = true;
  std::vector<State> &states = layer->states;
  std::ranges::sort(states, {}, [](const State &state) {
    return std::pair(state.costUs + state.remainingUs, state.offset);
  });
  // A state that has just paid for a launch, or has saved a limit for later, looks worse than it
  // is. So half of the room goes to the best of each class in turn, and half to the best overall.
  llvm::SmallDenseMap<uint64_t, size_t> seen;
  std::vector<std::pair<size_t, size_t>> turns;
  turns.reserve(states.size());
  for (const auto [index, state] : llvm::enumerate(states)) {
    const size_t rankInClass = ++seen[classOf(state)];
    turns.emplace_back(index < width / 2 ? 0 : rankInClass, index);
  }
  std::ranges::nth_element(turns, turns.begin() + static_cast<ptrdiff_t>(width));
  std::sort(turns.begin(), turns.begin() + static_cast<ptrdiff_t>(width), llvm::less_second());
  std::vector<State> survivors;
  survivors.reserve(width);
  llvm::SmallDenseMap<uint64_t, llvm::SmallVector<uint32_t, 8>> classes;
  for (const auto &[turn, index] : llvm::ArrayRef(turns).take_front(width)) {
    classes[classOf(states[index])].push_back(survivors.size());
    survivors.push_back(states[index]);
  }

  std::sort(turns.begin() + static_cast<ptrdiff_t>(width), turns.end(), llvm::less_second());
  double lostUs = INFINITY;
  for (const auto &[turn, index] : llvm::drop_begin(turns, width)) {
    const State &state = states[index];
    State *heir = nullptr;
    double leastDropUs = INFINITY;
    const auto consider = [&](size_t candidate) {
      State &survivor = survivors[candidate];
      const double leadUs = state.boundUs - survivor.boundUs;
      const double dropUs = regretUs(survivor, state, leadUs + leastDropUs) - leadUs;
      if (dropUs < leastDropUs)
        std::tie(heir, leastDropUs) = std::pair(&survivor, dropUs);
      return leastDropUs <= 0;
    };
    if (llvm::none_of(llvm::ArrayRef(classes[classOf(state)]).take_front(rivalsOfClass), consider))
      std::ignore = llvm::any_of(llvm::seq(std::min(width, cheapestRivals)), consider);
    if (heir)
      heir->boundUs -= std::max(0.0, leastDropUs);
    else
      lostUs = std::min(lostUs, state.boundUs + state.remainingUs);
  }
  states = std::move(survivors);
  return lostUs;
}

double Pruning::run(const StepContext &stepContext, size_t width, Layer &target) {
  context = &stepContext;
  layer = &target;
  if (layer->states.size() > 1)
    dropDominated();
  return layer->states.size() > width ? truncate(width) : INFINITY;
}

} // namespace tac::search
