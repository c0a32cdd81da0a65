"""What `tacctl explain` says, checked by making each change and partitioning again."""

import json
import random
import re

import numpy as np
import pytest

from harness import models
from harness.builder import TYPES, Model, load, quantization, table
from harness.explaining import blocked_chain, choice_of, explanation_of, ops_of
from harness.profiles import device, write_profile
from harness.programs import EXAMPLES, plan_of, problem_of, refusal, tacctl
from harness.shared import each_shared

CLASSIFIER = EXAMPLES / "classifier.mlir"


def near(us):
    return pytest.approx(us, abs=0.5)


def latency(model, *flags):
    return plan_of(model, *flags)["predicted_us"]


def test_each_op_has_costs_and_a_refusal_or_a_loss(tmp_path):
    ops = ops_of(explanation_of(*blocked_chain(tmp_path)))
    assert [op["device"] for op in ops] == ["GPU", "GPU", "CPU", "CPU", "GPU", "GPU", "CPU"]
    assert [op["producers"] for op in ops] == [[], [0], [1], [2], [3], [4], [5]]
    cpu, gpu = ops[0]["choices"]
    assert (cpu["cost_us"], gpu["cost_us"]) == (near(100), near(1))
    # Alone on the CPU it would lose 99, but its neighbour then follows, which saves the launch.
    assert cpu["loss_us"] == near(200 - 162) and cpu["solved"] and "loss_us" not in gpu
    assert choice_of(ops[2], "GPU")["refusals"] == ["it has no kernel for 'abs'"]
    assert ops[2]["reason"] == "GPU: it has no kernel for 'abs'"


def test_every_failed_rule_is_listed_with_its_values(tmp_path):
    model = Model()
    x = model.main.input([1, 2, 2, 2, 2], "INT32", name="x")
    model.main.returns(model.main.op("ABS", [x], model.main.like(x, name="y"), version=5))
    printed = tacctl("explain", model.save(tmp_path / "m.tflite"), "--no-rewrites").stdout
    for sentence in (
        "tensor 'x' has rank 5, and the limit is 4",
        "tensor 'y' is i32, and must be one of f32, f16, i8, u8",
        "the op's version is 5, and must be at most 2",
    ):
        assert sentence in printed


def test_fixes_are_ranked_and_each_gain_comes_true(tmp_path):
    explanation = explanation_of(*blocked_chain(tmp_path))
    assert [fix["description"] for fix in explanation["fixes"]] == [
        "if these 3 ops (2 ABS, 1 NEG) ran on the GPU",
        "if these 2 ABS ops ran on the GPU",
        "if this NEG op ran on the GPU",
    ]
    for fix in explanation["fixes"]:
        after = latency(*blocked_chain(tmp_path, ["tanh", *fix["types"]]))
        assert explanation["plan"]["predicted_us"] - after == pytest.approx(fix["gain_us"])
        assert fix["predicted_us"] == pytest.approx(after)
    assert [op["index"] for op in explanation["fixes"][1]["ops"]] == [2, 6]
    printed = tacctl("explain", *blocked_chain(tmp_path)).stdout
    assert "2. if these 2 ABS ops ran on the GPU: 198.0 us less" in printed


def test_ops_that_gain_only_together_are_one_fix(tmp_path):
    model = models.chain("ABS", "NEG", "EXP", "COS").save(tmp_path / "m.tflite")
    chip = write_profile(tmp_path / "chip", device("GPU", ["cos"], launch_us=350))
    (fix,) = explanation_of(model, "--profile", chip)["fixes"]
    assert (sorted(fix["types"]), fix["gain_us"]) == (["abs", "exp", "neg"], near(46))


def test_constraints_are_reasons_and_fixes(tmp_path):
    chain = blocked_chain(tmp_path, ["*"])
    forbid, limit = ["--forbid", "type:neg=GPU"], ["--max-partitions", "GPU=1"]
    explanation = explanation_of(*chain, *forbid, *limit)
    assert ops_of(explanation)[3]["reason"] == "GPU: constraint: forbid type 'neg' on GPU"
    assert {fix["constraint"]: fix["predicted_us"] for fix in explanation["fixes"]} == {
        "forbid type 'neg' on GPU": pytest.approx(latency(*chain, *limit)),
        "at most 1 partition on GPU": pytest.approx(latency(*chain, *forbid)),
    }
    for op in ops_of(explanation_of(*chain, "--max-partitions", "GPU=0")):
        assert op["reason"].endswith("within the limits: at most 0 partitions on GPU")
    for op in ops_of(explanation_of(*chain, "--devices", "CPU")):
        assert op["reason"] == "no other device is in use"


