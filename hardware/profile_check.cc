#include "hardware/profile_check.h"

#include "dialect/element_type.h"
#include "dialect/op_info.h"
#include "hardware/expression.h"
#include "hardware/inheritance.h"
#include "support/status.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <cmath>
#include <set>

namespace tac {
namespace {

namespace pb = google::protobuf;

/// The search keeps sets of devices in 32 bits.
constexpr int mostDevices = 32;
/// Far above any real coefficient, and low enough that sums stay finite.
constexpr double largestCoefficient = 1e12;

using Complaint = std::optional<std::string>;

std::vector<llvm::StringRef> providerRuleSets() {
  std::vector<llvm::StringRef> names = builtinRuleSetNames();
  std::erase_if(names,
                [](auto name) { return builtinRuleSet(name)->execution_provider().empty(); });
  return names;
}

Complaint checkString(const pb::FieldDescriptor &field, llvm::StringRef value) {
  if (field.name() == "rule_set" && !builtinRuleSet(value))
    return text("unknown rule set {0}; the rule sets are {1}", quote(value),
                llvm::join(builtinRuleSetNames(), ", "));
  if (field.name() == "onnx_rule_set" && !llvm::is_contained(providerRuleSets(), value))
    return text("{0} is no rule set of an execution provider; those are {1}", quote(value),
                llvm::join(providerRuleSets(), ", "));
  // The name becomes part of a setting that has a syntax of its own.
  if (field.name() == "execution_provider" && !llvm::all_of(value, llvm::isAlnum))
    return text("the execution provider {0} must be named in letters and digits", quote(value));
  if (field.name() == "single_batch_rule_set")
    return "single_batch_rule_set is only for built-in rule sets";
  if (field.name() == "expression")
    if (const absl::Status status = Expression::parse(value).status(); !status.ok())
      return messageOf(status).str();
  if (llvm::StringRef(field.name()).ends_with("types") && !isElementTypeName(value))
    return text("{0} is no element type; they are named like f32, i8, u8 and bool", quote(value));
  // Names with a dot or a colon belong to other dialects and to custom ops.
  const bool isOpType = field.name() == "op" || field.name() == "without";
  if (isOpType && value != "*" && value.find_first_of(".:") == llvm::StringRef::npos &&
      !isTflOpType(value))
    return text("{0} is no op type; they are named like conv_2d and custom:CODE", quote(value));
  if (isOpType && value.starts_with("tfl."))
    return text("write {0} without its dialect", quote(value));
  return std::nullopt;
}

Complaint checkNumber(const pb::FieldDescriptor &field, double value) {
  const bool isBound = field.containing_type() == v1::Range::descriptor();
  if (!std::isfinite(value) || (!isBound && (value < 0 || value > largestCoefficient)))
    return text("{0} is {1:e2}, and must be {2}", field.name(), value,
                isBound ? "finite" : "from 0 to 1e12");
  return std::nullopt;
}

Complaint checkDevice(const v1::Device &device) {
  if (device.name().empty() ||
      !llvm::all_of(device.name(), [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return text("the device name {0} must be letters, digits and underscores",
                quote(device.name()));
  std::set<std::pair<int, int>> keys;
  for (const v1::KernelCost &cost : device.kernels())
    if (!keys.emplace(cost.kernel(), cost.precision()).second)
      return text("{0} has two entries for {1} with {2}", device.name(),
                  v1::KernelClass_Name(cost.kernel()), v1::Precision_Name(cost.precision()));
  return std::nullopt;
}

Complaint checkThreads(const v1::Threads &threads) {
  if (threads.count() == 0 || (threads.has_cores() && threads.cores() == 0))
    return "threads needs a `count`, and neither that nor `cores` may be 0";
  if (threads.serial_share() > 1)
    return "serial_share must be from 0 to 1";
  return std::nullopt;
}

Complaint checkTree(const v1::Correction::Tree &tree) {
  if (tree.thresholds_size() != tree.features_size() ||
      tree.factors_size() != tree.features_size() + 1)
    return "a tree needs a threshold for each of its features, and one factor more";
  if (!llvm::all_of(tree.factors(), [](float factor) { return factor >= 0.01 && factor <= 100; }))
    return "a tree's factors must be from 0.01 to 100";
  return std::nullopt;
}

Complaint checkDevices(const v1::Profile &profile) {
  if ((profile.devices().empty() && profile.inherits().empty()) ||
      profile.devices_size() > mostDevices)
    return text("a profile needs from 1 to {0} devices, and this has {1}", mostDevices,
                profile.devices_size());
  llvm::StringSet<> names;
  for (const v1::Device &device : profile.devices())
    if (!names.insert(llvm::StringRef(device.name()).lower()).second)
      return text("two devices are named {0}", quote(device.name()));
  return std::nullopt;
}

Complaint checkRule(const v1::OpSupport &rule) {
  if (rule.every_op() && !rule.op().empty())
    return "a rule has either every_op or op, not both";
  if (rule.even_if_refused() && rule.outcome() != v1::OUTCOME_FAILS)
    return "even_if_refused needs outcome: OUTCOME_FAILS";
  return std::nullopt;
}

Complaint checkMessage(const pb::Message &message) {
  if (const auto *profile = pb::DynamicCastToGenerated<v1::Profile>(&message))
    return checkDevices(*profile);
  if (const auto *device = pb::DynamicCastToGenerated<v1::Device>(&message))
    return checkDevice(*device);
  if (const auto *threads = pb::DynamicCastToGenerated<v1::Threads>(&message))
    return checkThreads(*threads);
  if (const auto *tree = pb::DynamicCastToGenerated<v1::Correction::Tree>(&message))
    return checkTree(*tree);
  if (const auto *accuracy = pb::DynamicCastToGenerated<v1::Accuracy>(&message))
    if (accuracy->has_range_factor() && accuracy->range_factor() < 1)
      return "range_factor must be at least 1";
  if (const auto *rule = pb::DynamicCastToGenerated<v1::OpSupport>(&message))
    return checkRule(*rule);
  if (const auto *range = pb::DynamicCastToGenerated<v1::Range>(&message))
    if (range->has_min() && range->has_max() && range->min() > range->max())
      return "min is above max";
  if (const auto *condition = pb::DynamicCastToGenerated<v1::Condition>(&message))
    if (condition->kind_case() == v1::Condition::KIND_NOT_SET)
      return "the condition is empty";
  return std::nullopt;
}

Complaint walk(const pb::Message &message, FieldPath &path);

Complaint checkValue(const pb::Message &message, FieldPath &path) {
  const auto [field, index] = path.back();
  const pb::Reflection &values = *message.GetReflection();
  switch (field->cpp_type()) {
  case pb::FieldDescriptor::CPPTYPE_MESSAGE:
    return walk(index < 0 ? values.GetMessage(message, field)
                          : values.GetRepeatedMessage(message, field, index),
                path);
  case pb::FieldDescriptor::CPPTYPE_STRING:
    return checkString(*field, index < 0 ? values.GetString(message, field)
                                         : values.GetRepeatedString(message, field, index));
  case pb::FieldDescriptor::CPPTYPE_DOUBLE:
    return checkNumber(*field, values.GetDouble(message, field));
  case pb::FieldDescriptor::CPPTYPE_ENUM:
    if (const int number = index < 0 ? values.GetEnumValue(message, field)
                                     : values.GetRepeatedEnumValue(message, field, index);
        !field->enum_type()->FindValueByNumber(number))
      return text("{0} is no value of {1}", number, field->enum_type()->name());
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

/// Checks a message and all within it. On a fault, `path` is left pointing to it.
Complaint walk(const pb::Message &message, FieldPath &path) {
  std::vector<const pb::FieldDescriptor *> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const pb::FieldDescriptor *field : fields) {
    const int end = field->is_repeated() ? message.GetReflection()->FieldSize(message, field) : 0;
    for (int index = field->is_repeated() ? 0 : -1; index < end; ++index) {
      path.emplace_back(field, index);
      if (Complaint complaint = checkValue(message, path))
        return complaint;
      path.pop_back();
    }
  }
  return checkMessage(message);
}

} // namespace

std::optional<ProfileFault> findFault(const v1::Profile &profile) {
  FieldPath path;
  if (Complaint complaint = walk(profile, path))
    return ProfileFault{std::move(path), *std::move(complaint)};
  const auto isDefault = [](const v1::KernelCost &cost) {
    return cost.kernel() == v1::KERNEL_CLASS_UNSPECIFIED &&
           cost.precision() == v1::PRECISION_UNSPECIFIED;
  };
  for (const auto [index, device] : llvm::enumerate(profile.devices()))
    if (profile.inherits().empty() &&
        (device.remove() || llvm::none_of(device.kernels(), isDefault)))
      return ProfileFault{
          {{v1::Profile::descriptor()->FindFieldByName("devices"), index}},
          text(device.remove() ? "there is no inherited device {0} to remove"
                               : "{0} inherits from no device, so it needs a `kernels` entry with "
                                 "neither `kernel` nor `precision`, to price all other ops",
               device.name())};
  return std::nullopt;
}

} // namespace tac
