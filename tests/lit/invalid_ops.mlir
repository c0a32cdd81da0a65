// RUN: tac-opt %s -split-input-file -verify-diagnostics

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{requires attribute 'fused_activation_function'}}
  %0 = tfl.add %a, %a : tensor<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{holds a 'tensor<2xf32>' but returns a 'tensor<3xf32>'}}
  %0 = "tfl.pseudo_const"() {value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<3xf32>
  return
}

// -----

func.func @f(%c: tensor<i1>) {
  // expected-error @+1 {{else branch yields 0 values, not 1}}
  %0 = "tfl.if"(%c) ({ "tfl.yield"(%c) : (tensor<i1>) -> () }, {}) : (tensor<i1>) -> tensor<i1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected pairs of hexadecimal digits}}
  "tfl.custom"() {custom_code = "Odd", custom_option = #tfl<const_bytes: "0x1">} : () -> ()
  return
}
