#include "cost_models/calibration/fit.h"

#include "cost_models/calibration/prior.h"
#include "cost_models/calibration/regression.h"
#include "support/proto_io.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <numeric>

namespace tac {
namespace {

void add(Terms &total, const Terms &more, double times) {
  for (auto [sum, amount] : llvm::zip(total, more))
    sum += amount * times;
}

double costWith(const Observation::Kernel &kernel, llvm::ArrayRef<double> coefficients) {
  const Terms amounts = termsOf(kernel.run.amounts);
  return kernel.times * kernel.run.correction *
         std::inner_product(amounts.begin(), amounts.end(), coefficients.begin(), 0.0);
}

double rounded(double value) {
  double result = 0;
  llvm::to_float(text("{0:e3}", value), result);
  return result;
}

/// Holds a profile's coefficients as one vector, and the observations as equations on it.
class Fit {
public:
  Fit(const v1::Profile &start, llvm::ArrayRef<Observation> observations, Prior prior = Prior::Weak)
      : start(start), observations(observations), prior(prior) {
    for (const Observation &observation : observations) {
      Equation &equation = equations.emplace_back(
          Equation{.measured = observation.measuredUs, .noise = observation.noise});
      for (const auto &[group, amounts] : observation.amounts)
        for (const auto [term, amount] : llvm::enumerate(amounts))
          if (amount > 0)
            equation.terms.emplace_back(firstCoefficientOf(group) + term, amount);
      if (!llvm::is_contained(devices, observation.device))
        devices.push_back(observation.device);
    }
    for (const int device : devices) {
      for (const v1::KernelCost &cost : start.devices(device).kernels())
        firstCoefficientOf({device, {{cost.kernel(), cost.precision()}}});
      if (device > 0)
        firstCoefficientOf({.device = device});
    }
    for (const int device : devices)
      addProfilerBias(device);
  }

  std::vector<double> coefficientsFrom(llvm::function_ref<bool(size_t)> isUsed) const {
    std::vector<const Equation *> used;
    std::vector<double> counts(start.devices_size());
    for (const auto [index, observation] : llvm::enumerate(observations))
      if (isUsed(index)) {
        used.push_back(&equations[index]);
        ++counts[observation.device];
      }
    const auto covariance = [&](size_t a, size_t b) {
      constexpr double biasVariance = 0.05;
      if (std::max(a, b) >= groups.size() * termCount)
        return a == b ? biasVariance : 0;
      const CoefficientGroup &groupA = groups[a / termCount];
      const CoefficientGroup &groupB = groups[b / termCount];
      // The prior's standard deviation grows with a device's observations. It is half of its full
      // size at this many, and almost zero at none.
      constexpr double halfFree = 8;
      const double count = counts[groupA.device];
      const double freedom = std::max(1e-4, count / (count + halfFree));
      return groupA.device != groupB.device
                 ? 0
                 : freedom * freedom *
                       priorCovariance(start.devices(groupA.device), prior, {groupA, a % termCount},
                                       {groupB, b % termCount});
    };
    return fitCoefficients(used, startCoefficients, covariance,
                           prior == Prior::Strong ? Loss::StudentT : Loss::Huber);
  }

  std::vector<Calibration::Prediction> crossValidate() const {
    llvm::StringMap<size_t> families;
    for (const Observation &observation : observations)
      families.try_emplace(observation.family, families.size());
    // With only one family, single rows are held out instead.
    const size_t foldCount = families.size() > 1 ? std::min<size_t>(families.size(), 40)
                                                 : std::min<size_t>(observations.size(), 5);
    const auto foldOf = [&](size_t index) {
      return (families.size() > 1 ? families.lookup(observations[index].family) : index) %
             foldCount;
    };
    std::vector<Calibration::Prediction> predictions;
    predictions.reserve(equations.size());
    for (const Equation &equation : equations)
      predictions.push_back({equation.predict(startCoefficients)});
    for (size_t fold = 0; foldCount > 1 && fold < foldCount; ++fold) {
      const std::vector<double> coefficients =
          coefficientsFrom([&](size_t i) { return foldOf(i) != fold; });
      for (auto [index, prediction] : llvm::enumerate(predictions)) {
        if (foldOf(index) != fold)
          continue;
        prediction.heldOutUs = equations[index].predict(coefficients);
        for (const Observation::Kernel &kernel : observations[index].kernels)
          prediction.heldOutKernelUs.push_back(equations[index].biasAt(coefficients) *
                                               kernelUs(kernel, coefficients));
      }
    }
    return predictions;
  }

