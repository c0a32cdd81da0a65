#include "formats/tflite/tensor_writer.h"

#include "dialect/diagnostics.h"
#include "dialect/element_type.h"
#include "dialect/op_semantics.h"
#include "formats/tflite/file_layout.h"
#include "formats/tflite/tensor_encoder.h"

#include <numeric>

using namespace mlir;

namespace tac::tflite {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

TensorSpec specOf(Value value) {
  const DictionaryAttr info = tensorInfo(value);
  TensorSpec spec{.type = value.getType(),
                  .info = info,
                  .value = entry(info, tensor_field::value),
                  .sparsity = entry(info, tensor_field::sparsity),
                  .isVariable = entry(info, tensor_field::isVariable) != nullptr};
  Operation *op = value.getDefiningOp() ? payloadOf(value.getDefiningOp()) : nullptr;
  if (!op || !isLiteral(op))
    return spec;
  spec.isVariable |= op->getDiscardableAttr(attr::isVariable) != nullptr;
  if (auto sparsity = op->getAttrOfType<tfl::SparsityAttr>("s_param")) {
    spec.sparsity = sparsity;
    spec.value = op->getAttr("compressed_data");
  } else if (const Attribute data = op->getAttr("value")) {
    spec.value = data;
  }
  return spec;
}

/// The data to store for a tensor; null if there is none.
absl::StatusOr<Attribute> dataOf(const TensorSpec &spec) {
  if (!spec.value)
    return Attribute();
  // The runtime zeroes variables. TensorFlow gives them values only to tell them apart.
  if (spec.isVariable && !entry(spec.info, tensor_field::value))
    return Attribute();
  auto elements = dyn_cast<ElementsAttr>(spec.value);
  if (!elements)
    return invalid("its value must be dense elements or a dense resource");
  if (ElementType::of(elements.getType()).bits != ElementType::of(spec.type).bits)
    return invalid("its value and its type have elements of different sizes");
  if (spec.sparsity && storedValueCount(spec.sparsity) != elements.getNumElements())
    return invalid("its sparse segments, indices and values do not agree");
  // TAC's modules hold splats whose shape is not that of their tensor.
  auto splat = dyn_cast<SplatElementsAttr>(spec.value);
  auto type = dyn_cast<RankedTensorType>(spec.type);
  if (splat && type && type.hasStaticShape() && !spec.sparsity &&
      splat.getType().getShape() != type.getShape())
    return splat.resizeSplat(type.clone(splat.getElementType()));
  return spec.value;
}

} // namespace

size_t TensorTable::append(const TensorSpec &spec, Value value) {
  const int64_t storedIndex = integerOf(entry(spec.info, tensor_field::index)).value_or(INT64_MAX);
  entries.push_back({spec, value, storedIndex});
  if (spec.info)
    entryWithInfo.try_emplace({spec.info, spec.type}, entries.size() - 1);
  auto details = entry(entry(spec.info, tensor_field::quantization), quantization_field::details);
  for (const StringRef field : tensorFieldsOfDetails)
    if (auto table = entry<DictionaryAttr>(details, field))
      pendingDetached.push_back(table);
  return entries.size() - 1;
}

void TensorTable::add(Value value) {
  if (entryOf.contains(value))
    return;
  const TensorSpec spec = specOf(value);
  Operation *op = value.getDefiningOp();
  const auto twin = op && isLiteral(op) && spec.info ? entryWithInfo.find({spec.info, spec.type})
                                                     : entryWithInfo.end();
  const bool isClone =
      twin != entryWithInfo.end() && entries[twin->second].spec.value == spec.value;
  const size_t index = isClone ? twin->second : append(spec, value);
  entryOf[value] = index;
}

void TensorTable::markVariable(Value value) {
  TensorSpec &spec = entries[entryOf.lookup(value)].spec;
  // A tensor that came from a file keeps the flag that it had there.
  spec.isVariable |= !spec.info;
}

