#include "formats/mlir/nesting.h"

#include "formats/context.h"
#include "formats/model_io.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/Bytecode/Encoding.h>
#include <mlir/IR/Builders.h>
#include <mlir/Parser/Parser.h>

using namespace mlir;
using testing::HasSubstr;

namespace tac {
namespace {

/// Has each part that an op can have in bytecode, so that a misread of any would hide what follows.
constexpr StringLiteral everyPart = R"mlir(
func.func private @declared()
func.func @main(%a: i32 loc("a"), %b: i32 loc(unknown)) {
  %two:2 = "x.two"(%a, %b) <{property = 1}> {attribute = 2} : (i32, i32) -> (i32, i32)
  %one = "x.one"(%a, %two#0, %two#1, %two#1) ({}, {
  ^only(%c: i32):
    "x.use"(%c, %c, %c, %b) : (i32, i32, i32, i32) -> ()
  }) : (i32, i32, i32, i32) -> i32
  "x.jump"(%one, %one, %two#0)[^next] : (i32, i32, i32) -> ()
^next:
  return
}
)mlir";

/// `everyPart`, and then regions down to `depth`, in turn isolated and not.
std::string bytecodeOf(int depth, int64_t version, bool withResource = false) {
  const auto context = makeContext();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(everyPart, context.get());
  module->walk([](Block *block) {
    const auto reverseUses = [](Value value) {
      const auto order = llvm::to_vector(llvm::reverse(llvm::seq(value.getNumUses())));
      value.shuffleUseList(order);
    };
    llvm::for_each(block->getArguments(), reverseUses);
    for (Operation &op : *block)
      llvm::for_each(op.getResults(), reverseUses);
  });
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  if (withResource) {
    static const std::array<char, 64> data alignas(64){};
    (*module)->setAttr("x.data", DenseResourceElementsAttr::get(
                                     RankedTensorType::get({64}, builder.getI8Type()), "data",
                                     UnmanagedAsmResourceBlob::allocateWithAlign(data, 8)));
  }
  Value outer;
  for (int level = 2; level <= depth; ++level) {
    OperationState state(builder.getUnknownLoc(), "x.nest");
    if (outer && level % 2 == 0)
      state.addOperands(outer);
    state.addRegion();
    Block *body = builder.createBlock(&builder.create(state)->getRegion(0));
    if (level % 3 == 0 || !outer)
      outer = body->addArgument(builder.getI32Type(), builder.getUnknownLoc());
  }
  builder.create(OperationState(builder.getUnknownLoc(), "x.end"));
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  BytecodeWriterConfig config;
  config.setDesiredBytecodeVersion(version);
  EXPECT_TRUE(succeeded(writeBytecodeToFile(*module, stream, config)));
  return bytes;
}

absl::Status read(StringRef bytes) {
  const auto context = makeContext();
  return readModule(bytes, "model", context.get()).status();
}

TEST(Nesting, BytecodeOfEachVersionIsReadUpToTheLimitAndRefusedPastIt) {
  for (int64_t version = 0; version <= bytecode::kVersion; ++version)
    for (const bool withResource : {false, true}) {
      SCOPED_TRACE(version);
      EXPECT_EQ(read(bytecodeOf(deepestNesting, version, withResource)), absl::OkStatus());
      EXPECT_EQ(read(bytecodeOf(deepestNesting + 1, version, withResource)),
                at(inFile("model"),
                   absl::ResourceExhaustedError("regions nest deeper than the limit of 500")));
    }
}

TEST(Nesting, BytecodeThatCountsMoreThanItHoldsIsRefusedBeforeAnyAllocation) {
  using namespace std::string_literals;
  const std::string huge = "\0\0\0\0\0\0\1\0\0"s;
  // Each is a block of one op: with that many results, regions, blocks, and values.
  for (const std::string &ops :
       {"\5\1\2\1" + huge, "\5\1\20\1" + huge, "\5\1\20\1\5" + huge, "\5\1\20\1\5\3" + huge}) {
    const std::string file = "ML\xEFR\15\0\4"s + static_cast<char>((2 * ops.size()) + 1) + ops;
    EXPECT_THAT(std::string(read(file).message()), HasSubstr("do not fit in their section"));
  }
}

TEST(Nesting, TruncatedBytecodeIsAnError) {
  const std::string bytes = bytecodeOf(4, bytecode::kVersion);
  for (size_t size = 4; size < bytes.size(); ++size)
    EXPECT_TRUE(absl::IsInvalidArgument(read(StringRef(bytes).take_front(size)))) << size;
}

/// `step` makes each alias from the one before, which is {0}. `use` has the last as {0}.
std::string chain(char sigil, StringRef first, const char *step, int length, const char *use) {
  const auto alias = [&](int number) { return text("{0}a{1}", sigil, number); };
  std::string source = text("{0} = {1}\n", alias(0), first);
  for (int number = 1; number <= length; ++number)
    source += text("{0} = {1}\n", alias(number), text(step, alias(number - 1)));
  return source + "func.func @main() {\n" + text(use, alias(length)) + "\nreturn\n}";
}

TEST(Nesting, ChainsOfAliasesAreBoundedWhereverTheyAreUsed) {
  const auto all = [](int length) {
    return std::array{chain('#', "[]", "[{0}]", length, R"("x.y"() {{z = {0}} : () -> ())"),
                      chain('#', "[]", "[{0}]", length, R"("x.y"() <{{z = {0}}> : () -> ())"),
                      chain('#', "[]", "[{0}]", length,
                            R"(%c = "tfl.pseudo_const"() <{{value = {0}}> : () -> tensor<f32>)"),
                      chain('!', "i1", "tuple<{0}>", length, R"(%r = "x.y"() : () -> {0})"),
                      chain('!', "i1", "tuple<{0}>", length,
                            R"("x.y"() ({{^b(%v: {0}): "x.z"() : () -> ()}) : () -> ())"),
                      chain('#', "loc(unknown)", R"(loc(callsite("f" at {0})))", length,
                            R"("x.y"() : () -> () loc({0}))")};
  };
  for (const std::string &source : all(3000))
    EXPECT_EQ(read(source), absl::OkStatus());
  for (const std::string &source : all(20'000))
    EXPECT_THAT(std::string(read(source).message()), HasSubstr("deeper than the limit of 4000"));
}

TEST(Nesting, AnAttributeThatDoublesAtEachLevelIsRefusedButSuchALocationIsNot) {
  EXPECT_THAT(
      std::string(
          read(chain('#', "[]", "[{0}, {0}]", 80, R"("x.y"() {{z = {0}} : () -> ())")).message()),
      HasSubstr("model: 'x.y': an attribute or type unfolds to more parts than the limit"));
  EXPECT_EQ(read(chain('#', "loc(unknown)", "loc(callsite({0} at {0}))", 80,
                       R"("x.y"() : () -> () loc({0}))")),
            absl::OkStatus());
}

std::string repeated(StringRef part, size_t count) {
  return llvm::join(std::vector(count, part), "");
}

absl::Status readAttribute(const std::string &attribute) {
  return read(text("func.func @main() attributes {{x.y = {0}} {{ return }", attribute));
}

TEST(Nesting, AffineExpressionsAreBoundedThoughTheyNestWithoutBrackets) {
  for (const StringRef opening : {"affine_map<", "affine_map // >\n <"})
    for (const StringRef step : {"-", "d+", "d*1+"}) {
      const auto map = [&](size_t count) {
        return text("{0}(d) -> ({1}d)>", opening, repeated(step, count));
      };
      EXPECT_EQ(readAttribute(map(400)), absl::OkStatus());
      EXPECT_THAT(std::string(readAttribute(map(1'000'000)).message()),
                  HasSubstr("model:1: an affine map or set is over the limit"));
    }
  EXPECT_TRUE(absl::IsInvalidArgument(readAttribute("affine_map<(d) -> " + repeated("(", 1900))));
}

TEST(Nesting, AComparisonClosesNoBracket) {
  const auto nested = [](size_t depth) {
    return repeated("[affine_set<(d) : (d >= 0, d >= 1)>, ", depth) + "0" + repeated("]", depth);
  };
  EXPECT_EQ(readAttribute(nested(400)), absl::OkStatus());
  EXPECT_THAT(std::string(readAttribute(nested(100'000)).message()), HasSubstr("brackets nest"));
}

} // namespace
} // namespace tac
