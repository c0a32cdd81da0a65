#include "client/report/colors.h"
#include "client/report/views.h"

#include <llvm/Support/JSON.h>

namespace tac::report {

void writeOverlay(const v1::Explanation &explanation, llvm::raw_ostream &out) {
  std::map<std::string, llvm::json::Object> byGraph;
  for (const v1::Explanation::Graph &graph : explanation.graphs())
    for (const v1::Explanation::Op &op : graph.ops()) {
      const auto add = [&](const std::string &graphId, std::string nodeId) {
        byGraph[graphId].try_emplace(
            std::move(nodeId), llvm::json::Object{{"value", op.device()},
                                                  {"bgColor", colorOf(explanation, op.device())},
                                                  {"textColor", "black"}});
      };
      // Model Explorer also finds a node by the name of its output.
      if (op.has_source())
        add(op.source().subgraph_name(), std::to_string(op.source().index()));
      else if (!op.name().empty())
        add(graph.name(), op.name());
      for (const v1::Explanation::Source &source : op.followers())
        add(source.subgraph_name(), std::to_string(source.index()));
    }

  llvm::json::Object overlay;
  for (auto &[id, results] : byGraph)
    overlay[id] = llvm::json::Object{{"name", "device"},
                                     {"results", std::move(results)},
                                     {"showExpandedSummaryOnGroupNode", true},
                                     {"showLabelCountColumnsInChildrenStatsTable", true}};
  out << llvm::json::Value(std::move(overlay)) << '\n';
}

} // namespace tac::report
