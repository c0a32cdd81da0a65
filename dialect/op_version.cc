#include "dialect/op_version.h"

#include "dialect/element_type.h"
#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

/// The versions at which a kernel gained each feature; 0 where it needs no new one.
struct FeatureVersions {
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

bool exceeds(Operation *op, StringRef attribute, int64_t plain) {
  return integerOf(op->getAttr(attribute)).value_or(plain) > plain;
}

bool differs(Operation *op, StringRef attribute, StringRef plain) {
  return op->hasAttr(attribute) && stringOf(op->getAttr(attribute)) != plain;
}

bool hasBias(Operation *op) { return !isAbsent(op->getOperand(infoOf(op).biasOperands.front())); }

/// Each filter sees only some of the input's channels.
bool isGrouped(Operation *convolution) {
  const auto channels = [&](unsigned operand) {
    auto type = dyn_cast<RankedTensorType>(convolution->getOperand(operand).getType());
    return type && type.getRank() == 4 ? type.getDimSize(3) : ShapedType::kDynamic;
  };
  return ShapedType::isStaticShape({channels(0), channels(1)}) && channels(0) != channels(1);
}

// Each rule gives the version that an op needs for a reason other than its types and rank.

int fullyConnected(Operation *op) {
  if (!hasBias(op))
    return 6;
  if (exceeds(op, "keep_num_dims", 0))
    return 5;
  return differs(op, "weights_format", "DEFAULT") ? 2 : 1;
}

int convolution(Operation *op) {
  if (differs(op, "quantized_bias_type", "FLOAT32") &&
      ElementType::of(op->getOperand(0).getType()).name == "i16")
    return 8;
  return isGrouped(op) ? 6 : 1;
}

int transposedConvolution(Operation *op) {
  if (differs(op, "fused_activation_function", "NONE"))
    return 4;
  return hasBias(op) ? 3 : 1;
}

int depthwiseConvolution(Operation *op) {
  return exceeds(op, "dilation_h_factor", 1) || exceeds(op, "dilation_w_factor", 1) ? 2 : 1;
}

int resize(Operation *op) { return exceeds(op, "half_pixel_centers", 0) ? 3 : 1; }

int gather(Operation *op) { return exceeds(op, "batch_dims", 0) ? 5 : 1; }

int dequantize(Operation *op) {
  const Type input = getElementTypeOrSelf(op->getOperand(0));
  if (isa<quant::UniformQuantizedPerAxisType>(input))
    return 5;
  return input.isF16() ? 3 : 1;
}

struct VersionRow {
  OpKind kind;
  FeatureVersions features;
  int (*rule)(Operation *);
};

#define GET_versionRows_IMPL
#include <dialect/op_tables.inc>

constexpr OpTable<VersionRow> versionRules(versionRows);

int versionByFeatures(Operation *op) {
  const OpInfo &info = infoOf(op);
  if (info.dataOperand >= op->getNumOperands())
    return 1;
  const auto &[kind, versions, rule] = versionRules[info.kind];
  const Type data = op->getOperand(info.dataOperand).getType();
  const ElementType element = ElementType::of(data);
  int version = std::max(versions.lowest, rule ? rule(op) : 1);
  const auto need = [&](bool feature, int since) {
    version = std::max(version, feature ? since : 0);
  };
  need(element.name == "i8", versions.int8);
  need(element.name == "i16", versions.int16);
  for (const unsigned index : info.weightOperands) {
    const Type weights = getElementTypeOrSelf(op->getOperand(index));
    const bool isHybrid = element.isFloat() && ElementType::of(weights).isInteger();
    need(isHybrid, versions.hybrid);
    need(isHybrid && isa<quant::UniformQuantizedPerAxisType>(weights), versions.hybridPerChannel);
    need(element.name == "i8" && ElementType::of(weights).name == "i4", versions.int4Weights);
  }
  auto ranked = dyn_cast<RankedTensorType>(data);
  need(ranked && ranked.getRank() > 4, versions.highRank);
  return version;
}

/// The op uses no feature whose version the declarations leave out.
bool isCommonCase(Operation *op) {
  const OpInfo &info = infoOf(op);
  if (!op->isRegistered() || !isStateless(op) || info.isCustom || op->getNumResults() == 0 ||
      info.dataOperand >= op->getNumOperands() || isOp(op, OpKind::Dequantize))
    return false;
  const StringRef data = ElementType::of(op->getOperand(info.dataOperand).getType()).name;
  const auto isCommon = [&](Value value) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    Operation *source = value.getDefiningOp();
    return isAbsent(value) ||
           (type && type.getRank() <= 4 && !(source && source->hasAttr("s_param")) &&
            llvm::is_contained<StringRef>({data, "i32", "bool"}, ElementType::of(type).name));
  };
  const bool hasRareOption =
      llvm::any_of(std::array{"align_corners", "ellipsis_mask", "new_axis_mask", "offset"},
                   [&](StringRef name) { return exceeds(op, name, 0); });
  // An 8-bit MUL's version also depends on its scales.
  const bool isKnownInt8 =
      data == "i8" && versionRules[info.kind].features.int8 > 0 && !isOp(op, OpKind::Mul);
  return (data == "f32" || data == "i32" || isKnownInt8) && !hasRareOption &&
         llvm::all_of(op->getOperands(), isCommon) && llvm::all_of(op->getResults(), isCommon);
}

} // namespace

int opVersion(Operation *op) {
  const auto stored = integerOf(entry(operatorInfo(op), operator_field::version));
  return stored ? static_cast<int>(*stored) : versionByFeatures(op);
}

int leastVersion(Operation *op) {
  const int stated = opVersion(op);
  return stated > 1 && isCommonCase(op) ? std::min(stated, versionByFeatures(op)) : stated;
}

} // namespace tac
