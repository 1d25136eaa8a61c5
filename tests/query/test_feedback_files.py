"""Feedback files and saved suggestions, as people edit them and as nobody should."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scenes import record, words

from tagkin import Library, TagkinError
from tagkin.query.batch import MAX_ROUNDS, read_rounds
from tagkin.sources.saved_suggestions import read_suggestions

LOOK = np.ones(8, np.float32)
NEW = record("/new.jpg", LOOK)

TEXTS = st.text(st.sampled_from("a|/\\. \0\n\ud800\udc80é"), max_size=4) | st.just("tree")
NAMES = st.sampled_from(
    ["file", "location", "accept", "Reject", "reject rest", "keyword", "path", "score", "accepted"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from([0, 1, 10**400]) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES | TEXTS, inner, max_size=3),
    max_leaves=4,
)
WORDS = st.lists(TEXTS, max_size=3) | st.dictionaries(TEXTS, VALUES, max_size=2) | VALUES
FILES = st.just("/new.jpg") | TEXTS | VALUES
ROUNDS = st.fixed_dictionaries(
    {"file": FILES, "accept": WORDS}, optional={"reject": WORDS, "reject_rest": VALUES}
)
ENTRIES = st.fixed_dictionaries(
    {"keyword": TEXTS}, optional={"path": WORDS, "score": VALUES, "accepted": VALUES}
)
SAVED = st.fixed_dictionaries({"file": FILES, "keywords": st.lists(ENTRIES | VALUES, max_size=3)})


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("trees"), encoder="vectors:8") as library:
        library.add(record(f"/{n}.jpg", LOOK, ["tree", "trees", "moss"]) for n in range(3))
        yield library


def saved(folder, *lines):
    written = (line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
    (folder / "lines.jsonl").write_bytes(b"\r\n".join(written))
    return folder / "lines.jsonl"


@settings(max_examples=200)
@given(ROUNDS | VALUES | st.binary(max_size=20))
@example({"file": "/new.jpg", "accept": {"tree": 10**400}})
@example({"file": "/new.jpg", "accept": "a\ud800", "reject": "a\0"})
@example({"file": "a\0", "accept": "tree"})
@example({"file": "a\ud800", "accept": "tree"})
@example(b"[" * 100_000)
def test_any_feedback_is_followed_or_refused_clearly(trees, line):
    try:
        *_, found = trees.suggest_all(NEW, feedback=saved(trees.path, line), method="consistency")
    except TagkinError as error:
        assert "lines.jsonl" in str(error)
    else:
        assert found.feedback.accepted == [entry.keyword for entry in found if entry.accepted]


@settings(max_examples=200)
@given(SAVED | VALUES | st.binary(max_size=20))
@example({"file": "a\ud800", "keywords": []})
def test_any_saved_suggestions_are_read_or_refused_clearly(trees, line):
    with suppress(TagkinError):
        for photo, keywords in read_suggestions(saved(trees.path, line), min_score=0.5):
            assert "\0" not in photo.file
            assert all(keyword.text.strip(" |") for keyword in keywords)


def test_files_that_were_joined_keep_their_marks_and_blank_lines(tmp_path):
    line = json.dumps({"File": "a.jpg", " Accept": ["sea"], "keywords": ["sea"]})
    file = saved(tmp_path, line.encode("utf-8-sig"), b" ", line.encode("utf-8-sig"))
    assert [line.feedback.accepted for line in read_rounds(file, False)] == [["sea"]] * 2
    assert [keywords[0].text for _, keywords in read_suggestions(file)] == ["sea"] * 2


def test_a_photo_has_a_limit_of_rounds(tmp_path):
    lines = [{"file": "a.jpg", "accept": "sea"}] * MAX_ROUNDS
    assert len(read_rounds(saved(tmp_path, *lines), False)) == MAX_ROUNDS
    with pytest.raises(TagkinError, match=r"a\.jpg has over 200 lines"):
        read_rounds(saved(tmp_path, *lines, lines[0]), False)


def test_raw_feedback_keeps_a_word_apart_from_its_plural(trees, tmp_path):
    options = {"raw": True, "method": "votes"}
    first = trees.suggest(LOOK, **options)
    assert words(first.refine(reject=["tree", "trees"])) == ["moss"]
    assert words(first.refine("tree").refine(reject_rest=True)) == ["tree"]
    said = {"accept": "trees", "reject": "tree"}
    assert words(trees.suggest(LOOK, **said, **options)) == ["trees", "moss"]
    file = saved(tmp_path, {"file": "/new.jpg", **said})
    assert [*map(words, trees.suggest_all(NEW, feedback=file, **options))] == [["trees", "moss"]]
    with pytest.raises(TagkinError, match="both accepted and rejected"):
        trees.suggest(LOOK, **said)
