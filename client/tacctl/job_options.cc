#include "client/tacctl/job_options.h"

#include "client/tacctl/flag_values.h"
#include "client/tacctl/plan_json.h"
#include "hardware/profile.h"
#include "partitioner/optimize/optimizer.h"
#include "partitioner/options.h"
#include "partitioner/problem/filters.h"
#include "support/files.h"
#include "support/proto_io.h"
#include "support/text.h"

namespace tac::cli {
namespace {

template <typename Message, typename Parse>
absl::Status addEach(llvm::StringRef flag, const std::vector<std::string> &values, Parse parse,
                     google::protobuf::RepeatedPtrField<Message> &list) {
  for (const std::string &value : values) {
    absl::StatusOr<Message> parsed = parse(value);
    TAC_RETURN_IF_ERROR(asUsage(at(flag, parsed.status())));
    *list.Add() = *std::move(parsed);
  }
  return absl::OkStatus();
}

absl::Status setConstraints(const ConstraintFlags &flags, v1::Constraints &constraints) {
  if (!flags.file.empty())
    TAC_RETURN_IF_ERROR(readProtoFile(flags.file, constraints));
  for (const std::string &path : flags.filters) {
    TAC_ASSIGN_OR_RETURN(const auto filters, readFilters(path));
    constraints.mutable_tac_filters()->MergeFrom(filters.tac_filters());
  }
  TAC_RETURN_IF_ERROR(addEach("--pin", flags.pins, parseOpRule, *constraints.mutable_pin()));
  TAC_RETURN_IF_ERROR(
      addEach("--forbid", flags.forbids, parseOpRule, *constraints.mutable_forbid()));
  const auto addLimits = [&](llvm::StringRef flag, const std::vector<std::string> &values,
                             Limit limit) {
    return addEach(
        flag, values, [=](llvm::StringRef value) { return parseLimit(value, limit); },
        *constraints.mutable_limits());
  };
  TAC_RETURN_IF_ERROR(addLimits("--max-partitions", flags.maxPartitions, Limit::MaxPartitions));
  TAC_RETURN_IF_ERROR(addLimits("--min-ops", flags.minOps, Limit::MinOps));
  return addLimits("--memory", flags.memory, Limit::Memory);
}

/// Without `--profile`, the plan is applied on the profile that it names.
absl::Status setGivenPlan(const JobFlags &flags, v1::PartitionOptions &options) {
  if (flags.apply == "-" && flags.input == "-")
    return asUsage(invalid("the model and the plan cannot both come from standard input"));
  TAC_ASSIGN_OR_RETURN(const std::string json, readTextFile(flags.apply));
  TAC_ASSIGN_OR_RETURN(*options.mutable_plan(), planInJson(json, flags.apply));
  const std::string &profile = options.plan().profile();
  if (!flags.profile.empty() || profile.empty())
    return absl::OkStatus();
  if (!builtinProfile(profile).ok())
    return invalid("{0} is a plan for the profile {1}, which is not built in; give its file with "
                   "--profile",
                   quote(flags.apply), quote(profile));
  options.set_profile_name(profile);
  return absl::OkStatus();
}

} // namespace

absl::Status setSearch(const SearchFlags &flags, v1::PartitionOptions &options) {
  const absl::StatusOr<v1::Strategy> strategy = strategyNamed(flags.strategy);
  TAC_RETURN_IF_ERROR(asUsage(strategy.status()));
  options.set_strategy(*strategy);
  if (flags.effort)
    options.set_effort(*flags.effort);
  if (flags.simplestWithin) {
    const absl::StatusOr<double> share = parseShare(*flags.simplestWithin);
    TAC_RETURN_IF_ERROR(asUsage(at("--simplest-within", share.status())));
    options.set_simplest_within(*share);
  }
  return asUsage(solveOptionsFor(options).status());
}

absl::Status addInputShapes(const std::vector<std::string> &values,
                            google::protobuf::RepeatedPtrField<v1::InputShape> &shapes) {
  return addEach("--input-shape", values, parseInputShape, shapes);
}

absl::Status setOptions(const JobFlags &flags, v1::PartitionOptions &options) {
  TAC_RETURN_IF_ERROR(setSearch(flags.search, options));
  TAC_RETURN_IF_ERROR(setConstraints(flags.constraints, *options.mutable_constraints()));
  TAC_RETURN_IF_ERROR(addInputShapes(flags.inputShapes, *options.mutable_input_shapes()));
  addDevices(options, flags.devices);
  options.set_no_rewrites(flags.noRewrites);
  if (flags.tripCount)
    options.set_trip_count(*flags.tripCount);
  if (flags.threads)
    options.set_threads(*flags.threads);
  TAC_RETURN_IF_ERROR(addEach("--signature-weight", flags.signatureWeights, parseSignatureWeight,
                              *options.mutable_signature_weights()));
  TAC_RETURN_IF_ERROR(addEach("--state", flags.state, parseStateTensor, *options.mutable_state()));
  if (!flags.measurements.empty()) {
    TAC_ASSIGN_OR_RETURN(const std::string json, readTextFile(flags.measurements));
    TAC_RETURN_IF_ERROR(parseJson(json, flags.measurements, *options.mutable_measurements()));
    // Without `--profile`, the measurements go with the one that they were made with.
    if (const std::string &profile = options.measurements().plan().profile();
        flags.profile.empty() && builtinProfile(profile).ok())
      options.set_profile_name(profile);
  }
  if (!flags.apply.empty())
    TAC_RETURN_IF_ERROR(setGivenPlan(flags, options));
  if (!flags.profile.empty())
    return setProfile(options, flags.profile);
  const std::string usual = profileFromEnvironment();
  return usual.empty() || options.has_profile_name()
             ? absl::OkStatus()
             : at("TAC_PROFILE", setProfile(options, usual));
}

absl::Status setJob(const JobFlags &flags, v1::Job &job) {
  TAC_RETURN_IF_ERROR(setOptions(flags, *job.mutable_options()));
  const OptimizeFlags &own = flags.optimize;
  if (!own.isOn)
    return absl::OkStatus();
  v1::OptimizeOptions &options = *job.mutable_optimize();
  for (const std::string &name : own.skip)
    options.add_skip(printable(name));
  options.set_rescale_sums(own.rescaleSums);
  if (own.maxActivation)
    options.set_max_activation(*own.maxActivation);
  if (const std::optional<uint64_t> bytes = parseBytes(own.maxGrowth))
    options.set_max_growth_bytes(*bytes);
  else if (!own.maxGrowth.empty())
    return badUsage(
        text("--max-growth: {0} is not a size such as 4096, 1.5MB or 64MiB", quote(own.maxGrowth)));
  return asUsage(checkOptimizeOptions(options));
}

absl::Status setSelection(const std::vector<std::string> &selectors, v1::ExplainOptions &options) {
  for (const llvm::StringRef selector : selectors) {
    const auto isKind = [&](llvm::StringRef kind) {
      return selector.starts_with_insensitive(kind);
    };
    if (llvm::none_of(std::array{"name:", "type:", "index:"}, isKind)) {
      options.add_patterns(printable(selector));
      continue;
    }
    const std::optional<v1::Constraints::OpRule> rule = parseSelector(selector);
    if (!rule)
      return badUsage(text("--op: {0} is not PATTERN, name:PATTERN, type:TYPE or index:N[-M]",
                           quote(selector)));
    *options.add_ops() = *rule;
  }
  return absl::OkStatus();
}

} // namespace tac::cli
