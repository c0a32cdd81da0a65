#pragma once

#include <tac/v1/profile.pb.h>

#include <optional>
#include <vector>

namespace tac {

/// Leads from a profile to one of its fields. An index is -1 unless the field is repeated.
using FieldPath = std::vector<std::pair<const google::protobuf::FieldDescriptor *, int>>;

struct ProfileFault {
  FieldPath path;
  std::string message;
};

/// The first thing in a profile that its syntax allows but that cannot be meant.
/// One that inherits is not yet required to be complete.
std::optional<ProfileFault> findFault(const v1::Profile &profile);

} // namespace tac
