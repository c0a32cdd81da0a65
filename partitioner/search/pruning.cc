#include "partitioner/search/pruning.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <cmath>

namespace tac::search {
namespace {

/// Comparing all pairs would take quadratic time, so a state is compared with only this many of the
/// cheapest states, and this many of its own class.
constexpr size_t cheapestCompared = 8;
constexpr size_t comparedInClass = 24;

bool canReplace(OpenPartition a, OpenPartition b) {
  return a.device == b.device && a.missing <= b.missing &&
         (a.hasGroup == 0 || (b.hasGroup != 0 && a.group == b.group));
}

} // namespace

/// For each open partition of B, the partition of A that takes its ops, or -1 if A opens a new one.
struct Pruning::Mapping {
  std::array<int8_t, mostOpenPartitions> partitionInA;
};

/// Maps B's open partitions to A's, keeping their order and each slot's least position. Returns the
/// cost of the launches that A must add, or infinity if its limits forbid them.
double Pruning::mapPartitions(const State &a, const State &b, Mapping &mapping) const {
  const Word *partitionsA = layer->partitionsOf(a);
  const Word *partitionsB = layer->partitionsOf(b);
  const int countA = static_cast<int>(a.openCount);
  std::array<uint8_t, (2 * mostOpenPartitions) + 1> needed{};
  for (size_t slot = 0; slot < layer->slotCount; ++slot) {
    uint8_t &least = needed[Readers::in(layer->slotsOf(b)[slot]).position];
    least = std::max<int>(least, Readers::in(layer->slotsOf(a)[slot]).position);
  }

  const LimitEncoding &limits = context->limits;
  std::array<uint8_t, mostDevices> opened{};
  uint32_t matched = 0;
  double launchesUs = 0;
  int gap = 0;
  for (size_t index = 0; index < b.openCount; ++index) {
    const OpenPartition partition = OpenPartition::in(partitionsB[index]);
    const int device = static_cast<int>(partition.device);
    gap = std::max(gap, hostPositionFrom(needed[2 * index]));
    const int lowest = std::max<int>(gap, needed[(2 * index) + 1]);
    int match = lowest / 2;
    while (match < countA && !canReplace(OpenPartition::in(partitionsA[match]), partition))
      ++match;
    if (match < countA) {
      mapping.partitionInA[index] = static_cast<int8_t>(match);
      matched |= 1U << match;
      gap = positionOfPartition(match) + 1;
      continue;
    }
    if (limits.minOps(device) > 1)
      return INFINITY;
    mapping.partitionInA[index] = -1;
    ++opened[device];
    launchesUs += context->problem.devices[device].launchUs;
    gap = hostPositionFrom(lowest);
  }

  for (int index = 0; index < countA; ++index)
    if ((matched >> index & 1) == 0 && OpenPartition::in(partitionsA[index]).missing > 0)
      return INFINITY;
  if (limits.size() > 0)
    for (int device = host + 1; device < context->problem.deviceCount(); ++device)
      if (limits.sparePartitions(layer->limitsOf(a), layer->limitsOf(b), device) < opened[device])
        return INFINITY;
  return launchesUs;
}

/// Returns infinity if A cannot finish as B would. It may stop early with any value above `mostUs`.
double Pruning::regretUs(const State &a, const State &b, double mostUs) {
  comparisonCount += 1 + (layer->slotCount / 16);
  if (layer->limitWords > 0 && !context->limits.hasMemoryOf(layer->limitsOf(a), layer->limitsOf(b)))
    return INFINITY;
  Mapping mapping; // NOLINT(cppcoreguidelines-pro-type-member-init): mapPartitions fills it.
  double us = mapPartitions(a, b, mapping);
  if (std::isinf(us))
    return us;
  for (size_t slot = 0; slot < layer->slotCount && us * context->weight <= mostUs; ++slot) {
    const Readers inA = Readers::in(layer->slotsOf(a)[slot]);
    const Readers inB = Readers::in(layer->slotsOf(b)[slot]);
    for (uint32_t partitions = inB.partitions; partitions != 0; partitions &= partitions - 1) {
      const int partition = std::countr_zero(partitions);
      const int match = mapping.partitionInA[partition]; // NOLINT(bugprone-signed-char-misuse)
      const Frontier::SlotCosts &costs = context->frontier.costsOf(
          static_cast<int>(slot),
          static_cast<int>(OpenPartition::in(layer->partitionsOf(b)[partition]).device));
      us += match >= 0 && inA.has(match) ? 0 : costs.uploadUs;
      us += inB.isOnly(partition) && !(match >= 0 && inA.isOnly(match)) ? costs.downloadUs : 0;
    }
  }
  return us * context->weight;
}

/// States are in one class if their open partitions have the same devices, and their use of the
/// limits is similar.
uint64_t Pruning::classOf(const State &state) const {
  uint64_t result = context->limits.classOf(layer->limitsOf(state));
  for (const Word partition : llvm::ArrayRef(layer->partitionsOf(state), state.openCount))
    result = (result * 67) + (2 * OpenPartition::in(partition).device) +
             (OpenPartition::in(partition).missing > 0 ? 1 : 0);
  // DenseMap reserves the highest keys.
  return result & (UINT64_MAX >> 1);
}

void Pruning::dropDominated() {
  std::vector<State> &states = layer->states;
  std::ranges::sort(states, {}, [](const State &state) {
    return std::tuple(state.costUs, state.openCount, state.offset);
  });
  llvm::SmallDenseMap<uint64_t, llvm::SmallVector<uint32_t, 8>> classes;
  size_t kept = 0;
  for (const State state : states) {
    const auto dominates = [&](size_t index) {
      State &cheaper = states[index];
      const double leadUs = state.costUs - cheaper.costUs;
      const double regret = regretUs(cheaper, state, leadUs);
      if (regret > leadUs)
        return false;
      cheaper.boundUs = std::min(cheaper.boundUs, state.boundUs - regret);
      return true;
    };
    if (llvm::any_of(llvm::seq(std::min(kept, cheapestCompared)), dominates))
      continue;
    if (kept >= cheapestCompared) {
      auto &members = classes[classOf(state)];
      if (llvm::any_of(llvm::ArrayRef(members).take_front(comparedInClass), dominates))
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
  std::ranges::sort(states, {}, [&](const State &state) {
    const double usedUs = context->prices.empty()
                              ? 0
                              : context->limits.worthUs(layer->limitsOf(state), context->prices);
    return std::pair(state.costUs + state.remainingUs + usedUs, state.offset);
  });
  // A state that has just paid for a launch, or has saved part of a limit for later, looks worse
  // than it is. So half of the beam goes to the best states overall, and half to the best of each
  // class in turn.
  llvm::SmallDenseMap<uint64_t, size_t> seen;
  std::vector<std::pair<size_t, size_t>> ranks;
  ranks.reserve(states.size());
  for (const auto [index, state] : llvm::enumerate(states)) {
    const size_t rankInClass = ++seen[classOf(state)];
    ranks.emplace_back(index < width / 2 ? 0 : rankInClass, index);
  }
  std::ranges::nth_element(ranks, ranks.begin() + static_cast<ptrdiff_t>(width));
  std::sort(ranks.begin(), ranks.begin() + static_cast<ptrdiff_t>(width), llvm::less_second());
  std::vector<State> survivors;
  survivors.reserve(width);
  llvm::SmallDenseMap<uint64_t, llvm::SmallVector<uint32_t, 8>> classes;
  for (const auto &[rank, index] : llvm::ArrayRef(ranks).take_front(width)) {
    classes[classOf(states[index])].push_back(survivors.size());
    survivors.push_back(states[index]);
  }

  std::sort(ranks.begin() + static_cast<ptrdiff_t>(width), ranks.end(), llvm::less_second());
  double lostUs = INFINITY;
  for (const auto &[rank, index] : llvm::drop_begin(ranks, width)) {
    const State &state = states[index];
    State *representative = nullptr;
    double leastDropUs = INFINITY;
    const auto consider = [&](size_t candidate) {
      State &survivor = survivors[candidate];
      const double leadUs = state.boundUs - survivor.boundUs;
      const double dropUs = regretUs(survivor, state, leadUs + leastDropUs) - leadUs;
      if (dropUs < leastDropUs)
        std::tie(representative, leastDropUs) = std::pair(&survivor, dropUs);
      return leastDropUs <= 0;
    };
    if (llvm::none_of(llvm::ArrayRef(classes[classOf(state)]).take_front(comparedInClass),
                      consider))
      std::ignore = llvm::any_of(llvm::seq(std::min(width, cheapestCompared)), consider);
    if (representative)
      representative->boundUs -= std::max(0.0, leastDropUs);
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
