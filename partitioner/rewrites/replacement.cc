#include "partitioner/rewrites/replacement.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

/// The options that the op's file had beyond its attributes. The version is left out, because it
/// may not hold for the new op.
DictionaryAttr storedOptions(Operation *op) {
  NamedAttrList kept;
  for (const StringRef key : {operator_field::options.key, operator_field::optionsTable.key})
    if (const Attribute value = entry(operatorInfo(op), key))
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
  // A location is lost when the tensor becomes a partition's result, so the info has the name too.
  if (namesake && tensorInfo(namesake) && !isStoredConstant(result))
    setTensorInfo(result, withEntry(nullptr, tensor_field::name, own));
}

Value Replacement::create(OperationState &state) {
  const bool yieldsConstant = llvm::all_of(state.operands, isStoredConstant);
  hasFailed |= yieldsConstant && !state.operands.empty() &&
               state.name.getStringRef() != infoOf(OpKind::Dequantize).name;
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
  OperationState state(original->getLoc(),
                       infoOf(isQuantized ? OpKind::QConst : OpKind::Const).name, {}, type);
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

Value Replacement::op(OpKind kind, ValueRange operands, Type result,
                      ArrayRef<NamedAttribute> attributes) {
  OperationState state(original->getLoc(), infoOf(kind).name, operands, result, attributes);
  return create(state);
}

Value Replacement::recreate(ValueRange operands, Type result, ArrayRef<NamedAttribute> changes) {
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
  return op(infoOf(original).kind, operands, result, attributes.getAttrs());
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
  if (Operation *source = value.getDefiningOp(); isOp(source, OpKind::Dequantize))
    return op(OpKind::Dequantize, reshapeLiteral(source->getOperand(0), shape),
              withShape(value, shape));
  return reshapeLiteral(value, shape);
}

Value Replacement::reshapeOp(Value value, ArrayRef<int64_t> shape) {
  Shape sizes(shape);
  std::ranges::replace(sizes, ShapedType::kDynamic, -1);
  hasFailed |= llvm::count(sizes, -1) > 1;
  if (isStatic(value) && !ShapedType::isDynamicShape(shape))
    hasFailed |= ShapedType::getNumElements(shape) != ShapedType::getNumElements(shapeOf(value));
  return op(OpKind::Reshape, {value, integers(sizes)}, withShape(value, shape));
}

NamedAttribute Replacement::integer(StringRef name, int64_t value) {
  return {name, builder.getI32IntegerAttr(static_cast<int32_t>(value))};
}

NamedAttribute Replacement::string(StringRef name, StringRef value) {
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
  // A constant that another one still uses is left for the recursive call on that user.
  constants.remove_if([](Operation *constant) { return !constant->use_empty(); });
  llvm::for_each(constants, eraseWithConstants);
}

} // namespace tac
