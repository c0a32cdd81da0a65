"""A script that prints the StableHLO bytecode on its standard input as text, through jaxlib.

It has a process of its own, because damaged bytecode can crash MLIR's parser.
"""

import importlib
import sys
from typing import Any


def load(name: str) -> Any:
    return importlib.import_module(f"jaxlib.mlir.{name}")


def main() -> None:
    ir = load("ir")
    stablehlo, chlo, mhlo, sdy = (
        load(f"dialects.{name}") for name in ("stablehlo", "chlo", "mhlo", "sdy")
    )
    try:
        extension = load("_mlir_libs._jax_mlir_ext")
    except ImportError:
        # Its name in jaxlib 0.6, the last release for Python 3.10.
        extension = load("_mlir_libs.register_jax_dialects")
    registry = ir.DialectRegistry()
    extension.register_dialects(registry)
    context = ir.Context()
    context.append_dialect_registry(registry)
    for dialect in (stablehlo, chlo, sdy):
        dialect.register_dialect(context)
    mhlo.register_mhlo_dialect(context)
    context.load_all_available_dialects()
    # This also reads plain bytecode, which has no versioned ops to convert.
    module = stablehlo.deserialize_portable_artifact(context, sys.stdin.buffer.read())
    sys.stdout.buffer.write(module.operation.get_asm(binary=True, enable_debug_info=True))


if __name__ == "__main__":
    main()
