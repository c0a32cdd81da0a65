#pragma once

#include <tac/v1/service.pb.h>

namespace tac {

/// The release, a plus sign, and the start of this program's digest. Two builds of one release may
/// give different bytes, so they must not share results.
const std::string &serverVersion();

/// The name under which a result is kept. It covers the model, the job and the server's version.
std::string cacheKey(const v1::Job &job, const v1::Digest &model, bool isTflite);

} // namespace tac
