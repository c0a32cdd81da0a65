#include "hardware/inheritance.h"

#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/ErrorHandling.h>

#include <mutex>

using namespace std::string_view_literals;

namespace tac {
namespace {

constexpr auto embedded = std::to_array<std::pair<std::string_view, std::string_view>>({
#include <hardware/builtin_rule_sets.inc>
});

void applyOverrides(v1::SupportRules &base, const v1::SupportRules &child) {
  if (!child.rule_set().empty())
    base.Clear();
  for (v1::OpSupport &rule : *base.mutable_ops())
    llvm::erase_if(*rule.mutable_op(),
                   [&](const std::string &op) { return llvm::is_contained(child.without(), op); });
  if (!child.types().empty())
    base.clear_types();
  if (!child.dialects().empty())
    base.clear_dialects();
  base.MergeFrom(child);
}

void applyOverrides(v1::Device &base, v1::Device child) {
  for (const v1::KernelCost &cost : child.kernels())
    llvm::erase_if(*base.mutable_kernels(), [&](const v1::KernelCost &old) {
      return old.kernel() == cost.kernel() && old.precision() == cost.precision();
    });
  if (child.has_support())
    applyOverrides(*base.mutable_support(), child.support());
  if (child.has_handover())
    base.mutable_handover()->clear_provenance();
  if (child.has_correction() || !child.kernels().empty())
    base.clear_correction();
  if (!child.rewrites().empty())
    base.clear_rewrites();
  child.clear_support();
  child.clear_name();
  base.MergeFrom(child);
}

} // namespace

std::vector<llvm::StringRef> builtinRuleSetNames() {
  const auto names = llvm::make_first_range(embedded);
  return {names.begin(), names.end()};
}

const v1::SupportRules *builtinRuleSet(llvm::StringRef name) {
  static std::array<std::pair<std::once_flag, v1::SupportRules>, embedded.size()> parsed;
  for (auto [source, lazy] : llvm::zip(embedded, parsed)) {
    if (name != llvm::StringRef(source.first))
      continue;
    std::call_once(lazy.first, [&] {
      if (!lazy.second.ParseFromArray(source.second.data(), static_cast<int>(source.second.size())))
        llvm::reportFatalInternalError("a built-in rule set cannot be read");
    });
    return &lazy.second;
  }
  return nullptr;
}

const v1::SupportRules *baseOf(const v1::SupportRules &rules) {
  const v1::SupportRules *base = builtinRuleSet(rules.rule_set());
  const v1::SupportRules *variant =
      base && rules.single_batch() ? builtinRuleSet(base->single_batch_rule_set()) : nullptr;
  return variant && variant != &rules ? variant : base;
}

void applyOverrides(v1::Profile &base, const v1::Profile &child) {
  base.set_name(child.name());
  if (!child.description().empty())
    base.set_description(child.description());
  for (const v1::Device &device : child.devices()) {
    // The parent's accuracy does not hold for a device whose coefficients have changed.
    if (device.remove() || device.has_handover() || !device.kernels().empty() ||
        !device.op_costs().empty())
      llvm::erase_if(*base.mutable_accuracy(), [&](const v1::Accuracy &old) {
        return sameName(old.device(), device.name());
      });
    auto &devices = *base.mutable_devices();
    const auto old = llvm::find_if(
        devices, [&](const v1::Device &d) { return sameName(d.name(), device.name()); });
    if (old == devices.end())
      *devices.Add() = device;
    else if (device.remove())
      devices.erase(old);
    else
      applyOverrides(*old, device);
  }
  base.mutable_accuracy()->MergeFrom(child.accuracy());
}

void overrideSettings(v1::SupportRules &target, const v1::SupportRules &source) {
  if (!source.types().empty())
    *target.mutable_types() = source.types();
  if (!source.dialects().empty())
    *target.mutable_dialects() = source.dialects();
  if (source.has_max_rank())
    target.set_max_rank(source.max_rank());
  if (source.has_dynamic_tensors())
    target.set_dynamic_tensors(source.dynamic_tensors());
  if (source.has_single_batch())
    target.set_single_batch(source.single_batch());
  if (source.has_starts_with_dynamic_tensors())
    target.set_starts_with_dynamic_tensors(source.starts_with_dynamic_tensors());
  if (source.has_fixed_partition_count())
    target.set_fixed_partition_count(source.fixed_partition_count());
  if (!source.how_to_apply().empty())
    target.set_how_to_apply(source.how_to_apply());
  if (!source.how_to_set_partitions().empty())
    target.set_how_to_set_partitions(source.how_to_set_partitions());
  if (!source.runtime().empty())
    target.set_runtime(source.runtime());
  if (!source.execution_provider().empty())
    target.set_execution_provider(source.execution_provider());
  if (source.has_fails_on_annotations())
    target.set_fails_on_annotations(source.fails_on_annotations());
  if (!source.unknown().empty())
    target.set_unknown(source.unknown());
}

} // namespace tac
