#pragma once

#include "dialect/call_graph.h"
#include "dialect/onnx/inference.h"
#include "dialect/op_view.h"

#include <llvm/ADT/SetVector.h>

#include <deque>

namespace tac {

/// Facts about every tensor and op of a module, found in time linear in its size. They stay true
/// when ops are reordered. After other changes, call `update` and `forget`.
class ModelFacts {
public:
  /// `inputShapes` gives function arguments the sizes to compute costs for.
  explicit ModelFacts(mlir::ModuleOp module, llvm::DenseMap<mlir::Value, Shape> inputShapes =
                                                 llvm::DenseMap<mlir::Value, Shape>());

  /// Analyzes an op that is new or has changed. Its operands must be known.
  void update(mlir::Operation *op);
  /// Call this before an op is erased, as a new one may get its address.
  void forget(mlir::Operation *op);

  const CallGraph &calls() const { return callGraph; }

  const TensorFacts &tensor(mlir::Value value) const;
  OpView view(mlir::Operation *op) const;

  /// Yields constants, or declares a variable: it is not an op of the placement problem.
  bool isConstant(mlir::Operation *op) const;

  /// ONNX Runtime computes from shapes on the host, and kernels read the results there, so such
  /// values count as constants. These are the tensors whose shapes one of them is computed from.
  llvm::ArrayRef<mlir::Value> shapeSourcesOf(mlir::Value value) const;

  /// A marker passes a tensor on unchanged, as `quantfork.stats` and `tf.Identity` do. It is not an
  /// op of the placement problem, and `tensor` gives its operand's facts for its result.
  bool isMarker(mlir::Operation *op) const { return allMarkers.contains(op); }
  /// In an order in which producers come before their users.
  llvm::ArrayRef<mlir::Operation *> markers() const { return allMarkers.getArrayRef(); }
  /// One for each use, with markers replaced by their users.
  llvm::SmallVector<mlir::Operation *> usersOf(mlir::Value value) const;

  /// See `OpView::decomposition`.
  const Decomposition *decompositionOf(mlir::Operation *op) const {
    return decompositions.lookup(op);
  }

  /// Must keep its order among other such ops: it touches state, or is not known not to.
  bool isStateful(mlir::Operation *op) const;

  /// Uses resource variables or tables, itself or in its bodies.
  bool usesResources(mlir::Operation *op) const;

private:
  struct Effects {
    bool stateful = false;
    bool resources = false;
  };

  void findVariables(mlir::func::FuncOp function);
  void analyze(mlir::Block &block);
  void analyze(mlir::Operation *op);
  bool analyzeMarker(mlir::Operation *op, const TensorFacts &result);
  bool analyzeConstant(const OpView &view);
  void analyzeBodies(const OpView &view);
  void inferResult(const OpView &view, size_t index, TensorFacts &result) const;
  void findCompositeBodies();
  std::optional<Decomposition> bodyOf(mlir::Region &region) const;
  TensorFacts &declare(mlir::Value value);
  void passShapes(const OpView &view, mlir::Region &body);
  Effects effectsOf(mlir::Operation *op) const;
  Effects effectsOf(mlir::Region &region) const;

  CallGraph callGraph;
  std::deque<TensorFacts> storage;
  llvm::DenseMap<mlir::Value, TensorFacts *> tensors;
  llvm::DenseMap<mlir::Value, Shape> argumentShapes;
  /// The tensors of an ONNX model, which are inferred all at once.
  onnx::Tensors inferred;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Value, 2>> shapeSources;
  llvm::DenseSet<mlir::Value> mutated;
  llvm::DenseMap<mlir::Operation *, Effects> functionEffects;
  std::deque<Decomposition> decompositionStorage;
  llvm::DenseMap<mlir::Operation *, const Decomposition *> decompositions;
  llvm::SetVector<mlir::Operation *> allMarkers;
  /// Those in callers come before those in their callees.
  std::vector<mlir::Operation *> composites;
  /// Ops with `orderedMark`, and the users of such constants.
  llvm::DenseSet<mlir::Operation *> ordered;
};

} // namespace tac
