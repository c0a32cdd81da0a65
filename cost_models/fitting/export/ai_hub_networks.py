"""Networks that AI Hub timed, and whose graphs are not among the published latencies."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import timm
import torchvision
import transformers
from torch import Tensor, nn

import architectures
from architectures import Network


class Entry(NamedTuple):
    """Sizes are those of the model's info.yaml in qualcomm/ai-hub-models."""

    # The model and component in AI Hub's table.
    model: str
    component: str
    family: str
    build: Callable[[], nn.Module]
    # An image's height, width and channels, or the number of tokens.
    input_shape: tuple[int, ...]
    # None where AI Hub's count is missing, or is that of another network.
    million_parameters: float | None
    has_int8: bool = False


def classifier(model: str, component: str, name: str, size: float | None, has_int8: bool) -> Entry:
    build = partial(torchvision.models.get_model, name)
    return Entry(model, component, "cnn", build, (224, 224, 3), size, has_int8)


def logits_of(model: Any) -> nn.Module:
    return Network(lambda x: model(x).logits, model)


def detr(kind: str, depth: int, **options: int) -> nn.Module:
    stages = transformers.ResNetConfig(
        depths=[3, 4, {50: 6, 101: 23}[depth], 3], out_features=["stage4"]
    )
    config = transformers.AutoConfig.for_model(
        kind, backbone_config=stages, num_labels=91, **options
    )
    model = transformers.AutoModelForObjectDetection.from_config(config)
    return Network(lambda image: model(image).to_tuple()[:2], model)


def distilbert() -> nn.Module:
    model = transformers.DistilBertForMaskedLM(transformers.DistilBertConfig())
    return Network(lambda tokens: model(tokens).logits[:, 1], model)


def electra() -> nn.Module:
    sizes = {"hidden_size": 768, "num_attention_heads": 12, "intermediate_size": 3072}
    config = transformers.ElectraConfig(embedding_size=768, **sizes)
    return logits_of(transformers.ElectraForPreTraining(config))


def with_cross_attention(encoder: Any, width: int, decoder_width: int) -> nn.Module:
    """The encoder also makes the keys and values of a decoder's 6 layers, in 8 heads."""
    layers = [nn.Linear(width, decoder_width) for _ in range(12)]

    def run(x: Tensor) -> tuple[Tensor, ...]:
        states = encoder(x)
        return tuple(layer(states).unflatten(2, (8, -1)).transpose(1, 2) for layer in layers)

    return Network(run, encoder, *layers)


def trocr_encoder() -> nn.Module:
    model = timm.create_model("deit_small_distilled_patch16_224", img_size=384, num_classes=0)
    return with_cross_attention(Network(model.forward_features, model), 384, 256)


def opus_encoder() -> nn.Module:
    sizes = {"encoder_layers": 6, "encoder_attention_heads": 8, "encoder_ffn_dim": 2048}
    config = transformers.MarianConfig(d_model=512, activation_function="swish", **sizes)
    model = transformers.MarianModel(config).encoder
    return with_cross_attention(Network(lambda x: model(x).last_hidden_state, model), 512, 512)


def nomic() -> nn.Module:
    model = transformers.NomicBertModel(transformers.NomicBertConfig())
    return Network(lambda tokens: model(tokens).last_hidden_state.mean(1), model)


def deeplab_mobilenet() -> nn.Module:
    backbone = timm.create_model(
        "mobilenetv2_100", features_only=True, out_indices=(1, 4), output_stride=16
    )
    return architectures.deeplab_v3_plus(backbone, 24, 320)


