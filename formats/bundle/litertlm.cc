#include "formats/bundle/litertlm.h"

#include <formats/bundle/litertlm_header_generated.h>
#include <llvm/Support/Endian.h>

namespace tac {
namespace {

using llvm::StringRef;

constexpr size_t majorVersionAt = 8;
constexpr size_t headerEndAt = 24;
constexpr size_t headerAt = 32;
constexpr uint64_t blockSize = 16384;
constexpr uint8_t tfliteContents = 3;

absl::Status damaged() { return invalid("the .litertlm header is truncated or corrupt"); }

/// A verified copy of the header, whose sections lie in the file and do not overlap.
absl::StatusOr<std::string> readHeader(StringRef bytes) {
  if (bytes.size() < headerAt)
    return damaged();
  if (const uint32_t major = llvm::support::endian::read32le(bytes.data() + majorVersionAt);
      major != 1)
    return invalid("this is version {0} of the .litertlm format, and only version 1 is read",
                   major);
  const uint64_t end = llvm::support::endian::read64le(bytes.data() + headerEndAt);
  if (end < headerAt || end > bytes.size() || end >= FLATBUFFERS_MAX_BUFFER_SIZE)
    return damaged();
  std::string header = bytes.slice(headerAt, end).str();
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t *>(header.data()), header.size());
  if (!litertlm::VerifyHeaderBuffer(verifier))
    return damaged();
  const litertlm::SectionList *list = litertlm::GetHeader(header.data())->list();
  if (!list || !list->sections())
    return damaged();

  std::vector<std::pair<uint64_t, uint64_t>> spans = {{0, end}};
  for (const litertlm::Section *section : *list->sections()) {
    if (section->begin() > section->end() || section->end() > bytes.size())
      return invalid("section {0} does not lie within the file, which may be truncated",
                     spans.size() - 1);
    spans.emplace_back(section->begin(), section->end());
  }
  std::ranges::sort(spans);
  for (const auto [first, second] : llvm::zip(spans, llvm::drop_begin(spans)))
    if (second.first < first.second)
      return invalid("two parts of the bundle overlap at byte {0}", second.first);
  return header;
}

std::string modelTypeOf(const litertlm::Section &section) {
  if (section.properties())
    for (const litertlm::Property *property : *section.properties())
      if (const litertlm::Text *value = property->value_as_Text();
          value && flatbuffers::GetString(property->key()) == "model_type")
        return flatbuffers::GetString(value->text());
  return "";
}

absl::StatusOr<std::vector<BundledModel>> modelsOf(StringRef bytes) {
  TAC_ASSIGN_OR_RETURN(const std::string header, readHeader(bytes));
  std::vector<BundledModel> models;
  size_t index = 0;
  for (const litertlm::Section *section : *litertlm::GetHeader(header.data())->list()->sections()) {
    if (section->contents() == tfliteContents)
      models.push_back(
          {modelTypeOf(*section), bytes.slice(section->begin(), section->end()), index});
    ++index;
  }
  return models;
}

absl::StatusOr<BundleFrame> frameOf(StringRef bytes, const BundledModel &old,
                                    const ModelDigest &digest) {
  BundleFrame frame{.before = bytes.take_front(headerAt)};
  TAC_ASSIGN_OR_RETURN(frame.header, readHeader(bytes));
  const uint64_t begin = old.bytes.data() - bytes.data();
  const uint64_t oldEnd = begin + old.bytes.size();
  auto &sections =
      *litertlm::GetMutableHeader(frame.header.data())->mutable_list()->mutable_sections();
  uint64_t next = bytes.size();
  for (const litertlm::Section *section : std::as_const(sections))
    if (section->begin() >= oldEnd)
      next = std::min(next, section->begin());
  frame.between = bytes.slice(headerAt + frame.header.size(), begin);
  frame.after = bytes.drop_front(next);

  // The later sections move by whole blocks. Differences wrap around if they move back.
  const uint64_t end = begin + digest.size;
  frame.padding = frame.after.empty() ? 0 : (next - end) % blockSize;
  const uint64_t shift = end + frame.padding - next;
  for (flatbuffers::uoffset_t index = 0; index < sections.size(); ++index) {
    litertlm::Section &section = *sections.GetMutableObject(index);
    if (index == old.index) {
      section.mutate_end(end);
    } else if (section.begin() >= oldEnd) {
      section.mutate_begin(section.begin() + shift);
      section.mutate_end(section.end() + shift);
    }
  }
  return frame;
}

} // namespace

constexpr BundleFormat litertlmFormat = {
    .id = v1::MODEL_FORMAT_LITERTLM,
    .name = "litertlm",
    .detect = [](StringRef bytes) { return bytes.starts_with("LITERTLM"); },
    .models = modelsOf,
    .frame = frameOf};

} // namespace tac
