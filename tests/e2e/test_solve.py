"""`tacctl solve`, on problems that come from no model."""

import gzip
import json

import pytest

from harness.programs import (
    offloaded,
    refusal,
    tacctl,
)

PROBLEM = {
    "devices": [{"name": "CPU"}, {"name": "GPU", "launch_us": 900}],
    "graphs": [
        {
            "tensors": [{"upload_us": {"GPU": 40}}, {"download_us": {"GPU": 25}}, {}],
            "ops": [
                {"inputs": [1], "outputs": [2], "cost_us": {"CPU": 30}},
                {"inputs": [0], "outputs": [1], "cost_us": {"CPU": 5000, "GPU": 700}},
            ],
            "outputs": [2],
        }
    ],
}


def test_solve_reads_plain_and_gzipped_problems(tmp_path):
    plan = json.loads(tacctl("solve", "-", input="\ufeff" + json.dumps(PROBLEM, indent=1)).stdout)
    assert (plan["predicted_us"], plan["optimal"], offloaded(plan)) == (1695, True, [("GPU", [1])])
    (tmp_path / "p.gz").write_bytes(gzip.compress(json.dumps(PROBLEM).encode()))
    assert json.loads(tacctl("solve", tmp_path / "p.gz").stdout) == plan


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"inputs": [0]', '"inputs": [2]', "is on a cycle"),
        ('"inputs": [0]', '"inputs": [7]', "op 1: inputs holds 7"),
        ('"outputs": [1]', '"outputs": [2]', "both produce tensor 2"),
        ('"CPU": 30', '"TPU": 30', "op 0: cost_us names the unknown device 'TPU'"),
        ('"CPU": 30', '"CPU": -30', "must be from 0"),
        ('"CPU": 30', '"CPU": "NaN"', "must be from 0"),
        ('"CPU": 30', "", "no device can run it"),
        ("launch_us", "lunch_us", "lunch_us"),
        ('"graphs": [', '"graphs": ', "not valid JSON"),
    ],
)
def test_bad_problems(old, new, message):
    assert message in refusal("solve", "-", input=json.dumps(PROBLEM).replace(old, new))


def test_solve_names_the_limit_that_cannot_hold():
    text = json.dumps(PROBLEM).replace('"CPU": 5000, ', "")
    text = text.replace('"launch_us": 900', '"min_ops": 2, "max_partitions": 5')
    assert refusal("solve", "-", input=text).endswith(": at least 2 ops in each partition on GPU\n")
