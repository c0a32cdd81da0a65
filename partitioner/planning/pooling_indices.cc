#include "partitioner/planning/pooling_indices.h"

#include "dialect/op_semantics.h"
#include "support/text.h"

using namespace mlir;

namespace tac {

std::optional<std::string> warningOfPoolingIndices(const ModelPlan &plan) {
  DenseMap<Value, StringRef> writerOf;
  for (const Partition &partition : plan.partitions)
    for (Operation *op : partition.ops) {
      if (isOp(payloadOf(op), OpKind::CustomMaxPoolWithArgMax))
        writerOf[plan.problem.facts().view(op).output(1).value] = partition.device;
      if (!isOp(payloadOf(op), OpKind::CustomMaxUnpool))
        continue;
      const Value indices = plan.problem.facts().view(op).input(1).value;
      if (const StringRef writer = writerOf.lookup(indices);
          indices && !writer.empty() && writer != partition.device)
        return text("this plan is likely to give wrong values: a MaxUnpooling2D op on the {0} "
                    "reads the indices of a MaxPoolingWithArgmax2D op on the {1}, and devices "
                    "encode them differently; pin both types of op to one device",
                    printable(partition.device), printable(writer));
    }
  return std::nullopt;
}

} // namespace tac
