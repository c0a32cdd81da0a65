#include "runtime/stored_plan.h"

#include <algorithm>
#include <cctype>
#include <climits>
#include <cstdint>

namespace tac::runtime {
namespace {

constexpr uint64_t newestFormat = 1;

[[noreturn]] void damaged() { throw Error("the stored plan is damaged"); }

/// Steps through the fields of one message in Protobuf's wire format.
class Fields {
public:
  explicit Fields(std::string_view message) : rest(message) {}

  bool next() {
    if (rest.empty())
      return false;
    const uint64_t key = readVarint();
    number = key >> 3;
    value = 0;
    bytes = {};
    switch (key & 7) {
    case 0:
      value = readVarint();
      break;
    case 1:
      take(8);
      break;
    case 2:
      bytes = take(readVarint());
      break;
    case 5:
      take(4);
      break;
    default:
      damaged();
    }
    return true;
  }

  int index() const {
    if (value > INT_MAX)
      damaged();
    return static_cast<int>(value);
  }

  uint64_t number = 0;
  uint64_t value = 0;
  std::string_view bytes;

private:
  std::string_view take(uint64_t count) {
    if (count > rest.size())
      damaged();
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }

  uint64_t readVarint() {
    uint64_t result = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(take(1)[0]);
      result |= static_cast<uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80)
        return result;
    }
    damaged();
  }

  std::string_view rest;
};

/// Profiles allow no other characters, and so the name is safe in a log.
std::string deviceName(std::string_view bytes) {
  const auto isAllowed = [](unsigned char c) { return c < 0x80 && (std::isalnum(c) || c == '_'); };
  if (!std::ranges::all_of(bytes, isAllowed))
    damaged();
  return std::string(bytes);
}

// The field numbers below are those of proto/tac/v1/plan.proto.

void addPartition(std::string_view message, StoredPlan &plan) {
  std::string device;
  std::map<int, std::vector<int>> nodes;
  for (Fields field(message); field.next();) {
    if (field.number == 1)
      device = deviceName(field.bytes);
    if (field.number != 6)
      continue;
    int subgraph = 0;
    int index = 0;
    for (Fields position(field.bytes); position.next();) {
      if (position.number == 1)
        subgraph = position.index();
      if (position.number == 2)
        index = position.index();
    }
    nodes[subgraph].push_back(index);
  }
  if (nodes.size() > 1)
    damaged();
  for (auto &[subgraph, own] : nodes)
    plan.subgraphs[subgraph].push_back({device, std::move(own)});
}

} // namespace

bool sameDevice(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

StoredPlan parseStoredPlan(std::string_view bytes) {
  StoredPlan plan;
  for (Fields field(bytes); field.next();) {
    if (field.number == 9 && field.value > newestFormat)
      throw Error("the stored plan is of a later format than this library reads");
    if (field.number == 11)
      plan.host = deviceName(field.bytes);
    if (field.number == 30)
      plan.builtinHost = field.value != 0;
    if (field.number == 1)
      for (Fields graph(field.bytes); graph.next();)
        if (graph.number == 5)
          addPartition(graph.bytes, plan);
  }
  return plan;
}

} // namespace tac::runtime
