"""Converts a model from Hugging Face into resnet18.tflite. See docs/tutorial.md."""

import litert_torch
import timm
import torch

model = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval()
litert_torch.convert(model, (torch.zeros(1, 3, 224, 224),)).export("resnet18.tflite")
