#include "formats/tflite/subgraph_reader.h"

#include "dialect/diagnostics.h"
#include "dialect/op_semantics.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/fields.h"
#include "formats/tflite/operator_options.h"
#include "formats/tflite/table_attrs.h"
#include "formats/tflite/tensor_reader.h"
#include "support/text.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::tflite {
namespace {

/// Larger custom options are compiled programs or weights, and stay in the file.
constexpr size_t largestCopiedOptions = size_t{1} << 22;

/// The info of a tensor that is not a literal, and so has no attribute for its data or state.
DictionaryAttr infoOfComputed(const TensorSpec &tensor) {
  DictionaryAttr info = tensor.info;
  if (tensor.isVariable)
    info = withEntry(info, tensor_field::isVariable, UnitAttr::get(info.getContext()));
  if (tensor.sparsity)
    info = withEntry(info, tensor_field::sparsity, tensor.sparsity);
  return tensor.value ? withEntry(info, tensor_field::value, tensor.value) : info;
}

class SubgraphReader {
public:
  SubgraphReader(ReadContext &context, const wire::SubGraph &subgraph, func::FuncOp function)
      : context(context), file(context.file), subgraph(subgraph), function(function),
        builder(function.getContext()), errors(function.getContext()),
        tensors(file, subgraph, context.constants, function.getContext()),
        values(flatbuffers::VectorLength(subgraph.tensors())), isComputed(values.size()),
        operatorInfoKey(builder.getStringAttr(attr::operatorInfo)),
        resultInfosKey(builder.getStringAttr(attr::resultInfos)) {}

  absl::Status read(ArrayRef<ControlEdge> edges) {
    TAC_RETURN_IF_ERROR(indexControlEdges(edges));
    for (const wire::Operator *op : tablesOf(subgraph.operators()))
      for (const int32_t output : view(op->outputs()))
        isComputed.set(output);

    Block &body = function.getBody().emplaceBlock();
    builder.setInsertionPointToEnd(&body);
    SmallVector<DictionaryAttr> argumentAttrs;
    for (const int32_t input : view(subgraph.inputs())) {
      TAC_ASSIGN_OR_RETURN(const TensorSpec tensor, tensors.read(input));
      values[input] = body.addArgument(tensor.type, locationOf(tensor));
      argumentAttrs.push_back(withEntry(nullptr, attr::argumentInfo, infoOfComputed(tensor)));
    }

    for (const auto [index, op] : llvm::enumerate(tablesOf(subgraph.operators())))
      if (const absl::Status status = readOperator(*op, static_cast<int32_t>(index)); !status.ok())
        return at(text("operator {0} ({1})", index, codeName(*op)), status);

    SmallVector<Value> results;
    for (const int32_t output : view(subgraph.outputs())) {
      TAC_ASSIGN_OR_RETURN(results.emplace_back(), valueOf(output));
    }
    func::ReturnOp::create(builder, function.getLoc(), results);
    function.setType(builder.getFunctionType(body.getArgumentTypes(), ValueRange(results)));
    function.setAllArgAttrs(argumentAttrs);
    return readSubgraphInfo();
  }

private:
  const wire::OperatorCode &codeOf(const wire::Operator &op) const {
    return *file.model->operator_codes()->Get(op.opcode_index());
  }

  std::string codeName(const wire::Operator &op) const {
    const int32_t code = builtinCodeOf(codeOf(op));
    const StringRef name = wire::EnumNameBuiltinOperator(wire::BuiltinOperator{code});
    return name.empty() ? text("builtin {0}", code) : name.str();
  }

  Location locationOf(const TensorSpec &tensor) {
    auto name = entry(tensor.info, tensor_field::name);
    return name && !name.empty() ? NameLoc::get(name) : builder.getUnknownLoc();
  }

  absl::Status indexControlEdges(ArrayRef<ControlEdge> edges) {
    const size_t count = flatbuffers::VectorLength(subgraph.operators());
    for (const auto [from, to] : edges) {
      if (from < 0 || from >= to || std::cmp_greater_equal(to, count))
        return invalid("{0} puts operator {1} before operator {2}, which the order of its {3} "
                       "operators contradicts",
                       controlEdgesKey, from, to, count);
      controlPredecessors.try_emplace(from);
      controlPredecessors[to].push_back(from);
    }
    return absl::OkStatus();
  }

