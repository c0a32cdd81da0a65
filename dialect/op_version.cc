#include "dialect/op_version.h"

#include "dialect/attributes.h"
#include "dialect/element_type.h"
#include "dialect/op_semantics.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

/// The versions at which a kernel gained each feature; 0 where it needs no new one.
struct FeatureVersions {
  unsigned dataOperand = 0;
  int int8 = 0;
  int int16 = 0;
  /// Float data with 8-bit weights.
  int hybrid = 0;
  /// The same, with a scale for each channel.
  int hybridPerChannel = 0;
  /// 8-bit data with 4-bit weights.
  int int4Weights = 0;
  /// Rank above 4.
  int highRank = 0;
  int lowest = 1;
};

const FeatureVersions *featureVersions(StringRef type) {
  static const llvm::StringMap<FeatureVersions> table = [] {
    llvm::StringMap<FeatureVersions> result;
    const auto add = [&](FeatureVersions versions, std::initializer_list<StringRef> types) {
      for (const StringRef name : types)
        result[name] = versions;
    };
    add({.int8 = 2},
        {"arg_max", "arg_min", "depth_to_space", "equal", "greater", "greater_equal",
         "l2_normalization", "less", "less_equal", "log_softmax", "not_equal", "rsqrt", "select",
         "space_to_depth", "squared_difference", "sum", "topk_v2", "unpack"});
    add({.int8 = 2, .int16 = 3},
        {"abs", "add", "average_pool_2d", "batch_matmul", "concatenation", "dequantize", "logistic",
         "max_pool_2d", "mean", "mirror_pad", "pack", "reduce_max", "reduce_min", "relu", "relu6",
         "softmax", "split_v", "tanh"});
    add({.int8 = 2, .int16 = 3, .highRank = 4}, {"pad", "padv2"});
    add({.int8 = 2, .int16 = 4, .highRank = 3}, {"maximum", "minimum", "sub"});
    add({.int8 = 2, .int16 = 4}, {"gather", "mul", "resize_bilinear", "resize_nearest_neighbor"});
    add({.int8 = 2, .int16 = 4, .highRank = 5}, {"slice"});
    add({.int8 = 2, .int16 = 5, .highRank = 4}, {"transpose"});
    add({.int8 = 2, .highRank = 4}, {"strided_slice"});
    add({.dataOperand = 1, .int8 = 2, .int16 = 4}, {"split"});
    add({.dataOperand = 2, .int8 = 2, .int16 = 4}, {"transpose_conv"});
    add({.int8 = 3, .int16 = 4, .hybrid = 2, .hybridPerChannel = 5, .int4Weights = 7}, {"conv_2d"});
    add({.int8 = 3, .int16 = 5, .hybrid = 4, .hybridPerChannel = 6, .int4Weights = 7},
        {"depthwise_conv_2d"});
    add({.int8 = 4, .int16 = 7, .hybrid = 3}, {"fully_connected"});
    add({.int8 = 3, .int16 = 3, .lowest = 2}, {"broadcast_to"});
    return result;
  }();
  const auto found = table.find(type);
  return found == table.end() ? nullptr : &found->second;
}

/// Each filter sees only some of the input's channels.
bool isGrouped(Operation *convolution) {
  const auto channels = [&](unsigned operand) {
    auto type = dyn_cast<RankedTensorType>(convolution->getOperand(operand).getType());
    return type && type.getRank() == 4 ? type.getDimSize(3) : ShapedType::kDynamic;
  };
  return ShapedType::isStaticShape({channels(0), channels(1)}) && channels(0) != channels(1);
}

int versionFromAttributes(Operation *op, StringRef type) {
  const auto exceeds = [&](StringRef name, int64_t plain) {
    return integerOf(op->getAttr(name)).value_or(plain) > plain;
  };
  const auto hasOperand = [&](unsigned index) { return !isAbsent(op->getOperand(index)); };
  const auto differs = [&](StringRef name, StringRef plain) {
    return op->hasAttr(name) && stringOf(op->getAttr(name)) != plain;
  };
  if (type == "fully_connected") {
    if (!hasOperand(2))
      return 6;
    if (exceeds("keep_num_dims", 0))
      return 5;
    return differs("weights_format", "DEFAULT") ? 2 : 1;
  }
  if (type == "conv_2d") {
    if (differs("quantized_bias_type", "FLOAT32") &&
        ElementType::of(op->getOperand(0).getType()).name == "i16")
      return 8;
    return isGrouped(op) ? 6 : 1;
  }
  if (type == "transpose_conv") {
    if (differs("fused_activation_function", "NONE"))
      return 4;
    return hasOperand(3) ? 3 : 1;
  }
  if (type == "depthwise_conv_2d")
    return exceeds("dilation_h_factor", 1) || exceeds("dilation_w_factor", 1) ? 2 : 1;
  if (type.starts_with("resize_"))
    return exceeds("half_pixel_centers", 0) ? 3 : 1;
  if (type == "gather")
    return exceeds("batch_dims", 0) ? 5 : 1;
  if (type == "dequantize") {
    const Type input = getElementTypeOrSelf(op->getOperand(0));
    if (isa<quant::UniformQuantizedPerAxisType>(input))
      return 5;
    return input.isF16() ? 3 : 1;
  }
  return 1;
}

} // namespace

int opVersion(Operation *op) {
  if (const auto stored =
          integerOf(entry(op->getAttrOfType<DictionaryAttr>(attr::operatorInfo), "version")))
    return static_cast<int>(*stored);

  const std::string type = opType(op);
  if (type == "basic_lstm")
    return 2;
  const FeatureVersions *versions = featureVersions(type);
  if (!versions || !op->isRegistered() || versions->dataOperand >= op->getNumOperands())
    return 1;

  const Type data = op->getOperand(versions->dataOperand).getType();
  const ElementType element = ElementType::of(data);
  int version = std::max(versions->lowest, versionFromAttributes(op, type));
  const auto need = [&](bool feature, int since) {
    version = std::max(version, feature ? since : 0);
  };
  need(element.name == "i8", versions->int8);
  need(element.name == "i16", versions->int16);
  if (op->getNumOperands() > 1) {
    const Type weights = getElementTypeOrSelf(op->getOperand(1));
    const bool isHybrid = element.isFloat() && ElementType::of(weights).isInteger();
    need(isHybrid, versions->hybrid);
    need(isHybrid && isa<quant::UniformQuantizedPerAxisType>(weights), versions->hybridPerChannel);
    need(element.name == "i8" && ElementType::of(weights).name == "i4", versions->int4Weights);
  }
  auto ranked = dyn_cast<RankedTensorType>(data);
  need(ranked && ranked.getRank() > 4, versions->highRank);
  return version;
}

} // namespace tac
