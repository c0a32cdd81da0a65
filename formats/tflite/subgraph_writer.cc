#include "formats/tflite/subgraph_writer.h"

#include "dialect/diagnostics.h"
#include "dialect/op_semantics.h"
#include "dialect/op_version.h"
#include "dialect/signatures.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/dispatch_options.h"
#include "formats/tflite/fields.h"
#include "formats/tflite/operator_options.h"
#include "formats/tflite/table_attrs.h"

using namespace mlir;

namespace tac::tflite {
namespace {

using flatbuffers::Offset;
using flatbuffers::uoffset_t;

/// Without tokens, and without the operands that the reader added.
SmallVector<Value> storedOperands(Operation *op) {
  auto operands = llvm::filter_to_vector(op->getOperands(),
                                         [](Value operand) { return !isToken(operand.getType()); });
  const auto stored = static_cast<size_t>(
      integerOf(entry(operatorInfo(op), operator_field::operands)).value_or(-1));
  const auto wasAdded = [&](Value operand) {
    return isAbsent(operand) || (isOp(op, OpKind::Reshape) && !tensorInfo(operand));
  };
  while (operands.size() > stored && wasAdded(operands.back()))
    operands.pop_back();
  return operands;
}

SmallVector<Attribute> intermediatesOf(Operation *op) {
  SmallVector<Attribute> tensors(
      elementsOf(entry(operatorInfo(op), operator_field::intermediates)));
  if (!tensors.empty() || !(isOp(op, OpKind::Lstm) || isOp(op, OpKind::UnidirectionalSequenceLstm)))
    return tensors;
  Builder builder(op->getContext());
  for (const StringRef name : lstmIntermediates)
    if (auto type = op->getAttrOfType<TypeAttr>(name))
      tensors.push_back(
          TensorSpec{.type = type.getValue(),
                     .info = withEntry(nullptr, tensor_field::name, builder.getStringAttr(name))}
              .detached());
  return tensors;
}

DenseMap<Value, StringRef> entryPointNames(func::FuncOp function) {
  DenseMap<Value, StringRef> names;
  for (const auto [value, name] :
       llvm::zip(function.getArguments(), entryNames(function, "inputs")))
    names.try_emplace(value, name);
  for (const auto [value, name] :
       llvm::zip(function.front().back().getOperands(), entryNames(function, "outputs")))
    names.try_emplace(value, name);
  return names;
}

class SubgraphWriter {
public:
  SubgraphWriter(WriteContext &context, func::FuncOp function)
      : context(context), builder(context.builder), function(function), body(function.front()),
        subgraphIndex(context.subgraphs.lookup(function.getName())), info(subgraphInfo(function)),
        tensors(entryPointNames(function)) {}

  absl::StatusOr<Offset<wire::SubGraph>> write() {
    TAC_RETURN_IF_ERROR(collect());
    std::vector<Offset<wire::Operator>> tables;
    std::vector<ControlEdge> &edges = context.controlEdges.emplace_back();
    for (Operation *op : operators) {
      const absl::StatusOr<Offset<wire::Operator>> table = writeOperator(op);
      if (!table.ok())
        return at(payloadOf(op), table.status());
      TAC_RETURN_IF_ERROR(checkFlatbufferSize(builder.GetSize()));
      const auto index = static_cast<int32_t>(tables.size());
      context.positions[op] = {subgraphIndex, index};
      addControlEdges(op, index, edges);
      tables.push_back(*table);
    }
    std::ranges::sort(edges);
    edges.erase(llvm::unique(edges), edges.end());
    TAC_RETURN_IF_ERROR(writeSignatures());
    TAC_ASSIGN_OR_RETURN(const auto tensorTables, tensors.write(builder, context.buffers));

    const auto tensorVector = builder.CreateVector(tensorTables);
    const auto inputs = indicesOf(body.getArguments());
    const auto outputs = indicesOf(body.back().getOperands());
    const auto operatorVector = builder.CreateVector(tables);
    auto name = info ? entry(info, subgraph_field::name) : function.getSymNameAttr();
    return wire::CreateSubGraph(builder, tensorVector, inputs, outputs, operatorVector,
                                name ? builder.CreateString(name.str()) : 0, debugIndexIn(info));
  }

private:
  /// Subgraphs and operators both have this field.
  static int32_t debugIndexIn(DictionaryAttr fields) {
    return static_cast<int32_t>(
        integerOf(entry(fields, subgraph_field::debugMetadataIndex)).value_or(-1));
  }

  void addTensors(ValueRange values) {
    for (const Value value : values)
      if (!isAbsent(value) && !isToken(value.getType()))
        tensors.add(value);
  }

