#include "formats/onnx/reader.h"

#include "dialect/onnx/inference.h"
#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "formats/onnx/node_attributes.h"
#include "formats/onnx/node_order.h"
#include "formats/onnx/op_names.h"
#include "formats/onnx/schema.h"
#include "formats/onnx/scope.h"
#include "formats/onnx/tensors.h"
#include "formats/onnx/verifier.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

using namespace mlir;

namespace tac::onnx {
namespace {

/// Each call gets a copy of its function's body, and calls nest.
constexpr size_t mostCopiedNodes = 500'000;
constexpr size_t mostCopiedBytes = size_t{1} << 28;
constexpr size_t deepestScope = 64;

void addOpsets(StringRef message, uint32_t number, Opsets &opsets) {
  for (const StringRef opset : allBytesIn(message, number))
    opsets[plainDomain(bytesIn(opset, field::opset::Domain))] =
        integerIn(opset, field::opset::Version).value_or(0);
}

class ModelReader {
public:
  ModelReader(StringRef model, MLIRContext *context) : builder(context), constants(context) {
    for (const StringRef function : allBytesIn(model, field::model::Function))
      functions[{plainDomain(bytesIn(function, field::function::Domain)),
                 bytesIn(function, field::function::Name),
                 bytesIn(function, field::function::Overload)}] = function;
  }

  /// Fills the scope's block, and returns the graph's info.
  absl::StatusOr<DictionaryAttr> readGraph(StringRef graph, Scope scope, StringRef terminator) {
    NamedAttrList described;
    const IntegerAttr number = builder.getI64IntegerAttr(graphCount++);
    described.append(info::graphNumber, number);
    for (const uint32_t kind : {field::graph::ValueInfo, field::graph::Output})
      for (const StringRef valueInfo : allBytesIn(graph, kind))
        scope.valueInfos[bytesIn(valueInfo, field::value_info::Name)] = valueInfo;
    for (const uint32_t kind : {field::graph::Initializer, field::graph::SparseInitializer})
      for (const StringRef tensor : allBytesIn(graph, kind))
        TAC_RETURN_IF_ERROR(
            readInitializer(tensor, kind == field::graph::SparseInitializer, number, scope));
    for (const StringRef input : allBytesIn(graph, field::graph::Input))
      TAC_RETURN_IF_ERROR(readInput(input, scope));
    TAC_RETURN_IF_ERROR(readNodes(allBytesIn(graph, field::graph::Node), scope));
    const auto nameOf = [](StringRef output) { return bytesIn(output, field::value_info::Name); };
    TAC_RETURN_IF_ERROR(scope.finish(
        llvm::map_to_vector(allBytesIn(graph, field::graph::Output), nameOf), terminator));
    const auto isInterpreted = [](const WireField &own) {
      return own.is(field::graph::Node) || own.is(field::graph::Initializer) ||
             own.is(field::graph::SparseInitializer);
    };
    keepFields(graph, isInterpreted, constants, described);
    return described.getDictionary(builder.getContext());
  }

  Builder builder;
  ConstantReader constants;
  /// For the arguments of the main graph.
  SmallVector<DictionaryAttr> inputInfos;

private:
  Location locationOf(StringRef name) { return NameLoc::get(builder.getStringAttr(name)); }

  /// The number makes the info unique, so that only copies of an op share one.
  DictionaryAttr describeTensor(StringRef name) {
    return builder.getDictionaryAttr(
        {{tensor_field::index, builder.getI64IntegerAttr(tensorCount++)},
         {tensor_field::name, builder.getStringAttr(name)}});
  }