  absl::Status readSubgraphInfo() {
    NamedAttrList info;
    if (subgraph.name())
      info.append(subgraph_field::name, builder.getStringAttr(view(subgraph.name())));
    if (subgraph.debug_metadata_index() != -1)
      info.append(subgraph_field::debugMetadataIndex,
                  builder.getI32IntegerAttr(subgraph.debug_metadata_index()));
    TAC_ASSIGN_OR_RETURN(const ArrayAttr unused, readDetached(tensors.unread()));
    if (!unused.empty())
      info.append(subgraph_field::unusedTensors, unused);
    function->setAttr(attr::subgraph, info.getDictionary(builder.getContext()));
    return absl::OkStatus();
  }

  absl::StatusOr<ArrayAttr> readDetached(ArrayRef<int32_t> indices) {
    SmallVector<Attribute> detached;
    for (const int32_t index : indices) {
      TAC_ASSIGN_OR_RETURN(const TensorSpec tensor, tensors.read(index));
      detached.push_back(tensor.detached());
    }
    return builder.getArrayAttr(detached);
  }

  Value noValue() {
    if (!absent) {
      OperationState state(builder.getUnknownLoc(), infoOf(OpKind::NoValue).name);
      state.addAttribute("value", builder.getUnitAttr());
      state.addTypes(builder.getNoneType());
      absent = builder.create(state)->getResult(0);
    }
    return absent;
  }

  /// Declares a tensor that no operator produces when it is first used.
  absl::StatusOr<Value> valueOf(int32_t index) {
    if (index == -1)
      return noValue();
    if (values[index])
      return values[index];
    TAC_ASSIGN_OR_RETURN(const TensorSpec tensor, tensors.read(index));
    if (isComputed[index] && !tensor.isVariable)
      return invalid("reads tensor {0} before an operator writes it", index);
    return values[index] = createLiteral(tensor);
  }

  Value createLiteral(const TensorSpec &tensor) {
    const bool isQuantized = isa<quant::QuantizedType>(getElementTypeOrSelf(tensor.type));
    const RankedTensorType dataType = dataTypeOf(tensor);
    const Attribute zero = builder.getZeroAttr(dataType.getElementType());
    // Stands for data that a variable starts with, or that a sparse tensor would expand to.
    const auto zeros = [&]() -> Attribute {
      int64_t count = 1;
      const auto overflows = [&](int64_t size) { return llvm::MulOverflow(count, size, count); };
      return zero && llvm::none_of(dataType.getShape(), overflows)
                 ? DenseElementsAttr::get(dataType, count == 0 ? ArrayRef<Attribute>() : zero)
                 : nullptr;
    };
    const bool isExternal = entry(tensor.info, tensor_field::externalBuffer) != nullptr;
    const bool isZeroed = tensor.isVariable || llvm::is_contained(dataType.getShape(), 0);
    Attribute value = tensor.value;
    if (tensor.sparsity)
      value = tensor.value ? zeros() : nullptr;
    else if (!value && isZeroed)
      value = zeros();

    OpKind kind = isQuantized ? OpKind::QConst : OpKind::Const;
    if (tensor.sparsity)
      kind = isQuantized ? OpKind::SparseQConst : OpKind::SparseConst;
    const bool hasValue = value && !isExternal && !(tensor.isVariable && tensor.value);
    if (!hasValue)
      kind = isExternal ? OpKind::ExternalConst : OpKind::Uninitialized;

    OperationState state(locationOf(tensor), infoOf(kind).name);
    state.addTypes(tensor.type);
    state.addAttribute(resultInfosKey,
                       builder.getArrayAttr(hasValue ? tensor.info : infoOfComputed(tensor)));
    if (hasValue)
      state.addAttribute("value", value);
    if (hasValue && isQuantized)
      state.addAttribute("qtype", TypeAttr::get(tensor.type));
    if (hasValue && tensor.sparsity) {
      state.addAttribute("s_param", tensor.sparsity);
      state.addAttribute("compressed_data", tensor.value);
    }
    if (tensor.isVariable)
      state.addAttribute(attr::isVariable, builder.getUnitAttr());
    return builder.create(state)->getResult(0);
  }

  /// Old files give RESHAPE its shape as an option, not as an operand.
  Value shapeFromOptions(const wire::Operator &op) {
    const wire::ReshapeOptions *options = op.builtin_options_as_ReshapeOptions();
    OperationState state(builder.getUnknownLoc(), infoOf(OpKind::Const).name);
    const auto shape = builder.getI32TensorAttr(view(options ? options->new_shape() : nullptr));
    state.addAttribute("value", shape);
    state.addTypes(shape.getType());
    return builder.create(state)->getResult(0);
  }

