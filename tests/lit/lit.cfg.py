import os

import lit.formats

config.name = "tac"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = lit_config.params["scratch"]
config.environment["PATH"] = os.pathsep.join(
    [lit_config.params["bin"], lit_config.params["llvm"], os.environ["PATH"]]
)
# So that CHECK-NEXT can list the ops that do work.
config.substitutions.append(("%without_constants", r"grep -v -e '= [^ ]*[cC]onst' -e tfl.no_value"))
