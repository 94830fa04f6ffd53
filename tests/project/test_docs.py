import re

import pytest
from support import ROOT

from modeling_iwrkd import IWRKDConfig
from modeling_iwrkd.experiments.positional.setups import GRID
from modeling_iwrkd.runtime.checkpoint.card import model_card
from modeling_iwrkd.training.settings import TABLE, Settings

MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, *sorted(ROOT.glob("research/*.md"))]


def test_the_tables_are_those_of_the_committed_results(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import tables

    texts = [page.read_text(encoding="utf-8") for page in PAGES]
    assert [tables.filled(page) for page in PAGES] == texts
    assert all(f"<!-- table {name} -->" in "".join(texts) for name in (*tables.TABLES, "cpu-table-1-las"))


@pytest.mark.slow
def test_the_committed_report_is_what_the_command_makes(iwrkd, tmp_path):
    results = ROOT / "model_cards" / "results"
    made = iwrkd("report", results, "--output", tmp_path).out
    assert made == (results / "report" / "report.md").read_text(encoding="utf-8")
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in (results / "report").iterdir()}
    page = (ROOT / "research" / "reproduction.md").read_text(encoding="utf-8")
    quoted = re.findall(r"(?s)<!-- table (?!recipes)\S+ -->\n\n(.*?)\n<!-- end -->", page)
    assert quoted and all(table in made for table in quoted)


@pytest.mark.parametrize("name", ["iwrkd-en", "iwrkd-multi", "iwrkd-small"])
def test_a_bundled_models_card_is_that_of_its_checkpoint(name):
    config = IWRKDConfig.from_pretrained(ROOT / "modeling_iwrkd" / "checkpoints" / name)
    assert (ROOT / "model_cards" / f"{name}.md").read_text(encoding="utf-8") == model_card(config, name=name)
    assert all(re.fullmatch(r"CC BY(-SA)? \d\.\d|CC0.*", source["licence"]) for source in config.provenance["sources"])
    learned, scored = (
        {(row["name"], row["split"]) for row in config.provenance[key]} for key in ("sources", "results")
    )
    assert scored and not learned & scored


def test_the_manual_has_at_most_13000_words():
    words = {page.name: len(page.read_text(encoding="utf-8").split()) for page in MANUAL if page.name != "api.md"}
    assert sum(words.values()) <= 13_000, words


def test_every_setting_is_documented():
    keys = set(TABLE["defaults"] | TABLE["profiles"]["cpu"]) - set(IWRKDConfig.__annotations__)
    assert [key for key in keys if f"`{key}`" not in Settings.__doc__] == []
    manual = (ROOT / "research" / "experiments.md").read_text(encoding="utf-8")
    assert [key for key in GRID["defaults"] if f"`{key}`" not in manual] == []
