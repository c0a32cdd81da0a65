"""tacctl calibrate, on measurements made up from a known chip."""

import itertools
import json
import re

import numpy as np
import pytest

from harness.builder import Model, quantization
from harness.models import chain, mobilenet_v1
from harness.programs import ROOT, plan_of, refusal, tacctl

SHAPES = [(width, size) for width in (0.25, 0.5, 0.75, 1) for size in (96, 160, 224)]


def predicted_us(model, profile, device="CPU"):
    flags = ["--profile", profile, "--devices", f"CPU,{device}" if device != "CPU" else "CPU"]
    return plan_of(model, *flags, "--strategy", "delegate")["predicted_us"]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return [mobilenet_v1(w, s).save(folder / f"v1_{w}_{s}.tflite") for w, s in SHAPES]


def write_table(path, models, device, factor):
    """A chip that takes `factor` times as long as pixel4."""
    rows = [f"{m},{device},{factor * predicted_us(m, 'pixel4', device) / 1000:.4f}" for m in models]
    path.write_text("\n".join(["model,device,latency_ms", *rows]) + "\n")
    return path


@pytest.mark.parametrize("device", ["CPU", "GPU"])
def test_learns_a_slower_chip(models, device, tmp_path):
    table, fitted = write_table(tmp_path / "t.csv", models[1:], device, 3), tmp_path / "x.textproto"
    output = tacctl("calibrate", table, "-o", fitted).stdout
    before, _, after, _ = map(float, re.findall(r"([\d.]+)%", output))
    assert before == pytest.approx(66.7, abs=0.1) and after < 5
    ratio = predicted_us(models[0], fitted, device) / predicted_us(models[0], "pixel4", device)
    assert ratio == pytest.approx(3, rel=0.15)
    assert "Fitted to t.csv" in fitted.read_text()


def test_one_measurement_moves_the_profile_only_part_of_the_way(models, tmp_path):
    table, fitted = write_table(tmp_path / "t.csv", models[:1], "GPU", 3), tmp_path / "x.textproto"
    assert "too little data" in tacctl("calibrate", table, "-o", fitted).stdout
    other = models[-1]
    assert 1 < predicted_us(other, fitted, "GPU") / predicted_us(other, "pixel4", "GPU") < 2
    assert predicted_us(other, fitted) == predicted_us(other, "pixel4")


