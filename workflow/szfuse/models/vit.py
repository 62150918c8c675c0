"""`vit_spectrogram`, `vit_scalogram`, `vit_concat` and `fusion_vit`."""

from torch import nn

from szfuse.config.eeg_networks import VitSettings
from szfuse.models.eeg_network import EegNetworkModel
from szfuse.networks.pretrained import timm_network
from szfuse.networks.vit import Vit


class VitModel(EegNetworkModel[VitSettings]):
    @property
    def steps(self) -> tuple[str, ...]:
        return tuple(sorted(self.settings.images, reverse=True))

    def build(self, pretrained: bool) -> nn.Module:
        settings, start = self.settings, None
        shapes = {step: self.spec["shapes"][step] for step in self.steps}
        if settings.pretrained:
            planes = shapes[self.steps[0]][0]
            start = timm_network(
                settings.pretrained,
                pretrained,
                settings.weights_file,
                in_chans=planes,
                num_classes=0,
            )
        return Vit(settings.encoder, shapes, settings.CROSS_ATTENTION, start)
