#pragma once

// Which op stands for which builtin operator. The ops' declarations say so, and StableHLO's
// operators go by their names.

#include "dialect/op_info.h"
#include "formats/tflite/schema.h"

namespace tac::tflite {

struct Builtin {
  wire::BuiltinOperator code;
  /// As TensorFlow's import names it, such as "tfl.conv_2d" or "tf.If".
  std::string opName;
  /// `OpKind::Unknown` for an operator of StableHLO.
  OpKind kind = OpKind::Unknown;
  /// Null if the operator has no options table.
  const reflection::Object *options = nullptr;
  /// A file may leave out the last operands. The reader adds them, up to this count.
  size_t paddedOperandCount = 0;
};

/// Null if no op stands for the operator.
const Builtin *builtinWithCode(int32_t code);
/// Null if no builtin operator stands for the op.
const Builtin *builtinForOp(llvm::StringRef opName);

int32_t builtinCodeOf(const wire::OperatorCode &code);

} // namespace tac::tflite
