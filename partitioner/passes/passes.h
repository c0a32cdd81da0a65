#pragma once

#include <mlir/Pass/Pass.h>

namespace tac {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include <partitioner/passes/passes.h.inc>

} // namespace tac
