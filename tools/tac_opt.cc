// Runs the partitioner's passes one at a time on MLIR text or bytecode.

#include "dialect/context.h"
#include "formats/bytecode.h"
#include "partitioner/passes/passes.h"

#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/ToolOutputFile.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/Support/FileUtilities.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

#include <vector>

namespace {

/// As MLIR's own driver, but refuses bytecode that MLIR would misread.
mlir::LogicalResult run(const std::string &inputPath, const std::string &outputPath,
                        mlir::DialectRegistry &registry, const mlir::MlirOptMainConfig &config) {
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> input = mlir::openInputFile(inputPath, &error);
  if (input && mlir::isBytecode(*input))
    error = tac::messageOf(tac::checkBytecode(input->getBuffer(), inputPath));
  const auto output = error.empty() ? mlir::openOutputFile(outputPath, &error) : nullptr;
  if (!output) {
    llvm::errs() << error << '\n';
    return mlir::failure();
  }
  if (mlir::failed(mlir::MlirOptMain(output->os(), std::move(input), registry, config)))
    return mlir::failure();
  output->keep();
  return mlir::success();
}

} // namespace

int main(int argc, char **argv) {
  const llvm::InitLLVM process(argc, argv);
  mlir::DialectRegistry registry;
  tac::registerDialects(registry);
  tac::registerTacPasses();

  // Models hold ops and types of TensorFlow's dialects, which are not registered.
  std::vector<char *> arguments(argv, argv + argc);
  std::string allowUnregistered = "--allow-unregistered-dialect";
  arguments.insert(arguments.begin() + 1, allowUnregistered.data());
  const auto [input, output] = mlir::registerAndParseCLIOptions(
      static_cast<int>(arguments.size()), arguments.data(), "Model partitioner passes\n", registry);
  const auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  // These options print a list, and read no input.
  if (config.shouldShowDialects() || config.shouldListPasses())
    return mlir::asMainReturnCode(
        mlir::MlirOptMain(llvm::outs(), llvm::MemoryBuffer::getMemBuffer(""), registry, config));
  return mlir::asMainReturnCode(run(input, output, registry, config));
}
