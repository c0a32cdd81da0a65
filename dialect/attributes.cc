#include "dialect/attributes.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"

using namespace mlir;

namespace tac {
namespace {

func::FuncOp functionTaking(BlockArgument argument) {
  Block *block = argument.getOwner();
  return block->isEntryBlock() ? dyn_cast<func::FuncOp>(block->getParentOp()) : nullptr;
}

} // namespace

std::optional<int64_t> integerOf(Attribute attribute) {
  auto integer = dyn_cast_if_present<IntegerAttr>(attribute);
  if (!integer)
    return std::nullopt;
  const APInt value = integer.getValue();
  const bool isUnsigned = value.getBitWidth() <= 1 || integer.getType().isUnsignedInteger();
  return (isUnsigned ? value.zextOrTrunc(64) : value.sextOrTrunc(64)).getSExtValue();
}

StringRef stringOf(Attribute attribute) {
  auto string = dyn_cast_if_present<StringAttr>(attribute);
  return string ? string.getValue() : "";
}

ArrayRef<Attribute> elementsOf(Attribute attribute) {
  auto array = dyn_cast_if_present<ArrayAttr>(attribute);
  return array ? array.getValue() : ArrayRef<Attribute>();
}

DictionaryAttr withEntry(DictionaryAttr dictionary, StringRef key, Attribute value) {
  NamedAttrList entries(dictionary);
  entries.set(key, value);
  return entries.getDictionary(value.getContext());
}

DictionaryAttr tensorInfo(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    func::FuncOp function = functionTaking(argument);
    return function ? function.getArgAttrOfType<DictionaryAttr>(argument.getArgNumber(),
                                                                attr::argumentInfo)
                    : nullptr;
  }
  auto result = cast<OpResult>(value);
  const ArrayRef<Attribute> infos =
      elementsOf(payloadOf(result.getOwner())->getDiscardableAttr(attr::resultInfos));
  return result.getResultNumber() < infos.size()
             ? dyn_cast<DictionaryAttr>(infos[result.getResultNumber()])
             : nullptr;
}

void setTensorInfo(OpResult result, DictionaryAttr info) {
  Operation *op = payloadOf(result.getOwner());
  SmallVector<Attribute> infos(elementsOf(op->getDiscardableAttr(attr::resultInfos)));
  infos.resize(result.getOwner()->getNumResults(), UnitAttr::get(op->getContext()));
  infos[result.getResultNumber()] = info;
  op->setDiscardableAttr(attr::resultInfos, ArrayAttr::get(op->getContext(), infos));
}

StringRef nameIn(Location location) {
  auto name = location->findInstanceOf<NameLoc>();
  return name ? name.getName().getValue() : "";
}

StringRef tensorName(Value value) {
  if (const DictionaryAttr info = tensorInfo(value))
    return stringOf(entry(info, tensor_field::name));
  if (auto argument = dyn_cast<BlockArgument>(value))
    if (const func::FuncOp function = functionTaking(argument))
      if (const auto names = entryNames(function, "inputs"); argument.getArgNumber() < names.size())
        return names[argument.getArgNumber()];
  return nameIn(value.getLoc());
}

SmallVector<StringRef> entryNames(func::FuncOp function, StringRef key) {
  const StringRef list =
      stringOf(entry(function->getAttrOfType<DictionaryAttr>(attr::entryFunction), key));
  SmallVector<StringRef> names;
  if (!list.empty())
    list.split(names, ',');
  return names;
}

} // namespace tac
