"""An edit is a change against what the user saw, and belongs to a picture."""

import shutil

import pytest
from photo_samples import cat, dng
from tagged_photos import contents, exiftool
from web_servers import jpeg, put_photo

from tagkin import TagkinError
from tagkin.review.change import keywords_in


@pytest.fixture
def review(library, folder):
    put_photo(folder / "a.jpg", "chelsea", 0, ["Lisbon", "Marek", "new york", "Spian|Madrid"])
    with library.review(folder) as review:
        yield review


def paths(sheet):
    return ["|".join(entry.path) for entry in sheet.keywords]


def test_a_flat_word_is_filed_under_a_path(review, folder):
    sheet = review.edit("a.jpg", accept=["Places|Portugal|Lisbon", "People|Marek"])
    assert paths(sheet)[:2] == ["Places|Portugal|Lisbon", "People|Marek"]
    assert [entry.private for entry in sheet.keywords][:2] == [False, True]
    review.save()
    tree = exiftool().words(folder / "a.jpg", "XMP-lr:HierarchicalSubject")
    assert {"Places|Portugal|Lisbon", "People|Marek"} <= {*tree}


def test_a_word_that_is_retyped_corrected_stays_corrected(review):
    review.edit("a.jpg", remove=["new york", "Madrid"])
    expected = {"Lisbon", "Marek", "New York", "Spain|Madrid"}
    assert {*paths(review.edit("a.jpg", text="New York, Spain|Madrid"))} == expected
    review.save()
    assert {*paths(review.sheet("a.jpg"))} == expected


def test_rejecting_on_an_unanalysed_range_spares_the_owners_words(review, library, folder):
    review.edit(["b.jpg", "a.jpg"], accept=["home"])
    sheet = review.edit(["b.jpg", "a.jpg"], reject=["Lisbon", "snow"])
    assert "Lisbon" in paths(sheet) and all(photo.waiting for photo in review.photos)
    review.save()
    assert "Lisbon" in exiftool().words(folder / "a.jpg")
    assert library.photo(folder / "a.jpg").rejected == ("snow",)


@pytest.mark.parametrize("verdict", ["remove", "reject"])
@pytest.mark.parametrize("early", [False, True])
def test_a_word_that_another_program_adds_is_not_removed_unseen(review, folder, verdict, early):
    review.edit("b.jpg", accept=["travel", "cup"])
    for step in ("outside", "untick") if early else ("untick", "outside"):
        if step == "outside":
            exiftool().set(folder / "b.jpg", "-XMP-dc:Subject+=travel")
        else:
            review.edit("b.jpg", **{verdict: ["travel"]})
    review.save()
    assert exiftool().words(folder / "b.jpg") == ["travel", "cup"]


@pytest.mark.parametrize(("side", "title"), [("mine", "Mine"), ("theirs", "Theirs")])
def test_a_title_changed_on_both_sides_waits_for_a_choice(review, folder, side, title):
    review.sheet("b.jpg")
    exiftool().set(folder / "b.jpg", "-XMP-dc:Title=Theirs")
    review.sheet("b.jpg", client="another tab")
    (conflict,) = review.edit("b.jpg", title="Mine", accept=["cup"]).conflicts
    assert (conflict.field, conflict.mine, conflict.theirs) == ("title", "Mine", "Theirs")
    assert [failure.file for failure in review.save().failures] == ["b.jpg"]
    tags = exiftool().tags(folder / "b.jpg")
    assert (tags["XMP-dc:Subject"], tags["XMP-dc:Title"]) == ("cup", "Theirs")
    assert not review.edit("b.jpg", settle=side).conflicts
    assert not review.save().failures
    assert exiftool().words(folder / "b.jpg", "XMP-dc:Title") == [title]


def test_titles_of_several_photos_are_cleared_only_on_purpose(review):
    review.edit("a.jpg", title="One")
    assert review.edit(review.photos, title="").mixed == ["title"]
    review.edit(review.photos, title="x")
    review.edit(review.photos, title="")
    assert [photo.title for photo in review.photos] == ["One", ""]
    review.edit("b.jpg", title="One")
    review.edit(review.photos, title="")
    assert [photo.title for photo in review.photos] == ["", ""]


def test_unticking_a_partly_held_word_leaves_it_where_it_was(review):
    review.edit(review.photos, accept=["Places|Lisbon"])
    review.edit(review.photos, remove=["Lisbon"])
    assert (paths(review.sheet("a.jpg"))[0], paths(review.sheet("b.jpg"))) == ("Lisbon", [])
    assert not any(photo.unsaved for photo in review.photos)
    assert "Lisbon" not in paths(review.edit(review.photos, remove=["Lisbon"]))


def test_reordering_a_jpeg_keeps_the_words_of_its_raw(library, folder):
    (folder / "b.dng").write_bytes(dng(cat(), cat()))
    exiftool().set(folder / "b.jpg", "-XMP-dc:Subject=cup", "-XMP-dc:Subject=spoon")
    with library.review(folder) as review:
        review.edit("b.dng", accept=["raw"])
        review.edit("b.jpg", order=["spoon", "cup"])
        assert review.save().photos == 1  # a pair counts once
    assert "raw" in exiftool().words(folder / "b.xmp")
    assert exiftool().words(folder / "b.jpg")[:2] == ["spoon", "cup"]


def test_a_mistake_can_be_discarded_after_its_save_is_undone(review, folder):
    before = contents(folder)
    review.edit("a.jpg", accept=["mistake"], remove=["Lisbon"], title="Wrong", done=True)
    review.save()
    review.undo_save()
    assert "mistake" not in paths(review.edit("a.jpg", discard=True))
    assert (review.save().photos, contents(folder)) == (0, before)
    review.undo_edit()
    assert review.sheet("a.jpg").title == "Wrong"


