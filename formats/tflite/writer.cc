#include "formats/tflite/writer.h"

#include "dialect/call_graph.h"
#include "formats/tflite/appended_zip.h"
#include "formats/tflite/fields.h"
#include "formats/tflite/metadata.h"
#include "formats/tflite/subgraph_writer.h"
#include "formats/tflite/table_attrs.h"

using namespace mlir;

namespace tac::tflite {
namespace {

using flatbuffers::Offset;
using flatbuffers::uoffset_t;

constexpr uint32_t currentSchemaVersion = 3;
/// TFLite Micro's lookup tables for compressed weights.
constexpr llvm::StringLiteral compressionKey = "COMPRESSION_METADATA";
/// TensorFlow's importer looks for buffers outside the flatbuffer only if it finds this entry.
constexpr MetadataEntry byOffsetMark = {"buffer_location", "outside flatbuffers"};

uint64_t alignmentIn(DictionaryAttr info) {
  const int64_t stored = integerOf(entry(info, model_field::bufferAlignment)).value_or(0);
  return llvm::bit_ceil<uint64_t>(std::clamp<int64_t>(stored, 16, 1 << 14));
}

class ModelWriter {
public:
  ModelWriter(ModuleOp module, const WriteOptions &options, bool isPartition)
      : module(module), options(options), isPartition(isPartition), info(modelInfo(module)),
        context(alignmentIn(info)), builder(context.builder) {}

  absl::Status write(llvm::raw_ostream &stream) {
    if (auto unknown = entry(info, model_field::unknownField))
      return invalid(
          "cannot write .tflite: {0} is newer than this tool's schema, and would be lost",
          printable(unknown));
    // Without this entry the weights are unreadable, so it cannot be dropped as stale ones are.
    if (metadataNamed(module, compressionKey))
      return invalid("cannot write .tflite: {0} refers to buffers by their indices, which would "
                     "change; compress the model after partitioning it",
                     compressionKey);
    TAC_ASSIGN_OR_RETURN(const StringRef zip, bytesOf(ofWholeModel(model_field::appendedZip)));
    TAC_ASSIGN_OR_RETURN(const StringRef trailing,
                         bytesOf(entry(info, model_field::trailingBytes)));
    if (!zip.empty())
      TAC_RETURN_IF_ERROR(moveZip(zip, 0).status());
    TAC_RETURN_IF_ERROR(buildFlatbuffer());
    if (!trailing.empty() && context.hasUnmovableProgram)
      return invalid("cannot write .tflite: DISPATCH_OP refers to {0} bytes after the model by "
                     "their position, in options that this tool cannot update",
                     trailing.size());

    TAC_ASSIGN_OR_RETURN(const uint64_t size, context.layout.write(stream));
    if (isPartition)
      return absl::OkStatus();
    stream << trailing;
    if (!zip.empty()) {
      TAC_ASSIGN_OR_RETURN(const MovedZip moved, moveZip(zip, size + trailing.size()));
      stream << moved.entries << moved.directory;
    }
    return absl::OkStatus();
  }

private:
  Attribute ofWholeModel(StringRef key) const { return isPartition ? nullptr : entry(info, key); }

  absl::StatusOr<StringRef> bytesOf(Attribute blob) {
    if (!blob)
      return StringRef();
    TAC_ASSIGN_OR_RETURN(const ConstantBytes payload,
                         bytesOfConstant(blob, context.buffers.arena()));
    return payload.pattern;
  }

  absl::StatusOr<std::vector<Offset<wire::SubGraph>>> writeSubgraphs() {
    std::vector<func::FuncOp> functions = options.functions;
    if (functions.empty())
      functions = CallGraph(module).functions();
    if (functions.empty())
      return invalid("the module has no function with a body");
    for (auto [index, function] : llvm::enumerate(functions))
      context.subgraphs[function.getName()] = static_cast<int32_t>(index);
    std::vector<Offset<wire::SubGraph>> subgraphs;
    for (const func::FuncOp function : functions) {
      TAC_ASSIGN_OR_RETURN(subgraphs.emplace_back(), writeSubgraph(context, function));
    }
    return subgraphs;
  }

  absl::Status addUnused() {
    for (const Attribute data : elementsOf(ofWholeModel(model_field::unusedBuffers)))
      TAC_RETURN_IF_ERROR(context.buffers.add(data).status());
    for (const Attribute code : elementsOf(ofWholeModel(model_field::unusedOperatorCodes))) {
      TAC_ASSIGN_OR_RETURN(const uoffset_t table, writeTable(builder, *tableNamed("OperatorCode"),
                                                             dyn_cast<DictionaryAttr>(code)));
      context.codes.emplace_back(table);
    }
    return absl::OkStatus();
  }

  Offset<wire::Metadata> writeMetadata(const MetadataEntry &metadata) {
    return wire::CreateMetadata(builder, builder.CreateString(metadata.name.str()),
                                context.buffers.addMetadata(metadata.data));
  }

