#include "partitioner/search/linear_program.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {
namespace {

constexpr int stepsPerCheck = 20;
/// This many terms, variables and rows in one step take as long as a unit of the search's work.
constexpr uint64_t entriesPerWork = 10;

/// Moves `values` to the nearest point at which none is negative and they sum to 1.
void projectOntoSimplex(llvm::MutableArrayRef<double> values) {
  if (values.size() == 2) {
    values[0] = std::clamp((1 + values[0] - values[1]) / 2, 0.0, 1.0);
    values[1] = 1 - values[0];
    return;
  }
  double shift = -std::numeric_limits<double>::infinity();
  for (size_t before = values.size() + 1;;) {
    double sum = 0;
    size_t count = 0;
    for (const double value : values) {
      sum += value > shift ? value : 0;
      count += value > shift ? 1 : 0;
    }
    if (count >= before || count == 0)
      break;
    shift = (sum - 1) / static_cast<double>(count);
    before = count;
  }
  for (double &value : values)
    value = std::max(0.0, value - shift);
}

/// The Euclidean distance, with each coordinate measured in the root of its step.
double distance(llvm::ArrayRef<double> a, llvm::ArrayRef<double> b, llvm::ArrayRef<double> steps) {
  double sum = 0;
  for (size_t index = 0; index < a.size(); ++index)
    sum += (a[index] - b[index]) * (a[index] - b[index]) / steps[index];
  return std::sqrt(sum);
}

} // namespace

class LinearProgram::Solver {
public:
  explicit Solver(const LinearProgram &program)
      : program(program), primalSteps(program.costs.size()), reduced(program.costs) {
    double meanCost = 1e-9;
    for (const double cost : program.costs)
      meanCost += std::abs(cost) / static_cast<double>(program.costs.size());
    // The diagonal steps of Pock and Chambolle, with each row weighted by its scale.
    std::vector<double> loads(program.costs.size(), 1e-3 * meanCost);
    for (size_t row = 0; row < program.rowEnds.size(); ++row) {
      const double scale = std::max(program.scales[row], 1e-3 * meanCost);
      double size = 1e-9;
      for (const Term &term : termsOf(row)) {
        size += std::abs(term.factor);
        loads[term.variable] += scale * std::abs(term.factor);
      }
      dualSteps.push_back(scale / size);
    }
    for (const auto &[first, end] : program.choices)
      std::fill(loads.begin() + first, loads.begin() + end,
                *std::max_element(loads.begin() + first, loads.begin() + end));
    for (auto [step, load] : llvm::zip(primalSteps, loads))
      step = 1 / load;
    point = next =
        anchor = {std::vector<double>(primalSteps.size()), std::vector<double>(dualSteps.size())};
  }

  Result run(const Options &options) {
    const uint64_t workPerCheck =
        1 + (stepsPerCheck * (program.terms.size() + primalSteps.size() + dualSteps.size()) /
             entriesPerWork);
    Result result{.bound = boundFrom(next.duals),
                  .duals = next.duals,
                  // To build the program takes about as long as this.
                  .work = 2 * workPerCheck};
    int lastGain = 0;
    double boundAtGain = result.bound;
    for (int steps = stepsPerCheck; result.bound < options.enough; steps += stepsPerCheck) {
      if (options.isCancelled && options.isCancelled())
        break;
      advance(steps);
      result.work += workPerCheck;
      if (const double bound = boundFrom(next.duals); bound > result.bound)
        std::tie(result.bound, result.duals) = std::tie(bound, next.duals);
      // Progress is measured against the gap that is left, where that is known.
      const double gap = std::min(std::abs(result.bound), options.enough - result.bound);
      if (result.bound > boundAtGain + (0.003 * gap))
        std::tie(boundAtGain, lastGain) = std::tie(result.bound, steps);
      const uint64_t mostWork = options.mostWork / (result.bound < options.nearlyEnough ? 1 : 8);
      if (result.work >= mostWork || steps > 200 + (2 * lastGain))
        break;
    }
    result.values = std::move(next.values);
    return result;
  }

private:
  struct Point {
    std::vector<double> values;
    std::vector<double> duals;
  };

  llvm::ArrayRef<Term> termsOf(size_t row) const {
    const size_t start = row == 0 ? 0 : program.rowEnds[row - 1];
    return {program.terms.data() + start, program.rowEnds[row] - start};
  }

  void reduceCosts(llvm::ArrayRef<double> duals) {
    reduced = program.costs;
    for (size_t row = 0; row < duals.size(); ++row)
      if (const double dual = duals[row]; dual != 0)
        for (const Term &term : termsOf(row))
          reduced[term.variable] -= dual * term.factor;
  }

