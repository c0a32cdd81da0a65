#include "cost_models/calibration/fit.h"

#include "cost_models/calibration/regression.h"
#include "support/proto_io.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace tac {
namespace {

using Entry = Observation::Entry;

constexpr size_t termCount = std::tuple_size_v<Terms>;

void add(Terms &total, const Terms &more, double times) {
  for (auto [sum, amount] : llvm::zip(total, more))
    sum += amount * times;
}

double rounded(double value) {
  double result = 0;
  llvm::to_float(text("{0:e3}", value), result);
  return result;
}

/// How the factors of two figures of one device go together before any data is seen: a chip is
/// faster as a whole, at one precision, at one kind of work, at one kernel, or in one figure.
/// `spread` scales all but the first.
double kinship(const Entry &a, size_t termA, const Entry &b, size_t termB, double spread) {
  const bool isHandover = std::get<1>(a) == Observation::handover;
  if (isHandover != (std::get<1>(b) == Observation::handover))
    return 0;
  const double own = (a == b ? 0.25 : 0) + (a == b && termA == termB ? 0.35 : 0);
  if (isHandover)
    return 2 * own;
  const auto width = [](const Entry &entry) {
    return generalPrecisionOf(static_cast<v1::Precision>(std::get<2>(entry)));
  };
  const double precision =
      (width(a) == width(b) ? 0.175 : 0) + (std::get<2>(a) == std::get<2>(b) ? 0.075 : 0);
  return 1 + (spread * (precision + (termA == termB ? 2 : 0) + own));
}

/// How far the ratios between the host's starting figures are believed.
enum class Trust : std::uint8_t {
  Little,
  /// They hardly move, and a model that they miss by far is taken to have a kernel of its own.
  Much
};

/// The figures of a profile as one vector, and the observations as equations on it.
class Fit {
public:
  Fit(const v1::Profile &start, llvm::ArrayRef<Observation> observations,
      Trust trust = Trust::Little)
      : start(start), observations(observations), trust(trust) {
    for (const Observation &observation : observations) {
      Equation &equation = equations.emplace_back(
          Equation{.measured = observation.measuredUs, .noise = observation.noise});
      for (const auto &[entry, amounts] : observation.amounts)
        for (const auto [term, amount] : llvm::enumerate(amounts))
          if (amount > 0)
            equation.terms.emplace_back(firstFigureOf(entry) + term, amount);
      if (!llvm::is_contained(devices, observation.device))
        devices.push_back(observation.device);
    }
    for (const int device : devices) {
      for (const v1::KernelCost &cost : start.devices(device).kernels())
        firstFigureOf({device, cost.kernel(), cost.precision()});
      if (device > 0)
        firstFigureOf({device, Observation::handover, Observation::handover});
    }
  }

  std::vector<double> figuresFrom(llvm::function_ref<bool(size_t)> isUsed) const {
    std::vector<const Equation *> used;
    std::vector<double> counts(start.devices_size());
    for (const auto [index, observation] : llvm::enumerate(observations))
      if (isUsed(index)) {
        used.push_back(&equations[index]);
        ++counts[observation.device];
      }
    const double hostSpread = trust == Trust::Much ? 0.03 : 1;
    const auto covariance = [&](size_t a, size_t b) {
      const Entry &entryA = entries[a / termCount];
      const Entry &entryB = entries[b / termCount];
      // With this many observations a device has half of its freedom, and with none it is fixed.
      constexpr double halfFree = 8;
      const double count = counts[std::get<0>(entryA)];
      const double freedom = std::max(1e-4, count / (count + halfFree));
      return std::get<0>(entryA) != std::get<0>(entryB)
                 ? 0
                 : freedom * freedom *
                       kinship(entryA, a % termCount, entryB, b % termCount,
                               std::get<0>(entryA) == 0 ? hostSpread : 1);
    };
    return fitFigures(used, startFigures, covariance,
                      trust == Trust::Much ? Outliers::Fade : Outliers::Pull);
  }

