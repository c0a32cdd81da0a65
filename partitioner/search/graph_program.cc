#include "partitioner/search/graph_program.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {
namespace {

/// The transfers that hang on where an op runs, as a guess at the duals of its rows.
double transfersUs(const Graph &graph, int op, int device) {
  double us = 0;
  for (const int tensor : graph.ops[op].outputs)
    us += graph.tensors[tensor].downloadUs[device];
  return us;
}

} // namespace

GraphProgram::GraphProgram(const Problem &problem, const WeightedGraph &weighted, size_t mostPaths,
                           LinearProgram &program)
    : problem(problem), topology(*weighted.topology), graph(*topology.graph),
      weight(weighted.weight), program(program), views(problem.devices.size()) {
  for (int device = host + 1; device < problem.deviceCount(); ++device) {
    std::vector<bool> canRun;
    canRun.reserve(graph.ops.size());
    for (const Op &op : graph.ops)
      canRun.push_back(op.runsOn(device));
    for (Epochs &epochs : findEpochs(topology, canRun, mostPaths + 1))
      if (views[device].size() < mostPaths)
        views[device].push_back({std::move(epochs), std::vector<Places>(graph.ops.size())});
      else
        wasPathLeftOut = true;
  }
  for (int op = 0; op < topology.opCount(); ++op)
    addOp(op);
  for (int device = host + 1; device < problem.deviceCount(); ++device)
    for (int tensor = 0; std::cmp_less(tensor, graph.tensors.size()); ++tensor)
      addTransfers(tensor, device);
}

Sum GraphProgram::sumOf(llvm::ArrayRef<Place> places) {
  Sum sum;
  for (const Place &place : places)
    sum.append(place.share);
  return sum;
}

GraphProgram::Places GraphProgram::placesIn(Epochs::Range range) {
  Places places = {{{range.first, range.first}}};
  if (range.size() > 2)
    places.push_back({{range.first + 1, range.last - 1}});
  if (range.size() > 1)
    places.push_back({{range.last, range.last}});
  return places;
}

/// The op chooses among the host and the places of each device's first view. Other views split the
/// device's share in their own way.
void GraphProgram::addOp(int op) {
  const Op &own = graph.ops[op];
  llvm::SmallVector<double> costs;
  if (own.runsOn(host))
    costs.push_back(weight * *own.costUs[host]);
  for (int device = host + 1; device < problem.deviceCount(); ++device) {
    if (!own.runsOn(device))
      continue;
    for (View &view : views[device])
      view.places[op] = placesIn(view.epochs.ranges[op]);
    costs.append(views[device].front().places[op].size(), weight * *own.costUs[device]);
  }
  int variable = program.addChoice(costs) + (own.runsOn(host) ? 1 : 0);
  for (int device = host + 1; device < problem.deviceCount(); ++device) {
    for (Place &place : views[device].front().places[op])
      place.share = {{variable++}};
    for (View &view : llvm::drop_begin(views[device])) {
      Places &places = view.places[op];
      for (Place &place : places)
        place.share = places.size() == 1 ? shareOf(op, device) : Sum{{program.addVariable(0)}};
      if (places.size() > 1)
        program.addEquation(minus(sumOf(places), shareOf(op, device)),
                            weight * transfersUs(graph, op, device));
    }
  }
}

/// The share of `other` that may be in one partition with `op`, if that runs in `range`.
Sum GraphProgram::shareBeside(const View &view, int device, int op, int other,
                              Epochs::Range range) const {
  Sum sum;
  const std::optional<int32_t> group = graph.ops[op].groupOn(device);
  if (other < 0 || (group && graph.ops[other].groupOn(device).value_or(*group) != *group))
    return sum;
  for (const Place &place : view.places[other])
    if (place.range.overlaps(range))
      sum.append(place.share);
  return sum;
}

/// Whether the ops that use the tensor may be in different epochs.
bool GraphProgram::separates(const View &view, int tensor) const {
  Epochs::Range all{INT_MAX, 0};
  const auto add = [&](int op) {
    if (op >= 0 && !view.places[op].empty())
      all = {std::min(all.first, view.epochs.ranges[op].first),
             std::max(all.last, view.epochs.ranges[op].last)};
  };
  add(topology.producer[tensor]);
  llvm::for_each(topology.consumers[tensor], add);
  return all.first < all.last;
}