FITTED = [
    classifier("convnext_base", "ConvNext-Base", "convnext_base", 88.6, False),
    classifier("convnext_tiny", "ConvNext-Tiny", "convnext_tiny", 28.6, False),
    classifier("densenet121", "DenseNet-121", "densenet121", 7.99, True),
    classifier("mobilenet_v3_large", "MobileNet-v3-Large", "mobilenet_v3_large", 5.47, True),
    classifier("mobilenet_v3_small", "MobileNet-v3-Small", "mobilenet_v3_small", 2.54, False),
    classifier("regnet", "RegNet", "regnet_x_3_2gf", 15.3, True),
    classifier("regnet_y_800mf", "RegNet-Y-800MF", "regnet_y_800mf", None, True),
    classifier("resnet101", "ResNet101", "resnet101", 44.5, True),
    classifier("resnext50", "ResNeXt50", "resnext50_32x4d", 25.0, True),
    classifier("resnext101", "ResNeXt101", "resnext101_32x8d", 88.7, True),
    classifier("squeezenet1_1", "SqueezeNet-1.1", "squeezenet1_1", 1.24, True),
    # The quantizer fails on this one.
    classifier("wideresnet50", "WideResNet50", "wide_resnet50_2", 68.9, False),
    Entry("cavaface", "CavaFace", "face", architectures.ir_se_100, (112, 112, 3), 65.5),
    Entry(
        "hrnet_pose",
        "HRNetPose",
        "pose",
        partial(architectures.hrnet, "hrnet_w32", 17, False),
        (256, 192, 3),
        28.5,
        True,
    ),
    Entry(
        "hrnet_face",
        "HRNetFace",
        "pose",
        partial(architectures.hrnet, "hrnet_w18", 29, True),
        (256, 256, 3),
        9.68,
        True,
    ),
    Entry(
        "midas", "Midas-V2", "segmentation", architectures.midas_small, (256, 256, 3), 16.6, True
    ),
    Entry(
        "deeplabv3_plus_mobilenet",
        "DeepLabV3-Plus-MobileNet",
        "segmentation",
        deeplab_mobilenet,
        (513, 513, 3),
        5.8,
        True,
    ),
    Entry(
        "fastsam_s",
        "FastSam-S",
        "segmentation",
        partial(architectures.yolo_v8_segmentation, (32, 64, 128, 256, 512), (1, 2, 2, 1)),
        (640, 640, 3),
        11.8,
    ),
    Entry(
        "fastsam_x",
        "FastSam-X",
        "segmentation",
        partial(architectures.yolo_v8_segmentation, (80, 160, 320, 640, 640), (3, 6, 6, 3)),
        (640, 640, 3),
        72.2,
    ),
    Entry(
        "easyocr", "EasyOCRDetector", "detection", architectures.craft, (608, 800, 3), 20.8, True
    ),
    Entry(
        "detr_resnet50",
        "DETR-ResNet50",
        "detection",
        partial(detr, "detr", 50),
        (480, 480, 3),
        41.4,
    ),
    Entry(
        "detr_resnet101",
        "DETR-ResNet101",
        "detection",
        partial(detr, "detr", 101),
        (480, 480, 3),
        60.3,
    ),
    Entry(
        "conditional_detr_resnet50",
        "Conditional-DETR-ResNet50",
        "detection",
        partial(detr, "conditional_detr", 50),
        (480, 480, 3),
        43.6,
    ),
    Entry(
        "real_esrgan_x4plus",
        "Real-ESRGAN-x4plus",
        "super-resolution",
        architectures.esrgan,
        (128, 128, 3),
        16.7,
    ),
    Entry(
        "lama_dilated",
        "LaMa-Dilated",
        "inpainting",
        architectures.lama_dilated,
        (512, 512, 4),
        45.6,
    ),
    Entry(
        "distil_bert_base_uncased_hf",
        "Distil-Bert-Base-Uncased-Hf",
        "text",
        distilbert,
        (384,),
        None,
    ),
    Entry(
        "electra_bert_base_discrim_google",
        "Electra-Bert-Base-Discrim-Google",
        "text",
        electra,
        (384,),
        109,
    ),
    Entry("opus_mt_en_es", "OpusMTEncoder", "text", opus_encoder, (256,), None),
    Entry("trocr", "TrOCREncoder", "vit", trocr_encoder, (384, 384, 3), 23.0),
]

# No fit sees these, and the cost model was settled before their first prediction. Keep it so: they
# give the only error that no choice has flattered.
HELD_BACK = [
    Entry("aotgan", "AOT-GAN", "inpainting", architectures.aot_gan, (512, 512, 4), 15.2),
    Entry("bisenet", "BiseNet", "segmentation", architectures.bisenet, (720, 960, 3), 12.0, True),
    Entry("deepbox", "VGG3DDetection", "detection", architectures.deep_box, (224, 224, 3), 46.1),
    Entry("nomic_embed_text", "Nomic-Embed-Text", "text", nomic, (128,), 137),
    Entry(
        "real_esrgan_general_x4v3",
        "Real-ESRGAN-General-x4v3",
        "super-resolution",
        architectures.compact_esrgan,
        (128, 128, 3),
        1.21,
    ),
    Entry("yolov5", "Yolo-v5", "detection", architectures.yolo_v5_medium, (640, 640, 3), 21.2),
]
