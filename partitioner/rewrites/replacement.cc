#include "partitioner/rewrites/replacement.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

constexpr StringRef dequantizeOp = "tfl.dequantize";

/// What a file said of an op's options beyond its attributes. Its version no longer holds.
DictionaryAttr storedOptions(Operation *op) {
  NamedAttrList kept;
  for (const StringRef key : {"options", "options_table"})
    if (const Attribute value = entry(op->getAttrOfType<DictionaryAttr>(attr::operatorInfo), key))
      kept.append(key, value);
  return kept.empty() ? nullptr : kept.getDictionary(op->getContext());
}

} // namespace

Replacement::~Replacement() {
  for (Operation *op : llvm::reverse(ops))
    op->erase();
  for (Operation *constant : llvm::reverse(constants))
    constant->erase();
}

void Replacement::name(OpResult result, StringRef type) {
  const Value namesake = original->getNumResults() > 0 ? original->getResult(0) : Value();
  const StringRef stem = namesake ? tensorName(namesake) : "";
  const StringAttr own = builder.getStringAttr(
      names.claim((stem.empty() ? opType(original) : stem.str()) + "/" + type.str()));
  result.getOwner()->setLoc(NameLoc::get(own, original->getLoc()));
  // Only a name in the info follows a tensor out of its partition.
  if (namesake && tensorInfo(namesake) && !isStoredConstant(result))
    setTensorInfo(result, withEntry(nullptr, "name", own));
}

Value Replacement::create(OperationState &state) {
  const bool yieldsConstant = llvm::all_of(state.operands, isStoredConstant);
  hasFailed |=
      yieldsConstant && !state.operands.empty() && state.name.getStringRef() != dequantizeOp;
  builder.setInsertionPoint(yieldsConstant && !ops.empty() ? ops.front() : next);
  Operation *op = builder.create(state);
  if (yieldsConstant)
    constants.push_back(op);
  else
    ops.push_back(op);
  name(op->getResult(0), isLiteral(op) ? "constant" : opType(op));
  return op->getResult(0);
}

Value Replacement::literal(ElementsAttr data, Type type) {
  for (Operation *known : constants)
    if (known->getAttr("value") == data && known->getResult(0).getType() == type)
      return known->getResult(0);
  const bool isQuantized = isa<quant::QuantizedType>(getElementTypeOrSelf(type));
  OperationState state(original->getLoc(), isQuantized ? "tfl.pseudo_qconst" : "tfl.pseudo_const",
                       {}, type);
  state.addAttribute("value", data);
  if (isQuantized)
    state.addAttribute("qtype", TypeAttr::get(type));
  return create(state);
}

Value Replacement::integers(ArrayRef<int64_t> values, ArrayRef<int64_t> shape) {
  hasFailed |= !llvm::all_of(values, llvm::isInt<32>);
  const auto count = static_cast<int64_t>(values.size());
  const auto type = RankedTensorType::get(shape.empty() ? count : shape, builder.getI32Type());
  return literal(DenseElementsAttr::get(type, ArrayRef(llvm::to_vector_of<int32_t>(values))), type);
}

Value Replacement::floats(ArrayRef<float> values, ArrayRef<int64_t> shape) {
  const auto type = RankedTensorType::get(shape, builder.getF32Type());
  return literal(DenseElementsAttr::get(type, values), type);
}

Value Replacement::scalar(float value) {
  builder.getContext()->loadDialect<arith::ArithDialect>();
  const auto type = RankedTensorType::get({}, builder.getF32Type());
  OperationState state(original->getLoc(), arith::ConstantOp::getOperationName(), {}, type);
  state.addAttribute("value", DenseElementsAttr::get(type, value));
  return create(state);
}

Value Replacement::op(StringRef type, ValueRange operands, Type result,
                      ArrayRef<NamedAttribute> attributes) {
  OperationState state(original->getLoc(), "tfl." + type.str(), operands, result, attributes);
  return create(state);
}

