#include "server/cache_key.h"

#include "client/protocol.h"
#include "formats/registry.h"
#include "support/files.h"
#include "support/proto_io.h"

namespace tac {
namespace {

/// These kinds show the model's name only if its format keeps that name, as in MLIR's locations.
bool takesNameOnlyFromModel(int kind) {
  return kind >= v1::ARTIFACT_KIND_MODEL && kind <= v1::ARTIFACT_KIND_COMPOSITES;
}

} // namespace

const std::string &serverVersion() {
  static const std::string version = [] {
    const std::unique_ptr<llvm::MemoryBuffer> program = mapFile("/proc/self/exe").value();
    return TAC_VERSION "+" + Digester().add(program->getBuffer()).finish().hash().substr(0, 12);
  }();
  return version;
}

CacheKeys::CacheKeys(const v1::Job &job, const v1::Digest &model, std::string_view scope) {
  v1::Submission all;
  all.set_server_version(serverVersion());
  *all.mutable_model_digest() = model;
  v1::Job &canonical = *all.mutable_job() = job;
  auto &kinds = *canonical.mutable_artifacts();
  llvm::sort(kinds);
  kinds.erase(llvm::unique(kinds), kinds.end());
  // Options that are left out are the same as empty ones.
  canonical.mutable_options()->mutable_constraints();
  // Without the label, a model that was sent with an empty name would be found under any name.
  const auto digest = [&](const char *label) {
    const std::string prefix = text("{0} {1} {2}", label, scope.size(), scope);
    return Digester().add(prefix).add(toBytes(all)).finish().hash();
  };
  std::string named = digest("named");
  canonical.clear_model_name();
  if (llvm::all_of(kinds, takesNameOnlyFromModel))
    keys.push_back(digest("plain"));
  keys.push_back(std::move(named));
}

const std::string &CacheKeys::keyFor(llvm::StringRef modelHead) const {
  return detectFormat(modelHead).keepsFileName ? keys.back() : keys.front();
}

} // namespace tac
