#pragma once

// How a profile builds on another, and a device on a built-in set of rules.

#include <llvm/ADT/StringRef.h>
#include <tac/v1/profile.pb.h>

#include <vector>

namespace tac {

std::vector<llvm::StringRef> builtinRuleSetNames();

/// Null if there is none of this name. It lives as long as the program.
const v1::SupportRules *builtinRuleSet(llvm::StringRef name);

/// The built-in rule set that `rules` build on. Null if there is none.
const v1::SupportRules *baseOf(const v1::SupportRules &rules);

/// Applies the overrides of `child` to `base`, its parent.
void applyOverrides(v1::Profile &base, const v1::Profile &child);

/// Copies the device-wide settings that `source` states, but not its lists of ops.
void overrideSettings(v1::SupportRules &target, const v1::SupportRules &source);

} // namespace tac
