"""The views of an explanation, each in the program that shows it."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import ai_edge_model_explorer_adapter as explorer
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from harness import models
from harness.builder import Model
from harness.explaining import HOSTILE, blocked_chain, explanation_of, ops_of
from harness.profiles import device, write_profile
from harness.programs import EXAMPLES, tacctl
from harness.shared import each_shared


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    assert program, "install chromium-headless-shell"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a report offline. It must request nothing, and raise no error or dialog."""
    # With the page's own policy off, an injected script would run, and be seen.
    context = browser.new_context(offline=True, bypass_csp=True)
    path, events = tmp_path / "report.html", []

    def open_it(*arguments):
        tacctl("partition", *arguments, "--report", path)
        page = context.new_page()
        page.on("request", lambda request: request.url == path.as_uri() or events.append(request))
        page.on("dialog", lambda dialog: (events.append(dialog), dialog.dismiss()))
        page.on("pageerror", lambda error: events.append(error))
        page.goto(path.as_uri())
        return page

    yield open_it
    context.close()
    assert events == []


def listed(page):
    return [int(cell) for cell in page.locator("#ops td:first-child").all_inner_texts()]


def test_the_page_shows_the_plan(open_report, tmp_path):
    page = open_report(*blocked_chain(tmp_path))
    assert page.inner_text("#headline") == "624.0 usproven optimal under the predicted costs"
    assert "6% less time than the best stock setting" in page.inner_text("#verdict")
    assert "stock (GPU delegate)\n662.2 us" in page.inner_text("#baselines")
    assert "host-only\n700.3 us" in page.inner_text("#baselines")
    steps = page.locator("#timeline [data-step]")
    names = steps.evaluate_all("all => all.map(step => step.dataset.step)")
    assert names == ["upload", "launch", "compute", "download", "compute"] * 2
    widths = [step.bounding_box()["width"] for step in steps.all()]
    assert widths[1] / widths[4] == pytest.approx(150 / 200, rel=0.01)
    fills = [box.get_attribute("fill") for box in page.locator("#partitions rect").all()]
    assert fills[0] == fills[2] != fills[1] == fills[3]
    assert "198.0 us less (32%) if these 2 ABS ops ran on the GPU" in page.inner_text("#fixes")


def test_the_page_names_a_simpler_plan(open_report, tmp_path):
    page = open_report(*blocked_chain(tmp_path))
    assert "with every op on the host, is predicted to take 12% more time" in page.inner_text(
        "#alternative"
    )
    page = open_report(*blocked_chain(tmp_path), "--simplest-within", "7%")
    assert "The fastest plan, with 2 partitions on the GPU" in page.inner_text("#alternative")
    assert "simplest\n662.2 us" in page.inner_text("#baselines")


def test_the_table_is_searched_and_narrowed(open_report, tmp_path):
    page = open_report(*blocked_chain(tmp_path))
    assert listed(page) == list(range(7))
    page.fill("#search", "NO kernel abs")
    assert listed(page) == [2, 6]
    page.locator("#ops summary").first.click()
    assert "runs here" in page.locator("#ops dl").first.inner_text()
    page.locator("#fixes button").last.click()
    assert listed(page) == [3]
    page.locator("#partitions rect").nth(2).click()
    assert listed(page) == [4, 5]
    page.click("#scope")
    page.select_option("#device", "CPU")
    assert listed(page) == [2, 3, 6]


