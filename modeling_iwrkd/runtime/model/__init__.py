"""The two `PreTrainedModel`s and the pipeline."""
