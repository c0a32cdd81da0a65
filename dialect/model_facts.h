#pragma once

#include "dialect/call_graph.h"
#include "dialect/op_view.h"

#include <deque>

namespace tac {

/// Facts about every tensor and op of a module, found in time linear in its size. They stay true
/// when ops are reordered, and not after other changes.
class ModelFacts {
public:
  /// `inputShapes` gives function arguments the sizes at which to price them.
  explicit ModelFacts(mlir::ModuleOp module, llvm::DenseMap<mlir::Value, Shape> inputShapes =
                                                 llvm::DenseMap<mlir::Value, Shape>());

  const CallGraph &calls() const { return callGraph; }

  const TensorFacts &tensor(mlir::Value value) const;
  OpView view(mlir::Operation *op) const;

  /// Yields constants, or declares a variable: it is no op of the placement problem.
  bool isConstant(mlir::Operation *op) const;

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
  TensorFacts &declare(mlir::Value value);
  void passShapes(const OpView &view, mlir::Region &body);
  Effects effectsOf(mlir::Operation *op) const;
  Effects effectsOf(mlir::Region &region) const;

  CallGraph callGraph;
  std::deque<TensorFacts> storage;
  llvm::DenseMap<mlir::Value, TensorFacts *> tensors;
  llvm::DenseMap<mlir::Value, Shape> argumentShapes;
  llvm::DenseSet<mlir::Value> mutated;
  llvm::DenseMap<mlir::Operation *, Effects> functionEffects;
};

} // namespace tac