  std::vector<Calibration::Prediction> crossValidate() const {
    llvm::StringMap<size_t> families;
    for (const Observation &observation : observations)
      families.try_emplace(observation.family, families.size());
    // The rows of a lone family can only stand in for each other.
    const size_t foldCount = families.size() > 1 ? std::min<size_t>(families.size(), 40)
                                                 : std::min<size_t>(observations.size(), 5);
    const auto foldOf = [&](size_t index) {
      return (families.size() > 1 ? families.lookup(observations[index].family) : index) %
             foldCount;
    };
    std::vector<Calibration::Prediction> predictions;
    predictions.reserve(equations.size());
    for (const Equation &equation : equations)
      predictions.push_back({equation.predict(startFigures)});
    for (size_t fold = 0; foldCount > 1 && fold < foldCount; ++fold) {
      const std::vector<double> figures = figuresFrom([&](size_t i) { return foldOf(i) != fold; });
      for (auto [index, prediction] : llvm::enumerate(predictions))
        if (foldOf(index) == fold)
          prediction.leftOutUs = equations[index].predict(figures);
    }
    return predictions;
  }

  /// Trusts a device's observations less if they stray further than their noise says, as models of
  /// very different kinds do. Otherwise the fit would bend single figures to each of them.
  void widenNoise() {
    std::map<int, std::vector<double>> misses;
    for (const auto [observation, prediction] : llvm::zip(observations, crossValidate()))
      if (const double us = prediction.leftOutUs.value_or(0); us > 0)
        misses[observation.device].push_back(std::abs(std::log(us / observation.measuredUs)) /
                                             observation.noise);
    for (auto &[device, own] : misses) {
      std::ranges::sort(own);
      // The median of a standard normal's absolute value. Past the cap, the fit would barely move.
      const double factor = std::clamp(own[own.size() / 2] / 0.6745, 1.0, 2.0);
      for (auto [observation, equation] : llvm::zip(observations, equations))
        equation.noise *= observation.device == device ? factor : 1;
    }
  }

  /// Without `errors`.
  Calibration run(const v1::Provenance &provenance) {
    if (trust == Trust::Little)
      widenNoise();
    return {profileWith(figuresFrom([](size_t) { return true; }), provenance), crossValidate()};
  }

  v1::Profile profileWith(llvm::ArrayRef<double> figures, const v1::Provenance &measured) const {
    // By entry, how many observations' worth of time it accounts for.
    std::vector<double> evidence(entries.size());
    for (const Equation &equation : equations)
      for (const double total = equation.predict(figures);
           const auto &[index, amount] : equation.terms)
        evidence[index / termCount] += total > 0 ? figures[index] * amount / total : 0;
    v1::Provenance scaled;
    scaled.set_estimate(true);
    scaled.set_source("Scaled with the fitted figures");

    v1::Profile profile = start;
    for (const int device : devices)
      profile.mutable_devices(device)->clear_kernels();
    for (const auto &[entry, index] : indexOf) {
      const auto [device, kernel, precision] = entry;
      if (!llvm::is_contained(devices, device))
        continue;
      Terms own{};
      llvm::transform(figures.slice(index * termCount, termCount), own.begin(), rounded);
      const auto set = [&](auto &message) {
        constexpr double enough = 0.5;
        setCoefficients(message, own);
        *message.mutable_provenance() = evidence[index] >= enough ? measured : scaled;
      };
      if (kernel == Observation::handover) {
        set(*profile.mutable_devices(device)->mutable_handover());
        continue;
      }
      v1::KernelCost &cost = *profile.mutable_devices(device)->add_kernels();
      cost.set_kernel(static_cast<v1::KernelClass>(kernel));
      cost.set_precision(static_cast<v1::Precision>(precision));
      set(cost);
    }
    return profile;
  }

private:
  size_t firstFigureOf(const Entry &entry) {
    const auto [found, isNew] = indexOf.try_emplace(entry, entries.size());
    if (isNew) {
      const auto [index, kernel, precision] = entries.emplace_back(entry);
      const v1::Device &device = start.devices(index);
      llvm::append_range(startFigures, kernel == Observation::handover
                                           ? termsOf(device.handover())
                                           : termsOf(DeviceModel(device).coefficientsOf(
                                                 static_cast<v1::KernelClass>(kernel),
                                                 static_cast<v1::Precision>(precision))));
    }
    return found->second * termCount;
  }

