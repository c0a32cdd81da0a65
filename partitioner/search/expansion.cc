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
    readers.partitions |= 1U << choice.partition;
  word = readers.word();
}

} // namespace

/// A copy of a state that is being changed.
struct Expansion::MutableState {
  llvm::MutableArrayRef<Word> liveSlots() const { return {slots, slotCount}; }
  int deviceOf(int partition) const {
    return static_cast<int>(OpenPartition::in(partitions[partition]).device);
  }

  size_t slotCount;
  int openCount;
  Word *slots;
  std::array<Word, mostOpenPartitions + 1> partitions;
};

double Expansion::run(const StepContext &stepContext, const Frontier::Step &nextStep,
                      const Layer &source, double upperBound, Layer &target) {
  context = &stepContext;
  step = &nextStep;
  from = &source;
  to = &target;
  upperBoundUs = upperBound;
  lostUs = INFINITY;
  to->states.clear();
  to->words.clear();
  to->limitWords = from->limitWords;
  to->slotCount = context->frontier.slots().size();
  slotScratch.resize(std::max(from->slotCount, to->slotCount));
  table.assign(llvm::bit_ceil(8 * from->states.size()), 0);

  const Op &op = *step->op;
  for (const State &state : from->states) {
    int lowest = 0;
    for (const int slot : step->successors)
      lowest = std::max<int>(lowest, Readers::in(from->slotsOf(state)[slot]).position);
    if (op.runsOn(host))
      place(state, {}, hostPositionFrom(lowest));
    for (int index = lowest / 2; std::cmp_less(index, state.openCount); ++index) {
      const OpenPartition partition = OpenPartition::in(from->partitionsOf(state)[index]);
      const auto device = static_cast<uint8_t>(partition.device);
      if (op.runsOn(device) && (partition.hasGroup == 0 ||
                                op.groupOn(device).value_or(partition.group) == partition.group))
        place(state, {device, static_cast<uint8_t>(index)}, positionOfPartition(index));
    }
    for (int device = host + 1; device < context->problem.deviceCount(); ++device)
      if (op.runsOn(device))
        for (int index = static_cast<int>(state.openCount); index >= (lowest + 1) / 2; --index)
          place(state, {static_cast<uint8_t>(device), static_cast<uint8_t>(index), true},
                positionOfPartition(index));
  }
  return lostUs;
}

void Expansion::insertPartition(MutableState &child, Choice choice) const {
  // Host work at this index runs after the new partition, which constrains the unplaced ops least.
  if (std::cmp_less(choice.partition, child.openCount)) {
    const uint32_t lower = (1U << choice.partition) - 1;
    for (Word &word : child.liveSlots()) {
      Readers readers = Readers::in(word);
      readers.partitions = (readers.partitions & lower) | (readers.partitions & ~lower) << 1;
      readers.position += readers.position > 2 * choice.partition ? 2 : 0;
      word = readers.word();
    }
  }
  for (int index = child.openCount++; std::cmp_greater(index, choice.partition); --index)
    child.partitions[index] = child.partitions[index - 1];
  child.partitions[choice.partition] =
      OpenPartition{.missing = context->limits.minOps(choice.device), .device = choice.device}
          .word();
}

