"""Drafts that tagkin makes itself, with the real model."""

import io
import json
import random
import re

import pytest
from photo_samples import dng
from PIL import Image
from scenes import vector
from tagged_photos import exiftool
from web_servers import TOKEN, jpeg, put_photo, serving

from tagkin import Library
from tagkin.captions.english import plural, rows_of, with_article
from tagkin.metadata import Edit, read_metadata
from tagkin.vocabulary.taxonomy import taxonomy
from tagkin.vocabulary.wordlists import sections
from tagkin.web.app import api_app


def said(caption):
    return f"{caption.title} {caption.description}".lower()


@pytest.mark.parametrize(
    ("name", "subject"), [("chelsea", "cat"), ("coffee", "coffee|espresso"), ("rocket", "rocket")]
)
def test_a_draft_names_the_subject(library, name, subject):
    caption = library.describe(jpeg(name))
    assert re.search(subject, caption.title.lower())
    assert re.fullmatch(r"[A-Z][^,.]{2,69}", caption.title)
    assert re.fullmatch(r"[A-Z].{2,178}\.", caption.description)


def test_names_come_from_accepted_words_alone(library, tmp_path):
    file = put_photo(tmp_path / "a.jpg", "chelsea")
    exiftool().set(file, "-GPSLatitude=38.72", "-GPSLatitudeRef=N", "-GPSLongitude=9.14")
    assert not re.search(r"\s[A-Z]", library.describe(file).description)
    ticked = library.suggest(file, accept=["Maine Coon", "Portugal", "Lisbon"], describe=True)
    assert re.search("Maine [Cc]oon.* in Lisbon$", ticked.caption.title)
    assert ticked.caption.description.endswith("in Lisbon, Portugal.")


def test_an_accepted_country_follows_a_range_that_spans_several(library):
    ticked = library.suggest(jpeg("chelsea"), accept=["Himalayas", "Nepal"], describe=True)
    assert "Nepal" in ticked.caption.description


def test_a_word_of_the_users_own_can_be_the_subject(library):
    own = "rocket launch complex at dusk"
    assert own in said(library.suggest(jpeg("rocket"), accept=[own], describe=True).caption)


def test_a_raw_file_does_not_use_up_its_jpegs_title(library, tmp_path):
    (folder := tmp_path / "shoot").mkdir()
    picture = Image.open(put_photo(folder / "a.jpg", "chelsea"))
    (folder / "a.dng").write_bytes(dng(picture))
    put_photo(folder / "b.jpg", "chelsea")
    _, twin, other = (one.caption.title for one in library.suggest_all(folder, describe=True))
    assert library.describe(folder / "a.jpg").title == twin != other


def test_a_place_may_come_from_a_persons_text_but_not_from_a_draft(library, tmp_path):
    file = put_photo(tmp_path / "a.jpg", "chelsea")
    library.write({file: Edit(title="Seen in Lisbon", guessed=["title"])})
    assert "lisbon" not in said(library.describe(file))
    library.confirm_guesses(file)
    assert "lisbon" in said(library.describe(file))


def test_rejected_and_blocked_words_never_appear(library):
    chance = random.Random(0)
    result = library.suggest(jpeg("astronaut"))
    caption = library.describe(result)
    for _ in range(3):
        word = chance.choice(re.findall("[a-z]{3,}", caption.title.lower()))
        caption = library.describe(result := result.refine(reject=[word]))
        assert word not in re.findall("[a-z]+", said(caption))
    library.configure(blocked=["Cats"])
    assert not re.search(r"\bcat\b", said(library.describe(jpeg("chelsea"))))


@pytest.mark.parametrize("raw", [False, True])
def test_private_words_never_appear(library, tmp_path, raw):
    names = [
        "People|Paris",
        "People|Rose",
        "Private|kitten",
        "Anna Kowalski",
        "Anna Kowalski's cat",
    ]
    file = put_photo(tmp_path / "a.jpg", "chelsea", keywords=[*names, "Paris", "rose"])
    caption = library.suggest(file, describe=True, raw=raw).caption
    assert "cat" in said(caption)
    assert not re.search("paris|rose|kitten|anna", said(caption))


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Tabby cat with green eyes", "Tabby cat with green eyes"),
        ("Tabby cat with green eyes in Lisbon", "Tabby cat with green eyes"),
        ("Tabby cat with green eyes and a dog", "Tabby cat with green eyes"),
        ("Tabby cat with green eyes, 2019", "Tabby cat with green eyes"),
        ("Tabby cat with Rose", None),
        ("Whiskers the Tabby Cat Belongs to Kowalski", None),
    ],
)
def test_the_owners_title_on_a_look_alike(library, tmp_path, title, expected):
    own = library.describe(jpeg("chelsea", 8)).title
    file = put_photo(tmp_path / "a.jpg", "chelsea", keywords=["cat", "People|Rose"])
    exiftool().set(file, f"-XMP-dc:Title={title}")
    library.add(file)
    assert library.describe(jpeg("chelsea", 8)).title == (expected or own)


