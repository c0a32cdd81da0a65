#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <tac/v1/service.pb.h>

namespace tac {

/// The release, a plus sign, and the start of this program's digest. Two builds of one release may
/// give different bytes, so they must not share results.
const std::string &serverVersion();

/// The names under which a job's result may be cached. Each covers the model, the job, the server's
/// version and the scope, which says whose result it is.
///
/// The model's name counts only if it can show in the result, so that sandboxes with different
/// paths can share results. That depends on the model's format, which its digest does not tell.
class CacheKeys {
public:
  CacheKeys(const v1::Job &job, const v1::Digest &model, std::string_view scope);

  /// The keys to look under before the model's format is known.
  llvm::ArrayRef<std::string> candidates() const { return keys; }

  /// The key to store under, for a model that starts with these bytes.
  const std::string &keyFor(llvm::StringRef modelHead) const;

private:
  /// The last covers the model's name. Any before it does not.
  std::vector<std::string> keys;
};

} // namespace tac
