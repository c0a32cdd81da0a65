#include "cost_models/calibration/benchmark_report.h"

#include "support/text.h"

#include <litert/profiling.pb.h>
#include <llvm/ADT/StringExtras.h>

namespace tac {
namespace {

using llvm::StringRef;

constexpr StringRef regularRuns = "Profiling Info for Regular Benchmark Runs";

std::optional<litert::BenchmarkProfile> asProto(StringRef contents) {
  litert::BenchmarkProfile profile;
  const bool isValid =
      profile.ParseFromString(contents.str()) && profile.runs().subgraphs_size() > 0;
  return isValid ? std::optional(std::move(profile)) : std::nullopt;
}

/// A kernel's row does not name its delegate. XNNPACK's labels are capitalized and give a layout or
/// a type, as in "Convolution (NHWC, F32) IGEMM". A GPU's are in lower case: "convolution_2d 3".
DeviceKind deviceKindOfKernel(StringRef label) {
  if (label.empty())
    return DeviceKind::Unknown;
  if (llvm::isLower(label.front()))
    return DeviceKind::Gpu;
  return label.contains(" (") ? DeviceKind::Host : DeviceKind::Unknown;
}

/// A name is "[outputs]:index", "[outputs]" or "Delegate/label:n".
TimedNode nodeNamed(int subgraph, StringRef type, StringRef name) {
  TimedNode node{.subgraph = subgraph, .type = type.str(), .outputs = name.str()};
  if (name.starts_with("Delegate/")) {
    node.kind = TimedNode::Kind::DelegateKernel;
    node.device = deviceKindOfKernel(type);
  } else if (type.contains("Delegate") || type.starts_with("LITERT_")) {
    node.kind = TimedNode::Kind::DelegateNode;
    node.device = deviceKindOfDelegate(type);
  }
  const auto [outputs, suffix] = name.rsplit(':');
  const bool canHaveIndex = outputs.ends_with("]") || node.kind == TimedNode::Kind::DelegateKernel;
  if (size_t index = 0; canHaveIndex && llvm::to_integer(suffix, index, 10)) {
    node.outputs = outputs;
    node.index = index;
  }
  return node;
}

/// False for the runtime's own events, such as "AllocateTensors/0", and for the rows in which
/// LiteRT's GPU accelerator times its buffer copies.
bool timesComputation(const TimedNode &node) {
  if (node.kind == TimedNode::Kind::DelegateKernel)
    return node.type != "UploadOrBindTensorBuffer" &&
           node.type != "DownloadGpuMemoryToTensorBufferGpuMemory";
  return node.outputs.starts_with('[');
}

std::vector<TimedNode> nodesOf(const litert::BenchmarkProfile &profile) {
  std::vector<TimedNode> nodes;
  for (const litert::BenchmarkProfile::Subgraph &subgraph : profile.runs().subgraphs())
    for (const litert::BenchmarkProfile::Node &row : subgraph.nodes()) {
      TimedNode &node = nodes.emplace_back(nodeNamed(subgraph.index(), row.type(), row.name()));
      // The file's own average is rounded to whole microseconds.
      node.usPerCall = static_cast<double>(row.microseconds().sum()) /
                       static_cast<double>(std::max<int64_t>(1, row.microseconds().count()));
      node.calls = static_cast<double>(std::max<int64_t>(1, row.times_called()));
    }
  return nodes;
}

/// The cells of a row by heading. A type may hold commas, so they are counted from the right.
absl::StatusOr<TimedNode> parseRow(int subgraph, llvm::ArrayRef<StringRef> headings,
                                   StringRef line) {
  llvm::StringMap<StringRef> cells;
  for (const StringRef heading : llvm::reverse(headings.drop_front()))
    std::tie(line, cells[heading.trim(" []").lower()]) = line.rsplit(',');
  TimedNode node = nodeNamed(subgraph, line.trim(), cells["name"].trim());
  double milliseconds = 0;
  if (!llvm::to_float(cells["avg_ms"].trim(), milliseconds) ||
      !llvm::to_float(cells["times called"].trim(), node.calls) ||
      !(milliseconds >= 0 && milliseconds < 1e9) || !(node.calls >= 0 && node.calls < 1e9))
    return invalid("expected numbers under avg_ms and times called");
  node.usPerCall = 1000 * milliseconds;
  return node;
}

absl::StatusOr<std::vector<TimedNode>> nodesOf(StringRef contents, StringRef fileName) {
  std::vector<TimedNode> nodes;
  bool isRegular = false;
  bool isRunOrder = false;
  // Negative within a delegate's own rows, which its node's time includes.
  int subgraph = 0;
  llvm::SmallVector<StringRef> headings;
  int lineNumber = 0;
  for (const StringRef raw : llvm::split(contents, '\n')) {
    ++lineNumber;
    StringRef line = raw.trim(" \t,");
    if (line.contains("Profiling Info for")) {
      isRegular = line.contains(regularRuns);
      subgraph = 0;
    } else if (line.starts_with("Primary graph") || line.starts_with("Delegate internal")) {
      subgraph = line.starts_with("Primary") ? 0 : -1;
    } else if (line.consume_front("Subgraph (index: ")) {
      line.consumeInteger(10, subgraph);
    } else if (line.starts_with("=====")) {
      isRunOrder = line.contains("Run Order");
      headings.clear();
    } else if (line.empty() || !isRegular || !isRunOrder || subgraph < 0) {
      continue;
    } else if (headings.empty()) {
      line.split(headings, ',');
    } else {
      const absl::StatusOr<TimedNode> node = parseRow(subgraph, headings, line);
      TAC_RETURN_IF_ERROR(at(inFile(fileName, lineNumber), node.status()));
      nodes.push_back(*node);
    }
  }
  if (nodes.empty())
    return at(inFile(fileName),
              invalid("the report has no op of a regular run; use --op_profiling_output_mode=csv"));
  return nodes;
}

} // namespace

bool isBenchmarkReport(StringRef contents) {
  return contents.contains("Profiling Info for") || asProto(contents);
}

absl::StatusOr<std::vector<TimedNode>> parseBenchmarkReport(StringRef contents,
                                                            StringRef fileName) {
  const std::optional<litert::BenchmarkProfile> profile = asProto(contents);
  absl::StatusOr<std::vector<TimedNode>> nodes =
      profile ? nodesOf(*profile) : nodesOf(withPlainLines(contents), fileName);
  if (nodes.ok())
    std::erase_if(*nodes, std::not_fn(timesComputation));
  return nodes;
}

} // namespace tac