  absl::Status readInitializer(StringRef message, bool isSparse, IntegerAttr graph, Scope &scope) {
    const StringRef name =
        bytesIn(isSparse ? bytesIn(message, field::sparse::Values) : message, field::tensor::Name);
    absl::StatusOr<ConstantTensor> tensor =
        isSparse ? readSparseTensor(message, builder.getContext())
                 : readTensor(message, /*isNamedElsewhere=*/true, constants);
    if (!tensor.ok())
      return at("initializer " + quote(name), tensor.status());
    if (name.empty())
      return invalid("an initializer has no name");
    NamedAttrList &described = tensor->described;
    described.append(info::graphNumber, graph);
    OperationState state(locationOf(name), infoOf(OpKind::OnnxInitializer).name);
    if (tensor->value) {
      state.addAttribute("value", tensor->value);
    } else {
      described.append(isSparse ? info::isSparse : info::isOpaque, builder.getUnitAttr());
      keepFields(message, [](const WireField &) { return false; }, constants, described);
    }
    state.addTypes(tensor->type);
    state.addAttribute(nodeAttribute, described.getDictionary(builder.getContext()));
    state.addAttribute(attr::resultInfos, builder.getArrayAttr({describeTensor(name)}));
    return scope.define(name, scope.append(state)->getResult(0));
  }

  absl::Status readInput(StringRef valueInfo, Scope &scope) {
    const StringRef name = bytesIn(valueInfo, field::value_info::Name);
    if (name.empty())
      return invalid("an input has no name");
    // An initializer that is also an input is a default, and is taken to be the value.
    if (isa_and_present<OpResult>(scope.values.lookup(name)))
      return absl::OkStatus();
    const DeclaredType declared = readType(valueInfo, builder.getContext());
    if (scope.depth == 0) {
      DictionaryAttr described = describeTensor(name);
      if (!llvm::all_of(declared.dimensionNames, std::mem_fn(&StringRef::empty)))
        described =
            withEntry(described, dimensionNames, builder.getStrArrayAttr(declared.dimensionNames));
      inputInfos.push_back(withEntry(nullptr, attr::argumentInfo, described));
    }
    return scope.define(name, scope.block->addArgument(declared.type, locationOf(name)));
  }

  absl::Status readNodes(ArrayRef<StringRef> nodes, Scope &scope) {
    if (scope.depth > deepestScope)
      return invalid("subgraphs and calls nest deeper than the limit of {0}, or a function calls "
                     "itself",
                     deepestScope);
    for (const size_t index : sortedNodes(nodes)) {
      const absl::Status status = readNode(nodes[index], scope);
      constexpr size_t deepestNamed = 3;
      if (status.ok())
        continue;
      const StringRef name = bytesIn(nodes[index], field::node::Name);
      return scope.depth > deepestNamed ? status
                                        : at(text("node {0} ({1}{2})", index,
                                                  quote(bytesIn(nodes[index], field::node::Type)),
                                                  name.empty() ? "" : ", named " + quote(name)),
                                             status);
    }
    return absl::OkStatus();
  }

  absl::Status readNode(StringRef node, Scope &scope) {
    const StringRef type = bytesIn(node, field::node::Type);
    const std::optional<StringRef> statedDomain = findBytes(node, field::node::Domain);
    const StringRef domain = plainDomain(statedDomain.value_or(""));
    const std::optional<StringRef> name = findBytes(node, field::node::Name);
    const auto outputs = allBytesIn(node, field::node::Output);
    if (type.empty())
      return invalid("it has no op type");
    if (scope.bindings) {
      ++copiedNodes;
      copiedBytes += node.size();
    }
    if (copiedNodes > mostCopiedNodes || copiedBytes > mostCopiedBytes)
      return invalid("with a copy for each call, the functions are over the limit of {0} nodes or "
                     "256 MiB",
                     mostCopiedNodes);

    std::string opName = opNameFor(domain, type);
    const auto function = functions.find({domain, type, bytesIn(node, field::node::Overload)});
    const bool isCall = function != functions.end() && !infoNamed(opName);
    if (isCall)
      opName = infoOf(OpKind::OnnxCall).name;
    const StringRef firstOutput = outputs.empty() ? type : outputs[0];
    OperationState state(locationOf(name && !name->empty() ? *name : firstOutput), opName);
    for (const StringRef input : allBytesIn(node, field::node::Input)) {
      TAC_ASSIGN_OR_RETURN(state.operands.emplace_back(), scope.operandNamed(input));
    }
    SmallVector<Attribute> infos;
    for (const StringRef output : outputs) {
      state.addTypes(output.empty()
                         ? builder.getNoneType()
                         : readType(scope.valueInfos.lookup(output), builder.getContext()).type);
      infos.push_back(describeTensor(output));
    }
    state.addAttribute(attr::resultInfos, builder.getArrayAttr(infos));
    if (const auto version = scope.opsets->find(domain); version != scope.opsets->end())
      state.addAttribute(opsetAttribute, builder.getI64IntegerAttr(version->second));

    NamedAttrList described;
    if (name)
      described.append(info::name, builder.getStringAttr(*name));
    if (statedDomain && (statedDomain->empty() || *statedDomain != domainIn(opName)))
      described.append(info::domain, builder.getStringAttr(*statedDomain));
    if (typeIn(opName) != type)
      described.append(info::type, builder.getStringAttr(type));
    const auto attributes = boundAttributes(node, scope);
    TAC_RETURN_IF_ERROR(readAttributes(attributes, scope, state, described));
    if (isCall)
      TAC_RETURN_IF_ERROR(readCall(function->second, attributes, scope, state));
    const auto isInterpreted = [](const WireField &own) {
      return own.is(field::node::Domain) ||
             (own.isDelimited && own.number <= field::node::Attribute);
    };
    keepFields(node, isInterpreted, constants, described);
    if (!described.empty())
      state.addAttribute(nodeAttribute, described.getDictionary(builder.getContext()));

    Operation *op = scope.append(state);
    for (const auto [output, result] : llvm::zip(outputs, op->getResults()))
      TAC_RETURN_IF_ERROR(scope.define(output, result));
    return absl::OkStatus();
  }

