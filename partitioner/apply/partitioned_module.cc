#include "partitioner/apply/partitioned_module.h"

#include "partitioner/outlining/reorder.h"

#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace tac {

PartitionedModule::PartitionedModule(const ModelPlan &plan, ApplyTo destination)
    : plan(plan), module(plan.problem.module()), partitions(plan.partitions) {
  reorder(plan.problem.facts(), partitions);
  std::vector<ChosenRewrite> rewrites = plan.rewrites;
  IRMapping copies;
  if (destination == ApplyTo::Copy) {
    clone = cast<ModuleOp>(module->clone(copies));
    module = *clone;
    for (Partition &partition : partitions)
      for (Operation *&op : partition.ops)
        op = copies.lookup(op);
    for (ChosenRewrite &rewrite : rewrites)
      rewrite.op = copies.lookup(rewrite.op);
    for (const auto [op, id] : plan.ids)
      ids[copies.lookup(op)] = id;
  } else {
    ids = plan.ids;
  }

  if (!rewrites.empty())
    applyRewrites(rewrites, partitions, ids);
  if (rewrites.empty() && destination == ApplyTo::Original)
    return;
  InputShapes shapes;
  for (const auto &[input, shape] : plan.problem.inputShapes())
    shapes[copies.lookupOrDefault(input)] = shape;
  ownFacts = std::make_unique<ModelFacts>(module, std::move(shapes));
}

} // namespace tac
