"""What the rules know of single languages: abbreviations, ordinals, and how to tell a few by their commonest words."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

# An abbreviation keeps its full stop. One that LEADS into what follows, as a title does, never ends a sentence.
_LEADING = {
    "en": "Mr Mrs Ms Dr Prof St Mt Ft Rev Gen Gov Sen Rep Lt Col Sgt Capt Maj Hon Pres vs v cf e.g i.e approx ext "
    "Fig Vol pp Jan Feb Aug Sept Sep Oct Nov Dec",
    "de": "Dr Prof Hr Fr St Nr Abs Abb Bd bzw ca vgl sog ggf evtl inkl geb gest z.B d.h u.a Mio Mrd",
    "fr": "MM Mme Mlle Dr Pr St Ste cf env av apr",
    "es": "Sr Sra Srta Dr Dra Ud Uds pág núm",
    "pt": "Sr Sra Dr Dra Prof pág",
    "it": "Sig Dott Prof Avv Ing pag",
    "nl": "dhr mevr dr prof mr bijv blz nr",
    "ru": "им ул св проф акад см ср стр т.е т.к т.н англ нем лат фр род ок",
}
_CLOSING = {
    "en": "etc Inc Corp Co Ltd Jr Sr Bros Ave Blvd Rd Dept",
    "de": "usw etc Jh Str",
    "fr": "etc",
    "es": "etc",
    "pt": "etc",
    "it": "ecc",
    "nl": "enz etc",
    "ru": "г гг в вв др пр тыс руб т.д т.п",
}
_ORDINAL_STOP = frozenset("bs cs da de et eu fi fo hr hu is lb lv no pl sk sl sr tr".split())
_BEFORE_GERMAN_ORDINAL = re.compile(
    r"\b(?:de[rnms]|die|das|[aiz]u?m|zur|vom|beim|(?:[msd]?ein|ihr|unser)(?:e[mnrs]?)?|seit|ab|bis) $", re.I
)
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")

# Latin letters as Indian scripts and Urdu spell them in initials, and titles. The Indian ones are in Devanagari.
_SPELLED_INITIALS = frozenset(
    "ए बी बि सी सि डी डि टि ई इ एफ जी जि एच हेच आई आय ऐ जे के एल एम एन ओ पी पि क्यू आर एस टी यू यु वी वि व्ही डब्ल्यू एक्स "
    "वाई वाय जेड डॉ डा ड प्रो प्रा पं श्री मो स्व सौ कु रु तिरु ایم ایس ایچ ایل این ایف ڈی پی ٹی".split()
)
_ONE_SYLLABLE_VERBS = frozenset(
    "है हैं था थी थे थीं हो हों हूँ हूं दी ली की दो दे दें लो ले लें न ना का छे छ नै वा पो रा तो ते ती मी तू जा".split()
)
_INDIAN = re.compile("[\u0900-\u0d7f]")
_SINGLE_LETTER = re.compile("[\u05d0-\u05ea\u0621-\u064a\u0671-\u06d3\u10d0-\u10ff\u0904-\u0939][\u093e-\u094c]?")
_SHORT_VOWELS = str.maketrans("ऎऒॆॊ", "एओेो", "़")

_ENGLISH = re.compile(r"\b(?:the|and|you|that|with|this|have|from|they|were|would|what|is a|it is)\b", re.I)
_DUTCH = re.compile(r"\b(?:het|een|zijn|niet|voor|naar|ook|wordt|heeft|ik|wij|zij|twee|hy|sy)\b", re.I)
_FRENCH = re.compile(r"\b(?:les|des|une|est|dans|pour|pas|nous|vous|avec|elle|qui|aux?|du|et|je)\b|\bqu['’]", re.I)
_ROMANCE = re.compile(r"\b(?:de|que|di|il|els|per|del|una)\b", re.I)
# No Romance language has an apostrophe after these letters, while ejectives and glottal stops are written so.
_GLOTTAL = re.compile(r"(?:[kqbpxw]|t[zs]|[aeo])['’][^\W\d_]|[^\W\d_]['’][^\W\d_]+[tkqbzh]['’](?!\w)", re.I)


@dataclass(frozen=True)
class Conventions:
    """The rules for one language, or with None the rules that do no harm in any.

    Attributes:
        resembles: `language`, or else what the text looks like, which decides about its apostrophes and clitics.
    """

    language: str | None
    resembles: str | None
    leading: frozenset[str]
    closing: frozenset[str]

    def is_abbreviation(self, word: str, following: str) -> bool:
        """Whether the full stop between `word` and `following` belongs to `word`."""
        if not following:  # at the very end, the full stop is the sentence's
            return False
        if word in self.leading or word in self.closing or _DOTTED.fullmatch(word) or is_caseless_initial(word):
            return True
        if len(word) > 1 and word.isupper() and word.title() in self.leading and following.isupper():
            return True
        if word in ("No", "no", "p"):
            return following[0].isdigit()
        return len(word) == 1 and word.isupper() and word != "I" and following[0].isupper()

    def is_ordinal(self, text: str, start: int, end: int) -> bool:
        """Whether the number `text[start:end]` and the full stop after it make an ordinal, as in "3. Oktober"."""
        if end - start > 3 or not text[start:end].isdigit() or not text[end + 1 : end + 40].strip():
            return False
        if self.language in (None, "de") and _BEFORE_GERMAN_ORDINAL.search(text[max(0, start - 10) : start]):
            return True
        return self.language in _ORDINAL_STOP and (end - start < 3 or self.language in ("hu", "tr"))


def is_caseless_initial(word: str) -> bool:
    """Whether `word` is an initial or a title in a script that has no capitals to show it."""
    if word.isascii():
        return False
    spelled = _in_devanagari(word)
    return spelled in _SPELLED_INITIALS or (
        bool(_SINGLE_LETTER.fullmatch(spelled)) and spelled not in _ONE_SYLLABLE_VERBS
    )


def may_be_indian_initial(word: str) -> bool:
    """Whether `word` is as short as an initial, and none of the short verbs that end so many sentences."""
    return len(word) <= 2 and bool(_INDIAN.match(word)) and _in_devanagari(word) not in _ONE_SYLLABLE_VERBS


def _in_devanagari(word: str) -> str:
    """Unicode lays out nine Indian scripts alike. The southern ones mark a final consonant, and have short vowels."""
    word = _INDIAN.sub(lambda letter: chr(0x900 + ord(letter[0]) % 0x80), word)
    return word.translate(_SHORT_VOWELS).rstrip("्\u200c\u200d")


def conventions_for(language: str | None, text: str) -> Conventions:
    """The conventions of a language code. Without one, English is known by its commonest words."""
    resembles = language
    if language is None:
        words = text.count(" ") + 1
        known = (("en", _ENGLISH), ("nl", _DUTCH), ("fr", _FRENCH), ("it", _ROMANCE))
        resembles = next((code for code, common in known if 25 * len(common.findall(text)) > words), None)
        language = "en" if resembles == "en" else None
        if resembles is None and 200 * len(_GLOTTAL.findall(text)) > words:
            resembles = "quc"
    return Conventions(language, resembles, *_abbreviations(language))


@cache
def _abbreviations(language: str | None) -> list[frozenset[str]]:
    def listed(table: dict[str, str]) -> frozenset[str]:
        if language in table:
            return frozenset(table[language].split())
        # Short lower-case entries of one language are ordinary words in another.
        return frozenset(word for word in " ".join(table.values()).split() if not word.islower() or len(word) > 2)

    return [listed(_LEADING), listed(_CLOSING)]
