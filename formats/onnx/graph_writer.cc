#include "formats/onnx/graph_writer.h"

#include "dialect/diagnostics.h"
#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "formats/onnx/node_attributes.h"
#include "formats/onnx/op_names.h"
#include "formats/onnx/schema.h"
#include "formats/onnx/tensors.h"

using namespace mlir;

namespace tac::onnx {
namespace {

/// The key of a node's metadata by which ONNX Runtime assigns it to an execution provider.
constexpr StringLiteral annotationKey = "layer_ann";

DictionaryAttr nodeInfo(Operation *op) { return op->getAttrOfType<DictionaryAttr>(nodeAttribute); }

int64_t numberOfGraph(DictionaryAttr described) {
  return integerOf(entry(described, info::graphNumber)).value_or(0);
}

/// For the result of a group, the value inside that it stands for.
Value sourceOf(Value value) {
  auto result = dyn_cast<OpResult>(value);
  if (!result || !isGroup(result.getOwner()))
    return value;
  Block &body = result.getOwner()->getRegion(0).front();
  return !body.empty() && result.getResultNumber() < body.back().getNumOperands()
             ? body.back().getOperand(result.getResultNumber())
             : value;
}

} // namespace

GraphWriter::GraphWriter(func::FuncOp function, std::function<StringRef(Operation *)> deviceOf,
                         llvm::BumpPtrAllocator &arena)
    : deviceOf(std::move(deviceOf)), arena(arena) {
  for (const Value argument : function.getArguments()) {
    owners[tensorInfo(argument)] = argument;
    taken.insert(tensorName(argument));
  }
  function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    survey(op);
    return isOp(op, OpKind::OnnxCall) ? WalkResult::skip() : WalkResult::advance();
  });
  const auto indexOf = [](Operation *op) {
    return integerOf(entry(tensorInfo(op->getResult(0)), tensor_field::index));
  };
  for (std::vector<Operation *> &ops : llvm::make_second_range(initializers)) {
    std::ranges::stable_sort(ops, {}, indexOf);
    const auto nameOfOp = [&](Operation *op) { return nameOf(op->getResult(0)); };
    const auto copies = std::ranges::unique(ops, {}, nameOfOp);
    ops.erase(copies.begin(), copies.end());
  }
}

void GraphWriter::survey(Operation *op) {
  for (const Value result : op->getResults())
    taken.insert(tensorName(result));
  taken.insert(stringOf(entry(nodeInfo(op), info::name)));
  if (isOp(op, OpKind::OnnxInitializer) && isLiteral(op)) {
    initializers[numberOfGraph(nodeInfo(op))].push_back(op);
    const StringRef name = tensorName(op->getResult(0));
    names[op->getResult(0)] = name.empty() ? freshName("initializer") : name;
  }
  // A graph declares its outputs by name, so of several copies the one that it returns keeps it.
  if (op == &op->getBlock()->back() && !isGroup(op->getParentOp()))
    for (const Value output : op->getOperands())
      owners.try_emplace(tensorInfo(output), sourceOf(output));
}

StringRef GraphWriter::freshName(StringRef wanted) {
  std::string name;
  do
    name = fresh.claim(wanted);
  while (taken.contains(name));
  return StringRef(name).copy(arena);
}

void GraphWriter::nameArgument(BlockArgument argument, StringRef name) {
  names[argument] = name;
  taken.insert(name);
}

