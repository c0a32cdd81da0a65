#pragma once

// Protocol buffers as spans of a file. Generated classes would copy every weight.

#include "support/status.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/raw_ostream.h>

#include <vector>

namespace tac::onnx {

/// No protocol buffer is larger.
constexpr size_t largestMessage = INT32_MAX;

struct WireField {
  /// A string or a message of this number.
  bool is(uint32_t wanted) const { return number == wanted && isDelimited; }

  uint32_t number = 0;
  bool isDelimited = false;
  /// The value of a varint, or the bits of a number of fixed size.
  uint64_t integer = 0;
  /// What follows the length.
  llvm::StringRef data;
  /// With its tag.
  llvm::StringRef whole;
};

/// Visits the fields in order. Returns what is left of `message` from the first damaged one on.
llvm::StringRef forEachField(llvm::StringRef message,
                             llvm::function_ref<void(const WireField &)> visit);

/// The last such field, as protocol buffers define it.
std::optional<llvm::StringRef> findBytes(llvm::StringRef message, uint32_t number);
inline llvm::StringRef bytesIn(llvm::StringRef message, uint32_t number) {
  return findBytes(message, number).value_or("");
}
std::optional<int64_t> integerIn(llvm::StringRef message, uint32_t number);
llvm::SmallVector<llvm::StringRef, 4> allBytesIn(llvm::StringRef message, uint32_t number);
/// Packed or not.
llvm::SmallVector<int64_t> allIntegersIn(llvm::StringRef message, uint32_t number);
llvm::SmallVector<float> allFloatsIn(llvm::StringRef message, uint32_t number);

/// A message to write. It refers to the bytes that it is given, and puts its fields in the order of
/// their numbers, as protocol buffers do.
class Message {
public:
  explicit Message(llvm::BumpPtrAllocator &arena) : arena(&arena) {}

  void addInteger(uint32_t number, uint64_t value);
  void addPackedIntegers(uint32_t number, llvm::ArrayRef<int64_t> values);
  void addFloat(uint32_t number, float value);
  void addBytes(uint32_t number, llvm::StringRef bytes);
  void addMessage(uint32_t number, Message message);
  void add(const WireField &field);

  uint64_t size() const { return total; }
  void write(llvm::raw_ostream &stream);

private:
  struct Piece {
    uint32_t number;
    llvm::StringRef bytes;
  };

  void append(uint32_t number, llvm::StringRef bytes);
  void appendVarints(uint32_t number, llvm::ArrayRef<uint64_t> values);
  void sort();

  llvm::BumpPtrAllocator *arena;
  std::vector<Piece> pieces;
  uint64_t total = 0;
};

} // namespace tac::onnx
