#include "formats/tflite/operator_options.h"

#include "dialect/attributes.h"
#include "dialect/call_graph.h"
#include "dialect/foreign/dialects.h"
#include "dialect/op_semantics.h"
#include "dialect/tfl_dialect.h"
#include "formats/tflite/fields.h"
#include "formats/tflite/flexbuffer_attrs.h"
#include "formats/tflite/table_attrs.h"
#include "support/text.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::tflite {
namespace {

constexpr StringRef noTable = "NONE";

/// How a field differs from an attribute of the same name and value.
struct Mapping {
  enum class Kind : std::uint8_t {
    Plain,
    Subgraph,
    /// A subgraph named by a string, not a symbol.
    SubgraphName,
    ElementType,
    /// Left out where it is the element type of the last result.
    ResultType,
    Integers,
    Floats,
    PadMode,
    LstmKernel,
    Flexbuffer,
  };
  Kind kind = Kind::Plain;
  StringRef attribute;
};

Mapping mappingOf(const reflection::Field &field) {
  using enum Mapping::Kind;
  static const llvm::StringMap<Mapping> special = {
      {"body_subgraph_index", {Subgraph, "body"}},
      {"branch_subgraph_indices", {Subgraph, "branches"}},
      {"called_computations", {Subgraph}},
      {"comparator_subgraph_index", {Subgraph, "comparator"}},
      {"cond_subgraph_index", {Subgraph, "cond"}},
      {"decomposition_subgraph_index", {Subgraph, "decomposition"}},
      {"else_subgraph_index", {Subgraph, "else_branch"}},
      {"then_subgraph_index", {Subgraph, "then_branch"}},
      {"update_computation_subgraph_index", {Subgraph, "update_computation"}},
      {"init_subgraph_index", {SubgraphName, "session_init_function"}},
      {"key_dtype", {ElementType}},
      {"value_dtype", {ElementType}},
      {"idx_out_type", {ResultType}},
      {"out_type", {ResultType}},
      {"output_type", {ResultType}},
      {"squeeze_dims", {Integers}},
      {"boundaries", {Floats}},
      {"mode", {PadMode}},
      {"kernel_type", {LstmKernel}},
      {"composite_attributes", {Flexbuffer}}};
  const StringRef name = view(field.name());
  Mapping mapping = special.lookup(name);
  if (mapping.attribute.empty())
    mapping.attribute = name;
  return mapping;
}

bool hasAttribute(OperationName op, StringRef name) {
  if (!op.isRegistered())
    return name != "composite_attributes_format";
  return llvm::any_of(op.getAttributeNames(),
                      [&](StringAttr own) { return own.getValue() == name; });
}

class OptionsReader {
public:
  OptionsReader(ArrayRef<StringAttr> functions, OperationState &state)
      : builder(state.getContext()), functions(functions), state(state) {}

  /// `table` may be null. Returns the fields for which the op has no attribute.
  absl::StatusOr<DictionaryAttr> read(const flatbuffers::Table *table,
                                      const reflection::Object &object) {
    NamedAttrList rest;
    for (const reflection::Field *field : *object.fields()) {
      const Mapping mapping = mappingOf(*field);
      const bool isAttribute =
          mapping.kind == Mapping::Kind::Subgraph || hasAttribute(state.name, mapping.attribute);
      // A dictionary cannot hold all that a FlexBuffer can, so the bytes are kept beside it.
      if (isSet(table, *field) && (!isAttribute || mapping.kind == Mapping::Kind::Flexbuffer))
        rest.append(view(field->name()), readField(builder, table, *field));
      if (!isAttribute)
        continue;
      const absl::StatusOr<Attribute> value = convert(mapping.kind, table, *field);
      TAC_RETURN_IF_ERROR(at(view(field->name()), value.status()));
      if (*value)
        state.addAttribute(mapping.attribute, *value);
    }
    return rest.getDictionary(builder.getContext());
  }

private:
  absl::StatusOr<Attribute> symbolFor(int64_t index) const {
    if (index < 0 || std::cmp_greater_equal(index, functions.size()))
      return invalid("refers to subgraph {0}, but there are {1}", index, functions.size());
    return FlatSymbolRefAttr::get(functions[index]);
  }

  absl::StatusOr<Attribute> symbolsFor(Attribute indices) {
    if (const auto index = integerOf(indices))
      return symbolFor(*index);
    SmallVector<Attribute> symbols;
    for (const int32_t index : cast<DenseI32ArrayAttr>(indices).asArrayRef()) {
      TAC_ASSIGN_OR_RETURN(symbols.emplace_back(), symbolFor(index));
    }
    return builder.getArrayAttr(symbols);
  }

  template <typename AttrT, typename Enum>
  absl::StatusOr<Attribute> enumAttr(Attribute name) const {
    if (const std::optional<Enum> value = tfl::symbolizeEnum<Enum>(stringOf(name)))
      return AttrT::get(builder.getContext(), *value);
    return invalid("value {0} is newer than this tool's schema", stringOf(name));
  }

