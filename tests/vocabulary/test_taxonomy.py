from collections import Counter
from dataclasses import fields

import numpy as np
import pytest

from tagkin.encoders import open_encoder
from tagkin.privacy import why_withheld
from tagkin.records import Keyword
from tagkin.vocabulary import builtin_words, needs_context
from tagkin.vocabulary.outlines import read_outlines
from tagkin.vocabulary.taxonomy import KINDS, taxonomy
from tagkin.vocabulary.translations import LANGUAGES, in_english, translated
from tagkin.workspace.word_embeddings import WordEmbeddings

WORDS = taxonomy()


def related(pairs, text):
    return {WORDS.texts[other] for other in pairs[np.isin(pairs[:, 0], WORDS.find(text)), 1]}


def outline(folder, text):
    (folder / "subject.txt").write_text(text)
    (folder / "opposites.txt").write_text("")
    return read_outlines(folder)


def test_the_compiled_file_matches_the_outlines():
    written = read_outlines()
    for field in fields(written):
        assert np.array_equal(getattr(written, field.name), getattr(WORDS, field.name)), field.name


def test_everything_is_embedded():
    embeddings = WordEmbeddings(open_encoder())
    texts = [*filter(None, WORDS.phrases), *(word.text for word in builtin_words())]
    assert [text for text in texts if not embeddings.is_shipped(text)] == []


def test_no_sense_is_listed_twice():
    senses = Counter(sense for sense in zip(WORDS.keys, WORDS.phrases, strict=True) if sense[1])
    assert [sense for sense, count in senses.items() if count > 1] == []
    plain = Counter(
        key
        for key, text, phrase in zip(WORDS.keys, WORDS.texts, WORDS.phrases, strict=True)
        if text == phrase
    )
    assert [key for key, count in plain.items() if count > 1] == []


def test_a_word_brings_its_broader_words():
    assert related(WORDS.broader, "stork") >= {"wading bird", "bird", "animal"}
    assert related(WORDS.broader, "Eiffel Tower") >= {"tower", "Paris", "France"}
    assert "New York" in related(WORDS.broader, "Manhattan")
    assert {WORDS.phrases[row] for row in WORDS.find("cranes")} == {
        "crane bird",
        "construction crane",
    }


def test_opposites_go_both_ways_and_no_word_implies_both():
    opposites = {*map(tuple, WORDS.opposites.tolist())}
    assert opposites == {(other, one) for one, other in opposites}
    assert "night" in related(WORDS.opposites, "day")
    implied = {row: {row} for row in range(len(WORDS))}
    for row, broader in WORDS.broader.tolist():
        implied[row].add(broader)
    contradictory = [
        WORDS.texts[row]
        for row, words in implied.items()
        if any((one, other) in opposites for one in words for other in words)
    ]
    assert contradictory == []


def test_no_word_is_junk_and_only_places_need_a_place():
    offered = np.flatnonzero(WORDS.grade).tolist()
    assert [WORDS.texts[row] for row in offered if why_withheld(Keyword((WORDS.texts[row],)))] == []
    assert KINDS[WORDS.kind[WORDS.find("Paris")[0]]] == "place"
    assert needs_context("Paris") == "place"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("bird| stork, stork", "listed twice"),
        ("bird| stork>wader", "no outline"),
        ("bird| stork\nstork: bird", "cycle"),
        ("bird stork", "malformed"),
    ],
)
def test_a_faulty_outline_is_refused(tmp_path, text, complaint):
    with pytest.raises(ValueError, match=complaint):
        outline(tmp_path, text)


def test_rivals_synonyms_and_grades(tmp_path):
    words = outline(tmp_path, "bird| emu; rhea\n  stork: jabiru\nbird: flock=flight of birds")
    rivals = {text for text, rival in zip(words.texts, words.rival, strict=True) if rival}
    assert rivals == {"emu", "rhea", "stork"}
    assert words.main[words.find("flight of birds")] == words.find("flock")[0]
    assert [words.grade[words.find(text)] for text in ("bird", "emu", "rhea")] == [5, 2, 1]


@pytest.mark.parametrize("language", LANGUAGES)
def test_common_and_broader_words_are_translated(language):
    rows = {*np.flatnonzero(WORDS.grade >= 4).tolist(), *WORDS.broader[:, 1].tolist()}
    words = [(WORDS.texts[row], WORDS.phrases[row]) for row in rows if WORDS.grade[row]]
    assert [text for text, phrase in words if not translated(text, language, phrase)] == []


def test_translations_go_both_ways_and_follow_the_sense():
    assert [translated("Dog", language) for language in LANGUAGES] == ["Hund", "chien", "perro"]
    assert in_english("hund", "de") == "dog"
    assert in_english("Bank", "de") == "bench"
    assert translated("crane", "de") is None
    assert translated("crane", "de", "crane bird") == "Kranich"
    assert in_english("Kran", "de") == "crane"