  double boundFrom(llvm::ArrayRef<double> duals) {
    reduceCosts(duals);
    double bound = 0;
    double magnitude = program.costMagnitude;
    for (const auto [dual, least] : llvm::zip(duals, program.leasts)) {
      bound += dual * least;
      magnitude += std::abs(dual) * (1 + std::abs(least));
    }
    for (const auto [cost, limit] : llvm::zip(reduced, program.limits))
      bound += std::min(0.0, cost) * limit;
    for (const auto &[first, end] : program.choices)
      bound += *std::min_element(reduced.begin() + first, reduced.begin() + end);
    // Large costs and duals cancel each other, but their rounding errors do not.
    return bound - (1e-12 * magnitude);
  }

  /// Sets `next` to one step from `point`.
  void step() {
    reduceCosts(point.duals);
    const double primalShare = 1 / balance;
    for (size_t index = 0; index < reduced.size(); ++index) {
      const double value =
          point.values[index] - (primalShare * primalSteps[index] * reduced[index]);
      const double limit = program.limits[index];
      next.values[index] = limit == 0 ? value : std::min(std::max(value, 0.0), limit);
    }
    for (const auto &[first, end] : program.choices)
      projectOntoSimplex({next.values.data() + first, next.values.data() + end});
    std::vector<double> &ahead = reduced;
    for (size_t index = 0; index < ahead.size(); ++index)
      ahead[index] = (2 * next.values[index]) - point.values[index];
    for (size_t row = 0; row < dualSteps.size(); ++row) {
      double lacking = program.leasts[row];
      for (const Term &term : termsOf(row))
        lacking -= term.factor * ahead[term.variable];
      next.duals[row] = std::max(program.leastDuals[row],
                                 point.duals[row] + (balance * dualSteps[row] * lacking));
    }
  }

  /// Reflects `point` in `next`, and pulls it towards the anchor by a share that shrinks.
  void blend() {
    const double pull = 1.0 / (++stepsFromAnchor + 1);
    for (const auto part : {&Point::values, &Point::duals})
      for (size_t index = 0; index < (point.*part).size(); ++index) {
        double &own = (point.*part)[index];
        own = ((1 - pull) * ((2 * (next.*part)[index]) - own)) + (pull * (anchor.*part)[index]);
      }
  }

  double residual() const {
    const double primal = distance(point.values, next.values, primalSteps);
    const double dual = distance(point.duals, next.duals, dualSteps);
    return std::sqrt((balance * primal * primal) + (dual * dual / balance));
  }

  void advance(int totalSteps) {
    for (int count = 1; count < stepsPerCheck; ++count) {
      step();
      if (stepsFromAnchor == 0)
        anchorResidual = residual();
      blend();
    }
    step();
    if (residual() > 0.2 * anchorResidual && stepsFromAnchor < 0.36 * totalSteps) {
      blend();
      return;
    }
    const double primal = distance(next.values, anchor.values, primalSteps);
    const double dual = distance(next.duals, anchor.duals, dualSteps);
    if (primal > 0 && dual > 0)
      balance = std::clamp(std::sqrt(balance * dual / primal), 1e-2, 1e3);
    point = anchor = next;
    stepsFromAnchor = 0;
  }

  const LinearProgram &program;
  std::vector<double> primalSteps;
  std::vector<double> dualSteps;
  std::vector<double> reduced;
  /// Lengthens the dual steps, and shortens the primal ones.
  double balance = 1;
  Point point;
  Point next;
  Point anchor;
  int stepsFromAnchor = 0;
  double anchorResidual = 0;
};

int LinearProgram::addVariable(double cost, double most) {
  costs.push_back(cost);
  costMagnitude += std::abs(cost);
  limits.push_back(most);
  return static_cast<int>(costs.size()) - 1;
}

int LinearProgram::addChoice(llvm::ArrayRef<double> optionCosts) {
  const auto first = static_cast<int>(costs.size());
  for (const double cost : optionCosts)
    addVariable(cost, 0);
  choices.emplace_back(first, static_cast<int>(costs.size()));
  return first;
}

int LinearProgram::addRow(llvm::ArrayRef<Term> sum, double least, double scale) {
  llvm::append_range(terms, sum);
  rowEnds.push_back(terms.size());
  leasts.push_back(least);
  scales.push_back(scale);
  leastDuals.push_back(0);
  return static_cast<int>(rowEnds.size()) - 1;
}

void LinearProgram::addEquation(llvm::ArrayRef<Term> sum, double scale) {
  addRow(sum, 0, scale);
  leastDuals.back() = -std::numeric_limits<double>::infinity();
}

LinearProgram::Result LinearProgram::solve(const Options &options) const {
  return Solver(*this).run(options);
}

} // namespace tac::search
