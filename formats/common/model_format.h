#pragma once

// The one interface to a model format. docs/adding-a-format.md explains how to add one.

#include "support/status.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>
#include <tac/v1/job.pb.h>

#include <functional>

namespace tac {

/// Where an operator is in a model's file.
struct OperatorPosition {
  int32_t subgraph = 0;
  int32_t index = 0;
};
using OperatorPositions = llvm::DenseMap<mlir::Operation *, OperatorPosition>;

/// The operator of the input file that an op was read from.
struct SourceOperator {
  mlir::Operation *op = nullptr;
  OperatorPosition position;
  /// Valid UTF-8, and different for each subgraph.
  std::string subgraphName;
};

struct WriteOptions {
  /// For text.
  bool printLocations = false;

  // The rest is for formats that are deployable.

  /// The subgraphs, the primary one first, with all that they call. Empty for the whole module.
  std::vector<mlir::func::FuncOp> functions;
  /// Adds a metadata entry, or replaces the one of this name. It may refer to operators.
  llvm::StringRef metadataName;
  std::function<std::string(const OperatorPositions &)> metadata;

  // The rest is for formats whose metadata is text.

  std::vector<std::pair<llvm::StringRef, std::string>> otherMetadata;
  /// The device to mark an op with.
  std::function<llvm::StringRef(mlir::Operation *)> deviceOf;
};

struct ModelFormat {
  /// How a job asks for the format.
  v1::ModelFormat id;
  /// As `--format` takes it.
  llvm::StringRef name;
  /// With its dot. Empty for a variant that shares another format's.
  llvm::StringRef extension;
  /// A runtime loads the file. It then has no functions for partitions, and holds the plan as
  /// metadata instead.
  bool isDeployable = false;
  /// Reading puts the file's name in the module's locations, so that outputs can depend on it.
  bool keepsFileName = false;
  /// The reader trusts its input, so a damaged file may crash it. Such jobs run in a child process.
  bool needsIsolation = false;
  /// Files of other kinds can pass `detect`.
  bool hasWeakSignature = false;
  /// Its metadata must be UTF-8.
  bool hasTextMetadata = false;

  /// Needs at most the first `detectedBytes`. Null if the format has no signature.
  bool (*detect)(llvm::StringRef bytes) = nullptr;
  /// The module may point into `bytes`. Errors start with `name`, which is printable.
  absl::StatusOr<mlir::OwningOpRef<mlir::ModuleOp>> (*read)(llvm::StringRef bytes,
                                                            llvm::StringRef name,
                                                            mlir::MLIRContext *context) = nullptr;
  /// Changes the module into one that the format can hold, or names an op that it cannot.
  absl::Status (*legalize)(mlir::ModuleOp) = [](mlir::ModuleOp) { return absl::OkStatus(); };
  /// Takes a legalized module.
  absl::Status (*write)(mlir::ModuleOp, const WriteOptions &, llvm::raw_ostream &) = nullptr;
  /// Writes `functions` as a model of their own, without what describes the whole model. The first
  /// is the entry point. Null if the format is not deployable.
  absl::Status (*writePartition)(mlir::ModuleOp, llvm::ArrayRef<mlir::func::FuncOp> functions,
                                 llvm::raw_ostream &) = nullptr;

  // The rest are optional. They look at the attributes that `read` leaves in a module. Those
  // survive a conversion to MLIR, so callers ask every format, through registry.h.

  std::optional<llvm::StringRef> (*metadata)(mlir::ModuleOp, llvm::StringRef name) = nullptr;
  void (*removeMetadata)(mlir::ModuleOp, llvm::StringRef name) = nullptr;
  /// Notes the order of ops and tensors of a module that has just been read, if metadata refers to
  /// it.
  void (*recordNumbering)(mlir::ModuleOp) = nullptr;
  /// Removes that metadata if the order has changed since. Returns a warning for each entry.
  std::vector<std::string> (*dropStaleMetadata)(mlir::ModuleOp) = nullptr;
  /// The same, before the module is written as partitions, for all that describes the whole model.
  std::vector<std::string> (*dropWholeModelMetadata)(mlir::ModuleOp) = nullptr;
  /// What the file held that could not be read.
  std::vector<std::string> (*readWarnings)(mlir::ModuleOp) = nullptr;
  /// What `writePartition` leaves out.
  std::vector<std::string> (*partitionWarnings)(mlir::ModuleOp) = nullptr;
  /// The other files that the model refers to, relative to its folder.
  std::vector<std::string> (*externalFiles)(mlir::ModuleOp) = nullptr;
  /// For a module that has not been changed since it was read.
  std::vector<SourceOperator> (*sourceOperators)(mlir::ModuleOp) = nullptr;
};

constexpr size_t detectedBytes = 8;

} // namespace tac
