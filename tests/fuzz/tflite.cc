// The .tflite reader, with the appended zip, and the writer.

#include "tests/fuzz/round_trip.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef model(reinterpret_cast<const char *>(data), size);
  if (model.substr(4, 4) != "TFL3")
    return -1;
  // The size picks the job, so that a seed is a plain file.
  tac::checkRoundTrip(model, tac::v1::MODEL_FORMAT_TFLITE, /*partition=*/size % 3 == 0);
  return 0;
}