  /// Raises the noise of a device's observations if their held-out errors are larger than it
  /// explains, as with models of very different kinds. Otherwise the fit would overfit single
  /// coefficients to each model.
  void rescaleNoise() {
    std::map<int, std::vector<double>> errors;
    for (const auto [observation, prediction] : llvm::zip(observations, crossValidate()))
      if (const double us = prediction.heldOutUs.value_or(0); us > 0)
        errors[observation.device].push_back(std::abs(std::log(us / observation.measuredUs)) /
                                             observation.noise);
    for (auto &[device, own] : errors) {
      std::ranges::sort(own);
      // 0.6745 is the median of a standard normal's absolute value. Without the cap, the fit would
      // barely move.
      const double factor = std::clamp(own[own.size() / 2] / 0.6745, 1.0, 2.0);
      for (auto [observation, equation] : llvm::zip(observations, equations))
        equation.noise *= observation.device == device ? factor : 1;
    }
  }

  /// Leaves the result's `errors` empty.
  Calibration run(const v1::Provenance &provenance) {
    if (prior == Prior::Weak)
      rescaleNoise();
    return {profileWith(coefficientsFrom([](size_t) { return true; }), provenance),
            crossValidate()};
  }

  v1::Profile profileWith(llvm::ArrayRef<double> coefficients,
                          const v1::Provenance &measured) const {
    // For each group, its share of each observation's time, summed over the observations.
    std::vector<double> evidence(groups.size());
    for (const Equation &equation : equations)
      for (const double total = equation.sum(coefficients);
           const auto &[index, amount] : equation.terms)
        evidence[index / termCount] += total > 0 ? coefficients[index] * amount / total : 0;
    v1::Provenance scaled;
    scaled.set_estimate(true);
    scaled.set_source("Scaled with the fitted figures");
    if (measured.onnx_runtime())
      scaled.set_onnx_runtime(true);

    v1::Profile profile = start;
    for (const int device : devices)
      profile.mutable_devices(device)->clear_kernels();
    for (const auto &[group, index] : indexOf) {
      const auto &[device, kernel] = group;
      if (!llvm::is_contained(devices, device))
        continue;
      Terms own{};
      llvm::transform(coefficients.slice(index * termCount, termCount), own.begin(), rounded);
      const auto set = [&](auto &message) {
        constexpr double enough = 0.5;
        setCoefficients(message, own);
        *message.mutable_provenance() = evidence[index] >= enough ? measured : scaled;
      };
      if (!kernel) {
        set(*profile.mutable_devices(device)->mutable_handover());
        continue;
      }
      v1::KernelCost &cost = *profile.mutable_devices(device)->add_kernels();
      cost.set_kernel(kernel->kernelClass);
      cost.set_precision(kernel->precision);
      set(cost);
    }
    return profile;
  }

private:
  /// A profiler disturbs what it times. On a Mali GPU, LiteRT's runs each kernel up to 256 times in
  /// a row, and a model then takes longer than its kernels' times add up to.
  void addProfilerBias(int device) {
    using enum Observation::Scope;
    const auto has = [&](Observation::Scope scope) {
      return llvm::any_of(observations, [&](const Observation &observation) {
        return observation.device == device && observation.scope == scope;
      });
    };
    if (!has(Op) || !has(Model))
      return;
    for (auto [observation, equation] : llvm::zip(observations, equations))
      if (observation.device == device && observation.scope == Op)
        equation.bias = startCoefficients.size();
    startCoefficients.push_back(1);
  }

