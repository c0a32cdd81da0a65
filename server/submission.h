#pragma once

// What the streaming and the unary RPC have in common.

#include "server/call.h"

namespace tac {

/// Appends the model to the upload, or fails if the call cannot give it.
using ModelSource = llvm::function_ref<absl::Status(Upload &)>;
using ResultSink = llvm::function_ref<absl::Status(const v1::ResultHeader &, const Result &)>;

/// Refuses fields from a newer client: without them, the result would differ from its own.
absl::Status checkFieldsAreKnown(const v1::Submission &submission);

/// When to take the model. One that is already in the request is taken at once, so that a wrong
/// digest is always an error.
enum class Fetch : std::uint8_t { OnMiss, AtOnce };

/// Passes on the result for each profile. Asks for the model at most once.
absl::Status serveSubmission(Call &call, const v1::Submission &submission, ModelSource source,
                             ResultSink sink, Fetch fetch = Fetch::OnMiss);

} // namespace tac