  absl::StatusOr<Attribute> typeAttr(const flatbuffers::Table *table,
                                     const reflection::Field &field, bool isDerived) const {
    const Type result = state.types.empty() ? nullptr : getElementTypeOrSelf(state.types.back());
    if (!table && isDerived)
      return Attribute();
    const int64_t code = table ? flatbuffers::GetAnyFieldI(*table, field) : 0;
    const Type type = elementTypeFor(static_cast<wire::TensorType>(code), builder.getContext());
    if (!type)
      return invalid("tensor type {0} is newer than this tool's schema", code);
    return isDerived && type == result ? Attribute() : TypeAttr::get(type);
  }

  absl::StatusOr<Attribute> convert(Mapping::Kind kind, const flatbuffers::Table *table,
                                    const reflection::Field &field) {
    using enum Mapping::Kind;
    const Attribute value = readField(builder, table, field);
    if (!table && (kind == Subgraph || kind == SubgraphName))
      return invalid("the options that name the subgraph are missing");
    switch (kind) {
    case Plain:
      break;
    case Subgraph:
      return symbolsFor(value);
    case SubgraphName: {
      TAC_ASSIGN_OR_RETURN(const Attribute symbol, symbolsFor(value));
      return cast<FlatSymbolRefAttr>(symbol).getAttr();
    }
    case ElementType:
    case ResultType:
      return typeAttr(table, field, kind == ResultType);
    case Integers:
      return builder.getI64ArrayAttr(
          llvm::to_vector_of<int64_t>(cast<DenseI32ArrayAttr>(value).asArrayRef()));
    case Floats:
      return builder.getF32ArrayAttr(cast<DenseF32ArrayAttr>(value).asArrayRef());
    case PadMode:
      return enumAttr<tfl::MirrorPadModeAttr, tfl::MirrorPadMode>(value);
    case LstmKernel:
      return enumAttr<tfl::LstmKernelAttr, tfl::LstmKernel>(value);
    case Flexbuffer:
      return decodeFlexbuffer(cast<tfl::ConstBytesAttr>(value).getValue(), builder.getContext());
    }
    return value;
  }

  Builder builder;
  ArrayRef<StringAttr> functions;
  OperationState &state;
};

class OptionsWriter {
public:
  OptionsWriter(Operation *op, DictionaryAttr info, const llvm::StringMap<int32_t> &subgraphs)
      : builder(op->getContext()), op(op), isImported(info != nullptr),
        rest(entry(info, operator_field::options)), subgraphs(subgraphs) {}

  /// The field's value as `writeTable` takes it; null to leave it out.
  absl::StatusOr<Attribute> valueOf(const reflection::Field &field) {
    using enum Mapping::Kind;
    const Mapping mapping = mappingOf(field);
    const Attribute stored = entry(rest, view(field.name()));
    const Attribute value = op->getAttr(mapping.attribute);
    if (mapping.kind == Subgraph || mapping.kind == SubgraphName)
      return subgraphsOf(mapping.attribute, value, field);
    if (mapping.kind == Flexbuffer && isa_and_present<DictionaryAttr>(value))
      return flexbufferOf(cast<DictionaryAttr>(value), stored);
    if (!value)
      return stored ? stored : impliedValue(mapping);
    if (auto type = dyn_cast<TypeAttr>(value))
      return typeCode(type.getValue());
    if (auto mode = dyn_cast<tfl::MirrorPadModeAttr>(value))
      return builder.getStringAttr(stringifyEnum(mode.getValue()));
    if (auto kernel = dyn_cast<tfl::LstmKernelAttr>(value))
      return builder.getStringAttr(stringifyEnum(kernel.getValue()));
    return value;
  }

private:
  absl::StatusOr<Attribute> typeCode(Type type) {
    if (const auto code = tensorTypeFor(type))
      return builder.getI32IntegerAttr(static_cast<int32_t>(*code));
    return invalid("an attribute holds a type that a .tflite file cannot hold");
  }

  /// The value of a missing attribute, where that is not the schema's default.
  absl::StatusOr<Attribute> impliedValue(const Mapping &mapping) {
    if (mapping.kind == Mapping::Kind::ResultType)
      return typeCode(getElementTypeOrSelf(op->getResults().back()));
    if (isOp(op, OpKind::BasicLstm) && mapping.attribute == "kernel_type")
      return builder.getStringAttr("BASIC");
    if (isOp(op, OpKind::BasicLstm) && mapping.attribute == "fused_activation_function")
      return builder.getStringAttr("TANH");
    // The default asks for power-of-two scales, which quantized types do not promise.
    if (!isImported && mapping.attribute == "pot_scale_int16")
      return builder.getBoolAttr(false);
    return Attribute();
  }

