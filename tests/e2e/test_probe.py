"""tacctl probe, on whatever OpenCL and Vulkan drivers there are; scripts/test installs some."""

import pytest

from harness.programs import ENVIRONMENT, EXAMPLES, plan_of, refusal, tacctl


@pytest.mark.parametrize("device", ["opencl:0", "vulkan:0"])
def test_measures_a_device_into_a_usable_profile(device, tmp_path):
    # Mesa's Vulkan driver leaks a one-time allocation when it is unloaded.
    env = ENVIRONMENT | {"LSAN_OPTIONS": "detect_leaks=0"}
    assert device in tacctl("probe", env=env).stdout
    profile = tmp_path / "here.textproto"
    progress = tacctl("probe", device, "-o", profile, env=env).stderr
    for step in ("launch", "upload", "download", "depthwise"):
        assert step in progress

    flags = ["--devices", "CPU,GPU", "--strategy", "first-fit"]
    model = EXAMPLES / "classifier.mlir"
    measured = plan_of(model, *flags, "--profile", profile)["predicted_us"]
    assert measured != plan_of(model, *flags)["predicted_us"]


def test_says_so_if_there_is_no_driver(tmp_path):
    nothing = str(tmp_path / "nothing.json")
    hidden = {"OCL_ICD_VENDORS": str(tmp_path), "VK_ICD_FILENAMES": nothing}
    env = ENVIRONMENT | hidden | {"VK_DRIVER_FILES": nothing}
    listing = tacctl("probe", env=env).stdout.splitlines()
    assert [line.split(":")[0] for line in listing] == ["OpenCL", "Vulkan"]
    profile = tmp_path / "here.textproto"
    assert "no OpenCL or Vulkan device" in refusal("probe", "-o", profile, env=env)
    assert not profile.exists()


def test_only_the_probe_needs_a_loader(tmp_path):
    for name in ("libOpenCL.so", "libOpenCL.so.1", "libvulkan.so", "libvulkan.so.1"):
        (tmp_path / name).touch()
    env = ENVIRONMENT | {"LD_LIBRARY_PATH": str(tmp_path)}
    assert tacctl("probe", env=env).stdout.count("loader") == 2
    tacctl("partition", EXAMPLES / "classifier.mlir", env=env)


def test_an_unknown_device_is_refused_with_the_known_ones():
    assert "vulkan:0" in refusal("probe", "cuda:0")
