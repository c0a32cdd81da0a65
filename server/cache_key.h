#pragma once

#include <tac/v1/service.pb.h>

namespace tac {

/// The release, a plus sign, and the start of this program's digest. Two builds of one release may
/// give different bytes, so they must not share results.
const std::string &serverVersion();

/// The name under which a result is kept. It covers the model, the job, the server's version and
/// the scope, which says whose result it is.
std::string cacheKey(const v1::Job &job, const v1::Digest &model, bool keepsFileName,
                     std::string_view scope = "");

} // namespace tac