  absl::Status collect() {
    addTensors(body.getArguments());
    for (Operation &outer : body.without_terminator()) {
      Operation *op = payloadOf(&outer);
      if (isOp(op, OpKind::ExternalConst) &&
          !entry(tensorInfo(op->getResult(0)), tensor_field::externalBuffer))
        return invalidOp(op, "{0}: its data is not in the module");
      if (isLiteral(op))
        continue;
      operators.push_back(&outer);
      const SmallVector<Value> operands = storedOperands(op);
      addTensors(operands);
      addTensors(outer.getResults());
      for (const unsigned index : infoOf(op).stateOperands)
        if (index < operands.size() && !isAbsent(operands[index]))
          tensors.markVariable(operands[index]);
      for (const Attribute tensor : intermediatesOf(op))
        tensors.addDetached(tensor);
    }
    addTensors(body.back().getOperands());
    if (llvm::any_of(body.getArguments(), isAbsent) ||
        llvm::any_of(body.back().getOperands(), isAbsent))
      return invalidOp(function, "{0}: a subgraph cannot take or return `none`");
    for (const Attribute tensor : elementsOf(entry(info, subgraph_field::unusedTensors)))
      tensors.addDetached(tensor);
    tensors.number();
    return absl::OkStatus();
  }

  Offset<flatbuffers::Vector<int32_t>> indicesOf(ValueRange values) {
    SmallVector<int32_t> indices;
    for (const Value value : values)
      if (!isToken(value.getType()))
        indices.push_back(isAbsent(value) ? -1 : tensors.indexOf(value));
    return builder.CreateVector(indices.data(), indices.size());
  }

  void addControlEdges(Operation *op, int32_t index, std::vector<ControlEdge> &edges) const {
    for (const Value operand : op->getOperands())
      if (isToken(operand.getType()))
        // A token that is an argument was obeyed before this subgraph began.
        if (const auto from = context.positions.find(operand.getDefiningOp());
            from != context.positions.end())
          edges.push_back({from->second.index, index});
  }

  uint32_t codeIndex(int32_t code, int version, StringRef customCode) {
    const auto [found, isNew] =
        context.codeIndices.try_emplace({code, version, customCode}, context.codes.size());
    if (isNew) {
      constexpr auto highestShort =
          static_cast<int32_t>(wire::BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES);
      const bool isCustom = wire::BuiltinOperator{code} == wire::BuiltinOperator::CUSTOM;
      context.codes.push_back(wire::CreateOperatorCode(
          builder, static_cast<int8_t>(std::min(code, highestShort)),
          isCustom || !customCode.empty() ? builder.CreateString(customCode.str()) : 0, version,
          wire::BuiltinOperator{code}));
    }
    return found->second;
  }

  absl::StatusOr<Offset<wire::Operator>> writeOperator(Operation *outer) {
    Operation *op = payloadOf(outer);
    const DictionaryAttr fields = operatorInfo(op);
    const Builtin *builtin = builtinForOp(op->getName().getStringRef());
    const bool hasBodies = llvm::any_of(op->getRegions(), [](Region &r) { return !r.empty(); });
    if ((!builtin && !isOp(op, OpKind::Builtin)) || (hasBodies && !isOp(op, OpKind::While)))
      return invalid("a .tflite file cannot hold this op");
    const auto code = builtin ? static_cast<int32_t>(builtin->code)
                              : static_cast<int32_t>(integerOf(op->getAttr("code")).value_or(0));
    const auto customPart = [&](StringRef name) {
      return isOp(op, OpKind::Custom) ? op->getAttr(name) : entry(fields, name);
    };
    ConstantBytes customOptions;
    if (const Attribute bytes = customPart("custom_option")) {
      TAC_ASSIGN_OR_RETURN(customOptions, bytesOfConstant(bytes, context.buffers.arena()));
    }
    if (const Attribute program = entry(fields, operator_field::compiledProgram)) {
      TAC_ASSIGN_OR_RETURN(customOptions, addProgram(program, customOptions));
    } else if (stringOf(customPart("custom_code")) == dispatchOpCode) {
      context.hasUnmovableProgram = true;
    }

    TAC_ASSIGN_OR_RETURN(
        const WrittenOptions options,
        writeOptions(builder, op, builtin ? builtin->options : nullptr, context.subgraphs));
    const uint32_t opcode = codeIndex(code, opVersion(op), stringOf(customPart("custom_code")));
    const auto inputs = indicesOf(storedOperands(op));
    const auto outputs = indicesOf(outer->getResults());
    std::vector<int32_t> intermediates;
    for (const Attribute tensor : intermediatesOf(op))
      intermediates.push_back(tensors.indexOfDetached(tensor));
    const auto intermediateVector = intermediates.empty() ? 0 : builder.CreateVector(intermediates);
    Offset<flatbuffers::Vector<uint8_t>> mutating;
    if (auto flags = entry(fields, operator_field::mutatingVariableInputs))
      mutating = builder.CreateVector(std::vector<bool>(flags.asArrayRef()));
    int8_t format = 0;
    std::ignore =
        llvm::to_integer(stringOf(entry(fields, operator_field::customOptionsFormat)), format);

    wire::OperatorBuilder table(builder);
    table.add_opcode_index(opcode);
    table.add_inputs(inputs);
    table.add_outputs(outputs);
    table.add_intermediates(intermediateVector);
    table.add_mutating_variable_inputs(mutating);
    table.add_debug_metadata_index(debugIndexIn(fields));
    table.add_custom_options_format(wire::CustomOptionsFormat{format});
    if (options.slot.second) {
      table.add_builtin_options_2(options.table);
      table.add_builtin_options_2_type(wire::BuiltinOptions2{options.slot.tag});
    } else {
      table.add_builtin_options(options.table);
      table.add_builtin_options_type(wire::BuiltinOptions{options.slot.tag});
    }
    if (customOptions.size > 0)
      addCustomOptions(customOptions,
                       entry(fields, operator_field::customOptionByOffset) != nullptr);
    return table.Finish();
  }

