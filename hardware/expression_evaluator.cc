#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "dialect/value_inference.h"
#include "hardware/expression.h"
#include "hardware/onnx_runtime.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/TypeUtilities.h>

#include <cmath>
#include <memory_resource>
#include <variant>

namespace tac {
namespace {

using Kind = Expression::Kind;
using Node = Expression::Node;

using Unknown = std::monostate;
using Word = llvm::StringRef;
using Numbers = llvm::ArrayRef<double>;
using Words = llvm::ArrayRef<Word>;
using Tensors = llvm::ArrayRef<const TensorFacts *>;
/// It owns nothing, and so is cheap to pass on.
using Value = std::variant<Unknown, double, Word, const TensorFacts *, Numbers, Words, Tensors>;

/// Holds the lists and words that one evaluation makes.
class Arena {
public:
  template <typename T, typename Range>
  llvm::MutableArrayRef<T> copy(const Range &range) {
    const size_t size = llvm::range_size(range);
    T *first = std::pmr::polymorphic_allocator<T>(&memory).allocate(size);
    std::uninitialized_copy(range.begin(), range.end(), first);
    return {first, size};
  }

  template <typename Range>
  Value numbers(const Range &range) {
    return Numbers(copy<double>(range));
  }

  Value word(Word text) { return Word(copy<char>(text).data(), text.size()); }

private:
  std::array<std::byte, 512> start;
  std::pmr::monotonic_buffer_resource memory{start.data(), start.size()};
};

/// No tensor has more dimensions, so `range` and `extend` need to make no longer list.
constexpr double longestList = 64;

Value truth(bool holds) { return holds ? 1.0 : 0.0; }

std::optional<bool> truthOf(const Value &value) {
  const double *number = std::get_if<double>(&value);
  return number ? std::optional(*number != 0) : std::nullopt;
}

mlir::Operation *producerOf(const TensorFacts &tensor) {
  mlir::Operation *op = tensor.value ? tensor.value.getDefiningOp() : nullptr;
  return op && !isLiteral(op) ? payloadOf(op) : nullptr;
}

/// The operand of the op that made the tensor, if that op is of this kind. Else null.
const TensorFacts *operandOf(OpKind kind, const TensorFacts &tensor, const ModelFacts &facts) {
  mlir::Operation *op = producerOf(tensor);
  return op && op->getNumOperands() > 0 && isOp(op, kind) ? &facts.tensor(op->getOperand(0))
                                                          : nullptr;
}

bool isSparse(const TensorFacts &tensor, const ModelFacts &facts) {
  const TensorFacts *compressed = operandOf(OpKind::Dequantize, tensor, facts);
  return operandOf(OpKind::Densify, compressed ? *compressed : tensor, facts) != nullptr;
}

/// Delegates read through a DEQUANTIZE of fp16 weights. The result of any other DEQUANTIZE, or of
/// a DENSIFY, is a run-time tensor to them.
bool isStored(const TensorFacts &tensor, const ModelFacts &facts) {
  if (!tensor.constant || !producerOf(tensor))
    return tensor.constant;
  if (isSparse(tensor, facts))
    return false;
  const TensorFacts *compressed = operandOf(OpKind::Dequantize, tensor, facts);
  return !compressed || compressed->element.name == "f16";
}

/// Unknown unless the tensor has one zero point.
Value zeroPointOf(const TensorFacts &tensor) {
  auto type = tensor.value ? llvm::dyn_cast<mlir::quant::UniformQuantizedType>(
                                 mlir::getElementTypeOrSelf(tensor.value))
                           : nullptr;
  return type ? Value(static_cast<double>(type.getZeroPoint())) : Unknown();
}

/// TensorFlow prints a variable without a shape unless it is frozen. Its value, and what follows
/// from it alone, is priced as a scalar, but need not be one.
bool hasUnknownRank(const TensorFacts &tensor) {
  mlir::Operation *producer = producerOf(tensor);
  return tensor.guessed && tensor.rank() == 0 && producer &&
         llvm::isa<mlir::UnrankedTensorType>(tensor.value.getType()) &&
         producer->getName().getDialectNamespace() != "tfl";
}

Value propertyOf(const TensorFacts &tensor, Kind property, const ModelFacts &facts, Arena &arena) {
  if (property == Kind::Present)
    return truth(!tensor.absent);
  if (tensor.absent)
    return Unknown();
  switch (property) {
  case Kind::Type:
    return Word(tensor.element.name);
  case Kind::Rank:
    return hasUnknownRank(tensor) ? Value() : static_cast<double>(tensor.rank());
  case Kind::Shape:
    return hasUnknownRank(tensor) ? Value() : arena.numbers(tensor.shape);
  case Kind::Elements:
    return hasUnknownRank(tensor) ? Value() : tensor.elements();
  case Kind::Values: {
    const Shape values = tensor.value ? valuesOf(tensor) : tensor.contents;
    return values.empty() ? Value() : arena.numbers(values);
  }
  case Kind::Constant:
    return truth(tensor.constant);
  case Kind::Stored:
    return truth(isStored(tensor, facts));
  case Kind::Sparse:
    return truth(isSparse(tensor, facts));
  case Kind::Variable:
    return truth(tensor.variable);
  case Kind::Dynamic:
    return truth(tensor.dynamic);
  case Kind::Quantized:
    return truth(tensor.perChannel || (tensor.value && llvm::isa<mlir::quant::QuantizedType>(
                                                           getElementTypeOrSelf(tensor.value))));
  case Kind::PerChannel:
    return truth(tensor.perChannel);
  case Kind::Blockwise:
    return truth(tensor.blockwise);
  case Kind::ZeroPoint:
    return zeroPointOf(tensor);
  case Kind::Producer:
    return producerOf(tensor) ? arena.word(opType(producerOf(tensor))) : Word();
  case Kind::Source:
    return producerOf(tensor) ? Value(&facts.view(producerOf(tensor)).input(0)) : Unknown();
  case Kind::Consumers:
    if (!tensor.value)
      return Unknown();
    return static_cast<double>(llvm::count_if(facts.usersOf(tensor.value), [](auto *user) {
      return !user->template hasTrait<mlir::OpTrait::IsTerminator>();
    }));
  default:
    return Unknown();
  }
}

Value arithmetic(Kind kind, double a, double b) {
  switch (kind) {
  case Kind::Equal:
    return truth(a == b);
  case Kind::NotEqual:
    return truth(a != b);
  case Kind::Less:
    return truth(a < b);
  case Kind::LessEqual:
    return truth(a <= b);
  case Kind::Greater:
    return truth(a > b);
  case Kind::GreaterEqual:
    return truth(a >= b);
  case Kind::Add:
    return a + b;
  case Kind::Subtract:
    return a - b;
  case Kind::Multiply:
    return a * b;
  case Kind::Divide:
    return b == 0 ? Value() : std::floor(a / b);
  case Kind::Remainder:
    return b == 0 ? Value() : a - (b * std::floor(a / b));
  case Kind::Bit:
    return truth(std::fmod(std::floor(a / std::exp2(b)), 2) != 0);
  default:
    return Unknown();
  }
}

/// The position that `index` stands for, counting from the end if it is negative.
std::optional<size_t> positionIn(const Numbers &list, double index) {
  const auto size = static_cast<double>(list.size());
  const double position = index < 0 ? index + size : index;
  return position >= 0 && position < size ? std::optional(static_cast<size_t>(position))
                                          : std::nullopt;
}

/// LiteRT's GPU delegates make the first dimension the batch at every rank, and align the others
/// on the right.
Value bhwc(Numbers given, Arena &arena) {
  if (given.size() > 4)
    return Unknown();
  llvm::SmallVector<double, 4> shape(given);
  shape.insert(shape.begin() + (shape.empty() ? 0 : 1), 4 - shape.size(), 1);
  return arena.numbers(shape);
}

Value listFunction(Kind kind, Numbers list, const Value &argument, Arena &arena) {
  if (kind == Kind::Bhwc)
    return bhwc(list, arena);
  if ((kind == Kind::Min || kind == Kind::Max) && !list.empty())
    return kind == Kind::Min ? *llvm::min_element(list) : *llvm::max_element(list);
  if (const auto *axes = std::get_if<Numbers>(&argument); axes && kind == Kind::Reduced) {
    const llvm::MutableArrayRef<double> reduced = arena.copy<double>(list);
    for (const double axis : *axes)
      if (const std::optional<size_t> position = positionIn(list, axis))
        reduced[*position] = 1;
    return Numbers(reduced);
  }
  const double *number = std::get_if<double>(&argument);
  if (number && kind == Kind::Extend && *number <= longestList) {
    llvm::SmallVector<double> extended(list);
    while (static_cast<double>(extended.size()) < *number)
      extended.insert(extended.begin(), 1);
    return arena.numbers(extended);
  }
  const std::optional<size_t> position = number ? positionIn(list, *number) : std::nullopt;
  return kind == Kind::Index && position ? Value(list[*position]) : Unknown();
}

/// Calls `visit` with each element. Returns false if `list` is not known.
template <typename Visit>
bool forEachElement(const Value &list, Visit visit) {
  const auto visitAll = [&](const auto *elements) {
    if (elements)
      for (const auto &element : *elements)
        visit(Value(element));
    return elements != nullptr;
  };
  return visitAll(std::get_if<Numbers>(&list)) || visitAll(std::get_if<Words>(&list)) ||
         visitAll(std::get_if<Tensors>(&list));
}

/// Three-valued logic: an unknown operand makes the result unknown, unless the others decide it.
class Evaluator {
public:
  Evaluator(llvm::ArrayRef<Node> nodes, const OpView &op, const ModelFacts &facts)
      : nodes(nodes), op(op), facts(facts) {}

