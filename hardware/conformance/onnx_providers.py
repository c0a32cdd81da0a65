"""Gives small graphs to an execution provider of ONNX Runtime, and reports what it did."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import onnx_runner
from verdicts import Verdict, share_that_differs

# While one session lives, the provider keeps its device, which takes long to start.
first_sessions: dict[str, Any] = {}


def inputs_for(graph: Path) -> dict[str, np.ndarray]:
    """Those that were saved beside it, or else random ones."""
    if graph.with_suffix(".npz").exists():
        return dict(np.load(graph.with_suffix(".npz")))
    given = onnx_runner.inputs_of(onnx_runner.load(graph))
    return {own.name: onnx_runner.sample_input(own, None) for own in given}


def verdict_of(provider: str, graph: Path) -> Verdict:
    def open_session(providers: list[str]) -> Any:
        options = onnx_runner.session_options(threads=1, optimizes=False)
        return onnx_runner.open_session(graph, {"providers": providers}, options)

    inputs = inputs_for(graph)
    expected = open_session([]).run(None, inputs)
    try:
        session = open_session([provider])
        first_sessions.setdefault(provider, session)
        left = [node.op_type for node, own in onnx_runner.assignments(session) if own != provider]
        if left:
            return Verdict("refuses", ", ".join(left))
        actual = session.run(None, inputs)
    except onnx_runner.Unusable:
        raise
    except Exception as error:
        return Verdict("fails", str(error).strip()[-200:])
    for wanted, got in zip(map(np.asarray, expected), map(np.asarray, actual), strict=True):
        if wanted.dtype == np.uint16:
            # Quantized values get the same share of their range as those of 8 bits.
            wanted, got = wanted >> 8, got >> 8
        share = share_that_differs(wanted, got) if wanted.shape == got.shape else 1
        if share > 0.02:
            return Verdict("wrong", f"{share:.0%} of the values differ from the CPU's")
    return Verdict("takes")


def start_child(vulkan: Path, qualcomm: Path) -> None:
    for driver in vulkan.glob("share/vulkan/icd.d/lvp_icd*.json"):
        os.environ |= {"VK_DRIVER_FILES": str(driver), "LP_NUM_THREADS": "0"}
    sys.path.append(str(qualcomm))
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


class Provider:
    """It runs in a child process, which is replaced when it crashes."""

    def __init__(self, name: str, vulkan: Path, qualcomm: Path):
        self.name, self.folders = name, (vulkan, qualcomm)
        self.start()

    def start(self) -> None:
        self.child = ProcessPoolExecutor(1, get_context("spawn"), start_child, self.folders)

    def judge(self, graph: Path) -> Verdict:
        try:
            return self.child.submit(verdict_of, self.name, graph).result()
        except BrokenProcessPool:
            self.start()
            return Verdict("fails", "it crashes")
