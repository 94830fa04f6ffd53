"""Makes our classes known to transformers, so that a checkpoint loads without `trust_remote_code`."""

from __future__ import annotations

from collections.abc import Sequence

from transformers import AutoConfig, AutoModel, Pipeline, PreTrainedModel
from transformers.pipelines import PIPELINE_REGISTRY


def register(models: Sequence[type[PreTrainedModel]], pipeline: type[Pipeline]) -> None:
    """A checkpoint's own copy of this code registers nothing, or it would also serve every other checkpoint."""
    if __name__.partition(".")[0] == "modeling_iwrkd":
        for model in models:
            if model.config_class is not None:
                AutoConfig.register(model.config_class.model_type, model.config_class, exist_ok=True)
                AutoModel.register(model.config_class, model, exist_ok=True)
        PIPELINE_REGISTRY.register_pipeline("dependency-parsing", pipeline, pt_model=AutoModel, type="text")
