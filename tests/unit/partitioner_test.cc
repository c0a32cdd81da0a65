// The three steps, and what is built on them, on one small model whose costs are round numbers.

#include "dialect/attributes.h"
#include "formats/context.h"
#include "formats/model_io.h"
#include "partitioner/calibration/measured_model.h"
#include "partitioner/classic/alternatives.h"
#include "partitioner/deploy/split.h"
#include "partitioner/deploy/stock_advice.h"
#include "partitioner/deploy/stored_plan.h"
#include "partitioner/explain/explain.h"
#include "support/proto_io.h"

#include <gmock/gmock.h>
#include <llvm/Support/FileUtilities.h>

#include <numeric>

namespace tac {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

/// tanh, then an add that can fuse with it, then abs, which the GPU refuses, then a sub, which it
/// takes as a mul and an add.
constexpr llvm::StringLiteral model = R"(
  !t = tensor<1x250xf32>
  func.func @main(%x: !t) -> !t {
    %w = arith.constant dense<2.0> : !t
    %0 = "tfl.tanh"(%x) : (!t) -> !t
    %1 = "tfl.add"(%0, %w) {fused_activation_function = "NONE"} : (!t, !t) -> !t
    %2 = "tfl.abs"(%1) : (!t) -> !t
    %3 = "tfl.sub"(%2, %x) {fused_activation_function = "NONE"} : (!t, !t) -> !t
    return %3 : !t
  })";

/// Each tensor is 1,000 bytes, so an upload takes 4 us and a download 7.
constexpr llvm::StringLiteral chip = R"(profile {
  name: "test"
  devices { name: "CPU" kernels { fixed_us: 100 } }
  devices {
    name: "GPU"
    kernels { fixed_us: 10 }
    kernels { kernel: KERNEL_CLASS_FUSED fixed_us: 1 provenance { estimate: true } }
    handover { launch_us: 30 upload { fixed_us: 3 us_per_mb: 1000 } download { fixed_us: 7 } }
    support { ops { op: ["tanh", "add", "mul"] } }
    rewrites: REWRITE_SUB_TO_ADD
  }
})";

constexpr int gpu = 1;

class Partitioner : public testing::Test {
protected:
  Partitioner() { EXPECT_TRUE(parseTextProto(chip, "chip", options).ok()); }

  ModelProblem &build(OutputNeeds needs = {}) {
    problem = ModelProblem::build(*module, options, needs).value();
    return *problem;
  }
  ModelPlan solve(OutputNeeds needs = {}) { return findPlan(build(needs), options).value(); }

  std::vector<std::string> opNames() {
    std::vector<std::string> names;
    for (mlir::Operation &op : primaryFunction(*module).front())
      names.push_back(op.getName().stripDialect().str());
    return names;
  }

  std::unique_ptr<mlir::MLIRContext> context = makeContext();
  mlir::OwningOpRef<mlir::ModuleOp> module = readModule(model, "model", context.get()).value();
  v1::PartitionOptions options;
  std::unique_ptr<ModelProblem> problem;
};

using Extraction = Partitioner;
using Application = Partitioner;
using Explaining = Partitioner;
using Deployment = Partitioner;
using Measuring = Partitioner;

TEST_F(Extraction, ConstantsAreWeightsAndNotOps) {
  const search::Problem &extracted = build().unconstrained();
  const search::Graph &graph = extracted.graphs.at(0);
  ASSERT_EQ(graph.ops.size(), 4);
  EXPECT_THAT(graph.ops[1].inputs, ElementsAre(1));
  EXPECT_THAT(graph.ops[3].inputs, ElementsAre(0, 3));
  EXPECT_THAT(graph.ops[1].weights, ElementsAre(0));
  EXPECT_THAT(extracted.weightBytes, ElementsAre(1000));
  EXPECT_THAT(graph.outputs, ElementsAre(4));
}

TEST_F(Extraction, AFusedOpPaysTheDifferenceIfItsOperandIsUploaded) {
  const search::Graph &graph = build().unconstrained().graphs.at(0);
  EXPECT_THAT(graph.ops[1].costUs, ElementsAre(Optional(100), Optional(1)));
  EXPECT_DOUBLE_EQ(graph.tensors[0].uploadUs[gpu], 4);
  EXPECT_DOUBLE_EQ(graph.tensors[1].uploadUs[gpu], 4 + (10 - 1));
}

