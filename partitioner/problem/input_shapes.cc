#include "partitioner/problem/input_shapes.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "dialect/signatures.h"
#include "dialect/vhlo_text.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac {
namespace {

std::vector<Value> inputsNamed(const CallGraph &calls, StringRef name) {
  std::vector<Value> inputs;
  for (func::FuncOp function : calls.functions()) {
    if (!calls.isEntry(function))
      continue;
    llvm::copy_if(function.getArguments(), std::back_inserter(inputs),
                  [&](Value argument) { return !name.empty() && tensorName(argument) == name; });
    for (const Signature &signature : signaturesOf(function))
      for (const Signature::Port &port : signature.inputs)
        if (port.name == name && port.value)
          inputs.push_back(port.value);
  }
  func::FuncOp primary = calls.functions().front();
  if (unsigned position = 0; inputs.empty() && llvm::to_integer(name, position, 10) &&
                             position < primary.getNumArguments())
    inputs.push_back(primary.getArgument(position));
  return inputs;
}

absl::Status checkShape(Value input, ArrayRef<int64_t> shape) {
  if (llvm::any_of(shape, [](int64_t size) { return size < 1 || size > INT32_MAX; }))
    return invalid("each dimension must be from 1 to {0}", INT32_MAX);
  auto type = dyn_cast<RankedTensorType>(builtinTypeFor(input.getType()));
  const auto agrees = [](int64_t declared, int64_t given) {
    return ShapedType::isDynamic(declared) || declared == given;
  };
  if (type && !llvm::equal(type.getShape(), shape, agrees))
    return invalid("{0} does not fit the model's {1}", describeShape(shape),
                   describeShape(type.getShape()));
  return absl::OkStatus();
}

} // namespace

std::string describeShape(ArrayRef<int64_t> shape) {
  const auto size = [](int64_t s) { return ShapedType::isDynamic(s) ? "?" : std::to_string(s); };
  return shape.empty() ? "a scalar" : llvm::join(llvm::map_range(shape, size), "x");
}

std::string describeTensor(Value value) {
  if (const StringRef name = tensorName(value); !name.empty())
    return quote(name);
  if (auto argument = dyn_cast<BlockArgument>(value))
    return text("number {0}", argument.getArgNumber());
  return "the result of " + quote(opType(payloadOf(value.getDefiningOp())));
}

absl::StatusOr<InputShapes>
resolveInputShapes(ModuleOp module,
                   const google::protobuf::RepeatedPtrField<v1::InputShape> &given) {
  InputShapes shapes;
  if (given.empty())
    return shapes;
  const CallGraph calls(module);
  for (const v1::InputShape &wanted : given) {
    const std::vector<Value> inputs = inputsNamed(calls, wanted.input());
    if (inputs.empty()) {
      constexpr size_t mostListed = 20;
      func::FuncOp primary = calls.functions().front();
      const auto arguments = primary.getArguments();
      return invalid(
          "the model has no input {0}; its inputs are {1}{2}", quote(wanted.input()),
          llvm::join(llvm::map_range(arguments.take_front(mostListed), describeTensor), ", "),
          didYouMean(wanted.input(), llvm::map_to_vector(arguments, tensorName)));
    }
    const Shape shape(wanted.dimensions().begin(), wanted.dimensions().end());
    for (const Value input : inputs) {
      TAC_RETURN_IF_ERROR(at("input " + quote(wanted.input()), checkShape(input, shape)));
      shapes[input] = shape;
    }
  }
  return shapes;
}

} // namespace tac
