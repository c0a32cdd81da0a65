#include "partitioner/rewrites/replacement.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

constexpr llvm::StringLiteral trialMark = "tac.trial";
constexpr llvm::StringLiteral trialResource = "tac_trial";

/// Whether the module is a trial, and the constant too large for any rule to read.
bool needsNoData(Operation *op, RankedTensorType type) {
  constexpr int64_t longestList = 4096;
  return type.getNumElements() > longestList && op->getParentOfType<ModuleOp>()->hasAttr(trialMark);
}

/// The op for a constant in the dialect of `neighbour`.
std::string literalName(Operation *neighbour, bool isQuantized) {
  const StringRef dialect = neighbour->getName().getDialectNamespace();
  if (dialect == "tf")
    return infoOf(OpKind::TfConst).name.str();
  if (dialect == "stablehlo" || dialect == "mhlo")
    return dialect.str() + ".constant";
  return infoOf(isQuantized ? OpKind::QConst : OpKind::Const).name.str();
}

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
  // LiteRT would run such an op on every call. Other dialects' converters fold it.
  hasFailed |= yieldsConstant && !state.operands.empty() && state.name.isRegistered() &&
               state.name.getStringRef() != infoOf(OpKind::Dequantize).name;
  builder.setInsertionPoint(yieldsConstant && !ops.empty() ? ops.front() : next);
  Operation *op = builder.create(state);
  if (yieldsConstant)
    constants.push_back(op);
  else
    ops.push_back(op);
  for (const OpResult result : op->getResults())
    name(result, isLiteral(op) ? "constant" : opType(op));
  return op->getResult(0);
}

Value Replacement::literal(ElementsAttr data, Type type) {
  for (Operation *known : constants)
    if (known->getAttr("value") == data && known->getResult(0).getType() == type)
      return known->getResult(0);
  const bool isQuantized = isa<quant::QuantizedType>(getElementTypeOrSelf(type));
  OperationState state(original->getLoc(), literalName(original, isQuantized), {}, type);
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

Value Replacement::constant(RankedTensorType type, function_ref<std::optional<Array>()> compute) {
  const bool fits = holdsNumbers(type) && type.getNumElements() <= Array::mostElements;
  ElementsAttr data;
  if (fits && !hasFailed && !needsNoData(original, type))
    if (const std::optional<Array> array = compute())
      data = encode(*array, type);
  if (data)
    return literal(data, type);
  hasFailed |= !fits || !needsNoData(original, type);
  auto &resources = DenseResourceElementsHandle::getManagerInterface(type.getContext());
  return literal(
      DenseResourceElementsAttr::get(storedTypeOf(type), resources.insert(trialResource)), type);
}

Value Replacement::derived(Value source, RankedTensorType type,
                           function_ref<std::optional<Array>()> compute) {
  // A trial has to fail where the real computation would.
  const ElementsAttr data = literalData(source);
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(data);
  const bool isElided = resource && !resource.getRawHandle().getBlob() &&
                        !resource.getRawHandle().getKey().starts_with(trialResource);
  hasFailed |= !data || isElided || hasHiddenScales(source) ||
               elementCount(source) > Array::mostElements ||
               (getElementTypeOrSelf(source).isInteger(64) && !storedArray(source));
  return constant(type, compute);
}

Value Replacement::constant(const Array &array, Type element) {
  return constant(RankedTensorType::get(array.shape, element), [&] { return array; });
}

Value Replacement::rearranged(Value value, ArrayRef<int64_t> shape,
                              function_ref<Array(const Array &)> move) {
  if (Operation *source = value.getDefiningOp(); isOp(source, OpKind::Dequantize))
    return op(OpKind::Dequantize, rearranged(source->getOperand(0), shape, move),
              withShape(value, shape));
  hasFailed |= isQuantized(value) && !isa<quant::UniformQuantizedType>(getElementTypeOrSelf(value));
  return derived(value, withShape(value, shape), [&] {
    const std::optional<Array> stored = storedArray(value);
    return stored ? std::optional(move(*stored)) : std::nullopt;
  });
}

Value Replacement::op(OpKind kind, ValueRange operands, Type result,
                      ArrayRef<NamedAttribute> attributes) {
  return op(infoOf(kind).name, operands, result, attributes);
}

Value Replacement::op(StringRef name, ValueRange operands, TypeRange results,
                      ArrayRef<NamedAttribute> attributes) {
  OperationState state(original->getLoc(), name, operands, results, attributes);
  return create(state);
}

Value Replacement::recreate(ValueRange operands, TypeRange results,
                            ArrayRef<NamedAttribute> changes) {
  NamedAttrList attributes(original->getAttrDictionary());
  attributes.erase(attr::resultInfos);
  attributes.erase(attr::operatorInfo);
  const DictionaryAttr options = storedOptions(original);
  if (options && getElementTypeOrSelf(results[0]) == getElementTypeOrSelf(original->getResult(0)))
    attributes.set(attr::operatorInfo, options);
  if (attributes.get("qtype"))
    attributes.set("qtype", TypeAttr::get(results[0]));
  for (const NamedAttribute change : changes)
    attributes.set(change.getName(), change.getValue());
  OperationState state(original->getLoc(), original->getName(), operands, results,
                       attributes.getAttrs());
  IRMapping copies;
  for (Region &region : original->getRegions())
    region.cloneInto(state.addRegion(), copies);
  return create(state);
}

Value Replacement::reshapeLiteral(Value value, ArrayRef<int64_t> shape) {
  const ElementsAttr data = literalData(value);
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(getElementTypeOrSelf(value));
  const bool keepsScales = !perAxis || (perAxis.getQuantizedDimension() == 0 && !shape.empty() &&
                                        shape.front() == shapeOf(value).front());
  if (!data || !keepsScales || hasHiddenScales(value) || ShapedType::isDynamicShape(shape) ||
      ShapedType::getNumElements(shape) != data.getNumElements()) {
    hasFailed = true;
    return reshapeOp(value, shape);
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

NamedAttribute Replacement::flag(StringRef name, bool value) {
  return {name, builder.getBoolAttr(value)};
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

std::vector<Operation *> Replacement::release() {
  std::vector<Operation *> all(constants.begin(), constants.end());
  constants.clear();
  llvm::append_range(all, std::exchange(ops, {}));
  return all;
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
    passOnIdentity(old, cast<OpResult>(result));
    old.replaceAllUsesWith(result);
  }
  std::vector<Operation *> made = keep();
  eraseWithConstants(original);
  return made;
}

void markAsTrial(ModuleOp module) {
  module->setAttr(trialMark, UnitAttr::get(module.getContext()));
}

void passOnIdentity(Value old, OpResult now) {
  now.getOwner()->setLoc(old.getLoc());
  if (const DictionaryAttr info = tensorInfo(old))
    setTensorInfo(now, info);
  else if (now.getOwner()->getNumResults() == 1)
    now.getOwner()->removeDiscardableAttr(attr::resultInfos);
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