  Value evaluate(const Node &node) {
    switch (node.kind) {
    case Kind::Number:
      return node.number;
    case Kind::Word:
      return Word(node.word);
    case Kind::List:
      return list(node);
    case Kind::Input:
      return &op.input(static_cast<size_t>(node.number));
    case Kind::Output:
      return &op.output(static_cast<size_t>(node.number));
    case Kind::Inputs:
      return present(op.inputs);
    case Kind::Outputs:
      return present(op.outputs);
    case Kind::Tensors:
      return Tensors(arena.copy<const TensorFacts *>(op.tensors()));
    case Kind::Item:
      return item;
    case Kind::Attribute:
      return attribute(node.word);
    case Kind::OpType:
      return Word(op.type);
    case Kind::Version:
      if (const std::optional<int64_t> version = versionOf(op))
        return static_cast<double>(*version);
      return Unknown();
    case Kind::Qdq:
      return truth(isQdqGroup(op));
    case Kind::Or:
    case Kind::And:
      return connective(node);
    case Kind::All:
    case Kind::Any:
    case Kind::Count:
      return loop(node);
    default:
      break;
    }
    const Value first = operand(node, 0);
    if (const auto *tensor = std::get_if<const TensorFacts *>(&first);
        tensor && node.operands.size() == 1)
      return propertyOf(**tensor, node.kind, facts, arena);
    return apply(node.kind, first, node.operands.size() > 1 ? operand(node, 1) : Unknown());
  }

private:
  /// Half of all nodes are these leaves, which are not worth a call.
  Value operand(const Node &node, size_t index) {
    const Node &own = nodes[node.operands[index]];
    if (own.kind == Kind::Number)
      return own.number;
    if (own.kind == Kind::Word)
      return Word(own.word);
    return own.kind == Kind::Item ? item : evaluate(own);
  }

