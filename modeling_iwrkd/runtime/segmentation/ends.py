"""Where sentences end, judged mark by mark, and how sure the rules are of each."""

from __future__ import annotations

import re
from enum import IntEnum

from .conventions import Conventions, is_caseless_initial, may_be_indian_initial
from .unicode import LETTER, STRAY, UNSPACED, simplified


class Verdict(IntEnum):
    """Whether a sentence starts at an offset. A trained segmenter may overrule all but NEVER and SURE."""

    NEVER = 0
    UNMARKED = 1
    UNLIKELY = 2
    LIKELY = 3
    SURE = 4


_MARK = re.compile(
    rf"""(?=[.!?。…;:፡|lI]) (?: (?P<own> [.!?。…]+(?:\ [!?。]+(?!\S))* )
    | (?P<greek> ;+ ) | (?P<ethiopic> [:፡]{{2}} ) | (?P<armenian> :(?=\ ) )
    | (?P<indian> \|\|? | (?<=[{LETTER}\u0900-\u0dff]\ )[lI](?!\S) ) )""",
    re.X,
)
# Keyboards that lack a script's own mark get a look-alike, which counts only after that script.
_SCRIPT_BEFORE = {
    "greek": re.compile(r"[\u0386-\u03ce\u1f00-\u1fff]{2}(?:[^\s;]*(?: [^\s;]+)?) ?$"),
    "ethiopic": re.compile(r"[\u1200-\u137f][\W\d]*$"),
    "armenian": re.compile(r"[\u0531-\u0587][\W\d]*$"),
    "indian": re.compile(r"[\u0900-\u0dff][\W\d]*$"),
}
_CLOSER = re.compile(rf"""[”’»›)\]}}」』）】》〉{STRAY}]|["'“‘«‹](?=[\s"'”’»)\]\[,;:.]|$)""")
_SPACED_CLOSER = re.compile(r" +[»›”’)\]](?![\w¿¡])")
_FOOTNOTE = re.compile(
    r"(?:\[[^\[\]]{1,30}\](?::\ ?\d+(?:[–-]\d+)?)?|【\d+】|［\d+］|[⁰¹²³⁴-⁹]+(?:[,˒][⁰¹²³⁴-⁹]+)*)+"
    r"|(?:[*†‡]{1,3}|\(\d{1,3}\)|(?<=[^\W\d]{4}\.)\d{1,3}(?:[,–-]\d{1,3})*)(?= )"
)
_VERSE_NUMBER = re.compile(r" ?\d+ ?[。|]+")
_WORD_BACKWARDS = re.compile(r'\w+(?:[."״]\w+)*')
_NEXT_LETTER = re.compile(r"[\W\d_]{0,30}([^\W\d_]+)")
_FIRST_WORD = re.compile(rf"[\W{LETTER}]{{0,30}}(\w{{1,30}})")
_RUN_ON = re.compile(r"(?!(?:Com|Net|Org)\b)[^\W\d_]+(?![\w(@]|\.\w)")
_VOWELLESS = re.compile(r"[b-df-hj-np-tv-xzбвгджзклмнпрстфхцчшщ]+")
_DASH = re.compile(r"[-–—―]+ ?")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SAID = (
    r"(?:said|asked|shouted|cried|replied|whispered|yelled|exclaimed|कहा|पूछा|बोल[ाीे]|चिल्ला\S+|म्हणा\S+|विचारले|বলল\S*"
    r"|و?(?:قال|سأل|صاح|صرخ)ت?|گفت|پرسید|کہا|پوچھا|אמרה?|שאלה?|צעקה?|קראה?|თქვა|ჰკითხა|አለ|አለች)"
)
# Where no small letter can show that the sentence goes on, a quotative particle or a verb of saying does.
_SPEECH_TAG = re.compile(
    rf"""と(?!ころ|ても|にかく|もかく)|って|(?:이?라고|하고|이?라며|하며|고|என்று|అని|എന്ന്|ಎಂದು|ብሎ|ብላ)\s
    | [\u3400-\u9fff]{{1,8}}[说說问問道喊叫]。 | (?:[^\s"“«]+\ ){{0,3}}{_SAID}(?:\ [^\s"“«:,]+){{0,2}}[.।۔።]""",
    re.X,
)
_ASIDE = re.compile(r"[(\[](?:sic|так)? ?$", re.I)
_ITEM_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,2})*|[IVX]{1,4}|[a-zA-Zа-я]")
_SPACED_END = re.compile(r"[.!?|]+[^\w\s]*(?:\s|$)|。|[:፡]{2}|(?<=[\u0531-\u0587]):|(?<=[\u0386-\u03ce]);")


