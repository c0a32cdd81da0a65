#include "partitioner/passes/piece.h"

#include <llvm/ADT/StringSet.h>
#include <mlir/IR/SymbolTable.h>

using namespace mlir;

namespace tac {

void numberPieces(ModuleOp module, MutableArrayRef<Piece> pieces) {
  llvm::StringSet<> taken;
  for (Operation &op : *module.getBody())
    if (auto name = op.getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
        name && name.getValue().starts_with("func_"))
      taken.insert(name);
  unsigned next = 0;
  for (Piece &piece : pieces)
    for (piece.number = next++; !taken.empty() && taken.contains(piece.functionName());)
      piece.number = next++;
}

} // namespace tac