def test_each_of_many_name_rules_selects_what_it_would_alone(tmp_path):
    g = Model().main
    x, names = g.input([1, 8]), ["enc/Conv_1", "enc/conv_12", "dec/Größe", "DEC/ÄRA", "a.b", "x"]
    for name in names:
        x = g.op("TANH", [x], g.like(x, name=name))
    g.returns(x)
    patterns = ["Conv", "conv_1", "_1$", "(?i)CONV_1", "(?i)^dec/", "öß", "(?i)är", "^.$", "a.b"]
    patterns += ["enc|dec", "[A-Z]{3}", "_12?$", "q*", "nc/.onv", "(enc/)?conv_12"]
    chip = write_profile(tmp_path / "chip", device("GPU", ["tanh"]))
    flags = [f"--forbid=name:{pattern}=GPU" for pattern in patterns]
    ops = ops_of(explanation_of(g.model.save(tmp_path / "m.tflite"), "--profile", chip, *flags))
    for name, op in zip(names, ops, strict=True):
        named = [line.split("'")[1] for line in choice_of(op, "GPU")["constraints"]]
        assert named == [pattern for pattern in patterns if re.search(pattern, name)]


def test_a_conflict_among_many_rules_names_only_its_own(tmp_path):
    model = models.chain(*["TANH"] * 200).save(tmp_path / "m.tflite")
    chip = write_profile(tmp_path / "chip", device("GPU", ["tanh"]))
    flags = [f"--forbid=name:^layer{n}$=GPU" for n in range(200)]
    message = refusal("partition", model, "--profile", chip, *flags, "--pin=index:137=GPU")
    assert re.findall(r"layer\d+", message) == ["layer137"]
    assert "pin " in message


def test_a_baseline_is_explained_against_the_search():
    explanation = explanation_of(CLASSIFIER, "--strategy", "delegate")
    gains = {fix["description"]: fix["predicted_us"] for fix in explanation["fixes"]}
    assert gains["with the strategy 'best'"] == latency(CLASSIFIER)
    assert "moving it would gain" in ops_of(explanation)[5]["reason"]


def test_a_rewrite_is_named_beside_the_rule_that_needs_it(tmp_path):
    model = Model()
    x = model.main.input([1, 512, 512, 1])
    model.main.returns(model.main.op("SQUEEZE", [x], model.main.tensor([1, 512, 512])))
    path = model.save(tmp_path / "m.tflite")
    gpu = choice_of(ops_of(explanation_of(path))[0], "GPU")
    assert gpu["rewrite"] == "squeeze_to_reshape" and gpu["refusals"] and "cost_us" in gpu
    printed = tacctl("explain", path, "--pin", "index:0=GPU").stdout
    assert "rewritten by squeeze_to_reshape" in printed
    assert "rewrote 1 squeeze op for GPU: squeeze_to_reshape" in printed
    assert "cost_us" not in choice_of(ops_of(explanation_of(path, "--no-rewrites"))[0], "GPU")


def schedule_us(problem, partitions):
    """The latency formula, for the first graph."""
    graph, total = problem["graphs"][0], 0
    launches = {d["name"]: d.get("launch_us", 0) for d in problem["devices"]}
    for name, members in partitions:
        ops = [graph["ops"][index] for index in members]
        others = [op for index, op in enumerate(graph["ops"]) if index not in members]
        made = {tensor for op in ops for tensor in op["outputs"]}
        wanted = {tensor for op in others for tensor in op["inputs"]} | set(graph["outputs"])
        total += sum(op["cost_us"][name] for op in ops) + (launches[name] if ops else 0)
        for link, tensors in [
            ("upload_us", {tensor for op in ops for tensor in op["inputs"]} - made),
            ("download_us", made & wanted),
        ]:
            total += sum(graph["tensors"][t].get(link, {}).get(name, 0) for t in tensors)
    return total


