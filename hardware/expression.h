#pragma once

// The expressions of support rules, such as "in0.shape[-1] == in1.shape[1]".
// docs/support-rules.md describes the language.

#include "dialect/analysis/model_facts.h"
#include "support/status.h"

#include <string>
#include <vector>

namespace tac {

class Expression {
public:
  /// Checks syntax, names and types. The error gives the column.
  static absl::StatusOr<Expression> parse(llvm::StringRef source);

  /// Nothing if the answer depends on what is not known, such as an operand that is left out or
  /// the values of a run-time tensor.
  std::optional<bool> holdsFor(const OpView &op, const ModelFacts &facts) const;

  /// The names of the attributes that it reads, each once.
  std::vector<llvm::StringRef> attributes() const;

  // clang-format off
  enum class Kind : std::uint8_t {
    Number, Word, List, Input, Output, Inputs, Outputs, Tensors, Item, Attribute, OpType, Version,
    Qdq,
    // Operators.
    Or, And, Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, In, Add, Subtract,
    Multiply, Divide, Remainder, Index,
    // Properties of a tensor.
    Present, Type, Rank, Shape, Elements, Values, Constant, Stored, Sparse, Variable, Dynamic,
    Quantized, PerChannel, Blockwise, ZeroPoint, Producer, Source, Consumers,
    // Functions.
    All, Any, Count, Length, Min, Max, Range, Bit, Extend, Reduced, Bhwc,
  };
  // clang-format on

  struct Node {
    Kind kind;
    /// A number's value, or the index of an input or output.
    double number = 0;
    /// A word's text, or the name of an attribute.
    std::string word;
    /// Indices of earlier nodes.
    llvm::SmallVector<int, 2> operands;
  };

private:
  /// The root is the last.
  std::vector<Node> nodes;
};

} // namespace tac