def test_long_names_show_their_ends_and_group_by_layer(open_report, tmp_path):
    model = models.chain("TANH", "ABS", "TANH", "custom:mine")
    stem = "__main__.Net/" + "transformers.models.bert.BertEncoder_encoder/" * 3
    layers = ["a.Layer_0/torch.nn.Linear_query;1", "a.Layer_0/torch.nn.Linear_key;"]
    layers += ["a.Layer_1/torch.nn.Linear_query;;" + stem + "a.Layer_0;2", "a.Layer_1;"]
    for tensor, layer in zip(model.main.table.tensors[1:], layers, strict=True):
        tensor.name = stem + layer
    chip = write_profile(tmp_path / "chip", device("GPU", ["tanh"]))
    page = open_report(model.save(tmp_path / "m.tflite"), "--profile", chip)

    cell, name = (page.locator(f"#ops .name{part}").first.bounding_box() for part in ("", " bdi"))
    assert name["width"] > cell["width"]
    assert name["x"] + name["width"] == pytest.approx(cell["x"] + cell["width"], abs=1)

    lines = page.locator("#layers .layer")
    lines.nth(2).wait_for()
    assert [line.split() for line in lines.all_inner_texts()] == [
        ["Net/" + "/".join(["BertEncoder_encoder"] * 3), "202.0", "us", "4", "ops"],
        ["Layer_0", "101.0", "us", "2", "ops"],
        ["Layer_1", "101.0", "us", "2", "ops"],
    ]
    lines.nth(1).locator(".name-end").click()
    lines.filter(has_text="Linear_key").locator("button").click()
    assert listed(page) == [1]
    assert "the cost of 1 custom op 'mine' is a guess" in page.inner_text("#notes")


def test_each_graph_has_its_timeline(open_report, tmp_path):
    model = Model()
    g = model.main
    g.returns(models.add_loop(g, g.input([1, 8]), 3, lambda body, x: body.op("TANH", [x])))
    chip = write_profile(tmp_path / "chip", device("GPU", ["tanh"]))
    page = open_report(model.save(tmp_path / "m.tflite"), "--profile", chip)
    assert "GPU" not in page.inner_text("#timeline-lanes")
    page.select_option("#graph", index=2)
    assert "GPU" in page.inner_text("#timeline-lanes")


def test_a_model_without_ops_has_a_page(open_report, tmp_path):
    page = open_report(models.chain().save(tmp_path / "m.tflite"))
    assert page.inner_text("#count") == "0 ops"


def test_six_thousand_ops_stay_usable(open_report, tmp_path):
    model = models.chain(*["TANH", "TANH", "ABS"] * 2000).save(tmp_path / "m.tflite")
    chip = write_profile(tmp_path / "chip", device("GPU", ["tanh"], launch_us=20, transfer_us=5))
    page = open_report(model, "--profile", chip)
    assert page.inner_text("#count").endswith("of 6,000 ops") and listed(page) == list(range(100))
    page.click("#next")
    assert listed(page)[0] == 100
    page.fill("#search", "layer5999")
    assert listed(page) == [5999]
    assert page.locator("svg *").count() < 20_000
    page.evaluate("document.getElementById('partitions').scrollLeft = 1e9")
    page.locator("#partitions rect", has_text="func_3999_CPU").click()
    assert page.inner_text("#scope").startswith("func_3999_CPU") and listed(page) == [5999]


def drawn_text(dot_file):
    svg = subprocess.run(["dot", "-Tsvg", dot_file], capture_output=True, check=True).stdout
    tree = ElementTree.fromstring(svg)
    assert not tree.findall(".//{*}img") and not tree.findall(".//{*}script")
    return [text.text for text in tree.findall(".//{*}text")]


@pytest.mark.parametrize("name", [HOSTILE, '"]; x -> y \\N &lt; {{script}} <!--<script> $& é'])
def test_a_hostile_name_stays_text_in_every_output(name, open_report, tmp_path):
    model = Model()
    g = model.main
    g.table.name = name
    huge = g.constant(np.float32([1e9]), name=name)
    x = g.binary("ADD", g.input([1, 8], name=name, shapeSignature=[-1, 8]), huge)
    g.returns(g.op(f"custom:{name}", [g.op("ABS", [x], g.like(x, name=name))]))
    path = model.save(tmp_path / f"{name.replace('/', '')}.tflite")
    dot, overlay = tmp_path / "g.dot", tmp_path / "o.json"
    page = open_report(path, "--dot", dot, "--overlay", overlay)

    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    assert page.locator("#ops .name").nth(1).inner_text() == name
    assert name in page.inner_text("#notes") and f"custom:{name}" in page.inner_text("#ops")
    assert name in drawn_text(dot)
    assert list(json.loads(overlay.read_text())) == [name]
    assert ops_of(explanation_of(path, "--op", name))[0]["name"] == name
    assert f"op 1 abs '{name}'" in tacctl("explain", path).stdout


