#include "formats/bundle/bundle.h"

#include "formats/bundle/litertlm.h"
#include "formats/tflite/appended_zip.h"
#include "formats/tflite/verifier.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CRC.h>

namespace tac {
namespace {

using llvm::StringRef;

bool isModelName(StringRef name) {
  return name.ends_with_insensitive(".tflite") || name.starts_with("TF_LITE_");
}

absl::StatusOr<std::vector<BundledModel>> modelsOfTask(StringRef bytes) {
  TAC_ASSIGN_OR_RETURN(const std::vector<tflite::ZipEntry> entries, tflite::zipEntries(bytes));
  std::vector<BundledModel> models;
  for (const auto [index, entry] : llvm::enumerate(entries)) {
    if (!isModelName(entry.name))
      continue;
    if (entry.isCompressed)
      return invalid("the model {0} is compressed; unzip the archive, and pass the model itself",
                     quote(entry.name));
    models.push_back({entry.name.str(), entry.data, index});
  }
  return models;
}

absl::StatusOr<BundleFrame> frameOfTask(StringRef bytes, const BundledModel &old,
                                        const ModelDigest &digest) {
  constexpr uint64_t alignment = 64;
  BundleFrame frame{.padding = (old.bytes.size() - digest.size) % alignment};
  TAC_ASSIGN_OR_RETURN(tflite::ResizedZip zip, tflite::resizeZipEntry(bytes, old.index, digest.size,
                                                                      digest.crc32, frame.padding));
  frame.before = zip.before;
  frame.header = std::move(zip.header);
  frame.after = zip.after;
  frame.trailer = std::move(zip.directory);
  return frame;
}

bool isTask(StringRef bytes) {
  // MediaPipe's bundles start with a few zeros, which align the first entry.
  if (!bytes.take_front(8).ltrim('\0').starts_with("PK") || tflite::hasTfliteIdentifier(bytes))
    return false;
  const auto entries = tflite::zipEntries(bytes);
  return entries.ok() && llvm::any_of(*entries, [](const tflite::ZipEntry &entry) {
           return isModelName(entry.name);
         });
}

constexpr BundleFormat taskFormat = {v1::MODEL_FORMAT_TASK, "task", isTask, modelsOfTask,
                                     frameOfTask};

const BundleFormat *findFormat(llvm::function_ref<bool(const BundleFormat &)> matches) {
  for (const BundleFormat *format : {&litertlmFormat, &taskFormat})
    if (matches(*format))
      return format;
  return nullptr;
}

absl::StatusOr<BundledModel> choose(const std::vector<BundledModel> &models, StringRef section) {
  if (models.empty())
    return invalid("the bundle holds no .tflite model");
  if (section.empty() && models.size() == 1)
    return models.front();
  const StringRef wanted = section.empty() ? "tf_lite_prefill_decode" : section;
  std::vector<BundledModel> named;
  llvm::copy_if(models, std::back_inserter(named), [&](const BundledModel &model) {
    return wanted.equals_insensitive(model.name) || wanted == std::to_string(model.index);
  });
  if (named.size() == 1)
    return named.front();
  const auto list = llvm::map_range(models, [](const BundledModel &model) {
    return text("{0} ({1})", model.index, quote(model.name));
  });
  return invalid("{0}; choose one with --section: {1}",
                 section.empty() || !named.empty()
                     ? "the bundle has several models"
                     : text("the bundle has no model {0}", quote(section)),
                 llvm::join(list, ", "));
}

class DigestStream : public llvm::raw_ostream {
public:
  DigestStream() : raw_ostream(/*unbuffered=*/true) {}

  ModelDigest digest;

private:
  void write_impl(const char *data, size_t size) override {
    digest.size += size;
    digest.crc32 = llvm::crc32(digest.crc32, llvm::arrayRefFromStringRef({data, size}));
  }
  uint64_t current_pos() const override { return digest.size; }
};

} // namespace

const BundleFormat *bundleFormatNamed(StringRef name) {
  return findFormat([&](const BundleFormat &own) { return own.name.equals_insensitive(name); });
}

const BundleFormat *bundleFormatWithId(v1::ModelFormat id) {
  return findFormat([&](const BundleFormat &own) { return own.id == id; });
}

absl::StatusOr<ModelSource> ModelSource::open(StringRef bytes, StringRef fileName,
                                              StringRef section) {
  const Place place = inFile(printable(fileName));
  ModelSource source;
  source.bytes = source.chosen.bytes = bytes;
  source.format = findFormat([&](const BundleFormat &own) { return own.detect(bytes); });
  if (!source.format && !section.empty())
    return at(place, invalid("it is not a bundle, so it has no section {0}", quote(section)));
  if (!source.format)
    return source;
  const auto models = source.format->models(bytes);
  TAC_RETURN_IF_ERROR(at(place, models.status()));
  const absl::StatusOr<BundledModel> chosen = choose(*models, section);
  TAC_RETURN_IF_ERROR(at(place, chosen.status()));
  if (!tflite::hasTfliteIdentifier(chosen->bytes))
    return at(place, invalid("section {0} is not a .tflite model", chosen->index));
  source.chosen = *chosen;
  if (!llvm::isAddrAligned(llvm::Align(8), chosen->bytes.data()))
    source.aligned = llvm::MemoryBuffer::getMemBufferCopy(chosen->bytes);
  return source;
}

absl::Status ModelSource::checkWritableAs(v1::ModelFormat id) const {
  if (const BundleFormat *wanted = bundleFormatWithId(id); wanted && wanted != format)
    return invalid("a .{0} bundle can be written only from one, which gives its other sections",
                   wanted->name);
  return absl::OkStatus();
}

absl::Status ModelSource::writeBundle(ContentWriter writeModel, llvm::raw_ostream &stream) const {
  // The index comes before the model, and the stream may be a pipe.
  DigestStream trial;
  TAC_RETURN_IF_ERROR(writeModel(trial));
  TAC_ASSIGN_OR_RETURN(const BundleFrame frame, format->frame(bytes, chosen, trial.digest));
  stream << frame.before << frame.header << frame.between;
  TAC_RETURN_IF_ERROR(writeModel(stream));
  stream.write_zeros(frame.padding);
  stream << frame.after << frame.trailer;
  return absl::OkStatus();
}

} // namespace tac
