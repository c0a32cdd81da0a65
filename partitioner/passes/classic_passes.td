// The passes of TensorFlow Lite's TAC, by their names there. Included by passes.td.

defvar ProfileOption =
    Option<"profile", "profile", "std::string", [{"classic"}], "A built-in profile, or a file">;
defvar DevicesOption = ListOption<"deviceSpecs", "device-specs", "std::string",
                                  "Devices in order of preference; the host always is one">;

def FilterPass : Pass<"tfl-tac-filter", "::mlir::ModuleOp"> {
  let summary = "Mark the ops that a filter file keeps on the host";
  let description = [{
    The mark is `tac.skip_target_annotation`. Remarks say which filter selected what.
  }];
  let options = [
    Option<"file", "file", "std::string", "", "A filter file: text proto, .json or .pb">,
    Option<"useTestSetting", "use-test-setting", "bool", "false",
           "Skip ^testFunction, include testFunctionInclude, and filter the ops ^test_op">,
  ];
}

def TargetAnnotationPass : Pass<"tfl-target-annotation", "::mlir::ModuleOp"> {
  let summary = "Mark each op with the first listed device that takes it, else with the host";
  let description = [{
    Cost plays no part. Constants, calls, quantize, dequantize and filtered ops get no marks.
  }];
  let options = [ProfileOption, DevicesOption];
}

def RaisePass : Pass<"tfl-raise-target-subgraphs", "::mlir::ModuleOp"> {
  let summary = "Gather the ops of each device and type, and outline them";
  let description = [{
    Constants stay where they are, and are passed as arguments. In the regions of a host op, only
    the ops of accelerators are outlined. Ops with unequal `tac.delegate_compiler_version` stay
    apart, and the function inherits it.
  }];
  let options = [
    ProfileOption,
    Option<"skipHost", "skip-raise-cpu-ops", "bool", "false", "Outline no op of the host">,
    Option<"ignoreInferenceType", "ignore-inference-type", "bool", "false",
           "Gather by device alone">,
  ];
  let dependentDialects = ["::mlir::func::FuncDialect"];
}

def FoldConstantsPass : Pass<"tfl-fold-constants-to-subgraph", "::mlir::ModuleOp"> {
  let summary = "Copy the constants that all calls pass into the function that is called";
  let options = [
    Option<"all", "fold-all-constants", "bool", "false",
           "Copy weights too, and not only shapes, axes and integer biases">,
  ];
}

def AlternativesPass : Pass<"tfl-get-alternative-subgraph", "::mlir::ModuleOp"> {
  let summary = "Copy each outlined function for every device that takes it after its rewrites";
  let options = [ProfileOption, DevicesOption];
  let dependentDialects = MadeByRewrites;
}

def ComputeCostPass : Pass<"tfl-compute-cost", "::mlir::ModuleOp"> {
  let summary = "Set `tac.cost` on each function that has a device";
  let options = [ProfileOption];
}

def OpCostPass : Pass<"tfl-get-op-cost", "::mlir::ModuleOp"> {
  let summary = "Set `tac.cost` on each op that has a device";
  let options = [ProfileOption];
}

def PickPass : Pass<"tfl-pick-subgraphs", "::mlir::ModuleOp"> {
  let summary = "Point each call at the alternative that gives the lowest total";
  let description = [{
    The total is that of the functions' `tac.cost` and of the profile's transfers between them.
  }];
  let options = [ProfileOption];
}

class DeviceTransform<string suffix, string device>
    : Pass<"tfl-device-transform-" # suffix, "::mlir::ModuleOp"> {
  let summary = "Apply the rewrites of " # device # " wherever they fit, whatever they cost";
  let options = [ProfileOption];
  let dependentDialects = MadeByRewrites;
}
def GpuTransformPass : DeviceTransform<"gpu", "the GPU">;
def NnapiTransformPass : DeviceTransform<"nnapi", "NNAPI">;

def ArithmeticCountPass : Pass<"tfl-get-arithmetic-count", "::mlir::ModuleOp"> {
  let summary = "Set `_arithmetic_count` on the ops that have one; -1 where a shape is dynamic";
}
