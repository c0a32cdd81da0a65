#include "partitioner/search/expansion.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {
namespace {

uint64_t hashOf(llvm::ArrayRef<Word> words) {
  uint64_t hash = words.size();
  for (const Word word : words)
    hash = std::rotl((hash ^ word) * 0x9e3779b97f4a7c15, 29);
  return hash ^ (hash >> 32);
}

void addReader(Word &word, Choice choice, int position) {
  Readers readers = Readers::in(word);
  readers.position = std::max<int>(readers.position, position);
  if (choice.device == host)
    readers.elsewhere = 1;
  else
    readers.stages |= 1U << choice.stage;
  word = readers.word();
}

} // namespace

/// A state while it is being changed.
struct Expansion::Draft {
  llvm::MutableArrayRef<Word> liveSlots() { return {slots.data(), slotCount}; }
  int deviceOf(int stage) const { return static_cast<int>(Stage::in(stages[stage]).device); }

  size_t slotCount;
  int stageCount;
  std::array<Word, Frontier::overflowSlot + 1> slots;
  std::array<Word, mostStages + 1> stages;
};

double Expansion::run(const StepContext &stepContext, const Frontier::Step &nextStep,
                      const Layer &source, double ceiling, Layer &target) {
  context = &stepContext;
  step = &nextStep;
  from = &source;
  to = &target;
  ceilingUs = ceiling;
  lostUs = INFINITY;
  to->states.clear();
  to->words.clear();
  to->limitWords = from->limitWords;
  to->slotCount = context->frontier.slots().size();
  table.assign(llvm::bit_ceil(8 * from->states.size()), 0);

  const Op &op = *step->op;
  for (const State &state : from->states) {
    int nearest = 0;
    for (const int slot : step->successors)
      nearest = std::max<int>(nearest, Readers::in(from->slotsOf(state)[slot]).position);
    if (op.runsOn(host))
      place(state, {}, hostPositionFrom(nearest));
    for (int index = nearest / 2; std::cmp_less(index, state.stageCount); ++index) {
      const Stage stage = Stage::in(from->stagesOf(state)[index]);
      const auto device = static_cast<uint8_t>(stage.device);
      if (op.runsOn(device) &&
          (stage.hasGroup == 0 || op.groupOn(device).value_or(stage.group) == stage.group))
        place(state, {device, static_cast<uint8_t>(index)}, positionOfStage(index));
    }
    for (int device = host + 1; device < context->problem.deviceCount(); ++device)
      if (op.runsOn(device))
        for (int index = static_cast<int>(state.stageCount); index >= (nearest + 1) / 2; --index)
          place(state, {static_cast<uint8_t>(device), static_cast<uint8_t>(index), true},
                positionOfStage(index));
  }
  return lostUs;
}

void Expansion::insertStage(Draft &draft, Choice choice) const {
  // Host work at the gap stays on the near side, which leaves the most room for what follows.
  if (std::cmp_less(choice.stage, draft.stageCount)) {
    const uint32_t nearer = (1U << choice.stage) - 1;
    for (Word &word : draft.liveSlots()) {
      Readers readers = Readers::in(word);
      readers.stages = (readers.stages & nearer) | (readers.stages & ~nearer) << 1;
      readers.position += readers.position > 2 * choice.stage ? 2 : 0;
      word = readers.word();
    }
  }
  for (int index = draft.stageCount++; std::cmp_greater(index, choice.stage); --index)
    draft.stages[index] = draft.stages[index - 1];
  draft.stages[choice.stage] =
      Stage{.missing = context->limits.minOps(choice.device), .device = choice.device}.word();
}

/// Enters the op into its stage and the slots. Returns what it adds to the latency.
double Expansion::pay(Draft &draft, Choice choice, int position) const {
  const Op &op = *step->op;
  const std::vector<Tensor> &tensors = context->topology.graph->tensors;
  const int device = choice.device;
  double us = op.costUs[device].value_or(0);
  if (device != host) {
    Stage stage = Stage::in(draft.stages[choice.stage]);
    stage.missing -= stage.missing > 0 ? 1 : 0;
    if (const std::optional<int32_t> group = op.groupOn(device)) {
      stage.hasGroup = 1;
      stage.group = *group;
    }
    draft.stages[choice.stage] = stage.word();
    us += choice.isNew ? context->problem.devices[device].launchUs : 0;
    for (const auto [tensor, slot] : step->outputs) {
      const bool isRead = slot != Frontier::noSlot;
      const Readers readers = Readers::in(isRead ? draft.slots[slot] : 0);
      us -= readers.has(choice.stage) ? tensors[tensor].uploadUs[device] : 0;
      if (context->topology.isOutput[tensor] || (isRead && !readers.isOnly(choice.stage)))
        us += tensors[tensor].downloadUs[device];
    }
  }

  for (const int slot : step->closed)
    draft.slots[slot] = 0;
  for (const auto [tensor, slot] : step->inputs) {
    const bool isShared = slot != Frontier::noSlot;
    if (device != host && (!isShared || slot == Frontier::overflowSlot ||
                           !Readers::in(draft.slots[slot]).has(choice.stage)))
      us += tensors[tensor].uploadUs[device];
    if (isShared)
      addReader(draft.slots[slot], choice, position);
  }
  if (step->ownSlot != Frontier::noSlot)
    addReader(draft.slots[step->ownSlot], choice, position);
  for (const int slot : step->closedAfter)
    draft.slots[slot] = 0;
  return us;
}

