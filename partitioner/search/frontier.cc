#include "partitioner/search/frontier.h"

#include <llvm/ADT/STLExtras.h>

namespace tac::search {

Frontier::Frontier(const Problem &problem, const Topology &topology, const Relaxation &relaxation)
    : topology(topology), graph(*topology.graph), relaxation(relaxation),
      devices(problem.deviceCount()), slotOfOp(graph.ops.size(), noSlot),
      slotOfTensor(graph.tensors.size(), noSlot), followers(graph.ops.size()),
      successorsLeft(graph.ops.size()), placeInReady(graph.ops.size()),
      rootsUs(relaxation.totalUs()) {
  for (int op = 0; op < topology.opCount(); ++op) {
    for (const int earlier : graph.ops[op].after)
      followers[earlier].push_back(op);
    successorsLeft[op] = topology.successors[op].size();
    sinksLeft += successorsLeft[op] == 0 ? 1 : 0;
  }
}

int Frontier::open(int tensor) {
  while (std::cmp_less(firstFree, table.size()) && table[firstFree].isLive)
    ++firstFree;
  const int slot = firstFree;
  width = std::max<size_t>(width, slot + 1);
  if (width > table.size()) {
    table.resize(2 * width);
    slotCosts.resize(table.size() * devices);
  }
  table[slot] = {.tensor = tensor, .isLive = true};
  std::fill_n(&slotCosts[static_cast<size_t>(slot) * devices], devices, SlotCosts());
  return slot;
}

void Frontier::close(int slot, llvm::SmallVectorImpl<int> &closed) {
  if (table[slot].producersLeft > 0 || table[slot].consumersLeft > 0)
    return;
  table[slot].isLive = false;
  firstFree = std::min(firstFree, slot);
  closed.push_back(slot);
  while (width > 0 && !table[width - 1].isLive)
    --width;
}

/// Adds or takes away the edge from `producer` into an op's slot. `tensor` is -1 for `after`.
void Frontier::changeEdge(int slot, int producer, int tensor, int sign) {
  table[slot].producersLeft += sign;
  for (int device = 0; device < devices; ++device) {
    SlotCosts &costs = slotCosts[(slot * devices) + device];
    const int joins = graph.ops[producer].runsOn(device) ? sign : 0;
    costs.producers += joins;
    if (tensor < 0)
      continue;
    const double uploadUs = graph.tensors[tensor].uploadUs[device];
    costs.uploadUs += joins * uploadUs;
    costs.downloadUs += joins * relaxation.avoidableDownloadUs(tensor, device);
    costs.remainingUs += sign * (relaxation.deliveredUs(tensor, device) - uploadUs);
  }
}

void Frontier::passOutputs(int op) {
  for (const int tensor : graph.ops[op].outputs) {
    const Topology::List &readers = topology.consumers[tensor];
    const int slot = readers.size() == 1 ? slotOfOp[readers[0]] : slotOfTensor[tensor];
    step.outputs.push_back({tensor, slot});
    if (readers.empty())
      continue;
    if (readers.size() == 1)
      changeEdge(slot, op, tensor, -1);
    else
      table[slot].producersLeft = 0;
    close(slot, step.closed);
  }
  for (const int follower : followers[op]) {
    changeEdge(slotOfOp[follower], op, -1, -1);
    close(slotOfOp[follower], step.closed);
  }
}

void Frontier::passInputs(int op) {
  const auto waitFor = [&](int producer, int tensor) {
    if (step.ownSlot == noSlot)
      step.ownSlot = slotOfOp[op] = open(-1);
    changeEdge(step.ownSlot, producer, tensor, +1);
  };
  for (const int earlier : graph.ops[op].after)
    waitFor(earlier, -1);
  for (const int tensor : graph.ops[op].inputs) {
    const int producer = topology.producer[tensor];
    const auto readers = static_cast<int>(topology.consumers[tensor].size());
    int &slot = slotOfTensor[tensor];
    if (readers == 1 && producer >= 0)
      waitFor(producer, tensor);
    if (readers > 1 && slot == noSlot) {
      slot = open(tensor);
      table[slot].consumersLeft = readers;
      table[slot].producersLeft = producer >= 0 ? 1 : 0;
      for (int device = 0; device < devices; ++device) {
        const bool joins = producer >= 0 && graph.ops[producer].runsOn(device);
        slotCosts[(slot * devices) + device] = {
            .uploadUs = graph.tensors[tensor].uploadUs[device],
            .downloadUs = joins ? relaxation.avoidableDownloadUs(tensor, device) : 0,
            .producers = joins ? 1 : 0};
      }
    }
    step.inputs.push_back({tensor, slot});
  }
  for (const Edge &input : step.inputs)
    if (input.slot != noSlot) {
      --table[input.slot].consumersLeft;
      close(input.slot, step.closedAfter);
    }
}

void Frontier::listSuccessorSlots(int op, llvm::SmallVectorImpl<int> &list) const {
  for (const int tensor : graph.ops[op].outputs)
    if (const Topology::List &readers = topology.consumers[tensor]; !readers.empty())
      list.push_back(readers.size() == 1 ? slotOfOp[readers[0]] : slotOfTensor[tensor]);
  for (const int follower : followers[op])
    list.push_back(slotOfOp[follower]);
}

void Frontier::updatePositionBounds(int op) {
  if (topology.successors[op].empty()) {
    --sinksLeft;
  } else {
    placeInReady[ready.back()] = placeInReady[op];
    ready[placeInReady[op]] = ready.back();
    ready.pop_back();
  }
  for (const int earlier : topology.predecessors[op])
    if (--successorsLeft[earlier] == 0) {
      placeInReady[earlier] = ready.size();
      ready.push_back(earlier);
    }

  boundLists.clear();
  constexpr size_t mostListed = 16;
  const auto isSmall = [&](int candidate) {
    return graph.ops[candidate].outputs.size() + followers[candidate].size() <= mostListed;
  };
  if (sinksLeft > 0) {
    boundLists.push_back(noSlot);
  } else if (ready.size() <= mostListed && llvm::all_of(ready, isSmall)) {
    for (const int candidate : ready) {
      listSuccessorSlots(candidate, boundLists);
      boundLists.push_back(noSlot);
    }
  } else {
    for (int slot = 0; std::cmp_less(slot, width); ++slot)
      if (table[slot].isLive && table[slot].producersLeft > 0)
        boundLists.append({slot, noSlot});
  }
}

const Frontier::Step &Frontier::advance(int op) {
  step = {.op = &graph.ops[op]};
  listSuccessorSlots(op, step.successors);
  passOutputs(op);
  passInputs(op);
  updatePositionBounds(op);
  rootsUs -= relaxation.rootUs(op);
  return step;
}

} // namespace tac::search