  double kernelUs(const Observation::Kernel &kernel, llvm::ArrayRef<double> coefficients) const {
    // A kernel that never runs is in no equation.
    if (kernel.times == 0)
      return 0;
    const size_t group = indexOf.at({kernel.device, {{kernel.run.kernel, kernel.run.precision}}});
    return costWith(kernel, coefficients.slice(group * termCount, termCount));
  }

  size_t firstCoefficientOf(const CoefficientGroup &group) {
    const auto [found, isNew] = indexOf.try_emplace(group, groups.size());
    if (isNew) {
      const auto &[index, kernel] = groups.emplace_back(group);
      const v1::Device &device = start.devices(index);
      llvm::append_range(startCoefficients, kernel ? termsOf(DeviceModel(device).coefficientsOf(
                                                         kernel->kernelClass, kernel->precision))
                                                   : termsOf(device.handover()));
    }
    return found->second * termCount;
  }

  const v1::Profile &start;
  llvm::ArrayRef<Observation> observations;
  Prior prior;
  /// The devices that were measured.
  std::vector<int> devices;
  std::vector<CoefficientGroup> groups;
  std::map<CoefficientGroup, size_t> indexOf;
  /// The terms of each group, and then the biases.
  std::vector<double> startCoefficients;
  std::vector<Equation> equations;
};

/// The typical held-out error of the host's observations. It is a geometric mean, so that a few
/// large errors do not dominate it.
double hostError(const Calibration &calibration, llvm::ArrayRef<Observation> observations) {
  constexpr double timingNoise = 0.05;
  constexpr double worstError = 5;
  double logSum = 0;
  int count = 0;
  for (const auto [observation, prediction] : llvm::zip(observations, calibration.predictions)) {
    if (observation.device != 0)
      continue;
    const double error = std::log(prediction.heldOutUs.value_or(0) / observation.measuredUs);
    logSum += std::log(timingNoise + std::min(worstError, std::abs(error)));
    ++count;
  }
  return std::exp(logSum / count);
}

/// A few measurements cannot separate the speeds of the kernels, and their ratios depend more on
/// the runtime than on the chip. So the host is also fitted by scaling XNNPACK's kernels together,
/// as measured on a processor with fast 8-bit products and on one without. The better of those fits
/// is kept if its held-out error is clearly lower.
void tryXnnpackHosts(v1::Profile start, llvm::ArrayRef<Observation> observations,
                     const v1::Provenance &provenance, Calibration &result) {
  // Fewer observations cannot tell which fit is better, and more determine the ratios themselves.
  constexpr int fewest = 8;
  constexpr int most = 100;
  constexpr double clearlyBetter = 0.95;
  if (const auto count = std::ranges::count(observations, 0, &Observation::device);
      count < fewest || count > most)
    return;
  using namespace std::string_view_literals;
  constexpr auto embedded = std::to_array<std::pair<std::string_view, std::string_view>>({
#include <cost_models/calibration/xnnpack_hosts.inc>
  });
  double errorToBeat = clearlyBetter * hostError(result, observations);
  for (const auto &[name, contents] : embedded) {
    v1::Profile xnnpack;
    if (const absl::Status status = parseTextProto(contents, name, xnnpack); !status.ok())
      llvm::reportFatalInternalError(messageOf(status));
    *start.mutable_devices(0)->mutable_kernels() = xnnpack.devices(0).kernels();

    Calibration other = Fit(start, observations, Prior::Strong).run(provenance);
    const double error = hostError(other, observations);
    if (!(error < errorToBeat))
      continue;
    errorToBeat = error;
    for (auto [prediction, first] : llvm::zip(other.predictions, result.predictions))
      prediction.beforeUs = first.beforeUs;
    for (v1::KernelCost &cost : *other.profile.mutable_devices(0)->mutable_kernels())
      *cost.mutable_provenance()->mutable_source() += ", starting from XNNPACK's kernels";
    result = std::move(other);
  }
}

void summarize(std::vector<double> errors, v1::Accuracy &accuracy) {
  accuracy.set_count(errors.size());
  if (errors.empty())
    return;
  std::ranges::sort(errors);
  const auto quantile = [&](double share) {
    const double place = share * static_cast<double>(errors.size() - 1);
    const auto below = static_cast<size_t>(place);
    return rounded(std::lerp(errors[below], errors[std::min(below + 1, errors.size() - 1)],
                             place - std::floor(place)));
  };
  accuracy.set_median_error(quantile(0.5));
  accuracy.set_p90_error(quantile(0.9));
}

/// The least of the errors that nine in ten do not exceed. Fewer than ten cannot tell.
std::optional<double> boundOfNineInTen(std::vector<double> errors) {
  if (errors.size() < 10)
    return std::nullopt;
  std::ranges::sort(errors);
  return errors[llvm::divideCeil(9 * errors.size(), 10) - 1];
}

/// Both lists hold |log(predicted / measured)|. A subject with too few errors of its own borrows
/// those of its device, and a device with too few doubles its worst.
double rangeFactorOf(const std::vector<double> &own, const std::vector<double> &ofDevice) {
  const double borrowed = std::max(
      std::ranges::max(own), boundOfNineInTen(ofDevice).value_or(2 * std::ranges::max(ofDevice)));
  constexpr double widest = 1000;
  return rounded(std::min(widest, std::exp(boundOfNineInTen(own).value_or(borrowed))));
}

} // namespace

void Observation::addKernel(int onDevice, const KernelRun &run, double times) {
  kernels.push_back({onDevice, run, times});
  add(amounts[{onDevice, {{run.kernel, run.precision}}}], termsOf(run.amounts),
      times * run.correction);
}

void Observation::addTransfers(int onDevice, const TransferAmounts &more, double times) {
  add(amounts[{.device = onDevice}], termsOf(more), times);
}

Calibration calibrate(const v1::Profile &start, llvm::ArrayRef<Observation> observations,
                      const v1::Provenance &provenance) {
  Calibration result = Fit(start, observations).run(provenance);
  tryXnnpackHosts(start, observations, provenance, result);

  struct ErrorLists {
    std::vector<double> before;
    std::vector<double> after;
    std::vector<double> logs;
  };
  std::map<int, std::vector<double>> logsByDevice;
  std::map<std::pair<int, std::string>, ErrorLists> errors;
  for (const auto [observation, prediction] : llvm::zip(observations, result.predictions)) {
    auto &[before, after, logs] = errors[{observation.device, observation.subject}];
    before.push_back(std::abs((prediction.beforeUs / observation.measuredUs) - 1));
    if (!prediction.heldOutUs)
      continue;
    after.push_back(std::abs((*prediction.heldOutUs / observation.measuredUs) - 1));
    logs.push_back(std::abs(std::log(*prediction.heldOutUs / observation.measuredUs)));
    logsByDevice[observation.device].push_back(logs.back());
  }
  auto &recorded = *result.profile.mutable_accuracy();
  for (const auto &[key, lists] : errors) {
    v1::Accuracy accuracy;
    accuracy.set_device(start.devices(key.first).name());
    accuracy.set_subject(key.second);
    accuracy.set_source(provenance.source());
    Calibration::Errors &own = result.errors.emplace_back(Calibration::Errors{accuracy, accuracy});
    summarize(lists.before, own.before);
    summarize(lists.after, own.after);
    if (!lists.logs.empty())
      own.after.set_range_factor(rangeFactorOf(lists.logs, logsByDevice[key.first]));
    llvm::erase_if(recorded,
                   [&](const v1::Accuracy &old) { return old.device() == accuracy.device(); });
  }
  for (const Calibration::Errors &own : result.errors)
    if (own.after.count() > 0)
      *recorded.Add() = own.after;
  return result;
}

} // namespace tac