@pytest.mark.parametrize("seed", range(6))
def test_both_kinds_of_loss_on_random_graphs(seed, tmp_path):
    rng, model = random.Random(seed), Model()
    g = model.main
    tensors = [g.input([1, 8]), g.input([1, 8])]
    for _ in range(12):
        a, b = rng.choice(tensors[-4:]), rng.choice(tensors)
        tensors.append(
            rng.choice([g.binary, g.binary, lambda _, a, b: g.op("ABS", [a])])("ADD", a, b)
        )
    g.returns(tensors[-1], tensors[7])
    gpu = device("GPU", ["add"], launch_us=70, transfer_us=13)
    dsp = device("DSP", ["*"], fixed_us=60, launch_us=31, transfer_us=7)
    flags = [
        model.save(tmp_path / "m.tflite"),
        "--profile",
        write_profile(tmp_path / "c", gpu, dsp),
    ]

    def losses(explanation):
        found = [(op, c) for op in ops_of(explanation) for c in op["choices"] if "loss_us" in c]
        assert len(found) >= 12
        return [(op["index"], c["device"], c["loss_us"], c["solved"]) for op, c in found]

    best = explanation_of(*flags)
    for index, name, loss_us, solved in losses(best):
        pinned = latency(*flags, "--pin", f"index:{index}={name}")
        assert solved and pinned - best["plan"]["predicted_us"] == pytest.approx(loss_us, abs=1e-6)

    problem, fixed = problem_of(*flags), explanation_of(*flags, "--strategy", "first-fit")
    for index, name, loss_us, solved in losses(fixed):
        moved = []
        for part in fixed["plan"]["graphs"][0]["partitions"]:
            ops = part["ops"]
            cut = ops.index(index) if index in ops else len(ops)
            moved += [
                (part["device"], ops[:cut]),
                (name, ops[cut : cut + 1]),
                (part["device"], ops[cut + 1 :]),
            ]
        want = schedule_us(problem, moved) - fixed["plan"]["predicted_us"]
        assert not solved and loss_us == pytest.approx(want, abs=1e-6)


@pytest.mark.parametrize(("gpu_us", "holds"), [(10, True), (90, False)])
def test_a_close_call_does_not_hold(gpu_us, holds, tmp_path):
    chip = write_profile(tmp_path / "chip", device("GPU", ["*"], fixed_us=gpu_us))
    chip.write_text(chip.read_text() + """
      accuracy { device: "GPU" subject: "single ops" count: 9 p90_error: 0.9 }
      accuracy { device: "CPU" subject: "whole float models" range_factor: 1.25 }
      accuracy { device: "GPU" subject: "whole float models" p90_error: 0.1 }""")  # fmt: skip
    flags = [models.chain("TANH").save(tmp_path / "m.tflite"), "--profile", chip]
    sensitivity = explanation_of(*flags)["sensitivity"]
    assert sensitivity["holds"] == holds
    assert [(e["error"], e["assumed"]) for e in sensitivity["errors"]] == [
        (near(0.25), False),
        (near(0.1), False),
    ]
    scenarios = {s["description"]: (s["plan_us"], s["best_us"]) for s in sensitivity["scenarios"]}
    slow = 1.1 * gpu_us
    assert scenarios["CPU 25% faster, GPU 10% slower"] == (near(slow), near(min(slow, 80)))
    assert ("the plan holds" in tacctl("explain", *flags).stdout) == holds


def values(dtype, last):
    return np.array([*[1] * 299, last], dtype)


@pytest.mark.parametrize(
    ("array", "scales", "magnitude"),
    [
        (values(np.float32, -1e9), None, 1e9),
        (np.array([7e4], np.float32), None, 7e4),
        (values(np.float32, 65504), None, None),
        (values(np.float32, -np.inf), None, None),
        (values(np.int8, -128), [600.0], 76800),
        (values(np.int8, 100), [600.0], None),
        (values(np.int8, 100), [*[1.0] * 299, 1000.0], 1e5),
        (values(np.int8, 100), [1000.0, *[1.0] * 299], None),
    ],
)
def test_constants_beyond_fp16(array, scales, magnitude, tmp_path):
    model = Model()
    g = model.main
    stored = array.reshape(-1, 1, 1, 1) if scales else array
    constant = g.constant(stored, name="big", quantization=scales and quantization(scales))
    if scales:
        constant = g.op("DEQUANTIZE", [constant], g.tensor(stored.shape))
    g.returns(g.binary("ADD", g.input(stored.shape if scales else [1, 300]), constant))
    path = model.save(tmp_path / "m.tflite")
    for name in ("CPU", "GPU"):
        found = explanation_of(path, "--pin", f"index:0={name}")["overflows"]
        assert [(o["tensor"], o["magnitude"], o["placed"]) for o in found] == (
            [("big", magnitude, name == "GPU")] if magnitude else []
        )
    assert ("fp16 ends at 65504" in tacctl("explain", path).stdout) == bool(magnitude)
    assert explanation_of(path, "--devices", "DSP")["overflows"] == []


