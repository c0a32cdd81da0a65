#include "dialect/foreign/dialects.h"

#include "dialect/diagnostics.h"
#include "dialect/foreign/region_syntax.h"
#include "dialect/foreign/short_syntax.h"
#include "dialect/op_semantics.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/DialectImplementation.h>

using namespace mlir;

namespace tac::foreign {
namespace {

/// `onnx` and `tf` have no short syntax. They are listed because MLIR does not resolve a callee
/// from inside an op that has one region and belongs to a dialect that is not loaded.
constexpr auto namespaces =
    std::to_array<StringLiteral>({"chlo", "mhlo", "onnx", "sdy", "shape", "stablehlo", "tensor",
                                  "tf", "tf_device", "tf_executor", "vhlo"});

ParseResult parseOrAdvise(OpAsmParser &parser, OperationState &state) {
  if (succeeded(parseShortForm(parser, state)))
    return success();
  return parser.emitError(parser.getNameLoc(), "cannot be read; ") << genericFormAdvice;
}

template <size_t Index>
class OpaqueDialect : public Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OpaqueDialect)

  explicit OpaqueDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<OpaqueDialect>()) {
    allowUnknownOperations();
    allowUnknownTypes();
  }

  static constexpr StringLiteral getDialectNamespace() { return namespaces[Index]; }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec(), type ? type : NoneType::get(getContext()));
  }

  std::optional<ParseOpHook> getParseOperationHook(StringRef /*name*/) const override {
    return ParseOpHook(parseOrAdvise);
  }

  llvm::unique_function<void(Operation *, OpAsmPrinter &)>
  getOperationPrinter(Operation *op) const override {
    return hasShortConstantForm(op) ? printConstant : executorPrinterOf(op);
  }
};

absl::Status checkBlock(Block &block) {
  if (!block.mightHaveTerminator() || block.back().getNumResults() != 0 ||
      block.back().getNumRegions() != 0)
    return invalidOp(block.getParentOp(), "{0} has a region that ends in no terminator");
  for (Operation &op : block) {
    bool isOrdered = true;
    forEachInput(&op, [&](Value input) {
      Operation *producer = input.getDefiningOp();
      isOrdered &= !producer || producer->getBlock() != &block || producer->isBeforeInBlock(&op);
    });
    if (!isOrdered)
      return invalidOp(&op, "{0} uses a value before it is defined");
  }
  return absl::OkStatus();
}

} // namespace

void registerDialects(DialectRegistry &registry) {
  [&]<size_t... Index>(std::index_sequence<Index...>) {
    registry.insert<OpaqueDialect<Index>...>();
  }(std::make_index_sequence<namespaces.size()>());
}

NamedAttrList allAttributes(Operation *op) {
  NamedAttrList attributes(op->getRawDictionaryAttrs());
  if (auto properties = dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute()))
    for (const NamedAttribute named : properties)
      attributes.set(named.getName(), named.getValue());
  return attributes;
}

void moveProperties(ModuleOp module) {
  module.walk([](Operation *op) {
    if (op->isRegistered() || !isa_and_present<DictionaryAttr>(op->getPropertiesAsAttribute()))
      return;
    const DictionaryAttr attributes = allAttributes(op).getDictionary(op->getContext());
    *op->getPropertiesStorage().as<Attribute *>() = nullptr;
    op->setDiscardableAttrs(attributes);
  });
}

absl::Status checkRegions(ModuleOp module) {
  absl::Status status;
  module.walk([&](Block *block) {
    Operation *parent = block->getParentOp();
    // MLIR takes any op that it does not know for a terminator.
    if (isa<func::FuncOp>(parent) ? !block->empty() && !block->back().isRegistered()
                                  : !parent->isRegistered() && isControlFlow(parent))
      status.Update(checkBlock(*block));
  });
  return status;
}

} // namespace tac::foreign
