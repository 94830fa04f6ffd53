"""The 31 languages of the IWR-KD paper, in its order, and the treebanks that stand for them."""

from __future__ import annotations

from typing import NamedTuple

_TREEBANKS = (
    "en_ewt no_bokmaal sv_talbanken fr_gsd pt_bosque da_ddt es_gsd it_isdt ca_ancora hr_set pl_pdb sl_ssj uk_iu bg_btb "
    "cs_cac de_gsd he_htb nl_alpino ru_gsd ro_rrt id_gsd sk_snk lv_lvtb et_edt fi_tdt zh_gsd ar_pud la_proiel ko_kaist "
    "hi_pud ja_gsd"
).split()
_TEXT = {"ar_pud": "ar_padt", "hi_pud": "hi_hdtb"}
"""PUD has test splits only, so these languages' text comes from another treebank."""


class Language(NamedTuple):
    """The split that is scored, and the split that serves as the language's text."""

    test: str
    text: str


LANGUAGES = {name.partition("_")[0]: Language(f"{name}:test", f"{_TEXT.get(name, name)}:dev") for name in _TREEBANKS}