@pytest.mark.parametrize(("dtype", "devices"), [("FLOAT32", {"GPU", "NPU"}), ("INT8", {"GPU"})])
def test_an_npu_overflows_only_in_float_ops(dtype, devices, tmp_path):
    model = Model()
    g = model.main
    scale = {"quantization": quantization(1000.0)} if dtype == "INT8" else {}
    constant = g.constant(values(np.int8, 100) if scale else values(np.float32, 1e5), **scale)
    operands = [g.input([1, 300], dtype, **scale), constant]
    g.returns(g.op("ADD", operands, g.tensor([1, 300], dtype, **scale), table("AddOptions")))
    explanation = explanation_of(model.save(tmp_path / "m.tflite"), "--profile", "galaxy_s25")
    assert {overflow["device"] for overflow in explanation["overflows"]} == devices


@pytest.mark.parametrize(
    ("selectors", "want"),
    [
        (["ABS"], [2, 6]),
        (["layer[01]$"], [0, 1]),
        (["type:neg", "index:5-6"], [3, 5, 6]),
        (["name:layer4"], [4]),
    ],
)
def test_choosing_ops(selectors, want, tmp_path):
    flags = [f"--op={selector}" for selector in selectors]
    explanation = explanation_of(*blocked_chain(tmp_path), *flags)
    assert [op["index"] for op in ops_of(explanation)] == want
    assert len(explanation["fixes"]) == 3


@pytest.mark.parametrize(
    ("selector", "status", "message"),
    [
        ("sofmax", 1, "no op's type or name matches 'sofmax'; did you mean 'softmax'?"),
        ("type:conv2d", 1, "it selects no op; did you mean 'conv_2d'?"),
        ("(", 1, "not a valid pattern"),
        ("index:x", 2, "--op: 'index:x' is not"),
    ],
)
def test_bad_selectors(selector, status, message):
    assert message in refusal("explain", CLASSIFIER, "--op", selector, status=status)


@pytest.mark.parametrize("flags", [[], ["--forbid", "index:4=GPU"], ["--strategy", "first-fit"]])
def test_the_summary_is_the_end_of_the_whole_text(flags, tmp_path):
    for model in (blocked_chain(tmp_path), [CLASSIFIER]):
        whole, summary = (tacctl("explain", *model, *flags, *own) for own in ([], ["--summary"]))
        assert "left on the CPU" in summary.stdout
        assert whole.stdout.endswith("\n\n" + summary.stdout)


def test_the_summary_leaves_a_written_explanation_whole(tmp_path):
    model, path = blocked_chain(tmp_path), tmp_path / "explanation.json"
    tacctl("explain", *model, "--summary", "--explanation", path)
    assert json.loads(path.read_text()) == explanation_of(*model)


def test_an_unused_device_among_many_has_its_fix_and_its_scenario(tmp_path):
    model = models.chain("TANH", "TANH", "ABS", "ABS").save(tmp_path / "m.tflite")
    slow = [device(f"NPU{n}", ["tanh"], launch_us=400 + n) for n in range(29)]
    close = device("DSP", ["tanh"], launch_us=101)
    gpu = device("GPU", ["tanh"], launch_us=100)
    chip = write_profile(tmp_path / "chip", *slow, close, gpu)
    explanation = explanation_of(model, "--profile", chip)
    gains = {fix["device"]: fix["gain_us"] for fix in explanation["fixes"]}
    assert gains == {"GPU": near(198), "DSP": near(197)}
    scenarios = explanation["sensitivity"]["scenarios"]
    own = next(
        s for s in scenarios if re.search(r"DSP \d+% faster, GPU \d+% slower", s["description"])
    )
    assert own["best_us"] < 0.8 * own["plan_us"]


