// RUN: tacctl partition %s --profile %S/chip.textproto -o - | FileCheck %s
// tests/e2e/test_tensorflow.py also has TensorFlow read this file and the result.

!t = tensor<4xf32>

// What these ops run is placed, and they stay on the host.
// CHECK-LABEL: func private @step
// CHECK-NEXT: call @func_{{.}}_GPU_FLOAT
// CHECK-LABEL: func private @func_0_CPU_FLOAT
// CHECK-NEXT: "tf_device.launch"
// CHECK-NEXT: call @func_1_GPU_FLOAT
// CHECK-NEXT: "tf_device.return"
// CHECK: "tf_device.launch_func"
// CHECK: %{{.*}}:2 = "tf_device.replicate"
// CHECK-NEXT: ^bb0
// CHECK-NEXT: call @func_2_GPU_FLOAT
// CHECK: operandSegmentSizes = array<i32: 2, 1>
// CHECK: "tf_device.send"(%{{.*}}) {dst_host = "/job:b", key = "out"
// CHECK: "tf_device.receive"() {key = "in", src_host = "/job:b"
func.func @main(%x: !t) -> !t {
  %0 = "tf_device.launch"() <{device = "/device:GPU:0"}> ({
    %a = "tf.Tanh"(%x) : (!t) -> !t
    tf_device.return %a : !t
  }) : () -> !t
  %1 = "tf_device.launch_func"(%0) {device = "/device:GPU:0", func = @step} : (!t) -> !t
  %2:2 = tf_device.replicate([%0, %1] as %own: !t, %x as %shared: !t) {n = 2 : i32} {
    %a = "tf.AddV2"(%own, %shared) : (!t, !t) -> !t
    tf_device.return %a : !t
  }
  tf_device.send %2#1 "out" "/job:b" : !t
  %3 = tf_device.receive "in" "/job:b" : !t
  %4 = tf_device.remote_run "/job:b" @far(%3) : (!t) -> !t
  return %4 : !t
}

func.func private @step(%x: !t) -> !t {
  %0 = "tf.Relu"(%x) : (!t) -> !t
  return %0 : !t
}

func.func private @far(%x: !t) -> !t {
  return %x : !t
}
