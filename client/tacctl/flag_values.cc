#include "client/tacctl/flag_values.h"

#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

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

std::optional<uint64_t> parseBytes(StringRef size) {
  const StringRef digits = size.take_while([](char c) { return llvm::isDigit(c) || c == '.'; });
  const double unit = llvm::StringSwitch<double>(size.drop_front(digits.size()).trim().lower())
                          .Cases({"", "b"}, 1)
                          .Case("kb", 1e3)
                          .Case("mb", 1e6)
                          .Case("gb", 1e9)
                          .Case("kib", 0x1p10)
                          .Case("mib", 0x1p20)
                          .Case("gib", 0x1p30)
                          .Default(0);
  double count = 0;
  // 1.000 could be a thousand, and a fraction of a byte is nothing else.
  if (unit == 0 || digits.empty() || !llvm::to_float(digits, count) || count * unit >= 0x1p62 ||
      (unit == 1 && digits.contains('.')))
    return std::nullopt;
  return static_cast<uint64_t>(std::round(count * unit));
}

} // namespace

absl::StatusOr<v1::Constraints::OpRule> parseOpRule(StringRef flag) {
  auto [selector, device] = flag.rsplit('=');
  v1::Constraints::OpRule rule;
  rule.set_device(printable(device));
  bool isValid = !device.empty();
  if (selector.consume_front_insensitive("type:")) {
    rule.set_type(printable(selector));
  } else if (selector.consume_front_insensitive("index:")) {
    isValid &= parseIndices(selector, rule);
  } else {
    selector.consume_front_insensitive("name:");
    rule.set_name(printable(selector));
  }
  if (!isValid || selector.empty())
    return invalid("{0} is not name:PATTERN=DEVICE, type:TYPE=DEVICE or index:N[-M]=DEVICE",
                   quote(flag));
  return rule;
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

absl::StatusOr<v1::ModelFormat> outputFormat(StringRef path, StringRef format) {
  StringRef name = format;
  if (name.empty())
    name = path == "-" ? "mlir" : llvm::sys::path::extension(path).ltrim('.');
  const v1::ModelFormat found = llvm::StringSwitch<v1::ModelFormat>(name.lower())
                                    .Case("mlir", v1::MODEL_FORMAT_MLIR)
                                    .Case("generic", v1::MODEL_FORMAT_MLIR_GENERIC)
                                    .Case("mlirbc", v1::MODEL_FORMAT_MLIR_BYTECODE)
                                    .Case("tflite", v1::MODEL_FORMAT_TFLITE)
                                    .Default(v1::MODEL_FORMAT_UNSPECIFIED);
  if (found != v1::MODEL_FORMAT_UNSPECIFIED)
    return found;
  if (!format.empty())
    return invalid("unknown format {0}; the formats are mlir, generic, mlirbc, tflite",
                   quote(format));
  return invalid("{0} must end in .mlir, .mlirbc or .tflite, or --format must be given",
                 quote(path));
}

} // namespace tac::cli
