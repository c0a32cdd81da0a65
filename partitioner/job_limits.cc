#include "partitioner/job_limits.h"

#include "dialect/call_graph.h"
#include "dialect/diagnostics.h"

#include <llvm/Support/MathExtras.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Operation.h>

using namespace mlir;

namespace tac {
namespace {

uint64_t bitsOf(Type element) {
  if (auto quantized = dyn_cast<quant::QuantizedType>(element))
    return bitsOf(quantized.getStorageType());
  if (auto complex = dyn_cast<ComplexType>(element))
    return 2 * bitsOf(complex.getElementType());
  return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 8;
}

uint64_t bytesOf(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || !shaped.hasRank())
    return 0;
  uint64_t bits = bitsOf(shaped.getElementType());
  for (const int64_t size : shaped.getShape())
    if (size >= 0)
      bits = llvm::SaturatingMultiply(bits, static_cast<uint64_t>(size));
  return bits / 8;
}

uint64_t largestTensorOf(Operation *op) {
  uint64_t largest = 0;
  const auto see = [&](Type type) { largest = std::max(largest, bytesOf(type)); };
  llvm::for_each(op->getResultTypes(), see);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::for_each(block.getArgumentTypes(), see);
  for (const NamedAttribute attribute : op->getAttrs())
    if (auto typed = dyn_cast<TypedAttr>(attribute.getValue()))
      see(typed.getType());
  return largest;
}

/// Nested calls can double a model at each level, so this counts them without inlining any.
uint64_t opsOnceInlined(ModuleOp module) {
  const CallGraph calls(module);
  DenseMap<Operation *, uint64_t> sizes;
  uint64_t total = 0;
  for (func::FuncOp function : llvm::reverse(calls.callersFirst())) {
    uint64_t size = 0;
    function.getBody().walk([&](Operation *op) {
      size = llvm::SaturatingAdd<uint64_t>(size, op->hasTrait<OpTrait::IsTerminator>() ? 0 : 1);
      for (const auto &[role, callee] : calls.calleesOf(op))
        size = llvm::SaturatingAdd(size, sizes.lookup(callee));
    });
    sizes[function] = size;
    total = llvm::SaturatingAdd(total, calls.isEntry(function) ? size : 0);
  }
  return total;
}

} // namespace

absl::Status checkLimits(Operation *module, const JobLimits &limits) {
  if (limits == JobLimits())
    return absl::OkStatus();
  const auto refuse = [](Operation *op, const std::string &reason) {
    return at(op, absl::ResourceExhaustedError(reason));
  };
  // A walk would recurse as deep as the module nests.
  std::vector<std::pair<Operation *, uint64_t>> pending = {{module, 0}};
  for (size_t next = 0; next < pending.size(); ++next) {
    const auto [op, depth] = pending[next];
    if (next >= limits.ops)
      return refuse(op, text("the model has more ops than the server's limit of {0}", limits.ops));
    if (depth > limits.nesting)
      return refuse(op, text("regions nest deeper than the server's limit of {0}", limits.nesting));
    if (largestTensorOf(op) > limits.tensorBytes)
      return refuse(
          op, text("a tensor is larger than the server's limit of {0} bytes", limits.tensorBytes));
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        pending.emplace_back(&inner, depth + 1);
  }
  if (auto whole = dyn_cast<ModuleOp>(module); whole && opsOnceInlined(whole) > limits.ops)
    return refuse(module, text("with its calls inlined, the model has more ops than the server's "
                               "limit of {0}",
                               limits.ops));
  return absl::OkStatus();
}

} // namespace tac
