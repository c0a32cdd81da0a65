#pragma once

// Jobs for the tests, with what they give in process.

#include "client/client.h"

namespace tac {

struct Case {
  /// Runs the job in process.
  Case(v1::Job job, std::string model);

  v1::Job job;
  std::string model;
  /// Each artifact with its contents, then the summary.
  absl::StatusOr<std::string> expected;
};

v1::Job jobFor(v1::ModelFormat format, const std::string &profile = "pixel4");

std::string example(const std::string &name);

/// A .tflite file with this many MiB of weights.
std::string heavyModel(int mebibytes);

struct Received {
  /// For each profile, as in `Case::expected`.
  std::vector<std::string> bytes;
  Client::Reply reply;
};

/// Calls `afterChunk` for each chunk that comes.
absl::StatusOr<Received> receive(
    const Client &client, const Client::Request &request,
    const std::function<void()> &afterChunk = [] {});

} // namespace tac
