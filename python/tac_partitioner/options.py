"""The keyword arguments. Each is the flag of tacctl with the same name, and takes its values.

A flag that may be repeated takes a list, and one of the form KEY=VALUE also takes a dictionary.
None and False leave a flag out.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Path = str | os.PathLike[str]
Words = str | Sequence[str]
Shape = str | int | Sequence[int]


class Server(TypedDict, total=False):
    server: str | None
    server_version: str | None
    retries: int | None
    timeout: float | None
    token_file: Path | None
    tls: bool
    tls_ca: Path | None
    tls_cert: Path | None
    tls_key: Path | None
    tls_server_name: str | None


class Devices(TypedDict, total=False):
    devices: Words | None
    # A key is an input's name or position, or the name of an ONNX dimension.
    input_shape: Shape | Mapping[Any, Shape] | None


class Planning(Devices, total=False):
    effort: float | None
    trip_count: int | None
    threads: int | None
    signature_weight: Words | Mapping[str, float] | None
    state: Words | Mapping[str, str] | None
    no_rewrites: bool
    pin: Words | Mapping[str, str] | None
    forbid: Words | Mapping[str, Words] | None
    max_partitions: Words | Mapping[str, int] | None
    min_ops: Words | Mapping[str, int] | None
    memory: Words | Mapping[str, int | str] | None
    constraints: Path | None
    filter: Path | Sequence[Path] | None


class Optimizer(TypedDict, total=False):
    skip: Words | None
    max_growth: int | str | None
    rescale_sums: bool
    max_activation: float | None


class Gates(TypedDict, total=False):
    gate_latency: str | None
    gate_partitions: int | None
    gate_offloaded: str | None
    gate_memory: Words | Mapping[str, int | str] | None


class Runtime(TypedDict, total=False):
    runtime: Path | None
    # True for the only device, or else its serial number.
    adb: bool | str | None
    tolerance: float | None


class Timing(Runtime, total=False):
    fp16: bool
    runs: int | None
    cpu_time: bool


class Views(TypedDict, total=False):
    report: Path | None
    explanation: Path | None
    dot: Path | None
    overlay: Path | None


class ModelFile(Runtime, total=False):
    format: str | None
    print_locations: bool
    verify: bool


class Files(ModelFile, Views, total=False):
    layout: Literal["outlined", "inline", "alternatives"] | None
    rtmeta: bool
    plan: Path | None
    problem: Path | None
    split: Path | None
    signatures: Path | None
    composites: Path | None


class Job(Planning, Optimizer, Gates, Server, total=False):
    section: str | int | None
    strategy: Literal["best", "delegate", "first-fit"] | None
    simplest_within: str | None
    measurements: Path | None
    optimize: bool


class Partition(Job, Files, total=False):
    profile: Path | None
    apply: Path | None
    output: Path | None


class Explain(Job, Views, total=False):
    profile: Path | None
    apply: Path | None
    op: Words | None


class Optimize(Devices, Optimizer, Server, ModelFile, total=False):
    section: str | int | None
    profile: Path | None
    output: Path | None


class Compare(Job, total=False):
    profiles: Path | Sequence[Path] | None


class Run(Timing, total=False):
    threads: int | None
    check: bool


class Tune(Planning, Timing, total=False):
    profile: Path | None
    # Where the measurements go.
    save: Path | None
    budget: float | None