  std::vector<Offset<wire::Metadata>> writeAllMetadata() {
    std::vector<MetadataEntry> entries = metadataOf(module);
    const auto set = [&](const MetadataEntry &wanted) {
      const auto found = std::ranges::find(entries, wanted.name, &MetadataEntry::name);
      (found == entries.end() ? entries.emplace_back() : *found) = wanted;
    };
    const std::string edges = encodeControlEdges(context.controlEdges);
    if (metadataNamed(module, controlEdgesKey) ||
        llvm::any_of(context.controlEdges, [](const auto &list) { return !list.empty(); }))
      set({controlEdgesKey, edges});
    const std::string extra = options.metadata ? options.metadata(context.positions) : "";
    if (options.metadata)
      set({options.metadataName, extra});

    std::vector<Offset<wire::Metadata>> tables;
    tables.reserve(entries.size() + 1);
    for (const MetadataEntry &entry : entries)
      tables.push_back(writeMetadata(entry));
    return tables;
  }

  /// The first `byOffset` buffers are stored after the flatbuffer.
  std::vector<Offset<wire::Buffer>> writeBuffers(size_t byOffset) {
    std::vector<Offset<wire::Buffer>> tables;
    for (const ConstantBytes &payload : context.buffers.payloads()) {
      if (tables.size() == context.buffers.emptyBuffer()) {
        tables.push_back(wire::CreateBuffer(builder, builder.CreateVector(std::vector<uint8_t>())));
        continue;
      }
      wire::BufferBuilder table(builder);
      if (payload.size > 0 && tables.size() < byOffset)
        context.layout.addByOffset(wire::Buffer::VT_OFFSET, wire::Buffer::VT_SIZE, payload);
      else if (payload.size > 0)
        context.layout.addVector(wire::Buffer::VT_DATA, payload);
      tables.push_back(table.Finish());
    }
    return tables;
  }

  template <typename T>
  Offset<flatbuffers::Vector<T>> vectorIfAny(const std::vector<T> &values) {
    return values.empty() ? 0 : builder.CreateVector(values);
  }

  absl::Status buildFlatbuffer() {
    TAC_ASSIGN_OR_RETURN(const auto subgraphs, writeSubgraphs());
    TAC_RETURN_IF_ERROR(addUnused());
    const size_t weightCount = context.buffers.payloads().size();

    std::vector<Offset<wire::Metadata>> metadata = writeAllMetadata();
    std::vector<int32_t> listedBuffers;
    for (const Attribute data : elementsOf(ofWholeModel(model_field::metadataBuffer)))
      listedBuffers.push_back(static_cast<int32_t>(context.buffers.addMetadata(stringOf(data))));
    const bool isLarge = !context.layout.fitsInFlatbuffer(context.buffers.payloads());
    const bool wasByOffset = entry(info, model_field::buffersByOffset) != nullptr;
    if (isLarge && !wasByOffset && !metadataNamed(module, byOffsetMark.name))
      metadata.push_back(writeMetadata(byOffsetMark));
    const auto buffers =
        builder.CreateVector(writeBuffers(isLarge || wasByOffset ? weightCount : 0));

    llvm::stable_sort(context.signatures, llvm::less_first());
    const auto signatures = llvm::make_second_range(context.signatures);
    const auto signatureVector = vectorIfAny(std::vector(signatures.begin(), signatures.end()));
    TAC_ASSIGN_OR_RETURN(const uoffset_t groups,
                         writeTables(builder, *tableNamed("ExternalBufferGroup"),
                                     entry(info, model_field::externalBufferGroups)));
    TAC_ASSIGN_OR_RETURN(const uoffset_t external,
                         writeTables(builder, *tableNamed("ExternalBuffer"),
                                     entry(info, model_field::externalBuffers)));
    auto description = module->getAttrOfType<StringAttr>(attr::description);
    const auto descriptionString = description ? builder.CreateString(description.str()) : 0;
    const auto codes = builder.CreateVector(context.codes);
    const auto subgraphVector = builder.CreateVector(subgraphs);
    const auto listedVector = vectorIfAny(listedBuffers);
    const auto metadataVector = vectorIfAny(metadata);
    const auto version = integerOf(module->getAttr(attr::schemaVersion));
    wire::FinishModelBuffer(
        builder, wire::CreateModel(builder, version.value_or(currentSchemaVersion), codes,
                                   subgraphVector, descriptionString, buffers, listedVector,
                                   metadataVector, signatureVector, groups, external));
    return absl::OkStatus();
  }

  ModuleOp module;
  const WriteOptions &options;
  bool isPartition;
  DictionaryAttr info;
  WriteContext context;
  flatbuffers::FlatBufferBuilder &builder;
};

} // namespace

absl::Status writeModel(ModuleOp module, const WriteOptions &options, llvm::raw_ostream &stream) {
  return ModelWriter(module, options, /*isPartition=*/false).write(stream);
}

absl::Status writePartition(ModuleOp module, ArrayRef<func::FuncOp> functions,
                            llvm::raw_ostream &stream) {
  const WriteOptions options{.functions = functions.vec()};
  return ModelWriter(module, options, /*isPartition=*/true).write(stream);
}

} // namespace tac::tflite
