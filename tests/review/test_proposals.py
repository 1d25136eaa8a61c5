"""Proposed words and drafted texts, a photo's details for agencies, and RAW and JPEG pairs."""

import pytest
from photo_samples import dng
from scenes import sample
from stock_shoots import rows
from tagged_photos import exiftool
from web_servers import open_library, put_photo

from tagkin.errors import TagkinError
from tagkin.library import Proposal
from tagkin.metadata import Edit, read_metadata


@pytest.fixture
def seeing(tmp_path):
    with open_library(tmp_path / "seeing") as opened:
        yield opened


def texts(photo):
    return [keyword.text for keyword in photo.keywords]


def test_a_proposal_counts_for_nothing_until_it_is_confirmed(seeing, folder):
    before = (folder / "b.jpg").read_bytes()
    with seeing.review(folder) as review:
        cat, coffee = review.propose("a.jpg"), review.propose("b.jpg")
        assert "cat" in cat.keywords and "cat" in cat.title.lower() and coffee.title
        scores = [entry.score for entry in review.likely("a.jpg")]
        assert len(scores) >= 10 and scores == sorted(scores, reverse=True)
        assert not review.export("adobe").entries and not review.save().photos

        review.edit("a.jpg", confirm=cat, done=True)
        review.edit("b.jpg", done=True)
        assert review.propose("a.jpg") == Proposal()
        (row,) = review.export("shutterstock").entries
        assert (row.keywords, row.description) == (cat.keywords, cat.description)
        left_out = [p.file for p in review.export("adobe").problems if p.severity == "omitted"]
        assert left_out == ["b.jpg"]  # it is done, so its absence would go unnoticed
        assert review.save().photos == 1
    saved = read_metadata(folder / "a.jpg")
    assert (saved.title, saved.guessed) == (cat.title, ())
    assert (folder / "b.jpg").read_bytes() == before and not seeing.photo(folder / "b.jpg")


def test_what_a_person_said_since_overrules_a_proposal(seeing, folder):
    with seeing.review(folder) as review:
        cat, coffee = review.propose("a.jpg"), review.propose("b.jpg")
        review.edit("a.jpg", reject=["cat"])
        assert "cat" not in review.describe("a.jpg").title.lower().split()
        sheet = review.edit("a.jpg", confirm=cat, done=True)
        assert "cat" not in texts(review.photo("a.jpg")) and sheet.own and not sheet.title
        assert not review.photo("a.jpg").done

        exiftool().set(folder / "b.jpg", "-XMP-dc:Title=Morning")
        assert review.edit("b.jpg", confirm=coffee).title == "Morning"
        assert not review.describe("b.jpg", again=True).title
        review.edit("b.jpg", remove=["coffee"])
        assert "coffee" not in review.propose("b.jpg").keywords
        with pytest.raises(TagkinError, match="one photo at a time"):
            review.edit(review.photos, confirm=cat)


@pytest.mark.parametrize("way", ["remove", "undo", "discard"])
def test_a_draft_loses_a_word_that_leaves_the_photo(seeing, folder, way):
    with seeing.review(folder) as review:
        review.edit("a.jpg", accept=["Places|Lisbon"])
        assert "Lisbon" in (placed := review.propose("a.jpg")).description
        if way == "undo":
            review.undo_edit()
        else:
            review.edit("a.jpg", remove=["Lisbon"] * (way == "remove"), discard=way == "discard")
        assert not review.edit("a.jpg", confirm=placed).description
        fresh = review.propose("a.jpg")
        assert "Lisbon" not in fresh.title + fresh.description
        assert review.edit("a.jpg", confirm=fresh).title == fresh.title != ""