/// Forgets what no op to come can tell, so that more states are equal.
void Expansion::normalize(Draft &draft, int slot) const {
  const llvm::ArrayRef<Frontier::Slot> slots = context->frontier.slots();
  if (slot == Frontier::noSlot || std::cmp_greater_equal(slot, slots.size()) || !slots[slot].isLive)
    return;
  Readers readers = Readers::in(draft.slots[slot]);
  if (slot == Frontier::overflowSlot) {
    // All of its readers are taken to be where the furthest one is.
    readers.stages = readers.position % 2 == 1 ? 1U << (readers.position / 2) : 0;
    readers.elsewhere = readers.stages == 0 ? 1 : 0;
    draft.slots[slot] = readers.word();
    return;
  }
  const bool canJoin =
      readers.position % 2 == 1 &&
      context->frontier.stake(slot, draft.deviceOf(readers.position / 2)).producers > 0;
  if (!canJoin || !std::has_single_bit(readers.stages))
    readers.elsewhere = 1;
  if (!canJoin)
    readers.position = slots[slot].producersLeft > 0 ? hostPositionFrom(readers.position) : 0;
  if (slots[slot].consumersLeft == 0)
    readers.stages &= canJoin ? 1U << (readers.position / 2) : 0;
  draft.slots[slot] = readers.word();
}

/// Drops the stages that no op can join any more. False if one of them is too small.
bool Expansion::retire(Draft &draft, Choice &choice, bool &wasForced) const {
  int floor = 2 * draft.stageCount;
  int furthest = 0;
  for (const int slot : context->frontier.floors())
    if (slot == Frontier::noSlot)
      floor = std::min(floor, std::exchange(furthest, 0));
    else
      furthest = std::max<int>(furthest, Readers::in(draft.slots[slot]).position);
  wasForced = draft.stageCount - (floor / 2) > mostStages;
  const int count = wasForced ? draft.stageCount - mostStages : floor / 2;
  if (count == 0)
    return true;

  for (int index = 0; index < count; ++index)
    if (Stage::in(draft.stages[index]).missing > 0)
      return false;
  draft.stageCount -= count;
  std::copy_n(draft.stages.begin() + count, draft.stageCount, draft.stages.begin());
  for (Word &word : draft.liveSlots()) {
    Readers readers = Readers::in(word);
    readers.elsewhere |= (readers.stages & ((1U << count) - 1)) != 0 ? 1 : 0;
    readers.stages >>= count;
    readers.position = std::max(0, readers.position - (2 * count));
    word = readers.word();
  }
  choice.retired = count;
  return true;
}

/// The swept consumers' share of the relaxation. Uploads that are already paid come off: one may
/// be given back, and the other consumers' shares count them again.
double Expansion::sharedTensorRemainingUs(const Draft &draft, int slot) const {
  const Frontier::Slot &shared = context->frontier.slots()[slot];
  const Readers readers = Readers::in(draft.slots[slot]);
  const PerDevice<double> &uploadUs = context->topology.graph->tensors[shared.tensor].uploadUs;
  const double unswept =
      shared.consumersLeft / static_cast<double>(context->topology.consumers[shared.tensor].size());
  uint32_t reading = 0;
  double paidUs = 0;
  for (uint32_t stages = readers.stages; stages != 0; stages &= stages - 1) {
    const int device = draft.deviceOf(std::countr_zero(stages));
    paidUs += (reading >> device & 1) != 0 ? 0 : uploadUs[device];
    reading |= 1U << device;
  }
  double least = INFINITY;
  for (int device = 0; device < context->problem.deviceCount(); ++device) {
    double us = context->relaxation.sourceUs(shared.tensor, device);
    const bool isReading = (reading >> device & 1) != 0;
    if (!isReading || readers.elsewhere != 0)
      us += context->relaxation.avoidableDownloadUs(shared.tensor, device);
    least = std::min(least, us - (isReading ? uploadUs[device] : 0));
  }
  return ((1 - unswept) * least) - (unswept * paidUs);
}