  Tensors present(Tensors tensors) {
    if (llvm::none_of(tensors, [](auto *tensor) { return tensor->absent; }))
      return tensors;
    return arena.copy<const TensorFacts *>(
        llvm::make_filter_range(tensors, [](auto *tensor) { return !tensor->absent; }));
  }

  Value attribute(llvm::StringRef name) {
    const mlir::Attribute value = op.attribute(name);
    if (const std::optional<int64_t> integer = integerOf(value))
      return static_cast<double>(*integer);
    if (auto real = llvm::dyn_cast_if_present<mlir::FloatAttr>(value))
      return real.getValueAsDouble();
    if (auto integers = llvm::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(value))
      return arena.numbers(integers.asArrayRef());
    if (const auto elements = elementsOf(value); !elements.empty() && integerOf(elements.front()))
      return arena.numbers(llvm::map_range(
          elements, [](mlir::Attribute element) { return integerOf(element).value_or(0); }));
    return value ? Value(op.word(name)) : Unknown();
  }

  Value list(const Node &node) {
    llvm::SmallVector<double, 8> numbers;
    llvm::SmallVector<Word, 8> words;
    for (size_t index = 0; index < node.operands.size(); ++index) {
      const Value element = operand(node, index);
      if (const auto *number = std::get_if<double>(&element))
        numbers.push_back(*number);
      else if (const auto *word = std::get_if<Word>(&element))
        words.push_back(*word);
      else
        return Unknown();
    }
    return words.empty() ? arena.numbers(numbers) : Words(arena.copy<Word>(words));
  }