def count_marks(text: str) -> int:
    """How many marks may end a sentence of `text`."""
    return len(_SPACED_END.findall(simplified(text)))


def sentence_ends(
    text: str, simple: str, conventions: Conventions
) -> tuple[dict[int, Verdict], dict[Verdict, set[int]]]:
    """The verdict on each offset after a mark, and the cuts between tokens that the likely and the sure ends need."""
    verdicts: dict[int, Verdict] = {}
    cuts: dict[Verdict, set[int]] = {Verdict.LIKELY: set(), Verdict.SURE: set()}
    start = place = quotes = counted = 0
    while mark := _MARK.search(simple, place):
        place = mark.end()
        kind, before = mark.lastgroup or "", max(0, mark.start() - 30)
        if kind != "own" and not _SCRIPT_BEFORE[kind].search(text[before : mark.start()]):
            continue
        quotes, counted = quotes + simple.count('"', counted, place), place
        end, telling = _tail_end(simple, mark, in_quote=quotes % 2 == 1)
        place = end
        while place < len(simple) and simple[place] == " ":
            place += 1
        verdicts.update(dict.fromkeys(range(mark.start() + 1, place), Verdict.NEVER))
        if place == len(simple):
            break
        verdict = _verdict(text, simple, mark, end, place, start, conventions)
        if verdict == Verdict.LIKELY and (telling or kind != "own"):
            verdict = Verdict.SURE
        verdicts[place] = verdict
        if verdict == Verdict.SURE or (verdict == Verdict.LIKELY and end == place):
            cuts[verdict] |= {*mark.span(), end, place}
        if verdict >= Verdict.LIKELY:
            start = place
    return verdicts, cuts


def _tail_end(simple: str, mark: re.Match[str], *, in_quote: bool) -> tuple[int, bool]:
    """Where the closing marks and footnotes after `mark` end, and whether they are of a kind that treebanks lack."""
    end, telling = mark.end(), False
    if mark[0][0] in "。|" and (verse := _VERSE_NUMBER.match(simple, end)) and not _UNSPACED.match(simple, end - 2):
        end = verse.end()
    while True:
        if closer := _CLOSER.match(simple, end):
            end, in_quote = closer.end(), in_quote and closer[0] != '"'
        elif in_quote and simple[end : end + 3] in (' " ', ' "'):
            end, in_quote = end + 2, False
        elif in_quote and simple.startswith('"', end) and "。" in mark[0]:
            end, in_quote = end + 1, False
        elif more := _SPACED_CLOSER.match(simple, end) or _FOOTNOTE.match(simple, end):
            end, telling = more.end(), True
        else:
            return end, telling


