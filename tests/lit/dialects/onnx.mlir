// RUN: tacctl partition %s --profile %S/onnx_provider.textproto -q -o - | FileCheck %s

// The nodes of a QDQ group become one op, and the provider lacks the op after it.
// CHECK-LABEL: func.func @main(
// CHECK: call @func_0_GPU_QUANTIZED_UINT8
// CHECK: call @func_1_CPU_
// CHECK-LABEL: func.func private @func_0_GPU_QUANTIZED_UINT8(
// CHECK: "onnx.Sigmoid"(%arg0) ({
// CHECK-NEXT: "onnx.DequantizeLinear"
// CHECK-NEXT: "onnx.Sigmoid"
// CHECK-NEXT: "onnx.QuantizeLinear"
// CHECK-NEXT: "onnx.yield"
// CHECK-NEXT: onnx.qdq{{.*}}tac.device = "GPU"
// CHECK-LABEL: func.func private @func_1_CPU_
// CHECK-NEXT: "onnx.Transpose"
module attributes {onnx.model = {}} {
  func.func @main(%x: tensor<2x8xui8>) -> tensor<8x2xui8> {
    %scale = "onnx.initializer"() {value = dense<0.1> : tensor<f32>} : () -> tensor<f32>
    %0 = "onnx.DequantizeLinear"(%x, %scale) : (tensor<2x8xui8>, tensor<f32>) -> tensor<2x8xf32>
    %1 = "onnx.Sigmoid"(%0) : (tensor<2x8xf32>) -> tensor<2x8xf32>
    %2 = "onnx.QuantizeLinear"(%1, %scale) : (tensor<2x8xf32>, tensor<f32>) -> tensor<2x8xui8>
    %3 = "onnx.Transpose"(%2) : (tensor<2x8xui8>) -> tensor<8x2xui8>
    return %3 : tensor<8x2xui8>
  }
}
