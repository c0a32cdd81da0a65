#pragma once

// The ops' declarations in TableGen, as C++. op_declaration.td says what an op can declare.

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>

namespace mlir {
class Operation;
} // namespace mlir

namespace tac {

namespace generated {
#define GET_OpKind_DECL
#include <dialect/op_kinds.inc>
} // namespace generated

/// One value for each declared op, such as `OpKind::Conv2D` or `OpKind::HloWhile`, and `Unknown`.
using OpKind = generated::OpKind;

/// A short list that a constant table can hold.
template <typename T, size_t Capacity>
class FixedList {
public:
  using value_type = T;

  constexpr FixedList(std::initializer_list<T> values) {
    for (const T value : values)
      elements[count++] = value;
  }

  const T *begin() const { return elements.data(); }
  const T *end() const { return begin() + count; }
  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  T front() const { return elements[0]; }
  bool contains(T value) const { return std::ranges::find(begin(), end(), value) != end(); }

private:
  std::array<T, Capacity> elements{};
  std::uint8_t count = 0;
};

/// Positions among an op's operands. The op may have fewer operands than its declaration.
using OperandList = FixedList<unsigned, 4>;

/// An op's operand roles and traits.
struct OpInfo {
  /// "conv_2d" for `tfl.conv_2d`, as profiles name it.
  llvm::StringRef type() const { return name.starts_with("tfl.") ? name.drop_front(4) : name; }

  OpKind kind;
  llvm::StringRef name;

  unsigned dataOperand;
  OperandList weightOperands;
  OperandList biasOperands;
  /// Their values decide the shape of the results.
  OperandList shapeOperands;
  /// The op updates them in place.
  OperandList stateOperands;

  // op_semantics.h has the functions of these names, which also check the op itself.
  bool isLiteral;
  bool isControlFlow;
  bool isLoop;
  bool isScope;
  /// Calls one function, and does nothing else.
  bool isCall;
  /// A `tfl.custom` op, whether its code is known or not.
  bool isCustom;
  /// For a custom op: stock LiteRT can run it.
  bool hasStockKernel;
  /// For a custom op: it holds a program that is already compiled for an accelerator.
  bool isCompiled;
  /// For a custom op or a decomposed one. Other ops state their effects to MLIR.
  bool isStateless;
  /// Passes its operand on unchanged, if the result has the same element type.
  bool mayBeMarker;
  bool hasDecomposition;
  bool decomposesWithoutResults;

  /// Each element of the result follows from the same element of each operand, after broadcasting.
  bool isElementwise;
  /// Element-wise, and `reduce_rank` applies to it.
  bool runsAtAnyRank;
  /// Its integer kernel stays within one quantization step of the real result, so a rewrite may
  /// run it in float.
  bool runsInFloat;
  /// That does not hold at 16 bits, where the kernel interpolates in a table.
  bool interpolatesInt16;
};

const OpInfo &infoOf(OpKind kind);

/// That of `OpKind::Unknown` if the op has no declaration. A custom op with a known code has a
/// declaration of its own.
const OpInfo &infoOf(mlir::Operation *op);

/// By `OpInfo::name`, such as "tfl.add" or "custom:Mfcc". Null if there is no such declaration.
const OpInfo *infoNamed(llvm::StringRef name);

/// `OpKind::Custom` matches every custom op.
bool isOp(mlir::Operation *op, OpKind kind);

/// In no particular order.
llvm::ArrayRef<OpInfo> allOpInfos();

/// Whether `type`, such as "conv_2d", is an op of the `tfl` dialect. Needs no context.
bool isTflOpType(llvm::StringRef type);

/// One name for an op of any HLO dialect: "hlo.add" for stablehlo.add, mhlo.add and vhlo.add_v1.
/// Other names are unchanged.
std::string commonName(llvm::StringRef name);

/// Finds an op's row in a table of op_tables.td, in constant time.
template <typename Row>
class OpTable {
public:
  constexpr explicit OpTable(std::span<const Row> all) : rows(all.data()) {
    for (size_t index = 0; index < all.size(); ++index)
      numbers[rows[index].kind] = static_cast<std::uint16_t>(index + 1);
  }

  /// Null if the table leaves the op out.
  const Row *find(OpKind kind) const { return numbers[kind] == 0 ? nullptr : &(*this)[kind]; }
  /// For a table that has every op.
  const Row &operator[](OpKind kind) const { return rows[numbers[kind] - 1]; }

private:
  /// More kinds than this are an error at compile time.
  static constexpr size_t mostKinds = 1024;

  const Row *rows;
  /// By kind, the position of its row counted from 1.
  std::array<std::uint16_t, mostKinds> numbers{};
};

} // namespace tac
