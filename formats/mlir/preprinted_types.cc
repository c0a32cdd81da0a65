#include "formats/mlir/preprinted_types.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

using namespace mlir;

namespace tac {
namespace {

Type opaqueTypeThatPrintsAs(Type type) {
  std::string printed;
  llvm::raw_string_ostream(printed) << type;
  const auto [dialect, body] = StringRef(printed).drop_front().split('.');
  return OpaqueType::get(StringAttr::get(type.getContext(), dialect), body);
}

} // namespace

PreprintedTypes::PreprintedTypes(Operation *root) {
  root->walk([&](Operation *op) {
    bool mayRestateType = isa<FunctionOpInterface>(op);
    for (const Value result : op->getResults())
      mayRestateType |= replaceType(result);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (const Value argument : block.getArguments())
          replaceType(argument);
    if (mayRestateType)
      replaceTypeAttributes(op);
  });
}

PreprintedTypes::~PreprintedTypes() {
  for (auto &[value, type] : originalTypes)
    value.setType(type);
  for (auto &[op, attribute] : originalAttributes)
    op->setAttr(attribute.getName(), attribute.getValue());
}

Type PreprintedTypes::standInFor(Type type) {
  if (auto function = dyn_cast<FunctionType>(type)) {
    const auto each = [&](ArrayRef<Type> types) {
      return llvm::map_to_vector(types, [&](Type part) { return standInFor(part); });
    };
    return function.clone(each(function.getInputs()), each(function.getResults()));
  }
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor || !isa<quant::UniformQuantizedPerAxisType>(tensor.getElementType()))
    return type;
  Type &element = standIns[tensor.getElementType()];
  if (!element)
    element = opaqueTypeThatPrintsAs(tensor.getElementType());
  return tensor.clone(element);
}

bool PreprintedTypes::replaceType(Value value) {
  const Type standIn = standInFor(value.getType());
  if (standIn == value.getType())
    return false;
  originalTypes.emplace_back(value, value.getType());
  value.setType(standIn);
  return true;
}

void PreprintedTypes::replaceTypeAttributes(Operation *op) {
  for (const NamedAttribute attribute : op->getAttrDictionary()) {
    auto stated = dyn_cast<TypeAttr>(attribute.getValue());
    if (!stated)
      continue;
    const Type standIn = standInFor(stated.getValue());
    if (standIn == stated.getValue())
      continue;
    originalAttributes.emplace_back(op, attribute);
    op->setAttr(attribute.getName(), TypeAttr::get(standIn));
  }
}

} // namespace tac
