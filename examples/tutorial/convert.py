"""Converts a model from Hugging Face into encoder.tflite. See docs/tutorial.md."""

import litert_torch
import torch
import transformers

encoder = transformers.AutoModel.from_pretrained("openai/whisper-tiny").encoder.eval()
spectrogram = torch.zeros(1, 80, 3000)
litert_torch.convert(encoder, (spectrogram,)).export("encoder.tflite")
