#include "runtime/manifest.h"

#include <nlohmann/json.hpp>

#include <fstream>
#include <set>

namespace tac::runtime {
namespace {

using nlohmann::json;
using Names = std::vector<std::string>;

/// By reference, because copying a value recurses as deeply as the text nests.
const json &member(const json &object, const char *key, json::value_t type) {
  static const json absent;
  if (!object.is_object())
    throw Error(std::string("expected an object with \"") + key + '"');
  const auto found = object.find(key);
  if (found == object.end())
    return absent;
  if (found->type() != type)
    throw Error(std::string("\"") + key + "\" has the wrong type");
  return *found;
}

const json &list(const json &object, const char *key) {
  return member(object, key, json::value_t::array);
}

std::string stringOf(const json &object, const char *key) {
  const json &value = member(object, key, json::value_t::string);
  return value.is_null() ? "" : value.get<std::string>();
}

Names namesOf(const json &object, const char *key) {
  Names names;
  for (const json &name : list(object, key))
    names.push_back(name.get<std::string>());
  return names;
}

Manifest::Tensor readTensor(const json &given) {
  Manifest::Tensor tensor{stringOf(given, "type")};
  for (const json &size : list(given, "shape")) {
    if (!size.is_number_integer() || size.get<int64_t>() < -1 || size.get<int64_t>() > INT32_MAX)
      throw Error("a shape holds something that is not a size");
    tensor.shape.push_back(size.get<int32_t>());
  }
  return tensor;
}

void checkDataFlow(const Manifest::Graph &graph) {
  std::set<std::string> written;
  const auto write = [&](const Names &names) {
    for (const std::string &name : names)
      if (!written.insert(name).second)
        throw Error("the tensor " + quote(name) + " is written twice");
  };
  const auto read = [&](const Names &names) {
    for (const std::string &name : names)
      if (!written.contains(name))
        throw Error("the tensor " + quote(name) + " is read before it is written");
  };
  write(graph.inputs);
  for (const Manifest::Step &step : graph.steps) {
    read(step.inputs);
    write(step.outputs);
  }
  read(graph.outputs);
}

Manifest::Graph readGraph(const json &given) {
  Manifest::Graph graph{namesOf(given, "inputs"), namesOf(given, "outputs")};
  for (const json &step : list(given, "steps")) {
    const std::string file = stringOf(step, "file");
    if (file.empty() || file.find_first_of(std::string_view("/\0", 2)) != std::string::npos)
      throw Error("a step's file must be a name beside the manifest, not " + quote(file));
    graph.steps.push_back(
        {file, stringOf(step, "device"), namesOf(step, "inputs"), namesOf(step, "outputs")});
  }
  for (const json &signature : list(given, "signatures"))
    graph.signatures.push_back(stringOf(signature, "key"));
  const json &tensors = member(given, "tensors", json::value_t::object);
  for (auto tensor = tensors.begin(); tensor != tensors.end(); ++tensor)
    graph.tensors[tensor.key()] = readTensor(*tensor);
  checkDataFlow(graph);
  return graph;
}

} // namespace

Manifest parseManifest(std::string_view text) try {
  const json given = json::parse(text.begin(), text.end());
  const json &version = member(given, "format_version", json::value_t::number_unsigned);
  if (!version.is_null() && version.get<uint64_t>() > 1)
    throw Error("it is of a later format than this library reads");
  Manifest manifest;
  const json &builtinHost = member(given, "builtin_host", json::value_t::boolean);
  manifest.builtinHost = !builtinHost.is_null() && builtinHost.get<bool>();
  for (const json &graph : list(given, "graphs"))
    manifest.graphs.push_back(readGraph(graph));
  if (manifest.graphs.empty())
    throw Error("it has no graph");
  return manifest;
} catch (const json::parse_error &error) {
  throw Error("it is not JSON at byte " + std::to_string(error.byte));
} catch (const json::exception &) {
  throw Error("a name is not a string, or a number is out of range");
}

Manifest readManifest(const std::string &path) try {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw Error("it cannot be opened");
  return parseManifest(std::string(std::istreambuf_iterator<char>(file), {}));
} catch (const Error &error) {
  throw Error("the manifest " + quote(path) + ": " + error.what());
}

std::string quote(const std::string &name) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string quoted = "'";
  for (const unsigned char c : name)
    if (c >= ' ' && c <= '~')
      quoted += static_cast<char>(c);
    else
      quoted += {'\\', 'x', digits[c / 16], digits[c % 16]};
  return quoted + "'";
}

} // namespace tac::runtime
