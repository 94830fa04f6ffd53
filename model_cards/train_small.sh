#!/usr/bin/env bash
# Distils iwrkd-small from iwrkd-multi into runs/iwrkd-small. Run it again after an interruption, and it goes on.
# It reads the same files as train_multi.sh, and holds out the same sentences.
set -euo pipefail

# A CPU has time for only part of the data: all of English, the first 8,000 words of a file in another language that the
# small encoder's makers trained it on, and the first 1,500 words of any other file.
encoder_knows=" ar bg ca cs da de el es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nl no pl pt ro \
ru sk sl sq sr sv th tr uk ur vi zh "
data=()
while IFS=$'\t' read -r treebank language split sentences words; do
  file=("$IWRKD_DATA/ud/$treebank"/*-ud-"$split".conllu*)
  name=$(basename "${file[0]}")
  name="${name%%-ud-*}:$split"
  held=$((sentences < 200 ? 0 : sentences > 1000 ? 40 : sentences / 25))
  wanted=1500
  [[ $encoder_knows != *" $language "* ]] || wanted=8000
  [[ $name != en_ewt:train ]] || wanted=$words
  taken=$(((sentences * wanted + words - 1) / words))
  data+=(--train "$name[:$((taken < sentences - held ? taken : sentences - held))]")
  ((held == 0 || wanted == 1500)) || data+=(--dev "$name[$((sentences - held)):]")
done < <(awk -F '\t' -v OFS='\t' '$4 == "ship" { print $1, $2, $3, $7, $8 }' "$IWRKD_DATA/ud/MANIFEST.tsv")

settings=(int8_vectors=true subtypes=false cipher_words=200 size_exponent=0.85 epochs=100 max_steps=5000 save_steps=1000)
python -m modeling_iwrkd train --recipe distilled --profile cpu --resume "${data[@]}" "${settings[@]/#/--set=}" \
  --output runs/iwrkd-small
python model_cards/train_glosses.py runs/iwrkd-small runs/iwrkd-small
