#include "partitioner/outlining/partition.h"

#include <llvm/ADT/StringSet.h>
#include <mlir/IR/SymbolTable.h>

using namespace mlir;

namespace tac {

void numberPartitions(ModuleOp module, MutableArrayRef<Partition> partitions) {
  llvm::StringSet<> taken;
  for (Operation &op : *module.getBody())
    if (auto name = op.getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
        name && name.getValue().starts_with("func_"))
      taken.insert(name);
  unsigned next = 0;
  for (Partition &partition : partitions)
    for (partition.number = next++; !taken.empty() && taken.contains(partition.functionName());)
      partition.number = next++;
}

} // namespace tac
