#pragma once

// From flags as typed to a job's messages.

#include "client/tacctl/commands.h"

#include <tac/v1/job.pb.h>

namespace tac::cli {

absl::Status setSearch(const SearchFlags &flags, v1::PartitionOptions &options);

absl::Status addInputShapes(const std::vector<std::string> &values,
                            google::protobuf::RepeatedPtrField<v1::InputShape> &shapes);

/// Reads the files that the flags name.
absl::Status setOptions(const JobFlags &flags, v1::PartitionOptions &options);

/// `setOptions`, and the optimizer's options if it is on.
absl::Status setJob(const JobFlags &flags, v1::Job &job);

absl::Status setSelection(const std::vector<std::string> &selectors, v1::ExplainOptions &options);

} // namespace tac::cli
