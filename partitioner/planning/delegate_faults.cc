#include "partitioner/planning/delegate_faults.h"

#include "support/text.h"

namespace tac {

void nameCauses(const ModelProblem &problem,
                google::protobuf::RepeatedPtrField<v1::DelegateFault> &faults) {
  const ModelFacts &facts = problem.facts();
  for (v1::DelegateFault &fault : faults) {
    if (!fault.has_op())
      continue;
    const OpView op = facts.view(problem.regions()[fault.graph()].ops[fault.op()]);
    const Target &target = *llvm::find_if(problem.targets(), [&](const Target &other) {
      return other.device.name() == fault.device();
    });
    const v1::Outcome outcome = fault.fails_to_load() ? v1::OUTCOME_FAILS : v1::OUTCOME_WRONG;
    const std::vector<Objection> objections = target.rules.objections(op, facts);
    if (const auto cause = std::ranges::find(objections, outcome, &Objection::outcome);
        cause != objections.end())
      fault.mutable_description()->append(text(", a {0}: {1}", quote(op.type), cause->sentence));
  }
}

} // namespace tac
