#include "server/cache_key.h"

#include "client/protocol.h"
#include "support/files.h"
#include "support/proto_io.h"

namespace tac {
namespace {

/// Unless the model's format keeps the file's name, that name shows in none of these kinds of
/// artifact, so sandboxes with different paths can share their results.
bool dependsOnName(const v1::Job &job, bool keepsFileName) {
  return keepsFileName || llvm::any_of(job.artifacts(), [](int kind) {
           return kind < v1::ARTIFACT_KIND_MODEL || kind > v1::ARTIFACT_KIND_COMPOSITES;
         });
}

} // namespace

const std::string &serverVersion() {
  static const std::string version = [] {
    const std::unique_ptr<llvm::MemoryBuffer> program = mapFile("/proc/self/exe").value();
    return TAC_VERSION "+" + Digester().add(program->getBuffer()).finish().hash().substr(0, 12);
  }();
  return version;
}

std::string cacheKey(const v1::Job &job, const v1::Digest &model, bool keepsFileName,
                     std::string_view scope) {
  v1::Submission all;
  all.set_server_version(serverVersion());
  *all.mutable_model_digest() = model;
  v1::Job &canonical = *all.mutable_job() = job;
  auto &kinds = *canonical.mutable_artifacts();
  llvm::sort(kinds);
  kinds.erase(llvm::unique(kinds), kinds.end());
  // Options that are left out are the same as empty ones.
  canonical.mutable_options()->mutable_constraints();
  const bool isNamed = dependsOnName(job, keepsFileName);
  if (!isNamed)
    canonical.clear_model_name();
  // Marked, or MLIR text that was sent with no name would be found under any name.
  const std::string prefix = text("{0} {1} {2}", isNamed ? "named" : "plain", scope.size(), scope);
  return Digester().add(prefix).add(toBytes(all)).finish().hash();
}

} // namespace tac
