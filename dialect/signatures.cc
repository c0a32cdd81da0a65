#include "dialect/signatures.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"

using namespace mlir;

namespace tac {
namespace {

std::vector<Signature::Port> storedPorts(Attribute maps, ValueRange candidates) {
  std::map<int64_t, Value> byIndex;
  for (const Value value : candidates)
    if (const auto index = integerOf(entry(tensorInfo(value), tensor_field::index)))
      byIndex[*index] = value;
  std::vector<Signature::Port> ports;
  for (const Attribute map : elementsOf(maps)) {
    auto fields = dyn_cast<DictionaryAttr>(map);
    const int64_t index = integerOf(entry(fields, "tensor_index")).value_or(0);
    ports.push_back({stringOf(entry(fields, "name")), byIndex[index], index});
  }
  return ports;
}

std::vector<Signature::Port> indexedPorts(ArrayAttr attributes, ValueRange values) {
  std::vector<Signature::Port> ports;
  for (const auto [fields, value] : llvm::zip(elementsOf(attributes), values)) {
    const ArrayRef<Attribute> path =
        elementsOf(entry(dyn_cast<DictionaryAttr>(fields), attr::indexPath));
    if (!path.empty() && !isToken(value.getType()))
      ports.push_back({stringOf(path.back()), value});
  }
  return ports;
}

} // namespace

std::vector<Signature> signaturesOf(func::FuncOp function) {
  const ValueRange inputs = function.getArguments();
  const ValueRange outputs = function.getBody().back().back().getOperands();
  std::vector<Signature> signatures;
  for (const Attribute stored : elementsOf(function->getAttr(attr::signatures))) {
    auto fields = dyn_cast<DictionaryAttr>(stored);
    signatures.push_back({.key = stringOf(entry(fields, "signature_key")),
                          .tag = stringOf(entry(fields, "deprecated_tag")),
                          .order = integerOf(entry(fields, "order")).value_or(INT64_MAX),
                          .inputs = storedPorts(entry(fields, "inputs"), inputs),
                          .outputs = storedPorts(entry(fields, "outputs"), outputs)});
  }
  if (!signatures.empty())
    return signatures;
  for (const Attribute key : elementsOf(function->getAttr(attr::exportedNames)))
    signatures.push_back({.key = stringOf(key),
                          .inputs = indexedPorts(function.getAllArgAttrs(), inputs),
                          .outputs = indexedPorts(function.getAllResultAttrs(), outputs)});
  return signatures;
}

} // namespace tac