double Expansion::remainingUs(const Draft &draft) const {
  const Frontier &frontier = context->frontier;
  double us = frontier.unclaimedUs();
  for (const auto [index, slot] : llvm::enumerate(frontier.slots())) {
    if (!slot.isLive)
      continue;
    const uint32_t stages = Readers::in(draft.slots[index]).stages;
    const int device = stages == 0 ? host : draft.deviceOf(std::countr_zero(stages));
    us += slot.tensor < 0 ? frontier.stake(static_cast<int>(index), device).remainingUs
                          : sharedTensorRemainingUs(draft, static_cast<int>(index));
  }
  return (context->weight * us) + context->laterGraphsUs;
}

void Expansion::place(const State &parent, Choice choice, int position) {
  const LimitWords &limits = context->limits;
  if (limits.size() > 0) {
    limitScratch.assign(from->limitsOf(parent), from->slotsOf(parent));
    if ((choice.isNew && !limits.addPartition(limitScratch.data(), choice.device)) ||
        !limits.addWeights(limitScratch.data(), *step->op, choice.device))
      return;
    limits.releaseWeights(limitScratch.data(), *step->op);
  }

  Draft draft; // NOLINT(cppcoreguidelines-pro-type-member-init): only a few words are used.
  draft.slotCount = std::max(from->slotCount, to->slotCount);
  draft.stageCount = static_cast<int>(parent.stageCount);
  std::fill(std::copy_n(from->slotsOf(parent), from->slotCount, draft.slots.begin()),
            draft.slots.begin() + draft.slotCount, 0);
  std::copy_n(from->stagesOf(parent), parent.stageCount, draft.stages.begin());
  if (choice.isNew)
    insertStage(draft, choice);
  const double addedUs = context->weight * pay(draft, choice, position);
  for (const int slot : step->successors)
    normalize(draft, slot);
  for (const Frontier::Edge &input : step->inputs)
    normalize(draft, input.slot);
  normalize(draft, step->ownSlot);

  State state{.costUs = parent.costUs + addedUs,
              .boundUs = parent.boundUs + addedUs,
              .remainingUs = remainingUs(draft),
              .parent = static_cast<uint32_t>(&parent - from->states.data())};
  if (state.boundUs + state.remainingUs >= ceilingUs)
    return;
  bool wasForced = false;
  const bool isValid = retire(draft, choice, wasForced);
  if (wasForced)
    lostUs = std::min(lostUs, state.boundUs + state.remainingUs);
  state.choice = choice;
  if (isValid)
    store(draft, state);
}

void Expansion::store(const Draft &draft, State state) {
  state.offset = to->words.size();
  state.stageCount = draft.stageCount;
  to->words.resize(state.offset + to->sizeOf(state));
  Word *next = std::copy_n(limitScratch.data(), to->limitWords, to->words.data() + state.offset);
  std::copy_n(draft.stages.data(), draft.stageCount,
              std::copy_n(draft.slots.data(), to->slotCount, next));

  const auto cellFor = [&](const State &wanted) -> uint32_t & {
    const llvm::ArrayRef<Word> words = to->wordsOf(wanted);
    size_t cell = hashOf(words) & (table.size() - 1);
    while (table[cell] != 0 && to->wordsOf(to->states[table[cell] - 1]) != words)
      cell = (cell + 1) & (table.size() - 1);
    return table[cell];
  };
  if (2 * to->states.size() >= table.size()) {
    table.assign(4 * table.size(), 0);
    for (const auto [index, stored] : llvm::enumerate(to->states))
      cellFor(stored) = index + 1;
  }
  uint32_t &cell = cellFor(state);
  if (cell == 0) {
    to->states.push_back(state);
    cell = to->states.size();
    return;
  }
  to->words.resize(state.offset);
  State &twin = to->states[cell - 1];
  twin.boundUs = std::min(twin.boundUs, state.boundUs);
  twin.remainingUs = std::min(twin.remainingUs, state.remainingUs);
  if (state.costUs < twin.costUs)
    std::tie(twin.costUs, twin.parent, twin.choice) =
        std::tie(state.costUs, state.parent, state.choice);
}

} // namespace tac::search
