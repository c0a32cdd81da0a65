// The small parsers. Each one sees every input.

#include "support/text.h"
#include "client/report/device_run.h"
#include "client/tacctl/flag_values.h"
#include "cost_models/calibration/benchmark_report.h"
#include "cost_models/calibration/measurement_table.h"
#include "hardware/profile.h"
#include "partitioner/search/messages.h"
#include "server/errors.h"
#include "server/settings.h"
#include "support/proto_io.h"

#include <google/protobuf/stubs/logging.h>

namespace tac {
namespace {

void parseFlagValues(llvm::StringRef flag) {
  std::ignore = cli::parseOpRule(flag);
  std::ignore = cli::parseSelector(flag);
  std::ignore = cli::parseInputShape(flag);
  std::ignore = cli::parseDurationUs(flag);
  std::ignore = cli::parseShare(flag);
  std::ignore = parseRedisUrl(flag);
  for (const cli::Limit limit : {cli::Limit::MaxPartitions, cli::Limit::MinOps, cli::Limit::Memory})
    std::ignore = cli::parseLimit(flag, limit);
}

/// A stored plan, and a record of a run, are binary messages.
void compareWithRun(llvm::StringRef input) {
  const auto [first, second] = input.split("\n--\n");
  v1::Plan plan;
  litert::RuntimeDetails run;
  if (plan.ParseFromString(first.str()) && run.ParseFromString(second.str()))
    std::ignore = report::diffWithRun(plan, run, {}, /*isRunFirst=*/false);
}

void parseAll(llvm::StringRef input) {
  const google::protobuf::LogSilencer quiet;
  std::ignore = printable(input);
  std::ignore = parseMeasurementTable(input, "table");
  if (isBenchmarkReport(input))
    std::ignore = parseBenchmarkReport(input, "report");
  if (v1::Profile profile; parseTextProto(input, "profile", profile).ok())
    std::ignore = resolveProfile(profile);
  if (v1::Problem problem; parseJson(input, "problem", problem).ok())
    std::ignore = search::fromMessage(problem);
  parseFlagValues(input);
  compareWithRun(input);
  std::ignore = parseTokens(input, "tokens");
  std::ignore = toGrpc(absl::InvalidArgumentError(input.str()));
}

} // namespace
} // namespace tac

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tac::parseAll({reinterpret_cast<const char *>(data), size});
  return 0;
}