def test_a_split_model_is_explained_op_by_op(rng, tmp_path):
    model = Model()
    g = model.main
    x, state = models.add_rnn(g, rng, g.input([1, 8]))
    g.returns(models.add_rnn(g, rng, g.op("TANH", [x]), state)[0])
    chip = write_profile(tmp_path / "chip", device("GPU", ["tanh"]))
    flags = ["--profile", chip, "--split", tmp_path / "pieces", "--explanation", "-"]
    explanation = json.loads(tacctl("partition", model.save(tmp_path / "m.tflite"), *flags).stdout)
    assert [op["type"] for op in ops_of(explanation)] == ["rnn", "tanh", "rnn"]
    assert "ops that share its state" in ops_of(explanation)[1]["reason"]


def test_explaining_changes_no_other_output(tmp_path):
    model = blocked_chain(tmp_path)
    for kind in ("mlir", "tflite"):
        flags = [*model, "-o", "-", "--format", kind]
        with_report = tacctl("partition", *flags, "--report", tmp_path / "r.html", text=False)
        assert with_report.stdout == tacctl("partition", *flags, text=False).stdout


def test_the_server_gives_the_same_explanation(server, tmp_path):
    for flags in (["--json"], ["--summary"], ["--op", "abs"], ["--report", "-"]):
        command = ["explain", *blocked_chain(tmp_path), *flags]
        assert tacctl(*command, "--server", server).stdout == tacctl(*command).stdout


def check_gain(path, before_us, fix, folder):
    """Lets the default profile's device take the fix's op types, and partitions again."""
    types = json.dumps(fix["types"])
    lifts_rank = any("has rank" in sentence for sentence in fix["refusals"])
    profile = folder / "lifted.textproto"
    profile.write_text(f"""inherits: "pixel4" devices {{ name: "{fix["device"]}" support {{
      without: {types} {"max_rank: 8" if lifts_rank else ""}
      ops {{ op: {types} extra_types: ["f32", "i8", "u8", "i16", "i32", "i64", "bool"] }} }} }}""")
    gain_us = before_us - latency(path, "--profile", profile)
    # A profile can raise the rank only for all types at once, which changes other ops too.
    assert (
        gain_us > fix["gain_us"] - 0.1 if lifts_rank else gain_us == pytest.approx(fix["gain_us"])
    )


def real_magnitudes(path):
    """Of each dense constant that is float or has one scale."""
    model = load(path)
    dtypes = {TYPES[name.upper()]: name for name in ("float32", "int8", "uint8", "int32")}
    for tensor in (tensor for graph in model.subgraphs for tensor in graph.tensors):
        data, q = model.buffers[tensor.buffer].data, tensor.quantization
        if data is not None and len(data) and tensor.type in dtypes:
            numbers = np.frombuffer(bytes(data), dtypes[tensor.type]).astype(np.float64)
            if q is not None and q.scale is not None and len(q.scale) == 1:
                numbers = (numbers - q.zeroPoint[0]) * float(q.scale[0])
            yield np.abs(numbers[np.isfinite(numbers)]).max(initial=0)


@each_shared("models/*.tflite")
def test_a_public_model_s_ops_have_reasons_and_its_gains_come_true(path, tmp_path):
    explanation = explanation_of(path)
    assert explanation["plan"] == plan_of(path)
    for graph, planned in zip(explanation["graphs"], explanation["plan"]["graphs"], strict=True):
        assert len(graph["ops"]) == sum(len(part["ops"]) for part in planned["partitions"])
        for own, part in zip(graph["partitions"], planned["partitions"], strict=True):
            terms = [own[f"{term}_us"] for term in ("upload", "launch", "compute", "download")]
            assert sum(terms) == pytest.approx(part["predicted_us"])
            assert {graph["ops"][index]["device"] for index in part["ops"]} == {part["device"]}
    for op in ops_of(explanation):
        for choice in (c for c in op["choices"] if c["device"] != op["device"]):
            assert f"{choice['device']}: " in op["reason"]
            assert choice["loss_us"] > -1e-6 if "cost_us" in choice else choice["refusals"]
    assert explanation["fixes"] or not path.name.startswith(("movenet", "deeplab"))
    for fix in explanation["fixes"]:
        check_gain(path, explanation["plan"]["predicted_us"], fix, tmp_path)
    if explanation["overflows"]:
        real = list(real_magnitudes(path))
        assert all(pytest.approx(o["magnitude"]) in real for o in explanation["overflows"])