  Value connective(const Node &node) {
    const bool decisive = node.kind == Kind::Or;
    const std::optional<bool> left = truthOf(operand(node, 0));
    if (left == decisive)
      return truth(decisive);
    const std::optional<bool> right = truthOf(operand(node, 1));
    if (right == decisive)
      return truth(decisive);
    return left && right ? truth(!decisive) : Unknown();
  }

  Value loop(const Node &node) {
    double holding = 0;
    bool anyFails = false;
    bool anyUnknown = false;
    const bool isKnown = forEachElement(operand(node, 0), [&](const Value &element) {
      item = element;
      const std::optional<bool> holds = truthOf(operand(node, 1));
      holding += holds == true ? 1 : 0;
      anyFails |= holds == false;
      anyUnknown |= !holds;
    });
    if ((node.kind == Kind::All && anyFails) || (node.kind == Kind::Any && holding > 0))
      return truth(node.kind == Kind::Any);
    if (!isKnown || anyUnknown)
      return Unknown();
    return node.kind == Kind::Count ? holding : truth(node.kind == Kind::All);
  }

  Value apply(Kind kind, const Value &first, const Value &second) {
    const double *a = std::get_if<double>(&first);
    const double *b = std::get_if<double>(&second);
    if (a && b)
      return arithmetic(kind, *a, *b);
    if (std::holds_alternative<Unknown>(first))
      return Unknown();
    if (kind == Kind::Equal || kind == Kind::NotEqual)
      return std::holds_alternative<Unknown>(second)
                 ? Unknown()
                 : truth((first == second) == (kind == Kind::Equal));
    if (bool found = false; kind == Kind::In)
      return forEachElement(second, [&](const Value &element) { found |= element == first; })
                 ? truth(found)
                 : Unknown();
    if (double length = 0; kind == Kind::Length)
      return forEachElement(first, [&](const Value &) { ++length; }) ? Value(length) : Unknown();
    if (const auto *list = std::get_if<Numbers>(&first))
      return listFunction(kind, *list, second, arena);

    if (a && kind == Kind::Range && *a >= 0 && *a <= longestList)
      return arena.numbers(llvm::seq(static_cast<int64_t>(*a)));
    return Unknown();
  }

  llvm::ArrayRef<Node> nodes;
  const OpView &op;
  const ModelFacts &facts;
  /// The value of `t`.
  Value item;
  Arena arena;
};

} // namespace

std::optional<bool> Expression::holdsFor(const OpView &op, const ModelFacts &facts) const {
  return truthOf(Evaluator(nodes, op, facts).evaluate(nodes.back()));
}

} // namespace tac
