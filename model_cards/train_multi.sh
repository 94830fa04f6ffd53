#!/usr/bin/env bash
# Trains iwrkd-multi into runs/iwrkd-multi. Run it again after an interruption, and it goes on.
# $IWRKD_DATA/ud has the treebanks, and a MANIFEST.tsv whose column `use` marks those to train on as `ship`.
set -euo pipefail
mkdir -p runs/start

# It starts from the 22-language parser of commit c1c3e61, and keeps that model's LoRA updates of the encoder.
for file in config.json model.safetensors; do
  git show "c1c3e61:modeling_iwrkd/checkpoints/iwrkd-multi/$file" > "runs/start/$file"
done

# A file of 200 sentences or more holds out its last 4%, and at most 40 sentences.
data=()
while IFS=$'\t' read -r treebank split sentences; do
  file=("$IWRKD_DATA/ud/$treebank"/*-ud-"$split".conllu*)
  name=$(basename "${file[0]}")
  name="${name%%-ud-*}:$split"
  held=$((sentences < 200 ? 0 : sentences > 1000 ? 40 : sentences / 25))
  data+=(--train "$name[:$((sentences - held))]")
  ((held == 0)) || data+=(--dev "$name[$((sentences - held)):]")
done < <(awk -F '\t' '$4 == "ship" { print $1 "\t" $3 "\t" $7 }' "$IWRKD_DATA/ud/MANIFEST.tsv")

settings=(
  start_from=runs/start encoder_training=low-rank hold_encoder=true int8_vectors=true
  transliterate=true subtypes=false context_size=192 knows_languages=true cipher_words=3000 segmenter=false
  size_exponent=0.7 reorder_share=0.1 untagged_share=0.7 dropout=0.2 vector_dropout=0.15 word_dropout=0.05
  batch_size=64 learning_rate=2e-3 epochs=100 max_steps=8000 save_steps=500
)
train() { python -m modeling_iwrkd train --recipe shuffled --profile cpu --resume "${data[@]}" "${settings[@]/#/--set=}" "$@"; }
[ -f runs/first/config.json ] || train --output runs/first

settings+=(start_from=runs/first romanised_words=5000 reorder_share=0.15 learning_rate=1e-3 max_steps=2500 save_steps=2500)
train --seed 1 --output runs/iwrkd-multi
python model_cards/train_glosses.py runs/iwrkd-multi runs/iwrkd-multi
