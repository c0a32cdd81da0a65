#include "formats/tflite/dispatch_options.h"

#include <flatbuffers/flexbuffers.h>

namespace tac::tflite {
namespace {

constexpr const char *offsetKey = "bytecode_offset";
constexpr const char *sizeKey = "bytecode_size";
constexpr const char *nameKey = "name";

} // namespace

std::optional<DispatchOptions> decodeDispatchOptions(llvm::StringRef bytes) {
  // A copy is aligned, and ends any key that runs to the end of the bytes.
  const std::string copy = bytes.str();
  const auto *data = reinterpret_cast<const uint8_t *>(copy.c_str());
  std::vector<uint8_t> visited;
  if (copy.empty() || !flexbuffers::VerifyBuffer(data, copy.size(), &visited))
    return std::nullopt;
  const flexbuffers::Map map = flexbuffers::GetRoot(data, copy.size()).AsMap();
  if (map.size() != 3 || map.Keys().size() != 3 || !map[offsetKey].IsIntOrUint() ||
      !map[sizeKey].IsIntOrUint() || !map[nameKey].IsString())
    return std::nullopt;
  return DispatchOptions{map[offsetKey].AsUInt64(), map[sizeKey].AsUInt64(),
                         map[nameKey].AsString().str()};
}

std::string encodeDispatchOptions(const DispatchOptions &options) {
  flexbuffers::Builder builder;
  builder.ForceMinimumBitWidth(flexbuffers::BIT_WIDTH_64);
  const size_t start = builder.StartMap();
  builder.UInt(sizeKey, options.size);
  builder.UInt(offsetKey, options.offset);
  builder.String(nameKey, options.name);
  builder.EndMap(start);
  builder.Finish();
  return {builder.GetBuffer().begin(), builder.GetBuffer().end()};
}

} // namespace tac::tflite
