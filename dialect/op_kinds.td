// The enum `OpKind`. It has a file of its own because nearly all code includes it, and a change to a
// rule should not rebuild that.

include "llvm/TableGen/SearchableTable.td"
include "dialect/tfl_ops.td"
include "dialect/custom_ops.td"
include "dialect/foreign_ops.td"
include "dialect/onnx_ops.td"

// Stands for any op that has no declaration.
def : OpDeclaration<"", "Unknown">;

def OpKind : GenericEnum {
  let FilterClass = "OpDeclaration";
  let NameField = "kind";
}
