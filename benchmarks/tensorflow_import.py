"""For each model, prints the milliseconds that TensorFlow takes to import and print it, or -."""

import statistics
import sys
import time

from tensorflow.compiler.mlir.lite.python._pywrap_converter_api import FlatBufferToMlir


def milliseconds(path: str) -> float | None:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        if not FlatBufferToMlir(path, True):
            return None
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


if __name__ == "__main__":
    for model in sys.argv[1:]:
        print(milliseconds(model) or "-")
