#pragma once

#include <absl/status/status.h>
#include <grpcpp/support/status.h>

#include <optional>

namespace tac {

/// What a call knew when it failed.
struct ErrorContext {
  std::string modelName;
  std::optional<uint32_t> profileIndex;
};

/// The one translation to gRPC. A fault of the request gets a Diagnostic as its detail.
grpc::Status toGrpc(const absl::Status &status, const ErrorContext &context = {});

} // namespace tac
