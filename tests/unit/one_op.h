#pragma once

#include "dialect/context.h"
#include "dialect/model_facts.h"
#include "formats/model_io.h"

#include <llvm/ADT/StringExtras.h>

namespace tac {

/// A module around one op, written briefly. An operand is a tensor type without `tensor<>`, which
/// makes it an argument; "VALUES : TYPE" makes a constant, and "none" leaves it out.
class OneOp {
public:
  OneOp(llvm::StringRef name, const std::vector<std::string> &operands, llvm::StringRef result,
        llvm::StringRef attributes = "") {
    std::vector<std::string> arguments;
    std::vector<std::string> values;
    std::vector<std::string> types;
    std::string body;
    for (const llvm::StringRef operand : operands) {
      const std::string &value = values.emplace_back(text("%v{0}", values.size()));
      const auto [data, type] = operand.split(" : ");
      types.push_back(operand == "none" ? "none" : text("tensor<{0}>", type.empty() ? data : type));
      if (operand == "none")
        body += value + " = \"tfl.no_value\"() {value} : () -> none\n";
      else if (!type.empty())
        body += text("{0} = arith.constant dense<{1}> : {2}\n", value, data, types.back());
      else
        arguments.push_back(value + ": " + types.back());
    }
    const std::string source = text(
        "func.func @main({0}) {{\n{1}%r = \"tfl.{2}\"({3}) {{{4}} : ({5}) -> tensor<{6}>\nreturn }",
        llvm::join(arguments, ", "), body, name, llvm::join(values, ", "), attributes,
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

constexpr llvm::StringLiteral noActivation = R"(fused_activation_function = "NONE")";

/// The attributes of a convolution or pool.
inline std::string window(int stride, llvm::StringRef more = "", llvm::StringRef padding = "SAME") {
  return text(R"({0}, padding = "{1}", stride_h = {2} : i32, stride_w = {2} : i32{3}{4})",
              noActivation, padding, stride, more.empty() ? "" : ", ", more);
}

} // namespace tac
