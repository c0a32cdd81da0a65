#include "partitioner/planning/assumptions.h"

#include "dialect/op_semantics.h"
#include "dialect/vhlo_text.h"
#include "partitioner/problem/named_dimensions.h"
#include "support/text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac {
namespace {

/// Counts similar tensors and keeps the first, so that a large model gives a short list.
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
  const auto isGiven = [&](Value input) {
    return given.contains(input) && ShapedType::isStaticShape(given.at(input));
  };
  Cases openInputs;
  for (func::FuncOp function : facts.calls().functions())
    for (const Value input : function.getArguments())
      if (auto type = dyn_cast<ShapedType>(builtinTypeFor(input.getType()));
          facts.calls().isEntry(function) && type && !type.hasStaticShape() && !isGiven(input) &&
          facts.tensor(input).element.kind != ElementType::Kind::Handle)
        openInputs.add(input);
  return openInputs;
}

/// Of the guessed tensors, in running order, the one whose size most of the others follow from.
Value mostInfluentialGuess(const ModelFacts &facts, ArrayRef<Value> guessed) {
  DenseMap<Value, Value> origins;
  llvm::MapVector<Value, size_t> followers;
  for (const Value tensor : guessed) {
    Value origin;
    const auto inherit = [&](Value source) { origin = origin ? origin : origins.lookup(source); };
    for (const Value operand : tensor.getDefiningOp()->getOperands()) {
      inherit(operand);
      llvm::for_each(facts.shapeSourcesOf(operand), inherit);
    }
    ++followers[origins[tensor] = origin ? origin : tensor];
  }
  return llvm::max_element(followers, llvm::less_second())->first;
}

/// For an ONNX model, whose inputs name their dimensions.
std::string hintAtDimensions(const ModelFacts &facts, const InputShapes &given) {
  constexpr size_t mostListed = 8;
  const std::vector<StringRef> open = openDimensions(facts.calls().functions().front(), given);
  const auto names = llvm::map_range(ArrayRef(open).take_front(mostListed), quote);
  return open.empty() ? "" : "; --input-shape can set " + llvm::join(names, ", ");
}

} // namespace

std::vector<std::string> assumptionsOf(const ModelFacts &facts, ArrayRef<GraphRegion> regions,
                                       const InputShapes &given, uint32_t tripCount) {
  const Cases openInputs = openInputsOf(facts, given);
  Cases dynamic;
  std::vector<Value> guesses;
  size_t shapelessVariables = 0;
  for (const GraphRegion &region : regions) {
    for (Operation *op : region.ops)
      for (const Value result : op->getResults()) {
        const TensorFacts &tensor = facts.tensor(result);
        if (tensor.element.kind == ElementType::Kind::Handle)
          continue;
        if (tensor.dynamic)
          dynamic.add(result);
        if (tensor.guessed && isOp(op, OpKind::TfReadVariableOp))
          ++shapelessVariables;
        else if (tensor.guessed)
          guesses.push_back(result);
      }
  }

  std::vector<std::string> sentences;
  const auto shapeOf = [&](const Cases &cases) {
    return describeShape(facts.tensor(cases.first).shape);
  };
  if (openInputs.count > 0)
    sentences.push_back(text("input {0}{1} has no fixed size, and is priced as {2}{3}",
                             describeTensor(openInputs.first), openInputs.others("input"),
                             shapeOf(openInputs), hintAtDimensions(facts, given)));
  if (dynamic.count > 0)
    sentences.push_back(text("{0}{1} is dynamic: its shape is known only at run time",
                             describeTensor(dynamic.first), dynamic.others("tensor")));
  if (shapelessVariables > 0)
    sentences.push_back(text("the shapes of {0} are not in the module, so the sizes of layers are "
                             "guesses; freeze the function, or convert its SavedModel",
                             counted(shapelessVariables, "variable")));
  if (!guesses.empty()) {
    const Cases guessed{mostInfluentialGuess(facts, guesses), guesses.size()};
    sentences.push_back(text("{0}{1} has a size that cannot be inferred, and is priced as {2}",
                             describeTensor(guessed.first), guessed.others("tensor"),
                             shapeOf(guessed)));
  }
  if (llvm::any_of(regions, [](const GraphRegion &region) { return region.hasAssumedRuns; }))
    sentences.push_back("each loop whose trip count is not a constant is priced at " +
                        counted(tripCount, "trip"));
  return sentences;
}

} // namespace tac
