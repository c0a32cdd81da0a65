#include "dialect/diagnostics.h"
#include "formats/mlir/bytecode.h"
#include "formats/mlir/ir_elements.h"
#include "support/text.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/AttrTypeSubElements.h>
#include <mlir/IR/BuiltinTypes.h>

using namespace mlir;

namespace tac {
namespace {

using EmitError = function_ref<InFlightDiagnostic()>;

/// `parameters` are those that the kind has between its expressed type and its storage range.
template <typename Kind, typename... Parameters>
LogicalResult verifyQuantized(EmitError error, Kind type, Parameters... parameters) {
  return Kind::verifyInvariants(error, type.getFlags(), type.getStorageType(),
                                type.getExpressedType(), parameters..., type.getStorageTypeMin(),
                                type.getStorageTypeMax());
}

LogicalResult verifyType(EmitError error, Type any) {
  return llvm::TypeSwitch<Type, LogicalResult>(any)
      .Case([&](IntegerType t) {
        return IntegerType::verify(error, t.getWidth(), t.getSignedness());
      })
      .Case<ComplexType, UnrankedTensorType>(
          [&](auto t) { return decltype(t)::verify(error, t.getElementType()); })
      .Case([&](RankedTensorType t) {
        return RankedTensorType::verify(error, t.getShape(), t.getElementType(), t.getEncoding());
      })
      .Case([&](VectorType t) {
        return VectorType::verify(error, t.getShape(), t.getElementType(), t.getScalableDims());
      })
      .Case([&](MemRefType t) {
        return MemRefType::verify(error, t.getShape(), t.getElementType(), t.getLayout(),
                                  t.getMemorySpace());
      })
      .Case([&](quant::AnyQuantizedType t) { return verifyQuantized(error, t); })
      .Case([&](quant::UniformQuantizedType t) {
        return verifyQuantized(error, t, t.getScale(), t.getZeroPoint());
      })
      .Case([&](quant::UniformQuantizedPerAxisType t) {
        return verifyQuantized(error, t, t.getScales(), t.getZeroPoints(),
                               t.getQuantizedDimension());
      })
      .Case([&](quant::UniformQuantizedSubChannelType t) {
        return verifyQuantized(error, t, t.getScales(), t.getZeroPoints(),
                               t.getQuantizedDimensions(), t.getBlockSizes());
      })
      .Case([&](quant::CalibratedQuantizedType t) {
        return quant::CalibratedQuantizedType::verifyInvariants(error, t.getExpressedType(),
                                                                t.getMin(), t.getMax());
      })
      .Default(success());
}

LogicalResult verifyElements(EmitError error, DenseElementsAttr elements) {
  const ShapedType type = elements.getType();
  if (!type.hasStaticShape())
    return error() << "a constant has no static shape";
  if (isa<DenseStringElementsAttr>(elements))
    return success();
  if (const Type element = type.getElementType();
      !element.isIntOrIndexOrFloat() && !isa<ComplexType>(element))
    return error() << "a constant's elements are not numbers";
  // Without the first test, a product of dimensions could wrap around to the size of the data.
  double count = 1;
  for (const int64_t size : type.getShape())
    count *= static_cast<double>(size);
  bool isSplat = false;
  if ((!elements.isSplat() && count > 8.0 * static_cast<double>(elements.getRawData().size())) ||
      !DenseElementsAttr::isValidRawBuffer(type, elements.getRawData(), isSplat))
    return error() << "a constant's data does not fit its type";
  return success();
}

LogicalResult verifyAttribute(EmitError error, Attribute any) {
  return llvm::TypeSwitch<Attribute, LogicalResult>(any)
      .Case<IntegerAttr, FloatAttr>(
          [&](auto a) { return decltype(a)::verify(error, a.getType(), a.getValue()); })
      .Case([&](DenseArrayAttr a) {
        return DenseArrayAttr::verify(error, a.getElementType(), a.getSize(), a.getRawData());
      })
      .Case([&](DenseElementsAttr a) { return verifyElements(error, a); })
      .Case([&](SparseElementsAttr a) {
        return SparseElementsAttr::verify(error, a.getType(), a.getIndices(), a.getValues());
      })
      .Case([&](DictionaryAttr a) -> LogicalResult {
        StringRef previous;
        for (const NamedAttribute named : a)
          if (std::exchange(previous, named.getName().getValue()) == named.getName().getValue())
            return error() << "an attribute's name is empty or repeated";
        return success();
      })
      .Default(success());
}

} // namespace

absl::Status verifyAttributesAndTypes(Operation *root) {
  const ErrorCapture errors(root->getContext());
  const auto error = [&] { return emitError(UnknownLoc::get(root->getContext())); };
  // The walker visits each element once, after its parts.
  AttrTypeWalker walker;
  walker.addWalk([&](Type type) { return WalkResult(verifyType(error, type)); });
  walker.addWalk([&](Attribute attribute) {
    // MLIR does not count the type of a dense constant among its parts.
    if (auto typed = dyn_cast<TypedAttr>(attribute);
        typed && walker.walk(typed.getType()).wasInterrupted())
      return WalkResult::interrupt();
    return WalkResult(verifyAttribute(error, attribute));
  });
  absl::Status status;
  root->walk([&](Operation *op) {
    forEachAttributeAndType(op, [&](auto element) {
      if (status.ok() && walker.walk(element).wasInterrupted())
        status =
            at("the bytecode is corrupt: " + quote(op->getName().getStringRef()), errors.status());
    });
  });
  return status;
}

} // namespace tac
