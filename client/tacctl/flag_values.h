#pragma once

// The small languages of tacctl's flags.

#include "support/status.h"

#include <tac/v1/job.pb.h>

namespace tac::cli {

/// name:PATTERN, type:TYPE, index:N or index:N-M, or a bare PATTERN. An index may name its graph,
/// as in index:3@while_body.
std::optional<v1::Constraints::OpRule> parseSelector(llvm::StringRef selector);

/// SELECTOR=DEVICE.
absl::StatusOr<v1::Constraints::OpRule> parseOpRule(llvm::StringRef flag);

enum class Limit : std::uint8_t { MaxPartitions, MinOps, Memory };

/// A size may have a unit: kB, MB and GB count in thousands, KiB, MiB and GiB in 1024s.
std::optional<uint64_t> parseBytes(llvm::StringRef size);

/// DEVICE=N, or for memory DEVICE=SIZE.
absl::StatusOr<v1::Constraints::DeviceLimits> parseLimit(llvm::StringRef flag, Limit limit);

/// INPUT=1x224x224x3, with x or commas between the sizes. Without INPUT=, the first input.
absl::StatusOr<v1::InputShape> parseInputShape(llvm::StringRef flag);

/// KEY=N.
absl::StatusOr<v1::SignatureWeight> parseSignatureWeight(llvm::StringRef flag);

/// INPUT or INPUT=OUTPUT.
absl::StatusOr<v1::StateTensor> parseStateTensor(llvm::StringRef flag);

/// What TAC_PROFILE holds; empty if it is not set.
std::string profileFromEnvironment();

/// A number with us, ms or s.
absl::StatusOr<double> parseDurationUs(llvm::StringRef flag);

/// 0.8 for "80%".
absl::StatusOr<double> parseShare(llvm::StringRef flag);

/// "outlined", "inline" or "alternatives", in any case.
absl::StatusOr<v1::Layout> layoutNamed(llvm::StringRef name);

/// By the extension of `path`, unless `format` names one.
absl::StatusOr<v1::ModelFormat> outputFormat(llvm::StringRef path, llvm::StringRef format);

} // namespace tac::cli
