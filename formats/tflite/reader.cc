#include "formats/tflite/reader.h"

#include "dialect/attributes.h"
#include "formats/tflite/appended_zip.h"
#include "formats/tflite/fields.h"
#include "formats/tflite/metadata.h"
#include "formats/tflite/subgraph_reader.h"
#include "formats/tflite/table_attrs.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <llvm/ADT/BitVector.h>

using namespace mlir;

namespace tac::tflite {
namespace {

class ModelReader {
public:
  ModelReader(const VerifiedFile &file, ModuleOp module)
      : file(file), model(*file.model), module(module), builder(module.getBodyRegion()),
        context{.file = file, .constants = ConstantReader(module.getContext())} {}

  absl::Status read() {
    TAC_RETURN_IF_ERROR(readModelInfo());
    TAC_ASSIGN_OR_RETURN(const ControlEdges edges, readMetadata());
    declareFunctions();
    for (const auto [index, subgraph] : llvm::enumerate(tablesOf(model.subgraphs())))
      if (const absl::Status status =
              readSubgraph(context, *subgraph, edges[index], functions[index]);
          !status.ok())
        return at(text("subgraph {0}", index), status);
    if (!context.loops.empty()) {
      const SymbolTable symbols(module);
      for (Operation *loop : context.loops)
        TAC_RETURN_IF_ERROR(buildLoopRegions(loop, symbols));
    }
    markEntryPoint(0);
    readSignatures();
    return absl::OkStatus();
  }

private:
  void declareFunctions() {
    UniqueNames names;
    // With several signatures the primary subgraph keeps its name, as in TensorFlow's import.
    const bool keepsName = flatbuffers::VectorLength(model.signature_defs()) > 1;
    for (const auto [index, subgraph] : llvm::enumerate(tablesOf(model.subgraphs()))) {
      std::string name = printable(view(subgraph->name()));
      if (index == 0 && (!keepsName || name.empty()))
        name = "main";
      else if (name.empty())
        name = text("fn_{0}", index);
      functions.push_back(func::FuncOp::create(builder, builder.getUnknownLoc(), names.claim(name),
                                               builder.getFunctionType({}, {})));
      functions.back().setPrivate();
      context.functionNames.push_back(functions.back().getSymNameAttr());
      // Only the primary subgraph may be called that.
      names.claim("main");
    }
  }

  void markEntryPoint(uint32_t index) {
    const wire::SubGraph &subgraph = *model.subgraphs()->Get(index);
    NamedAttrList lists;
    for (const auto &[key, tensors] :
         {std::pair("inputs", subgraph.inputs()), std::pair("outputs", subgraph.outputs())}) {
      const auto names = llvm::map_range(
          view(tensors), [&](int32_t i) { return view(subgraph.tensors()->Get(i)->name()); });
      if (!names.empty())
        lists.append(key, builder.getStringAttr(llvm::join(names, ",")));
    }
    functions[index].setPublic();
    functions[index]->setAttr(attr::entryFunction, lists.getDictionary(builder.getContext()));
  }

  /// One attribute dictionary for each of `tensors`, with the signature's name for it added.
  SmallVector<DictionaryAttr>
  withIndexPaths(ArrayRef<int32_t> tensors, ArrayAttr existing,
                 const flatbuffers::Vector<flatbuffers::Offset<wire::TensorMap>> *names) {
    DenseMap<int64_t, StringRef> byTensor;
    for (const wire::TensorMap *map : tablesOf(names))
      byTensor.try_emplace(map->tensor_index(), view(map->name()));
    SmallVector<DictionaryAttr> result;
    for (const auto [position, tensor] : llvm::enumerate(tensors)) {
      result.push_back(existing ? cast<DictionaryAttr>(existing[position])
                                : builder.getDictionaryAttr({}));
      if (const auto name = byTensor.find(tensor); name != byTensor.end())
        result.back() =
            withEntry(result.back(), attr::indexPath, builder.getStrArrayAttr(name->second));
    }
    return result;
  }

  void readSignatures() {
    const reflection::Object &object = *tableNamed("SignatureDef");
    std::vector<SmallVector<Attribute, 1>> tables(functions.size());
    std::vector<SmallVector<StringRef, 1>> keys(functions.size());
    for (const auto [order, signature] : llvm::enumerate(tablesOf(model.signature_defs()))) {
      const uint32_t index = signature->subgraph_index();
      NamedAttrList fields(readTable(builder, asTable(signature), object));
      fields.erase("subgraph_index");
      fields.set("order", builder.getI32IntegerAttr(static_cast<int32_t>(order)));
      tables[index].push_back(fields.getDictionary(builder.getContext()));
      keys[index].push_back(view(signature->signature_key()));
      if (keys[index].size() > 1)
        continue;
      markEntryPoint(index);
      func::FuncOp function = functions[index];
      const wire::SubGraph &subgraph = *model.subgraphs()->Get(index);
      function.setAllArgAttrs(
          withIndexPaths(view(subgraph.inputs()), function.getAllArgAttrs(), signature->inputs()));
      function.setAllResultAttrs(
          withIndexPaths(view(subgraph.outputs()), nullptr, signature->outputs()));
      module->setAttr(attr::savedModel, builder.getUnitAttr());
    }
    for (const auto [function, ownTables, ownKeys] : llvm::zip(functions, tables, keys))
      if (!ownKeys.empty()) {
        function->setAttr(attr::signatures, builder.getArrayAttr(ownTables));
        function->setAttr(attr::exportedNames, builder.getStrArrayAttr(ownKeys));
      }
  }

