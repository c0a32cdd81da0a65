#pragma once

#include "support/status.h"

#include <llvm/ADT/ArrayRef.h>
#include <tac/v1/profile.pb.h>

#include <vector>

namespace tac {

constexpr llvm::StringRef defaultProfileName = "pixel4";

std::vector<llvm::StringRef> builtinProfileNames();

/// The name ignores case and spaces. The profile lives as long as the program.
absl::StatusOr<const v1::Profile *> builtinProfile(llvm::StringRef name);

absl::StatusOr<std::vector<v1::Profile>> allBuiltinProfiles();

/// The error for a name that is none of `builtinNames`, which may be a server's.
absl::Status unknownProfile(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> builtinNames);

/// Reads and checks a profile, and merges in what it inherits. Errors give the file and the line.
absl::StatusOr<v1::Profile> readProfile(const std::string &path);

/// Whether a `--profile` value is a path: it has a folder or an extension, or it is the name of an
/// existing file and of no built-in profile.
bool namesProfileFile(llvm::StringRef nameOrPath);

/// A built-in profile, or a file.
absl::StatusOr<v1::Profile> loadProfile(const std::string &nameOrPath);

/// Checks a profile that came from no file, and so may inherit only from a built-in one. Errors
/// name the field.
absl::StatusOr<v1::Profile> resolveProfile(const v1::Profile &profile);

/// As a file that `readProfile` reads.
std::string profileText(const v1::Profile &profile);

/// The name ignores case and spaces. The error lists the profile's devices.
absl::StatusOr<int> findDeviceIndex(const v1::Profile &profile, llvm::StringRef name);
absl::StatusOr<const v1::Device *> findDevice(const v1::Profile &profile, llvm::StringRef name);

/// The host, then the accelerators among `names` in that order, or all of them if it is empty.
absl::StatusOr<std::vector<const v1::Device *>> selectDevices(const v1::Profile &profile,
                                                              llvm::ArrayRef<std::string> names);

} // namespace tac