@pytest.mark.parametrize("way", ["typed", "in a file"])
def test_a_draft_loses_a_word_that_another_photo_marks_as_a_name(seeing, folder, way):
    with seeing.review(folder) as review:
        review.edit("a.jpg", accept=["Ocelot"])
        early = review.propose("a.jpg")
        assert "ocelot" in early.title.lower() and review.marks == 0
        if way == "typed":
            review.edit("b.jpg", accept=["People|Ocelot"])
        else:
            put_photo(folder / "b.jpg", "coffee", keywords=["People|Ocelot"])
            review.photo("b.jpg")
        assert review.marks == 1
        review.edit("a.jpg", confirm=Proposal((), early.title, early.description), done=True)
        photo = review.photo("a.jpg")
        assert (photo.title, photo.description, photo.done) == ("", "", False)
        later = review.describe("a.jpg")
        assert later.title and "ocelot" not in f"{later.title} {later.description}".lower()


def test_a_draft_loses_a_word_that_is_rejected_in_another_language(seeing, folder):
    seeing.configure(language="de")
    with seeing.review(folder) as review:
        cat = review.propose("a.jpg")
        assert "Katze" in cat.keywords and "cat" in cat.title.lower().split()
        assert not review.edit("a.jpg", reject=["Katze"], confirm=cat).title
        assert "cat" not in review.describe("a.jpg").title.lower().split()


def test_no_place_is_chosen_for_the_user(seeing, folder):
    position = [
        "-GPSLatitude=38.72",
        "-GPSLatitudeRef=N",
        "-GPSLongitude=9.14",
        "-GPSLongitudeRef=W",
    ]
    exiftool().set(folder / "a.jpg", *position)
    with seeing.review(folder) as review:
        places = {entry.keyword for entry in review.suggest("a.jpg", 80) if entry.place}
        review.edit("a.jpg", accept=["cat", "cats", "People|Zenobia"])
        filling = review.filling("a.jpg", "adobe")
        assert places and places.isdisjoint(
            word.rpartition("|")[2] for word in (*filling, *review.propose("a.jpg").keywords)
        )
        review.edit("a.jpg", accept=filling)
        assert len(review.export("adobe").entries[0].keywords) == 49 == len(filling) + 1


@pytest.mark.parametrize("saved", [False, True])
def test_a_persons_name_is_not_taken_for_the_word_that_it_spells(seeing, folder, saved):
    with seeing.review(folder) as review:
        review.edit("a.jpg", accept=["People|Rose"])
        if saved:
            review.save()
        proposal = review.propose("a.jpg")
    listed = seeing.suggest(folder / "a.jpg", accept=["People|Rose"] * (not saved))
    assert "Rose" in [entry.keyword.title() for entry in listed if entry.accepted]
    said = {*proposal.keywords, *proposal.title.lower().split(), *(e.keyword for e in listed)}
    assert "cat" in said and "flower" not in said


def test_rejecting_other_words_leaves_the_proposed_ones_and_pruning_brings_none(seeing, folder):
    with seeing.review(folder) as review:
        words = [entry.keyword for entry in review.likely("a.jpg")]
        assert len(words) > 15
        review.edit("a.jpg", reject=[entry.keyword for entry in review.suggest("a.jpg", 60)][-12:])
        assert len(review.likely("a.jpg")) >= len(words) - 2
        review.edit("a.jpg", reject=words[-6:])
        assert len(review.likely("a.jpg")) <= 14


def test_look_alikes_get_different_titles(seeing, folder):
    put_photo(folder / "c.jpg", "chelsea", 4)
    with seeing.review(folder) as review:
        first, second = review.describe("a.jpg"), review.describe("c.jpg")
        assert "" != first.title != second.title != "" and review.describe("a.jpg") == first


def test_a_word_is_proposed_across_a_burst_but_not_for_a_photo_that_is_only_alike(seeing, folder):
    put_photo(folder / "burst.jpg", "chelsea", 4)
    sample("chelsea").crop((110, 60, 240, 190)).save(folder / "eye.jpg")
    with seeing.review(folder) as review:
        review.analysed("a.jpg")
        review.edit("a.jpg", accept=["sofa", "rescue kitty"])
        assert {"sofa", "rescue kitty"} <= {e.keyword for e in review.likely("burst.jpg")}
        suggested = review.suggest("eye.jpg")
        assert {"sofa", "rescue kitty"} <= {e.keyword for e in suggested}
        chosen = [
            *(e.keyword for e in review.likely("eye.jpg")),
            *review.filling("eye.jpg", "adobe"),
        ]
        assert "cat" in chosen and {"sofa", "rescue kitty"}.isdisjoint(chosen)