  /// Null for an operator that has no op of its own, and so is read as `tfl.builtin`.
  const Builtin *builtinFor(const wire::Operator &op) const {
    const Builtin *builtin = builtinWithCode(builtinCodeOf(codeOf(op)));
    const wire::LSTMOptions *lstm = op.builtin_options_as_LSTMOptions();
    const bool isBasic = builtin && builtin->kind == OpKind::Lstm && lstm &&
                         lstm->kernel_type() == wire::LSTMKernelType::BASIC;
    return isBasic ? builtinForOp(infoOf(OpKind::BasicLstm).name) : builtin;
  }

  absl::Status readOperands(const wire::Operator &op, const Builtin *builtin, OperationState &state,
                            NamedAttrList &info) {
    for (const int32_t input : view(op.inputs())) {
      TAC_ASSIGN_OR_RETURN(state.operands.emplace_back(), valueOf(input));
    }
    const size_t full = builtin ? builtin->paddedOperandCount : 0;
    if (state.operands.size() >= full)
      return absl::OkStatus();
    info.append(operator_field::operands,
                builder.getI32IntegerAttr(static_cast<int32_t>(state.operands.size())));
    state.operands.resize(full,
                          builtin->kind == OpKind::Reshape ? shapeFromOptions(op) : noValue());
    return absl::OkStatus();
  }

  absl::Status readResults(const wire::Operator &op, OperationState &state) {
    SmallVector<Attribute, 2> infos;
    SmallVector<Location, 2> locations;
    for (const int32_t output : view(op.outputs())) {
      TAC_ASSIGN_OR_RETURN(const TensorSpec tensor, tensors.read(output));
      if (tensor.isVariable)
        return invalid("has the variable tensor {0} as an output, which is not supported", output);
      state.addTypes(tensor.type);
      infos.push_back(infoOfComputed(tensor));
      locations.push_back(locationOf(tensor));
    }
    state.location = locations.size() == 1 ? locations[0] : builder.getFusedLoc(locations);
    if (!infos.empty())
      state.addAttribute(resultInfosKey, builder.getArrayAttr(infos));
    return absl::OkStatus();
  }

  void readCustomParts(const wire::Operator &op, bool isCustom, OperationState &state,
                       NamedAttrList &info) {
    NamedAttrList &target = isCustom ? state.attributes : info;
    const StringRef code = view(codeOf(op).custom_code());
    const StringRef options = file.customOptions(op);
    if (isCustom || !code.empty())
      target.append("custom_code", builder.getStringAttr(code));
    if (isCustom || !options.empty())
      target.append("custom_option", options.size() > largestCopiedOptions
                                         ? context.constants.blob(options)
                                         : tfl::ConstBytesAttr::get(builder.getContext(), options));
    if (isFileOffset(op.large_custom_options_offset()))
      info.append(operator_field::customOptionByOffset, builder.getUnitAttr());
    if (const std::optional<DispatchOptions> program = file.programOf(op))
      info.append(operator_field::compiledProgram,
                  context.constants.blob(file.bytes.substr(program->offset, program->size)));
  }

  absl::Status readOtherFields(const wire::Operator &op, OperationState &state,
                               NamedAttrList &info) {
    static const auto plainFields = llvm::map_to_vector(
        std::array{"custom_options_format", "debug_metadata_index", "mutating_variable_inputs"},
        [](const char *name) { return tableNamed("Operator")->fields()->LookupByKey(name); });
    for (const reflection::Field *field : plainFields)
      if (isSet(asTable(&op), *field))
        info.append(view(field->name()), readField(builder, asTable(&op), *field));
    info.append(operator_field::version, builder.getI32IntegerAttr(codeOf(op).version()));
    // A `quant_spec` is carried, but nothing here knows what it asks of a kernel.
    const wire::FullyConnectedOptions *product = op.builtin_options_as_FullyConnectedOptions();
    if (file.operatorsWithUnknowns.contains(&op) ||
        (product && !view(product->quant_spec()).empty()))
      info.append(operator_field::hasUnknownFields, builder.getUnitAttr());
    if (view(op.intermediates()).empty())
      return absl::OkStatus();

    TAC_ASSIGN_OR_RETURN(const ArrayAttr intermediates, readDetached(view(op.intermediates())));
    info.append(operator_field::intermediates, intermediates);
    for (const auto [name, tensor] : llvm::zip(lstmIntermediates, intermediates))
      if (llvm::is_contained(state.name.getAttributeNames(), builder.getStringAttr(name)))
        state.addAttribute(name, TypeAttr::get(TensorSpec::fromDetached(tensor).type));
    return absl::OkStatus();
  }

