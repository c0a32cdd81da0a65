#pragma once

#include "dialect/analysis/model_facts.h"
#include "formats/context.h"
#include "formats/model_io.h"

#include <llvm/ADT/StringExtras.h>

namespace tac {

/// A module around one op, written briefly. An operand is a tensor type without `tensor<>`, which
/// makes it an argument; "VALUES : TYPE" makes a constant, and "none" leaves it out. `op` is the
/// op's text before its type, with `$0`, `$1`... for the operands.
struct AnyOp {
  AnyOp(const std::string &op, const std::vector<std::string> &operands, llvm::StringRef result) {
    std::vector<std::string> arguments;
    std::vector<std::string> types;
    std::string body;
    for (const auto [index, operand] : llvm::enumerate(operands)) {
      const auto [data, type] = llvm::StringRef(operand).split(" : ");
      types.push_back(operand == "none" ? "none" : text("tensor<{0}>", type.empty() ? data : type));
      if (operand == "none")
        body += text("%v{0} = \"tfl.no_value\"() {{value} : () -> none\n", index);
      else if (!type.empty())
        body += text("%v{0} = arith.constant dense<{1}> : {2}\n", index, data, types.back());
      else
        arguments.push_back(text("%v{0}: {1}", index, types.back()));
    }
    const std::string source =
        text("func.func @main({0}) {{\n{1}%r = {2} : ({3}) -> tensor<{4}>\nreturn }",
             llvm::join(arguments, ", "), body, llvm::join(llvm::split(op, '$'), "%v"),
             llvm::join(types, ", "), result);
    module = readModule(source, "test", context.get()).value();
    facts = std::make_unique<ModelFacts>(*module);
    view = facts->view(primaryFunction(*module).front().back().getPrevNode());
  }

  std::unique_ptr<mlir::MLIRContext> context = makeContext();
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::unique_ptr<ModelFacts> facts;
  OpView view;
};

/// "$0, $1" for 2.
inline std::string operandList(size_t count) {
  return llvm::join(
      llvm::map_range(llvm::seq(count), [](size_t index) { return text("${0}", index); }), ", ");
}

/// An op of `tfl`, by its name.
struct OneOp : AnyOp {
  OneOp(llvm::StringRef name, const std::vector<std::string> &operands, llvm::StringRef result,
        llvm::StringRef attributes = "")
      : AnyOp(text(R"("tfl.{0}"({1}) {{{2}})", name, operandList(operands.size()), attributes),
              operands, result) {}
};

constexpr llvm::StringLiteral noActivation = R"(fused_activation_function = "NONE")";

/// The attributes of a convolution or pool.
inline std::string window(int stride, llvm::StringRef more = "", llvm::StringRef padding = "SAME") {
  return text(R"({0}, padding = "{1}", stride_h = {2} : i32, stride_w = {2} : i32{3}{4})",
              noActivation, padding, stride, more.empty() ? "" : ", ", more);
}

} // namespace tac
