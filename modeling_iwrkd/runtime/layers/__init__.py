"""The encoder's wrapper, LoRA, the BiLSTM and the biaffine scorer."""