  /// Adds the program of a DISPATCH_OP to the file, and returns options that will locate it.
  absl::StatusOr<ConstantBytes> addProgram(Attribute program, ConstantBytes oldOptions) {
    std::optional<DispatchOptions> options = decodeDispatchOptions(oldOptions.pattern);
    if (!options)
      return invalid("it has a compiled program, but not the options of a DISPATCH_OP");
    TAC_ASSIGN_OR_RETURN(const ConstantBytes bytes,
                         bytesOfConstant(program, context.buffers.arena()));
    options->size = bytes.size;
    const size_t length = encodeDispatchOptions(*options).size();
    char *encoded = context.buffers.arena().Allocate<char>(length);
    // Vendors ask for an alignment, which only the old offset tells.
    constexpr uint64_t largestAlignment = 1 << 16;
    context.layout.addBlob(bytes, llvm::MinAlign(options->offset, largestAlignment),
                           [encoded, moved = *options](uint64_t position) mutable {
                             moved.offset = position;
                             llvm::copy(encodeDispatchOptions(moved), encoded);
                           });
    return ConstantBytes::of({encoded, length});
  }

  void addCustomOptions(ConstantBytes options, bool wasByOffset) {
    if (wasByOffset || !context.layout.fitsInFlatbuffer(options))
      context.layout.addByOffset(wire::Operator::VT_LARGE_CUSTOM_OPTIONS_OFFSET,
                                 wire::Operator::VT_LARGE_CUSTOM_OPTIONS_SIZE, options);
    else
      context.layout.addVector(wire::Operator::VT_CUSTOM_OPTIONS, options);
  }

  absl::StatusOr<Offset<flatbuffers::Vector<Offset<wire::TensorMap>>>>
  writeTensorMaps(ArrayRef<Signature::Port> ports, bool areOutputs) {
    std::vector<Offset<wire::TensorMap>> maps;
    for (const Signature::Port &port : ports) {
      const std::optional<int32_t> index =
          port.value ? tensors.indexOf(port.value)
                     : tensors.indexOfStored(port.storedIndex, areOutputs);
      if (!index)
        return invalid("the tensor that a signature calls {0} is gone", quote(port.name));
      maps.push_back(wire::CreateTensorMap(builder, builder.CreateString(port.name.str()), *index));
    }
    return builder.CreateVector(maps);
  }

  absl::Status writeSignatures() {
    for (const Signature &signature : signaturesOf(function)) {
      TAC_ASSIGN_OR_RETURN(const auto inputs, writeTensorMaps(signature.inputs, false));
      TAC_ASSIGN_OR_RETURN(const auto outputs, writeTensorMaps(signature.outputs, true));
      const auto key = builder.CreateString(signature.key.str());
      const auto tag = signature.tag.empty() ? 0 : builder.CreateString(signature.tag.str());
      context.signatures.emplace_back(
          signature.order,
          wire::CreateSignatureDef(builder, inputs, outputs, key, tag, subgraphIndex));
    }
    return absl::OkStatus();
  }

  WriteContext &context;
  flatbuffers::FlatBufferBuilder &builder;
  func::FuncOp function;
  Block &body;
  int32_t subgraphIndex;
  DictionaryAttr info;
  TensorTable tensors;
  std::vector<Operation *> operators;
};

} // namespace

absl::StatusOr<Offset<wire::SubGraph>> writeSubgraph(WriteContext &context, func::FuncOp function) {
  if (!function.getBody().hasOneBlock() || !isa<func::ReturnOp>(function.front().back()))
    return invalidOp(function, "{0}: a subgraph must be one block that ends in a return");
  return SubgraphWriter(context, function).write();
}

} // namespace tac::tflite