/// Adds `share` to the count, or nothing where it is negative.
void GraphProgram::addPositivePart(const Sum &share, double us, Count &count) {
  count.most = 1;
  if (llvm::all_of(share, [](const LinearProgram::Term &term) { return term.factor > 0; })) {
    count.total.append(share);
    return;
  }
  count.total.push_back({program.addVariable(0)});
  program.addRow(minus({count.total.back()}, share), 0, us);
}

/// Each of `demands` needs a partition in its epochs, by its share.
GraphProgram::Count GraphProgram::countPartitions(llvm::ArrayRef<Place> demands, double us) {
  // Demands that span epochs may share any partition, so they only keep the total from being 0.
  constexpr int spanning = INT_MAX;
  std::map<int, std::vector<const Place *>> byEpoch;
  for (const Place &demand : demands)
    byEpoch[demand.range.size() == 1 ? demand.range.first : spanning].push_back(&demand);
  Count count{.most = static_cast<double>(byEpoch.size())};
  for (const auto &[epoch, members] : byEpoch) {
    const int variable = program.addVariable(0);
    for (const Place *demand : members)
      program.addRow(minus({{variable}}, demand->share), 0,
                     us / std::sqrt(static_cast<double>(members.size())));
    if (epoch != spanning)
      count.variableOfEpoch[epoch] = variable;
    if (epoch != spanning || count.total.empty()) {
      count.total.push_back({variable});
      continue;
    }
    count.total.push_back({program.addVariable(0)});
    program.addRow(minus(count.total, {{variable}}), 0, us / 2);
  }
  return count;
}

GraphProgram::Count GraphProgram::countUploads(const View &view, int tensor, int device,
                                               double us) {
  Places demands;
  int readers = 0;
  for (const int reader : topology.consumers[tensor]) {
    readers += view.places[reader].empty() ? 0 : 1;
    for (const Place &place : view.places[reader])
      demands.push_back(
          {place.range, minus(place.share, shareBeside(view, device, reader,
                                                       topology.producer[tensor], place.range))});
  }
  if (readers > 1)
    return countPartitions(demands, us);
  // The places of one op exclude each other, so their uploads add up.
  Count count;
  for (const Place &demand : demands)
    addPositivePart(demand.share, us, count);
  return count;
}

GraphProgram::Count GraphProgram::countDownloads(const View &view, int tensor, int device,
                                                 double us) {
  const int producer = topology.producer[tensor];
  const Topology::List &readers = topology.consumers[tensor];
  if (producer < 0 || (readers.empty() && !topology.isOutput[tensor]))
    return {};
  Count count{.most = 1};
  for (const Place &place : view.places[producer]) {
    const auto beside = [&](int op) {
      return shareBeside(view, device, producer, op, place.range);
    };
    if (topology.isOutput[tensor] ||
        llvm::any_of(readers, [&](int op) { return beside(op).empty(); })) {
      count.total.append(place.share);
      continue;
    }
    count.total.push_back({program.addVariable(0)});
    for (const int reader : readers)
      program.addRow(minus({count.total.back()}, minus(place.share, beside(reader))), 0, us);
  }
  return count;
}

/// Charges `us` for each one of the largest count, and returns that count.
Sum GraphProgram::chargeLargest(llvm::ArrayRef<Count> counts, double us) {
  Sum largest = counts.front().total;
  if (counts.size() > 1) {
    const double most = std::ranges::max(counts, {}, &Count::most).most;
    largest.push_back({program.addVariable(0, std::max(1.0, most))});
  }
  for (const Count &count : counts.drop_front())
    program.addRow(minus(largest, count.total), 0, us / 2);
  for (const LinearProgram::Term &term : largest)
    program.addCost(term.variable, us);
  return largest;
}

/// The share of `op` that is on the device while `before` is not.
int GraphProgram::entryTo(int op, int before, int device, double us) {
  const auto [known, isNew] = entries.try_emplace({op, before, device});
  if (isNew) {
    known->second = program.addVariable(0);
    program.addRow(minus({{known->second}}, minus(shareOf(op, device), shareOf(before, device))), 0,
                   us);
  }
  return known->second;
}

/// Most tensors link two ops of one epoch. One variable then gives both transfers, since the share
/// that leaves the device is the share that enters it, less what the reader has more of it.
bool GraphProgram::addLink(int tensor, int device) {
  const int producer = topology.producer[tensor];
  if (producer < 0 || topology.consumers[tensor].size() != 1 || topology.isOutput[tensor])
    return false;
  const int reader = topology.consumers[tensor].front();
  const auto isPlain = [&](int op) {
    return graph.ops[op].runsOn(device) && !graph.ops[op].groupOn(device);
  };
  if (!isPlain(producer) || !isPlain(reader) ||
      llvm::any_of(views[device], [&](const View &view) { return separates(view, tensor); }))
    return false;
  const double downloadUs = weight * graph.tensors[tensor].downloadUs[device];
  const double bothUs = downloadUs + (weight * graph.tensors[tensor].uploadUs[device]);
  program.addCost(entryTo(reader, producer, device, bothUs), bothUs);
  for (const auto &[variable, factor] : minus(shareOf(producer, device), shareOf(reader, device)))
    program.addCost(variable, factor * downloadUs);
  return true;
}