absl::StatusOr<Message> GraphWriter::writeGraph(Block &block, DictionaryAttr described) {
  llvm::DenseSet<StringRef> defaults;
  for (Operation *op : initializersOf(numberOfGraph(described)))
    defaults.insert(nameOf(op->getResult(0)));
  SmallVector<StringRef> inputs;
  SmallVector<StringRef> outputs;
  TAC_RETURN_IF_ERROR(forEachKeptField(described, [&](const WireField &own) {
    const StringRef name = bytesIn(own.data, field::value_info::Name);
    if (own.is(field::graph::Input) && !defaults.contains(name))
      inputs.push_back(name);
    else if (own.is(field::graph::Output))
      outputs.push_back(name);
  }));
  if (inputs.size() != block.getNumArguments() || block.empty())
    return invalidOp(block.getParentOp(), "{0} does not have the inputs that its graph declares");
  for (const auto [argument, name] : llvm::zip(block.getArguments(), inputs))
    nameArgument(argument, name);

  TAC_ASSIGN_OR_RETURN(Message graph, writeBody(block, numberOfGraph(described)));
  const auto returned =
      llvm::map_range(block.back().getOperands(), [&](Value v) { return nameOf(v); });
  if (!llvm::equal(returned, outputs))
    return invalidOp(block.getParentOp(),
                     "{0} does not return the outputs that its graph declares");
  TAC_RETURN_IF_ERROR(addKeptFields(described, graph));
  return graph;
}

absl::StatusOr<Message> GraphWriter::writeBody(Block &block, int64_t graphNumber) {
  Body body{Message(arena), {graphCount++, 0}};
  for (Operation *op : initializersOf(graphNumber))
    TAC_RETURN_IF_ERROR(at(op, writeInitializer(op, body.message)));
  for (Operation &op : bodyOps(block))
    TAC_RETURN_IF_ERROR(writeOp(&op, deviceOf ? deviceOf(&op) : "", body));
  for (const std::string &key : body.keys)
    written.erase(key);
  return std::move(body.message);
}

absl::Status GraphWriter::writeInitializer(Operation *op, Message &graph) {
  const DictionaryAttr described = nodeInfo(op);
  const bool isSparse = entry(described, info::isSparse) != nullptr;
  Message tensor(arena);
  if (isSparse || entry(described, info::isOpaque)) {
    TAC_RETURN_IF_ERROR(addKeptFields(described, tensor));
  } else {
    TAC_ASSIGN_OR_RETURN(tensor, writeTensor(op->getAttr("value"), described, arena));
    tensor.addBytes(field::tensor::Name, nameOf(op->getResult(0)));
  }
  graph.addMessage(isSparse ? field::graph::SparseInitializer : field::graph::Initializer,
                   std::move(tensor));
  return absl::OkStatus();
}

std::string GraphWriter::keyOf(Operation *op, StringRef device) const {
  const DictionaryAttr first = op->getNumResults() == 0 ? nullptr : tensorInfo(op->getResult(0));
  const void *identity = first && op->getNumRegions() == 0 ? first.getAsOpaquePointer() : op;
  std::string key = text("{0} {1}", identity, device);
  for (const Value operand : op->getOperands())
    (key += '\0') += nameOf(operand);
  return key;
}

absl::Status GraphWriter::writeOp(Operation *op, StringRef device, Body &body) {
  if (isOp(op, OpKind::OnnxInitializer) || isOp(op, OpKind::OnnxNoValue))
    return isLiteral(op) ? absl::OkStatus()
                         : invalidOp(op, "{0} must have one result and no operand");
  if (isGroup(op)) {
    for (Operation &member : bodyOps(op->getRegion(0).front()))
      TAC_RETURN_IF_ERROR(writeOp(&member, device, body));
    for (const Value result : op->getResults())
      names[result] = nameOf(sourceOf(result));
    return absl::OkStatus();
  }

  const auto ownsName = [&](Value result) { return owners.lookup(tensorInfo(result)) == result; };
  std::string key = keyOf(op, device);
  if (Operation *twin = written.lookup(key); twin && llvm::none_of(op->getResults(), ownsName)) {
    for (const auto [result, other] : llvm::zip(op->getResults(), twin->getResults()))
      names[result] = nameOf(other);
    positions[op] = positions.lookup(twin);
    return absl::OkStatus();
  }
  TAC_ASSIGN_OR_RETURN(Message node, writeNode(op, device));
  body.message.addMessage(field::graph::Node, std::move(node));
  positions[op] = body.next;
  ++body.next.index;
  if (written.try_emplace(key, op).second)
    body.keys.push_back(std::move(key));
  return absl::OkStatus();
}

