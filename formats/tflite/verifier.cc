#include "formats/tflite/verifier.h"

namespace tac::tflite {
namespace {

using flatbuffers::Table;
using flatbuffers::uoffset_t;
using flatbuffers::voffset_t;

/// Walks every table by reflection. Unlike FlatBuffers' own verifiers, whose checks it uses, it
/// says where a file is broken, and notices fields that the schema lacks.
class StructureWalk {
public:
  explicit StructureWalk(VerifiedFile &file)
      : file(file), base(file.bytes.bytes_begin()),
        // A larger file keeps its buffers after the flatbuffer, which cannot reach 2 GB.
        size(std::min<size_t>(file.bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1)),
        verifier(base, size, /*_max_depth=*/64, /*_max_tables=*/static_cast<uoffset_t>(size)),
        budget((16 * size) + (size_t{1} << 20)) {}

  absl::Status run() {
    const uint8_t *root = follow(base);
    if (root && walkTable(root, *objects.root_table()))
      return absl::OkStatus();
    if (budget == 0)
      return invalid("its tables refer to the same data over and over, at {0}", place());
    return invalid("the file is truncated or corrupt: {0} does not lie within its {1} bytes",
                   place(), file.bytes.size());
  }

private:
  struct Step {
    const reflection::Field *field;
    std::optional<uoffset_t> index;
  };

  std::string place() const {
    std::string result;
    for (const Step &step : path) {
      result += (result.empty() ? "" : ".") + step.field->name()->str();
      if (step.index)
        result += text("[{0}]", *step.index);
    }
    return result.empty() ? "the root table" : result;
  }

  void noteUnknown(const std::string &what) {
    if (file.firstUnknown.empty())
      file.firstUnknown = text("{0} at {1}", what, place());
    if (currentOperator)
      file.operatorsWithUnknowns.insert(currentOperator);
  }

  void reach(const uint8_t *end) { file.end = std::max<uint64_t>(file.end, end - base); }

  /// Tables can be shared, so without a budget a small file could take any time to verify.
  bool spend(size_t bytes) {
    budget -= std::min(budget, bytes);
    return budget > 0;
  }

  const uint8_t *follow(const uint8_t *reference) const {
    const uoffset_t offset = verifier.VerifyOffset(reference - base);
    return offset == 0 ? nullptr : reference + offset;
  }

  bool walkTable(const uint8_t *start, const reflection::Object &object) {
    const auto &table = *reinterpret_cast<const Table *>(start);
    if (!table.VerifyTableStart(verifier))
      return false;
    const uint8_t *vtable = table.GetVTable();
    const auto vtableSize = flatbuffers::ReadScalar<voffset_t>(vtable);
    if (!spend(16 + vtableSize))
      return false;
    reach(vtable + vtableSize);
    reach(start + sizeof(uoffset_t));
    if (&object == operatorTable)
      currentOperator = start;

    const uoffset_t known = object.fields()->size();
    for (uoffset_t slot = known; 4 + (2 * slot) < vtableSize; ++slot)
      if (table.CheckField(4 + (2 * slot)))
        noteUnknown(text("field number {0} of {1}", slot, nameOf(object)));
    for (const reflection::Field *field : *object.fields()) {
      if (!table.CheckField(field->offset()))
        continue;
      path.push_back({field, std::nullopt});
      if (!walkField(table, *field))
        return false;
      path.pop_back();
    }
    if (&object == operatorTable)
      currentOperator = nullptr;
    return verifier.EndTable();
  }

  bool walkScalar(const uint8_t *address, size_t width) {
    reach(address + width);
    return verifier.Verify(address - base, width) &&
           verifier.VerifyAlignment(address - base, std::min<size_t>(width, 4));
  }

  bool walkField(const Table &table, const reflection::Field &field) {
    const reflection::BaseType type = field.type()->base_type();
    const uint8_t *address = table.GetAddressOf(field.offset());
    if (!walkScalar(address, flatbuffers::GetTypeSize(type)))
      return false;
    if (type == reflection::UType && *address != 0 && !unionMember(field, *address))
      noteUnknown(text("table number {0}", unsigned{*address}));
    if (flatbuffers::IsScalar(type))
      return true;

    const uint8_t *target = follow(address);
    if (!target)
      return false;
    if (type == reflection::Obj)
      return walkTable(target, *objects.objects()->Get(field.type()->index()));
    if (type != reflection::Union)
      return walkVector(target, field);
    const uint8_t *tag = table.GetAddressOf(field.offset() - sizeof(voffset_t));
    if (tag && !walkScalar(tag, 1))
      return false;
    const reflection::Object *member = tag ? unionMember(field, *tag) : nullptr;
    return !member || walkTable(target, *member);
  }

