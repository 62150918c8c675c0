"""The ViT on one time-frequency image, or on two fused by concatenation or cross-attention."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from timm.models.vision_transformer import Block, VisionTransformer
from torch import Tensor, nn

from szfuse.errors import UserError
from szfuse.networks.output import Output
from szfuse.networks.patches import Patches, PretrainedPatches
lazy from szfuse.config.eeg_networks import VitSizes


class PostNormBlock(Block):
    """Eqs. 22 and 23: timm's block, normalised after each residual sum."""

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm1(x + self.attn(x))
        return self.norm2(x + self.mlp(x))


class CrossAttention(nn.Module):
    """Eqs. 12 to 15: one image's patches ask, and the other's answer."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(3))
        self.softmax = nn.Softmax(-1)

    def forward(self, asking: Tensor, answering: Tensor) -> Tensor:
        query, key, value = (
            x.unflatten(2, (self.heads, -1)).transpose(1, 2)
            for x in (self.query(asking), self.key(answering), self.value(answering))
        )
        weights = self.softmax(query * query.shape[-1] ** -0.5 @ key.mT)
        return (weights @ value).transpose(1, 2).flatten(2)


class Fusion(nn.Module):
    """Cross-attention both ways through the same projections, if any; then Eq. 18's projection."""

    def __init__(self, width: int, heads: int | None, residual: bool) -> None:
        super().__init__()
        self.residual = residual
        self.attention = CrossAttention(width, heads) if heads else None
        self.project = nn.Linear(2 * width, width, bias=False)
        if residual:
            self.project.weight.data = torch.eye(width).repeat(1, 2)
            if self.attention:
                nn.init.zeros_(self.attention.value.weight)

    def forward(self, one: Tensor, other: Tensor) -> Tensor:
        tokens = torch.cat([one, other], 2)
        if self.attention:
            refined = torch.cat([self.attention(one, other), self.attention(other, one)], 2)
            tokens = tokens + refined if self.residual else refined
        return self.project(tokens)


class Vit(nn.Module):
    """`shapes` gives each image's planes, rows and columns. `pretrained` is a timm ViT to start from."""

    def __init__(
        self,
        sizes: VitSizes,
        shapes: Mapping[str, Sequence[int]],
        cross_attention: bool,
        pretrained: Any = None,
    ) -> None:
        super().__init__()
        patches: dict[str, nn.Module]
        if pretrained is None:
            width = sizes.width
            patches = {name: Patches(sizes, *shape) for name, shape in shapes.items()}
            self.encoder = nn.Sequential(*(_block(sizes) for _ in range(sizes.layers)))
        elif (
            isinstance(pretrained, VisionTransformer)
            and pretrained.embed_dim % sizes.fusion_heads == 0
        ):
            width = pretrained.embed_dim
            patches = {name: PretrainedPatches(pretrained, *s) for name, s in shapes.items()}
            self.encoder = nn.Sequential(pretrained.norm_pre, *pretrained.blocks, pretrained.norm)
        else:
            raise UserError(
                "`pretrained` must be a plain ViT whose width is a multiple of fusion_heads, "
                "such as vit_tiny_patch16_224.augreg_in21k_ft_in1k."
            )
        self.patches = nn.ModuleDict(patches)
        heads = sizes.fusion_heads if cross_attention else None
        self.fusion = (
            Fusion(width, heads, sizes.residual_fusion) if len(shapes) > 1 else nn.Identity()
        )
        self.head = nn.Linear(width, 1)

    def calibrate(self, batch: dict[str, Tensor]) -> None:
        patches: Any
        for name, patches in self.patches.items():
            patches.standardise.calibrate(batch[name])

    def forward(self, batch: dict[str, Tensor]) -> Output:
        tokens = self.fusion(*(patches(batch[name]) for name, patches in self.patches.items()))
        embedding = self.encoder(tokens).mean(1)
        return Output(self.head(embedding), embedding)


def _block(sizes: VitSizes) -> nn.Module:
    block = (Block if sizes.quiet_start else PostNormBlock)(
        sizes.width,
        sizes.heads,
        mlp_ratio=sizes.feedforward / sizes.width,
        qkv_bias=True,
        proj_drop=sizes.dropout,
    )
    if sizes.quiet_start:
        nn.init.zeros_(block.attn.proj.weight)
        nn.init.zeros_(block.mlp.fc2.weight)
    return block