Value Replacement::again(ValueRange operands, Type result, ArrayRef<NamedAttribute> changes) {
  NamedAttrList attributes(original->getAttrDictionary());
  attributes.erase(attr::resultInfos);
  attributes.erase(attr::operatorInfo);
  const DictionaryAttr options = storedOptions(original);
  if (options && getElementTypeOrSelf(result) == getElementTypeOrSelf(original->getResult(0)))
    attributes.set(attr::operatorInfo, options);
  if (attributes.get("qtype"))
    attributes.set("qtype", TypeAttr::get(result));
  for (const NamedAttribute change : changes)
    attributes.set(change.getName(), change.getValue());
  return op(opType(original), operands, result, attributes.getAttrs());
}

Value Replacement::reshapeLiteral(Value value, ArrayRef<int64_t> shape) {
  const ElementsAttr data = literalData(value);
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(getElementTypeOrSelf(value));
  const bool keepsScales = !perAxis || (perAxis.getQuantizedDimension() == 0 && !shape.empty() &&
                                        shape.front() == shapeOf(value).front());
  if (!data || !keepsScales || hasHiddenScales(value) || ShapedType::isDynamicShape(shape) ||
      ShapedType::getNumElements(shape) != data.getNumElements()) {
    hasFailed = true;
    return value;
  }
  const ShapedType stored = data.getShapedType().clone(shape);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(data))
    return literal(DenseResourceElementsAttr::get(stored, resource.getRawHandle()),
                   withShape(value, shape));
  return literal(cast<DenseElementsAttr>(data).reshape(stored), withShape(value, shape));
}

Value Replacement::reshape(Value value, ArrayRef<int64_t> shape) {
  if (shapeOf(value) == shape)
    return value;
  if (!isStoredConstant(value))
    return reshapeOp(value, shape);
  if (Operation *source = value.getDefiningOp(); isNamed(source, dequantizeOp))
    return op("dequantize", reshapeLiteral(source->getOperand(0), shape), withShape(value, shape));
  return reshapeLiteral(value, shape);
}

Value Replacement::reshapeOp(Value value, ArrayRef<int64_t> shape) {
  Shape sizes(shape);
  std::ranges::replace(sizes, ShapedType::kDynamic, -1);
  hasFailed |= llvm::count(sizes, -1) > 1;
  if (isStatic(value) && !ShapedType::isDynamicShape(shape))
    hasFailed |= ShapedType::getNumElements(shape) != ShapedType::getNumElements(shapeOf(value));
  return op("reshape", {value, integers(sizes)}, withShape(value, shape));
}

NamedAttribute Replacement::integer(StringRef name, int64_t value) {
  return {name, builder.getI32IntegerAttr(static_cast<int32_t>(value))};
}

NamedAttribute Replacement::word(StringRef name, StringRef value) {
  return {name, builder.getStringAttr(value)};
}

std::vector<Operation *> Replacement::keep() {
  for (Operation *constant : llvm::reverse(constants))
    if (constant->use_empty())
      constant->erase();
  constants.clear();
  return std::exchange(ops, {});
}

std::vector<Operation *> Replacement::commit(ArrayRef<Value> results) {
  const auto fits = [&](Value old, Value result) {
    return result ? result.getType() == old.getType() &&
                        llvm::is_contained(ops, result.getDefiningOp())
                  : old.use_empty();
  };
  if (hasFailed || ops.empty() || !llvm::equal(original->getResults(), results, fits))
    return {};
  for (auto [old, result] : llvm::zip(original->getResults(), results)) {
    if (!result)
      continue;
    // Users and signatures know the tensor by its name and number.
    result.getDefiningOp()->setLoc(original->getLoc());
    result.getDefiningOp()->removeDiscardableAttr(attr::resultInfos);
    if (const DictionaryAttr info = tensorInfo(old))
      setTensorInfo(cast<OpResult>(result), info);
    old.replaceAllUsesWith(result);
  }
  std::vector<Operation *> made = keep();
  eraseWithConstants(original);
  return made;
}

void eraseWithConstants(Operation *op) {
  llvm::SmallSetVector<Operation *, 4> constants;
  for (const Value operand : op->getOperands())
    if (isStoredConstant(operand))
      constants.insert(operand.getDefiningOp());
  op->erase();
  // One of them may be the operand of another, which must then be the one to erase it.
  constants.remove_if([](Operation *constant) { return !constant->use_empty(); });
  llvm::for_each(constants, eraseWithConstants);
}

} // namespace tac