  bool walkVector(const uint8_t *start, const reflection::Field &field) {
    const bool isString = field.type()->base_type() == reflection::String;
    const reflection::BaseType element = field.type()->element();
    const size_t width = isString ? 1 : flatbuffers::GetTypeSize(element);
    size_t end = 0;
    if (!verifier.VerifyVectorOrString(start, width, &end) ||
        (isString && !verifier.VerifyString(reinterpret_cast<const flatbuffers::String *>(start))))
      return false;
    reach(base + end);
    if (&field != bufferData && !spend(base + end - start))
      return false;
    if (isString || element != reflection::Obj)
      return true;

    const reflection::Object &object = *objects.objects()->Get(field.type()->index());
    const auto count = flatbuffers::ReadScalar<uoffset_t>(start);
    for (uoffset_t index = 0; index < count; ++index) {
      path.back().index = index;
      const uint8_t *table = follow(start + (sizeof(uoffset_t) * (index + 1)));
      if (!table || !walkTable(table, object))
        return false;
    }
    return true;
  }

  VerifiedFile &file;
  const uint8_t *base;
  size_t size;
  flatbuffers::Verifier verifier;
  size_t budget;
  const reflection::Schema &objects = schema();
  const reflection::Object *operatorTable = tableNamed("Operator");
  const reflection::Field *bufferData = tableNamed("Buffer")->fields()->LookupByKey("data");
  const void *currentOperator = nullptr;
  llvm::SmallVector<Step> path;
};

absl::Status checkIndex(int64_t index, size_t count, llvm::StringRef noun) {
  if (index >= 0 && std::cmp_less(index, count))
    return absl::OkStatus();
  return invalid("refers to {0} {1}, but there are {2}", noun, index, count);
}

absl::Status checkTensors(const flatbuffers::Vector<int32_t> *indices, size_t count,
                          bool mayBeAbsent = false) {
  for (const int32_t index : view(indices))
    if (!mayBeAbsent || index != -1)
      TAC_RETURN_IF_ERROR(checkIndex(index, count, "tensor"));
  return absl::OkStatus();
}

absl::Status checkSpan(VerifiedFile &file, uint64_t offset, uint64_t size) {
  if (!isFileOffset(offset))
    return absl::OkStatus();
  if (offset > file.bytes.size() || size > file.bytes.size() - offset)
    return invalid("the file is truncated or corrupt: {0} bytes at offset {1} do not lie within "
                   "its {2} bytes",
                   size, offset, file.bytes.size());
  file.end = std::max(file.end, offset + size);
  return absl::OkStatus();
}

template <typename T, typename Check>
absl::Status checkEach(const flatbuffers::Vector<flatbuffers::Offset<T>> *tables,
                       llvm::StringRef noun, Check check) {
  for (const auto [index, table] : llvm::enumerate(tablesOf(tables)))
    if (const absl::Status status = check(*table); !status.ok())
      return at(text("{0} {1}", noun, index), status);
  return absl::OkStatus();
}

absl::Status checkBuffer(const wire::Model &model, int64_t index) {
  // Buffer 0 means no data, even in a file that has no buffers.
  return index == 0 ? absl::OkStatus()
                    : checkIndex(index, flatbuffers::VectorLength(model.buffers()), "buffer");
}

absl::Status checkSubgraph(VerifiedFile &file, const wire::SubGraph &subgraph) {
  const wire::Model &model = *file.model;
  const size_t tensors = flatbuffers::VectorLength(subgraph.tensors());
  TAC_RETURN_IF_ERROR(at("inputs", checkTensors(subgraph.inputs(), tensors)));
  TAC_RETURN_IF_ERROR(at("outputs", checkTensors(subgraph.outputs(), tensors)));
  TAC_RETURN_IF_ERROR(checkEach(subgraph.tensors(), "tensor", [&](const wire::Tensor &tensor) {
    return checkBuffer(model, tensor.buffer());
  }));
  return checkEach(subgraph.operators(), "operator", [&](const wire::Operator &op) {
    TAC_RETURN_IF_ERROR(checkIndex(
        op.opcode_index(), flatbuffers::VectorLength(model.operator_codes()), "operator code"));
    TAC_RETURN_IF_ERROR(checkTensors(op.inputs(), tensors, /*mayBeAbsent=*/true));
    TAC_RETURN_IF_ERROR(checkTensors(op.outputs(), tensors));
    TAC_RETURN_IF_ERROR(checkTensors(op.intermediates(), tensors));
    TAC_RETURN_IF_ERROR(
        checkSpan(file, op.large_custom_options_offset(), op.large_custom_options_size()));
    const std::optional<DispatchOptions> program = file.programOf(op);
    return program ? checkSpan(file, program->offset, program->size) : absl::OkStatus();
  });
}

absl::Status checkSignature(const wire::Model &model, const wire::SignatureDef &signature) {
  TAC_RETURN_IF_ERROR(
      checkIndex(signature.subgraph_index(), model.subgraphs()->size(), "subgraph"));
  const size_t tensors =
      flatbuffers::VectorLength(model.subgraphs()->Get(signature.subgraph_index())->tensors());
  const auto check = [&](const wire::TensorMap &map) {
    return checkIndex(map.tensor_index(), tensors, "tensor");
  };
  TAC_RETURN_IF_ERROR(checkEach(signature.inputs(), "input", check));
  return checkEach(signature.outputs(), "output", check);
}

absl::Status checkIndices(VerifiedFile &file) {
  const wire::Model &model = *file.model;
  if (flatbuffers::VectorLength(model.subgraphs()) == 0)
    return invalid("the model has no subgraph");
  TAC_RETURN_IF_ERROR(checkEach(model.buffers(), "buffer", [&](const wire::Buffer &buffer) {
    return checkSpan(file, buffer.offset(), buffer.size());
  }));
  TAC_RETURN_IF_ERROR(checkEach(model.subgraphs(), "subgraph", [&](const wire::SubGraph &subgraph) {
    return checkSubgraph(file, subgraph);
  }));
  TAC_RETURN_IF_ERROR(checkEach(model.metadata(), "metadata", [&](const wire::Metadata &metadata) {
    return checkBuffer(model, metadata.buffer());
  }));
  for (const int32_t index : view(model.metadata_buffer()))
    TAC_RETURN_IF_ERROR(at("metadata_buffer", checkBuffer(model, index)));
  return checkEach(model.signature_defs(), "signature", [&](const wire::SignatureDef &signature) {
    return checkSignature(model, signature);
  });
}

} // namespace

llvm::StringRef VerifiedFile::bufferData(uint32_t index) const {
  if (index >= flatbuffers::VectorLength(model->buffers()))
    return "";
  const wire::Buffer &buffer = *model->buffers()->Get(index);
  return isFileOffset(buffer.offset()) ? bytes.substr(buffer.offset(), buffer.size())
                                       : view(buffer.data());
}

llvm::StringRef VerifiedFile::customOptions(const wire::Operator &op) const {
  return isFileOffset(op.large_custom_options_offset())
             ? bytes.substr(op.large_custom_options_offset(), op.large_custom_options_size())
             : view(op.custom_options());
}

std::optional<DispatchOptions> VerifiedFile::programOf(const wire::Operator &op) const {
  if (view(model->operator_codes()->Get(op.opcode_index())->custom_code()) != dispatchOpCode)
    return std::nullopt;
  const std::optional<DispatchOptions> options = decodeDispatchOptions(customOptions(op));
  return options && isFileOffset(options->offset) ? options : std::nullopt;
}

bool hasTfliteIdentifier(llvm::StringRef bytes) {
  return bytes.substr(sizeof(uoffset_t)).starts_with(wire::ModelIdentifier());
}

absl::StatusOr<VerifiedFile> verifyFile(llvm::StringRef bytes) {
  VerifiedFile file{.bytes = bytes};
  TAC_RETURN_IF_ERROR(StructureWalk(file).run());
  file.model = wire::GetModel(bytes.data());
  TAC_RETURN_IF_ERROR(checkIndices(file));
  return file;
}

} // namespace tac::tflite
