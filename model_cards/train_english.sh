#!/usr/bin/env bash
# Trains iwrkd-en into runs/. Run it again after an interruption, and it goes on.
set -euo pipefail
mkdir -p runs
cd runs

plain=(--set morphology=false --set segmenter=false --set guidelines=false)
train() { iwrkd train --recipe shuffled --profile cpu --resume "${plain[@]}" "$@"; }
english=(--train en_ewt --dev en_ewt)
low_rank=(--set encoder_training=low-rank)
held=("${low_rank[@]}" --set hold_encoder=true --set subtypes=false)

# A parser on the frozen encoder; low-rank updates of the encoder under it; and the parser again, on the new vectors.
train "${english[@]}" --output frozen
train "${english[@]}" "${low_rank[@]}" --set start_from=frozen --set max_steps=300 --set learning_rate=1e-3 \
  --output low-rank
train "${english[@]}" "${held[@]}" --set start_from=low-rank --set epochs=3 --set learning_rate=1.5e-3 \
  --output iwrkd-en