TEST_F(Extraction, ARefusedOpHasTheCostOfItsRewriteOrNone) {
  const std::vector<search::Op> ops = build().unconstrained().graphs.at(0).ops;
  EXPECT_FALSE(ops[2].runsOn(gpu));
  EXPECT_TRUE(ops[3].needsRewriteOn(gpu));
  EXPECT_THAT(ops[3].costUs[gpu], Optional(10 + 1));
  options.set_no_rewrites(true);
  EXPECT_FALSE(build().unconstrained().graphs.at(0).ops[3].runsOn(gpu));
}

TEST_F(Extraction, ConstraintsChangeOnlyTheProblemToSolve) {
  ASSERT_TRUE(
      parseTextProto(R"(forbid { device: "gpu" type: "tanh" })", "", *options.mutable_constraints())
          .ok());
  const ModelProblem &built = build();
  EXPECT_TRUE(built.unconstrained().graphs.at(0).ops[0].runsOn(gpu));
  EXPECT_FALSE(built.constrained().graphs.at(0).ops[0].runsOn(gpu));
}

TEST_F(Extraction, TheFingerprintSeesOpsButNotWeights) {
  const std::string original = build().fingerprintOf(0);
  const auto fingerprintWith = [&](llvm::StringRef from, llvm::StringRef to) {
    const auto [before, after] = model.split(from);
    module = readModule((before + to + after).str(), "model", context.get()).value();
    return build().fingerprintOf(0);
  };
  EXPECT_EQ(fingerprintWith("2.0", "3.0"), original);
  EXPECT_NE(fingerprintWith("tfl.abs", "tfl.neg"), original);
  EXPECT_NE(fingerprintWith("(%2, %x)", "(%2, %0)"), original);
  // Stored plans hold this value.
  EXPECT_EQ(original, "2d0d207199a05257");
}

TEST_F(Application, OnlyTheLastStepChangesTheModule) {
  const std::vector<std::string> before = opNames();
  const ModelPlan plan = solve();
  EXPECT_DOUBLE_EQ(plan.message.predicted_us(), (4 + 30 + 11 + 7) + 100 + (8 + 30 + 11 + 7));
  EXPECT_DOUBLE_EQ(plan.message.estimated_us(), 1 + 11);
  EXPECT_EQ(opNames(), before);

  const PartitionedModule copy(plan, ApplyTo::Copy);
  EXPECT_THAT(opNames(), testing::Contains("sub"));
  const PartitionedModule original(plan, ApplyTo::Original);
  EXPECT_THAT(opNames(), testing::Not(testing::Contains("sub")));
  for (const PartitionedModule *partitioned : {&copy, &original}) {
    std::vector<int> ids;
    for (const Partition &partition : partitioned->partitions)
      for (mlir::Operation *op : partition.ops)
        ids.push_back(partitioned->ids.at(op));
    EXPECT_THAT(ids, ElementsAre(0, 1, 2, 3, 3));
  }
}

TEST_F(Application, AnAlternativeCostsWhatAPlanWouldChargeForIt) {
  options.set_strategy(v1::STRATEGY_FIRST_FIT);
  ASSERT_TRUE(parseTextProto(R"(pin { device: "CPU" index: 0 last_index: 1 }
                                pin { device: "GPU" index: 3 })",
                             "", *options.mutable_constraints())
                  .ok());
  options.mutable_profile()->mutable_devices(gpu)->mutable_support()->add_ops()->add_op("abs");
  const ModelPlan plan = solve();
  const PartitionedModule partitioned(plan, ApplyTo::Original);
  outline(*module, partitioned.facts(), partitioned.partitions);
  addAlternatives(*module, problem->targets());
  ASSERT_TRUE(setAlternativeCosts(*module, problem->targets()).ok());
  const auto costOf = [&](llvm::StringRef name) {
    return module->lookupSymbol(name)
        ->getAttrOfType<mlir::FloatAttr>(attr::cost)
        .getValueAsDouble();
  };
  EXPECT_EQ(costOf("func_0_CPU_FLOAT"), 200);
  EXPECT_EQ(costOf("func_0_GPU_FLOAT"), 4 + 30 + 11 + 7);
}

TEST_F(Explaining, APartitionHasItsTermsAndAnOpItsReasons) {
  const v1::Explanation explanation = explain(solve(), Sources(), v1::Job()).value();
  const v1::Explanation::Partition &last = explanation.graphs(0).partitions(2);
  EXPECT_THAT(
      (std::array{last.upload_us(), last.launch_us(), last.compute_us(), last.download_us()}),
      ElementsAre(8, 30, 11, 7));
  EXPECT_EQ(explanation.graphs(0).ops(2).reason(), "GPU: it has no kernel for 'abs'");
  EXPECT_EQ(explanation.graphs(0).ops(3).choices(gpu).rewrite(), "sub_to_add");
  EXPECT_EQ(explanation.graphs(0).ops(3).choices(search::host).loss_us(), 100 - 56);
}