/// Records the op in its partition and in the slots. Returns the latency that it adds.
double Expansion::addOp(MutableState &child, Choice choice, int position) const {
  const Op &op = *step->op;
  const std::vector<Tensor> &tensors = context->topology.graph->tensors;
  const int device = choice.device;
  double us = op.costUs[device].value_or(0);
  if (device != host) {
    OpenPartition partition = OpenPartition::in(child.partitions[choice.partition]);
    partition.missing -= partition.missing > 0 ? 1 : 0;
    if (const std::optional<int32_t> group = op.groupOn(device)) {
      partition.hasGroup = 1;
      partition.group = *group;
    }
    child.partitions[choice.partition] = partition.word();
    us += choice.isNew ? context->problem.devices[device].launchUs : 0;
    for (const auto [tensor, slot] : step->outputs) {
      const bool isRead = slot != Frontier::noSlot;
      const Readers readers = Readers::in(isRead ? child.slots[slot] : 0);
      us -= readers.has(choice.partition) ? tensors[tensor].uploadUs[device] : 0;
      if (context->topology.isOutput[tensor] || (isRead && !readers.isOnly(choice.partition)))
        us += tensors[tensor].downloadUs[device];
    }
  }

  for (const int slot : step->closed)
    child.slots[slot] = 0;
  for (const auto [tensor, slot] : step->inputs) {
    const bool isShared = slot != Frontier::noSlot;
    if (device != host && (!isShared || !Readers::in(child.slots[slot]).has(choice.partition)))
      us += tensors[tensor].uploadUs[device];
    if (isShared)
      addReader(child.slots[slot], choice, position);
  }
  if (step->ownSlot != Frontier::noSlot)
    addReader(child.slots[step->ownSlot], choice, position);
  for (const int slot : step->closedAfter)
    child.slots[slot] = 0;
  return us;
}

/// Clears the details of a slot that cannot affect any unplaced op, so that more states are equal.
void Expansion::normalize(MutableState &child, int slot) const {
  const llvm::ArrayRef<Frontier::Slot> slots = context->frontier.slots();
  if (slot == Frontier::noSlot || std::cmp_greater_equal(slot, slots.size()) || !slots[slot].isLive)
    return;
  Readers readers = Readers::in(child.slots[slot]);
  const bool canJoin =
      readers.position % 2 == 1 &&
      context->frontier.costsOf(slot, child.deviceOf(readers.position / 2)).producers > 0;
  if (!canJoin || !std::has_single_bit(readers.partitions))
    readers.elsewhere = 1;
  if (!canJoin)
    readers.position = slots[slot].producersLeft > 0 ? hostPositionFrom(readers.position) : 0;
  if (slots[slot].consumersLeft == 0)
    readers.partitions &= canJoin ? 1U << (readers.position / 2) : 0;
  child.slots[slot] = readers.word();
}

/// The most that unplaced ops could save by joining the partition that runs last.
double Expansion::closingRegretUs(const MutableState &child) const {
  const int device = child.deviceOf(0);
  double us = context->problem.devices[device].launchUs;
  for (int slot = 0; std::cmp_less(slot, to->slotCount); ++slot) {
    const Readers readers = Readers::in(child.slots[slot]);
    const Frontier::SlotCosts &costs = context->frontier.costsOf(slot, device);
    us += (readers.has(0) ? costs.uploadUs : 0) + (readers.isOnly(0) ? costs.downloadUs : 0);
  }
  return context->weight * us;
}

/// Closes the partitions that no op can join any more, or the one that runs last if the state has
/// no room. Returns false if one has too few ops.
bool Expansion::closePartitions(MutableState &child, State &state) {
  int lowestPosition = 2 * child.openCount;
  int highest = 0;
  for (const int slot : context->frontier.positionBounds())
    if (slot == Frontier::noSlot)
      lowestPosition = std::min(lowestPosition, std::exchange(highest, 0));
    else
      highest = std::max<int>(highest, Readers::in(child.slots[slot]).position);
  int count = lowestPosition / 2;
  if (child.openCount - count > mostOpenPartitions) {
    count = 1;
    if (context->limits.canAlwaysOpen(child.deviceOf(0)))
      state.boundUs -= closingRegretUs(child);
    else
      lostUs = std::min(lostUs, state.boundUs + state.remainingUs);
  }
  if (count == 0)
    return true;

  for (int index = 0; index < count; ++index)
    if (OpenPartition::in(child.partitions[index]).missing > 0)
      return false;
  child.openCount -= count;
  std::copy_n(child.partitions.begin() + count, child.openCount, child.partitions.begin());
  for (Word &word : child.liveSlots()) {
    Readers readers = Readers::in(word);
    readers.elsewhere |= (readers.partitions & ((1U << count) - 1)) != 0 ? 1 : 0;
    readers.partitions >>= count;
    readers.position = std::max(0, readers.position - (2 * count));
    word = readers.word();
  }
  state.choice.closed = count;
  return true;
}

