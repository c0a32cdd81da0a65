"""Estimates the coefficients that no phone's table gives. Messages are those of profile.proto."""

import statistics
from typing import Any

from trees import Prediction

TERMS = ("fixed_us", "us_per_mflop", "us_per_mb_read", "us_per_mb_written", "us_per_mb_weights")


def key_of(cost: Any) -> tuple[str, str]:
    """Such as ("GEMM", "FLOAT")."""

    def name(field: str) -> str:
        values = cost.DESCRIPTOR.fields_by_name[field].enum_type.values_by_number
        return str(values[getattr(cost, field)].name)

    return name("kernel").removeprefix("KERNEL_CLASS_"), name("precision").removeprefix(
        "PRECISION_"
    )


def entries_of(device: Any) -> dict[tuple[str, str], Any]:
    return {key_of(cost): cost for cost in device.kernels}


def mark(message: Any, source: str) -> None:
    message.provenance.estimate, message.provenance.source = True, source


def put(device: Any, key: tuple[str, str], like: Any, factor: float, source: str) -> None:
    cost = entries_of(device).get(key) or device.kernels.add(
        kernel=f"KERNEL_CLASS_{key[0]}", precision=f"PRECISION_{key[1]}"
    )
    for term in TERMS:
        setattr(cost, term, float(f"{factor * getattr(like, term):.4g}"))
    mark(cost, source)


def pointwise_us(device: Any, precision: str) -> float:
    """A typical 1x1 convolution, of 28x28 pixels and 256 channels, whose time is mostly GEMM."""
    megabytes, pixels, channels = (4 if precision == "FLOAT" else 1) / 1e6, 28 * 28, 256
    data, weights = megabytes * pixels * channels, megabytes * channels**2
    amounts = (1, 2e-6 * pixels * channels**2, data, data, weights)
    cost = entries_of(device)["POINTWISE", precision]
    return float(sum(getattr(cost, term) * own for term, own in zip(TERMS, amounts, strict=True)))


def fill_from_xnnpack(cpu: Any, xnnpack: Any, replaces: bool = False) -> None:
    """Gives a CPU the entries that it lacks, or all if it `replaces` them, in the ratio to a 1x1
    convolution that XNNPACK has. Integer products run on other instructions than float ones."""
    ratios = {own: pointwise_us(cpu, own) / pointwise_us(xnnpack, own) for own in ("FLOAT", "INT8")}
    stated = entries_of(cpu)
    for (kernel, precision), cost in entries_of(xnnpack).items():
        is_known = precision in ("FLOAT", "INT8") and (kernel, precision) in stated
        if "UNSPECIFIED" in (kernel, precision) or precision == "UINT8":
            continue
        # LiteRT's int8 attention is slow on x86, but USC's times show no such slowdown on Arm.
        if (kernel, precision) == ("ATTENTION", "INT8"):
            continue
        if replaces or not is_known:
            ratio = ratios["FLOAT" if precision in ("FLOAT", "INT16") else "INT8"]
            put(cpu, (kernel, precision), cost, ratio, "XNNPACK's ratio on x86")


def fill_products(accelerator: Any) -> None:
    """Matrix products that were never timed take the coefficients of 1x1 convolutions."""
    stated = entries_of(accelerator)
    for (kernel, precision), cost in list(stated.items()):
        for product in ("GEMM", "ATTENTION") if kernel == "POINTWISE" else ():
            if (product, precision) not in stated:
                put(accelerator, (product, precision), cost, 1, "As a 1x1 convolution")


def fill_volumes(npu: Any, videos: list[Prediction]) -> None:
    """3-D convolutions are tens of times slower than others, which would distort a joint fit.
    They take nearly all of a video network's time, so its error gives their scale factor."""
    factor = statistics.geometric_mean(row["measured_us"] / row["left_out_us"] for row in videos)
    source = f"A 2-D convolution's, scaled to {len(videos)} of AI Hub's video networks"
    put(
        npu,
        ("CONVOLUTION_3D", "FLOAT"),
        entries_of(npu)["CONVOLUTION", "UNSPECIFIED"],
        factor,
        source,
    )


def scale(device: Any, factor: float, source: str) -> None:
    for key, cost in entries_of(device).items():
        put(device, key, cost, factor, source)
    if device.HasField("handover"):
        mark(device.handover, source)
