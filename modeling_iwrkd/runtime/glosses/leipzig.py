"""The labels of interlinear glosses: the Leipzig list, and others that grammars often use."""

from __future__ import annotations

from typing import NamedTuple

# A label, its other spellings, the English word that stands for it where it is a word's whole gloss, and its features.
_TABLE = """
    SG    sing,singular     -      Number=Sing
    PL    plur,plural       some   Number=Plur
    DU    dual,dl           two    Number=Dual
    NSG   nonsg             some   -
    M     masc              -      Gender=Masc
    F     fem               -      Gender=Fem
    N     neut              -      -
    INCL  inc               -      Clusivity=In
    EXCL  exc               -      Clusivity=Ex
    POSS  por,psr           of     -
    SBJ   subj,s,a          -      -
    OBJ   o,p,do            to     -
    NOM   -                 -      Case=Nom
    ACC   -                 to     Case=Acc
    ERG   -                 by     Case=Erg
    ABS   -                 -      Case=Abs
    DAT   io                to     Case=Dat
    GEN   -                 of     Case=Gen
    LOC   -                 at     Case=Loc
    INE   iness             in     Case=Ine
    ILL   illat             into   Case=Ill
    ELA   elat              from   Case=Ela
    ADE   adess             on     Case=Ade
    ESS   -                 as     Case=Ess
    ALL   allat             to     Case=All
    LAT   -                 to     Case=Lat
    ABL   -                 from   Case=Abl
    INS   inst,instr        with   Case=Ins
    COM   comit             with   Case=Com
    BEN   -                 for    Case=Ben
    PERL  prol              along  Case=Per
    VOC   -                 oh     Case=Voc
    OBL   prep,postp,adp    at     -
    DIR   ven,vent,itv      -      -
    ASSOC lnk,link,attr     of     -
    SIM   simil,equ         like   -
    PST   past,pret         did    Tense=Past
    PRS   pres              does   Tense=Pres
    FUT   prosp             will   Tense=Fut
    NPST  nonpst,nfut       does   -
    AOR   nar,narr          did    -
    PFV   -                 has    Aspect=Perf
    PRF   perf,ant          has    -
    IPFV  ipf,impf,impfv    is     Aspect=Imp
    PROG  -                 is     Aspect=Prog
    HAB   -                 would  Aspect=Hab
    ITER  -                 again  Aspect=Iter
    DUR   cont              is     -
    COMPL cpl,cmpl          that   -
    RES   stat              -      -
    ASP   tam,th,fv         -      -
    IND   indic             -      Mood=Ind
    DECL  dcl,real          -      -
    IMP   imper             -      Mood=Imp
    PROH  -                 not    Mood=Imp|Polarity=Neg
    SBJV  subjv             should Mood=Sub
    COND  -                 if     Mood=Cnd
    IRR   -                 would  Mood=Irr
    OPT   hort              may    Mood=Opt
    JUSS  jus               let    Mood=Jus
    POT   abil              can    Mood=Pot
    DES   desid             want   Mood=Des
    INF   -                 to     VerbForm=Inf
    PTCP  ptc,partcp        -      VerbForm=Part
    CVB   conv,ger          -      VerbForm=Conv
    SEQ   ss,ds             then   -
    NMLZ  nmz,nmzr,vnoun,msd one   -
    PASS  -                 -      Voice=Pass
    ANTIP antipass          -      Voice=Antip
    CAUS  -                 make   Voice=Cau
    MID   -                 -      Voice=Mid
    RECP  recip             other  Voice=Rcp
    REFL  rfl               self   Reflex=Yes
    APPL  -                 -      -
    TR    trans             -      -
    INTR  itr               -      -
    NEG   -                 not    Polarity=Neg
    COP   pred              is     -
    AUX   -                 has    -
    EXIST exis              exist  -
    DEF   -                 the    Definite=Def
    INDF  indef             a      Definite=Ind
    DET   art               the    -
    DEM   ana,anaph         that   PronType=Dem
    PROX  -                 this   Deixis=Prox
    MED   -                 that   Deixis=Med
    DIST  -                 that   Deixis=Remt
    DISTR -                 each   -
    PRO   pron              it     -
    CLF   cl,class          piece  -
    DIM   -                 little -
    AUG   -                 -      -
    AGR   -                 -      -
    ADJ   adjz              -      -
    VBLZ  vbz,vblzr         -      -
    ADV   advz              -      -
    CMPR  compar            more   Degree=Cmp
    REL   -                 which  -
    COMP  sub,subord        that   -
    PURP  -                 to     -
    QUOT  cit               that   -
    CONJ  coord,conn        and    -
    ADD   -                 also   -
    TOP   cntr,contr        -      -
    FOC   emph,emp          -      -
    Q     inter,ques        -      -
    EVID  evd,rep,hsy,mir   -      -
    PTCL  prt,part          -      -
    INTJ  interj,hes        oh     -
"""

ALSO_WORDS = frozenset(
    "a add all ant art class des dim do dur exist fut ill link nom o "
    "part pass past pot por real sim sing top vent".split()
)
"""Spellings of labels that are words of English, French, Spanish or Portuguese too."""


class Label(NamedTuple):
    """A grammatical label under its usual `name`."""

    name: str
    stand_in: str | None
    features: dict[str, str]


def _labels() -> dict[str, Label]:
    found: dict[str, Label] = {}
    for name, others, stand_in, features in map(str.split, _TABLE.strip().split("\n")):
        pairs = dict(pair.split("=") for pair in features.split("|") if pair != "-")
        found |= dict.fromkeys([name.lower(), *others.split(",")], Label(name, stand_in.strip("-") or None, pairs))
    del found["-"]
    return found


LABELS = _labels()
"""By each spelling, in small letters."""
