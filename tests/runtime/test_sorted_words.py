from hypothesis import given
from hypothesis import strategies as st

from modeling_iwrkd.runtime.base.sorted_words import SortedWords

WORD = st.text(st.sampled_from("ab\n\0é\ud800𐍈"), max_size=4)
LISTS = st.lists(st.sets(WORD, max_size=80).map(sorted), min_size=1, max_size=3)


@given(LISTS, st.lists(WORD, min_size=5))
def test_stored_lists_answer_as_plain_ones(lists, asked):
    stored = SortedWords.several(*SortedWords.joined(map(SortedWords.of, lists)), list(map(len, lists)))
    for words, own in zip(lists, stored, strict=True):
        assert list(own) == words and len(own) == len(words) and own.every(3, 2) == words[2::3]
        for word in [*words, *asked]:
            assert own.place(word) == (words.index(word) if word in words else None)
            assert words[own.starting_with(word)] == [other for other in words if other.startswith(word)]
