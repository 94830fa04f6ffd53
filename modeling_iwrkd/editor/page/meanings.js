// What UD's labels mean, for someone who is new to them.

export const RELATIONS = {
  nsubj: "subject: who or what the clause is about (the DOG barks)",
  obj: "object: who or what is acted on (she saw the DOG)",
  iobj: "second object, often a recipient, with no adposition (give HER a fish)",
  obl: "a noun phrase that adds place, time, means or the like to a predicate (sat on the MAT)",
  nmod: "a noun phrase that modifies a noun, such as a possessor (the roof of the HOUSE)",
  amod: "an adjective that modifies a noun (an OLD boat)",
  advmod: "an adverb, or a word for ‘not’, that modifies a predicate or a modifier (ran QUICKLY)",
  det: "an article, demonstrative or quantifier, attached to its noun (THIS boat)",
  case: "a preposition, postposition or case particle, attached to its noun (IN the house)",
  nummod: "a number that counts a noun (THREE boats)",
  aux: "a word for tense, aspect, mood or voice, attached to the main verb (WILL go)",
  cop: "a word such as ‘be’, attached to a predicate that is no verb (she IS tall)",
  mark: "a word that introduces a subordinate clause, attached to its predicate (BECAUSE it rained)",
  cc: "a word such as ‘and’ or ‘or’, attached to the conjunct that it introduces (fish AND rice)",
  conj: "a later part of a coordination, attached to the first (fish and RICE)",
  advcl: "a clause that says when, why, how or if (left when it RAINED)",
  acl: "a clause that modifies a noun, such as a relative clause (the fish that I CAUGHT)",
  ccomp: "a clause as an object, with a subject of its own (said that she LEFT)",
  xcomp: "a complement whose subject comes from the higher clause (wants to LEAVE)",
  csubj: "a clause as a subject (what she SAID is true)",
  compound: "part of a compound, or of a serial verb (FISH trap)",
  flat: "a later part of a name or another phrase with no head (Maria SILVA)",
  fixed: "a later part of a frozen phrase that acts as one function word (as WELL AS)",
  appos: "a noun phrase that names the one before it again (Sam, my BROTHER)",
  parataxis: "a clause set beside another with no linking word (it rained; we LEFT)",
  discourse: "an interjection, filler or discourse particle (WELL, we left)",
  vocative: "the one who is spoken to (MOTHER, come here)",
  dislocated: "a topic or afterthought outside the clause (that FISH, I ate it)",
  expl: "a pronoun that fills a slot and refers to nothing (IT rains)",
  clf: "a classifier, which goes with a number or a demonstrative",
  list: "a later item of a list that is no sentence, such as an address",
  orphan: "what is left of a clause whose verb is omitted (I took fish, and she RICE)",
  reparandum: "a false start, attached to the words that repair it (to the RI- to the sea)",
  goeswith: "a later part of one word that was split by mistake (with OUT)",
  punct: "punctuation, attached to the head of the phrase that it sets off",
  root: "the main predicate: the one word that has no head",
  dep: "a dependent that nothing else fits",
};

export const SUBTYPES = {
  "acl:relcl": "a relative clause (the fish that I CAUGHT)",
  "aux:pass": "the auxiliary of a passive (WAS eaten)",
  "compound:prt": "the particle of a phrasal verb (give UP)",
  "compound:redup": "a copy in a reduplication",
  "compound:svc": "a verb in a serial verb construction",
  "nmod:poss": "a possessor (MY boat)",
  "nsubj:outer": "the subject of a clause whose predicate is another clause (the TROUBLE is that it leaks)",
  "nsubj:pass": "the subject of a passive (the FISH was eaten)",
  "obl:agent": "the agent of a passive (eaten by the DOG)",
};

export const TAGS = {
  NOUN: "noun: a person, thing, place or idea (river)",
  VERB: "verb: an action, event or state (run)",
  ADJ: "adjective: a property of a noun (old)",
  ADV: "adverb: how, when, where or how much (soon)",
  PRON: "pronoun: stands for a noun phrase (she, who)",
  PROPN: "proper noun: a name (Maria)",
  DET: "determiner: says which or how many of a noun (the, this, all)",
  ADP: "adposition: a preposition or postposition (in, with)",
  AUX: "auxiliary or copula: carries tense, aspect or mood for a predicate (will, be)",
  NUM: "numeral: a cardinal number (three)",
  CCONJ: "coordinating conjunction: links equals (and, or)",
  SCONJ: "subordinating conjunction: introduces a clause (because, if)",
  PART: "particle: a function word that fits no other class (not)",
  INTJ: "interjection: an exclamation or an answer (oh, yes)",
  PUNCT: "punctuation (. , ?)",
  SYM: "symbol (%, +)",
  X: "other: foreign, broken off or unintelligible",
};

export function relationMeaning(name) {
  const [universal, ...subtype] = name.split(":");
  const meaning = RELATIONS[universal] ?? "not one of UD’s relations";
  return SUBTYPES[name] ?? (subtype.length ? `a subtype of ${universal}: ${meaning}` : meaning);
}
