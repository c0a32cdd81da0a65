#include "dialect/op_semantics.h"

#include "dialect/attributes.h"
#include "dialect/foreign/dialects.h"
#include "dialect/foreign/op_table.h"
#include "dialect/tfl_dialect.h"

#include <llvm/ADT/StringSet.h>
#include <mlir/IR/Builders.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

using namespace mlir;

namespace tac {
namespace {

using OperandTable = llvm::StringMap<std::vector<unsigned>>;

ArrayRef<unsigned> lookUp(const OperandTable &table, StringRef type) {
  const auto found = table.find(type);
  return found == table.end() ? ArrayRef<unsigned>() : ArrayRef(found->second);
}

bool isAmong(Operation *op, const llvm::StringSet<> &commonNames) {
  return op->isRegistered() ? commonNames.contains(op->getName().getStringRef())
                            : commonNames.contains(foreign::commonName(op));
}

} // namespace

Operation *payloadOf(Operation *op) {
  if (op->getNumRegions() == 1 && isNamed(op, "tfl.control_node"))
    return &op->getRegion(0).front().front();
  return op;
}

Operation *wrapInControlNode(Operation *op, ValueRange after) {
  OpBuilder builder(op);
  OperationState state(op->getLoc(), "tfl.control_node", after, op->getResultTypes());
  state.addTypes(tfl::ControlType::get(op->getContext()));
  Block &body = state.addRegion()->emplaceBlock();
  Operation *node = builder.create(state);
  op->replaceAllUsesWith(node->getResults().drop_back());
  op->moveBefore(&body, body.end());
  builder.setInsertionPointToEnd(&body);
  builder.create(op->getLoc(), builder.getStringAttr("tfl.yield"), op->getResults());
  return node;
}

std::string opType(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "tfl.custom")
    return ("custom:" + stringOf(op->getAttr("custom_code"))).str();
  name.consume_front("tfl.");
  return name.str();
}

llvm::iterator_range<Block::iterator> bodyOps(Block &block) {
  return {block.begin(), block.mightHaveTerminator() ? std::prev(block.end()) : block.end()};
}

bool isToken(Type type) {
  auto opaque = dyn_cast<OpaqueType>(type);
  return opaque ? llvm::is_contained({"control", "token", "token_v1"}, opaque.getTypeData())
                : isa<tfl::ControlType>(type);
}

bool isLiteral(Operation *op) {
  static const llvm::StringSet<> literals = {
      "arith.constant",    "chlo.constant",           "hlo.constant",
      "tf.Const",          "tfl.external_const",      "tfl.no_value",
      "tfl.pseudo_const",  "tfl.pseudo_qconst",       "tfl.pseudo_sparse_const",
      "tfl.uninitialized", "tfl.pseudo_sparse_qconst"};
  return op->getNumOperands() == 0 && op->getNumResults() == 1 && op->getNumRegions() == 0 &&
         isAmong(op, literals);
}

bool isStateless(Operation *op) {
  static const llvm::StringSet<> pureCustomOps = {"Convolution2DTransposeBias",
                                                  "MaxPoolingWithArgmax2D", "MaxUnpooling2D",
                                                  "Resampler", "TFLite_Detection_PostProcess"};
  if (isNamed(op, "tfl.custom"))
    return pureCustomOps.contains(stringOf(op->getAttr("custom_code")));
  if (const foreign::KnownOp *known = foreign::lookUp(op))
    return !known->isStateful;
  return op->getNumRegions() == 0 && isMemoryEffectFree(op);
}

bool isLoop(Operation *op) {
  static const llvm::StringSet<> loops = {"hlo.while",      "tf.StatelessWhile", "tf.While",
                                          "tf.WhileRegion", "tf.XlaWhile",       "tfl.while"};
  return isAmong(op, loops);
}

bool isScope(Operation *op) {
  static const llvm::StringSet<> scopes = {"tf_device.cluster", "tf_device.launch",
                                           "tf_executor.graph", "tf_executor.island"};
  return op->getNumRegions() == 1 && op->getRegion(0).hasOneBlock() && isAmong(op, scopes);
}

bool isControlFlow(Operation *op) {
  static const llvm::StringSet<> others = {"func.call",
                                           "hlo.case",
                                           "hlo.composite",
                                           "hlo.if",
                                           "tf.Case",
                                           "tf.CaseRegion",
                                           "tf.If",
                                           "tf.IfRegion",
                                           "tf.LegacyCall",
                                           "tf.PartitionedCall",
                                           "tf.StatefulPartitionedCall",
                                           "tf.StatelessCase",
                                           "tf.StatelessIf",
                                           "tf.XlaIf",
                                           "tf_device.cluster_func",
                                           "tf_device.launch_func",
                                           "tf_device.parallel_execute",
                                           "tf_device.replicate",
                                           "tfl.call_once",
                                           "tfl.if"};
  // Until it is deserialized, the module that this op runs is only a string.
  if (isNamed(op, "tf.XlaCallModule"))
    return op->hasAttr("_entry_function");
  return isLoop(op) || isScope(op) || isAmong(op, others);
}

ArrayRef<unsigned> stateOperands(StringRef type) {
  static const OperandTable table = {{"bidirectional_sequence_lstm", {35, 36, 37, 38}},
                                     {"bidirectional_sequence_rnn", {4, 8}},
                                     {"lstm", {18, 19}},
                                     {"rnn", {4}},
                                     {"svdf", {4}},
                                     {"unidirectional_sequence_lstm", {18, 19}},
                                     {"unidirectional_sequence_rnn", {4}}};
  return lookUp(table, type);
}

ArrayRef<unsigned> shapeOperands(StringRef type) {
  static const OperandTable table = [] {
    OperandTable result;
    const auto add = [&](const std::vector<unsigned> &operands,
                         std::initializer_list<StringRef> types) {
      for (const StringRef name : types)
        result[name] = operands;
    };
    add({0}, {"conv_3d_transpose", "fill", "random_standard_normal", "random_uniform", "split",
              "transpose_conv", "unique", "where"});
    add({1}, {"arg_max",
              "arg_min",
              "broadcast_to",
              "dilate",
              "expand_dims",
              "mean",
              "mirror_pad",
              "multinomial",
              "one_hot",
              "pad",
              "padv2",
              "reduce_all",
              "reduce_any",
              "reduce_max",
              "reduce_min",
              "reduce_prod",
              "reshape",
              "resize_bilinear",
              "resize_nearest_neighbor",
              "rfft2d",
              "segment_sum",
              "sparse_to_dense",
              "sum",
              "tile",
              "topk_v2",
              "transpose"});
    add({2},
        {"non_max_suppression_v4", "non_max_suppression_v5", "scatter_nd", "unsorted_segment_max",
         "unsorted_segment_min", "unsorted_segment_prod", "unsorted_segment_sum"});
    add({1, 2}, {"batch_to_space_nd", "slice", "space_to_batch_nd", "split_v"});
    add({0, 1, 2}, {"range"});
    add({1, 2, 3}, {"strided_slice"});
    return result;
  }();
  return lookUp(table, type);
}

void forEachInput(Operation *op, function_ref<void(Value)> visit) {
  for (const Value operand : op->getOperands())
    visit(operand);
  for (Region &region : op->getRegions())
    region.walk([&](Operation *nested) {
      for (Value operand : nested->getOperands())
        if (!region.isAncestor(operand.getParentRegion()))
          visit(operand);
    });
}

} // namespace tac
