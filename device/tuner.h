#pragma once

// Finds a model's faults and costs on a machine, and its fastest plan there.

#include "device/op_costs.h"
#include "partitioner/job.h"

#include <chrono>
#include <set>

namespace tac::device {

/// How a tuner reaches the model and the user.
struct TunerHooks {
  /// Runs a job on the model.
  std::function<absl::StatusOr<v1::JobSummary>(const v1::Job &, ArtifactSink)> runJob;
  std::function<void(const std::string &)> progress;
  /// Gets the measurements after each step, to resume from. May be empty.
  std::function<absl::Status(const v1::Measurements &)> checkpoint;
};

/// A plan or a stock setting in the last round of timing.
struct Entrant {
  std::string name;
  /// Empty for a stock setting.
  std::optional<v1::Plan> plan;
  /// It gives one device all that it can run.
  bool isSimple = false;
  Subject subject;
  Trial trial;
  bool isKept = false;
};

class Tuner {
public:
  /// The lab's reference is the model, under the name `original`. `resumed` is empty, or from a
  /// checkpoint. Once the budget is spent, only the steps that a right plan needs are still made.
  Tuner(Lab &lab, std::string original, v1::PartitionOptions options, TunerHooks hooks,
        v1::Measurements resumed, double budgetSeconds);

  /// Keeps faulty ops off each device, and measures the costs of the others.
  absl::Status measure();

  /// After `measure`: times the best few plans and the stock settings, and keeps a plan.
  absl::StatusOr<std::vector<Entrant>> race();

  const v1::Measurements &measurements() const { return measured; }

private:
  using Device = v1::Measurements::Device;
  using Ops = std::set<OpId>;

  absl::Status readProblem();
  absl::StatusOr<v1::Plan> solve(const v1::PartitionOptions &with) const;
  /// Gives the lab the partitioned model, and returns the plan that it holds.
  absl::StatusOr<v1::Plan> build(const v1::PartitionOptions &with, const std::string &file);
  /// Options whose best plan has exactly these ops on the device, and the rest on the host.
  v1::PartitionOptions steer(const std::string &device, const Ops &ops) const;
  /// The ops that the profile allows on the device, and that have shown no fault.
  Ops soundOps(const Device &device) const;

  struct Attempt {
    v1::Plan plan;
    Trial trial;
  };
  absl::StatusOr<Attempt> attempt(const Device &device, const Ops &ops);
  absl::Status removeFaults(Device &device, Ops ops);
  absl::Status isolateFault(Device &device, const Ops &failing, Trial failure, Ops &cleared);
  void addFault(Device &device, OpId id, v1::Measurements::Fault fault, const std::string &detail);
  absl::Status measureCosts();

  absl::StatusOr<std::vector<Entrant>> proposePlans() const;
  absl::StatusOr<std::vector<Entrant>> checkedPlans();
  absl::StatusOr<bool> narrowDown(const v1::Plan &plan);

  double secondsLeft() const;
  absl::Status checkpoint() const;

  Lab &lab;
  std::string original;
  v1::PartitionOptions options;
  TunerHooks hooks;
  v1::Measurements measured;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  double budgetSeconds;
  /// With the profile's costs, and only the devices that the runner can drive.
  v1::Problem problem;
  bool hasBuiltinHost = false;
};

} // namespace tac::device