  absl::StatusOr<ControlEdges> readMetadata() {
    ControlEdges edges;
    std::vector<MetadataEntry> entries;
    for (const wire::Metadata *metadata : tablesOf(model.metadata())) {
      MetadataEntry &entry =
          entries.emplace_back(view(metadata->name()), file.bufferData(metadata->buffer()));
      // The edges become tokens. The entry stays, empty, because a runtime that finds none adds
      // edges of its own.
      if (entry.name == controlEdgesKey) {
        TAC_ASSIGN_OR_RETURN(edges, decodeControlEdges(std::exchange(entry.data, "")));
      }
    }
    if (edges.size() > model.subgraphs()->size())
      return invalid("{0} covers {1} subgraphs, but there are {2}", controlEdgesKey, edges.size(),
                     model.subgraphs()->size());
    edges.resize(model.subgraphs()->size());
    setMetadata(module, entries);
    return edges;
  }

  void readBufferInfo(NamedAttrList &info) {
    llvm::BitVector isUsed(std::max<size_t>(1, flatbuffers::VectorLength(model.buffers())));
    // The lowest bit that is set in any weight's position is the alignment that all share.
    uint64_t positions = 0;
    for (const wire::SubGraph *subgraph : tablesOf(model.subgraphs()))
      for (const wire::Tensor *tensor : tablesOf(subgraph->tensors())) {
        isUsed[tensor->buffer()] = tensor->buffer() != 0;
        if (const StringRef data = file.bufferData(tensor->buffer()); !data.empty())
          positions |= data.data() - file.bytes.data();
      }
    constexpr uint64_t largestAlignment = 1 << 14;
    if (const uint64_t alignment = llvm::MinAlign(positions, largestAlignment);
        positions != 0 && alignment > 16)
      info.append(model_field::bufferAlignment,
                  builder.getI32IntegerAttr(static_cast<int32_t>(alignment)));
    for (const wire::Metadata *metadata : tablesOf(model.metadata()))
      isUsed.set(metadata->buffer());

    SmallVector<Attribute> listed;
    for (const int32_t index : view(model.metadata_buffer())) {
      isUsed.set(index);
      listed.push_back(builder.getStringAttr(file.bufferData(index)));
    }
    SmallVector<Attribute> unused;
    for (const auto [index, buffer] : llvm::enumerate(tablesOf(model.buffers()))) {
      if (isFileOffset(buffer->offset()))
        info.set(model_field::buffersByOffset, builder.getUnitAttr());
      if (const StringRef data = file.bufferData(index); !isUsed[index] && !data.empty())
        unused.push_back(context.constants.blob(data));
    }
    appendIfAny(info, model_field::metadataBuffer, listed);
    appendIfAny(info, model_field::unusedBuffers, unused);
  }

  void readUnusedCodes(NamedAttrList &info) {
    llvm::BitVector isUsed(flatbuffers::VectorLength(model.operator_codes()));
    for (const wire::SubGraph *subgraph : tablesOf(model.subgraphs()))
      for (const wire::Operator *op : tablesOf(subgraph->operators()))
        isUsed.set(op->opcode_index());
    SmallVector<Attribute> unused;
    for (const auto [index, code] : llvm::enumerate(tablesOf(model.operator_codes())))
      if (!isUsed[index])
        unused.push_back(readTable(builder, asTable(code), *tableNamed("OperatorCode")));
    appendIfAny(info, model_field::unusedOperatorCodes, unused);
  }

  void appendIfAny(NamedAttrList &info, StringRef key, ArrayRef<Attribute> elements) {
    if (!elements.empty())
      info.append(key, builder.getArrayAttr(elements));
  }

  absl::Status readModelInfo() {
    module->setAttr(attr::schemaVersion,
                    builder.getI32IntegerAttr(static_cast<int32_t>(model.version())));
    if (model.description())
      module->setAttr(attr::description, builder.getStringAttr(view(model.description())));

    NamedAttrList info;
    readBufferInfo(info);
    readUnusedCodes(info);
    for (const char *name : {"external_buffer_groups", "external_buffers"}) {
      const reflection::Field &field = *schema().root_table()->fields()->LookupByKey(name);
      if (isSet(asTable(&model), field))
        info.append(name, readField(builder, asTable(&model), field));
    }
    if (!file.firstUnknown.empty())
      info.append(model_field::unknownField, builder.getStringAttr(file.firstUnknown));

    const StringRef tail = file.bytes.drop_front(file.end);
    TAC_ASSIGN_OR_RETURN(const StringRef zip, findZip(tail));
    if (!zip.empty())
      info.append(model_field::appendedZip, context.constants.blob(zip));
    // With an unknown field, the data that it refers to could not be told from trailing bytes.
    if (const StringRef rest = tail.drop_back(zip.size());
        file.firstUnknown.empty() && rest.find_first_not_of('\0') != StringRef::npos)
      info.append(model_field::trailingBytes, context.constants.blob(rest));
    if (!info.empty())
      module->setAttr(attr::model, info.getDictionary(builder.getContext()));
    return absl::OkStatus();
  }

  const VerifiedFile &file;
  const wire::Model &model;
  ModuleOp module;
  OpBuilder builder;
  ReadContext context;
  std::vector<func::FuncOp> functions;
};

} // namespace

absl::StatusOr<OwningOpRef<ModuleOp>> readModel(StringRef bytes, MLIRContext *context) {
  TAC_ASSIGN_OR_RETURN(const VerifiedFile file, verifyFile(bytes));
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context));
  TAC_RETURN_IF_ERROR(ModelReader(file, *module).read());
  return module;
}

} // namespace tac::tflite
