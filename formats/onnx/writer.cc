#include "formats/onnx/writer.h"

#include "dialect/call_graph.h"
#include "dialect/diagnostics.h"
#include "dialect/onnx/ir.h"
#include "formats/onnx/graph_writer.h"
#include "formats/onnx/tensors.h"

using namespace mlir;

namespace tac::onnx {
namespace {

DictionaryAttr mainGraphInfo(ModuleOp module) {
  return primaryFunction(module)->getAttrOfType<DictionaryAttr>(graphAttribute);
}

absl::Status finish(Message model, Message graph, llvm::raw_ostream &stream) {
  model.addMessage(field::model::Graph, std::move(graph));
  if (model.size() > largestMessage)
    return absl::ResourceExhaustedError(
        "the .onnx file would be over 2 GiB; save the model with external data first");
  model.write(stream);
  return absl::OkStatus();
}

/// Declares the inputs and outputs of a partition.
class Boundary {
public:
  Boundary(Message &graph, llvm::BumpPtrAllocator &arena) : graph(graph), arena(arena) {}

  absl::Status useDeclarationsOf(DictionaryAttr wholeGraph) {
    return forEachKeptField(wholeGraph, [&](const WireField &own) {
      const StringRef name = bytesIn(own.data, field::value_info::Name);
      if (own.is(field::graph::Input) || own.is(field::graph::Output))
        ofInterface.try_emplace(name, own.data);
    });
  }

  void declare(uint32_t number, StringRef name, Type type) {
    if (const auto found = ofInterface.find(name); found != ofInterface.end())
      graph.addBytes(number, found->second);
    else
      graph.addMessage(number, writeValueInfo(name, type, arena));
  }

private:
  Message &graph;
  llvm::BumpPtrAllocator &arena;
  /// The whole model's own inputs and outputs, whose dimensions keep their names.
  DenseMap<StringRef, StringRef> ofInterface;
};

} // namespace

absl::Status checkWritable(ModuleOp module) {
  absl::Status status;
  module.walk([&](Operation *op) {
    if (!isOnnxOp(op) && !isa<ModuleOp, func::FuncOp, func::ReturnOp, func::CallOp>(op))
      status.Update(invalidOp(op, "{0} is not an op of ONNX; only a model that was read from .onnx "
                                  "can be written as .onnx"));
    else if (isa<func::CallOp>(op) && !op->hasAttr(attr::interfaceName))
      status.Update(invalidOp(op, "{0} cannot be written as .onnx"));
  });
  TAC_RETURN_IF_ERROR(status);
  if (!modelInfo(module) || !mainGraphInfo(module) ||
      !primaryFunction(module).getBody().hasOneBlock())
    return invalid("only a model that was read from .onnx can be written as .onnx");
  return absl::OkStatus();
}

absl::Status writeModel(ModuleOp module, const WriteOptions &options, llvm::raw_ostream &stream) {
  llvm::BumpPtrAllocator arena;
  func::FuncOp main = primaryFunction(module);
  GraphWriter writer(main, options.deviceOf, arena);
  TAC_ASSIGN_OR_RETURN(Message graph, writer.writeGraph(main.front(), mainGraphInfo(module)));

  auto added = options.otherMetadata;
  if (options.metadata)
    added.emplace_back(options.metadataName, options.metadata(writer.positions));
  Message model(arena);
  TAC_RETURN_IF_ERROR(forEachKeptField(modelInfo(module), [&](const WireField &own) {
    if (!own.is(field::model::Metadata) ||
        !llvm::is_contained(llvm::make_first_range(added), bytesIn(own.data, field::entry::Key)))
      model.add(own);
  }));
  for (const auto &[key, value] : added)
    model.addMessage(field::model::Metadata, entryOf(key, value, arena));
  return finish(std::move(model), std::move(graph), stream);
}

absl::Status writePartition(ModuleOp module, ArrayRef<func::FuncOp> functions,
                            llvm::raw_ostream &stream) {
  llvm::BumpPtrAllocator arena;
  Message model(arena);
  uint64_t version = 0;
  TAC_RETURN_IF_ERROR(forEachKeptField(modelInfo(module), [&](const WireField &own) {
    version = own.number == field::model::IrVersion ? own.integer : version;
    if (!own.is(field::model::Training))
      model.add(own);
  }));
  if (auto added = module->getAttrOfType<DictionaryAttr>(partitionMetadataAttribute))
    for (const NamedAttribute own : added)
      model.addMessage(field::model::Metadata,
                       entryOf(own.getName(), stringOf(own.getValue()), arena));

  func::FuncOp function = functions.front();
  GraphWriter writer(function, nullptr, arena);
  for (const BlockArgument argument : function.getArguments())
    writer.nameArgument(argument, tensorName(argument));
  TAC_ASSIGN_OR_RETURN(Message graph, writer.writeBody(function.front(), 0));
  graph.addBytes(field::graph::Name, function.getName());
  Boundary boundary(graph, arena);
  TAC_RETURN_IF_ERROR(boundary.useDeclarationsOf(mainGraphInfo(module)));
  SmallVector<Value> inputs(function.getArguments());
  constexpr uint64_t firstVersionWithPlainInitializers = 4;
  if (version < firstVersionWithPlainInitializers)
    for (Operation *initializer : writer.initializersOf(0))
      inputs.push_back(initializer->getResult(0));
  for (const Value input : inputs)
    boundary.declare(field::graph::Input, writer.nameOf(input), input.getType());
  for (const Value output : function.front().back().getOperands())
    boundary.declare(field::graph::Output, writer.nameOf(output), output.getType());
  return finish(std::move(model), std::move(graph), stream);
}

} // namespace tac::onnx
