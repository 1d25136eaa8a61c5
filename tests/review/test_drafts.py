"""A draft against a plain list of words."""

from hypothesis import given
from hypothesis import strategies as st

from tagkin.records import Keyword, Metadata, Origin
from tagkin.review import Change
from tagkin.review.draft import Draft, Saved

WORD = st.sampled_from(["sea", "sky", "dune", "gull", "boat"])
STEPS = st.lists(st.tuples(st.sampled_from(["accept", "remove", "reject"]), WORD))


def holding(*keywords, rejected=()):
    metadata = Metadata(tuple(Keyword((k,)) if isinstance(k, str) else k for k in keywords))
    return Saved(metadata, metadata, rejected)


def after(steps, draft, saved):
    for verdict, word in steps:
        draft = draft.changed(Change(**{verdict: [word]}), saved, saved)
    return draft


def shown(draft, saved):
    return [keyword.text for keyword in draft.keywords(saved)]


def written(draft, saved):
    present = saved.metadata.keywords
    paths = draft.edit(saved, None).resolved(present).applied_to(k.path for k in present)
    return [path[-1] for path in paths]


@given(st.lists(WORD, unique=True), STEPS, st.booleans())
def test_the_last_verdict_stands_and_the_edit_writes_what_is_shown(in_file, steps, reorder):
    saved = holding(*in_file)
    verdicts = dict.fromkeys(in_file, "accept") | {word: verdict for verdict, word in steps}
    draft = after(steps, Draft(), saved)
    if reorder:
        draft = draft.changed(Change(order=sorted(verdicts)), saved, saved)

    assert {*shown(draft, saved)} == {word for word in verdicts if verdicts[word] == "accept"}
    assert {*draft.rejections(saved)} == {word for word in verdicts if verdicts[word] == "reject"}
    assert written(draft, saved) == shown(draft, saved)
    assert draft.is_unsaved(saved) == (shown(draft, saved) != in_file)


@given(st.lists(WORD, unique=True), STEPS, STEPS)
def test_edits_made_during_a_save_are_left_after_it(in_file, before, during):
    old = holding(*in_file)
    saving = after(before, Draft(), old)
    edited = after(during, saving, old)
    new = holding(*written(saving, old), rejected=saving.rejections(old))
    left = edited.after_save(saving, new)
    assert {*shown(left, new)} == {*shown(edited, old)}
    assert {*left.rejections(new)} == {*edited.rejections(old)}


def test_a_new_order_keeps_guesses_and_leaves_a_catalogues_words_out_of_the_file():
    guess, listed = Keyword(("gull",), Origin.GUESS), Keyword(("Client X",), Origin.LISTING)
    saved, draft = holding("sea", "sky", guess, listed), Draft(order=["sky", "Client X", "sea"])
    assert shown(draft, saved) == ["sky", "Client X", "sea"]
    in_file = [("sea",), ("sky",), ("gull",)]
    assert draft.edit(saved, None).applied_to(in_file) == [("sky",), ("sea",), ("gull",)]
