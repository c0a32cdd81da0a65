// Runs the partitioner's passes one at a time on MLIR text or bytecode.

#include "dialect/context.h"
#include "partitioner/passes/passes.h"

#include <mlir/Tools/mlir-opt/MlirOptMain.h>

#include <vector>

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  tac::registerDialects(registry);
  tac::registerTacPasses();

  // Models hold ops and types of TensorFlow's dialects, which are not registered.
  std::vector<char *> arguments(argv, argv + argc);
  std::string allowUnregistered = "--allow-unregistered-dialect";
  arguments.insert(arguments.begin() + 1, allowUnregistered.data());
  return mlir::asMainReturnCode(mlir::MlirOptMain(static_cast<int>(arguments.size()),
                                                  arguments.data(), "Model partitioner passes\n",
                                                  registry));
}
