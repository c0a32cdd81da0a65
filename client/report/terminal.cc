#include "client/report/colors.h"
#include "client/report/optimization.h"
#include "client/report/views.h"
#include "support/status.h"
#include "support/text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

namespace tac::report {
namespace {

using v1::Explanation;

/// A refusal comes first, because a delegate neither fails on nor runs an op that it refuses.
std::string outcomeOf(const Explanation::Choice &choice) {
  const auto has = [&](v1::Outcome outcome) {
    return std::ranges::count(choice.objections(), outcome, &Explanation::Objection::outcome) > 0;
  };
  if (choice.objections().empty() || has(v1::OUTCOME_REFUSES))
    return "refused";
  return has(v1::OUTCOME_FAILS) ? "fails" : "wrong";
}

/// Such as "gives wrong values: it ignores adj_y [read in source, LiteRT 2.4.1]".
std::string describe(const Explanation::Objection &objection) {
  std::string line = objection.reason();
  if (objection.outcome() == v1::OUTCOME_FAILS)
    line.insert(0, "fails to load: ");
  if (objection.outcome() == v1::OUTCOME_WRONG)
    line.insert(0, "gives wrong values: ");
  llvm::SmallVector<llvm::StringRef, 2> basis;
  constexpr std::array<llvm::StringRef, 3> evidence = {"run", "read in source",
                                                       "reported from a phone"};
  if (objection.evidence() >= v1::EVIDENCE_RUN && objection.evidence() <= v1::EVIDENCE_PHONE)
    basis.push_back(evidence[objection.evidence() - v1::EVIDENCE_RUN]);
  if (!objection.runtime().empty())
    basis.push_back(objection.runtime());
  return basis.empty() ? line : text("{0} [{1}]", line, llvm::join(basis, ", "));
}

constexpr int mostRows = 8;

std::vector<Styled> linesOf(const Explanation::Op &op, const Explanation::Choice &choice) {
  std::vector<Styled> lines;
  if (choice.device() == op.device())
    lines.push_back(good("runs here"));
  else if (choice.has_loss_us() && choice.loss_us() < 0)
    lines.push_back(doubtful("moving it would gain " + duration(-choice.loss_us())));
  else if (choice.has_loss_us())
    lines.push_back({text("moving it would lose {0}{1}", choice.solved() ? "" : "up to ",
                          duration(choice.loss_us()))});
  for (const std::string &constraint : choice.constraints())
    lines.push_back(doubtful(printable(constraint)));
  if (!choice.rewrite().empty())
    lines.push_back({text("rewritten by {0}, because:", printable(choice.rewrite()))});
  for (const auto [index, refusal] : llvm::enumerate(choice.refusals())) {
    const std::string line = printable(std::cmp_less(index, choice.objections_size())
                                           ? describe(choice.objections(static_cast<int>(index)))
                                           : refusal);
    lines.push_back(choice.rewrite().empty() ? bad(line) : Styled{"  " + line});
  }
  return lines;
}

void printOp(const Explanation::Op &op, size_t deviceWidth, llvm::raw_ostream &out) {
  out << strong(text("op {0} {1}", op.index(), printable(op.type())));
  if (!op.name().empty())
    out << ' ' << quote(op.name());
  out << (op.shape().empty() ? "" : text(" [{0}]", printable(op.shape()))) << '\n';
  for (const Explanation::Choice &choice : op.choices()) {
    std::string start;
    llvm::raw_string_ostream(start)
        << "  " << llvm::left_justify(printable(choice.device()), deviceWidth)
        << text(" {0,10}  ", choice.has_cost_us() ? duration(choice.cost_us()) : outcomeOf(choice));
    for (const Styled &line : linesOf(op, choice))
      out << std::exchange(start, std::string(start.size(), ' ')) << line << '\n';
  }
}

void printHostWork(const Explanation &explanation, llvm::raw_ostream &out) {
  struct Group {
    size_t count = 0;
    double us = 0;
    double slowestUs = -1;
    const Explanation::Op *slowest = nullptr;
  };
  llvm::MapVector<llvm::StringRef, Group> byType;
  for (const Explanation::Graph &graph : explanation.graphs())
    for (const Explanation::Op &op : graph.ops()) {
      if (explanation.devices().empty() || op.device() != explanation.devices(0))
        continue;
      Group &group = byType[op.type()];
      const double us = graph.runs() * op.cost_us();
      ++group.count;
      group.us += us;
      if (us > group.slowestUs)
        std::tie(group.slowestUs, group.slowest) = std::pair(us, &op);
    }
  if (byType.empty())
    return;
  auto groups = byType.takeVector();
  llvm::stable_sort(groups, [](const auto &a, const auto &b) { return a.second.us > b.second.us; });
  out << '\n'
      << strong("left on the " + printable(explanation.devices(0)))
      << ", with the reason for the slowest op of each type\n";
  for (const auto &[type, group] : llvm::ArrayRef(groups).take_front(mostRows))
    out << text("  {0,10}  {1} {2}: {3}\n", duration(group.us), group.count, printable(type),
                printable(group.slowest->reason()));
  if (groups.size() > mostRows)
    out << text("  ... and {0}\n", counted(groups.size() - mostRows, "more type"));
}

void printFixes(const Explanation &explanation, llvm::raw_ostream &out) {
  constexpr int mostRefusals = 3;
  out << '\n' << strong("what to fix") << ", each found by solving again\n";
  if (explanation.fixes().empty())
    out << "  nothing: lifting a refusal or a constraint was not found to gain\n";
  for (const auto [index, fix] : llvm::enumerate(explanation.fixes())) {
    out << text("  {0,2}. {1}: ", index + 1, printable(fix.description()))
        << good(duration(fix.gain_us()) + " less")
        << text(" ({0:P1})\n", fix.gain_us() / explanation.plan().predicted_us());
    for (int line = 0; line < std::min(fix.refusals_size(), mostRefusals); ++line)
      out << "      " << printable(fix.refusals(line)) << '\n';
    if (fix.refusals_size() > mostRefusals)
      out << "      ...\n";
    if (!fix.optimizable_types().empty())
      out << "      " << good("--optimize deals with: ")
          << printable(llvm::join(fix.optimizable_types(), ", ")) << '\n';
    if (!fix.types_to_export().empty())
      out << "      needs a new export: " << printable(llvm::join(fix.types_to_export(), ", "))
          << '\n';
  }
  printPreview(explanation.preview(), explanation.plan(), out);
}

void printSensitivity(const Explanation::Sensitivity &sensitivity, llvm::raw_ostream &out) {
  if (sensitivity.scenarios().empty())
    return;
  const auto errors = llvm::map_range(sensitivity.errors(), [](const auto &error) {
    return text("{0} {1:P0}{2}", printable(error.device()), error.error(),
                error.assumed() ? " (assumed)" : "");
  });
  out << '\n' << strong("if the costs are off") << " by " << llvm::join(errors, ", ") << '\n';
  const Explanation::Sensitivity::Scenario &worst = sensitivity.scenarios(0);
  if (sensitivity.holds())
    out << "  " << good("the plan holds") << ": it stays within 1% of the best\n";
  else
    out << "  " << doubtful("the plan does not hold")
        << text(": with {0}, it takes {1} and another {2}\n", printable(worst.description()),
                duration(worst.plan_us()), duration(worst.best_us()));
}

} // namespace

void printOps(const Explanation &explanation, llvm::raw_ostream &out) {
  size_t deviceWidth = 0;
  for (const std::string &device : explanation.devices())
    deviceWidth = std::max(deviceWidth, device.size());
  for (const Explanation::Graph &graph : explanation.graphs()) {
    if (explanation.graphs_size() > 1 && !graph.ops().empty())
      out << strong("graph " + quote(graph.name())) << '\n';
    for (const Explanation::Op &op : graph.ops())
      printOp(op, deviceWidth, out);
  }
}

void printFindings(const Explanation &explanation, llvm::raw_ostream &out) {
  if (explanation.has_optimization())
    printChanges(explanation.optimization(), out << '\n');
  printHostWork(explanation, out);
  printFixes(explanation, out);
  printSensitivity(explanation.sensitivity(), out);
  const int count = explanation.overflows_size();
  out << (count == 0 ? "" : "\n");
  for (int index = 0; index < std::min(count, mostRows); ++index)
    out << doubtful("warning: ") << printable(explanation.overflows(index).description()) << '\n';
  if (count > mostRows)
    out << text("... and {0} more; --json lists them all\n", count - mostRows);
}

} // namespace tac::report
