#pragma once

#include "formats/bundle/bundle.h"

namespace tac {

/// LiteRT-LM's container: a header that lists sections, then the sections.
extern const BundleFormat litertlmFormat;

} // namespace tac