/// The placed consumers' share of a shared tensor's relaxed cost. Uploads that are already paid are
/// subtracted, because one may be given back, and the unplaced consumers' shares count them again.
double Expansion::sharedTensorRemainingUs(const MutableState &child, int slot) const {
  const Frontier::Slot &shared = context->frontier.slots()[slot];
  const Readers readers = Readers::in(child.slots[slot]);
  const PerDevice<double> &uploadUs = context->topology.graph->tensors[shared.tensor].uploadUs;
  const double unplaced =
      shared.consumersLeft / static_cast<double>(context->topology.consumers[shared.tensor].size());
  uint32_t reading = 0;
  double paidUs = 0;
  for (uint32_t partitions = readers.partitions; partitions != 0; partitions &= partitions - 1) {
    const int device = child.deviceOf(std::countr_zero(partitions));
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
  return ((1 - unplaced) * least) - (unplaced * paidUs);
}

double Expansion::remainingUs(const MutableState &child) const {
  const Frontier &frontier = context->frontier;
  double us = frontier.unclaimedUs();
  for (const auto [index, slot] : llvm::enumerate(frontier.slots())) {
    if (!slot.isLive)
      continue;
    const uint32_t partitions = Readers::in(child.slots[index]).partitions;
    const int device = partitions == 0 ? host : child.deviceOf(std::countr_zero(partitions));
    us += slot.tensor < 0 ? frontier.costsOf(static_cast<int>(index), device).remainingUs
                          : sharedTensorRemainingUs(child, static_cast<int>(index));
  }
  return (context->weight * us) + context->laterGraphsUs;
}

void Expansion::place(const State &parent, Choice choice, int position) {
  const LimitEncoding &limits = context->limits;
  if (limits.size() > 0) {
    limitScratch.assign(from->limitsOf(parent), from->slotsOf(parent));
    if ((choice.isNew && !limits.addPartition(limitScratch.data(), choice.device)) ||
        !limits.addWeights(limitScratch.data(), *step->op, choice.device))
      return;
    limits.releaseWeights(limitScratch.data(), *step->op);
  }

  MutableState child; // NOLINT(cppcoreguidelines-pro-type-member-init): only a few words are used.
  child.slotCount = slotScratch.size();
  child.slots = slotScratch.data();
  child.openCount = static_cast<int>(parent.openCount);
  std::fill(std::copy_n(from->slotsOf(parent), from->slotCount, child.slots),
            child.slots + child.slotCount, 0);
  std::copy_n(from->partitionsOf(parent), parent.openCount, child.partitions.begin());
  if (choice.isNew)
    insertPartition(child, choice);
  const double addedUs = context->weight * addOp(child, choice, position);
  for (const int slot : step->successors)
    normalize(child, slot);
  for (const Frontier::Edge &input : step->inputs)
    normalize(child, input.slot);
  normalize(child, step->ownSlot);

  State state{.costUs = parent.costUs + addedUs,
              .boundUs = parent.boundUs + addedUs,
              .remainingUs = remainingUs(child),
              .parent = static_cast<uint32_t>(&parent - from->states.data()),
              .choice = choice};
  if (state.boundUs + state.remainingUs < upperBoundUs && closePartitions(child, state))
    store(child, state);
}

void Expansion::store(const MutableState &child, State state) {
  state.offset = to->words.size();
  state.openCount = child.openCount;
  to->words.resize(state.offset + to->sizeOf(state));
  Word *next = std::copy_n(limitScratch.data(), to->limitWords, to->words.data() + state.offset);
  std::copy_n(child.partitions.data(), child.openCount,
              std::copy_n(child.slots, to->slotCount, next));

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