def test_a_guess_in_the_file_is_the_draft(library, folder):
    library.write([(folder / "a.jpg", Edit(title="A sleepy cat", guessed=("title",)))])
    with library.review(folder) as review:
        assert not review.sheet("a.jpg").title
        review.edit("a.jpg", confirm=review.propose("a.jpg"))
        assert review.save().photos == 1
        assert "knows no words" in review.describe("b.jpg").note
    saved = read_metadata(folder / "a.jpg")
    assert (saved.title, saved.guessed) == ("A sleepy cat", ())


def test_details_stay_with_the_picture_and_reach_every_export(library, folder):
    categories = {"Adobe Stock": ["travel"], "shutterstock": ["Vintage", "Arts"]}
    with library.review(folder) as review:
        review.edit(review.photos, accept=["cat"], title="A cat")
        review.edit("a.jpg", categories=categories, editorial=True, releases=["Ann 1, Barn"])
        assert review.sheet(review.photos).mixed == ["categories", "editorial", "releases"]
        for step in (review.save, review.undo_save, review.save):
            assert step().photos == 2
        review.edit("a.jpg", accept=["pet"])
        review.edit("a.jpg", discard=True)
        for wrong in ({"adobe": ["Cats"]}, {"adobe": ["Food", "Travel"]}, {"nobody": []}):
            with pytest.raises(TagkinError):
                review.edit("a.jpg", categories=wrong)
    (folder / "a.jpg").rename(folder / "0.jpg")
    put_photo(folder / "a.jpg", "astronaut", keywords=["cat"])
    adobe = rows(library.export(folder, agency="adobe").sheets[0])
    assert [(row["Category"], row["Releases"]) for row in adobe[:2]] == [
        ("21", "Ann 1,Barn"),
        ("1", ""),
    ]
    with library.review(folder) as review:
        row = rows(review.export("shutterstock").sheets[0])[0]
        assert (row["Categories"], row["Editorial"]) == ("Vintage,Arts", "Yes")
        refused = review.refused("shutterstock")
        assert refused[review.photo("0.jpg")] == "Shutterstock needs 7 keywords, and it has 1"


def test_a_raw_file_and_its_jpeg_are_one_photo(library, folder):
    (folder / "a.dng").write_bytes(dng(image := sample("chelsea"), image))
    exiftool().set(folder / "a.dng", "-XMP-dc:Subject=fur", "-XMP-dc:Subject=dog")
    with library.review(folder) as review:
        jpeg, raw = review.photo("a.jpg"), review.photo("a.dng")
        assert (jpeg.raw, raw.jpeg) == (raw, jpeg) and review.sheet(jpeg).own == 2
        assert {e.keyword for e in review.suggest(jpeg) if e.accepted} == {"fur", "dog"}
        review.edit(jpeg, accept=["pet"])
        review.suggest(raw)
        assert not review.voters(jpeg, "pet", review.suggest(jpeg))
        review.undo_edit()
        review.edit(jpeg, accept=["cat"], remove=["dog"], title="A cat")
        review.edit([jpeg, "b.jpg"], accept=["fur"])
        review.edit([jpeg, "b.jpg"], remove=["fur"])
        assert {*texts(jpeg)} == {*texts(raw)} == {"fur", "cat"}
        assert [row.name for row in review.export("adobe").entries] == ["a.jpg"]
        for step in (review.save, review.undo_save, review.save):
            report = step()
            assert (report.photos, report.failures) == (1, [])
    saved = read_metadata(folder / "a.dng")
    assert ({k.text for k in saved.keywords}, saved.title) == ({"fur", "cat"}, "A cat")
    assert "cat" in exiftool().words(folder / "a.jpg", "XMP-dc:Subject")
