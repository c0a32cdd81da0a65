#include "formats/onnx/verifier.h"

#include "formats/common/external_path.h"
#include "formats/onnx/schema.h"
#include "formats/onnx/wire.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace tac::onnx {
namespace {

using llvm::StringRef;

enum class Kind : std::uint8_t {
  Model,
  Training,
  Function,
  Graph,
  Node,
  Attribute,
  Tensor,
  Sparse,
  ExternalEntry,
  ValueInfo,
  Type,
  TensorType,
  Shape,
  /// A message that holds no other that the reader opens.
  Plain
};
using enum Kind;

struct Child {
  Kind parent;
  uint32_t number;
  Kind kind;
  /// For messages; empty for a field that is not repeated.
  StringRef noun;
};

constexpr auto children = std::to_array<Child>({
    {Model, field::model::Graph, Graph, ""},
    {Model, field::model::Opset, Plain, "opset"},
    {Model, field::model::Metadata, Plain, "metadata entry"},
    {Model, field::model::Training, Training, "training step"},
    {Model, field::model::Function, Function, "function"},
    {Training, field::training::Initialization, Graph, ""},
    {Training, field::training::Algorithm, Graph, ""},
    {Function, field::function::Node, Node, "node"},
    {Function, field::function::Opset, Plain, "opset"},
    {Function, field::function::DefaultAttribute, Attribute, "attribute"},
    {Graph, field::graph::Node, Node, "node"},
    {Graph, field::graph::Initializer, Tensor, "initializer"},
    {Graph, field::graph::SparseInitializer, Sparse, "sparse initializer"},
    {Graph, field::graph::Input, ValueInfo, "input"},
    {Graph, field::graph::Output, ValueInfo, "output"},
    {Graph, field::graph::ValueInfo, ValueInfo, "value info"},
    {Node, field::node::Attribute, Attribute, "attribute"},
    {Node, field::node::Metadata, Plain, "metadata entry"},
    {Attribute, field::attribute::Tensor, Tensor, ""},
    {Attribute, field::attribute::Tensors, Tensor, "tensor"},
    {Attribute, field::attribute::Graph, Graph, ""},
    {Attribute, field::attribute::Graphs, Graph, "graph"},
    {Attribute, field::attribute::SparseTensor, Sparse, ""},
    {Attribute, field::attribute::SparseTensors, Sparse, "sparse tensor"},
    {Sparse, field::sparse::Values, Tensor, ""},
    {Sparse, field::sparse::Indices, Tensor, ""},
    {Tensor, field::tensor::ExternalData, ExternalEntry, "external data entry"},
    {ValueInfo, field::value_info::Type, Type, ""},
    {Type, field::type::Tensor, TensorType, ""},
    {TensorType, field::tensor_type::Shape, Shape, ""},
    {Shape, field::shape::Dimension, Plain, "dimension"},
});

/// The limit of the protocol buffer library, and so of ONNX Runtime.
constexpr int deepestMessage = 100;

class Verifier {
public:
  explicit Verifier(StringRef file) : file(file) {}

  absl::Status verify(StringRef message, Kind kind, int depth) {
    if (depth > deepestMessage)
      return invalid("messages nest deeper than the limit of {0}", deepestMessage);
    absl::Status status;
    std::array<uint32_t, children.size()> counts{};
    const StringRef damaged = forEachField(message, [&](const WireField &field) {
      const Child *child = llvm::find_if(
          children, [&](const Child &c) { return c.parent == kind && field.is(c.number); });
      if (child != children.end() && status.ok())
        status = verifyChild(field, *child, counts[child - children.begin()]++, depth);
    });
    TAC_RETURN_IF_ERROR(status);
    if (!damaged.empty())
      return invalid("the field at byte {0} is damaged{1}", damaged.begin() - file.begin(),
                     damaged.end() == file.end() ? ", or the file is cut short" : "");
    return kind == ExternalEntry ? noteLocation(message) : absl::OkStatus();
  }

  std::set<StringRef> locations;

private:
  absl::Status verifyChild(const WireField &field, const Child &child, uint32_t index, int depth) {
    if (child.noun.empty() && index > 0)
      return invalid("the field at byte {0} occurs twice", field.whole.begin() - file.begin());
    const absl::Status status = verify(field.data, child.kind, depth + 1);
    constexpr int deepestNamed = 12;
    return status.ok() || child.noun.empty() || depth > deepestNamed
               ? status
               : at(text("{0} {1}", child.noun, index), status);
  }

  absl::Status noteLocation(StringRef entry) {
    if (bytesIn(entry, field::entry::Key) != "location")
      return absl::OkStatus();
    const auto [location, isNew] = locations.insert(bytesIn(entry, field::entry::Value));
    return isNew ? checkExternalPath(*location) : absl::OkStatus();
  }

  StringRef file;
};

} // namespace

absl::StatusOr<std::vector<StringRef>> verifyModel(StringRef bytes) {
  if (bytes.size() > largestMessage)
    return invalid("an .onnx file cannot be over 2 GiB; save the model with external data");
  Verifier verifier(bytes);
  TAC_RETURN_IF_ERROR(verifier.verify(bytes, Model, 0));
  return std::vector(verifier.locations.begin(), verifier.locations.end());
}

} // namespace tac::onnx
