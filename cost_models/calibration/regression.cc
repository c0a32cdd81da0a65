#include "cost_models/calibration/regression.h"

#include <Eigen/Cholesky>

namespace tac {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Huber's loss turns linear at this many standard deviations.
constexpr double outlier = 1.5;
/// Keeps the logarithm of a prediction finite.
constexpr double tiny = 1e-9;

double residualOf(const Equation &equation, double predicted) {
  return std::log((predicted + tiny) / equation.measured) / equation.noise;
}

/// Of Student's t.
constexpr double degrees = 2;

double lossOf(double residual, Outliers outliers) {
  const double size = std::abs(residual);
  if (outliers == Outliers::Fade)
    return (degrees + 1) * std::log1p(size * size / degrees);
  return size <= outlier ? size * size : outlier * ((2 * size) - outlier);
}

/// The slope of `lossOf`, as a share of that of a square.
double weightOf(double residual, Outliers outliers) {
  return outliers == Outliers::Fade ? (degrees + 1) / (degrees + (residual * residual))
                                    : outlier / std::max(outlier, std::abs(residual));
}

/// Gauss-Newton on the logarithms of the factors.
class Solver {
public:
  Solver(llvm::ArrayRef<const Equation *> equations, llvm::ArrayRef<double> start,
         Covariance covariance)
      : equations(equations), start(start), count(static_cast<Index>(start.size())) {
    const MatrixXd prior =
        MatrixXd::NullaryExpr(count, count, [&](Index a, Index b) { return covariance(a, b); });
    precision = prior.llt().solve(MatrixXd::Identity(count, count));
  }

  std::vector<double> run(Outliers wanted) {
    VectorXd logs = VectorXd::Zero(count);
    // From far away every equation is an outlier, so the convex loss goes first.
    descend(logs);
    if (std::exchange(outliers, wanted) != wanted)
      descend(logs);
    return figuresAt(logs);
  }

private:
  void descend(VectorXd &logs) const {
    double current = loss(logs);
    for (int iteration = 0; iteration < 200; ++iteration) {
      VectorXd step = stepFrom(logs);
      step /= std::max(1.0, step.cwiseAbs().maxCoeff());
      double next = loss(logs + step);
      for (int halvings = 0; next > current && halvings < 20; ++halvings)
        next = loss(logs + (step /= 2));
      if (!(next < current * (1 - 1e-7)))
        break;
      logs += step;
      current = next;
    }
  }

  std::vector<double> figuresAt(const VectorXd &logs) const {
    std::vector<double> figures = start;
    for (Index index = 0; index < count; ++index)
      figures[index] *= std::exp(logs[index]);
    return figures;
  }

  double loss(const VectorXd &logs) const {
    const std::vector<double> figures = figuresAt(logs);
    double total = logs.dot(precision * logs);
    for (const Equation *equation : equations)
      total += lossOf(residualOf(*equation, equation->predict(figures)), outliers);
    return total;
  }

  VectorXd stepFrom(const VectorXd &logs) const {
    const std::vector<double> figures = figuresAt(logs);
    MatrixXd curvature = precision;
    VectorXd gradient = precision * logs;
    for (const Equation *equation : equations) {
      const double predicted = equation->predict(figures);
      const double residual = residualOf(*equation, predicted);
      const double weight = weightOf(residual, outliers);
      const double scale = 1 / ((predicted + tiny) * equation->noise);
      for (const auto &[a, amountA] : equation->terms) {
        const double slope = weight * amountA * figures[a] * scale;
        gradient[static_cast<Index>(a)] += slope * residual;
        for (const auto &[b, amountB] : equation->terms)
          curvature(static_cast<Index>(a), static_cast<Index>(b)) +=
              slope * amountB * figures[b] * scale;
      }
    }
    return -curvature.llt().solve(gradient);
  }

  llvm::ArrayRef<const Equation *> equations;
  llvm::ArrayRef<double> start;
  Index count;
  MatrixXd precision;
  Outliers outliers = Outliers::Pull;
};

} // namespace

double Equation::predict(llvm::ArrayRef<double> figures) const {
  double sum = 0;
  for (const auto &[index, amount] : terms)
    sum += figures[index] * amount;
  return sum;
}

std::vector<double> fitFigures(llvm::ArrayRef<const Equation *> equations,
                               llvm::ArrayRef<double> start, Covariance covariance,
                               Outliers outliers) {
  return Solver(equations, start, covariance).run(outliers);
}

} // namespace tac
