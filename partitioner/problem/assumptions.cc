#include "partitioner/problem/assumptions.h"

#include "dialect/attributes.h"
#include "dialect/foreign/vhlo.h"
#include "dialect/op_semantics.h"
#include "dialect/signatures.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac {
namespace {

std::string describe(ArrayRef<int64_t> shape) {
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
  auto type = dyn_cast<RankedTensorType>(foreign::builtinTypeFor(input.getType()));
  const auto agrees = [](int64_t declared, int64_t given) {
    return ShapedType::isDynamic(declared) || declared == given;
  };
  if (type && !llvm::equal(type.getShape(), shape, agrees))
    return invalid("{0} does not fit the model's {1}", describe(shape), describe(type.getShape()));
  return absl::OkStatus();
}

/// Names the first of several like cases, so that a large model gives a short list.
struct Cases {
  void add(Value value) {
    first = count == 0 ? value : first;
    ++count;
  }
  std::string others(StringRef noun) const {
    return count == 1 ? "" : text(" (and {0})", counted(count - 1, ("other " + noun).str()));
  }

  Value first;
  size_t count = 0;
};

Cases openInputsOf(const ModelFacts &facts, const InputShapes &given) {
  Cases openInputs;
  for (func::FuncOp function : facts.calls().functions())
    for (const Value input : function.getArguments())
      if (auto type = dyn_cast<ShapedType>(foreign::builtinTypeFor(input.getType()));
          facts.calls().isEntry(function) && type && !type.hasStaticShape() &&
          !given.contains(input) && facts.tensor(input).element.kind != ElementType::Kind::Handle)
        openInputs.add(input);
  return openInputs;
}

} // namespace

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

std::vector<std::string> assumptionsOf(const ModelFacts &facts, ArrayRef<Site> sites,
                                       const InputShapes &given, uint32_t tripCount) {
  const Cases openInputs = openInputsOf(facts, given);
  Cases dynamic;
  Cases guessed;
  size_t shapelessVariables = 0;
  for (const Site &site : sites) {
    for (Operation *op : site.ops)
      for (const Value result : op->getResults()) {
        const TensorFacts &tensor = facts.tensor(result);
        if (tensor.element.kind == ElementType::Kind::Handle)
          continue;
        if (tensor.dynamic)
          dynamic.add(result);
        if (tensor.guessed && isNamed(op, "tf.ReadVariableOp"))
          ++shapelessVariables;
        else if (tensor.guessed)
          guessed.add(result);
      }
  }

  std::vector<std::string> sentences;
  const auto shapeOf = [&](const Cases &cases) {
    return describe(facts.tensor(cases.first).shape);
  };
  if (openInputs.count > 0)
    sentences.push_back(text("input {0}{1} has no fixed size, and is priced as {2}",
                             describeTensor(openInputs.first), openInputs.others("input"),
                             shapeOf(openInputs)));
  if (dynamic.count > 0)
    sentences.push_back(text("{0}{1} is dynamic: its shape is known only at run time",
                             describeTensor(dynamic.first), dynamic.others("tensor")));
  if (shapelessVariables > 0)
    sentences.push_back(text("the shapes of {0} are not in the module, so the sizes of layers are "
                             "guesses; freeze the function, or convert its SavedModel",
                             counted(shapelessVariables, "variable")));
  if (guessed.count > 0)
    sentences.push_back(text("{0}{1} has a size that cannot be inferred, and is priced as {2}",
                             describeTensor(guessed.first), guessed.others("tensor"),
                             shapeOf(guessed)));
  if (llvm::any_of(sites, [](const Site &site) { return site.isInLoop; }))
    sentences.push_back("each loop is priced at " + counted(tripCount, "trip"));
  return sentences;
}

} // namespace tac
