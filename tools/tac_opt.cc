// Runs the partitioner's passes one at a time on MLIR text or bytecode.

#include "formats/context.h"
#include "partitioner/passes/passes.h"
#include "tools/tac_translate.h"
#include "worker/local_jobs.h"

#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/ToolOutputFile.h>
#include <mlir/Support/FileUtilities.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

#include <vector>

namespace tac {
namespace {

int fail(llvm::StringRef message) {
  llvm::errs() << "tac-opt: error: " << message << '\n';
  return EXIT_FAILURE;
}

int run(int count, char **arguments) {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  registerTacPasses();
  const auto [inputPath, outputPath] =
      mlir::registerAndParseCLIOptions(count, arguments, "Model partitioner passes\n", registry);
  const auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return mlir::asMainReturnCode(
        mlir::MlirOptMain(count, arguments, inputPath, outputPath, registry));

  const llvm::InitLLVM llvmState(count, arguments);
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> input = mlir::openInputFile(inputPath, &error);
  if (!input)
    return fail(error);
  WorkerPool workers;
  if (const absl::Status status =
          LocalJobs{&workers}.checkSafeToRead({input->getBuffer(), inputPath});
      !status.ok())
    return fail(messageOf(status));
  const std::unique_ptr<llvm::ToolOutputFile> output = mlir::openOutputFile(outputPath, &error);
  if (!output)
    return fail(error);
  if (failed(mlir::MlirOptMain(output->os(), std::move(input), registry, config)))
    return EXIT_FAILURE;
  output->keep();
  return EXIT_SUCCESS;
}

} // namespace
} // namespace tac

int main(int argc, char **argv) {
  if (tac::isStartedAsWorker(argc, argv))
    return tac::serveAsWorker();
  // The wheel has this one file for both programs, which saves a sixth of its size.
  if (llvm::StringRef(argv[0]) == "tac-translate")
    return tac::translateMain(argc, argv);
  // Models hold ops and types of TensorFlow's dialects, which are not registered.
  std::vector<char *> arguments(argv, argv + argc);
  std::string allowUnregistered = "--allow-unregistered-dialect";
  arguments.insert(arguments.begin() + 1, allowUnregistered.data());
  return tac::run(static_cast<int>(arguments.size()), arguments.data());
}