void TensorTable::addDetached(Attribute tensor) { pendingDetached.push_back(tensor); }

void TensorTable::number() {
  while (!pendingDetached.empty()) {
    for (const Attribute tensor : std::exchange(pendingDetached, {})) {
      if (entryOfDetached.contains(tensor))
        continue;
      const TensorSpec spec = TensorSpec::fromDetached(tensor);
      const auto twin = entryWithInfo.find({spec.info, spec.type});
      const size_t index = twin == entryWithInfo.end() ? append(spec, nullptr) : twin->second;
      entryOfDetached[tensor] = index;
    }
  }
  order.resize(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return entries[i].storedIndex; });
  for (const auto [index, entry] : llvm::enumerate(order))
    entries[entry].index = static_cast<int32_t>(index);
}

int32_t TensorTable::indexOfDetached(Attribute tensor) const {
  return entries[entryOfDetached.lookup(tensor)].index;
}

std::optional<int32_t> TensorTable::indexOfStored(int64_t storedIndex, bool wantLast) const {
  const auto found = std::ranges::equal_range(order, storedIndex, {},
                                              [&](size_t i) { return entries[i].storedIndex; });
  if (found.empty())
    return std::nullopt;
  return entries[wantLast ? found.back() : found.front()].index;
}

std::string TensorTable::nameFor(const Entry &entry, UniqueNames &names) const {
  if (!entry.value)
    return names.claim("intermediate");
  if (const StringRef given = givenNames.lookup(entry.value); !given.empty())
    return given.str();
  Operation *op = entry.value.getDefiningOp();
  if (const StringRef name = tensorName(entry.value); !name.empty())
    return names.claim(name);
  return names.claim(op ? payloadOf(op)->getName().getStringRef() : "input");
}

absl::StatusOr<std::vector<Offset<wire::Tensor>>> TensorTable::write(FlatBufferBuilder &builder,
                                                                     BufferTable &buffers) {
  UniqueNames names;
  if (llvm::any_of(entries, [](const Entry &entry) { return !entry.spec.info; }))
    for (const Entry &taken : entries)
      names.claim(taken.spec.info ? stringOf(taken.spec.info.get(tensor_field::name))
                                  : givenNames.lookup(taken.value));

  const auto indexOfReference = [&](Attribute reference) -> std::optional<int32_t> {
    if (isa_and_present<DictionaryAttr>(reference))
      return indexOfDetached(reference);
    if (const auto stored = integerOf(reference); stored && *stored >= 0)
      return indexOfStored(*stored, /*wantLast=*/false).value_or(-1);
    return std::nullopt;
  };
  TensorEncoder encoder(builder, indexOfReference);
  std::vector<Offset<wire::Tensor>> tables;
  for (const size_t index : order) {
    const Entry &tensor = entries[index];
    const auto writeOne = [&]() -> absl::Status {
      if (!isa_and_present<TensorType>(tensor.spec.type))
        return invalid("a .tflite file holds only tensors");
      Offset<flatbuffers::String> name;
      if (!tensor.spec.info)
        name = builder.CreateString(nameFor(tensor, names));
      else if (auto stored = entry(tensor.spec.info, tensor_field::name))
        name = builder.CreateString(stored.data(), stored.size());
      TAC_ASSIGN_OR_RETURN(const Attribute data, dataOf(tensor.spec));
      TAC_ASSIGN_OR_RETURN(const uint32_t buffer, buffers.add(data));
      TAC_ASSIGN_OR_RETURN(tables.emplace_back(), encoder.write(tensor.spec, name, buffer));
      return checkFlatbufferSize(builder.GetSize());
    };
    if (const absl::Status status = writeOne(); !status.ok()) {
      const bool hasLocation = tensor.value && !describe(tensor.value.getLoc()).empty();
      return hasLocation ? at(tensor.value.getLoc(), status)
                         : at(text("tensor {0}", tensor.index), status);
    }
  }
  return tables;
}

} // namespace tac::tflite
