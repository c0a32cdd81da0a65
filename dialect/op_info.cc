#include "dialect/op_info.h"

#include "dialect/attributes.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac {
namespace {

#define GET_opInfoRows_IMPL
#include <dialect/op_tables.inc>

constexpr OpTable<OpInfo> infos(opInfoRows);

/// The id of an op's class is the same in every context, and faster to look up than its name.
const OpInfo *infoOfRegistered(OperationName name) {
  thread_local std::array<std::pair<const void *, const OpInfo *>, 256> recent{};
  const void *id = name.getTypeID().getAsOpaquePointer();
  auto &[known, info] = recent[reinterpret_cast<uintptr_t>(id) / 8 % recent.size()];
  if (std::exchange(known, id) != id)
    info = infoNamed(name.getStringRef());
  return info;
}

} // namespace

const OpInfo *infoNamed(StringRef name) {
  static const llvm::StringMap<const OpInfo *> byName = [] {
    llvm::StringMap<const OpInfo *> result(std::size(opInfoRows));
    for (const OpInfo &info : opInfoRows)
      result[info.name] = &info;
    return result;
  }();
  return byName.lookup(name);
}

const OpInfo &infoOf(OpKind kind) { return infos[kind]; }

const OpInfo &infoOf(Operation *op) {
  const OpInfo *info = op->isRegistered() ? infoOfRegistered(op->getName())
                                          : infoNamed(commonName(op->getName().getStringRef()));
  if (info && info->isCustom)
    if (const OpInfo *known = infoNamed(("custom:" + stringOf(op->getAttr("custom_code"))).str()))
      return *known;
  return info ? *info : infos[OpKind::Unknown];
}

bool isOp(Operation *op, OpKind kind) {
  // Most kinds have one name, and comparing it is faster than a look-up.
  const OpInfo &wanted = infos[kind];
  const bool hasOneName = !wanted.name.empty() && !wanted.name.starts_with("hlo.") &&
                          !wanted.name.starts_with("custom:");
  return hasOneName ? op->getName().getStringRef() == wanted.name : infoOf(op).kind == kind;
}

ArrayRef<OpInfo> allOpInfos() { return opInfoRows; }

bool isTflOpType(StringRef type) { return infoNamed(("tfl." + type).str()) != nullptr; }

std::string commonName(StringRef name) {
  if (name.consume_front("vhlo.")) {
    const auto [stem, version] = name.rsplit("_v");
    return ("hlo." + (llvm::all_of(version, llvm::isDigit) ? stem : name)).str();
  }
  if (name.consume_front("stablehlo.") || name.consume_front("mhlo."))
    return ("hlo." + name).str();
  return name.str();
}

} // namespace tac
