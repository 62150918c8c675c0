"""`cnn`, `transformer` and `cnn_transformer`."""

from torch import nn

from szfuse.config.eeg_networks import CnnTransformerSettings
from szfuse.models.eeg_network import EegNetworkModel
from szfuse.networks.cnn_transformer import CnnTransformer, CnnTransformerEncoder, OneVector


class CnnTransformerModel(EegNetworkModel[CnnTransformerSettings]):
    def build(self, pretrained: bool) -> nn.Module:
        if self.settings.one_vector:
            return OneVector(self.settings.encoder, self.signal[0])
        return CnnTransformer(CnnTransformerEncoder(self.settings.encoder, *self.signal))
