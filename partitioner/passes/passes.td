include "mlir/Pass/PassBase.td"

defvar MadeByRewrites = ["::mlir::arith::ArithDialect", "::tac::tfl::TFLDialect"];

def AnnotatePass : Pass<"tac-annotate", "::mlir::ModuleOp"> {
  let summary = "Find the fastest placement, and mark each op with its device";
  let description = [{
    Predicts the module's costs on a hardware profile, searches for a plan and verifies it. Only then does it
    put the ops in the plan's order, make the plan's rewrites, and give each op `tac.device` and
    `tac.inference_type`. The first op of each partition gets `tac.partition`, which `-tac-outline`
    reads and removes. An earlier partitioning is undone first.
  }];
  let options = [
    Option<"profile", "profile", "std::string", [{"pixel4"}], "A built-in profile, or a file">,
    ListOption<"devices", "devices", "std::string", "The accelerators to use; all by default">,
    Option<"strategy", "strategy", "std::string", [{"best"}], "best, delegate or first-fit">,
    Option<"noRewrites", "no-rewrites", "bool", "false", "Leave every op as it is">,
  ];
  let dependentDialects = MadeByRewrites;
}

def OutlinePass : Pass<"tac-outline", "::mlir::ModuleOp"> {
  let summary = "Move each partition into a function";
  let description = [{
    A partition is a run of annotated ops on one device, in a function or in a region of a loop or
    branch. It ends at the next `tac.partition`; without those, where the inference type changes.
    Ops keep their order, and ops without annotations stay where they are.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
}

def RewritePass : Pass<"tac-rewrite", "::mlir::ModuleOp"> {
  let summary = "Apply rewrites wherever they fit, whatever they cost";
  let description = [{
    Shows what a rewrite makes, without a profile or a plan. Each op gets the first of the listed
    rewrites that applies, and the new ops get the others in the same way.
  }];
  let options = [
    ListOption<"rewrites", "rewrites", "std::string", "Names such as pack_to_concatenation">,
  ];
  let dependentDialects = MadeByRewrites;
}

def SimplifyPass : Pass<"tac-simplify", "::mlir::ModuleOp"> {
  let summary = "Fold constants, cancel reshapes and transposes, and fuse ops";
  let description = [{
    Makes the optimizer's simplifications and fusions wherever they fit, for no chip in particular.
  }];
  let options = [
    ListOption<"skip", "skip", "std::string", "Names such as fuse_pad">,
  ];
  let dependentDialects = MadeByRewrites;
}

def OptimizePass : Pass<"tac-optimize", "::mlir::ModuleOp"> {
  let summary = "Simplify the module, and repair the ops that a chip's accelerators do not run";
  let description = [{
    Does what `tacctl optimize` does, and makes the same choices by predicted cost.
  }];
  let options = [
    Option<"profile", "profile", "std::string", [{"pixel4"}], "A built-in profile, or a file">,
    ListOption<"devices", "devices", "std::string", "The accelerators to use; all by default">,
    ListOption<"skip", "skip", "std::string", "Names such as fuse_pad">,
    Option<"rescaleSums", "rescale-sums", "bool", "false", "Rescale sums that may overflow fp16">,
  ];
  let dependentDialects = MadeByRewrites;
}

def UnpartitionPass : Pass<"tac-unpartition", "::mlir::ModuleOp"> {
  let summary = "Inline the partitions, and remove the `tac` attributes";
}

include "partitioner/passes/classic_passes.td"
