#pragma once

#include "partitioner/rewrites/array.h"
#include "partitioner/rewrites/operands.h"
#include "support/text.h"

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>

namespace tac {

/// Builds the ops that take the place of one op, just before it. Unless `commit` succeeds, they
/// are erased again and the module is as it was.
///
/// A step that cannot be built makes `commit` fail, so a rewrite need not check each one.
class Replacement {
public:
  explicit Replacement(mlir::Operation *original) : Replacement(original, original) {}
  /// For ops that replace nothing: they go before `next`, and are named after `original`.
  Replacement(mlir::Operation *original, mlir::Operation *next)
      : original(original), next(next), builder(original) {}
  Replacement(const Replacement &) = delete;
  Replacement &operator=(const Replacement &) = delete;
  ~Replacement();

  /// A vector of i32, unless `shape` says otherwise.
  mlir::Value integers(llvm::ArrayRef<int64_t> values, llvm::ArrayRef<int64_t> shape = {});
  mlir::Value floats(llvm::ArrayRef<float> values, llvm::ArrayRef<int64_t> shape);
  mlir::Value scalar(float value);
  /// A literal that stores what `compute` gives. In a trial module, a large one gets no data.
  mlir::Value constant(mlir::RankedTensorType type,
                       llvm::function_ref<std::optional<Array>()> compute);
  /// The same, for what is computed from the literal `source`. Fails if that has no data.
  mlir::Value derived(mlir::Value source, mlir::RankedTensorType type,
                      llvm::function_ref<std::optional<Array>()> compute);
  mlir::Value constant(const Array &array, mlir::Type element);
  /// A stored constant whose elements `move` has taken to other places. It stays quantized.
  mlir::Value rearranged(mlir::Value value, llvm::ArrayRef<int64_t> shape,
                         llvm::function_ref<Array(const Array &)> move);

  mlir::Value op(OpKind kind, mlir::ValueRange operands, mlir::Type result,
                 llvm::ArrayRef<mlir::NamedAttribute> attributes = {});

  /// The same, for an op of any dialect.
  mlir::Value op(llvm::StringRef name, mlir::ValueRange operands, mlir::TypeRange results,
                 llvm::ArrayRef<mlir::NamedAttribute> attributes = {});

  /// The original op with other operands, and `changes` to its attributes.
  mlir::Value recreate(mlir::ValueRange operands, mlir::TypeRange results,
                       llvm::ArrayRef<mlir::NamedAttribute> changes = {});

  /// Makes no op for a constant, which gets a new type, or where the shape is already right.
  mlir::Value reshape(mlir::Value value, llvm::ArrayRef<int64_t> shape);
  /// Always makes an op.
  mlir::Value reshapeOp(mlir::Value value, llvm::ArrayRef<int64_t> shape);

  mlir::NamedAttribute integer(llvm::StringRef name, int64_t value);
  mlir::NamedAttribute flag(llvm::StringRef name, bool value);
  mlir::NamedAttribute string(llvm::StringRef name, llvm::StringRef value);

  /// Names a tensor after the original's, as in "head/pack/reshape".
  void name(mlir::OpResult result, llvm::StringRef type);

  /// Puts `results` in the place of the original's, and erases it with the constants that only it
  /// used. A result that nothing uses may be null. Returns the new ops without constants, in order;
  /// none on failure.
  std::vector<mlir::Operation *> commit(llvm::ArrayRef<mlir::Value> results);

  /// The new ops without constants, when they replace nothing.
  std::vector<mlir::Operation *> keep();

  /// Hands over all new ops, constants first, for the caller to keep or to erase.
  std::vector<mlir::Operation *> release();
  bool isSound() const { return !hasFailed; }

private:
  mlir::Value literal(mlir::ElementsAttr data, mlir::Type type);
  mlir::Value reshapeLiteral(mlir::Value value, llvm::ArrayRef<int64_t> shape);
  mlir::Value create(mlir::OperationState &state);

  mlir::Operation *original;
  mlir::Operation *next;
  mlir::OpBuilder builder;
  /// All come before `ops`.
  llvm::SmallVector<mlir::Operation *> constants;
  std::vector<mlir::Operation *> ops;
  UniqueNames names;
  bool hasFailed = false;
};

/// A trial module is a copy that only serves to predict costs, so no weights are computed for it.
void markAsTrial(mlir::ModuleOp module);

/// Gives `now` the name and the number by which users and signatures know the tensor `old`.
void passOnIdentity(mlir::Value old, mlir::OpResult now);

/// Erases `op`, which has no users, and the constants that only it used.
void eraseWithConstants(mlir::Operation *op);

} // namespace tac
