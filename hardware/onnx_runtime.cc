#include "hardware/onnx_runtime.h"

#include "dialect/attributes.h"
#include "dialect/onnx/ir.h"
#include "dialect/op_version.h"
#include "hardware/inheritance.h"
#include "support/text.h"

namespace tac {
namespace {

using Names = google::protobuf::RepeatedPtrField<std::string>;

bool isBorrowed(const v1::Provenance &provenance, Runtime runtime) {
  return provenance.onnx_runtime() != (runtime == Runtime::OnnxRuntime);
}

void markAsEstimates(v1::Device &device, Runtime runtime) {
  const auto mark = [&](auto &costs) {
    if (isBorrowed(costs.provenance(), runtime))
      costs.mutable_provenance()->set_estimate(true);
  };
  llvm::for_each(*device.mutable_kernels(), mark);
  llvm::for_each(*device.mutable_op_costs(), mark);
  if (device.has_handover())
    mark(*device.mutable_handover());
}

/// What the first layer of the rules that states this field says.
template <typename Field>
std::string stated(const v1::SupportRules &rules, Field field) {
  for (const v1::SupportRules *layer = &rules; layer; layer = baseOf(*layer))
    if (const std::string &value = std::invoke(field, *layer); !value.empty())
      return value;
  return "";
}

bool isOnnxOpType(llvm::StringRef type) { return type.starts_with("onnx."); }

Names onnxOpsAmong(const Names &types) {
  const auto own = llvm::make_filter_range(types, isOnnxOpType);
  return {own.begin(), own.end()};
}

/// The rest of a delegate's rules say nothing of a provider.
v1::SupportRules providerRules(const v1::SupportRules &given) {
  v1::SupportRules rules;
  if (!stated(given, &v1::SupportRules::execution_provider).empty() &&
      given.onnx_rule_set().empty()) {
    rules = given;
  } else {
    rules.set_rule_set(stated(given, &v1::SupportRules::onnx_rule_set));
    *rules.mutable_without() = onnxOpsAmong(given.without());
    for (const v1::OpSupport &rule : given.ops())
      if (Names types = onnxOpsAmong(rule.op()); !types.empty())
        *(*rules.add_ops() = rule).mutable_op() = std::move(types);
  }
  rules.set_execution_provider(stated(rules, &v1::SupportRules::execution_provider));
  // The runtime gives a provider every op that it can run, and leaves it the dynamic ones.
  rules.set_fixed_partition_count(true);
  rules.set_starts_with_dynamic_tensors(true);
  return rules;
}

} // namespace

llvm::StringRef nameOf(Runtime runtime) {
  return runtime == Runtime::OnnxRuntime ? "ONNX Runtime" : "LiteRT";
}

Runtime runtimeOf(mlir::ModuleOp module) {
  return onnx::isOnnxModel(module) ? Runtime::OnnxRuntime : Runtime::LiteRt;
}

bool isOnnxOp(const OpView &op) { return isOnnxOpType(op.type); }

std::optional<int64_t> versionOf(const OpView &op) {
  if (op.partAttributes)
    return std::nullopt;
  return isOnnxOp(op) ? integerOf(op.attribute(onnx::opsetAttribute)) : opVersion(op.op);
}

bool isQdqGroup(const OpView &op) { return op.integer(onnx::groupAttribute, 0) != 0; }

bool borrowsCosts(const v1::Device &device, Runtime runtime) {
  return llvm::any_of(device.kernels(), [&](const v1::KernelCost &cost) {
    return isBorrowed(cost.provenance(), runtime);
  });
}

std::optional<v1::Profile> adaptedTo(Runtime runtime, const v1::Profile &profile) {
  if (runtime == Runtime::LiteRt && llvm::none_of(profile.devices(), [&](const v1::Device &device) {
        return borrowsCosts(device, runtime);
      }))
    return std::nullopt;
  v1::Profile adapted = profile;
  for (auto [index, device] : llvm::enumerate(*adapted.mutable_devices())) {
    markAsEstimates(device, runtime);
    if (borrowsCosts(device, runtime))
      llvm::erase_if(*adapted.mutable_accuracy(), [&](const v1::Accuracy &accuracy) {
        return sameName(accuracy.device(), device.name());
      });
    if (runtime == Runtime::LiteRt || index == 0)
      continue;
    *device.mutable_support() = providerRules(device.support());
    device.clear_rewrites();
    device.clear_npu_plugin();
    device.clear_delegate();
    device.mutable_delegate()->set_max_partitions(UINT32_MAX);
  }
  return adapted;
}

} // namespace tac
