#include "client/tacctl/flag_values.h"

#include "formats/bundle/bundle.h"
#include "formats/registry.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace tac::cli {
namespace {

using llvm::StringRef;

bool parseIndices(StringRef range, v1::Constraints::OpRule &rule) {
  const auto [indices, graph] = range.split('@');
  const auto [first, last] = indices.split('-');
  uint32_t number = 0;
  if (!llvm::to_integer(first.trim(), number, 10))
    return false;
  rule.set_graph(printable(graph));
  rule.set_index(number);
  if (!indices.contains('-'))
    return true;
  const bool isValid = llvm::to_integer(last.trim(), number, 10);
  rule.set_last_index(number);
  return isValid;
}

/// A number and its unit, in lower case. The number is NaN if there is none.
std::pair<double, std::string> splitUnit(StringRef amount) {
  const StringRef digits =
      amount.trim().take_while([](char c) { return llvm::isDigit(c) || c == '.'; });
  double number = 0;
  return {!digits.empty() && llvm::to_float(digits, number) ? number : NAN,
          amount.trim().drop_front(digits.size()).trim().lower()};
}

} // namespace

std::optional<uint64_t> parseBytes(StringRef size) {
  const auto [count, name] = splitUnit(size);
  const double unit = llvm::StringSwitch<double>(name)
                          .Cases({"", "b"}, 1)
                          .Case("kb", 1e3)
                          .Case("mb", 1e6)
                          .Case("gb", 1e9)
                          .Case("kib", 0x1p10)
                          .Case("mib", 0x1p20)
                          .Case("gib", 0x1p30)
                          .Default(NAN);
  // 1.000 could be a thousand, and a fraction of a byte is nothing else.
  if (!(count * unit < 0x1p62) || (unit == 1 && size.contains('.')))
    return std::nullopt;
  return static_cast<uint64_t>(std::round(count * unit));
}

std::optional<v1::Constraints::OpRule> parseSelector(StringRef selector) {
  v1::Constraints::OpRule rule;
  bool isValid = true;
  if (selector.consume_front_insensitive("type:")) {
    rule.set_type(printable(selector));
  } else if (selector.consume_front_insensitive("index:")) {
    isValid = parseIndices(selector, rule);
  } else {
    selector.consume_front_insensitive("name:");
    rule.set_name(printable(selector));
  }
  return isValid && !selector.empty() ? std::optional(rule) : std::nullopt;
}

absl::StatusOr<v1::Constraints::OpRule> parseOpRule(StringRef flag) {
  const auto [selector, device] = flag.rsplit('=');
  std::optional<v1::Constraints::OpRule> rule = parseSelector(selector);
  if (!rule || device.empty())
    return invalid("{0} is not name:PATTERN=DEVICE, type:TYPE=DEVICE or index:N[-M]=DEVICE",
                   quote(flag));
  rule->set_device(printable(device));
  return *rule;
}

absl::StatusOr<v1::Constraints::DeviceLimits> parseLimit(StringRef flag, Limit limit) {
  const auto [device, value] = flag.split('=');
  v1::Constraints::DeviceLimits limits;
  limits.set_device(printable(device));
  if (limit == Limit::Memory) {
    const std::optional<uint64_t> bytes = parseBytes(value.trim());
    if (!bytes)
      return invalid("{0} is not DEVICE=SIZE, with a size such as 4096, 1.5MB or 64MiB",
                     quote(flag));
    limits.set_memory_bytes(*bytes);
    return limits;
  }
  uint32_t count = 0;
  if (!llvm::to_integer(value.trim(), count, 10))
    return invalid("{0} is not DEVICE=N, with a whole number from 0", quote(flag));
  limit == Limit::MinOps ? limits.set_min_ops(count) : limits.set_max_partitions(count);
  return limits;
}

absl::StatusOr<v1::InputShape> parseInputShape(StringRef flag) {
  const auto [input, sizes] =
      flag.contains('=') ? flag.rsplit('=') : std::pair(StringRef("0"), flag);
  v1::InputShape shape;
  shape.set_input(printable(input));
  std::string list = sizes.trim(" []()").lower();
  std::ranges::replace(list, 'x', ',');
  for (const StringRef part : llvm::split(list, ',')) {
    int64_t size = 0;
    if (!llvm::to_integer(part.trim(), size, 10))
      return invalid("{0} is not INPUT=SHAPE, with a shape such as 1x224x224x3", quote(flag));
    shape.add_dimensions(size);
  }
  return shape;
}

absl::StatusOr<v1::SignatureWeight> parseSignatureWeight(StringRef flag) {
  const auto [key, amount] = flag.rsplit('=');
  const auto [number, unit] = splitUnit(amount);
  if (!std::isfinite(number) || !unit.empty())
    return invalid("{0} is not KEY=N, with a number such as 100 or 0.5", quote(flag));
  v1::SignatureWeight weight;
  weight.set_key(printable(key.trim()));
  weight.set_weight(number);
  return weight;
}

absl::StatusOr<v1::StateTensor> parseStateTensor(StringRef flag) {
  const auto [input, output] = flag.split('=');
  if (input.empty() || (flag.contains('=') && output.empty()))
    return invalid("{0} is not INPUT or INPUT=OUTPUT", quote(flag));
  v1::StateTensor state;
  state.set_input(printable(input));
  state.set_output(printable(output));
  return state;
}

std::string profileFromEnvironment() {
  return llvm::sys::Process::GetEnv("TAC_PROFILE").value_or("");
}

absl::StatusOr<double> parseDurationUs(StringRef flag) {
  const auto [number, unit] = splitUnit(flag);
  const double us = number * llvm::StringSwitch<double>(unit)
                                 .Cases({"us", "\u00b5s", "\u03bcs"}, 1)
                                 .Case("ms", 1e3)
                                 .Case("s", 1e6)
                                 .Default(NAN);
  if (!std::isfinite(us))
    return invalid("{0} is not a time with a unit, such as 800us, 16.6ms or 1s", quote(flag));
  return us;
}

absl::StatusOr<double> parseShare(StringRef flag) {
  const auto [number, unit] = splitUnit(flag);
  if (!std::isfinite(number) || unit != "%")
    return invalid("{0} is not a percentage, such as 80%", quote(flag));
  return number / 100;
}

absl::StatusOr<v1::Layout> layoutNamed(StringRef name) {
  v1::Layout layout = v1::LAYOUT_UNSPECIFIED;
  if (v1::Layout_Parse("LAYOUT_" + name.upper(), &layout) && layout != v1::LAYOUT_UNSPECIFIED)
    return layout;
  return invalid("unknown layout {0}; the layouts are outlined, inline, alternatives{1}",
                 quote(name), didYouMean(name, {"outlined", "inline", "alternatives"}));
}

absl::StatusOr<v1::ModelFormat> outputFormat(StringRef path, StringRef format) {
  StringRef name = format;
  if (name.empty())
    name = path == "-" ? "mlir" : llvm::sys::path::extension(path).ltrim('.');
  if (const ModelFormat *found = formatNamed(name))
    return found->id;
  if (const BundleFormat *found = bundleFormatNamed(name))
    return found->id;
  const auto names = llvm::map_to_vector(allFormats(), [](auto *known) { return known->name; });
  if (!format.empty())
    return invalid("unknown format {0}; the formats are {1}{2}", quote(format),
                   llvm::join(names, ", "), didYouMean(format, names));
  return invalid("{0} must end in {1}, or --format must be given", quote(path), listOfExtensions());
}

} // namespace tac::cli
