"""Exports networks from PyTorch, as their users would: export.py FOLDER NAME..."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import timm
import torch
import transformers
from onnxruntime import quantization
from onnxruntime.transformers import optimizer

from catalog import MODELS

Axes = dict[int, str]
# For each input by name, an example and its symbolic axes.
Inputs = dict[str, tuple[torch.Tensor, Axes]]


class Call(torch.nn.Module):  # type: ignore[misc]
    """A network behind a function that takes and gives plain tensors."""

    def __init__(self, network: Any, function: Callable[..., Any]):
        super().__init__()
        self.network, self.function = network, function
        self.eval().requires_grad_(False)

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.function(self.network, *inputs)


def by_torchscript(call: Call, inputs: Inputs, outputs: Sequence[str], path: Path) -> None:
    torch.onnx.export(
        call,
        tuple(example for example, _ in inputs.values()),
        path,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
        opset_version=17,
        dynamo=False,
    )


def by_dynamo(call: Call, inputs: Inputs, outputs: Sequence[str], path: Path) -> None:
    """The weights go into a second file, as they do by default."""
    torch.onnx.export(
        call,
        tuple(example for example, _ in inputs.values()),
        path,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_shapes=(tuple(axes for _, axes in inputs.values()),),
        verbose=False,
    )


def as_tflite(call: Call, inputs: Inputs, path: Path) -> None:
    import litert_torch

    examples = tuple(example[:1] for example, _ in inputs.values())
    litert_torch.convert(call, examples).export(str(path.with_suffix(".tflite")))


def images() -> Inputs:
    return {"image": (torch.randn(2, 3, 224, 224), {0: "batch"})}


def resnet18(path: Path) -> None:
    call = Call(timm.create_model("resnet18.a1_in1k", pretrained=True), lambda net, x: net(x))
    by_torchscript(call, images(), ["logits"], path)
    as_tflite(call, images(), path)


class RandomImages:
    def __init__(self) -> None:
        self.images = list(np.random.default_rng(1).standard_normal((4, 1, 3, 224, 224), "f4"))

    def get_next(self) -> dict[str, np.ndarray] | None:
        return {"image": self.images.pop()} if self.images else None


def resnet18_qdq(path: Path) -> None:
    quantization.quantize_static(
        obtain("resnet18", path.parent),
        path,
        RandomImages(),
        activation_type=quantization.QuantType.QUInt8,
        per_channel=True,
    )


def vit(path: Path) -> None:
    network = transformers.AutoModel.from_pretrained("google/vit-base-patch16-224")
    call = Call(network, lambda net, x: net(x).last_hidden_state)
    by_dynamo(call, images(), ["features"], path)
    as_tflite(call, images(), path)


def whisper() -> Any:
    return transformers.WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")


def whisper_encoder(path: Path) -> None:
    call = Call(whisper().model.encoder, lambda net, x: net(x).last_hidden_state)
    inputs: Inputs = {"features": (torch.randn(1, 80, 3000), {0: "batch"})}
    by_torchscript(call, inputs, ["audio"], path)
    as_tflite(call, inputs, path)


def whisper_decoder(path: Path) -> None:
    def decode(net: Any, ids: torch.Tensor, audio: torch.Tensor) -> Any:
        return net(decoder_input_ids=ids, encoder_outputs=(audio,), use_cache=False).logits

    inputs: Inputs = {
        "input_ids": (torch.ones(2, 8, dtype=torch.int64), {0: "batch", 1: "tokens"}),
        "audio": (torch.randn(2, 1500, 384), {0: "batch"}),
    }
    by_dynamo(Call(whisper(), decode), inputs, ["logits"], path)


def decoder_with_cache(repository: str, export: Callable[..., None], path: Path) -> None:
    def step(net: Any, ids: torch.Tensor, mask: torch.Tensor, *past: torch.Tensor) -> Any:
        cache = transformers.DynamicCache(list(zip(past[::2], past[1::2], strict=True)))
        logits = net(input_ids=ids, attention_mask=mask, past_key_values=cache).logits
        return logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))

    network = transformers.AutoModelForCausalLM.from_pretrained(
        repository, dtype=torch.float32, attn_implementation="eager"
    )
    config = network.config
    heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
    shape = (2, heads, 5, config.hidden_size // config.num_attention_heads)
    parts = [f"{i}.{part}" for i in range(config.num_hidden_layers) for part in ("key", "value")]
    inputs: Inputs = {
        "input_ids": (torch.ones(2, 3, dtype=torch.int64), {0: "batch", 1: "tokens"}),
        "attention_mask": (torch.ones(2, 8, dtype=torch.int64), {0: "batch", 1: "total"}),
    }
    for part in parts:
        inputs[f"past_key_values.{part}"] = (torch.randn(shape), {0: "batch", 2: "past"})
    export(Call(network, step), inputs, ["logits", *(f"present.{part}" for part in parts)], path)


def minilm_fused(path: Path) -> None:
    source = str(obtain("minilm", path.parent))
    fused = optimizer.optimize_model(source, "bert", num_heads=12, hidden_size=384, opt_level=0)
    fused.save_model_to_file(str(path))


EXPORTS: dict[str, Callable[[Path], None]] = {
    "minilm_fused": minilm_fused,
    "resnet18": resnet18,
    "resnet18_qdq": resnet18_qdq,
    "vit": vit,
    "whisper_encoder": whisper_encoder,
    "whisper_decoder": whisper_decoder,
    "gpt2_cache": lambda path: decoder_with_cache("distilbert/distilgpt2", by_torchscript, path),
    "smollm2_cache": lambda path: decoder_with_cache(
        "HuggingFaceTB/SmolLM2-135M-Instruct", by_dynamo, path
    ),
}


def obtain(name: str, folder: Path) -> Path:
    path = MODELS[name].fetch(folder)
    if not path.exists():
        torch.manual_seed(1)
        EXPORTS[name](path)
    return path


if __name__ == "__main__":
    for wanted in sys.argv[2:]:
        obtain(wanted, Path(sys.argv[1]))
