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

/// The degrees of freedom of Student's t.
constexpr double degrees = 2;

double lossOf(double residual, Loss kind) {
  const double size = std::abs(residual);
  if (kind == Loss::StudentT)
    return (degrees + 1) * std::log1p(size * size / degrees);
  return size <= outlier ? size * size : outlier * ((2 * size) - outlier);
}

/// The weight of a residual in iteratively reweighted least squares.
double weightOf(double residual, Loss kind) {
  return kind == Loss::StudentT ? (degrees + 1) / (degrees + (residual * residual))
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

  std::vector<double> run(Loss wanted) {
    VectorXd logs = VectorXd::Zero(count);
    // Far from the solution every equation looks like an outlier, so the convex Huber loss goes
    // first.
    descend(logs);
    if (std::exchange(kind, wanted) != wanted)
      descend(logs);
    return coefficientsAt(logs);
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

  std::vector<double> coefficientsAt(const VectorXd &logs) const {
    std::vector<double> coefficients = start;
    for (Index index = 0; index < count; ++index)
      coefficients[index] *= std::exp(logs[index]);
    return coefficients;
  }

  double loss(const VectorXd &logs) const {
    const std::vector<double> coefficients = coefficientsAt(logs);
    double total = logs.dot(precision * logs);
    for (const Equation *equation : equations)
      total += lossOf(residualOf(*equation, equation->predict(coefficients)), kind);
    return total;
  }

  VectorXd stepFrom(const VectorXd &logs) const {
    const std::vector<double> coefficients = coefficientsAt(logs);
    MatrixXd curvature = precision;
    VectorXd gradient = precision * logs;
    // The derivatives of one residual, by the logarithms of its coefficients.
    std::vector<std::pair<Index, double>> slopes;
    for (const Equation *equation : equations) {
      const double predicted = equation->predict(coefficients);
      const double residual = residualOf(*equation, predicted);
      const double weight = weightOf(residual, kind);
      const double scale = equation->biasAt(coefficients) / ((predicted + tiny) * equation->noise);
      slopes.clear();
      for (const auto &[index, amount] : equation->terms)
        slopes.emplace_back(index, amount * coefficients[index] * scale);
      if (const std::optional<size_t> bias = equation->bias)
        slopes.emplace_back(*bias, 1 / equation->noise);
      for (const auto &[a, slopeA] : slopes) {
        gradient[a] += weight * slopeA * residual;
        for (const auto &[b, slopeB] : slopes)
          curvature(a, b) += weight * slopeA * slopeB;
      }
    }
    return -curvature.llt().solve(gradient);
  }

  llvm::ArrayRef<const Equation *> equations;
  llvm::ArrayRef<double> start;
  Index count;
  MatrixXd precision;
  Loss kind = Loss::Huber;
};

} // namespace

double Equation::sum(llvm::ArrayRef<double> coefficients) const {
  double total = 0;
  for (const auto &[index, amount] : terms)
    total += coefficients[index] * amount;
  return total;
}

std::vector<double> fitCoefficients(llvm::ArrayRef<const Equation *> equations,
                                    llvm::ArrayRef<double> start, Covariance covariance,
                                    Loss kind) {
  return Solver(equations, start, covariance).run(kind);
}

} // namespace tac