  const v1::Profile &start;
  llvm::ArrayRef<Observation> observations;
  Trust trust;
  /// Those that were measured.
  std::vector<int> devices;
  std::vector<Entry> entries;
  std::map<Entry, size_t> indexOf;
  std::vector<double> startFigures;
  std::vector<Equation> equations;
};

/// The typical miss on the host's left-out observations. It is a geometric mean, so that the models
/// that any fit misses by far do not drown the rest.
double hostMiss(const Calibration &calibration, llvm::ArrayRef<Observation> observations) {
  constexpr double timingNoise = 0.05;
  constexpr double worstMiss = 5;
  double logSum = 0;
  int count = 0;
  for (const auto [observation, prediction] : llvm::zip(observations, calibration.predictions)) {
    if (observation.device != 0)
      continue;
    const double miss = std::log(prediction.leftOutUs.value_or(0) / observation.measuredUs);
    logSum += std::log(timingNoise + std::min(worstMiss, std::abs(miss)));
    ++count;
  }
  return std::exp(logSum / count);
}

/// A few measurements cannot tell one kernel's speed from another's, and those ratios depend more
/// on the runtime than on the chip. So the host is also fitted as XNNPACK's kernels, made faster or
/// slower together, and that fit is kept if it predicts left-out models clearly better.
void tryXnnpackHost(v1::Profile start, llvm::ArrayRef<Observation> observations,
                    const v1::Provenance &provenance, Calibration &result) {
  // Fewer cannot judge between two fits, and more find the ratios by themselves.
  constexpr int fewest = 8;
  constexpr int most = 100;
  constexpr double clearlyBetter = 0.95;
  if (const auto count = std::ranges::count(observations, 0, &Observation::device);
      count < fewest || count > most)
    return;
  using namespace std::string_view_literals;
  constexpr auto embedded = std::to_array<std::pair<std::string_view, std::string_view>>({
#include <cost_models/calibration/xnnpack_host.inc>
  });
  v1::Profile xnnpack;
  if (const absl::Status status = parseTextProto(embedded[0].second, embedded[0].first, xnnpack);
      !status.ok())
    llvm::reportFatalInternalError(messageOf(status));
  *start.mutable_devices(0)->mutable_kernels() = xnnpack.devices(0).kernels();

  Calibration other = Fit(start, observations, Trust::Much).run(provenance);
  if (!(hostMiss(other, observations) < clearlyBetter * hostMiss(result, observations)))
    return;
  for (auto [prediction, first] : llvm::zip(other.predictions, result.predictions))
    prediction.beforeUs = first.beforeUs;
  for (v1::KernelCost &cost : *other.profile.mutable_devices(0)->mutable_kernels())
    *cost.mutable_provenance()->mutable_source() += ", starting from XNNPACK's kernels";
  result = std::move(other);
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

} // namespace

void Observation::addKernel(int onDevice, const KernelRun &run, double times) {
  add(amounts[{onDevice, run.kernel, run.precision}], termsOf(run.amounts), times);
}

void Observation::addTransfers(int onDevice, const TransferAmounts &more, double times) {
  add(amounts[{onDevice, handover, handover}], termsOf(more), times);
}

Calibration calibrate(const v1::Profile &start, llvm::ArrayRef<Observation> observations,
                      const v1::Provenance &provenance) {
  Calibration result = Fit(start, observations).run(provenance);
  tryXnnpackHost(start, observations, provenance, result);

  std::map<std::pair<int, std::string>, std::array<std::vector<double>, 2>> errors;
  for (const auto [observation, prediction] : llvm::zip(observations, result.predictions)) {
    auto &[before, after] = errors[{observation.device, observation.subject}];
    before.push_back(std::abs((prediction.beforeUs / observation.measuredUs) - 1));
    if (prediction.leftOutUs)
      after.push_back(std::abs((*prediction.leftOutUs / observation.measuredUs) - 1));
  }
  auto &recorded = *result.profile.mutable_accuracy();
  for (const auto &[key, lists] : errors) {
    v1::Accuracy accuracy;
    accuracy.set_device(start.devices(key.first).name());
    accuracy.set_subject(key.second);
    accuracy.set_source(provenance.source());
    Calibration::Errors &own = result.errors.emplace_back(Calibration::Errors{accuracy, accuracy});
    summarize(lists[0], own.before);
    summarize(lists[1], own.after);
    llvm::erase_if(recorded,
                   [&](const v1::Accuracy &old) { return old.device() == accuracy.device(); });
  }
  for (const Calibration::Errors &own : result.errors)
    if (own.after.count() > 0)
      *recorded.Add() = own.after;
  return result;
}

} // namespace tac
