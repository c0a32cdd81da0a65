#include "dialect/foreign/vhlo.h"

#include "dialect/attributes.h"
#include "dialect/diagnostics.h"
#include "dialect/foreign/dialects.h"
#include "dialect/vhlo_text.h"

#include <mlir/IR/Builders.h>
#include <mlir/IR/Verifier.h>

using namespace mlir;

namespace tac::foreign {
namespace {

// These ops are converted by their exact version, so the common names of `OpKind` do not serve.
constexpr StringLiteral vhloFunction = "vhlo.func_v1";
constexpr StringLiteral vhloCall = "vhlo.call_v1";
constexpr StringLiteral vhloReturn = "vhlo.return_v1";

/// On the module, says that its functions were VHLO's.
constexpr StringLiteral raisedMark = "tac.vhlo";
/// On a raised function, holds those of its attributes that mean something else to `func`.
constexpr StringLiteral ownAttributes = "tac.vhlo_attributes";

Attribute vhloAttr(MLIRContext *context, StringRef body) {
  return OpaqueAttr::get(StringAttr::get(context, "vhlo"), body, NoneType::get(context));
}

Attribute vhloString(Attribute string) {
  return vhloAttr(string.getContext(), text("string_v1<{0}>", string));
}

/// From a plain string, or from VHLO's.
std::string stringIn(Attribute attribute) {
  const SmallVector<std::string, 1> strings = vhloStrings(attribute);
  return strings.empty() ? stringOf(attribute).str() : strings.front();
}

void recreate(Operation *op, StringRef name, const NamedAttrList &attributes) {
  OperationState state(op->getLoc(), name, op->getOperands(), op->getResultTypes(), attributes);
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  op->replaceAllUsesWith(OpBuilder(op).create(state));
  op->erase();
}

/// The partitioner's marks, which are strings and one number, as VHLO's attributes or back.
NamedAttrList convertMarks(NamedAttrList attributes, bool toVhlo) {
  for (const StringRef name : {attr::device, attr::inferenceType, attr::interfaceName})
    if (const Attribute value = attributes.get(name)) {
      const StringAttr plain = StringAttr::get(value.getContext(), stringIn(value));
      attributes.set(name, toVhlo ? vhloString(plain) : Attribute(plain));
    }
  if (auto cost = dyn_cast_if_present<FloatAttr>(attributes.get(attr::cost)); cost && toVhlo)
    attributes.set(attr::cost, vhloAttr(cost.getContext(), text("float_v1<{0:e6} : !vhlo.f32_v1>",
                                                                cost.getValueAsDouble())));
  return attributes;
}

absl::Status raiseFunction(Operation *function) {
  Block *body = function->getNumRegions() == 1 && function->getRegion(0).hasOneBlock()
                    ? &function->getRegion(0).front()
                    : nullptr;
  if (!body || body->empty() || body->back().getName().getStringRef() != vhloReturn)
    return invalidOp(function, "{0} must be one block that ends in a return");
  Builder builder(function->getContext());
  const FunctionType type =
      builder.getFunctionType(body->getArgumentTypes(), body->back().getOperandTypes());
  recreate(&body->back(), "func.return", {});

  NamedAttrList attributes = convertMarks(allAttributes(function), /*toVhlo=*/false);
  NamedAttrList own;
  for (const StringRef name : {"arg_attrs", "res_attrs", "sym_visibility"})
    if (const Attribute value = attributes.erase(name))
      own.set(name, value);
  attributes.set(ownAttributes, own.getDictionary(builder.getContext()));
  attributes.set("sym_name", builder.getStringAttr(stringIn(attributes.get("sym_name"))));
  attributes.set("function_type", TypeAttr::get(type));
  if (stringIn(own.get("sym_visibility")) == "private")
    attributes.set("sym_visibility", builder.getStringAttr("private"));
  recreate(function, "func.func", attributes);
  return absl::OkStatus();
}

void lowerFunction(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  NamedAttrList attributes = convertMarks(function->getAttrDictionary(), /*toVhlo=*/true);
  attributes.set("sym_name", vhloString(function.getSymNameAttr()));
  attributes.set("sym_visibility",
                 vhloString(StringAttr::get(context, function.isPrivate() ? "private" : "")));
  attributes.set("arg_attrs", vhloAttr(context, "array_v1<[]>"));
  attributes.set("res_attrs", vhloAttr(context, "array_v1<[]>"));
  if (auto own = dyn_cast_if_present<DictionaryAttr>(attributes.erase(ownAttributes)))
    for (const NamedAttribute named : own)
      attributes.set(named.getName(), named.getValue());
  const auto list = [](ArrayRef<Type> types) {
    return types.empty() ? "()" : text("{0}", llvm::iterator_range(types));
  };
  attributes.set("function_type", vhloAttr(context, text("type_v1<!vhlo.func_v1<({0}) -> {1}>>",
                                                         list(function.getArgumentTypes()),
                                                         list(function.getResultTypes()))));
  recreate(function, vhloFunction, attributes);
}

} // namespace

absl::Status raiseVhloFunctions(ModuleOp module) {
  bool isRaised = false;
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (op.getName().getStringRef() == vhloFunction) {
      TAC_RETURN_IF_ERROR(raiseFunction(&op));
      isRaised = true;
    }
  if (!isRaised)
    return absl::OkStatus();
  MLIRContext *context = module.getContext();
  module->setAttr(raisedMark, UnitAttr::get(context));
  module.walk([&](Operation *op) {
    if (op->getName().getStringRef() != vhloCall)
      return;
    NamedAttrList attributes = convertMarks(allAttributes(op), /*toVhlo=*/false);
    attributes.set("callee", FlatSymbolRefAttr::get(context, stringIn(attributes.get("callee"))));
    recreate(op, "func.call", attributes);
  });
  const ErrorCapture errors(context);
  return failed(verify(module)) ? errors.status() : absl::OkStatus();
}

OwningOpRef<ModuleOp> withVhloFunctions(ModuleOp module) {
  if (!module->hasAttr(raisedMark))
    return nullptr;
  OwningOpRef<ModuleOp> copy = module.clone();
  (*copy)->removeAttr(raisedMark);
  copy->walk([](Operation *op) {
    if (auto function = dyn_cast<func::FuncOp>(op)) {
      lowerFunction(function);
    } else if (auto call = dyn_cast<func::CallOp>(op)) {
      NamedAttrList attributes = convertMarks(op->getAttrDictionary(), /*toVhlo=*/true);
      attributes.set("callee", vhloString(call.getCalleeAttr().getAttr()));
      recreate(op, vhloCall, attributes);
    } else if (isa<func::ReturnOp>(op)) {
      recreate(op, vhloReturn, {});
    } else {
      op->setDiscardableAttrs(convertMarks(op->getRawDictionaryAttrs(), /*toVhlo=*/true)
                                  .getDictionary(op->getContext()));
    }
  });
  return copy;
}

} // namespace tac::foreign
