"""Libraries that are not in English, and the headings of keyword hierarchies."""

import pytest
from scenes import record, sample, vector, words
from tagged_photos import photo

from tagkin import Library
from tagkin.privacy import why_withheld
from tagkin.records import Keyword
from tagkin.vocabulary.language import is_english, language_of, listed_form, to_english

GERMAN = ["Bäume", "Wald", "Bank", "Katzen", "Boot"]
JUNE_2019, YEAR = 1_560_000_000, 365 * 86_400


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    facts = {"taken": JUNE_2019, "place": (53.55, 9.99)}
    with Library(tmp_path_factory.mktemp("german")) as library:
        library.add(record(f"/{n}.jpg", vector("park", n), GERMAN, **facts) for n in range(6))
        yield library


@pytest.fixture(scope="module")
def cat(german):
    return german.look(sample("chelsea"))


@pytest.mark.parametrize(
    ("keywords", "language"),
    [
        ("Hund Strand Meer Sport portrait", "de"),
        ("chiens plage mer nature animal portrait", "fr"),
        ("perros playa mar animal", "es"),
        ("dog beach sea sky Hund Strand Meer", "en"),
        ("boot gift hut rock", "en"),
        ("hond zee lucht", "en"),
        ("", "en"),
    ],
)
def test_the_language_is_told_from_the_keywords(keywords, language):
    assert language_of(dict.fromkeys(keywords.split(), 1)) == language


def test_plurals_are_translated_but_places_are_no_plurals():
    texts = ("Vögel", "Häuser", "Berge", "Bergen", "Polen")
    assert [to_english(t, "de") for t in texts] == ["bird", "house", "mountain", None, "Poland"]


def test_built_in_words_follow_the_library_and_repeat_none_of_its_words(german, cat):
    found = words(german.suggest(cat))
    assert {"Katzen", "Tier", "Haustier"} <= {*found} and "Katze" not in found
    assert [word for word in found if is_english(word) and not listed_form(word, "de")] == []


@pytest.mark.parametrize("tick", ["Storch", "stork"])
def test_a_tick_brings_its_broader_words_in_that_language(german, cat, tick):
    found = {entry.keyword: entry.score for entry in german.suggest(cat, accept=tick)}
    assert found["Vogel"] > 0.9 and len(found.keys() & {"Storch", "stork", "bird"}) == 1


def test_completion_is_in_that_language(german):
    assert german.complete("hun")[0].keyword == "Hund"
    assert "Hut" in [entry.keyword for entry in german.complete("hut")]
    assert not german.complete("butterf")


def test_a_bench_is_not_held_back_as_a_place(german):
    facts = {"taken": JUNE_2019 + YEAR, "place": (48.137, 11.575)}
    (later,) = german.look_all(record("/new.jpg", vector("park", 9), **facts))
    assert {"Bank", "München", "Bayern", "Deutschland"} <= {*words(german.suggest(later, 60))}


@pytest.mark.parametrize(("language", "word"), [("fr", "chat"), ("es", "gato"), ("en", "cat")])
def test_the_language_can_be_set(tagkin, library, cat, language, word):
    assert "cat" in words(library.suggest(cat), 5)
    assert f"language    {language}" in tagkin("settings", "--language", language)[1]
    assert word in words(library.suggest(cat), 5)


def test_an_agency_that_wants_english_gets_it(german, tmp_path):
    def exported(agency, *keywords):
        tags = [f"-XMP:Subject={keyword}" for keyword in keywords]
        result = german.export(photo(tmp_path / "a.jpg", *tags), agency=agency)
        return result.entries[0].keywords, " ".join(p.cause for p in result.problems)

    own = ("Bäume", "Baum", "Boot", "München", "Alstertal")
    keywords, notes = exported("shutterstock", *own)
    assert keywords == ("tree", "boat", "Munich", "Alstertal")
    assert "Boot = boat" in notes and "could not be translated, and stay: Alstertal" in notes
    assert exported("adobe", *own)[0] == own
    assert exported("shutterstock", "boot", "leather", "shoe")[0] == ("boot", "leather", "shoe")


@pytest.mark.parametrize(
    "text",
    ["subject matter", "Descriptors", "colour descriptors", "02 WHERE", "Image Type", "Orte"],
)
def test_headings_are_recognised(text):
    assert why_withheld(Keyword((text,))) == "heading"


@pytest.mark.parametrize("text", ["dark matter", "blood type", "The Who", "theme park", "type"])
def test_subjects_are_no_headings(text):
    assert why_withheld(Keyword((text,))) is None


def test_flattened_headings_are_neither_suggested_nor_exported(library, tmp_path):
    flat = ["subject matter", "descriptors", "beach"]
    library.add(record(f"/{n}.jpg", vector("beach", n), flat) for n in range(6))
    found = library.suggest(vector("beach", 9), vocabulary="library")
    assert words(found) == ["beach"]
    assert {entry.reason for entry in found.withheld} == {"heading"}
    tags = [f"-XMP:Subject={word}" for word in flat]
    file = photo(tmp_path / "a.jpg", *tags, "-HierarchicalSubject=subject matter|beach")
    assert library.export(file, agency="alamy").entries[0].keywords == ("beach",)
