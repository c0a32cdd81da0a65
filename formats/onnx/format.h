#pragma once

#include "formats/common/model_format.h"

namespace tac {

extern const ModelFormat onnxFormat;

} // namespace tac
