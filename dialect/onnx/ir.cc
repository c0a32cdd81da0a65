#include "dialect/onnx/ir.h"

#include "dialect/element_type.h"

using namespace mlir;

namespace tac::onnx {
namespace {

using MakeType = Type (*)(MLIRContext *);

template <typename Real>
Type real(MLIRContext *context) {
  return Real::get(context);
}

template <typename Real>
Type complex(MLIRContext *context) {
  return ComplexType::get(Real::get(context));
}

template <unsigned Bits>
Type signless(MLIRContext *context) {
  return IntegerType::get(context, Bits);
}

template <unsigned Bits>
Type natural(MLIRContext *context) {
  return IntegerType::get(context, Bits, IntegerType::Unsigned);
}

Type string(MLIRContext *context) { return tensorFlowType(context, "string"); }

/// In the order of `TensorProto.DataType`, from 1.
constexpr auto elementTypes = std::to_array<MakeType>({real<Float32Type>,
                                                       natural<8>,
                                                       signless<8>,
                                                       natural<16>,
                                                       signless<16>,
                                                       signless<32>,
                                                       signless<64>,
                                                       string,
                                                       signless<1>,
                                                       real<Float16Type>,
                                                       real<Float64Type>,
                                                       natural<32>,
                                                       natural<64>,
                                                       complex<Float32Type>,
                                                       complex<Float64Type>,
                                                       real<BFloat16Type>,
                                                       real<Float8E4M3FNType>,
                                                       real<Float8E4M3FNUZType>,
                                                       real<Float8E5M2Type>,
                                                       real<Float8E5M2FNUZType>,
                                                       natural<4>,
                                                       signless<4>,
                                                       real<Float4E2M1FNType>,
                                                       real<Float8E8M0FNUType>,
                                                       natural<2>,
                                                       signless<2>});

Type opaque(MLIRContext *context, StringRef name) {
  return OpaqueType::get(StringAttr::get(context, "onnx"), name);
}

} // namespace

Type elementTypeFor(int64_t dataType, MLIRContext *context) {
  return dataType >= 1 && dataType <= std::ssize(elementTypes) ? elementTypes[dataType - 1](context)
                                                               : nullptr;
}

std::optional<int64_t> dataTypeFor(Type element) {
  for (const auto [index, make] : llvm::enumerate(elementTypes))
    if (make(element.getContext()) == element)
      return index + 1;
  return std::nullopt;
}

Type unknownElement(MLIRContext *context) { return opaque(context, "unknown"); }
Type sequenceElement(MLIRContext *context) { return opaque(context, "sequence"); }
Type otherElement(MLIRContext *context) { return opaque(context, "other"); }

bool isDeclarable(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && dataTypeFor(tensor.getElementType());
}

} // namespace tac::onnx
