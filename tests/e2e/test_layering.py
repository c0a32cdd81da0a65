"""Each source folder is a CMake target, and includes between folders run one way."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

from harness.programs import ROOT


def product_files():
    folders = re.findall(r"add_subdirectory\((\w+)\)", (ROOT / "CMakeLists.txt").read_text())
    return [
        path.relative_to(ROOT)
        for folder in set(folders) - {"tests"}
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".cc", ".h")
    ]


def included_folders(root, files):
    """By folder, the other folders whose headers it includes."""
    included = defaultdict(set)
    for path in files:
        for header in re.findall(r'^#include "(.+\.h)"', (root / path).read_text(), re.MULTILINE):
            included[path.parent] |= {Path(header).parent} - {path.parent}
    return included


def test_no_folders_include_each_other():
    included = included_folders(ROOT, product_files())
    assert Path("partitioner/search") in included[Path("partitioner/problem")]
    graphlib.TopologicalSorter(included).prepare()


def test_a_cycle_would_be_found(tmp_path):
    for folder, other in ("ab", "bc", "ca"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "x.h").write_text(f'#include "{other}/x.h"\n')
    included = included_folders(tmp_path, [Path(folder, "x.h") for folder in "abc"])
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(included).prepare()


def test_each_folder_is_a_target():
    for folder in {path.parent for path in product_files()}:
        listing = (ROOT / folder / "CMakeLists.txt").read_text()
        assert re.search(r"add_(library|executable)\(", listing), folder


def test_only_formats_and_deployment_know_a_format():
    for folder, included in included_folders(ROOT, product_files()).items():
        if folder.parts[0] != "formats" and folder != Path("partitioner/deploy"):
            assert not included & {Path("formats", n) for n in ("tflite", "onnx", "mlir")}, folder


def test_the_search_knows_nothing_of_mlir():
    assert included_folders(ROOT, product_files())[Path("partitioner/search")] == {Path("support")}
