#include "hardware/profile.h"

#include "hardware/inheritance.h"
#include "hardware/profile_check.h"
#include "support/files.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <mutex>

using namespace std::string_view_literals;

namespace tac {
namespace {

using ParseTree = google::protobuf::TextFormat::ParseInfoTree;

constexpr auto embedded = std::to_array<std::pair<std::string_view, std::string_view>>({
#include <hardware/builtin_profiles.inc>
});

/// The line of the field at `path`, or else of its nearest ancestor that appears in the text.
int lineOf(const ParseTree &root, const FieldPath &path) {
  int line = 0;
  const ParseTree *tree = &root;
  for (const auto &[field, index] : path) {
    // A list written as [a, b] has one location for all of its values.
    for (const int wanted : {field->is_repeated() ? 0 : -1, index})
      if (const int found = tree->GetLocation(field, wanted).line; found >= 0)
        line = found;
    tree = field->message_type() ? tree->GetTreeForNested(field, index) : nullptr;
    if (!tree)
      break;
  }
  return line + 1;
}

/// `children` are the absolute paths of the files that inherit from this one, to detect a cycle.
absl::StatusOr<v1::Profile> readFile(const std::string &path, std::vector<std::string> children);

absl::StatusOr<v1::Profile> parentOf(const v1::Profile &child,
                                     const std::filesystem::path &childPath,
                                     std::vector<std::string> children) {
  const std::string beside = childPath.parent_path() / child.inherits();
  if (!namesProfileFile(child.inherits())) {
    TAC_ASSIGN_OR_RETURN(const v1::Profile *builtin, builtinProfile(child.inherits()));
    return *builtin;
  }
  std::error_code ignored;
  children.push_back(
      std::filesystem::weakly_canonical(std::filesystem::absolute(childPath), ignored));
  if (llvm::any_of(children,
                   [&](const std::string &c) { return llvm::sys::fs::equivalent(c, beside); }))
    return invalid("inheritance loops back to {0}", quote(child.inherits()));
  return readFile(beside, std::move(children));
}

absl::StatusOr<v1::Profile> parseProfile(llvm::StringRef contents, llvm::StringRef fileName,
                                         std::vector<std::string> children) {
  v1::Profile profile;
  ParseTree tree;
  TAC_RETURN_IF_ERROR(parseTextProto(contents, fileName, profile, &tree));
  const auto place = [&](const FieldPath &path) { return inFile(fileName, lineOf(tree, path)); };
  if (const std::optional<ProfileFault> fault = findFault(profile))
    return at(place(fault->path), absl::InvalidArgumentError(fault->message));
  if (profile.inherits().empty())
    return profile;

  FieldPath path = {{v1::Profile::descriptor()->FindFieldByName("inherits"), -1}};
  absl::StatusOr<v1::Profile> merged = parentOf(profile, fileName.str(), std::move(children));
  TAC_RETURN_IF_ERROR(at(place(path), merged.status()));
  applyOverrides(*merged, profile);
  const std::optional<ProfileFault> fault = findFault(*merged);
  if (!fault)
    return merged;
  // The parent is sound, so the fault is in a device that this file adds.
  for (const auto [index, device] : llvm::enumerate(profile.devices()))
    if (!fault->path.empty() && device.name() == merged->devices(fault->path[0].second).name())
      path = {{fault->path[0].first, index}};
  return at(place(path), absl::InvalidArgumentError(fault->message));
}

absl::StatusOr<v1::Profile> readFile(const std::string &path, std::vector<std::string> children) {
  TAC_ASSIGN_OR_RETURN(const std::string contents, readTextFile(path));
  TAC_ASSIGN_OR_RETURN(v1::Profile profile, parseProfile(contents, path, std::move(children)));
  if (profile.name().empty())
    profile.set_name(printable(std::filesystem::path(path).stem().string()));
  return profile;
}

absl::Status checkProfile(const v1::Profile &profile) {
  const std::optional<ProfileFault> fault = findFault(profile);
  if (!fault)
    return absl::OkStatus();
  Place place{.field = "profile"};
  for (const auto &[field, index] : fault->path)
    place.field += "." + field->name() + (index < 0 ? "" : text("[{0}]", index));
  return at(place, absl::InvalidArgumentError(fault->message));
}

/// The tests check the built-in profiles, so that no job has to.
absl::StatusOr<v1::Profile> decodeBuiltin(std::string_view bytes) {
  v1::Profile profile;
  if (!profile.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    return absl::InternalError("a built-in profile cannot be read");
  if (profile.inherits().empty())
    return profile;
  return resolveProfile(profile);
}

} // namespace

std::vector<llvm::StringRef> builtinProfileNames() {
  const auto names = llvm::make_first_range(embedded);
  return {names.begin(), names.end()};
}

absl::StatusOr<const v1::Profile *> builtinProfile(llvm::StringRef name) {
  // Parsed on first use, so that start-up does not grow with the number of profiles.
  struct Lazy {
    std::once_flag once;
    absl::StatusOr<v1::Profile> profile;
  };
  static std::array<Lazy, std::size(embedded)> parsed;
  for (auto [source, lazy] : llvm::zip(embedded, parsed)) {
    if (!sameName(source.first, name))
      continue;
    std::call_once(lazy.once, [&] { lazy.profile = decodeBuiltin(source.second); });
    TAC_RETURN_IF_ERROR(lazy.profile.status());
    return &*lazy.profile;
  }
  return unknownProfile(name, builtinProfileNames());
}

absl::StatusOr<std::vector<v1::Profile>> allBuiltinProfiles() {
  std::vector<v1::Profile> all;
  for (const llvm::StringRef name : builtinProfileNames()) {
    TAC_ASSIGN_OR_RETURN(const v1::Profile *profile, builtinProfile(name));
    all.push_back(*profile);
  }
  return all;
}

absl::Status unknownProfile(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> builtinNames) {
  return invalid("unknown profile {0}; the built-in profiles are {1}{2}", quote(name),
                 llvm::join(builtinNames, ", "), didYouMean(name, builtinNames));
}

absl::StatusOr<v1::Profile> readProfile(const std::string &path) { return readFile(path, {}); }

bool namesProfileFile(llvm::StringRef nameOrPath) {
  const auto isIt = [&](llvm::StringRef builtin) { return sameName(builtin, nameOrPath); };
  return nameOrPath.find_first_of("/.") != llvm::StringRef::npos ||
         (llvm::none_of(builtinProfileNames(), isIt) && llvm::sys::fs::exists(nameOrPath));
}

absl::StatusOr<v1::Profile> resolveProfile(const v1::Profile &profile) {
  TAC_RETURN_IF_ERROR(checkProfile(profile));
  if (profile.inherits().empty())
    return profile;
  TAC_ASSIGN_OR_RETURN(const v1::Profile *parent, builtinProfile(profile.inherits()));
  v1::Profile merged = *parent;
  applyOverrides(merged, profile);
  TAC_RETURN_IF_ERROR(checkProfile(merged));
  return merged;
}

absl::StatusOr<v1::Profile> loadProfile(const std::string &nameOrPath) {
  if (namesProfileFile(nameOrPath))
    return readProfile(nameOrPath);
  TAC_ASSIGN_OR_RETURN(const v1::Profile *builtin, builtinProfile(nameOrPath));
  return *builtin;
}

std::string profileText(const v1::Profile &profile) {
  return "# proto-file: tac/v1/profile.proto\n# proto-message: tac.v1.Profile\n\n" +
         toTextProto(profile, {v1::KernelCost::descriptor(), v1::Accuracy::descriptor(),
                               v1::OpSupport::descriptor(), v1::OpCost::descriptor(),
                               v1::Correction::Tree::descriptor()});
}

absl::StatusOr<int> findDeviceIndex(const v1::Profile &profile, llvm::StringRef name) {
  std::vector<llvm::StringRef> known;
  for (const auto [index, device] : llvm::enumerate(profile.devices())) {
    if (sameName(device.name(), name))
      return static_cast<int>(index);
    known.emplace_back(device.name());
  }
  return invalid("unknown device {0}; the devices of {1} are {2}{3}", quote(name),
                 quote(profile.name()), llvm::join(known, ", "), didYouMean(name, known));
}

absl::StatusOr<const v1::Device *> findDevice(const v1::Profile &profile, llvm::StringRef name) {
  TAC_ASSIGN_OR_RETURN(const int index, findDeviceIndex(profile, name));
  return &profile.devices(index);
}

absl::StatusOr<std::vector<const v1::Device *>> selectDevices(const v1::Profile &profile,
                                                              llvm::ArrayRef<std::string> names) {
  if (names.empty())
    return std::vector<const v1::Device *>(profile.devices().pointer_begin(),
                                           profile.devices().pointer_end());
  std::vector<const v1::Device *> devices = {&profile.devices(0)};
  for (const std::string &name : names) {
    TAC_ASSIGN_OR_RETURN(const v1::Device *device, findDevice(profile, name));
    if (!llvm::is_contained(devices, device))
      devices.push_back(device);
  }
  return devices;
}

} // namespace tac