  /// Names and messages. In a function, one that refers to the call's is replaced by that.
  using Attributes = SmallVector<std::pair<StringRef, StringRef>, 4>;

  static Attributes boundAttributes(StringRef node, const Scope &scope) {
    Attributes attributes;
    for (const StringRef attribute : allBytesIn(node, field::node::Attribute)) {
      const StringRef reference = bytesIn(attribute, field::attribute::Reference);
      const StringRef bound =
          scope.bindings && !reference.empty() ? scope.bindings->lookup(reference) : attribute;
      if (!bound.empty())
        attributes.emplace_back(bytesIn(attribute, field::attribute::Name), bound);
    }
    return attributes;
  }

  absl::Status readAttributes(const Attributes &attributes, Scope &scope, OperationState &state,
                              NamedAttrList &described) {
    SmallVector<Attribute> order;
    bool isPlain = llvm::is_sorted(llvm::make_first_range(attributes));
    llvm::SmallDenseSet<StringRef> seen;
    // The branch that an `If` takes when its condition holds is region 0, in any order of
    // attributes.
    bool awaitsThen = llvm::is_contained(llvm::make_first_range(attributes), "then_branch") &&
                      state.name.getStringRef() == infoOf(OpKind::OnnxIf).name;
    if (awaitsThen)
      state.addRegion();
    for (const auto &[name, message] : attributes) {
      absl::StatusOr<NodeAttribute> read = readAttribute(
          message, isNameOfNodeAttribute(name) && seen.insert(name).second, constants);
      if (read.ok() && read->graph) {
        const bool isThen = name == "then_branch" && std::exchange(awaitsThen, false);
        if (const absl::Status status = readSubgraph(isThen, scope, state, *read); !status.ok())
          read = status;
      }
      if (!read.ok())
        return at("attribute " + quote(name), read.status());
      if (read->value)
        state.addAttribute(name, read->value);
      else if (read->tensorType && state.types.size() == 1 && !isa<NoneType>(state.types[0]))
        declareResult(read->tensorType, state);
      isPlain &= read->described.empty();
      read->described.append(info::name, builder.getStringAttr(name));
      order.push_back(read->described.getDictionary(builder.getContext()));
    }
    if (awaitsThen)
      return invalid("its attribute 'then_branch' is not a graph");
    if (!isPlain)
      described.append(info::attributes, builder.getArrayAttr(order));
    return absl::OkStatus();
  }

  /// Inference cannot see a tensor that stays opaque.
  static void declareResult(Type ofTensor, OperationState &state) {
    if (state.name.getStringRef() == infoOf(OpKind::OnnxConstant).name)
      state.types[0] = ofTensor;
    else if (state.name.getStringRef() == infoOf(OpKind::OnnxConstantOfShape).name)
      state.types[0] = UnrankedTensorType::get(cast<TensorType>(ofTensor).getElementType());
  }

