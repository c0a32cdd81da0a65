#pragma once

// What a profile means for a model that ONNX Runtime runs in the place of LiteRT.

#include "dialect/op_view.h"

#include <mlir/IR/BuiltinOps.h>
#include <tac/v1/profile.pb.h>

namespace tac {

enum class Runtime : std::uint8_t { LiteRt, OnnxRuntime };

constexpr llvm::StringLiteral cpuProvider = "CPUExecutionProvider";

llvm::StringRef nameOf(Runtime runtime);

Runtime runtimeOf(mlir::ModuleOp module);

bool isOnnxOp(const OpView &op);

/// For an ONNX op, the version of its domain; for a `tfl` op, its own. Nothing for a part of an op.
std::optional<int64_t> versionOf(const OpView &op);

/// The op stands for a group of DequantizeLinear, itself and QuantizeLinear.
bool isQdqGroup(const OpView &op);

/// Whether some of the device's coefficients describe the other runtime's kernels.
bool borrowsCosts(const v1::Device &device, Runtime runtime);

/// The profile with borrowed coefficients as estimates. For ONNX Runtime, each accelerator also has
/// its provider's rules and no rewrites. Nothing if the profile holds as it is.
std::optional<v1::Profile> adaptedTo(Runtime runtime, const v1::Profile &profile);

} // namespace tac
