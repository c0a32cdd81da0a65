#include "device/output_check.h"

#include "support/status.h"
#include "support/text.h"

#include <llvm/ADT/APFloat.h>

#include <cmath>
#include <cstring>

namespace tac::device {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <typename Element>
std::vector<double> read(const std::string &bytes) {
  std::vector<double> values(bytes.size() / sizeof(Element));
  for (size_t index = 0; index < values.size(); ++index) {
    Element element;
    std::memcpy(&element, &bytes[index * sizeof element], sizeof element);
    values[index] = static_cast<double>(element);
  }
  return values;
}

template <const llvm::fltSemantics &(*Semantics)()>
std::vector<double> readHalves(const std::string &bytes) {
  std::vector<double> values = read<uint16_t>(bytes);
  for (double &value : values)
    value =
        llvm::APFloat(Semantics(), llvm::APInt(16, static_cast<uint64_t>(value))).convertToDouble();
  return values;
}

std::vector<double> valuesOf(const Output &output) {
  static const std::map<std::string, std::vector<double> (*)(const std::string &)> readers = {
      {"f32", read<float>},
      {"c64", read<float>},
      {"f64", read<double>},
      {"c128", read<double>},
      {"f16", readHalves<llvm::APFloat::IEEEhalf>},
      {"bf16", readHalves<llvm::APFloat::BFloat>},
      {"i8", read<int8_t>},
      {"i16", read<int16_t>},
      {"u16", read<uint16_t>},
      {"i32", read<int32_t>},
      {"u32", read<uint32_t>},
      {"i64", read<int64_t>},
      {"u64", read<uint64_t>}};
  const auto found = readers.find(output.type);
  return found == readers.end() ? read<uint8_t>(output.bytes) : found->second(output.bytes);
}

bool isNarrowInteger(const Output &output) {
  return llvm::is_contained({"i8", "u8", "i16", "u16"}, llvm::StringRef(output.type));
}

} // namespace

double relativeError(const Output &expected, const Output &actual) {
  if (expected.type != actual.type || expected.bytes.size() != actual.bytes.size())
    return infinity;
  if (expected.bytes == actual.bytes)
    return 0;
  // So that an output of all zeros allows for rounding too.
  constexpr double leastMagnitude = 1e-4;
  const double step = isNarrowInteger(expected) ? 1 : 0;
  double difference = 0;
  double norm = 0;
  for (const auto [wanted, got] : llvm::zip(valuesOf(expected), valuesOf(actual))) {
    if (!std::isfinite(wanted))
      continue;
    if (!std::isfinite(got))
      return infinity;
    difference += std::pow(std::max(std::abs(wanted - got) - step, 0.0), 2);
    norm += std::pow(std::max(std::abs(wanted - expected.zeroPoint), leastMagnitude), 2);
  }
  return difference == 0 ? 0 : std::sqrt(difference / norm);
}

std::string Comparison::describe() const {
  const std::string name = text("output {0}{1}", output.second,
                                output.first.empty() ? "" : " of " + quote(output.first));
  if (std::isinf(error))
    return name + " is missing, of another size, or not finite";
  return text("{0} is off by {1:P2}, and {2:P2} is allowed", name, error, tolerance);
}

OutputCheck::OutputCheck(Outputs reference, const Outputs &secondOpinion,
                         std::optional<double> tolerance, bool fp16)
    : reference(std::move(reference)) {
  constexpr double forFloats = 0.01;
  constexpr double forLowPrecision = 0.1;
  constexpr double margin = 3;
  constexpr double widest = 0.5;
  for (const auto &[key, output] : this->reference) {
    const auto other = secondOpinion.find(key);
    const double spread = other == secondOpinion.end() ? 0 : relativeError(output, other->second);
    const bool isLow = fp16 || isNarrowInteger(output) || output.type.ends_with("f16");
    tolerances[key] = tolerance.value_or(
        std::clamp(margin * spread, isLow ? forLowPrecision : forFloats, widest));
  }
}

Comparison OutputCheck::compare(const Outputs &actual) const {
  std::optional<Comparison> worst;
  for (const auto &[key, expected] : reference) {
    const auto found = actual.find(key);
    const Comparison own{key,
                         found == actual.end() ? infinity : relativeError(expected, found->second),
                         tolerances.at(key)};
    if (!worst || own.error - own.tolerance > worst->error - worst->tolerance)
      worst = own;
  }
  return worst.value_or(Comparison());
}

} // namespace tac::device
