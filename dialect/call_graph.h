#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/SymbolTable.h>

namespace tac {

/// The function that becomes subgraph 0: `main`, else the first entry point, else the first public
/// function, else the first. Null if no function has a body.
mlir::func::FuncOp primaryFunction(mlir::ModuleOp module);

/// The function has a signature, or TensorFlow's mark of an entry point.
bool isExported(mlir::func::FuncOp function);

/// The call, if the block only passes its arguments to a function and yields the results. That is
/// how a region refers to a subgraph.
mlir::func::CallOp forwardingCall(mlir::Block &block);

/// Which functions refer to which. A snapshot: later changes to the module are not seen.
class CallGraph {
public:
  explicit CallGraph(mlir::ModuleOp module);

  /// The functions with bodies that `op` names in its attributes, each with the attribute's name.
  llvm::SmallVector<std::pair<llvm::StringRef, mlir::func::FuncOp>, 2>
  calleesOf(mlir::Operation *op) const;

  /// The primary function, then the others with bodies in the module's order.
  llvm::ArrayRef<mlir::func::FuncOp> functions() const { return inModuleOrder; }

  /// The same, with callers before their callees where recursion does not prevent it.
  llvm::ArrayRef<mlir::func::FuncOp> callersFirst() const { return inCallOrder; }

  /// Run from outside: it is primary, exported, or called by nothing.
  bool isEntry(mlir::func::FuncOp function) const;

  /// `roots`, then all that they call, directly or not.
  std::vector<mlir::func::FuncOp> reachableFrom(llvm::ArrayRef<mlir::func::FuncOp> roots) const;

private:
  void sortCallersFirst();

  llvm::StringMap<mlir::func::FuncOp> byName;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::func::FuncOp, 2>> callees;
  llvm::DenseSet<mlir::Operation *> called;
  std::vector<mlir::func::FuncOp> inModuleOrder;
  std::vector<mlir::func::FuncOp> inCallOrder;
};

} // namespace tac
