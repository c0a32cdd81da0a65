#include "client/report/colors.h"
#include "client/report/views.h"
#include "support/status.h"
#include "support/text.h"

#include <absl/strings/str_replace.h>
#include <llvm/ADT/StringExtras.h>

namespace tac::report {
namespace {

using v1::Explanation;

/// Beyond this, `dot` takes minutes and the drawing cannot be read.
constexpr uint32_t mostOpsDrawn = 500;

/// A quoted string of centred lines. Graphviz would expand both \N and &lt; in it.
std::string label(std::initializer_list<llvm::StringRef> lines) {
  constexpr size_t longest = 1000;
  std::vector<std::string> escaped;
  for (const llvm::StringRef line : lines)
    if (!line.empty())
      escaped.push_back(absl::StrReplaceAll(printable(line.take_front(longest)),
                                            {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}}));
  return '"' + llvm::join(escaped, "\\n") + '"';
}

std::string shortened(llvm::StringRef name) {
  constexpr size_t longest = 60;
  if (name.size() <= longest)
    return name.str();
  const auto isInsideCharacter = [](char c) { return (c & 0xc0) == 0x80; };
  return "..." + name.take_back(longest).drop_while(isInsideCharacter).str();
}

std::string summaryOf(const Explanation::Partition &partition) {
  return text("{0}, {1}", counted(partition.op_count(), "op"),
              duration(partition.upload_us() + partition.launch_us() + partition.compute_us() +
                       partition.download_us()));
}

void writeOps(const Explanation &explanation, int number, llvm::raw_ostream &out) {
  const Explanation::Graph &graph = explanation.graphs(number);
  std::map<uint32_t, std::vector<const Explanation::Op *>> members;
  for (const Explanation::Op &op : graph.ops())
    members[op.partition()].push_back(&op);
  for (const auto [index, partition] : llvm::enumerate(graph.partitions())) {
    out << text("    subgraph cluster_{0}_{1} {{\n      label={2}\n", number, index,
                label({partition.function(), summaryOf(partition)}));
    for (const Explanation::Op *op : members[index])
      out << text("      g{0}_op{1} [label={2} tooltip={3} fillcolor=\"{4}\"]\n", number,
                  op->index(),
                  label({text("{0} {1}", op->index(), op->type()), shortened(op->name()),
                         duration(op->cost_us())}),
                  label({op->reason()}), colorOf(explanation, op->device()));
    out << "    }\n";
  }
  for (const Explanation::Op &op : graph.ops())
    for (const uint32_t producer : op.producers())
      out << text("    g{0}_op{1} -> g{0}_op{2}\n", number, producer, op.index());
}

void writePartitions(const Explanation &explanation, int number, llvm::raw_ostream &out) {
  const Explanation::Graph &graph = explanation.graphs(number);
  for (const auto [index, partition] : llvm::enumerate(graph.partitions()))
    out << text("    g{0}_part{1} [label={2} fillcolor=\"{3}\"]\n", number, index,
                label({partition.function(), summaryOf(partition)}),
                colorOf(explanation, partition.device()));
  for (const Explanation::Flow &flow : graph.flows())
    if (flow.has_producer() && flow.has_consumer())
      out << text("    g{0}_part{1} -> g{0}_part{2} [label={3}]\n", number, flow.producer(),
                  flow.consumer(), label({counted(flow.tensors(), "tensor")}));
}

} // namespace

void writeGraphviz(const Explanation &explanation, llvm::raw_ostream &out) {
  out << "digraph plan {\n"
         "  graph [fontname=Helvetica style=rounded color=gray]\n"
         "  node [fontname=Helvetica fontsize=10 shape=box style=\"rounded,filled\"]\n"
         "  edge [fontname=Helvetica fontsize=9]\n";
  for (const auto [number, graph] : llvm::enumerate(explanation.graphs())) {
    out << text("  subgraph cluster_{0} {{\n    label={1}\n", number, label({graph.name()}));
    const bool drawsOps =
        graph.op_count() <= mostOpsDrawn && std::cmp_equal(graph.op_count(), graph.ops_size());
    (drawsOps ? writeOps : writePartitions)(explanation, static_cast<int>(number), out);
    out << "  }\n";
  }
  out << "}\n";
}

} // namespace tac::report