/// Returns whether they have the names that they were read with.
bool GraphWriter::nameResults(Operation *op) {
  bool isOriginal = true;
  for (const Value result : op->getResults()) {
    if (isAbsent(result))
      continue;
    const DictionaryAttr described = tensorInfo(result);
    const StringRef name = described ? tensorName(result) : "";
    const bool keepsName =
        !name.empty() && owners.try_emplace(described, result).first->second == result;
    names[result] = keepsName ? name : freshName(name.empty() ? "tensor" : name);
    isOriginal &= keepsName;
  }
  return isOriginal;
}

absl::StatusOr<Message> GraphWriter::writeNode(Operation *op, StringRef device) {
  const DictionaryAttr described = nodeInfo(op);
  const StringRef opName = op->getName().getStringRef();
  Message node(arena);
  for (const Value operand : op->getOperands())
    node.addBytes(field::node::Input, nameOf(operand));
  const bool isOriginal = nameResults(op);
  for (const Value result : op->getResults())
    node.addBytes(field::node::Output, nameOf(result));
  if (const StringAttr name = entry(described, info::name))
    node.addBytes(field::node::Name,
                  isOriginal || name.empty() ? name.getValue() : freshName(name));
  const StringAttr type = entry(described, info::type);
  node.addBytes(field::node::Type, type ? type.getValue() : typeIn(opName));
  if (const StringAttr domain = entry(described, info::domain); domain || !domainIn(opName).empty())
    node.addBytes(field::node::Domain, domain ? domain.getValue() : domainIn(opName));
  TAC_RETURN_IF_ERROR(writeAttributes(op, node));

  TAC_RETURN_IF_ERROR(at(op, forEachKeptField(described, [&](const WireField &own) {
                           if (device.empty() || !own.is(field::node::Metadata) ||
                               bytesIn(own.data, field::entry::Key) != annotationKey)
                             node.add(own);
                         })));
  if (!device.empty())
    node.addMessage(field::node::Metadata, entryOf(annotationKey, device, arena));
  return node;
}

absl::Status GraphWriter::writeAttributes(Operation *op, Message &node) {
  const auto write = [&](StringRef name, DictionaryAttr described) -> absl::StatusOr<Message> {
    if (entry(described, info::isOpaque)) {
      Message whole(arena);
      TAC_RETURN_IF_ERROR(addKeptFields(described, whole));
      return whole;
    }
    const std::optional<int64_t> region = integerOf(entry(described, info::region));
    if (!region && op->hasAttr(name))
      return writeAttribute(name, op->getAttr(name), described, arena);
    if (!region || *region < 0 || std::cmp_greater_equal(*region, op->getNumRegions()) ||
        !op->getRegion(*region).hasOneBlock())
      return invalid("the op lacks it");
    TAC_ASSIGN_OR_RETURN(Message graph,
                         writeGraph(op->getRegion(*region).front(), entry(described, info::graph)));
    return writeGraphAttribute(std::move(graph), described, arena);
  };
  SmallVector<std::pair<StringRef, DictionaryAttr>> all;
  llvm::SmallDenseSet<StringRef> listed;
  for (const Attribute element : elementsOf(entry(nodeInfo(op), info::attributes))) {
    auto described = dyn_cast<DictionaryAttr>(element);
    listed.insert(all.emplace_back(stringOf(entry(described, info::name)), described).first);
  }
  for (const NamedAttribute named : op->getAttrs())
    if (isNameOfNodeAttribute(named.getName()) && !listed.contains(named.getName()))
      all.emplace_back(named.getName(), nullptr);
  for (const auto &[name, described] : all) {
    absl::StatusOr<Message> attribute = write(name, described);
    if (!attribute.ok())
      return at(op, at("attribute " + quote(name), attribute.status()));
    node.addMessage(field::node::Attribute, *std::move(attribute));
  }
  return absl::OkStatus();
}

} // namespace tac::onnx