void GraphProgram::addTransfers(int tensor, int device) {
  if (addLink(tensor, device))
    return;
  const Tensor &own = graph.tensors[tensor];
  for (const auto &[us, countIn] :
       {std::pair(weight * own.uploadUs[device], &GraphProgram::countUploads),
        std::pair(weight * own.downloadUs[device], &GraphProgram::countDownloads)}) {
    if (us == 0)
      continue;
    llvm::SmallVector<Count, 2> counts;
    for (const View &view : views[device])
      if (separates(view, tensor))
        counts.push_back((this->*countIn)(view, tensor, device, us));
    if (counts.empty())
      counts.push_back((this->*countIn)(views[device].front(), tensor, device, us));
    if (!counts.front().total.empty())
      chargeLargest(counts, us);
  }
}

/// A path that leaves a partition cannot return to it, so each entry to the device is a launch.
void GraphProgram::addRuns(const View &view, int device, double launchUs, Count &count) {
  std::map<int, std::vector<int>> opsOfEpoch;
  for (const int op : view.epochs.path)
    if (graph.ops[op].runsOn(device))
      opsOfEpoch[view.epochs.ranges[op].first].push_back(op);
  for (const auto &[epoch, ops] : opsOfEpoch) {
    if (ops.size() < 3)
      continue;
    const int launches = count.variableOfEpoch.at(epoch);
    const double most = std::ceil(static_cast<double>(ops.size()) / 2);
    program.raiseLimit(launches, most);
    count.most += most - 1;
    Sum sum = minus({{launches}}, shareOf(ops.front(), device));
    for (const auto [before, op] : llvm::zip(ops, llvm::drop_begin(ops)))
      sum.push_back({entryTo(op, before, device, launchUs / 2), -1});
    program.addRow(sum, 0, launchUs / 2);
  }
}

void GraphProgram::addMinOps(llvm::ArrayRef<Place> demands, double minOps, const Count &count,
                             double launchUs) {
  size_t size = 0;
  for (const Place &demand : demands)
    size += demand.range.size();
  // Ops that span many epochs would make these rows large, and weak too.
  if (size > 8 * demands.size())
    return;
  std::map<int, Sum> opsOfEpoch;
  for (const Place &demand : demands)
    for (int epoch = demand.range.first; epoch <= demand.range.last; ++epoch)
      opsOfEpoch[epoch].append(demand.share);
  for (const auto &[epoch, launches] : count.variableOfEpoch)
    program.addRow(minus(opsOfEpoch[epoch], {{launches, minOps}}), 0, launchUs / minOps);
}

Sum GraphProgram::addLaunches(int device) {
  const double launchUs = weight * problem.devices[device].launchUs;
  std::vector<Count> counts;
  for (const View &view : views[device]) {
    Places demands;
    for (const Places &places : view.places)
      llvm::append_range(demands, places);
    if (demands.empty())
      return {};
    Count &count = counts.emplace_back(countPartitions(demands, launchUs));
    if (counts.size() == 1)
      addRuns(view, device, launchUs, count);
    if (problem.devices[device].minOps > 1)
      addMinOps(demands, problem.devices[device].minOps, count, launchUs);
  }
  return chargeLargest(counts, launchUs);
}

std::vector<int> GraphProgram::likeliestDevices(llvm::ArrayRef<double> values) const {
  std::vector<int> devices;
  for (int op = 0; op < topology.opCount(); ++op) {
    PerDevice<double> shares(problem.devices.size());
    shares[host] = graph.ops[op].runsOn(host) ? 1 : -1;
    for (int device = host + 1; device < problem.deviceCount(); ++device) {
      shares[device] = graph.ops[op].runsOn(device) ? 0 : -1;
      for (const LinearProgram::Term &term : shareOf(op, device)) {
        shares[device] += values[term.variable];
        shares[host] -= values[term.variable];
      }
    }
    devices.push_back(static_cast<int>(llvm::max_element(shares) - shares.begin()));
  }
  return devices;
}

} // namespace tac::search