def test_control_characters_reach_no_terminal(tmp_path):
    model = models.chain("custom:\x1b[2J")
    model.main.table.tensors[1].name = b"\x1b]0;title\x07\xff"
    printed = tacctl("explain", model.save(tmp_path / "m.tflite")).stdout
    assert "\x1b" not in printed and "'\\x1B]0;title\\x07\\xFF'" in printed


def test_graphviz_draws_ops_or_for_a_large_graph_partitions(tmp_path):
    tacctl("partition", EXAMPLES / "classifier.mlir", "--dot", tmp_path / "small.dot")
    assert {"func_0_GPU_FLOAT", "9 topk_v2", "head/top5"} <= set(drawn_text(tmp_path / "small.dot"))
    assert (tmp_path / "small.dot").read_text().count("->") == 9
    model = models.chain(*["TANH"] * 600, "ABS").save(tmp_path / "m.tflite")
    chip = write_profile(tmp_path / "chip", device("GPU", ["tanh"]))
    tacctl("partition", model, "--profile", chip, "--dot", tmp_path / "large.dot")
    drawn = drawn_text(tmp_path / "large.dot")
    assert "func_1_CPU_FLOAT" in drawn and "1 tensor" in drawn and len(drawn) < 10


def check_overlay(path, folder, *flags):
    """Compares with the graphs of Model Explorer's adapter. Returns the ops that have no entry."""
    overlay_file = folder / "overlay.json"
    explanation = explanation_of(path, "--overlay", overlay_file, *flags)
    overlay = json.loads(overlay_file.read_text())
    converted = explorer.ConvertFlatbufferDirectlyToJson(explorer.VisualizeConfig(), str(path))
    (collection,) = json.loads(converted)
    graphs = {
        graph["id"]: {n["id"]: n for n in graph["nodes"]} for graph in collection["subgraphs"]
    }
    for name, data in overlay.items():
        assert set(data["results"]) <= set(graphs[name])
    for op in ops_of(explanation):
        name, key = op["source"]["subgraph_name"], str(op["source"]["index"])
        assert overlay[name]["results"][key]["value"] == op["device"]
        if op["name"]:
            first_output = graphs[name][key]["outputsMetadata"][0]["attrs"]
            assert {"key": "tensor_name", "value": op["name"]} in first_output
    structural = ("GraphInputs", "GraphOutputs", "pseudo_const")
    return [
        node["label"]
        for name, nodes in graphs.items()
        for key, node in nodes.items()
        if node["label"] not in structural
        and key not in overlay.get(name, {"results": {}})["results"]
    ]


def test_the_overlay_counts_constant_ops_and_names_nameless_graphs(tmp_path):
    model = Model()
    g = model.main
    half = g.op("DEQUANTIZE", [g.constant(np.ones(8, np.float16))], g.tensor([8]))
    x = g.binary("ADD", g.input([1, 8]), half)
    g.returns(models.add_loop(g, x, 3, lambda body, x: body.op("TANH", [x])))
    other = model.graph("other")
    other.returns(other.op("ABS", [other.input([1, 8])]))
    other.export("by_key")
    for subgraph in model.table.subgraphs:
        subgraph.name = None
    assert check_overlay(model.save(tmp_path / "m.tflite"), tmp_path) == []
    overlay = json.loads((tmp_path / "overlay.json").read_text())
    assert sorted(overlay) == ["by_key", "main", "subgraph_1", "subgraph_2"]

    for subgraph in model.table.subgraphs:
        subgraph.name = "same"
    printed = tacctl("explain", model.save(tmp_path / "m.tflite"), "--overlay", "-").stdout
    assert sorted(json.loads(printed)) == ["same", "same (2)", "same (3)", "same (4)"]


def test_the_overlay_of_a_file_with_composites_speaks_of_their_bodies(tmp_path):
    tacctl("partition", *blocked_chain(tmp_path), "--composites", tmp_path / "m.tflite")
    assert len(check_overlay(tmp_path / "m.tflite", tmp_path)) == 4


@each_shared("models/*.tflite")
def test_the_overlay_matches_model_explorer(path, tmp_path):
    assert check_overlay(path, tmp_path, "--strategy", "first-fit") == []