def test_a_series_gets_different_titles_which_write_takes(library, tagkin, tmp_path):
    files = [put_photo(tmp_path / "shoot" / f"{n}.jpg", "rocket", n) for n in range(4)]
    exiftool().set(files[0], "-XMP-dc:Title=Mine")
    _, out, _ = tagkin("suggest", tmp_path / "shoot", "--describe", "--format", "jsonl")
    lines = [*map(json.loads, out.splitlines())]
    assert len({line["title"] for line in lines}) == 4
    (tmp_path / "words.jsonl").write_text(out)
    tagkin("write", "--from", tmp_path / "words.jsonl")
    found = [*map(read_metadata, files)]
    assert [one.title for one in found] == ["Mine", *(line["title"] for line in lines[1:])]
    assert [one.guessed for one in found[:2]] == [("description",), ("title", "description")]


def test_without_a_model_the_accepted_words_make_the_draft(tmp_path):
    with Library(tmp_path, encoder="vectors:768") as library:
        nothing = library.describe(vector("beach"))
        assert (nothing.title, "knows no words" in nothing.note) == ("", True)
        result = library.suggest(vector("beach"), accept=["beach", "dog", "running"], describe=True)
    assert result.caption.description == "A dog is running along the beach."


@pytest.mark.parametrize(
    ("words", "description"),
    [
        ("boat, lake, Netherlands", "A boat on the lake in the Netherlands."),
        ("sheep, Scotland, Isle of Skye", "A sheep on the Isle of Skye, Scotland."),
        ("bench, river, Thames", "A bench by the Thames."),
        ("castle, Duart Castle, coast", "Duart Castle on the coast."),
        ("couple, kissing, park", "A couple is kissing in the park."),
        ("woman, two people, walking, snow", "Two women are walking through the snow."),
        ("man, hat, guitar", "A man in a hat is playing a guitar."),
        ("utility room, door", "A utility room with a door."),
        ("house, sidewalk, city", "A house in the city."),
        ("gull, city, beach, outdoors, England", "A gull on the beach in England."),
        ("boat, misty", "A boat in the fog."),
        ("suv, road", "An SUV on a road."),
        ("girl, eating, apple", "A girl is eating an apple."),
        ("cake, plate", "A cake on a plate."),
        ("man, plate", "A man with a plate."),
    ],
)
def test_accepted_words_stand_as_english_has_them(tmp_path, words, description):
    with Library(tmp_path, encoder="vectors:768") as library:
        result = library.suggest(vector("beach"), accept=words.split(", "), describe=True)
    assert result.caption.description == description


def test_any_accepted_words_give_a_draft_that_agencies_take(tmp_path):
    words, chance = taxonomy(), random.Random(0)
    everyday = [text for text, grade in zip(words.texts, words.grade, strict=True) if grade > 3]
    with Library(tmp_path, encoder="vectors:768") as library:
        for _ in range(40):
            accepted = ["dog", *chance.sample(everyday, chance.choice([1, 5, 40]))]
            caption = library.suggest(vector("beach"), accept=accepted, describe=True).caption
            assert re.fullmatch(r"[A-Z][^,_]{2,69}", caption.title), accepted
            assert len(caption.description.split()) >= 4 and len(caption.description) <= 180


def test_only_a_photo_without_colour_is_called_black_and_white(library):
    picture = Image.open(io.BytesIO(jpeg("chelsea")))
    assert "in black and white" in said(
        library.suggest(picture.convert("L"), describe=True).caption
    )
    assert "in black and white" not in said(library.describe(picture))


def test_over_http(library):
    with serving(api_app(library, TOKEN)) as client:
        first = client.post("/api/photos?describe=true", content=jpeg("rocket")).json()
        path = f"/api/photos/{first['photo']}/suggestions"
        other = client.post(path, json={"describe": True, "avoid": [first["title"]]}).json()
        assert client.post(path, json={}).json()["title"] is None
    assert "rocket" in first["description"].lower()
    assert other["title"] not in ("", first["title"])


def test_english():
    nouns = ["owl", "unicycle", "snow", "jeans", "woman", "wolf", "bus", "city", "sheep", "person"]
    assert [*map(with_article, nouns[:4])] == ["an owl", "a unicycle", "snow", "jeans"]
    assert " ".join(map(plural, nouns[3:])) == "jeans women wolves buses cities sheep people"


def test_the_grammar_lists_only_words_of_the_taxonomy():
    lists = dict(sections("lists/grammar"))
    del lists["uncountable"], lists["same in the plural"]  # these go by a keyword's last word
    del lists["coats"], lists["capitals"], lists["names with the"]
    named = {
        entry.split()[0] if heading.startswith("adjectives") else entry
        for heading, entries in lists.items()
        for entry in entries
    }
    assert len(taxonomy()) and [word for word in sorted(named) if not rows_of(word)] == []