TEST_F(Explaining, AFixGainsWhatSolvingWithItGains) {
  const v1::Explanation explanation = explain(solve(), Sources(), v1::Job()).value();
  ASSERT_GT(explanation.fixes_size(), 0);
  EXPECT_EQ(explanation.fixes(0).description(), "if this ABS op ran on the GPU");
  options.mutable_profile()->mutable_devices(gpu)->mutable_support()->add_ops()->add_op("abs");
  EXPECT_DOUBLE_EQ(explanation.fixes(0).predicted_us(), solve().message.predicted_us());
}

TEST_F(Deployment, TheAdviceIsAboutTheOpsAsTheyAreWritten) {
  const auto advise = [&] {
    const ModelPlan plan = solve();
    return adviseStockDelegate({plan, ApplyTo::Copy});
  };
  // The rewrite's mul needs only the input, so a stock delegate takes it in its first partition.
  EXPECT_FALSE(advise().follows_plan());
  options.set_no_rewrites(true);
  const v1::DelegateAdvice advice = advise();
  EXPECT_TRUE(advice.follows_plan() && advice.is_default());
  EXPECT_EQ(advice.device(), "GPU");
}

TEST_F(Deployment, AWrittenModelCarriesItsPlan) {
  const ModelPlan plan = solve();
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  ASSERT_TRUE(writeWithPlan({plan, ApplyTo::Original}, stream).ok());
  const v1::Plan stored = storedPlan(*readModule(bytes, "out", context.get()).value()).value();
  EXPECT_EQ(stored.predicted_us(), plan.message.predicted_us());
  EXPECT_EQ(stored.graphs(0).partitions(2).operators_size(), 2);
  EXPECT_TRUE(absl::IsNotFound(storedPlan(*module).status()));
}

TEST_F(Deployment, TheStepsOfASplitPassTensorsByName) {
  const ModelPlan plan = solve({.split = true});
  const PartitionedModule partitioned(plan, ApplyTo::Original);
  std::map<std::string, std::string> files;
  ASSERT_TRUE(SplitModel(partitioned)
                  .writeFiles([&](llvm::StringRef name, ContentWriter writer) {
                    llvm::raw_string_ostream stream(files[name.str()]);
                    return writer(stream);
                  })
                  .ok());
  v1::Manifest manifest;
  ASSERT_TRUE(parseJson(files.at("manifest.json"), "", manifest).ok());
  const v1::Manifest::Graph &graph = manifest.graphs(0);
  ASSERT_EQ(graph.steps_size(), 3);
  EXPECT_THAT(graph.steps(2).inputs(),
              testing::UnorderedElementsAre(graph.inputs(0), graph.steps(1).outputs(0)));
  for (const v1::Manifest::Step &step : graph.steps())
    EXPECT_THAT(files.at(step.file()), HasSubstr("TFL3"));
}

/// What the profile's coefficients make of an observation's amounts.
double predictedUs(const Observation &observation, llvm::ArrayRef<Target> targets) {
  double us = 0;
  for (const auto &[entry, amounts] : observation.amounts) {
    const auto [device, kernel] = entry;
    const Terms coefficients =
        !kernel
            ? termsOf(targets[device].device.handover())
            : termsOf(targets[device].model.coefficientsOf(kernel->kernelClass, kernel->precision));
    us += std::inner_product(amounts.begin(), amounts.end(), coefficients.begin(), 0.0);
  }
  return us;
}

TEST_F(Measuring, CalibrationCountsAModelAsThePlanDoes) {
  llvm::SmallString<128> path;
  ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("model", "mlir", path));
  const llvm::FileRemover remover(path);
  std::error_code error;
  llvm::raw_fd_ostream(path, error) << model;
  options.set_strategy(v1::STRATEGY_DELEGATE);
  // At 50 us, fusing costs more than it saves, and is not done.
  for (const double fusedUs : {1, 50}) {
    options.mutable_profile()->mutable_devices(gpu)->mutable_kernels(1)->set_fixed_us(fusedUs);
    const ModelPlan plan = solve();
    const auto measured = MeasuredModel::load(std::string(path), problem->profile()).value();
    EXPECT_DOUBLE_EQ(predictedUs(measured->whole(gpu).value(), problem->targets()),
                     plan.message.predicted_us());
  }
}

} // namespace
} // namespace tac
