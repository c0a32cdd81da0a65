#include "cost_models/calibration/onnx_profile.h"

#include "support/text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/JSON.h>

namespace tac {
namespace {

namespace json = llvm::json;
using llvm::StringRef;

struct Event {
  StringRef name;
  double startUs = 0;
  double us = 0;
  const json::Object *arguments = nullptr;
};

double median(std::vector<double> values) {
  llvm::sort(values);
  return values[values.size() / 2];
}

/// From a list such as [{"float": [1, 3]}].
std::vector<llvm::SmallVector<int64_t, 4>> shapesOf(const json::Array *tensors) {
  std::vector<llvm::SmallVector<int64_t, 4>> shapes;
  for (size_t index = 0; tensors && index < tensors->size(); ++index) {
    auto &shape = shapes.emplace_back();
    if (const json::Object *tensor = (*tensors)[index].getAsObject(); tensor && !tensor->empty())
      if (const json::Array *sizes = tensor->begin()->second.getAsArray())
        for (const json::Value &size : *sizes)
          shape.push_back(size.getAsInteger().value_or(0));
  }
  return shapes;
}

absl::StatusOr<std::vector<Event>> eventsOf(const json::Array &list) {
  constexpr double longestUs = 1e12;
  std::vector<Event> events;
  for (const auto [index, value] : llvm::enumerate(list)) {
    const json::Object *event = value.getAsObject();
    const double us = event ? event->getNumber("dur").value_or(-1) : -1;
    if (us < 0 || us > longestUs)
      return invalid("event {0} has no valid duration", index);
    events.push_back({event->getString("name").value_or(""), event->getNumber("ts").value_or(0), us,
                      event->getObject("args")});
  }
  return events;
}

/// LLVM's parser recurses without a limit.
bool nestsDeeply(StringRef contents) {
  constexpr int deepest = 100;
  int depth = 0;
  bool isQuoted = false;
  for (size_t index = 0; index < contents.size() && depth <= deepest; ++index)
    if (const char own = contents[index]; own == '\\')
      ++index;
    else if (own == '"')
      isQuoted = !isQuoted;
    else if (!isQuoted)
      depth += (own == '[' || own == '{') - (own == ']' || own == '}');
  return depth > deepest;
}

} // namespace

bool isOnnxProfile(StringRef contents) {
  contents = withoutByteOrderMark(contents).ltrim();
  return contents.consume_front("[") &&
         (contents.ltrim().starts_with("{") || contents.trim() == "]");
}

absl::StatusOr<OnnxProfile> parseOnnxProfile(StringRef contents) {
  if (nestsDeeply(contents))
    return invalid("this is not a profile of ONNX Runtime: its lists nest too deeply");
  llvm::Expected<json::Value> trace = json::parse(withoutByteOrderMark(contents));
  if (!trace)
    return invalid("this is not a whole profile of ONNX Runtime: {0}", toString(trace.takeError()));
  TAC_ASSIGN_OR_RETURN(const std::vector<Event> events, eventsOf(*trace->getAsArray()));
  std::vector<Event> runs;
  llvm::copy_if(events, std::back_inserter(runs),
                [](const Event &event) { return event.name == "model_run"; });
  if (runs.empty())
    return invalid("the profile has no run; call end_profiling after the session has run");
  if (runs.size() > 1)
    runs.erase(runs.begin());

  struct Calls {
    const json::Object *arguments = nullptr;
    std::vector<double> us;
  };
  llvm::MapVector<std::pair<StringRef, StringRef>, Calls> byNode;
  for (Event event : events) {
    if (event.startUs < runs.front().startUs || !event.arguments ||
        !event.name.consume_back("_kernel_time"))
      continue;
    Calls &calls = byNode[{event.name, event.arguments->getString("node_index").value_or("")}];
    calls.arguments = event.arguments;
    calls.us.push_back(event.us);
  }
  const auto times = llvm::map_range(runs, [](const Event &run) { return run.us; });
  OnnxProfile profile{.runUs = median({times.begin(), times.end()})};
  for (const auto &[key, calls] : byNode)
    profile.nodes.push_back(
        {key.first.str(), calls.arguments->getString("op_name").value_or("").str(),
         calls.arguments->getString("provider").value_or("").str(),
         shapesOf(calls.arguments->getArray("input_type_shape")),
         shapesOf(calls.arguments->getArray("output_type_shape")), median(calls.us),
         static_cast<double>(calls.us.size()) / static_cast<double>(runs.size())});
  return profile;
}

} // namespace tac
