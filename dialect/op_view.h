#pragma once

#include "dialect/element_type.h"
#include "dialect/op_info.h"

#include <mlir/IR/Operation.h>

#include <forward_list>
#include <optional>
#include <string>

namespace tac {

using Shape = llvm::SmallVector<int64_t, 4>;

/// `axis` counted from the front; nothing if it is out of range.
std::optional<int64_t> normalAxis(int64_t axis, int64_t rank);

/// What support rules and cost models need to know of one tensor.
struct TensorFacts {
  int64_t rank() const { return static_cast<int64_t>(shape.size()); }
  /// A negative axis counts from the end. 1 if there is no such axis.
  int64_t dimension(int64_t axis) const;
  /// Doubles, because products of dimensions can overflow any integer.
  double elements() const;
  double bytes() const { return elements() * element.bits / 8; }

  mlir::Value value;
  /// The shape that costs are computed for. No dimension is dynamic.
  Shape shape;
  /// The values of a small integer tensor that is computed from shapes.
  Shape contents;
  ElementType element;
  /// An optional operand that is left out.
  bool absent = false;
  /// A literal, unpacked weights, or what ops of another dialect compute from those alone. In ONNX,
  /// also a few numbers that follow from shapes; see `ModelFacts::shapeSourcesOf`.
  bool constant = false;
  /// Computed from shapes by kernels that LiteRT evaluates when it prepares the graph.
  bool prepared = false;
  /// Keeps its contents from one run to the next.
  bool variable = false;
  /// Its shape depends on data, so the runtime allocates it during the run.
  bool dynamic = false;
  /// Some dimension of `shape` is a guess, where it is neither declared nor inferred.
  bool guessed = false;
  /// Quantized with more than one scale.
  bool perChannel = false;
  bool blockwise = false;
  /// Several ops use it through a marker; see `ModelFacts::isMarker`.
  bool sharedByMarker = false;
};

struct Decomposition;

/// An op with facts about its tensors. The accessors tolerate any arity and any attributes, so
/// that a malformed op gets a meaningless cost and never causes a crash.
struct OpView {
  bool is(OpKind kind) const { return info->kind == kind; }
  /// Makes the view stand for an op of another kind, with the same tensors.
  void setKind(OpKind kind);

  /// An absent tensor past the end.
  const TensorFacts &input(size_t index) const;
  const TensorFacts &output(size_t index = 0) const;

  /// Inputs, then outputs, without those that are absent.
  llvm::SmallVector<const TensorFacts *> tensors() const;

  /// Null if it is missing.
  mlir::Attribute attribute(llvm::StringRef name) const;
  /// An integer or boolean attribute.
  int64_t integer(llvm::StringRef name, int64_t fallback) const;
  /// A string or enum attribute; empty if it is missing.
  llvm::StringRef word(llvm::StringRef name) const;

  /// Never a control node, but the op inside.
  mlir::Operation *op = nullptr;
  /// See `opType`.
  std::string type;
  const OpInfo *info = &infoOf(OpKind::Unknown);
  llvm::SmallVector<const TensorFacts *, 4> inputs;
  llvm::SmallVector<const TensorFacts *, 2> outputs;
  /// For a known op of another dialect, or a composite that is placed whole.
  const Decomposition *decomposition = nullptr;
  /// Set only where the view stands for a part of `op`: attributes that hide the op's own.
  mlir::DictionaryAttr partAttributes;
};

/// An op restated as simpler ops, which cost models and support rules know.
struct Decomposition {
  enum class Kind : std::uint8_t {
    /// The parts are `tfl` ops that compute the same. There are none if the op does no work.
    Equivalent,
    /// The parts are `tfl` ops that take about as long.
    Similar,
    /// The parts are the ops of a composite's body, of any dialect.
    Body,
  };

  Kind kind = Kind::Equivalent;
  std::vector<OpView> parts;
  /// A device that takes this op instead of the only part can run it too.
  std::optional<OpKind> alternative;
  /// The shape of the first result, where the first part's shape rule would not give it.
  std::optional<Shape> shape;
  /// For a broadcast: the shape, at the result's rank, of the data that it repeats.
  std::optional<Shape> beforeBroadcast;
  /// An operand that depends on data decides the result's shape.
  bool hasRunTimeShape = false;
  /// Owns the tensors that only the parts have.
  std::forward_list<TensorFacts> tensors;
};

} // namespace tac
