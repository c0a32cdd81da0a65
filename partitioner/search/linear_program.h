#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

namespace tac::search {

/// A linear program to minimize, in which each variable lies between 0 and a finite limit. So any
/// dual values give a true lower bound, and the solver may stop at any time.
class LinearProgram {
public:
  struct Term {
    int variable;
    double factor = 1;
  };
  using Sum = llvm::SmallVector<Term, 3>;

  struct Options {
    /// The solver stops once the bound reaches this.
    double enough = 0;
    /// It stops at this too, but only after an eighth of `mostWork`.
    double nearlyEnough = 0;
    uint64_t mostWork = 0;
    std::function<bool()> isCancelled;
  };

  struct Result {
    /// No solution costs less, whether or not the solver converged.
    double bound = 0;
    /// By variable. They are close to a solution only as far as the solver converged.
    std::vector<double> values;
    /// By row, what loosening it by 1 would save.
    std::vector<double> duals;
    uint64_t work = 0;
  };

  int addVariable(double cost, double most = 1);
  /// Adds one variable for each cost, which sum to 1. Returns the first.
  int addChoice(llvm::ArrayRef<double> optionCosts);
  void addCost(int variable, double cost) {
    costs[variable] += cost;
    costMagnitude += std::abs(cost);
  }
  void raiseLimit(int variable, double most) { limits[variable] = most; }

  /// Requires `sum` >= `least`. `scale` is a guess at the row's dual value, which matters only to
  /// the speed of convergence. Returns the row's index.
  int addRow(llvm::ArrayRef<Term> sum, double least, double scale);

  /// Requires `sum` = 0.
  void addEquation(llvm::ArrayRef<Term> sum, double scale);

  /// The primal-dual hybrid gradient method, with Halpern's iteration and restarts. Each step takes
  /// time linear in the size of the program.
  Result solve(const Options &options) const;

private:
  class Solver;

  std::vector<double> costs;
  /// The sum of all that went into the costs, without signs.
  double costMagnitude = 0;
  /// By variable; 0 for those of a choice.
  std::vector<double> limits;
  /// The first variable of each choice, and one past its last.
  std::vector<std::pair<int, int>> choices;
  std::vector<Term> terms;
  std::vector<size_t> rowEnds;
  std::vector<double> leasts;
  std::vector<double> scales;
  /// By row: 0, or minus infinity for an equation.
  std::vector<double> leastDuals;
};

using Sum = LinearProgram::Sum;

inline Sum minus(Sum sum, llvm::ArrayRef<LinearProgram::Term> other) {
  for (const auto &[variable, factor] : other)
    sum.push_back({variable, -factor});
  return sum;
}

} // namespace tac::search
