#include "client/tacctl/plan_json.h"

#include "support/proto_io.h"
#include "support/text.h"

#include <tac/v1/job.pb.h>

namespace tac::cli {

absl::StatusOr<v1::Plan> planInJson(llvm::StringRef json, const std::string &path) {
  v1::Plan plan;
  const absl::Status status = parseJson(json, path, plan);
  if (v1::Explanation explanation; !status.ok() && parseJson(json, path, explanation).ok())
    plan = explanation.plan();
  else if (v1::JobSummary summary; !status.ok() && parseJson(json, path, summary).ok())
    plan = summary.plan();
  else
    TAC_RETURN_IF_ERROR(status);
  if (plan.graphs().empty())
    return at(inFile(path), invalid("the plan has no graph"));
  // A plan from another tool may give only the times of its graphs.
  if (plan.predicted_us() == 0)
    for (const v1::Plan::Graph &graph : plan.graphs())
      plan.set_predicted_us(plan.predicted_us() +
                            (graph.predicted_us() * (graph.runs() > 0 ? graph.runs() : 1)));
  return plan;
}

} // namespace tac::cli
