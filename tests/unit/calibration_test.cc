#include "cost_models/calibration/fit.h"
#include "cost_models/calibration/measurement_table.h"
#include "cost_models/calibration/regression.h"
#include "hardware/profile.h"

#include <gtest/gtest.h>

namespace tac {
namespace {

std::vector<double> fit(const std::vector<Equation> &equations, llvm::ArrayRef<double> start,
                        double correlation = 0, Loss loss = Loss::Huber) {
  const auto covariance = [&](size_t a, size_t b) { return a == b ? 1 : correlation; };
  return fitCoefficients(llvm::to_vector(llvm::make_pointer_range(equations)), start, covariance,
                         loss);
}

TEST(Regression, RecoversCoefficientsFromTheirSums) {
  const std::vector<double> found =
      fit({{{{0, 1}, {1, 1}}, 3 + 50, 0.001}, {{{0, 10}, {1, 1}}, 30 + 50, 0.001}}, {1, 1});
  EXPECT_NEAR(found[0], 3, 0.01);
  EXPECT_NEAR(found[1], 50, 0.01);
}

TEST(Regression, AnUnmeasuredCoefficientMovesByItsCorrelation) {
  const std::vector<Equation> fourTimes = {{{{0, 1}}, 4, 0.001}};
  EXPECT_NEAR(fit(fourTimes, {1, 10}, 0)[1], 10, 0.01);
  EXPECT_NEAR(fit(fourTimes, {1, 10}, 0.5)[1], 20, 0.01);
}

TEST(Regression, AnOutlierHasABoundedEffect) {
  const auto withOutlier = [](double measured, Loss loss) {
    std::vector<Equation> equations(9, {{{0, 1}}, 10, 0.1});
    equations.push_back({{{0, 1}}, measured, 0.1});
    return fit(equations, {10}, 0, loss)[0];
  };
  // Huber's loss pulls by 1.5 deviations, which nine equations share.
  EXPECT_NEAR(withOutlier(100, Loss::Huber), 10 * std::exp(0.15 / 9), 0.01);
  EXPECT_NEAR(withOutlier(1e6, Loss::Huber), 10 * std::exp(0.15 / 9), 0.01);
  EXPECT_NEAR(withOutlier(1e6, Loss::StudentT), 10, 0.01);
}

TEST(Regression, ABiasScalesOnlyItsOwnEquations) {
  const Equation whole{.terms = {{0, 1}, {1, 1}}, .measured = 40, .noise = 0.001};
  const Equation first{.terms = {{0, 1}}, .measured = 5, .noise = 0.001, .bias = 2};
  const Equation second{.terms = {{1, 1}}, .measured = 15, .noise = 0.001, .bias = 2};
  const std::vector<double> found = fit({whole, first, second}, {1, 1, 1});
  EXPECT_NEAR(found[0], 10, 0.01);
  EXPECT_NEAR(found[1], 30, 0.01);
  EXPECT_NEAR(found[2], 0.5, 0.001);
}

/// Convolutions on a GPU that takes a multiple of the time that pixel4 predicts.
class Calibrate : public testing::Test {
protected:
  static constexpr int gpu = 1;

  static double predictedUs(const v1::Profile &profile, double megaflops) {
    const v1::KernelCost &cost =
        DeviceModel(profile.devices(gpu))
            .coefficientsOf(v1::KERNEL_CLASS_CONVOLUTION, v1::PRECISION_FLOAT);
    return cost.fixed_us() + (cost.us_per_mflop() * megaflops);
  }

  void observe(int count, double factor, const std::string &family = "") {
    for (int index = 1; index <= count; ++index) {
      const double megaflops = 100.0 * index;
      observations.push_back({.device = gpu,
                              .measuredUs = factor * predictedUs(start, megaflops),
                              .family = family.empty() ? std::to_string(index % 4) : family});
      observations.back().addKernel(gpu, {v1::KERNEL_CLASS_CONVOLUTION,
                                          v1::PRECISION_FLOAT,
                                          {.launches = 1, .megaflops = megaflops}});
    }
  }

  Calibration run() const { return calibrate(start, observations, {}); }

  const v1::Profile start = loadProfile("pixel4").value();
  std::vector<Observation> observations;
};

TEST_F(Calibrate, FitsOnlyTheMeasuredDeviceAndMarksWhatItScaled) {
  observe(16, 2);
  const Calibration result = run();
  EXPECT_NEAR(predictedUs(result.profile, 750) / predictedUs(start, 750), 2, 0.05);
  EXPECT_EQ(result.profile.devices(0).DebugString(), start.devices(0).DebugString());
  for (const v1::KernelCost &cost : result.profile.devices(gpu).kernels())
    EXPECT_EQ(cost.provenance().estimate(), cost.kernel() != v1::KERNEL_CLASS_CONVOLUTION ||
                                                cost.precision() != v1::PRECISION_FLOAT);
  ASSERT_EQ(result.errors.size(), 1);
  EXPECT_DOUBLE_EQ(result.errors[0].before.median_error(), 0.5);
  EXPECT_LT(result.errors[0].after.median_error(), 0.03);
}

TEST_F(Calibrate, FollowsWholeModelsWhereTheProfilerTimesOpsTooShort) {
  observe(200, 1);
  for (Observation &observation : observations)
    observation.scope = Observation::Scope::Op;
  EXPECT_NEAR(predictedUs(run().profile, 750) / predictedUs(start, 750), 1, 0.02);
  observe(16, 1.3);
  for (Observation &observation : llvm::drop_begin(observations, 200))
    observation.scope = Observation::Scope::Model;
  EXPECT_NEAR(predictedUs(run().profile, 750) / predictedUs(start, 750), 1.3, 0.03);
}

TEST_F(Calibrate, AHeldOutPredictionNeverSawItsFamily) {
  observe(8, 1, "as predicted");
  observe(8, 3, "slow");
  const Calibration::Prediction last = run().predictions.back();
  EXPECT_NEAR(last.heldOutUs.value() / last.beforeUs, 1, 1e-3);
}

TEST_F(Calibrate, OneObservationMovesItPartWayAndClaimsNoAccuracy) {
  observe(1, 2);
  const Calibration result = run();
  const double factor = predictedUs(result.profile, 100) / predictedUs(start, 100);
  EXPECT_TRUE(factor > 1.1 && factor < 1.8) << factor;
  EXPECT_EQ(result.errors[0].after.count(), 0);
}

TEST(MeasurementTable, ReadsASpreadsheetsExport) {
  const std::vector<Measurement> rows =
      parseMeasurementTable("\xEF\xBB\xBFNotes\r\nModel;Device;Latency (ms);Ops\r\n;;;\r\n"
                            "a.tflite;GPU;1,5;2-4\r\n",
                            "t.csv")
          .value();
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(std::tie(rows[0].model, rows[0].device, rows[0].latencyUs),
            std::tuple("a.tflite", "GPU", 1500));
  EXPECT_EQ(rows[0].ops, (std::pair<size_t, size_t>(2, 4)));
  EXPECT_EQ(rows[0].place.text(), "t.csv:4");
}

TEST(MeasurementTable, ABadCellHasItsFileAndLine) {
  const absl::Status status =
      parseMeasurementTable("model,device,latency_us\na,CPU,1\nb,CPU,soon\n", "t.csv").status();
  const Place place = placeOf(status).value();
  EXPECT_EQ(std::tie(place.file, place.line), std::tuple("t.csv", 3));
  EXPECT_TRUE(reasonOf(status).contains("soon")) << status;
}

} // namespace
} // namespace tac
