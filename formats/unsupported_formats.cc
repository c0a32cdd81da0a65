#include "formats/unsupported_formats.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/Endian.h>

#include <map>

namespace tac {
namespace {

using llvm::StringRef;

constexpr size_t searchedBytes = 1 << 20;

/// The top level of a protocol buffer, as far as it is well formed.
struct ProtoFields {
  explicit ProtoFields(StringRef bytes) {
    constexpr int mostFields = 64;
    const llvm::DataExtractor data(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
    llvm::DataExtractor::Cursor cursor(0);
    for (int count = 0; count < mostFields; ++count) {
      const uint64_t tag = data.getULEB128(cursor);
      const uint64_t value = data.getULEB128(cursor);
      const uint64_t wireType = tag & 7;
      if (!cursor || (wireType != 0 && wireType != 2))
        break;
      if (wireType == 0) {
        integers.emplace(tag >> 3, value);
        continue;
      }
      messages.emplace(tag >> 3, bytes.substr(cursor.tell(), value));
      data.skip(cursor, value);
    }
    llvm::consumeError(cursor.takeError());
  }

  /// By field number, the first value of each.
  std::map<uint64_t, uint64_t> integers;
  std::map<uint64_t, StringRef> messages;
};

/// ONNX, SavedModel and Core ML files all start with a version in field 1.
bool isVersionedProto(StringRef bytes) { return bytes.starts_with("\x08"); }

bool isOnnx(StringRef bytes) {
  constexpr uint64_t graph = 7;
  return isVersionedProto(bytes) && ProtoFields(bytes).messages.contains(graph);
}

bool isSavedModel(StringRef bytes) {
  return bytes.starts_with("\x08\x01\x12") && ProtoFields(bytes).messages.size() == 1;
}

bool isCoreMl(StringRef bytes) {
  constexpr uint64_t firstModelType = 200;
  const ProtoFields fields(bytes);
  return isVersionedProto(bytes) && !isOnnx(bytes) && fields.messages.contains(2) &&
         fields.messages.rbegin()->first >= firstModelType;
}

/// The first node starts with its name and its op. No text has the tag of that second field.
bool isGraphDef(StringRef bytes) {
  if (!bytes.starts_with("\n"))
    return false;
  const StringRef first = ProtoFields(bytes).messages[1];
  const StringRef op = ProtoFields(first).messages[2];
  return first.starts_with("\n") && !op.empty() &&
         llvm::all_of(op, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

/// Some of MediaPipe's bundles have zeros before the archive.
bool isZip(StringRef bytes) { return bytes.take_front(8).ltrim('\0').starts_with("PK\3\4"); }

/// The directory at the end of an archive holds the names of its entries.
bool isZipWith(StringRef bytes, StringRef name) {
  const StringRef tail = bytes.take_back(searchedBytes);
  return isZip(bytes) && tail.substr(tail.find("PK\1\2")).contains(name);
}

bool isSafetensors(StringRef bytes) {
  return bytes.substr(8).starts_with("{\"") &&
         llvm::support::endian::read64le(bytes.data()) <= UINT32_MAX;
}

/// A FlatBuffer without an identifier, which holds a portable artifact.
bool isJaxExport(StringRef bytes) {
  const StringRef head = bytes.take_front(searchedBytes);
  return bytes.substr(2).starts_with(StringRef("\0\0", 2)) &&
         head.substr(head.find("ML\xEFR")).take_front(32).contains("StableHLO_v");
}

struct Magic {
  size_t offset;
  StringRef bytes;
  StringRef advice;
};

constexpr auto byMagic = std::to_array<Magic>({
    {4, "ET12",
     "this is an ExecuTorch program (.pte); convert the PyTorch model to .tflite with "
     "litert-torch instead"},
    {4, "ORTM", "this is an ONNX Runtime model (.ort); pass the .onnx file that it was made from"},
    {0, "GGUF",
     "this is a GGUF file, which holds weights but no graph; convert the source model to .tflite"},
    {0, "\x89HDF\r\n",
     "this is an HDF5 file, such as a Keras .h5 model; load it in Keras, and convert it with "
     "tf.lite.TFLiteConverter.from_keras_model"},
    {0, "\x80\x02\x8A\x0A\x6C\xFC\x9C\x46",
     "this is a PyTorch checkpoint; load it in PyTorch, and convert the model to .tflite with "
     "litert-torch"},
    {0, "\x1F\x8B", "this file is compressed with gzip; decompress it first, with gunzip"},
    {0, "\3757zXZ", "this file is compressed with xz; decompress it first, with unxz"},
    {0, "\x28\xB5\x2F\xFD", "this file is compressed with zstd; decompress it first, with unzstd"},
    {4, "1AY&SY", "this file is compressed with bzip2; decompress it first, with bunzip2"},
    {0, "version https://git-lfs",
     "this is a Git LFS pointer, not the model; fetch the model with git lfs pull"},
});

struct Recognizer {
  bool (*matches)(StringRef bytes);
  StringRef advice;
};

/// The first that matches applies.
constexpr auto byStructure = std::to_array<Recognizer>({
    {[](StringRef bytes) { return isZipWith(bytes, ".tflite") || isZipWith(bytes, "TF_LITE_"); },
     "this looks like a .task bundle, but its zip directory is damaged or lists no model"},
    {[](StringRef bytes) {
       return isZipWith(bytes, "data.pkl") || isZipWith(bytes, "archive_format");
     },
     "this is a PyTorch archive (.pt or .pt2); load it in PyTorch, and convert the model to "
     ".tflite with litert-torch"},
    {[](StringRef bytes) { return isZipWith(bytes, "model.weights.h5"); },
     "this is a Keras model (.keras); load it in Keras, and convert it with "
     "tf.lite.TFLiteConverter.from_keras_model"},
    {isZip, "this is a zip archive; unzip it, and pass the model that it holds"},
    {[](StringRef bytes) {
       return bytes.substr(257).starts_with("ustar") && bytes.take_front(257).contains('\0');
     },
     "this is a tar archive; unpack it, and pass the model that it holds"},
    {isSafetensors,
     "this is a safetensors file, which holds weights but no graph; convert the source model to "
     ".tflite"},
    {isCoreMl, "this is a Core ML model (.mlmodel); convert its source model to .tflite"},
    {isSavedModel, "this is a TensorFlow SavedModel; convert its folder with "
                   "tf.lite.TFLiteConverter.from_saved_model, or save the text that "
                   "tf.mlir.experimental.convert_saved_model returns"},
    {isGraphDef,
     "this is a TensorFlow GraphDef; save the text that tf.mlir.experimental.convert_graph_def "
     "returns, or convert the graph to .tflite"},
    {isJaxExport, "this is a serialized jax.export.Exported; save the text that "
                  "jax.export.deserialize(data).mlir_module() returns"},
});

} // namespace

StringRef adviceOnUnsupportedFormat(StringRef bytes) {
  for (const Magic &magic : byMagic)
    if (bytes.substr(magic.offset).starts_with(magic.bytes))
      return magic.advice;
  for (const Recognizer &format : byStructure)
    if (format.matches(bytes))
      return format.advice;
  return "";
}

} // namespace tac
