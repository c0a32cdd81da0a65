"""The real ONNX models that the checks use, and how each is obtained."""

from dataclasses import dataclass, field
from pathlib import Path

from huggingface_hub import hf_hub_download

TEXT = {"batch_size": 1, "sequence_length": 128}


@dataclass(frozen=True)
class Model:
    name: str
    # The sizes of the named dimensions.
    sizes: dict[str, int]
    # A repository of Hugging Face and a file in it. Without them, export.py makes the model.
    download: tuple[str, str] | None = None
    # Inputs for which random values will not do. A single value fills the tensor.
    values: dict[str, list[float]] = field(default_factory=dict)
    # export.py also writes the network as NAME.tflite.
    has_tflite: bool = False

    def path(self, folder: Path) -> Path:
        return folder / f"{self.name}.onnx"

    def fetch(self, folder: Path) -> Path:
        if self.download and not self.path(folder).exists():
            folder.mkdir(parents=True, exist_ok=True)
            self.path(folder).write_bytes(Path(hf_hub_download(*self.download)).read_bytes())
        return self.path(folder)

    def flags(self) -> list[str]:
        return [f"--input-shape={name}={size}" for name, size in self.sizes.items()]


MODELS = {
    model.name: model
    for model in [
        Model("minilm", TEXT, ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")),
        Model("minilm_quantized", TEXT, ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")),
        Model("minilm_fused", TEXT, values={"attention_mask": [1]}),
        Model(
            "piper",
            {"batch_size": 1, "phonemes": 32},
            ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
            {"input_lengths": [32], "scales": [0, 1, 0]},
        ),
        Model(
            "kokoro",
            {"sequence_length": 8},
            ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
            {"speed": [50]},
        ),
        Model("resnet18", {"batch": 1}, has_tflite=True),
        Model("resnet18_qdq", {"batch": 1}),
        Model("vit", {"batch": 1}, has_tflite=True),
        Model("whisper_encoder", {"batch": 1}, has_tflite=True),
        Model("whisper_decoder", {"batch": 1, "tokens": 8}),
        Model("gpt2_cache", {"batch": 1, "tokens": 1, "past": 31, "total": 32}),
        Model("smollm2_cache", {"batch": 1, "tokens": 1, "past": 31, "total": 32}),
    ]
}
