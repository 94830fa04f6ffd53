"""Trains and runs Stanza in its default shape, from raw text to every column, in an environment of its own.

Its word vectors and character models have their default sizes and random values, which cost the same time.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import stanza

HAS_THREADS = True

_VECTORS, _VECTOR_SIZE = 250_000, 100


def train(folder: Path) -> None:
    """Long enough for sentences, words and trees to have ordinary lengths."""
    from stanza.models import lemmatizer, parser, tagger, tokenizer
    from stanza.utils.datasets import prepare_tokenizer_data

    def options(name: str, **values: object) -> list[str]:
        values |= {"shorthand": "en_ewt", "save_dir": folder, "save_name": f"{name}.pt"}
        return [f"--{key}={value}" for key, value in values.items()]

    _random_inputs(folder)
    for split in ("train", "dev"):
        text, trees, labels, mwt = (str(folder / f"{split}.{kind}") for kind in ("txt", "conllu", "labels", "json"))
        prepare_tokenizer_data.main([text, trees, "-o", labels, "-m", mwt])
        # It runs without its expander of multiword tokens, so their ends become those of plain tokens and sentences.
        Path(labels).write_text(Path(labels).read_text().translate(str.maketrans("34", "12")))
    texts = {"txt_file": "train.txt", "label_file": "train.labels", "dev_txt_file": "dev.txt"}
    texts |= {"dev_label_file": "dev.labels", "mwt_json_file": "train.json"}
    paths = {key: folder / name for key, name in texts.items()}
    tokenizer.main(
        ["--no_use_mwt", *options("tokenize", steps=400, eval_steps=1000, max_seqlen=300, lang="en", **paths)]
    )
    data: dict[str, object] = {"train_file": folder / "train.conllu", "eval_file": folder / "dev.conllu"}
    data["output_file"] = folder / "out"
    lemmatizer.main(options("lemma", num_epoch=1, lr=3e-3, **data))
    data |= {f"charlm_{side}_file": folder / f"{side}.pt" for side in ("forward", "backward")}
    data |= {"wordvec_pretrain_file": folder / "vectors.pt", "lang": "en", "charlm_shorthand": "en_random"}
    data |= {"optim": "adam", "lr": 0.003, "max_steps": 40, "eval_interval": 40, "dropout": 0.1, "word_dropout": 0.1}
    tagger.main(["--charlm", "--no_second_optim", *options("pos", batch_size=12, **data)])
    parser.main(["--charlm", "--no_second_optim", "--no_checkpoint", *options("depparse", batch_size=200, **data)])


def _random_inputs(folder: Path) -> None:
    import torch
    from stanza.models import charlm
    from stanza.models.common.char_model import CharacterLanguageModel, build_charlm_vocab
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab

    sizes, characters = charlm.parse_args([]), {"char": build_charlm_vocab(str(folder / "train.txt"))}
    for side in ("forward", "backward"):
        model = CharacterLanguageModel(sizes, characters, is_forward_lm=side == "forward")
        model.save(str(folder / f"{side}.pt"))
    words = list(dict.fromkeys((folder / "train.txt").read_text("utf-8").lower().split()))
    vocabulary = PretrainedWordVocab([*words, *(f"w{n}" for n in range(_VECTORS - len(words)))], lower=True)
    Pretrain(vocab=vocabulary, emb=torch.randn(len(vocabulary), _VECTOR_SIZE) / 4).save(str(folder / "vectors.pt"))


def load(folder: Path) -> Callable[[str], str]:
    steps = ("tokenize", "pos", "lemma", "depparse")
    paths = {f"{step}_model_path": f"{step}.pt" for step in steps}
    for step in ("pos", "depparse"):
        paths |= {f"{step}_{side}_charlm_path": f"{side}.pt" for side in ("forward", "backward")}
        paths[f"{step}_pretrain_path"] = "vectors.pt"
    (folder / "resources.json").write_text("{}")  # Stanza wants an index of its downloadable models
    pipeline = stanza.Pipeline(
        "en",
        processors=",".join(steps),
        package=None,
        download_method=None,
        resources_filepath=str(folder / "resources.json"),
        allow_unknown_language=True,
        verbose=False,
        **{key: str(folder / name) for key, name in paths.items()},
    )
    return lambda text: f"{pipeline(text):C}\n\n"
