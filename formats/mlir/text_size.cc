#include "formats/mlir/text_size.h"

#include "dialect/tfl_dialect.h"
#include "formats/mlir/ir_elements.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>

using namespace mlir;

namespace tac {
namespace {

/// The text may take this many bytes, and `mostGrowth` more for each byte of the module.
constexpr double freeBytes = 1 << 30;
constexpr double mostGrowth = 8;
constexpr double bytesOfAnOp = 128;

/// Without the attributes and types within it. Resources are printed once, and do not count.
size_t ownBytes(Attribute any) {
  return llvm::TypeSwitch<Attribute, size_t>(any)
      .Case([](StringAttr a) { return a.size(); })
      .Case([](tfl::ConstBytesAttr a) { return a.getValue().size(); })
      .Case([](OpaqueAttr a) { return a.getAttrData().size(); })
      .Case<DenseArrayAttr, DenseIntOrFPElementsAttr>([](auto a) { return a.getRawData().size(); })
      .Case([](DenseStringElementsAttr a) {
        return llvm::sum_of(llvm::map_range(a.getRawStringData(), std::mem_fn(&StringRef::size)));
      })
      .Case([](tfl::DimensionMetadataAttr a) {
        return a.getSegments().size() + a.getIndices().size();
      })
      .Default(size_t{0});
}

size_t ownBytes(Type any) {
  return llvm::TypeSwitch<Type, size_t>(any)
      .Case([](OpaqueType t) { return t.getTypeData().size(); })
      .Case([](RankedTensorType t) { return t.getShape().size(); })
      .Case([](quant::UniformQuantizedPerAxisType t) { return t.getScales().size(); })
      .Default(size_t{0});
}

class TextGauge {
public:
  /// About how many bytes one use takes.
  template <typename Element>
  double printedBytes(Element element) {
    // Locations are printed once, as aliases.
    if constexpr (std::is_same_v<Element, Attribute>)
      if (isa<LocationAttr>(element))
        return 0;
    if (const auto known = sizes.find(element.getAsOpaquePointer()); known != sizes.end())
      return known->second;
    auto size = static_cast<double>(ownBytes(element) + 4);
    storedBytes += size;
    const auto addPart = [&](auto part) { size += printedBytes(part); };
    element.walkImmediateSubElements(addPart, addPart);
    return sizes[element.getAsOpaquePointer()] = size;
  }

  double storedBytes = 0;

private:
  DenseMap<const void *, double> sizes;
};

} // namespace

absl::Status checkTextSize(Operation *root) {
  TextGauge gauge;
  double printed = 0;
  root->walk([&](Operation *op) {
    gauge.storedBytes += bytesOfAnOp;
    printed += static_cast<double>(op->getName().getStringRef().size());
    forEachAttributeAndType(op, [&](auto element) { printed += gauge.printedBytes(element); });
    for (const Type type : op->getOperandTypes())
      printed += gauge.printedBytes(type);
  });
  if (printed <= freeBytes + (mostGrowth * gauge.storedBytes))
    return absl::OkStatus();
  return absl::ResourceExhaustedError(
      text("as text, the module would repeat its attributes and types in over {0:F0} bytes, and "
           "the limit is 1 GiB more than {1:F0} times its size; write .mlirbc instead",
           printed, mostGrowth));
}

} // namespace tac
