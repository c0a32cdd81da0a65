// MLIR text, with the project's own parsers of ops, types and attributes, and the scan of bytecode.

#include "formats/mlir/bytecode.h"
#include "tests/fuzz/round_trip.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const llvm::StringRef model(reinterpret_cast<const char *>(data), size);
  // The reader of bytecode is MLIR's, and trusts its input. The server's workers contain it.
  if (model.starts_with("ML\xEFR")) {
    std::ignore = tac::checkBytecode(model, "model");
    return 0;
  }
  // The size picks the job, so that a seed is a plain file.
  tac::checkRoundTrip(model,
                      size % 3 == 0 ? tac::v1::MODEL_FORMAT_TFLITE : tac::v1::MODEL_FORMAT_MLIR,
                      /*partition=*/size % 2 == 0);
  return 0;
}
