#pragma once

#include <llvm/Support/raw_ostream.h>
#include <tac/v1/plan.pb.h>

#include <map>

namespace tac::report {

/// How two plans differ. Graphs are matched by name, and ops by number.
struct PlanDiff {
  /// Ops of one graph that went from one device to another.
  struct Move {
    std::string graph;
    std::string from;
    std::string to;
    std::vector<uint32_t> ops;
    /// How many there are of each type, where types are known.
    std::map<std::string, size_t> types;
  };

  PlanDiff(v1::Plan first, v1::Plan second);

  size_t movedOps() const;

  v1::Plan before;
  v1::Plan after;
  /// False if one side is what a device did, which has no predicted time.
  bool hasTimes = true;
  std::vector<Move> moves;
  /// A sentence for each graph whose ops could not be compared.
  std::vector<std::string> mismatches;
  std::vector<std::string> notes;
};

void printDiff(const PlanDiff &diff, llvm::raw_ostream &out);
void writeDiffJson(const PlanDiff &diff, llvm::raw_ostream &out);

} // namespace tac::report
