// Steps through the ops of MLIR bytecode without building them. The layout is that of
// https://mlir.llvm.org/docs/BytecodeFormat.

#include "formats/nesting.h"

#include <mlir/Bytecode/Encoding.h>

namespace tac {
namespace {

namespace format = mlir::bytecode;
using llvm::StringRef;

/// Once a read has failed, all later ones give 0.
class Cursor {
public:
  explicit Cursor(StringRef bytes) : rest(bytes) {}

  explicit operator bool() const { return !hasFailed; }
  void fail() { std::tie(rest, hasFailed) = std::pair("", true); }

  StringRef take(uint64_t size) {
    if (size > rest.size())
      fail();
    return std::exchange(rest, rest.substr(size)).take_front(size);
  }

  uint8_t byte() {
    const StringRef one = take(1);
    return one.empty() ? 0 : one.bytes_begin()[0];
  }

  /// The zeros at the low end of the first byte count the bytes that follow.
  uint64_t number() {
    const uint8_t first = byte();
    const int more = std::countr_zero(first);
    uint64_t high = 0;
    for (const uint8_t next : llvm::reverse(take(more).bytes()))
      high = (high << 8) | next;
    return more == 8 ? high : (high << (7 - more)) | (first >> (more + 1));
  }

  /// A number of things that each take a byte at least.
  uint64_t count() { return fitted(number()); }
  std::pair<uint64_t, bool> countAndFlag() {
    const uint64_t both = number();
    return {fitted(both >> 1), (both & 1) != 0};
  }

  void skipNumbers(uint64_t count) {
    for (; count > 0 && *this; --count)
      number();
  }
  void skipString() { take(std::min(rest.find('\0'), rest.size()) + 1); }

  /// Its id and its contents.
  std::pair<uint8_t, StringRef> section() {
    constexpr uint8_t isAligned = 0x80;
    const uint8_t id = byte();
    const uint64_t size = number();
    if (const uint64_t alignment = (id & isAligned) != 0 ? number() : 1; alignment > 1)
      take(-reinterpret_cast<uintptr_t>(rest.begin()) % alignment);
    return {id & ~isAligned, take(size)};
  }

private:
  uint64_t fitted(uint64_t count) {
    if (count > rest.size())
      fail();
    return hasFailed ? 0 : count;
  }

  StringRef rest;
  bool hasFailed = false;
};

class OpScanner {
public:
  explicit OpScanner(uint64_t version) : version(version) {}

  void skipBlock(Cursor &in, int depth) {
    const auto [ops, hasArguments] = in.countAndFlag();
    if (hasArguments)
      skipArguments(in);
    for (uint64_t op = 0; op < ops && in; ++op)
      skipOp(in, depth);
  }

  bool isTooDeep = false;

private:
  static void skipUseOrders(Cursor &in, uint64_t values) {
    for (uint64_t left = values > 1 ? in.count() : 1; left > 0 && in; --left) {
      in.skipNumbers(values > 1 ? 1 : 0);
      in.skipNumbers(in.countAndFlag().first);
    }
  }

  void skipArguments(Cursor &in) const {
    const uint64_t arguments = in.count();
    for (uint64_t argument = 0; argument < arguments && in; ++argument) {
      const bool hasLocation =
          (in.number() & 1) != 0 || version < format::kElideUnknownBlockArgLocation;
      in.skipNumbers(hasLocation ? 1 : 0);
    }
    if (version >= format::kUseListOrdering && in.byte() != 0)
      skipUseOrders(in, arguments);
  }

  void skipOp(Cursor &in, int depth) {
    using namespace format::OpEncodingMask;
    in.number(); // The name.
    const auto has = [mask = in.byte()](uint8_t part) { return (mask & part) != 0; };
    in.number(); // The location.
    for (const uint8_t index : {kHasAttrs, kHasProperties})
      in.skipNumbers(has(index) ? 1 : 0);
    const uint64_t results = has(kHasResults) ? in.count() : 0;
    in.skipNumbers(results);
    for (const uint8_t list : {kHasOperands, kHasSuccessors})
      in.skipNumbers(has(list) ? in.count() : 0);
    if (has(kHasUseListOrders) && version >= format::kUseListOrdering)
      skipUseOrders(in, results);
    if (!has(kHasInlineRegions))
      return;
    const auto [regions, isIsolated] = in.countAndFlag();
    if (regions == 0 || !isIsolated || version < format::kLazyLoading) {
      skipRegions(in, regions, depth + 1);
      return;
    }
    Cursor own(in.section().second);
    skipRegions(own, regions, depth + 1);
    if (!own)
      in.fail();
  }

  void skipRegions(Cursor &in, uint64_t regions, int depth) {
    if (depth > deepestNesting) {
      isTooDeep = true;
      in.fail();
    }
    for (; regions > 0 && in; --regions) {
      uint64_t blocks = in.count();
      if (blocks > 0)
        in.count(); // The values that they define.
      for (; blocks > 0 && in; --blocks)
        skipBlock(in, depth);
    }
  }

  uint64_t version;
};

} // namespace

absl::Status checkBytecodeNesting(StringRef bytes, StringRef name) {
  Cursor file(bytes);
  file.take(4); // The magic number.
  const uint64_t version = file.number();
  file.skipString(); // The producer.
  while (file && version <= format::kVersion) {
    const auto [id, contents] = file.section();
    if (!file || id != format::Section::kIR)
      continue;
    Cursor ops(contents);
    OpScanner scanner(version);
    scanner.skipBlock(ops, 0);
    if (scanner.isTooDeep)
      return absl::ResourceExhaustedError(
          text("{0}: regions nest deeper than the limit of {1}", name, deepestNesting));
    if (!ops)
      return invalid("{0}: the bytecode is corrupt: its ops do not fit in their section", name);
  }
  return absl::OkStatus();
}

} // namespace tac
