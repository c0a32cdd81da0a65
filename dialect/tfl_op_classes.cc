// The generated op classes, alone in a file because they take minutes to compile.

#include "dialect/tfl_ops.h"

#define GET_OP_CLASSES
#include <dialect/tfl_ops.cc.inc>

void tac::tfl::TFLDialect::registerOps() {
  addOperations<
#define GET_OP_LIST
#include <dialect/tfl_ops.cc.inc>
      >();
}
