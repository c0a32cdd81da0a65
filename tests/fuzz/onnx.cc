// The .onnx reader, with shape inference, and the writer.

#include "tests/fuzz/round_trip.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef model(reinterpret_cast<const char *>(data), size);
  if (!model.starts_with("\x08"))
    return -1;
  // Few mutations leave a protocol buffer whole, so each that does takes both ways.
  if (tac::checkRoundTrip(model, tac::v1::MODEL_FORMAT_ONNX, /*partition=*/false))
    tac::checkRoundTrip(model, tac::v1::MODEL_FORMAT_ONNX, /*partition=*/true);
  return 0;
}
