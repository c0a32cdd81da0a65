#include "partitioner/deploy/boundaries.h"

#include "dialect/info_fields.h"

using namespace mlir;

namespace tac {
namespace {

/// `tf.entry_function` names it.
bool isNamedOutput(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) {
    auto exit = dyn_cast<func::ReturnOp>(user);
    return exit && !entryNames(exit.getParentOp(), "outputs").empty();
  });
}

} // namespace

void describeBoundaries(ArrayRef<Outlined> outlined) {
  for (auto [function, call] : outlined) {
    Builder builder(call.getContext());
    SmallVector<Attribute> infos;
    for (const auto [returned, result] :
         llvm::zip(function.front().back().getOperands(), call.getResults())) {
      DictionaryAttr info = tensorInfo(returned);
      // A call has one location, which cannot name all of its results.
      if (const StringRef name = tensorName(returned);
          !info && !name.empty() && !isNamedOutput(result))
        info = withEntry(nullptr, tensor_field::name, builder.getStringAttr(name));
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
