"""Runs a module's functions in a process of their own.

JAX and TensorFlow each bring an MLIR and take seconds to load, so other tests are spared them.
"""

import importlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial


def call(module, function, *arguments):
    try:
        return getattr(importlib.import_module(module), function)(*arguments)
    except Exception as error:
        # MLIR's own errors cannot be sent to another process.
        raise RuntimeError(str(error)) from error


class Remote:
    def __init__(self, module):
        self.module = module
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.pool.shutdown()

    def __getattr__(self, function):
        return partial(self.run, function)

    def run(self, function, *arguments):
        return self.pool.submit(call, self.module, function, *arguments).result(timeout=600)
