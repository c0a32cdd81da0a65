#pragma once

#include "formats/common/model_format.h"

namespace tac {

extern const ModelFormat mlirTextFormat;
/// Text with every op in generic form. It is read as any other text is.
extern const ModelFormat mlirGenericFormat;
extern const ModelFormat mlirBytecodeFormat;

} // namespace tac
