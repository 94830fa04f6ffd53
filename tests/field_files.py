"""ELAN and FLEx files in a made-up language, written without any code of the package."""

from xml.sax.saxutils import escape

import pympi

# Each word is (form, part of speech, [(morpheme, gloss), ...]).
DOGS = [("Kanuta", "n", [("kanu", "dog"), ("-ta", "PL")]), ("miwa", "v", [("mi-", "3PL"), ("wa", "bark")])]
WHO = [("Se", "pro", [("se", "who")]), ("nalu", "ideo", [("nalu", "rustle")])]
TURNS = [("Ana", 500, 1900, "Kanuta miwa.", "The dogs bark.", DOGS), ("Bo", 100, 400, "Se nalu?", "Who rustles?", WHO)]
_CONSTRAINTS = {"whole": None, "same": "Symbolic_Association", "parts": "Symbolic_Subdivision"}
_CONSTRAINTS |= {"timed": "Time_Subdivision", "inside": "Included_In"}


class Elan:
    """A file in the making. `pympi` writes its XML."""

    def __init__(self):
        self.eaf = pympi.Elan.Eaf()
        for kind, constraint in _CONSTRAINTS.items():
            self.eaf.add_linguistic_type(kind, constraint, timealignable=kind not in ("same", "parts"))

    def tier(self, name, kind, parent=None, speaker=None):
        if name not in self.eaf.tiers:
            self.eaf.add_tier(name, kind, parent, part=speaker)
        return self.eaf.tiers[name]

    def timed(self, name, begin, end, value, *, kind="whole", parent=None, speaker=None):
        """`begin` and `end` are milliseconds, or the ids of time slots."""
        slots = [time if isinstance(time, str) else self.eaf.generate_ts_id(time) for time in (begin, end)]
        self.tier(name, kind, parent, speaker)[0][id := self.eaf.generate_annotation_id()] = (*slots, value, None)
        return name, id

    def under(self, parent, name, value, *, kind="same", previous=None):
        annotations = self.tier(name, kind, parent[0])[1]
        annotations[id := self.eaf.generate_annotation_id()] = (parent[1], value, previous and previous[1], None)
        return name, id

    def parts(self, parent, name, values):
        made = []
        for value in values:
            made.append(self.under(parent, name, value, kind="parts", previous=made[-1] if made else None))
        return made

    def save(self, path):
        path.unlink(missing_ok=True)
        self.eaf.to_file(str(path))
        return path


def glossed_elan(path, turns=TURNS):
    """The usual hierarchy for each speaker: ref, tx and ft; words with ps; morphemes with ge."""
    elan = Elan()
    elan.eaf.add_linked_file("file:///home/ana/talk.wav", relpath="./talk.wav")
    for number, (speaker, begin, end, text, translation, words) in enumerate(turns, 1):
        ref = elan.timed(f"ref@{speaker}", begin, end, f"talk.{number:03}", speaker=speaker)
        tx = elan.under(ref, f"tx@{speaker}", text)
        elan.under(ref, f"ft-eng@{speaker}", translation)
        for word, (_, pos, morphs) in zip(elan.parts(tx, f"word@{speaker}", [w[0] for w in words]), words, strict=True):
            elan.under(word, f"ps@{speaker}", pos)
            for morph, (_, gloss) in zip(elan.parts(word, f"mb@{speaker}", dict(morphs)), morphs, strict=True):
                elan.under(morph, f"ge@{speaker}", gloss)
    return elan.save(path)


def item(kind, value, language="qaa"):
    return f'<item type="{kind}" lang="{language}">{escape(value)}</item>\n'


def flex_word(form, pos="", morphs=()):
    parts = "".join(f"<morph>{item('txt', m)}{item('cf', m)}{item('gls', gloss, 'en')}</morph>" for m, gloss in morphs)
    return f"<word>{item('txt', form)}<morphemes>{parts}</morphemes>{item('pos', pos, 'en')}</word>\n"


def flex_marks(marks):
    return f"<word>{item('punct', marks)}</word>\n"


def flex_file(path, phrases):
    paragraphs = f"<paragraphs><paragraph><phrases>\n{''.join(phrases)}</phrases></paragraph></paragraphs>\n"
    media = '<media-files offset-type="milliseconds"><media guid="m" location="./talk.wav"/></media-files>\n'
    text = f"<interlinear-text>\n{item('title', 'Talk', 'en')}{paragraphs}{media}</interlinear-text>\n"
    path.write_text(f'<?xml version="1.0" encoding="utf-8"?>\n<document version="2">\n{text}</document>\n', "utf-8")
    return path


def glossed_flex(path, turns=TURNS):
    phrases = [
        f'<phrase speaker="{speaker}" begin-time-offset="{begin}" end-time-offset="{end}" media-file="m">\n'
        f"{item('segnum', f'talk.{number:03}', 'en')}<words>\n{''.join(flex_word(*word) for word in words)}"
        f"{flex_marks(text[-1])}</words>\n{item('gls', translation, 'en')}</phrase>\n"
        for number, (speaker, begin, end, text, translation, words) in enumerate(turns, 1)
    ]
    return flex_file(path, phrases)