def _verdict(
    text: str, simple: str, mark: re.Match[str], end: int, place: int, start: int, conventions: Conventions
) -> Verdict:
    """Whether a sentence that began at `start` ends at `end`, so that the next starts at `place`."""
    last = _WORD_BACKWARDS.match(simple[max(0, mark.start() - 30) : mark.start()][::-1])
    word = text[mark.start() - len(last[0]) : mark.start()] if last else ""
    following = _NEXT_LETTER.match(simple, place)
    small = following is not None and _is_small(following[1].lstrip(LETTER)[:1])
    closed = bool(simple[mark.end() : end].strip(STRAY))
    stop = mark[0].strip(".…") == ""
    if simple[place] in ",;:，、.!?。":
        return Verdict.UNLIKELY
    if closed and not stop and _ASIDE.search(simple[max(start, mark.start() - 5) : mark.start()]):
        return Verdict.NEVER
    if mark[0] == "." and not closed and end < place and _is_item_number(simple, start, mark.start(), word):
        return Verdict.NEVER
    if small and not stop and (closed or _DASH.match(simple, place)) and simple[place] not in "\"“«„'‘(":
        return Verdict.NEVER
    if closed and not small and (not stop or not text[place].isascii()) and _SPEECH_TAG.match(text, place):
        return Verdict.NEVER
    if "。" in mark[0] or mark.lastgroup != "own":
        inside = simple[mark.start() - 1 : place + 1].replace("。", "").isdigit() and text[mark.start()] == "．"
        abbreviated = "ល" in text[max(0, mark.start() - 1) : place + 1] and "។ល។" in text[max(0, end - 3) : end + 2]
        initial = text[mark.start()] == "۔" and is_caseless_initial(word)
        if inside or abbreviated or initial or (small and mark.lastgroup == "armenian"):
            return Verdict.UNLIKELY
        return Verdict.SURE if end == place and not _is_wide(text[mark.start()]) else Verdict.LIKELY
    if end == place:
        return _run_on(simple, mark, word, place, conventions)
    first = _FIRST_WORD.match(simple, start)
    uncapitalised = small and first is not None and first[1].islower() and _is_small(first[1][0])
    # Treebanks have few sentences in capitals, and many abbreviations.
    shouted = word.isupper() and following is not None and following[1].isupper()
    shouted = shouted and simple[max(start, mark.start() - 40) : place + 8].isupper() and len(word) > 1
    if not stop:
        return Verdict.SURE if uncapitalised or shouted else Verdict.LIKELY
    if mark[0] != ".":
        return Verdict.UNLIKELY if small or "…" in mark[0] else Verdict.LIKELY
    if not closed and word:
        if is_caseless_initial(word) or (may_be_indian_initial(word) and "।" in text[place : place + 300]):
            return Verdict.NEVER
        if conventions.is_ordinal(text, mark.start() - len(word), mark.start()):
            return Verdict.NEVER if conventions.language in (None, "de", "tr") else Verdict.UNLIKELY
    if uncapitalised and word.title() in conventions.leading and len(word) < 3:
        return Verdict.NEVER
    if conventions.is_abbreviation(word, text[place]):
        return Verdict.LIKELY if word in conventions.closing and not small else Verdict.UNLIKELY
    if not small:
        return Verdict.SURE if shouted and _is_whole_word(word.lower(), conventions) else Verdict.LIKELY
    # Unicode reads a full stop before a small letter as an abbreviation's. Not so where the writer uses no capitals.
    if uncapitalised and _is_whole_word(word, conventions):
        return Verdict.SURE if len(word) > 2 else Verdict.LIKELY
    if simple[place].isdigit():
        return Verdict.LIKELY if len(word) > 4 and word.isalpha() else Verdict.UNLIKELY
    return Verdict.LIKELY if conventions.language == "en" and simple[place].isalpha() else Verdict.UNLIKELY


def _is_item_number(simple: str, start: int, stop: int, word: str) -> bool:
    """Whether `word`, before the full stop at `stop`, is all that there is of its sentence or follows a colon."""
    first = stop - len(word)
    opens = not simple[max(start, first - 20) : first].strip() or simple[max(0, first - 3) : first + 1].endswith(": 1")
    return opens and bool(_ITEM_NUMBER.fullmatch(word))


def _run_on(simple: str, mark: re.Match[str], word: str, place: int, conventions: Conventions) -> Verdict:
    """The verdict where no space follows the mark, as in "kalt.Die"."""
    if _UNSPACED.match(simple, place) and mark[0].strip(".…"):
        return Verdict.LIKELY
    following = _RUN_ON.match(simple, place)
    if not following or "." in word or len(word) < 2 or conventions.is_abbreviation(word, following[0]):
        return Verdict.UNLIKELY
    if following[0].istitle() and len(mark[0].strip("!?")) < 2:
        if _is_small(word[-1]) or (word.isdigit() and len(word) == 4) or not simple[mark.start() - 1].isascii():
            plain = word.islower() or (len(word) > 2 and not _VOWELLESS.fullmatch(word.lower()))
            return Verdict.UNLIKELY if not plain else Verdict.SURE if mark[0] != "!" else Verdict.LIKELY
    elif word.lower() == word.upper() and following[0].lower() == following[0].upper() and not word.isascii():
        long = min(len(word), len(following[0])) > 2 or word[-1] in "다요까"
        if long and len(mark[0]) == 1 and not _UNSPACED.match(word):
            return Verdict.SURE
    return Verdict.UNLIKELY


def _is_whole_word(word: str, conventions: Conventions) -> bool:
    """Whether nothing suggests that `word`, in a text without capitals, is an abbreviation or an ordinal."""
    if word.isdigit():
        return len(word) > 3 and conventions.language in (None, "en", "de")
    if word.title() in conventions.leading or word.title() in conventions.closing:
        return False
    return len(word) != 1 and "." not in word and not _VOWELLESS.fullmatch(word)


def _is_small(letter: str) -> bool:
    """Georgian letters count as small in Unicode, but sentences start with them."""
    return letter.islower() and letter.title() != letter


def _is_wide(mark: str) -> bool:
    return mark >= "\u3000"
