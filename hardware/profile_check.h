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

/// The first semantic error in a profile, such as an unknown op type or a negative cost. A profile
/// that inherits need not be complete.
std::optional<ProfileFault> findFault(const v1::Profile &profile);

} // namespace tac
