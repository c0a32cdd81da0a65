#include "dialect/op_types.h"

#include "dialect/tfl_ops.h"

namespace tac {
namespace {

template <typename... Ops>
auto typesOf() {
  return std::array<llvm::StringRef, sizeof...(Ops)>{Ops::getOperationName().split('.').second...};
}

} // namespace

llvm::ArrayRef<llvm::StringRef> tflOpTypes() {
  static const auto types = typesOf<
#define GET_OP_LIST
#include <dialect/tfl_ops.cc.inc>
      >();
  return types;
}

} // namespace tac
