#include "formats/mlir/nesting.h"

#include "dialect/source_text.h"
#include "formats/mlir/ir_elements.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/BuiltinAttributes.h>

using namespace mlir;

namespace tac {
namespace {

/// Far more than brackets allow, as a location has a level for each frame of a Python stack.
constexpr uint32_t deepestAttribute = 4000;
constexpr uint64_t mostParts = 100'000'000;
constexpr size_t longestAffine = 2000;

/// Measures each attribute and type once, however often it is used.
class AttributeGauge {
public:
  template <typename Element>
  void add(Element element) {
    measure(element, 1);
  }

  absl::Status status;

private:
  struct Extent {
    uint32_t depth = 1;
    /// When it is printed in full.
    uint64_t parts = 1;
  };

  template <typename Element>
  Extent measure(Element element, uint32_t level) {
    if (!element || !status.ok())
      return {};
    const auto known = extents.find(element.getAsOpaquePointer());
    const bool isNew = known == extents.end();
    Extent extent = isNew ? Extent() : known->second;
    if (level + extent.depth - 1 > deepestAttribute) {
      status = absl::ResourceExhaustedError(text(
          "an attribute, type or location nests deeper than the limit of {0}", deepestAttribute));
    } else if (isNew) {
      const auto addPart = [&](auto part) {
        const Extent inner = measure(part, level + 1);
        extent = {std::max(extent.depth, inner.depth + 1), extent.parts + inner.parts};
      };
      element.walkImmediateSubElements(addPart, addPart);
      // Locations are printed by their aliases.
      if constexpr (std::is_same_v<Element, Attribute>)
        extent.parts = isa<LocationAttr>(element) ? 1 : extent.parts;
      if (extent.parts > mostParts)
        status.Update(absl::ResourceExhaustedError(
            text("an attribute or type unfolds to more parts than the limit of {0}", mostParts)));
      extents[element.getAsOpaquePointer()] = extent;
    }
    return extent;
  }

  DenseMap<const void *, Extent> extents;
};

/// The length of what follows `affine_map` or `affine_set`, up to its closing `>`; 0 if no `<`
/// follows. The parser recurses for each operator in there. The `>` of `>=` closes nothing.
size_t affineLength(StringRef rest) {
  int depth = 0;
  for (size_t i = 0; i < rest.size(); ++i) {
    const char c = rest[i];
    if (i > longestAffine || (c == '>' && depth == 1 && rest[i - 1] != '-'))
      return i + 1;
    if (depth == 0 && c != '<' && c != '/' && c != '\0' && !llvm::isSpace(c))
      return 0;
    depth += c == '(' || (c == '<' && depth == 0) ? 1 : 0;
    depth -= c == ')' && depth > 1 ? 1 : 0;
    i = endOfText(rest, i);
  }
  return rest.size();
}

} // namespace

absl::Status checkNesting(StringRef source, StringRef name) {
  const auto refuse = [&](size_t position, const std::string &cause) {
    return at(inFile(name, source.take_front(position).count('\n') + 1),
              absl::ResourceExhaustedError(cause));
  };
  int depth = 0;
  for (size_t i = 0; i < source.size(); ++i) {
    const char c = source[i];
    const StringRef rest = source.substr(i);
    if (c == '"' || c == '/') {
      i = endOfText(source, i);
    } else if (rest.starts_with("->")) {
      ++i;
    } else if (rest.starts_with("affine_map") || rest.starts_with("affine_set")) {
      constexpr size_t keyword = StringRef("affine_map").size();
      const size_t length = affineLength(rest.drop_front(keyword));
      if (length > longestAffine)
        return refuse(i,
                      text("an affine map or set is over the limit of {0} bytes", longestAffine));
      i += keyword + length - 1;
    } else if (c == '#' && rest.substr(1, 6).take_while(llvm::isDigit).size() == 6) {
      // MLIR allocates a slot for each result up to the one that is named.
      return refuse(i, "a result's number is over the limit of 99999");
    } else if (StringRef(")]}>").contains(c)) {
      depth = std::max(0, depth - 1);
    } else if (StringRef("([{<").contains(c) && ++depth > deepestNesting) {
      return refuse(i, text("brackets nest deeper than the limit of {0}", deepestNesting));
    }
  }
  return absl::OkStatus();
}

absl::Status checkAttributeNesting(Operation *root) {
  AttributeGauge gauge;
  root->walk([&](Operation *op) {
    forEachAttributeAndType(op, [&](auto element) { gauge.add(element); });
    if (gauge.status.ok())
      return WalkResult::advance();
    // Not by its location, which may be what is too deep.
    gauge.status = at(quote(op->getName().getStringRef()), gauge.status);
    return WalkResult::interrupt();
  });
  return gauge.status;
}

} // namespace tac
