#include "server/warm_context.h"

#include "dialect/context.h"
#include "formats/tflite/verifier.h"

#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

namespace tac {
namespace {

constexpr uint64_t largestModel = uint64_t{2} << 20;
constexpr uint64_t mostBytes = uint64_t{8} << 20;
/// What a job counts for at least.
constexpr uint64_t leastBytes = mostBytes / 64;

} // namespace

mlir::MLIRContext *WarmContext::takeFor(llvm::StringRef model) {
  // MLIR input can leave any name of any dialect behind.
  if (model.size() > largestModel || !tflite::hasTfliteIdentifier(model))
    return nullptr;
  if (!context || bytesSeen >= mostBytes ||
      context->getLoadedDialects().size() != dialectsAtStart) {
    context = makeContext();
    dialectsAtStart = context->getLoadedDialects().size();
    bytesSeen = 0;
  }
  bytesSeen += std::max<uint64_t>(model.size(), leastBytes);
  // The last job's weights are unmapped, and their names must be free again.
  mlir::DenseResourceElementsHandle::getManagerInterface(context.get())
      .setBlobManager(std::make_shared<mlir::DialectResourceBlobManager>());
  return context.get();
}

} // namespace tac
