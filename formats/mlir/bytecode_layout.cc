// Steps through MLIR bytecode without building anything. The layout is that of
// https://mlir.llvm.org/docs/BytecodeFormat.

#include "formats/mlir/bytecode.h"
#include "formats/mlir/nesting.h"
#include "support/text.h"

#include <llvm/Config/llvm-config.h>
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
  bool isAtEnd() const { return rest.empty(); }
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
  StringRef string() { return take(std::min(rest.find('\0'), rest.size()) + 1).rtrim('\0'); }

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

template <typename T>
T elementOrEmpty(const std::vector<T> &elements, uint64_t index) {
  return index < elements.size() ? elements[index] : T();
}

/// The sizes come first, in reverse order, and the strings fill the end of the section.
std::vector<StringRef> readStrings(StringRef section) {
  Cursor in(section);
  std::vector<StringRef> strings(in.count());
  for (StringRef &string : llvm::reverse(strings)) {
    const uint64_t size = std::min<uint64_t>(in.number(), section.size());
    string = section.take_back(size).rtrim('\0');
    section = section.drop_back(size);
  }
  return strings;
}

struct OpName {
  StringRef dialect;
  StringRef name;
  /// The writer knew the op, and so stored its properties in an encoding of the op's own.
  bool wasRegistered = false;
};

struct Names {
  std::vector<StringRef> dialects;
  std::vector<OpName> ops;
};

Names readNames(StringRef section, const std::vector<StringRef> &strings, uint64_t version) {
  Cursor in(section);
  const auto nameAndFlag = [&](bool hasFlag) {
    const uint64_t both = in.number();
    return std::pair(elementOrEmpty(strings, hasFlag ? both >> 1 : both),
                     hasFlag && (both & 1) != 0);
  };
  Names names;
  for (uint64_t left = in.count(); left > 0 && in; --left) {
    const auto [dialect, hasVersion] = nameAndFlag(version >= format::kDialectVersioning);
    names.dialects.push_back(dialect);
    if (hasVersion)
      in.section();
  }
  // The number of op names.
  in.skipNumbers(version >= format::kElideUnknownBlockArgLocation ? 1 : 0);
  while (!in.isAtEnd()) {
    const StringRef dialect = elementOrEmpty(names.dialects, in.number());
    for (uint64_t left = in.count(); left > 0 && in; --left) {
      const auto [name, wasRegistered] = nameAndFlag(version >= format::kNativePropertiesEncoding);
      names.ops.push_back({dialect, name, wasRegistered});
    }
  }
  return names;
}

/// MLIR's own dialects, which every tool encodes alike.
bool isUpstream(StringRef dialect) {
  return llvm::is_contained({"arith", "builtin", "func", "quant"}, dialect);
}

/// This tool links a release of MLIR, whose version is the producer's name. TensorFlow, LiteRT and
/// JAX link snapshots, whose versions end in "git".
bool isOwnProducer(StringRef producer) {
  return producer == "MLIR" LLVM_VERSION_STRING ||
         (producer.starts_with("MLIR22.1.") && !producer.ends_with("git"));
}

/// A dialect that has an attribute or type in a binary encoding that we lack; empty if none has.
StringRef dialectWithOwnAttributes(StringRef offsetSection, const Names &names) {
  Cursor in(offsetSection);
  in.skipNumbers(2); // The numbers of attributes and of types.
  while (!in.isAtEnd()) {
    const StringRef dialect = elementOrEmpty(names.dialects, in.number());
    for (uint64_t left = in.count(); left > 0 && in; --left)
      if (const bool isBinary = (in.number() & 1) != 0; isBinary && !isUpstream(dialect))
        return dialect;
  }
  return "";
}

absl::Status refuseOtherTools(StringRef name, StringRef producer, const std::string &what) {
  if (producer.starts_with("StableHLO"))
    return at(
        inFile(name),
        invalid("this is a StableHLO portable artifact, which only StableHLO's tools can "
                "read; print the module as text, with stablehlo-translate --deserialize or, in "
                "Python, stablehlo.deserialize_portable_artifact"));
  return at(inFile(name),
            invalid("this is MLIR bytecode from another tool ({0}), which stores {1} in an "
                    "encoding of its own; print the module as text with that tool, for example "
                    "with str(module) in Python",
                    quote(producer), what));
}

class OpScanner {
public:
  OpScanner(uint64_t version, const Names &names, bool isOwnFile)
      : version(version), names(names), isOwnFile(isOwnFile) {}

  void skipBlock(Cursor &in, int depth) {
    const auto [ops, hasArguments] = in.countAndFlag();
    if (hasArguments)
      skipArguments(in);
    for (uint64_t op = 0; op < ops && in; ++op)
      skipOp(in, depth);
  }

  bool isTooDeep = false;
  /// The first op whose properties follow a definition that we lack. MLIR would take their first
  /// number for the index of an attribute, or read them by our own definition of a `tfl` op.
  std::optional<OpName> unreadableOp;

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
    const OpName name = elementOrEmpty(names.ops, in.number());
    const auto has = [mask = in.byte()](uint8_t part) { return (mask & part) != 0; };
    if (has(kHasProperties) && name.wasRegistered && !unreadableOp && !isUpstream(name.dialect) &&
        !(isOwnFile && name.dialect == "tfl"))
      unreadableOp = name;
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
  const Names &names;
  bool isOwnFile;
};

} // namespace

absl::Status checkBytecode(StringRef bytes, StringRef name) {
  Cursor file(bytes);
  file.take(4); // The magic number.
  const uint64_t version = file.number();
  const StringRef producer = file.string();
  std::array<std::optional<StringRef>, format::Section::kNumSections> sections;
  while (file && version <= format::kVersion)
    if (const auto [id, contents] = file.section(); file && id < sections.size())
      sections[id] = contents;
  if (!sections[format::Section::kIR])
    return absl::OkStatus();
  const auto contentsOf = [&](format::Section::ID id) { return sections[id].value_or(""); };

  const Names names = readNames(contentsOf(format::Section::kDialect),
                                readStrings(contentsOf(format::Section::kString)), version);
  Cursor ops(contentsOf(format::Section::kIR));
  OpScanner scanner(version, names, isOwnProducer(producer));
  scanner.skipBlock(ops, 0);
  if (scanner.isTooDeep)
    return at(inFile(name), absl::ResourceExhaustedError(
                                text("regions nest deeper than the limit of {0}", deepestNesting)));
  if (!ops)
    return at(inFile(name),
              invalid("the bytecode is corrupt: its ops do not fit in their section"));
  if (const std::optional<OpName> &op = scanner.unreadableOp)
    return refuseOtherTools(name, producer,
                            "the attributes of " + quote((op->dialect + "." + op->name).str()));
  if (const StringRef dialect =
          dialectWithOwnAttributes(contentsOf(format::Section::kAttrTypeOffset), names);
      !dialect.empty())
    return refuseOtherTools(name, producer,
                            text("attributes or types of the dialect {0}", quote(dialect)));
  return absl::OkStatus();
}

} // namespace tac