def test_a_rejection_taken_back_after_a_save_leaves_the_library(review, library, folder):
    review.edit("b.jpg", accept=["cup"], reject=["dog", "snow"])
    review.save()
    assert review.edit("b.jpg", remove=["dog"]).rejected == ["snow"]
    assert review.save().photos == 1
    assert library.photo(folder / "b.jpg").rejected == ("snow",)
    review.undo_save()
    assert {*library.photo(folder / "b.jpg").rejected} == {"dog", "snow"}


def test_exact_copies_keep_their_own_edits(library, folder):
    shutil.copy(folder / "b.jpg", folder / "c.jpg")
    with library.review(folder) as review:
        review.edit("b.jpg", accept=["original"])
        review.edit("c.jpg", accept=["copy"])
    (folder / "c.jpg").rename(folder / "d.jpg")
    shutil.copy(folder / "b.jpg", folder / "e.jpg")
    with library.review(folder) as review:
        assert [paths(review.sheet(photo)) for photo in review.photos] == [
            [],
            ["original"],
            ["copy"],
            [],
        ]


@pytest.mark.parametrize("restart", [False, True])
def test_a_new_photo_under_an_old_name_starts_blank_and_the_old_one_may_return(
    library, folder, restart
):
    review = library.review(folder)
    review.edit("b.jpg", accept=["cup"], done=True)
    (folder / "b.jpg").rename(away := folder.with_name("away.jpg"))
    (folder / "b.jpg").write_bytes(jpeg("rocket"))
    if restart:
        review.close()
        review = library.review(folder)
    with review:
        assert (review.save().photos, review.photo("b.jpg").done) == (0, False)
        away.rename(folder / "back.jpg")
        assert review.photo("back.jpg").done and review.save().photos == 1
    assert [exiftool().words(folder / name) for name in ("b.jpg", "back.jpg")] == [[], ["cup"]]


def test_a_swap_with_a_photo_that_was_never_opened_keeps_the_edits(library, folder):
    with library.review(folder) as review:
        review.edit("b.jpg", accept=["cup"])
        for old, new in ("a.jpg", "c"), ("b.jpg", "a.jpg"), ("c", "b.jpg"):
            (folder / old).rename(folder / new)
        assert paths(review.edit("a.jpg", accept=["spoon"])) == ["cup", "spoon"]
        assert paths(review.sheet("b.jpg")) == []


def test_a_retouched_photo_keeps_its_edits(library, folder):
    with library.review(folder) as review:
        review.edit("b.jpg", accept=["cup"])
        review.suggest("b.jpg")
    (folder / "b.jpg").write_bytes(jpeg("coffee", 10))
    with library.review(folder) as review:
        assert paths(review.sheet("b.jpg")) == ["cup"]


def test_an_export_names_the_photos_that_it_cannot_read(review, folder):
    (folder / "b.jpg").write_bytes(b"not a picture")
    problems = review.export("adobe").problems
    assert [problem.file for problem in problems if problem.severity == "omitted"] == ["b.jpg"]


def test_copies_take_one_agency_and_a_folder_below_home(review, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    review.edit("b.jpg", accept=["tree", "sky"], title="A tree")
    assert review.make_copies("adobe", "~/upload", "b.jpg").photos == 1
    assert exiftool().words(tmp_path / "home/upload/adobe/b.jpg") == ["tree", "sky"]


def test_words_that_an_export_merges_are_marked(review):
    sheet = review.edit("b.jpg", accept=["tree", "sky", "Trees"])
    assert [entry.repeats for entry in sheet.keywords] == [False, False, True]
    assert review.export("adobe", "b.jpg").entries[0].keywords == ("tree", "sky")


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ('vinyl 12", "Washington, D.C.";sea', ['vinyl 12"', "Washington, D.C.", "sea"]),
        ('vinyl 12", vinyl 7"', ['vinyl 12"', 'vinyl 7"']),
        ('"vinyl 12"""\t“sky” \r\n\r\n"half, sea', ['vinyl 12"', "sky", '"half', "sea"]),
        ("\ufeffse\x00a\x0bsky\x07、猫， A | b ||,|", ["sea", "sky", "猫", "A|b"]),
        ("Washington, D.C., 1,000 islands, 1,2", ["Washington, D.C.", "1,000 islands", "1", "2"]),
        ("#sunset #beach C# #1", ["sunset", "beach C# #1"]),
        ("• sea\n- blue sky\n3. dune\n4) -5 degrees", ["sea", "blue sky", "dune", "-5 degrees"]),
        ("1. Mai, \u202ase\u200ba", ["1. Mai", "sea"]),
        ("['cat', 'cat's eye', \"dog, old\"]", ["cat", "cat's eye", "dog, old"]),
        ('[\n  "cat",\n  "dog"\n]', ["cat", "dog"]),
    ],
)
def test_pasted_text_is_split_as_people_mean_it(text, keywords):
    assert keywords_in(text) == (keywords, [])


def test_one_overlong_item_is_skipped_and_the_rest_are_kept(review):
    sheet = review.edit("b.jpg", text=f"cup, {'x' * 600}, spoon", title="A\x00 cup")
    assert (paths(sheet), len(sheet.skipped), sheet.title) == (["cup", "spoon"], 1, "A cup")
    with pytest.raises(TagkinError, match="500 characters"):
        review.edit("b.jpg", accept=["x" * 600])
