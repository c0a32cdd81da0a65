#include "formats/tflite/metadata.h"

#include "formats/tflite/fields.h"

#include <llvm/ADT/StringSet.h>
#include <mlir/IR/Builders.h>

using namespace mlir;

namespace tac::tflite {

std::vector<MetadataEntry> metadataOf(ModuleOp module) {
  auto byName = module->getAttrOfType<DictionaryAttr>(attr::metadata);
  std::vector<MetadataEntry> entries;
  llvm::StringSet<> listed;
  for (const Attribute item : elementsOf(entry(modelInfo(module), model_field::metadata))) {
    if (const ArrayRef<Attribute> pair = elementsOf(item); pair.size() == 2)
      entries.push_back({stringOf(pair[0]), stringOf(pair[1])});
    else if (const Attribute data = entry(byName, stringOf(item));
             data && listed.insert(stringOf(item)).second)
      entries.push_back({stringOf(item), stringOf(data)});
  }
  if (byName)
    for (const NamedAttribute named : byName)
      if (!listed.contains(named.getName()))
        entries.push_back({named.getName(), stringOf(named.getValue())});
  return entries;
}

std::optional<StringRef> metadataNamed(ModuleOp module, StringRef name) {
  const Attribute data = entry(module->getAttrOfType<DictionaryAttr>(attr::metadata), name);
  return data ? std::optional(stringOf(data)) : std::nullopt;
}

void setMetadata(ModuleOp module, ArrayRef<MetadataEntry> entries) {
  Builder builder(module.getContext());
  NamedAttrList byName;
  llvm::StringSet<> seen;
  SmallVector<Attribute> order;
  for (const auto &[name, data] : entries) {
    if (name.empty() || !seen.insert(name).second) {
      order.push_back(builder.getStrArrayAttr({name, data}));
      continue;
    }
    byName.append(name, builder.getStringAttr(data));
    order.push_back(builder.getStringAttr(name));
  }
  if (entries.empty() && !module->hasAttr(attr::metadata))
    return;
  module->setAttr(attr::metadata, byName.getDictionary(module.getContext()));
  module->setAttr(attr::model,
                  withEntry(modelInfo(module), model_field::metadata, builder.getArrayAttr(order)));
}

void removeMetadata(ModuleOp module, StringRef name) {
  std::vector<MetadataEntry> entries = metadataOf(module);
  if (std::erase_if(entries, [&](const MetadataEntry &entry) { return entry.name == name; }) > 0)
    setMetadata(module, entries);
}

} // namespace tac::tflite
