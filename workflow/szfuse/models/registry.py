"""Every kind of model: its class under `szfuse.models`, and its settings under `szfuse.config`."""

from szfuse.config.jobs import Recipe
from szfuse.config.lookup import lookup
from szfuse.config.model import ModelSettings

MODELS = {
    "auto": ("auto.model:Auto", "auto:AutoSettings"),
    "band_power": ("logistic:Logistic", "eeg_models:BandPowerSettings"),
    "riemann": ("riemann:Riemann", "eeg_models:RiemannSettings"),
    "vit_spectrogram": ("vit:VitModel", "eeg_networks:VitSpectrogramSettings"),
    "vit_scalogram": ("vit:VitModel", "eeg_networks:VitScalogramSettings"),
    "vit_concat": ("vit:VitModel", "eeg_networks:VitConcatSettings"),
    "fusion_vit": ("vit:VitModel", "eeg_networks:FusionVitSettings"),
    "cnn": ("cnn_transformer:CnnTransformerModel", "eeg_networks:CnnSettings"),
    "transformer": ("cnn_transformer:CnnTransformerModel", "eeg_networks:TransformerSettings"),
    "cnn_transformer": ("cnn_transformer:CnnTransformerModel", "eeg_networks:CnnTransformerSettings"),
    "densenet": ("densenet:DenseNetModel", "eeg_networks:DenseNetSettings"),
    "acoustic": ("acoustic:Acoustic", "speech_models:AcousticSettings"),
    "resnet18": ("resnet:ResNetModel", "speech_models:ResNetSettings"),
    "resnet18_ase": ("resnet:ResNetModel", "speech_models:ResNetAseSettings"),
    "resnet18_mfcc": ("resnet:ResNetModel", "speech_models:ResNetMfccSettings"),
    "resnet18_ase_mfcc": ("resnet:ResNetModel", "speech_models:ResNetAseMfccSettings"),
    "logistic": ("logistic:Logistic", "table_models:LogisticSettings"),
    "svm": ("svm:Svm", "table_models:SvmSettings"),
    "knn": ("knn:Knn", "table_models:KnnSettings"),
    "random_forest": ("random_forest:RandomForest", "table_models:RandomForestSettings"),
    "gradient_boosting": ("gradient_boosting:GradientBoosting", "table_models:GradientBoostingSettings"),
    "mlp": ("mlp:Mlp", "table_models:MlpSettings"),
    "msrnn": ("msrnn:MsRnnModel", "table_models:MsRnnSettings"),
    "relapse_fusion": ("relapse_fusion:RelapseFusionModel", "relapse_models:RelapseFusionSettings"),
    "rule_table": ("rule_table:RuleTable", "rule_table:RuleTableSettings"),
}  # fmt: skip
TASK_FUSION = "szfuse.models.task_fusion:TaskFusion"


def model_reference(kind: str) -> str:
    return f"szfuse.models.{MODELS[kind][0]}"


def settings_class(kind: str) -> type[ModelSettings]:
    return lookup(f"szfuse.config.{MODELS[kind][1]}")


def references(recipe: Recipe) -> list[str]:
    """The code that a recipe's model runs, which its key must cover."""
    return [model_reference(recipe.kind), *([TASK_FUSION] if recipe.tasks else [])]
