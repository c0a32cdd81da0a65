#include "partitioner/problem/input_shapes.h"

#include "dialect/attributes.h"
#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "dialect/signatures.h"
#include "dialect/vhlo_text.h"
#include "partitioner/problem/named_dimensions.h"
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

std::vector<Value> resultsNamed(func::FuncOp function, StringRef name) {
  std::vector<Value> results;
  function.walk([&](Operation *op) {
    llvm::copy_if(op->getResults(), std::back_inserter(results),
                  [&](Value result) { return !name.empty() && tensorName(result) == name; });
  });
  return results;
}

absl::Status unknownInput(StringRef name, func::FuncOp primary, ArrayRef<StringRef> dimensions) {
  constexpr size_t mostListed = 20;
  const auto arguments = primary.getArguments();
  auto known = llvm::map_to_vector(arguments, tensorName);
  llvm::append_range(known, dimensions);
  return invalid(
      "the model has no input {0}; its inputs are {1}{2}{3}{4}", quote(name),
      llvm::join(llvm::map_range(arguments.take_front(mostListed), describeTensor), ", "),
      dimensions.empty() ? "" : ", and their dimensions are ",
      llvm::join(llvm::map_range(dimensions.take_front(mostListed), quote), ", "),
      didYouMean(name, known));
}

absl::Status checkSizes(ArrayRef<int64_t> shape, int64_t least) {
  if (llvm::any_of(shape, [&](int64_t size) { return size < least || size > INT32_MAX; }))
    return invalid("each dimension must be from {0} to {1}", least, INT32_MAX);
  return absl::OkStatus();
}

absl::Status checkShape(Value input, ArrayRef<int64_t> shape) {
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
  const bool isOnnx = onnx::isOnnxModel(module);
  if (given.empty() && !isOnnx)
    return shapes;
  const CallGraph calls(module);
  const func::FuncOp primary = calls.functions().front();
  NamedDimensions dimensions(primary);
  for (const v1::InputShape &wanted : given) {
    const Shape shape(wanted.dimensions().begin(), wanted.dimensions().end());
    std::vector<Value> inputs = inputsNamed(calls, wanted.input());
    const bool isDimension =
        inputs.empty() && !shape.empty() && dimensions.set(wanted.input(), shape[0]);
    if (inputs.empty() && !isDimension && isOnnx)
      inputs = resultsNamed(primary, wanted.input());
    if (inputs.empty() && !isDimension)
      return unknownInput(wanted.input(), primary, dimensions.names());
    if (isDimension && shape.size() > 1)
      return invalid("{0} is a dimension, and takes one size", quote(wanted.input()));
    // An ONNX decoder starts with a cache of length 0.
    TAC_RETURN_IF_ERROR(at("input " + quote(wanted.input()), checkSizes(shape, isOnnx ? 0 : 1)));
    for (const Value input : inputs) {
      TAC_RETURN_IF_ERROR(at("input " + quote(wanted.input()), checkShape(input, shape)));
      shapes[input] = shape;
    }
  }
  dimensions.complete(shapes);
  return shapes;
}

} // namespace tac