  absl::StatusOr<Attribute> subgraphsOf(StringRef role, Attribute value,
                                        const reflection::Field &field) {
    if (isOp(op, OpKind::While))
      value = forwardingCall(op->getRegion(role == "cond" ? 0 : 1).front()).getCalleeAttr();
    const bool isList = field.type()->base_type() == reflection::Vector;
    SmallVector<int32_t> indices;
    for (const Attribute reference : isList ? elementsOf(value) : ArrayRef(value)) {
      auto symbol = dyn_cast_if_present<FlatSymbolRefAttr>(reference);
      const auto found = subgraphs.find(symbol ? symbol.getValue() : stringOf(reference));
      if (found == subgraphs.end())
        return invalid("'{0}' must name a function of the module that has a body", role);
      indices.push_back(found->second);
    }
    if (isList)
      return builder.getDenseI32ArrayAttr(indices);
    return builder.getI32IntegerAttr(indices[0]);
  }

  absl::StatusOr<Attribute> flexbufferOf(DictionaryAttr attributes, Attribute stored) {
    auto bytes = dyn_cast_if_present<tfl::ConstBytesAttr>(stored);
    if (bytes && decodeFlexbuffer(bytes.getValue(), builder.getContext()) == attributes)
      return bytes;
    if (!bytes && isImported && attributes.empty())
      return Attribute();
    TAC_ASSIGN_OR_RETURN(const std::string encoded, encodeFlexbuffer(attributes));
    return tfl::ConstBytesAttr::get(builder.getContext(), encoded);
  }

  Builder builder;
  Operation *op;
  bool isImported;
  DictionaryAttr rest;
  const llvm::StringMap<int32_t> &subgraphs;
};

} // namespace

absl::Status checkNothingIsDropped(Operation *op, const reflection::Object *table) {
  if (op->getName().getDialectNamespace() != "stablehlo")
    return absl::OkStatus();
  for (const NamedAttribute named : foreign::allAttributes(op)) {
    const StringRef name = named.getName();
    const auto holdsIt = [&](const reflection::Field *field) {
      return mappingOf(*field).attribute == name;
    };
    const bool isOpaque =
        named.getValue().walk([](OpaqueAttr) { return WalkResult::interrupt(); }).wasInterrupted();
    if (!name.contains('.') && (isOpaque || !(table && llvm::any_of(*table->fields(), holdsIt))))
      return invalid("a .tflite file has no field for its attribute {0}", quote(name));
  }
  return absl::OkStatus();
}

absl::Status readOptions(const wire::Operator &op, const reflection::Object *usualTable,
                         ArrayRef<StringAttr> functions, OperationState &state,
                         NamedAttrList &info) {
  static const auto *const fields = tableNamed("Operator")->fields();
  static const reflection::Field &firstUnion = *fields->LookupByKey("builtin_options");
  static const reflection::Field &secondUnion = *fields->LookupByKey("builtin_options_2");
  const reflection::Object *first =
      unionMember(firstUnion, static_cast<uint8_t>(op.builtin_options_type()));
  const reflection::Object *second =
      unionMember(secondUnion, static_cast<uint8_t>(op.builtin_options_2_type()));
  if (first && second)
    return invalid("has two options tables, {0} and {1}", nameOf(*first), nameOf(*second));
  const flatbuffers::Table *table = asTable(first ? op.builtin_options() : op.builtin_options_2());
  const reflection::Object *actual = first ? first : second;
  if (!table)
    actual = nullptr;

  Builder builder(state.getContext());
  DictionaryAttr rest;
  if (usualTable) {
    TAC_ASSIGN_OR_RETURN(
        rest,
        OptionsReader(functions, state).read(actual == usualTable ? table : nullptr, *usualTable));
  }
  if (actual != usualTable) {
    info.append(operator_field::optionsTable,
                builder.getStringAttr(actual ? nameOf(*actual) : noTable));
    rest = actual ? readTable(builder, table, *actual) : nullptr;
  }
  if (rest && !rest.empty())
    info.append(operator_field::options, rest);
  return absl::OkStatus();
}

absl::StatusOr<WrittenOptions> writeOptions(flatbuffers::FlatBufferBuilder &builder, Operation *op,
                                            const reflection::Object *usualTable,
                                            const llvm::StringMap<int32_t> &subgraphs) {
  auto info = operatorInfo(op);
  auto otherTable = entry(info, operator_field::optionsTable);
  const reflection::Object *table = otherTable ? tableNamed(otherTable) : usualTable;
  const std::optional<OptionsSlot> slot = table ? optionsSlotOf(*table) : std::nullopt;
  if (!slot) {
    if (otherTable && otherTable.getValue() != noTable)
      return invalid("{0} is no options table", quote(otherTable));
    return WrittenOptions();
  }

  OptionsWriter options(op, info, subgraphs);
  absl::Status problem;
  const auto source = [&](const reflection::Field &field) -> Attribute {
    const absl::StatusOr<Attribute> value = options.valueOf(field);
    problem.Update(value.status());
    return value.value_or(Attribute());
  };
  TAC_ASSIGN_OR_RETURN(const flatbuffers::uoffset_t offset,
                       otherTable
                           ? writeTable(builder, *table, entry(info, operator_field::options))
                           : writeTable(builder, *table, source));
  TAC_RETURN_IF_ERROR(problem);
  return WrittenOptions{*slot, offset};
}

} // namespace tac::tflite