VARIANTS = {
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "cr": lambda t: t.replace("\n", "\r"),
    "bom": lambda t: "\ufeff" + t,
    "tabs": lambda t: t.replace(",", "\t"),
    "semicolons": lambda t: re.sub(r"\.(\d+)\n", r",\1\n", t.replace(",", ";")),
    "blank rows": lambda t: "\n" + t.replace("\n", "\n\n,,\n"),
    "title": lambda t: "Lab run 3, March\n" + t,
    "case": lambda t: t.replace("CPU", " cpu ").replace("latency_ms", "Latency_MS"),
    "quotes": lambda t: re.sub(r"[^,\n]+", r'"\g<0>"', t),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_users_save_it_gives_the_same_profile(models, variant, tmp_path):
    table = write_table(tmp_path / "t.csv", models[:3], "CPU", 2)
    clean = tacctl("calibrate", table, "-o", "-").stdout
    table.write_bytes(VARIANTS[variant](table.read_text()).encode())
    assert tacctl("calibrate", table, "-o", "-").stdout == clean


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{model},CPU,-1", "-1"),
        ("{model},CPU,nan", "nan"),
        ("{model},CPU,fast", "fast"),
        ("{model},TPU,1", "TPU"),
        ("missing.tflite,CPU,1", "missing.tflite"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(models, row, cause, tmp_path):
    table, fitted = tmp_path / "t.csv", tmp_path / "x.textproto"
    table.write_text(f"model,device,latency_ms\n\n{row.format(model=models[0])}\n")
    message = refusal("calibrate", table, "-o", fitted)
    assert "t.csv:3" in message and cause in message and not fitted.exists()


# Type, microseconds and name: two operators, and two kernels of XNNPACK for the third.
NODES = [
    ("TANH", 40, "[layer0]:0"),
    ("LOGISTIC", 25, "[layer1]:1"),
    ("Abs (NC, F32)", 7, "Delegate/Abs (NC\t F32):0"),
    ("Copy (NC, X32)", 2, "Delegate/Copy (NC\t X32):1"),
]


def csv_report():
    def section(title, nodes):
        rows = [f"{t}, 9, {us / 1000}, 1%, 1%, 0, 1, {name}" for t, us, name in nodes]
        header = "node type, first, avg_ms, %, cdf%, mem KB, times called, name"
        return [f"{'=' * 30} {title} {'=' * 30}", header, *rows, ""]

    lines = [
        "Profiling Info for Benchmark Initialization:",
        *section("Run Order", [("AllocateTensors", 900, "AllocateTensors/0")]),
        "Operator-wise Profiling Info for Regular Benchmark Runs:",
        *section("Run Order", NODES),
        *section("Top by Computation Time", NODES),
        "Number of nodes executed: 4",
    ]
    return "\r\n".join(lines).encode()


def proto_report():
    def varint(n):
        return bytes([n]) if n < 128 else bytes([n % 128 + 128]) + varint(n // 128)

    def field(number, value):
        if isinstance(value, int):
            return varint(number * 8) + varint(value)
        return varint(number * 8 + 2) + varint(len(value)) + value

    nodes = [
        field(1, t.encode())
        + field(2, field(8, 50 * us) + field(9, 50))
        + field(4, 1)
        + field(5, name.encode())
        for t, us, name in NODES
    ]
    subgraph = field(1, b"main") + field(2, 0) + b"".join(field(3, node) for node in nodes)
    return field(1, b"model") + field(3, field(1, subgraph))


@pytest.mark.parametrize("report", [csv_report, proto_report])
def test_reads_the_reports_of_benchmark_model(report, tmp_path):
    model = chain("TANH", "LOGISTIC", "ABS").save(tmp_path / "m.tflite")
    path = tmp_path / "report"
    path.write_bytes(report())
    rows = json.loads(tacctl("calibrate", path, "--model", model, "--predictions", "-").stdout)
    assert [row["measured_us"] for row in rows] == pytest.approx([40, 25, 9])

    assert "--model" in refusal("calibrate", path)
    other = chain("TANH").save(tmp_path / "other.tflite")
    assert "is it the model that was timed?" in refusal("calibrate", path, "--model", other)


def small_mobilenets(folder, count):
    shapes = itertools.product((16, 96), (0.25, 0.5, 1), (False, True))
    return [
        mobilenet_v1(width, size, quantized).save(folder / f"{index}.tflite")
        for index, (size, width, quantized) in enumerate(itertools.islice(shapes, count))
    ]


@pytest.mark.parametrize("processor", ["slow_int8", "fast_int8"])
def test_a_host_that_runs_like_xnnpack_is_fitted_from_its_kernels(processor, tmp_path):
    xnnpack = ROOT / "cost_models" / "calibration" / f"xnnpack_{processor}.textproto"

    def host_us(model, profile):
        return plan_of(model, "--profile", profile, "--devices", "CPU")["predicted_us"]

    def fit(truth, count):
        paths = small_mobilenets(tmp_path, count)
        rows = "".join(f"{path},CPU,{2 * host_us(path, truth)}\n" for path in paths)
        (tmp_path / "times.csv").write_text("model,device,latency_us\n" + rows)
        tacctl("calibrate", tmp_path / "times.csv", "-o", tmp_path / "chip.textproto")
        return "XNNPACK" in (tmp_path / "chip.textproto").read_text()

    assert not fit("pixel4", 12) and not fit(xnnpack, 4)
    assert fit(xnnpack, 12)
    # No measured model has this kernel.
    unseen = chain("HARD_SWISH", "TANH").save(tmp_path / "unseen.tflite")
    assert host_us(unseen, tmp_path / "chip.textproto") == pytest.approx(
        2 * host_us(unseen, xnnpack), rel=0.1
    )


def test_a_timed_float_transformer_also_moves_quantized_products(tmp_path):
    xnnpack = ROOT / "cost_models" / "calibration" / "xnnpack_fast_int8.textproto"

    def product(dtype, **scale):
        model = Model()
        g = model.main
        g.returns(g.dense(g.input([128, 384]), g.constant(np.ones([384, 384], dtype), **scale)))
        return model.save(tmp_path / f"{dtype}.tflite")

    networks = small_mobilenets(tmp_path, 12)
    slowdowns = dict.fromkeys(networks, 2) | {product("float32"): 2.6}
    rows = [f"{path},CPU,{by * predicted_us(path, xnnpack)}\n" for path, by in slowdowns.items()]
    (tmp_path / "times.csv").write_text("model,device,latency_us\n" + "".join(rows))
    tacctl("calibrate", tmp_path / "times.csv", "-o", tmp_path / "chip.textproto")

    def slowdown(model):
        return predicted_us(model, tmp_path / "chip.textproto") / predicted_us(model, xnnpack)

    assert 2.15 < slowdown(product("int8", quantization=quantization(0.01))) < 2.6
    assert slowdown(networks[4]) == pytest.approx(2, rel=0.05)


def test_prices_by_op_type_are_not_fitted(tmp_path):
    model = chain("TANH").save(tmp_path / "m.tflite")
    (tmp_path / "times.csv").write_text(f"model,device,latency_us\n{model},CPU,5\n")
    assert "op_costs" in refusal("calibrate", tmp_path / "times.csv", "--profile", "classic")
