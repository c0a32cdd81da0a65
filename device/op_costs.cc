#include "device/op_costs.h"

#include <set>

namespace tac::device {
namespace {

/// A node, with the ops of one device that it runs.
struct Piece {
  std::set<OpId> ops;
  double us = 0;
  double calls = 0;
};

std::vector<Piece> piecesOf(llvm::ArrayRef<Node> nodes, const std::map<Operator, OpId> &ids) {
  std::vector<Piece> pieces;
  for (const Node &node : nodes) {
    Piece piece{.us = node.us, .calls = node.calls};
    for (const Operator &own : node.operators)
      if (const auto found = ids.find(own); found != ids.end())
        piece.ops.insert(found->second);
    if (!piece.ops.empty())
      pieces.push_back(std::move(piece));
  }
  return pieces;
}

/// What one more piece adds, but no more than the quickest piece takes in all.
double launchUsOf(llvm::ArrayRef<Piece> whole, llvm::ArrayRef<Piece> cut) {
  if (cut.size() <= whole.size())
    return 0;
  double addedUs = 0;
  double leastUs = cut.front().us;
  for (const Piece &piece : cut) {
    addedUs += piece.us;
    leastUs = std::min(leastUs, piece.us);
  }
  for (const Piece &piece : whole) {
    addedUs -= piece.us;
    leastUs = std::min(leastUs, piece.us);
  }
  return std::clamp(addedUs / static_cast<double>(cut.size() - whole.size()), 0.0, leastUs);
}

/// Adds a share of `us` to each op's entry, in proportion to its weight.
void divide(double us, const std::set<OpId> &ops, llvm::function_ref<double(OpId)> weightOf,
            std::map<OpId, double> &shares) {
  constexpr double leastWeight = 1e-3;
  double weights = 0;
  for (const OpId &op : ops)
    weights += weightOf(op) + leastWeight;
  for (const OpId &op : ops)
    shares[op] += us * (weightOf(op) + leastWeight) / weights;
}

} // namespace

std::map<Operator, OpId> opsByOperator(const v1::Plan &plan, llvm::StringRef device) {
  std::map<Operator, OpId> ids;
  for (const auto [index, graph] : llvm::enumerate(plan.graphs()))
    for (const v1::Plan::Partition &partition : graph.partitions())
      for (const v1::Plan::Operator &own : partition.operators())
        if (partition.device() == device && own.has_op())
          ids[{own.subgraph(), own.index()}] = {index, own.op()};
  return ids;
}

void addOpCosts(const v1::Problem &problem, const Survey &survey,
                v1::Measurements::Device &device) {
  // No op's cost vanishes because an overhead was overestimated.
  constexpr double leastShare = 0.05;
  const std::map<Operator, OpId> ids = opsByOperator(survey.plan, device.name());
  const std::vector<Piece> whole = piecesOf(survey.whole, ids);
  const std::vector<Piece> cut = piecesOf(survey.cut, ids);
  const bool isHost = device.name() == survey.plan.host();
  const double launchUs = isHost ? 0 : launchUsOf(whole, cut);

  const auto predictedUs = [&](OpId id) {
    const auto &costs = problem.graphs(id.first).ops(id.second).cost_us();
    return costs.contains(device.name()) ? costs.at(device.name()) : 0;
  };
  std::map<OpId, double> aloneUs;
  for (const Piece &piece : cut)
    divide(std::max(piece.us - launchUs, leastShare * piece.us), piece.ops, predictedUs, aloneUs);

  std::map<OpId, double> transfersUs;
  for (const auto [index, graph] : llvm::enumerate(survey.plan.graphs()))
    for (const v1::Plan::Partition &partition : graph.partitions())
      for (const uint32_t op : partition.ops())
        transfersUs[{index, op}] = isHost ? 0 : partition.predicted_us();

  // The interpreter's own time is spread over the nodes, and the timer's is taken out.
  double nodesUs = 0;
  for (const Node &node : survey.whole)
    nodesUs += node.us * node.calls;
  const double scale = nodesUs > 0 ? survey.totalUs / nodesUs : 1;
  std::map<OpId, double> costsUs;
  for (const Piece &piece : whole) {
    const OpId first = *piece.ops.begin();
    // A plan counts a loop's body by an assumed number of trips, which may not be the real one.
    const double runs = survey.plan.graphs(first.first).runs();
    const double us = piece.us * scale * (runs > 0 ? piece.calls / runs : 1);
    divide(
        std::max(us - launchUs - transfersUs[first], leastShare * us), piece.ops,
        [&](OpId id) { return aloneUs[id]; }, costsUs);
  }

  if (!isHost && cut.size() > whole.size())
    device.set_launch_us(launchUs);
  for (const auto &[id, us] : costsUs) {
    v1::Measurements::Op &op = *device.add_ops();
    op.set_graph(id.first);
    op.set_op(id.second);
    op.set_us(us);
  }
}

} // namespace tac::device
