"""tacctl calibrate gives each row of a profiling report to the device that ran it."""

import json

import pytest
from ai_edge_litert import profiling_info_pb2 as profiling

from harness.models import chain
from harness.programs import refusal, tacctl
from harness.shared import SHARED, needs_shared


def kernel(label, microseconds, number=0):
    return label, microseconds, f"Delegate/{label}:{number}"


def node(name, microseconds, output, index):
    return name, microseconds, f"[layer{output}]:{index}"


def as_csv(rows):
    lines = [
        "Operator-wise Profiling Info for Regular Benchmark Runs:",
        f"{'=' * 30} Run Order {'=' * 30}",
        "node type, first, avg_ms, %, cdf%, mem KB, times called, name",
    ]
    for kind, microseconds, name in rows:
        name = name.replace(",", "\t")
        lines.append(f"{kind}, 9, {microseconds / 1000}, 1%, 1%, 0, 1, {name}")
    return "\n".join(lines).encode()


def as_proto(rows):
    report = profiling.BenchmarkProfilingData()
    subgraph = report.runtime_profile.subgraph_profiles.add(subgraph_index=0)
    for kind, microseconds, name in rows:
        times = {"sum": 50 * microseconds, "count": 50}
        subgraph.per_op_profiles.add(
            node_type=kind, name=name, times_called=1, inference_microseconds=times
        )
    return report.SerializeToString()


@pytest.fixture(params=[as_csv, as_proto])
def command(request, tmp_path):
    """Writes a report of a model whose op 1 no GPU takes, and gives the command that reads it."""

    def write(rows, ops=("ABS", "ROUND", "TANH", "TANH")):
        (tmp_path / "report").write_bytes(request.param(rows))
        model = chain(*ops).save(tmp_path / "m.tflite")
        return "calibrate", tmp_path / "report", "--model", model, "--predictions", "-"

    return write


def predictions(*arguments):
    return json.loads(tacctl(*arguments).stdout)


def times(*arguments):
    return [(row["device"], round(row["measured_us"])) for row in predictions(*arguments)]


XNNPACK = [kernel("Abs (NC, F32)", 60), kernel("Bankders Rounding (NC)", 40, 1)]
GPU = [kernel("tanh 1", 7), kernel("tanh 2", 5, 1)]


@pytest.mark.parametrize("flags", [[], ["--device", "GPU"]])
def test_gpu_and_xnnpack_kernels_go_to_their_own_devices(command, flags):
    assert times(*command(XNNPACK + GPU), *flags) == [("CPU", 100), ("GPU", 12)]


def test_each_device_is_charged_for_its_own_ops_only(command):
    host, gpu = predictions(*command(XNNPACK + GPU))
    [host_alone] = predictions(*command(XNNPACK, ["ABS", "ROUND"]))
    [gpu_alone] = predictions(*command(GPU, ["TANH", "TANH"]))
    assert host["before_us"] == pytest.approx(host_alone["before_us"])
    assert gpu["before_us"] == pytest.approx(gpu_alone["before_us"])


def test_xnnpack_is_never_charged_to_an_accelerator(command):
    assert times(*command(XNNPACK), "--device", "GPU") == [("CPU", 100)]
    whole = [node("TfLiteXNNPackDelegate", 90, 3, 4)]
    assert times(*command(whole), "--device", "DSP") == [("CPU", 90)]


@pytest.mark.parametrize("name", ["TfLiteGpuDelegateV2", "TfLiteMetalDelegate", "LITERT_OPENGL"])
def test_the_node_of_a_gpu_delegate_includes_its_kernels(command, name):
    rows = [*XNNPACK, node(name, 300, 3, 4), *GPU]
    assert times(*command(rows)) == [("CPU", 100), ("GPU", 300)]


@pytest.mark.parametrize(
    "row",
    [
        node("TfLiteNnapiDelegate", 30, 3, 4),
        node("TfLiteQnnDelegate", 30, 3, 4),
        node("VendorNn", 30, 3, 4),
        kernel("Matmul", 30),
    ],
)
def test_a_delegate_that_does_not_show_its_device_needs_the_flag(command, row):
    assert "--device must name" in refusal(*command([row]))
    assert times(*command([row]), "--device", "DSP") == [("DSP", 30)]


@pytest.mark.parametrize("device", ["CPU", "DSP"])
def test_gpu_rows_are_not_fitted_to_another_kind_of_device(command, device):
    assert f"ran on a GPU, but --device names {device}" in refusal(
        *command(GPU), "--device", device
    )


def test_rows_that_time_no_computation_are_ignored(command):
    rows = [
        ("AllocateTensors", 900, "AllocateTensors/0"),
        kernel("UploadOrBindTensorBuffer", 800),
        *GPU,
    ]
    assert times(*command(rows, ["TANH", "TANH"])) == [("GPU", 12)]


def test_the_cycle_counts_of_hexagon_are_ignored(command):
    rows = [node("TfLiteHexagonDelegate", 70, 1, 2), node("QuantizedTanh_8", 52000, 0, 0)]
    assert times(*command(rows, ["TANH", "TANH"])) == [("DSP", 70)]


def test_a_flex_kernel_is_an_op_of_the_host(command):
    rows = [kernel("Erf", 20), *GPU]
    assert times(*command(rows, ["custom:FlexErf", "TANH", "TANH"])) == [("CPU", 20), ("GPU", 12)]


def test_a_run_that_the_rules_cannot_explain_is_refused(command):
    assert "no op is left for CPU" in refusal(*command(XNNPACK + GPU, ["TANH", "TANH"]))


@needs_shared
@pytest.mark.parametrize(
    ("case", "expected"),
    [("gpu_only", [("GPU", 1200)]), ("gpu_and_xnnpack", [("CPU", 6000), ("GPU", 600)])],
)
def test_field_cases(case, expected):
    report = SHARED / "field_cases" / f"{case}.pb"
    flags = ["--model", report.with_suffix(".tflite"), "--predictions", "-"]
    assert times("calibrate", report, *flags) == expected
    assert times("calibrate", report, *flags, "--device", "GPU") == expected
