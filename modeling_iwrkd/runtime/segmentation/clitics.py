"""Clitics that the spelling gives away, where treebanks have too few examples or none."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from .unicode import without_acute

# Arabic words that only seem to start with a conjunction or a preposition, by their first letters.
_WHOLE_ARABIC = re.compile(
    r"""و(?:زير|زار|زراء|زن|قت|قع|قوع|قف|قود|قائع|قاي|جود|جد|جه|جب|صل|صول|صف|ضع|ضوح|لاي|لاد|لد|لي(?:د|ام)?$|كال|كيل|طن|سط
    |سائ|سيل|فد|فود|فق|فاة|فات|فاء|فر|احد|اضح|اسع|اقع|اجه|اجب|اشنطن|اصل|افق|ارد|الد(?:ة|ه|ها|ي|ته|ين)?$|حد|حيد|حش|راء|رق|رد
    |رش|ثيق|ثائق|ظيف|ظائف|عد|عي|باء|داع|دي|ادي|يلي|ول(?:ت|ف)|ات$|يب$)
    | بال(?:غ|غة|غين|ون|ي|ه|ك)?$ | بط(?:ول|اق|ال)|بحرية|كالي|فالن|فالي""",
    re.X,
)
_FUNCTION_WORD = "(?:إن|أن|هو|هي|هم|هذا|هذه|ذلك|قد|لقد|لا|لم|لن|ما|من|في|هل|إذا|كان|كانت|على|عندما|هناك|كل)$"
_PROCLITIC = re.compile(
    rf"""و(?=..) | [فبك](?=ال..) | ل(?=ل...) | ف(?={_FUNCTION_WORD})
    | [بل](?=(?:هذا|هذه|ذلك|كل|أي|ما|أن(?:ه|ها|هم|نا)?|دون)$)
    | [بل](?=[إا].{{4}}|[تم].{{3}}|أ.{{3}}|[نصحخشغقط].{{2}}ة$)(?!إمكان|اريس|اتين|اكستان|ارز)
    | ب(?=(?:شكل|سبب|شأن|عدم|حسب|هدف|عد[دة]|فضل|صفت?|حق|جانب)$)
    | ل(?=(?:مدة|عدم|عام|دعم|بعض|عد[دة]|جميع|صالح|يكون)$)""",
    re.X,
)
_WITH_PRONOUN = re.compile(
    r"""(?:[بل]|في|من|عن|مع|علي|إلي|لدي|[أإ]ن|لكن|بين|بعد|نفس|ضد|حول|خلال|بعض)(?=(?:ه|ها|هم|هما|هن|نا)$)
    | (?!ال).{3,}(?=(?:ها|هم|هما)$) | (?!ال).{2,}[تئ](?=(?:ه|نا)$)""",
    re.X,
)
_ARABIC_WORD = re.compile(r"(?<!\w)[\u0621-\u064a]{2,}(?!\w)")

_SPANISH = re.compile(r"(\w{2,}?)((?:me|te|se|nos|os)?)((?:l[oae]s?)?)")
_SPANISH_ENDINGS = "ar er ir ó ió aba ando iendo aron ieron ado".split()
_SPANISH_SHORT = frozenset("da di haz pon ten ven sal".split())
_SPANISH_IRREGULAR = frozenset("diga digan haga hagan ponga pongan tenga traiga oye".split())
_SPANISH_LOOKALIKES = frozenset("dales dalas dila diles dios date dase sale sales sala salas salme venta pone".split())
_ITALIAN = re.compile(r"(\w{2,}?)(?:(glie|me|te|se|ce|ve)(l[oaie]|ne)|(mi|ti|ci|vi|si|gli|l[oaie]|ne))")
_ITALIAN_SHORT = re.compile(r"(?:da|di|fa|sta|va)(?:m(?=mi$|me[ln].$)|t(?=te[ln].$)|c(?=ci$|ce[ln].$))|dil(?=lo$)")


def arabic_cuts(text: str) -> Iterator[int]:
    """The offsets after the conjunctions and prepositions of one letter, and before the plainest pronouns."""
    for found in _ARABIC_WORD.finditer(text):
        word, start = found[0], 0
        while start < 2 and not _WHOLE_ARABIC.match(word, start) and _PROCLITIC.match(word, start):
            start += 1
            yield found.start() + start
            if word[start - 1] not in "وف":
                break
        if host := _WITH_PRONOUN.match(word, start):
            yield found.start() + host.end()


def enclitic_words(form: str, language: str | None, knows: Callable[[str], bool]) -> tuple[str, ...] | None:
    """A Spanish or Italian verb and its pronouns, if `form` is that. The language `knows` its words in lower case."""
    split = {"es": _spanish, "it": _italian}.get(language or "")
    words = split(form.lower(), knows) if split and form.isalpha() else None
    if not words or knows(form.lower()):
        return None
    host, *clitics = (word.upper() if form.isupper() else word for word in words)
    return (host.capitalize() if form.istitle() else host, *clitics)


def _spanish(form: str, knows: Callable[[str], bool]) -> list[str] | None:
    """The verb keeps its stress, so it has an accent wherever two syllables follow that."""
    found = _SPANISH.fullmatch(form)
    if not found or not (clitics := list(filter(None, found.groups()[1:]))) or form in _SPANISH_LOOKALIKES:
        return None
    verb = without_acute(found[1])
    has_accent = verb != found[1]
    if verb.endswith(("ando", "iendo")) or len(clitics) == 2:
        is_verb = has_accent and not re.search(r"[áéíóú][^aeiou]*[aeiou]+[^aeiou]+[aeiou]", found[1])
    elif verb.endswith(("ar", "er", "ir")):
        is_verb = not has_accent and len(verb) > 2 and knows(verb)
    elif stem := has_accent and re.fullmatch(r"(.{2,}?)(?:[ae]n?|[ae]mos)", verb):
        stems = {re.sub(f"{a}(?=[^aeiou]+$)", b, stem[1]) for a, b in (("ue", "o"), ("ie", "e"), ("i", "e"))}
        stems |= {stem[1], re.sub("qu$", "c", stem[1])}
        is_sure = clitics[0] in ("me", "te", "se") or verb in _SPANISH_IRREGULAR
        is_verb = is_sure or (clitics != ["os"] and any(knows(own + end) for own in stems for end in _SPANISH_ENDINGS))
    else:
        is_verb = verb in _SPANISH_SHORT and not has_accent and clitics != ["os"]
    return [verb, *clitics] if is_verb else None


def _italian(form: str, knows: Callable[[str], bool]) -> list[str] | None:
    """Participles, the past and many nouns end as an imperative with -ti, -vi, -le or -ne does, so those stay whole."""
    if short := _ITALIAN_SHORT.match(form):
        rest = form[short.end() :]
        return [short[0], *filter(None, (rest[:2], rest[2:]))]
    if not (found := _ITALIAN.fullmatch(form)):
        return None
    verb, *clitics = filter(None, found.groups())
    if verb.endswith(("ar", "er", "ir")):
        is_verb = knows(verb + "e")
    elif stem := re.fullmatch(r"(.{2,}?)(?:(ando|endo|iamo|ate|ete|ite)|(a)|i)", verb):
        first, others = ("are", "ato", "ando", "ava", "iare"), ("ere", "ire", "endo", "eva", "uto")
        endings = first + others if stem[2] else first if stem[3] else others
        is_plain = stem[2] or len(clitics) == 2 or clitics[0] in ("mi", "ci", "lo", "la", "gli")
        is_verb = bool(is_plain) and any(knows(stem[1] + ending) for ending in endings)
    else:
        return None
    return [verb, *clitics] if is_verb else None
