"""A draft against a plain list of words."""

from hypothesis import given
from hypothesis import strategies as st

from tagkin.records import Keyword, Metadata, Origin
from tagkin.review.draft import Draft

WORD = st.sampled_from(["sea", "sky", "dune", "gull", "boat"])
STEP = st.tuples(st.sampled_from(["accepting", "removing", "rejecting"]), WORD)


def carrying(*keywords):
    return Metadata(tuple(Keyword((k,)) if isinstance(k, str) else k for k in keywords))


@given(st.lists(WORD, unique=True), st.lists(STEP), st.booleans())
def test_the_last_verdict_stands_and_the_edit_writes_what_is_shown(in_file, steps, reorder):
    carried, draft = carrying(*in_file), Draft(touched=True)
    verdicts = dict.fromkeys(in_file, "accepting")
    for verdict, word in steps:
        draft, verdicts[word] = getattr(draft, verdict)([word]), verdict
    if reorder:
        draft = Draft(**vars(draft) | {"order": sorted(verdicts)})
    shown = [keyword.text for keyword in draft.keywords(carried)]

    assert set(shown) == {word for word in verdicts if verdicts[word] == "accepting"}
    assert set(draft.rejected) == {word for word in verdicts if verdicts[word] == "rejecting"}
    assert draft.edit(carried).applied_to((word,) for word in in_file) == [(w,) for w in shown]
    assert draft.is_unsaved(carried) == (shown != in_file)


def test_a_new_order_keeps_guesses_and_leaves_a_catalogues_words_out_of_the_file():
    guess, listed = Keyword(("gull",), Origin.GUESS), Keyword(("Client X",), Origin.LISTING)
    carried = carrying("sea", "sky", guess, listed)
    draft = Draft(order=["sky", "Client X", "sea"])
    assert [keyword.text for keyword in draft.keywords(carried)] == ["sky", "Client X", "sea"]
    assert draft.edit(carried).add == ["sky", "sea", guess]