  absl::Status readSubgraph(bool isFirstRegion, const Scope &scope, OperationState &state,
                            NodeAttribute &attribute) {
    if (!isFirstRegion)
      state.addRegion();
    const size_t region = isFirstRegion ? 0 : state.regions.size() - 1;
    TAC_ASSIGN_OR_RETURN(const DictionaryAttr graph,
                         readGraph(*attribute.graph,
                                   {scope.context, &state.regions[region]->emplaceBlock(), &scope,
                                    scope.depth + 1, scope.opsets, scope.bindings},
                                   infoOf(OpKind::OnnxYield).name));
    attribute.described.append(info::region, builder.getI64IntegerAttr(region));
    attribute.described.append(info::graph, graph);
    return absl::OkStatus();
  }

  /// The region is there to be analyzed. The function itself stays among the model's kept fields.
  absl::Status readCall(StringRef function, const Attributes &attributes, const Scope &caller,
                        OperationState &state) {
    if (!state.regions.empty())
      return absl::OkStatus();
    Opsets opsets = *caller.opsets;
    addOpsets(function, field::function::Opset, opsets);
    ByName bindings(attributes.begin(), attributes.end());
    for (const StringRef fallback : allBytesIn(function, field::function::DefaultAttribute))
      bindings.try_emplace(bytesIn(fallback, field::attribute::Name), fallback);
    Scope scope{caller.context, &state.addRegion()->emplaceBlock(),
                nullptr,        caller.depth + 1,
                &opsets,        &bindings};
    for (const auto [index, name] : llvm::enumerate(allBytesIn(function, field::function::Input))) {
      TAC_ASSIGN_OR_RETURN(const Value value, index < state.operands.size()
                                                  ? state.operands[index]
                                                  : scope.operandNamed(""));
      TAC_RETURN_IF_ERROR(scope.define(name, value));
    }
    TAC_RETURN_IF_ERROR(readNodes(allBytesIn(function, field::function::Node), scope));
    return scope.finish(allBytesIn(function, field::function::Output),
                        infoOf(OpKind::OnnxYield).name);
  }

  /// By domain, name and overload.
  std::map<std::array<StringRef, 3>, StringRef> functions;
  int64_t graphCount = 0;
  int64_t tensorCount = 0;
  size_t copiedNodes = 0;
  size_t copiedBytes = 0;
};

} // namespace

absl::StatusOr<OwningOpRef<ModuleOp>> readModel(StringRef bytes, MLIRContext *context) {
  TAC_ASSIGN_OR_RETURN(const std::vector<StringRef> externalFiles, verifyModel(bytes));
  const std::optional<StringRef> graph = findBytes(bytes, field::model::Graph);
  Opsets opsets;
  addOpsets(bytes, field::model::Opset, opsets);
  constexpr int64_t firstVersionWithOpsets = 3;
  if (!graph ||
      (opsets.empty() && integerIn(bytes, field::model::IrVersion) >= firstVersionWithOpsets))
    return invalid("the ONNX model has no {0}; the file may be cut short",
                   graph ? "opset" : "graph");

  context->getOrLoadDialect("onnx");
  ModelReader reader(bytes, context);
  Builder &builder = reader.builder;
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder.getUnknownLoc());
  auto main =
      func::FuncOp::create(builder.getUnknownLoc(), "main", builder.getFunctionType({}, {}));
  module->push_back(main);
  TAC_ASSIGN_OR_RETURN(
      const DictionaryAttr graphInfo,
      reader.readGraph(*graph,
                       {.context = context, .block = main.addEntryBlock(), .opsets = &opsets},
                       func::ReturnOp::getOperationName()));
  main->setAttr(graphAttribute, graphInfo);
  inferTypes(main);
  main.setAllArgAttrs(reader.inputInfos);

  NamedAttrList described;
  if (!externalFiles.empty())
    described.append(info::externalFiles, builder.getStrArrayAttr(externalFiles));
  keepFields(
      bytes, [](const WireField &own) { return own.is(field::model::Graph); }, reader.constants,
      described);
  module.get()->setAttr(modelAttribute, described.getDictionary(context));
  return module;
}

} // namespace tac::onnx
