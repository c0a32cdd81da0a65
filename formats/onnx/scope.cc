#include "formats/onnx/scope.h"

#include "dialect/op_info.h"
#include "support/text.h"

#include <mlir/IR/BuiltinTypes.h>

using namespace mlir;

namespace tac::onnx {

Operation *Scope::append(const OperationState &state) const {
  Operation *op = Operation::create(state);
  block->push_back(op);
  return op;
}

absl::Status Scope::define(StringRef name, Value value) {
  return name.empty() || values.try_emplace(name, value).second
             ? absl::OkStatus()
             : invalid("{0} is defined twice", quote(name));
}

Value Scope::find(StringRef name) const {
  const Value own = values.lookup(name);
  return own || !outer ? own : outer->find(name);
}

absl::StatusOr<Value> Scope::operandNamed(StringRef name) {
  if (!name.empty()) {
    const Value value = find(name);
    if (!value)
      return invalid("{0} is not defined, or depends on itself", quote(name));
    return value;
  }
  if (!noValue) {
    OperationState state(UnknownLoc::get(context), infoOf(OpKind::OnnxNoValue).name);
    state.addTypes(NoneType::get(context));
    noValue = append(state)->getResult(0);
  }
  return noValue;
}

absl::Status Scope::finish(ArrayRef<StringRef> outputs, StringRef terminator) const {
  OperationState state(UnknownLoc::get(context), terminator);
  for (const StringRef name : outputs) {
    if (name.empty() || !find(name))
      return invalid("the output {0} is not defined", quote(name));
    state.addOperands(find(name));
  }
  append(state);
  return absl::OkStatus();
}

} // namespace tac::onnx
