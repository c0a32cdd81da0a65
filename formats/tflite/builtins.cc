#include "formats/tflite/builtins.h"

#include <llvm/ADT/StringMap.h>

using namespace mlir;

namespace tac::tflite {
namespace {

struct BuiltinRow {
  OpKind kind;
  wire::BuiltinOperator code;
  StringRef optionsStem;
  bool isReadFromBuiltin;
  size_t paddedOperandCount;
};

#define GET_builtinRows_IMPL
#include <dialect/op_tables.inc>

std::string withoutCaseOrUnderscores(StringRef name) {
  std::string result = name.lower();
  std::erase(result, '_');
  return result;
}

struct Builtins {
  Builtins() : byCode(std::size(wire::EnumValuesBuiltinOperator())) {
    llvm::StringMap<const reflection::Object *> tables;
    for (const reflection::Object *table : *schema().objects())
      tables[withoutCaseOrUnderscores(nameOf(*table))] = table;
    const auto add = [&](const BuiltinRow &row, const std::string &opName) {
      const Builtin &builtin =
          byOpName[opName] = {row.code, opName, row.kind,
                              tables.lookup(withoutCaseOrUnderscores(row.optionsStem) + "options"),
                              row.paddedOperandCount};
      if (row.isReadFromBuiltin)
        byCode[static_cast<size_t>(row.code)] = &builtin;
    };
    for (const BuiltinRow &row : builtinRows)
      add(row, infoOf(row.kind).name.str());
    for (const wire::BuiltinOperator code : wire::EnumValuesBuiltinOperator())
      if (const StringRef name = wire::EnumNameBuiltinOperator(code);
          name.starts_with("STABLEHLO_"))
        add({OpKind::Unknown, code, name, true, 0}, "stablehlo." + name.split('_').second.lower());
  }

  /// A StringMap never moves its values.
  llvm::StringMap<Builtin> byOpName;
  std::vector<const Builtin *> byCode;
};

const Builtins &builtins() {
  static const Builtins instance;
  return instance;
}

} // namespace

const Builtin *builtinWithCode(int32_t code) {
  const std::vector<const Builtin *> &all = builtins().byCode;
  return code >= 0 && std::cmp_less(code, all.size()) ? all[code] : nullptr;
}

const Builtin *builtinForOp(StringRef opName) {
  const auto found = builtins().byOpName.find(opName);
  return found == builtins().byOpName.end() ? nullptr : &found->second;
}

int32_t builtinCodeOf(const wire::OperatorCode &code) {
  // Old files fill only the first field, and new ones cap it at 127.
  return std::max<int32_t>(code.deprecated_builtin_code(),
                           static_cast<int32_t>(code.builtin_code()));
}

} // namespace tac::tflite
