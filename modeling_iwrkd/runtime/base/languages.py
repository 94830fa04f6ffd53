"""From what a user calls a language to the code that its UD treebanks have."""

from __future__ import annotations

import re
import unicodedata
import warnings
from functools import cache

from .errors import IWRKDError, excerpt

# Loading ISO 639 takes a tenth of a second, which the usual codes need not wait for.
_TREEBANK_CODES = frozenset(
    "ab abq af aii ajp akk aln am ang apu aqz ar arh arr az azz bar be bej bg bn bor br ca ceb ckb ckt cop cs ctn cu "
    "cy da de egy el eme en eo es ess et eu fa fi fo fr frm fro ga gd gl gn got grc gsw gu gwi gya ha he hi hit hr ht "
    "hu hy hyw id is it ja jaa jv ka kfm kk kmr ko koi kpv krl ky la lb lt ltg lv lzh mdf ml mpu mr myu nap naq nds "
    "nhi nl nmf no nyq oc olo or orv ota otk pad pay pcm pl pra ps pt qpm ro ru ruc sa sab sah say scn sd sdh sga si "
    "sjo sk sl sme sms soj sq sr sv ta te th tl tn tpn tr tt ug uk ur urb uz vep vi wbp xav xnr xpg xum yi yo yrk yrl "
    "yue zh zza".split()
)
# UD has one code where ISO 639 has a macrolanguage and its standard variety, and not always the shorter one.
_UD_CODES = dict(
    pair.split(":")
    for pair in "nb:no nn:no cmn:zh ku:kmr fil:tl se:sme kv:kpv arb:ar pes:fa ekk:et lvs:lv als:sq azj:az uzn:uz "
    "ydd:yi ory:or gug:gn swh:sw zsm:ms npi:ne khk:mn mo:ro mol:ro".split()
)
# Names that UD or everyday English has, and that ISO 639 lacks or gives to another language.
_NAMES = dict(
    pair.replace("_", " ").split(":")
    for pair in "abkhaz:ab ancient_greek:grc assyrian:aii bokmal:no bokota:sab brazilian_portuguese:pt cantonese:yue "
    "chintang:ctn chukchi:ckt classical_chinese:lzh farsi:fa gheg:aln greek:el ika:arh karo:arr kurmanji:kmr madi:jaa "
    "mandarin:zh naga:nmf naija:pcm nheengatu:yrl north_sami:sme nynorsk:no old_east_slavic:orv pesh:pay pomak:qpm "
    "prakrit:pra serbo_croatian:sh simplified_chinese:zh slovene:sl sorani:ckb south_levantine_arabic:ajp teko:eme "
    "traditional_chinese:zh western_sierra_puebla_nahuatl:nhi yupik:ess zaar:say".split()
)
_NO_LANGUAGE = frozenset({"", "und", "mul", "mis", "zxx", "xx"})  # "xx" is spaCy's
_TAG = re.compile(r"(?:zh-(?=cmn|yue|lzh))?([a-z]{2,3})(?:-[a-z0-9]{2,8})*(?:-[tux](?:-[a-z0-9]{1,8})+)?")
_PRIVATE_USE = re.compile("q[a-t][a-z]")


@cache
def language_code(name: str | None) -> str | None:
    """UD's code for an ISO 639 code, a BCP 47 tag or an English name: `fra`, `fr-CA` and `French` give `fr`.

    A language need not have a treebank. Codes for no language in particular, such as `und`, give None.
    """
    if name is not None and not isinstance(name, str):
        raise IWRKDError(f"language must be a code or an English name, such as 'fr', not {name!r}")
    name = (name or "").strip()
    tag = _TAG.fullmatch(name.lower().replace("_", "-"))
    code = tag[1] if tag else name
    if code in _NO_LANGUAGE:
        return None
    # "Mon" is a name, and "mon" is the code of Mongolian.
    may_be_name = tag is None or (len(name) > 2 and name[:3].istitle())
    if may_be_name or not (code in _TREEBANK_CODES or code in _UD_CODES or _PRIVATE_USE.fullmatch(code)):
        code = _NAMES.get(_plain(name) if may_be_name else "") or _iso_code(name, tag and tag[1], may_be_name)
    return _UD_CODES.get(code, code)


def known_language(name: str | None) -> str | None:
    """The code of the language that a file calls `name`, or None if that is no language."""
    try:
        return language_code(name)
    except IWRKDError:
        return None


def _iso_code(name: str, code: str | None, may_be_name: bool) -> str:
    try:
        from iso639 import Lang
        from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue
    except ImportError:
        advice = "pip install iso639-lang, or give the code that UD has, such as fr"
        if code is None:
            raise IWRKDError(f"the language {excerpt(name)} cannot be looked up: {advice}") from None
        warnings.warn(f"the language {excerpt(name)} is taken unchecked: {advice}", stacklevel=1)
        return code
    if may_be_name and (named := _iso_names().get(_plain(name))):
        return named
    try:
        language = Lang(code or "")
    except DeprecatedLanguageValue as retired:
        return language_code(retired.change_to) or retired.id
    except InvalidLanguageValue:
        advice = "give an ISO 639 code, a BCP 47 tag or an English name, such as fr, fra, fr-CA or French"
        raise IWRKDError(f"{excerpt(name)} is not a language; {advice}") from None
    return language.pt1 or language.pt3 or language.pt5


@cache
def _iso_names() -> dict[str, str]:
    """Where two languages share a name, its main bearer wins, and then the one with a two-letter code."""
    from_iso: list[tuple[bool, bool, str, str]] = []
    try:
        from iso639 import iter_langs
    except ImportError:
        return {}
    for language in iter_langs():
        code = language.pt1 or language.pt3 or language.pt5
        for name in (language.name, *language.other_names()):
            from_iso.append((name == language.name, bool(language.pt1), _plain(name), code))
    return {name: code for *_, name, code in sorted(from_iso)}


def _plain(name: str) -> str:
    """Without case, accents, apostrophes, and a note in brackets as in "Occitan (post 1500)"."""
    letters = re.sub(r"[\u0300-\u036f'’ʼ]|\(.*\)", "", unicodedata.normalize("NFD", name.casefold()))
    return " ".join(re.split(r"[\s_-]+", letters)).strip()
