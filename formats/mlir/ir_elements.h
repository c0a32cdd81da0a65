#pragma once

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/Operation.h>

namespace tac {

/// Calls `visit` with each attribute, location and type that `op` holds: its own, its results' and
/// those of its blocks' arguments. It does not enter nested ops or the parts of an attribute.
template <typename Visit>
void forEachAttributeAndType(mlir::Operation *op, Visit visit) {
  const auto visitAttribute = [&](mlir::Attribute attribute) {
    if (attribute)
      visit(attribute);
  };
  visitAttribute(op->getLoc());
  visitAttribute(op->getRawDictionaryAttrs());
  mlir::NamedAttrList inherent;
  if (op->isRegistered())
    op->getName().populateInherentAttrs(op, inherent);
  else
    visitAttribute(op->getPropertiesAsAttribute());
  for (const mlir::NamedAttribute named : inherent)
    visitAttribute(named.getValue());
  for (const mlir::Type type : op->getResultTypes())
    visit(type);
  for (mlir::Region &region : op->getRegions())
    for (mlir::Block &block : region)
      for (const mlir::BlockArgument argument : block.getArguments()) {
        visit(argument.getType());
        visitAttribute(argument.getLoc());
      }
}

} // namespace tac
