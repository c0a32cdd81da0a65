#include "formats/mlir/printer.h"

#include "formats/mlir/preprinted_types.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

using namespace mlir;

namespace tac {
namespace {

void printHex(ArrayRef<char> bytes, llvm::raw_ostream &stream) {
  const auto digit = [](uint8_t value) {
    return static_cast<char>(value + (value < 10 ? '0' : 'A' - 10));
  };
  std::array<char, 1 << 14> digits; // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (!bytes.empty()) {
    const size_t count = std::min(bytes.size(), digits.size() / 2);
    for (size_t i = 0; i < count; ++i) {
      const auto byte = static_cast<uint8_t>(bytes[i]);
      digits[2 * i] = digit(byte >> 4);
      digits[(2 * i) + 1] = digit(byte & 15);
    }
    stream.write(digits.data(), 2 * count);
    bytes = bytes.drop_front(count);
  }
}

void printResource(StringRef key, const AsmResourceBlob &blob, llvm::raw_ostream &stream) {
  const bool isBare = !key.empty() && llvm::isAlpha(key[0]) &&
                      llvm::all_of(key, [](char c) { return llvm::isAlnum(c) || c == '_'; });
  const StringRef mark = isBare ? "" : "\"";
  stream << "      " << mark;
  llvm::printEscapedString(key, stream);
  stream << mark << ": \"0x";
  std::array<char, 4> alignment{};
  llvm::support::endian::write32le(alignment.data(), blob.getDataAlignment());
  printHex(alignment, stream);
  printHex(blob.getData(), stream);
  stream << '"';
}

} // namespace

void printModule(ModuleOp module, OpPrintingFlags flags, llvm::raw_ostream &stream) {
  const PreprintedTypes preprinted(module);
  AsmState state(module, flags.assumeVerified().elideLargeResourceString(0));
  module->print(stream, state);
  bool hasResources = false;
  auto *builtin = module.getContext()->getLoadedDialect<BuiltinDialect>();
  for (const AsmDialectResourceHandle &any : state.getDialectResources()[builtin]) {
    const auto &handle = cast<DenseResourceElementsHandle>(any);
    if (!handle.getBlob())
      continue;
    stream << (std::exchange(hasResources, true)
                   ? ",\n"
                   : "\n{-#\n  dialect_resources: {\n    builtin: {\n");
    printResource(handle.getKey(), *handle.getBlob(), stream);
  }
  if (hasResources)
    stream << "\n    }\n  }\n#-}\n";
}

} // namespace tac
