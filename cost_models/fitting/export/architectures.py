"""Networks that AI Hub timed and no library here defines, written from their papers.

Only shapes matter, so the weights stay random. The export checks each one's number of parameters.
"""

from collections.abc import Callable, Sequence

import timm
import torch
import torchvision
from torch import Tensor, nn
from torch.nn import functional


class Network(nn.Module):  # type: ignore[misc]
    """A function of tensors, and the layers that it calls."""

    def __init__(self, function: Callable[..., object], *layers: nn.Module) -> None:
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, *inputs: Tensor) -> object:
        return self.function(*inputs)


def conv(inputs: int, outputs: int, side: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    return nn.Conv2d(inputs, outputs, side, stride, dilation * (side // 2), dilation)


def conv_relu(
    inputs: int, outputs: int, side: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Module:
    return nn.Sequential(conv(inputs, outputs, side, stride, dilation), nn.ReLU())


def residual(*layers: nn.Module, scale: float = 1) -> nn.Module:
    body = nn.Sequential(*layers)
    return Network(lambda x: x + (body(x) if scale == 1 else scale * body(x)), body)


def prelu() -> nn.Module:
    """The converter turns a real one into five ops, and AI Hub's graphs have one."""
    return nn.LeakyReLU()


def conv_silu(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(conv(inputs, outputs, side, stride), nn.SiLU())


def resized(x: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(x, like.shape[2:], mode="bilinear")


def esrgan() -> nn.Module:
    """Wang et al., 2018: 23 residual-in-residual dense blocks."""

    def dense_block() -> nn.Module:
        growing, last = [conv(64 + 32 * index, 32) for index in range(4)], conv(192, 64)

        def run(x: Tensor) -> Tensor:
            features = [x]
            for layer in growing:
                features.append(functional.leaky_relu(layer(torch.cat(features, 1)), 0.2))
            return x + 0.2 * last(torch.cat(features, 1))

        return Network(run, *growing, last)

    blocks = [residual(*(dense_block() for _ in range(3)), scale=0.2) for _ in range(23)]
    layers = [conv(3, 64), residual(*blocks, conv(64, 64))]
    for _ in range(2):
        layers += [nn.Upsample(scale_factor=2), conv(64, 64), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, conv(64, 64), nn.LeakyReLU(0.2), conv(64, 3))


def lama_dilated() -> nn.Module:
    """Suvorov et al., 2021: the variant with dilated convolutions in place of Fourier ones."""
    layers = [conv_relu(4, 64, 7), *(conv_relu(64 << n, 128 << n, 3, 2) for n in range(3))]
    layers += [residual(conv_relu(512, 512, dilation=2), conv(512, 512)) for _ in range(9)]
    for channels in (512, 256, 128):
        # The converter refuses the paper's padding, so each result is one pixel larger.
        layers += [nn.ConvTranspose2d(channels, channels // 2, 3, 2), nn.ReLU()]
    return nn.Sequential(*layers, conv(64, 3, 7), nn.Sigmoid())


def craft() -> nn.Module:
    """Baek et al., 2019: a text detector, a U-Net on VGG-16."""
    vgg = torchvision.models.vgg16_bn().features
    stages = [vgg[first:last] for first, last in [(0, 12), (12, 19), (19, 29), (29, 39)]]
    top = nn.Sequential(nn.MaxPool2d(3, 1, 1), conv(512, 1024, dilation=6), conv(1024, 1024, 1))
    merges = [
        nn.Sequential(conv_relu(inputs, middle, 1), conv_relu(middle, middle // 2))
        for inputs, middle in [(1536, 512), (768, 256), (384, 128), (192, 64)]
    ]
    head = nn.Sequential(conv_relu(32, 32), conv_relu(32, 32), conv_relu(32, 16))
    head.extend([conv_relu(16, 16, 1), conv(16, 2, 1)])

    def run(x: Tensor) -> Tensor:
        skips = [x := stage(x) for stage in stages]
        x = top(x)
        for merge, skip in zip(merges, reversed(skips), strict=True):
            x = merge(
                torch.cat([x if x.shape[2:] == skip.shape[2:] else resized(x, skip), skip], 1)
            )
        return head(x)

    return Network(run, *stages, top, *merges, head)


def midas_small() -> nn.Module:
    """Ranftl et al., 2020, version 2.1: a decoder on EfficientNet-Lite3."""
    encoder = timm.create_model(
        "tf_efficientnet_lite3", features_only=True, out_indices=range(1, 5)
    )
    widths = (64, 128, 256, 512)
    laterals = [conv(*pair) for pair in zip((32, 48, 136, 384), widths, strict=True)]

    def unit(width: int) -> nn.Module:
        return residual(nn.ReLU(), conv_relu(width, width), conv(width, width))

    double = nn.Upsample(scale_factor=2, mode="bilinear")
    skips = [unit(width) for width in widths]
    ups = [nn.Sequential(unit(own), double, conv(own, max(64, own // 2), 1)) for own in widths]
    head = nn.Sequential(conv(64, 32), double, conv_relu(32, 32), conv_relu(32, 1, 1))

    def run(image: Tensor) -> Tensor:
        features = [layer(x) for layer, x in zip(laterals, encoder(image), strict=True)]
        x = ups[3](features[3])
        for level in (2, 1, 0):
            x = ups[level](x + skips[level](features[level]))
        return head(x)

    return Network(run, encoder, *laterals, *skips[:3], *ups, head)


def hrnet(variant: str, outputs: int, joins_branches: bool) -> nn.Module:
    """Wang et al., 2019: heat maps from the widest branch, or from all branches joined."""
    body = timm.create_model(
        variant, features_only=True, feature_location="", out_indices=range(1, 5)
    )
    channels = body.feature_info.channels()[0] * (15 if joins_branches else 1)
    head = nn.Sequential(*[conv_relu(channels, channels, 1)] * joins_branches)
    head.append(conv(channels, outputs, 1))

    def run(image: Tensor) -> Tensor:
        first, *others = body(image)
        if joins_branches:
            first = torch.cat([first, *(resized(x, first) for x in others)], 1)
        return head(first)

    return Network(run, body, head)


def deeplab_v3_plus(backbone: nn.Module, low: int, high: int) -> nn.Module:
    """Chen et al., 2018. `backbone` returns features of `low` and of `high` channels."""
    pyramid = [conv_relu(high, 256, 1), *(conv_relu(high, 256, dilation=n) for n in (6, 12, 18))]
    pooled = nn.Sequential(nn.AdaptiveAvgPool2d(1), conv_relu(high, 256, 1))
    project, lateral = conv_relu(1280, 256, 1), conv_relu(low, 48, 1)
    head = nn.Sequential(conv_relu(304, 256), conv_relu(256, 256), conv(256, 21, 1))

    def run(image: Tensor) -> Tensor:
        early, x = backbone(image)
        x = project(torch.cat([*(layer(x) for layer in pyramid), resized(pooled(x), x)], 1))
        return resized(head(torch.cat([resized(x, early), lateral(early)], 1)), image).argmax(1)

    return Network(run, backbone, *pyramid, pooled, project, lateral, head)


def ir_se_100() -> nn.Module:
    """Deng et al., 2019: ArcFace's ResNet-100, with squeeze-and-excite blocks."""

    def block(inputs: int, width: int, stride: int) -> nn.Module:
        body = nn.Sequential(nn.BatchNorm2d(inputs), conv(inputs, width), prelu())
        body.extend(
            [conv(width, width, 3, stride), torchvision.ops.SqueezeExcitation(width, width // 16)]
        )
        shortcut = conv(inputs, width, 1, stride) if stride > 1 else nn.Identity()
        return Network(lambda x: body(x) + shortcut(x), body, shortcut)

    layers, inputs = [conv(3, 64), prelu()], 64
    for width, count in [(64, 3), (128, 13), (256, 30), (512, 3)]:
        layers += [block(inputs, width, 2), *(block(width, width, 1) for _ in range(count - 1))]
        inputs = width
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(512 * 7 * 7, 512))


def yolo_body(
    widths: Sequence[int], depths: Sequence[int], stage: Callable[[int, int, int, bool], nn.Module]
) -> nn.Module:
    """From the stem's result to the features of strides 8, 16 and 32, as in YOLOv5 and v8."""
    backbone = [
        nn.Sequential(conv_silu(inputs, outputs, 3, 2), stage(outputs, outputs, depth, True))
        for inputs, outputs, depth in zip(widths, widths[1:], depths, strict=False)
    ]
    last = widths[-1]
    narrow, widen, pool = (
        conv_silu(last, last // 2, 1),
        conv_silu(2 * last, last, 1),
        nn.MaxPool2d(5, 1, 2),
    )

    def run(x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        _, p3, p4, x = [x := layer(x) for layer in backbone]
        x = narrow(x)
        return p3, p4, widen(torch.cat([x, *[x := pool(x) for _ in range(3)]], 1))

    return Network(run, *backbone, narrow, widen)


def yolo_v8_segmentation(widths: Sequence[int], depths: Sequence[int]) -> nn.Module:
    """FastSAM's network, with one class. Boxes are left as distributions."""

    def stage(inputs: int, outputs: int, depth: int, has_shortcut: bool = False) -> nn.Module:
        half, chain = outputs // 2, residual if has_shortcut else nn.Sequential
        first, last = conv_silu(inputs, outputs, 1), conv_silu((2 + depth) * half, outputs, 1)
        blocks = [chain(conv_silu(half, half), conv_silu(half, half)) for _ in range(depth)]

        def run(x: Tensor) -> Tensor:
            parts = list(first(x).chunk(2, 1))
            for block in blocks:
                parts.append(block(parts[-1]))
            return last(torch.cat(parts, 1))

        return Network(run, first, *blocks, last)

    def head(inputs: int, width: int, outputs: int) -> nn.Module:
        return nn.Sequential(
            conv_silu(inputs, width), conv_silu(width, width), conv(width, outputs, 1)
        )

    c3, c4, c5 = widths[2:]
    body = nn.Sequential(conv_silu(3, widths[0], 3, 2), yolo_body(widths, depths, stage))
    neck = [
        stage(*own, depths[0])
        for own in [(c5 + c4, c4), (c4 + c3, c3), (c3 + c4, c4), (c4 + c5, c5)]
    ]
    downs, double = [conv_silu(own, own, 3, 2) for own in (c3, c4)], nn.Upsample(scale_factor=2)
    sizes = [(max(64, c3 // 4), 64), (c3, 1), (max(32, c3 // 4), 32)]
    heads = [nn.ModuleList(head(own, *size) for own in (c3, c4, c5)) for size in sizes]
    masks = nn.Sequential(
        conv_silu(c3, c3), nn.ConvTranspose2d(c3, c3, 2, 2), conv_silu(c3, c3), conv_silu(c3, 32, 1)
    )

    def run(image: Tensor) -> tuple[Tensor, ...]:
        p3, p4, p5 = body(image)
        p4 = neck[0](torch.cat([double(p5), p4], 1))
        p3 = neck[1](torch.cat([double(p4), p3], 1))
        p4 = neck[2](torch.cat([downs[0](p3), p4], 1))
        p5 = neck[3](torch.cat([downs[1](p4), p5], 1))
        return masks(p3), *(
            torch.cat([layer(x).flatten(2) for layer, x in zip(own, (p3, p4, p5), strict=True)], 2)
            for own in heads
        )

    return Network(run, body, *neck, *downs, *heads, masks)


def yolo_v5_medium() -> nn.Module:
    """Gives each of the 25,200 candidates a box, a score and a class."""

    def stage(inputs: int, outputs: int, depth: int = 2, has_shortcut: bool = False) -> nn.Module:
        half, chain = outputs // 2, residual if has_shortcut else nn.Sequential
        blocks = (chain(conv_silu(half, half, 1), conv_silu(half, half)) for _ in range(depth))
        deep, shallow = (
            nn.Sequential(conv_silu(inputs, half, 1), *blocks),
            conv_silu(inputs, half, 1),
        )
        last = conv_silu(outputs, outputs, 1)
        return Network(lambda x: last(torch.cat([deep(x), shallow(x)], 1)), deep, shallow, last)

    stem = nn.Sequential(nn.Conv2d(3, 48, 6, 2, 2), nn.SiLU())
    body = nn.Sequential(stem, yolo_body((48, 96, 192, 384, 768), (2, 4, 6, 2), stage))
    narrows = [conv_silu(768, 384, 1), conv_silu(384, 192, 1)]
    neck = [stage(768, 384), stage(384, 192), stage(384, 384), stage(768, 768)]
    downs, double = [conv_silu(own, own, 3, 2) for own in (192, 384)], nn.Upsample(scale_factor=2)
    heads = [conv(own, 3 * 85, 1) for own in (192, 384, 768)]

    def run(image: Tensor) -> tuple[Tensor, ...]:
        p3, p4, p5 = body(image)
        p5 = narrows[0](p5)
        p4 = narrows[1](neck[0](torch.cat([double(p5), p4], 1)))
        p3 = neck[1](torch.cat([double(p4), p3], 1))
        p4 = neck[2](torch.cat([downs[0](p3), p4], 1))
        p5 = neck[3](torch.cat([downs[1](p4), p5], 1))
        maps = (layer(x).permute(0, 2, 3, 1) for layer, x in zip(heads, (p3, p4, p5), strict=True))
        rows = torch.cat([own.sigmoid().reshape(1, -1, 85) for own in maps], 1)
        return rows[..., :4], rows[..., 4] * rows[..., 5:].amax(2), rows[..., 5:].argmax(2)

    return Network(run, body, *narrows, *neck, *downs, *heads)


def compact_esrgan() -> nn.Module:
    """Real-ESRGAN's small network, which corrects an image enlarged by repeating its pixels."""
    body = nn.Sequential(conv(3, 64), prelu())
    for _ in range(32):
        body.extend([conv(64, 64), prelu()])
    body.extend([conv(64, 48), nn.PixelShuffle(4)])
    return Network(lambda x: body(x) + functional.interpolate(x, scale_factor=4), body)


def aot_gan() -> nn.Module:
    """Zeng et al., 2021: gated blocks of four dilations."""

    def block() -> nn.Module:
        branches = [conv_relu(256, 64, dilation=rate) for rate in (1, 2, 4, 8)]
        fuse, gate = (
            conv(256, 256),
            nn.Sequential(conv(256, 256), nn.InstanceNorm2d(256), nn.Sigmoid()),
        )

        def run(x: Tensor) -> Tensor:
            share = gate(x)
            return x * (1 - share) + share * fuse(torch.cat([own(x) for own in branches], 1))

        return Network(run, *branches, fuse, gate)

    layers = [conv_relu(4, 64, 7)]
    for channels in (64, 128):
        layers += [nn.Conv2d(channels, 2 * channels, 4, 2, 1), nn.ReLU()]
    layers += [block() for _ in range(8)]
    for channels in (256, 128):
        layers += [nn.Upsample(scale_factor=2, mode="bilinear"), conv_relu(channels, channels // 2)]
    return nn.Sequential(*layers, conv(64, 3), nn.Tanh())


def deep_box() -> nn.Module:
    """Mousavian et al., 2017: a box's angle, confidence and size, from VGG-19."""
    features = nn.Sequential(torchvision.models.vgg19_bn().features, nn.Flatten())
    heads = [
        torchvision.ops.MLP(512 * 7 * 7, [width, width, outputs])
        for width, outputs in [(256, 4), (256, 2), (512, 3)]
    ]

    def run(image: Tensor) -> tuple[Tensor, ...]:
        x = features(image)
        return tuple(head(x) for head in heads)

    return Network(run, features, *heads)


def bisenet() -> nn.Module:
    """Yu et al., 2018, on ResNet-18, with 12 classes."""

    def attention(channels: int, *hidden: nn.Module) -> nn.Module:
        scale = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), *hidden, conv(channels, channels, 1), nn.Sigmoid()
        )
        return Network(lambda x: x * scale(x), scale)

    spatial = nn.Sequential(*(conv_relu(*own, 3, 2) for own in [(3, 64), (64, 128), (128, 256)]))
    context = timm.create_model("resnet18", features_only=True, out_indices=(3, 4))
    refine = [attention(256), attention(512)]
    head = nn.Sequential(conv_relu(1024, 12), residual(attention(12, conv_relu(12, 12, 1))))
    head.extend([nn.Upsample(scale_factor=8, mode="bilinear"), conv(12, 12, 1)])

    def run(image: Tensor) -> Tensor:
        detail, (middle, deep) = spatial(image), context(image)
        coarse = [refine[0](middle), refine[1](deep) * deep.mean((2, 3), keepdim=True)]
        return head(torch.cat([detail, *(resized(x, detail) for x in coarse)], 1))

    return Network(run, spatial, context, *refine, head)
