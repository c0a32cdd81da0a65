#include "formats/tflite/control_edges.h"

#include <google/protobuf/wire_format_lite.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>

namespace tac::tflite {
namespace {

using google::protobuf::internal::WireFormatLite;

constexpr uint64_t version = 1;

} // namespace

absl::StatusOr<ControlEdges> decodeControlEdges(llvm::StringRef bytes) {
  const llvm::DataExtractor data(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  llvm::DataExtractor::Cursor cursor(0);
  const auto next = [&] { return data.getULEB128(cursor); };
  const auto nextIndex = [&] { return WireFormatLite::ZigZagDecode32(next()); };

  const uint64_t found = next();
  ControlEdges edges;
  for (uint64_t subgraphs = next(); cursor && subgraphs > 0; --subgraphs) {
    std::vector<ControlEdge> &list = edges.emplace_back();
    for (uint64_t count = next(); cursor && count > 0; --count)
      list.push_back({.from = nextIndex(), .to = nextIndex()});
  }
  const bool isMalformed = llvm::errorToBool(cursor.takeError()) || !data.eof(cursor);
  if (found != version)
    return invalid("{0} has version {1}, and this tool knows only {2}", controlEdgesKey, found,
                   version);
  if (isMalformed)
    return invalid("{0} is malformed", controlEdgesKey);
  return edges;
}

std::string encodeControlEdges(const ControlEdges &edges) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::encodeULEB128(version, stream);
  llvm::encodeULEB128(edges.size(), stream);
  for (const std::vector<ControlEdge> &list : edges) {
    llvm::encodeULEB128(list.size(), stream);
    for (const ControlEdge &edge : list)
      for (const int32_t index : {edge.from, edge.to})
        llvm::encodeULEB128(WireFormatLite::ZigZagEncode32(index), stream);
  }
  return bytes;
}

} // namespace tac::tflite
