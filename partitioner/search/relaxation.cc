#include "partitioner/search/relaxation.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {

Relaxation::Relaxation(const Problem &problem, const Topology &topology)
    : topology(topology), devices(problem.devices.size()),
      sources(topology.producer.size() * devices, INFINITY), roots(topology.opCount()) {
  const Graph &graph = *topology.graph;
  for (size_t tensor = 0; tensor < graph.tensors.size(); ++tensor)
    sources[(tensor * devices) + host] = 0;

  PerDevice<double> upTo(devices);
  for (const int index : topology.order) {
    const Op &op = graph.ops[index];
    for (int device = 0; device < problem.deviceCount(); ++device) {
      double &us = upTo[device] = op.costUs[device].value_or(INFINITY);
      if (!op.runsOn(device))
        continue;
      for (const int tensor : op.inputs)
        us += deliveredUs(tensor, device) / static_cast<double>(topology.consumers[tensor].size());
      for (const int tensor : op.outputs)
        us += topology.isOutput[tensor] ? graph.tensors[tensor].downloadUs[device] : 0;
    }
    const auto shares = static_cast<double>(llvm::count_if(
        op.outputs, [&](int tensor) { return !topology.consumers[tensor].empty(); }));
    if (shares == 0) {
      roots[index] = *llvm::min_element(upTo);
      total += roots[index];
      continue;
    }
    for (const int tensor : op.outputs)
      for (size_t device = 0; device < devices; ++device)
        sources[(tensor * devices) + device] = upTo[device] / shares;
  }
}

double Relaxation::deliveredUs(int tensor, int device) const {
  const double uploadUs = topology.graph->tensors[tensor].uploadUs[device];
  double least = sourceUs(tensor, device);
  for (int from = 0; std::cmp_less(from, devices); ++from)
    least = std::min(least, sourceUs(tensor, from) + avoidableDownloadUs(tensor, from) + uploadUs);
  return least;
}

} // namespace tac::search
