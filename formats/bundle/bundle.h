#pragma once

// A bundle holds .tflite models beside other data, such as a tokenizer. One model is read, and the
// bundle can be written again with another in its place.

#include "support/files.h"

#include <llvm/Support/MemoryBuffer.h>
#include <tac/v1/job.pb.h>

namespace tac {

struct BundledModel {
  std::string name;
  /// Points into the bundle.
  llvm::StringRef bytes;
  /// Its place among all sections or entries.
  size_t index = 0;
};

/// What a bundle's index must say of a model, before the model is written.
struct ModelDigest {
  uint64_t size = 0;
  uint32_t crc32 = 0;
};

/// The bytes that come before and after a new model. Most of them point into the old bundle.
struct BundleFrame {
  llvm::StringRef before;
  /// A changed copy of the bytes that give the model's size.
  std::string header;
  llvm::StringRef between;
  /// After the model: zeros that keep the alignment of all that follows.
  uint64_t padding = 0;
  llvm::StringRef after;
  std::string trailer;
};

struct BundleFormat {
  v1::ModelFormat id;
  /// Its extension, without the dot.
  llvm::StringRef name;
  bool (*detect)(llvm::StringRef bytes);
  absl::StatusOr<std::vector<BundledModel>> (*models)(llvm::StringRef bytes);
  absl::StatusOr<BundleFrame> (*frame)(llvm::StringRef bytes, const BundledModel &old,
                                       const ModelDigest &digest);
};

/// These are null if there is none. The name ignores letter case.
const BundleFormat *bundleFormatNamed(llvm::StringRef name);
const BundleFormat *bundleFormatWithId(v1::ModelFormat id);

/// A file that may be a bundle, and the model to read from it.
class ModelSource {
public:
  /// `section` is a model's name or number. If it is empty, a bundle must have one model, or a
  /// language model. `bytes` must outlive the result. Errors start with `fileName`.
  static absl::StatusOr<ModelSource> open(llvm::StringRef bytes, llvm::StringRef fileName,
                                          llvm::StringRef section = "");

  /// The whole file, if it is no bundle.
  llvm::StringRef model() const { return aligned ? aligned->getBuffer() : chosen.bytes; }

  /// Fails if `id` is a bundle's format, and the file has another.
  absl::Status checkWritableAs(v1::ModelFormat id) const;

  /// Writes the bundle with a new model, and every other section as it was. Calls `writeModel`
  /// twice.
  absl::Status writeBundle(ContentWriter writeModel, llvm::raw_ostream &stream) const;

private:
  llvm::StringRef bytes;
  const BundleFormat *format = nullptr;
  BundledModel chosen;
  /// A copy of a model that lies at an address which its numbers cannot be read from.
  std::unique_ptr<llvm::MemoryBuffer> aligned;
};

} // namespace tac
