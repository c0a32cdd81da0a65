#include "partitioner/deploy/boundaries.h"

#include "dialect/attributes.h"

using namespace mlir;

namespace tac {

void describeBoundaries(ArrayRef<Outlined> outlined) {
  for (auto [function, call] : outlined) {
    Builder builder(call.getContext());
    SmallVector<Attribute> infos;
    for (const Value returned : function.front().back().getOperands()) {
      const DictionaryAttr info = tensorInfo(returned);
      infos.push_back(info ? Attribute(info) : builder.getUnitAttr());
    }
    call->setDiscardableAttr(attr::resultInfos, builder.getArrayAttr(infos));
  }
  for (auto [function, call] : outlined) {
    SmallVector<DictionaryAttr> attributes;
    for (const Value operand : call.getOperands()) {
      const DictionaryAttr info = tensorInfo(operand);
      attributes.push_back(info ? withEntry(nullptr, attr::argumentInfo, info) : nullptr);
    }
    function.setAllArgAttrs(attributes);
  }
}

} // namespace tac
