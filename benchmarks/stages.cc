// Times each stage of the job on the models given: tac-benchmarks [--benchmark_...] MODEL...

#include "formats/context.h"
#include "formats/model_io.h"
#include "hardware/profile.h"
#include "partitioner/apply/partitioned_module.h"
#include "partitioner/job.h"
#include "partitioner/outlining/annotate.h"
#include "partitioner/outlining/outline.h"

#include <benchmark/benchmark.h>
#include <llvm/Support/Path.h>

namespace tac {
namespace {

/// Takes the bytes that a file would, and keeps none.
struct Discard : llvm::raw_null_ostream {
  Discard() { SetBufferSize(size_t{1} << 16); }
};

void require(const absl::Status &status) {
  if (!status.ok())
    llvm::reportFatalUsageError(messageOf(status));
}

struct Loaded {
  explicit Loaded(llvm::StringRef bytes)
      : module(readModule(bytes, "model", context.get()).value()) {}

  std::unique_ptr<mlir::MLIRContext> context = makeContext();
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

search::Problem extracted(mlir::ModuleOp module) {
  std::vector<Target> targets;
  for (const v1::Device &device : builtinProfile(defaultProfileName).value()->devices())
    targets.emplace_back(device);
  const ModelFacts facts(module);
  return extractProblem(facts, findGraphRegions(facts, 1), targets);
}

void read(benchmark::State &state, llvm::StringRef bytes) {
  while (state.KeepRunning())
    benchmark::DoNotOptimize(Loaded(bytes));
}

void extract(benchmark::State &state, llvm::StringRef bytes) {
  const Loaded loaded(bytes);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(extracted(*loaded.module));
}

void solve(benchmark::State &state, llvm::StringRef bytes) {
  const search::Problem problem = extracted(*Loaded(bytes).module);
  while (state.KeepRunning())
    require(search::solve(problem, {}).status());
}

void apply(benchmark::State &state, llvm::StringRef bytes) {
  const v1::PartitionOptions options;
  std::optional<Loaded> loaded;
  while (state.KeepRunning()) {
    state.PauseTiming();
    const mlir::ModuleOp module = *loaded.emplace(bytes).module;
    const std::unique_ptr<ModelProblem> problem = ModelProblem::build(module, options).value();
    const ModelPlan plan = findPlan(*problem, options).value();
    state.ResumeTiming();
    const PartitionedModule partitioned(plan, ApplyTo::Original);
    annotate(partitioned.facts(), partitioned.partitions);
    outline(module, partitioned.facts(), partitioned.partitions);
  }
}

template <v1::ModelFormat Format>
void write(benchmark::State &state, llvm::StringRef bytes) {
  const Loaded loaded(bytes);
  Discard stream;
  while (state.KeepRunning())
    require(writeModule(*loaded.module, Format, false, stream));
}

template <v1::ModelFormat Format>
void job(benchmark::State &state, llvm::StringRef bytes) {
  v1::Job job;
  job.set_format(Format);
  job.add_artifacts(v1::ARTIFACT_KIND_MODEL);
  // Into memory, so that copying the weights is counted.
  std::string output;
  const auto keep = [&](const v1::Artifact & /*artifact*/, ContentWriter writer) {
    output.clear();
    llvm::raw_string_ostream stream(output);
    stream.SetBuffered();
    return writer(stream);
  };
  while (state.KeepRunning())
    require(runJob(job, bytes, keep).status());
}

/// A job that writes no file.
void planOnly(benchmark::State &state, llvm::StringRef bytes) {
  const auto noFiles = [](const v1::Artifact &, ContentWriter) { return absl::OkStatus(); };
  while (state.KeepRunning())
    require(runJob({}, bytes, noFiles).status());
}

using Stage = void (*)(benchmark::State &, llvm::StringRef);

constexpr auto stages = std::to_array<std::pair<const char *, Stage>>({
    {"read", read},
    {"extract", extract},
    {"search", solve},
    {"outline", apply},
    {"write_tflite", write<v1::MODEL_FORMAT_TFLITE>},
    {"write_mlir", write<v1::MODEL_FORMAT_MLIR>},
    {"job_plan", planOnly},
    {"job_tflite", job<v1::MODEL_FORMAT_TFLITE>},
    {"job_mlirbc", job<v1::MODEL_FORMAT_MLIR_BYTECODE>},
    {"job_mlir", job<v1::MODEL_FORMAT_MLIR>},
});

} // namespace
} // namespace tac

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> models;
  for (const char *path : llvm::ArrayRef(argv, argc).drop_front()) {
    auto model = tac::mapFile(path);
    tac::require(model.status());
    const llvm::StringRef bytes = models.emplace_back(*std::move(model))->getBuffer();
    for (const auto &[name, stage] : tac::stages)
      benchmark::RegisterBenchmark(tac::text("{0}/{1}", name, llvm::sys::path::stem(path)).c_str(),
                                   stage, bytes)
          ->Unit(benchmark::kMillisecond);
  }
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