  /// Adds what some ops have in TensorFlow's dialect, but not in the file.
  void completeOp(OpKind kind, int32_t code, OperationState &state) {
    if (kind == OpKind::Builtin)
      state.addAttribute("code", builder.getI32IntegerAttr(code));
    else if (kind == OpKind::Quantize && !state.types.empty())
      state.addAttribute("qtype", TypeAttr::get(state.types[0]));
    else if (kind == OpKind::TfIf)
      state.addAttribute("is_stateless", builder.getBoolAttr(false));
    else if (kind == OpKind::Lstm)
      state.addRegion();
    else if (kind == OpKind::While)
      std::ignore = std::pair(state.addRegion(), state.addRegion());
  }

  absl::Status readOperator(const wire::Operator &op, int32_t index) {
    const int32_t code = builtinCodeOf(codeOf(op));
    const Builtin *builtin = builtinFor(op);
    const OpKind kind = builtin ? builtin->kind : OpKind::Builtin;
    OperationState state(builder.getUnknownLoc(),
                         builtin ? StringRef(builtin->opName) : infoOf(kind).name);

    NamedAttrList info;
    TAC_RETURN_IF_ERROR(readOperands(op, builtin, state, info));
    TAC_RETURN_IF_ERROR(readResults(op, state));
    TAC_RETURN_IF_ERROR(
        readOptions(op, builtin ? builtin->options : nullptr, context.functionNames, state, info));
    TAC_RETURN_IF_ERROR(readOtherFields(op, state, info));
    readCustomParts(op, kind == OpKind::Custom, state, info);
    completeOp(kind, code, state);
    state.addAttribute(operatorInfoKey, info.getDictionary(builder.getContext()));

    Operation *created = builder.create(state);
    if (kind == OpKind::While)
      context.loops.push_back(created);
    else if (failed(created->getName().verifyInvariants(created)))
      return errors.status();
    if (const auto found = controlPredecessors.find(index); found != controlPredecessors.end()) {
      const auto tokenOf = [&](int32_t earlier) { return tokens.lookup(earlier); };
      created = wrapInControlNode(created, llvm::map_to_vector(found->second, tokenOf));
      tokens[index] = created->getResults().back();
    }
    for (const auto [output, result] : llvm::zip(view(op.outputs()), created->getResults()))
      values[output] = result;
    return absl::OkStatus();
  }

  ReadContext &context;
  const VerifiedFile &file;
  const wire::SubGraph &subgraph;
  func::FuncOp function;
  OpBuilder builder;
  ErrorCapture errors;
  TensorReader tensors;
  /// By tensor index, the value that was last written to it.
  std::vector<Value> values;
  llvm::BitVector isComputed;
  Value absent;
  /// Has an entry for each operator at either end of a control edge.
  DenseMap<int32_t, SmallVector<int32_t, 2>> controlPredecessors;
  DenseMap<int32_t, Value> tokens;
  StringAttr operatorInfoKey;
  StringAttr resultInfosKey;
};

} // namespace

absl::Status readSubgraph(ReadContext &context, const wire::SubGraph &subgraph,
                          ArrayRef<ControlEdge> edges, func::FuncOp function) {
  return SubgraphReader(context, subgraph, function).read(edges);
}

absl::Status buildLoopRegions(Operation *loop, const SymbolTable &symbols) {
  for (auto [role, region] : llvm::zip(std::array{"cond", "body"}, loop->getRegions())) {
    auto callee =
        symbols.lookup<func::FuncOp>(cast<FlatSymbolRefAttr>(loop->removeAttr(role)).getAttr());
    OpBuilder builder(loop->getContext());
    const SmallVector<Location> locations(callee.getNumArguments(), loop->getLoc());
    Block *block = builder.createBlock(&region, {}, callee.getArgumentTypes(), locations);
    auto call = func::CallOp::create(builder, loop->getLoc(), callee, block->getArguments());
    builder.create(loop->getLoc(), builder.getStringAttr(infoOf(OpKind::Yield).name),
                   call.getResults());
  }
  const ErrorCapture errors(loop->getContext());
  return failed(loop->getName().verifyInvariants(loop)) ? errors.status() : absl::OkStatus();
}

} // namespace tac::tflite
