#include "client/report/plan_diff.h"

#include "client/report/colors.h"
#include "client/report/plan_totals.h"
#include "support/status.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace tac::report {
namespace {

using DeviceByOp = std::map<uint32_t, llvm::StringRef>;

std::map<std::string, DeviceByOp> devicesOf(const v1::Plan &plan) {
  std::map<std::string, DeviceByOp> byGraph;
  UniqueNames names;
  for (const v1::Plan::Graph &graph : plan.graphs()) {
    DeviceByOp &devices = byGraph[names.claim(graph.name())];
    for (const v1::Plan::Partition &partition : graph.partitions())
      for (const uint32_t op : partition.ops())
        devices[op] = partition.device();
  }
  return byGraph;
}

/// "0-3, 7" for sorted numbers.
std::string rangesOf(llvm::ArrayRef<uint32_t> ops) {
  constexpr size_t mostRanges = 12;
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < ops.size(); first = ++last) {
    if (ranges.size() == mostRanges)
      return llvm::join(ranges, ", ") + ", ...";
    while (last + 1 < ops.size() && ops[last + 1] == ops[last] + 1)
      ++last;
    ranges.push_back(first == last ? text("{0}", ops[first])
                                   : text("{0}-{1}", ops[first], ops[last]));
  }
  return llvm::join(ranges, ", ");
}

void printTotals(const PlanDiff &diff, llvm::raw_ostream &out) {
  const auto row = [&](const char *name, const auto &valueOf) -> llvm::raw_ostream & {
    return out << text("{0,-24} {1,14} {2,14}", name, valueOf(diff.before), valueOf(diff.after));
  };
  out << strong(text("{0,-24} {1,14} {2,14}", "", "first", "second")) << '\n';
  if (diff.before.profile() != diff.after.profile())
    row("profile", [](const v1::Plan &plan) { return printable(plan.profile()); }) << '\n';
  if (diff.hasTimes) {
    row("predicted", [](const v1::Plan &plan) { return milliseconds(plan.predicted_us()); });
    if (const double change = diff.after.predicted_us() - diff.before.predicted_us();
        std::abs(change) > 1e-9 * diff.before.predicted_us() && diff.before.predicted_us() > 0)
      out << "  "
          << (change > 0 ? bad : good)(
                 text("{0}{1:P1}", change > 0 ? "+" : "", change / diff.before.predicted_us()));
    out << '\n';
  }
  row("accelerator partitions", [](const v1::Plan &plan) { return PlanTotals(plan).partitions; })
      << '\n';
  row("ops offloaded", [](const v1::Plan &plan) {
    const PlanTotals totals(plan);
    return text("{0} of {1}", totals.offloadedOps, totals.ops);
  }) << '\n';
}

} // namespace

PlanDiff::PlanDiff(v1::Plan first, v1::Plan second)
    : before(std::move(first)), after(std::move(second)) {
  auto others = devicesOf(after);
  for (const auto &[name, was] : devicesOf(before)) {
    const auto other = others.extract(name);
    if (!other) {
      mismatches.push_back(text("only the first has graph {0}", quote(name)));
      continue;
    }
    const DeviceByOp &is = other.mapped();
    if (!llvm::equal(llvm::make_first_range(was), llvm::make_first_range(is))) {
      mismatches.push_back(text("graph {0} has {1} in the first and {2} in the second", quote(name),
                                counted(was.size(), "op"), is.size()));
      continue;
    }
    std::map<std::pair<llvm::StringRef, llvm::StringRef>, std::vector<uint32_t>> moved;
    for (const auto &[op, device] : was)
      if (!sameName(device, is.at(op)))
        moved[{device, is.at(op)}].push_back(op);
    for (auto &[ends, ops] : moved)
      moves.push_back({name, ends.first.str(), ends.second.str(), std::move(ops)});
  }
  for (const std::string &name : llvm::make_first_range(others))
    mismatches.push_back(text("only the second has graph {0}", quote(name)));
}

size_t PlanDiff::movedOps() const {
  size_t count = 0;
  for (const Move &move : moves)
    count += move.ops.size();
  return count;
}

void printDiff(const PlanDiff &diff, llvm::raw_ostream &out) {
  printTotals(diff, out);
  out << '\n';
  if (diff.moves.empty() && diff.mismatches.empty())
    out << good("every op is on the same device") << '\n';
  for (const PlanDiff::Move &move : diff.moves) {
    out << strong(text("{0} -> {1}", printable(move.from), printable(move.to)))
        << text(": {0} of graph {1}: {2}", counted(move.ops.size(), "op"), quote(move.graph),
                rangesOf(move.ops));
    const auto types = llvm::map_range(move.types, [](const auto &entry) {
      return text("{0} {1}", entry.second, printable(entry.first));
    });
    out << (types.empty() ? "" : text(" ({0})", llvm::join(types, ", "))) << '\n';
  }
  for (const std::string &mismatch : diff.mismatches)
    out << doubtful("not compared: ") << mismatch << '\n';
  for (const std::string &note : diff.notes)
    out << "note: " << note << '\n';
}

void writeDiffJson(const PlanDiff &diff, llvm::raw_ostream &out) {
  namespace json = llvm::json;
  const auto side = [&](const v1::Plan &plan) {
    const PlanTotals totals(plan);
    json::Object object{{"profile", printable(plan.profile())},
                        {"partitions", totals.partitions},
                        {"ops", totals.ops},
                        {"offloaded_ops", totals.offloadedOps}};
    if (diff.hasTimes)
      object["predicted_us"] = plan.predicted_us();
    return object;
  };
  json::Array moves;
  for (const PlanDiff::Move &move : diff.moves)
    moves.push_back(json::Object{{"graph", printable(move.graph)},
                                 {"from", printable(move.from)},
                                 {"to", printable(move.to)},
                                 {"ops", json::Array(move.ops)}});
  out << json::Value(json::Object{{"first", side(diff.before)},
                                  {"second", side(diff.after)},
                                  {"moved_ops", diff.movedOps()},
                                  {"moves", std::move(moves)},
                                  {"not_compared", json::Array(diff.mismatches)},
                                  {"notes", json::Array(diff.notes)}})
      << '\n';
}

} // namespace tac::report
