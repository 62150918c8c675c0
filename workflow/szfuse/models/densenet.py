"""`densenet`."""

from torch import nn

from szfuse.config.eeg_networks import DenseNetSettings
from szfuse.models.eeg_network import EegNetworkModel
from szfuse.networks.densenet import DenseNet
from szfuse.networks.fronts import make_front


class DenseNetModel(EegNetworkModel[DenseNetSettings]):
    def build(self, pretrained: bool) -> nn.Module:
        return DenseNet(self.settings.encoder, make_front(self.settings.encoder, *self.signal))
