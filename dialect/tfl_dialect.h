#pragma once

// The `tfl` dialect with its types and attributes. Its op classes are in tfl_ops.h, which is slow
// to compile; code that treats ops alike goes by op_semantics.h instead.

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/OpImplementation.h>

#include <dialect/tfl_dialect.h.inc>
#include <dialect/tfl_enums.h.inc>

#define GET_ATTRDEF_CLASSES
#include <dialect/tfl_attrs.h.inc>

#define GET_TYPEDEF_CLASSES
#include <dialect/tfl_types.h.inc>
