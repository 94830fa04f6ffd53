"""Sentences for the editor's tests."""


def conllu(rows, *comments):
    """From rows of `ID FORM UPOS HEAD DEPREL`, perhaps with MISC after them."""
    lines = [f"# {comment}" for comment in comments]
    for row in rows.strip().split("\n"):
        number, form, tag, head, relation, *misc = row.split()
        lines.append("\t".join([number, form, "_", tag, "_", "_", head, relation, "_", " ".join(misc) or "_"]))
    return "\n".join(lines) + "\n\n"


def bare(text, *comments):
    return conllu("\n".join(f"{number} {form} _ _ _" for number, form in enumerate(text.split(), 1)), *comments)


def arcs(sentence):
    return [f"{row[1]} {row[6]} {row[7]}" for row in sentence.word_rows]


CAT = conllu(
    """
    1 the DET 2 det
    2 cat NOUN 3 nsubj
    3 sees VERB 0 root
    4 a DET 5 det
    5 dog NOUN 3 obj SpaceAfter=No
    6 . PUNCT 3 punct
    """,
    "sent_id = cat",
    "text = the cat sees a dog.",
    "text_fr = le chat voit un chien.",
)
BIRD = conllu(
    """
    1 a DET 2 det
    2 bird NOUN 3 nsubj
    3 hears VERB 0 root
    """,
    "sent_id = bird",
    "text = a bird hears",
    "text_fr = un oiseau entend",
)
GLOSSED = conllu(
    """
    1 kitabu NOUN 2 obj Gloss=book
    2 nimekisomaje VERB 0 root Gloss=1SG-PRF-7-read=Q|MSeg=ni-me-ki-soma=je|SpaceAfter=No
    3 ? PUNCT 2 punct
    """,
    "sent_id = book",
    "text = kitabu nimekisomaje?",
    "text_en = How have I read the book?",
)
