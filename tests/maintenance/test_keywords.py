"""Listing keywords, and renaming them in files and in all that only the library holds."""

import json
import random
import shutil
from dataclasses import replace

import pytest
from kept_libraries import bytes_of, direction, knowledge, put_picture
from scenes import record
from tagged_photos import exiftool, guess, keywords, save

from tagkin import Failure, Library, TagkinError
from tagkin.library import Feedback, Photo
from tagkin.metadata import read_metadata
from tagkin.records import Keyword, Origin
from tagkin.sources import locate
from tagkin.vocabulary import ControlledVocabulary


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library", encoder="vectors:8") as opened:
        yield opened


@pytest.fixture
def put(library, tmp_path):
    """Make a photo with these keywords in its file, and add it."""

    def put(number, *words, listed=None, **facts):
        file = put_picture(tmp_path / f"photos/{number}.jpg", number)
        save(file, *words)
        library.add(offered(file, listed, **facts))
        return file

    return put


def offered(file, listed=None, **facts):
    made = record(str(file), direction(int(file.stem)), listed or (), **facts)
    return replace(made, stamp=locate(str(file))[1], listed=listed and made.listed)


def held(library, file):
    return sorted({"|".join(k.path) for k in library.photo(file).metadata.keywords})


def counts(library, **options):
    return {entry.keyword: entry.photos for entry in library.keywords(**options)}


def state(library, tmp_path):
    return bytes_of(tmp_path / "photos"), knowledge(library, but=["stamp"]), library.settings


def test_a_merge_reaches_every_kind_of_photo_and_is_undone_whole(library, put, tmp_path):
    plain = put(0, "sky", "Ocan", "gull")
    guessed, both = put(1, guess("ocan")), put(2, "ocan", "Nature|ocean")
    manifest = put(3, "sky", listed=["ocan"])
    catalogued = put(4, listed=["ocan", "quay"], catalogue="lightroom")
    ticked, refusing, deleted = put(5), put(6, "sky"), put(7, "ocan")
    library.add(fileless := record("/only/listed.jpg", direction(9), ["ocan", "sand"]))
    for file, verdict in (ticked, Feedback.of(["ocan"])), (refusing, Feedback.of([], ["ocan"])):
        library.confirm((Photo(direction(int(file.stem)), file=str(file)), verdict))
    deleted.unlink()
    before = state(library, tmp_path)

    preview = library.rename_keywords({"ocan": "ocean"}, "merge", dry_run=True)
    assert state(library, tmp_path) == before
    results = library.rename_keywords({"ocan": "ocean"}, "merge")
    assert [(r.file, r.changed) for r in preview] == [(r.file, r.changed) for r in results]
    assert len(results) == 9
    assert exiftool().words(plain)[:3] == ["sky", "ocean", "gull"]
    assert (keywords(guessed), keywords(both)) == (["Nature|ocean?"], ["Nature|ocean"])
    assert (keywords(manifest), {*keywords(catalogued)}) == (["sky"], {"Nature|ocean", "quay"})
    assert library.photo(refusing).rejected == ("ocean",)
    library.add([fileless, offered(manifest, ["ocan"]), offered(catalogued, ["ocan", "quay"])])
    assert counts(library) == {"Nature|ocean": 7, "sky": 3, "gull": 1, "quay": 1, "sand": 1}

    assert len(library.undo()) == 9
    after = state(library, tmp_path)
    assert after[0] == before[0]
    for file, (photo, _) in before[1].items():
        now = library.photo(file)
        assert {*now.metadata.keywords} == {*photo.metadata.keywords}, file
        assert (now.rejected, now.overruled) == (photo.rejected, ())
    assert library.undo() == []


def test_a_branch_takes_along_what_is_below_it_and_its_flat_copies(library, put):
    file = put(0, "Places|Spain|Cadiz", "Spain", "Places", "beach")
    other = put(1, "Spain", "dog")
    library.rename_keywords({"Places|Spain": "España"})
    assert keywords(file) == ["Places|España|Cadiz", "España", "Places", "beach"]
    assert keywords(other) == ["Spain", "dog"]
    library.rename_keywords({"españa": "Places|Europe", "dog": "Animals"}, "move")
    assert keywords(file) == ["Places|Europe|España|Cadiz", "España", "Places", "beach"]
    assert keywords(other) == ["Spain", "Animals|dog"]
    library.rename_keywords({"dog": ""}, "move")
    library.rename_keywords({"dog": "Dog"})
    assert keywords(other) == ["Spain", "Dog"]
    assert exiftool().words(other)[:2] == ["Spain", "Dog"]


def test_settings_follow_a_rename_but_a_merge_blocks_no_good_word(library, put):
    put(0, "todo list", "ocan", "ocean")
    library.configure(blocked=["Todo list", "ocan"], allowed=["ocan"])
    assert library.rename_keywords({"todo list": "later"}).notes == [
        "later is blocked in place of Todo list."
    ]
    library.rename_keywords({"ocan": "ocean"}, "merge")
    assert (library.settings.blocked, library.settings.allowed) == (("later", "ocan"), ("ocan",))
    library.undo()
    library.undo()
    assert library.settings.blocked == ("Todo list", "ocan")


@pytest.mark.parametrize(
    ("action", "changes", "message"),
    [
        ("rename", {"zebra": "horse"}, "No photo of the library has the keyword 'zebra'"),
        ("rename", {"georgia": "x"}, "Name one: Europe|Georgia, USA|Georgia"),
        ("rename", {"rose": "roses"}, "Name one: People|Rose, |rose"),
        ("rename", {"USA": " | "}, "needs a new name"),
        ("rename", {"USA": "a\x01"}, "cannot be a keyword"),
        ("rename", {"USA": "Europe", "Europe": "EU"}, "renamed in its turn"),
        ("move", {"USA": "USA|Georgia"}, "cannot go below itself"),
        ("erase", {"USA": "x"}, "rename, merge or move"),
    ],
)
def test_an_unclear_change_is_refused(library, action, changes, message):
    paths = "USA|Georgia", "Europe|Georgia", "People|Rose", "rose"
    library.add(record(f"/{n}.jpg", direction(n), [path]) for n, path in enumerate(paths))
    with pytest.raises(TagkinError) as refusal:
        library.rename_keywords(changes, action)
    assert message in str(refusal.value)
    assert counts(library, private=True) == dict.fromkeys(paths, 1)


@pytest.mark.parametrize(
    ("action", "changes"),
    [
        ("move", {"Quillon Vex": "Pets"}),
        ("move", {"Smithsons": ""}),
        ("rename", {"People": "Folk"}),
        ("rename", {"Private": "Jobs"}),
        ("rename", {"Nightjar deal": "Owlet deal"}),
        ("rename", {"Quillon Vex": "Pets|Quilon Vix"}),
        ("rename", {"Quillon's party": "Quilon's party"}),
        ("merge", {"Acme Ltd": "Clients|Acme"}),
    ],
)
def test_no_change_lets_a_private_word_out(library, put, tmp_path, action, changes):
    secret = ["People|Smithsons|Quillon Vex", "Smithsons", "Private|Acme Ltd", "Quillon's party"]
    flagged = Keyword(("Nightjar deal",), Origin.LISTING, private=True)
    file = put(0, "cat", *secret, listed=[flagged], catalogue="lightroom")
    library.add(record("/listed.jpg", direction(1), ["cat", flagged, *secret]))
    before = counts(library, private=True)
    library.rename_keywords(changes, action)
    assert counts(library, private=True) != before
    assert counts(library) == {"cat": 2}
    assert [match.keywords for match in library.search("cat")] == [("cat",)] * 2
    with Library(tmp_path / "elsewhere", encoder="vectors:8") as other:  # the file alone
        other.add(offered(file))
        assert other.search("cat")[0].keywords == ("cat",)


def test_a_misfiled_word_can_be_made_public_and_undo_leaves_no_word_private(library, put):
    file = put(0, "People|Skye Bridge")
    put(1, "Eilean Donan", "Private|castle job")
    (note,) = library.rename_keywords({"castle job": "Eilean Donan"}, "merge").notes
    assert note.startswith("Eilean Donan becomes private on all its photos")
    assert counts(library) == {}
    library.undo()
    assert counts(library) == {"Eilean Donan": 1}
    library.rename_keywords({"Skye Bridge": "Places"}, "move", public=True)
    assert "Places|Skye Bridge" in counts(library)
    assert not read_metadata(file).keywords[0].private


@pytest.mark.parametrize("finish", [True, False])
def test_a_batch_that_is_cut_short_is_finished_or_undone_as_one(library, tmp_path, finish):
    files = [put_picture(tmp_path / f"photos/{n}.jpg", n) for n in range(70)]
    for file in files:
        save(file, "Pets|dog")
    library.add([*map(offered, files), record("/listed.jpg", direction(99), ["Pets|dog"])])
    before = state(library, tmp_path)

    def stop(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.rename_keywords({"dog": "Animals"}, "move", progress=stop)
    assert {keywords(file)[0] for file in files} == {"Pets|dog", "Animals|dog"}
    if finish:
        library.rename_keywords({"dog": "Animals"}, "move")
        assert counts(library) == {"Animals|dog": 71}
        assert {keywords(file)[0] for file in files} == {"Animals|dog"}
    library.undo()
    assert state(library, tmp_path) == before
    assert library.undo() == []


def test_files_that_changed_moved_or_are_away(library, put, tmp_path):
    edited, renamed = put(0, "ocan", "sky"), put(1, "ocan")
    away = put_picture(tmp_path / "drive/2.jpg", 2)
    save(away, "ocan")
    library.add(offered(away))
    save(edited, "gull", remove=["ocan"])
    renamed = renamed.rename(renamed.with_name("11.jpg"))
    shutil.move(away.parent, tmp_path / "unplugged")
    away.parent.mkdir()
    results = library.rename_keywords({"ocan": "ocean"})
    assert [result.file for result in results if isinstance(result, Failure)] == [str(away)]
    assert (keywords(edited), keywords(renamed)) == (["sky", "gull"], ["ocean"])
    shutil.move(tmp_path / "unplugged/2.jpg", away)
    library.rename_keywords({"ocan": "ocean"})
    assert keywords(away) == held(library, away) == ["ocean"]


def test_a_photo_that_has_swapped_names_with_a_changed_one_stays_in_the_library(tmp_path):
    one, other = (put_picture(tmp_path / f"photos/{n}.jpg", n) for n in range(2))
    save(one, "ocan")
    save(other, "forst")
    with Library(tmp_path / "library", encoder="classic") as library:
        library.add(one, other)
        spare = one.rename(one.with_name("spare"))
        other.rename(one)
        spare.rename(other)
        library.rename_keywords({"ocan": "ocean"})
        assert [match.file for match in library.search("forst")] == [str(one)]
        library.rename_keywords({"forst": "forest"})
        assert (keywords(one), keywords(other)) == (["forest"], ["ocean"])
        assert (held(library, one), held(library, other)) == (["forest"], ["ocean"])
        assert library.search("has:keywords").total == 2


def test_a_write_that_removes_a_manifests_word_says_so(library, put, tagkin):
    file = put(0, "sky", listed=["dog"])
    said = f"{file} -> the library\n  - dog\nChanged 1 photo.\n"
    assert tagkin("write", file, "--remove", "dog", "--library", library.path)[1] == said
    assert held(library, file) == ["sky"]
    said = f"{file} -> the library\n  + dog\nRestored 1 photo.\n"
    assert tagkin("undo", "--library", library.path)[1] == said


def test_any_changes_agree_with_a_model_and_undo_byte_for_byte(library, put, tmp_path):
    chance = random.Random(1)
    words = ["A|ant", "A|B|bee", "A|B|cow", "C|doe", "elk", "fox"]
    model = {put(n, *(own := chance.sample(words, 3))): own for n in range(4)}
    for n in range(4, 7):
        model[f"/{n}.jpg"] = chance.sample(words, 3)
        library.add(record(f"/{n}.jpg", direction(n), model[f"/{n}.jpg"]))
    before = state(library, tmp_path)
    for step in range(8):
        paths = sorted({path for own in model.values() for path in own})
        levels = chance.choice(paths).split("|")
        old = "|".join(levels[: chance.randint(1, len(levels))])
        leaves = [p for p in paths if not f"{p}|".startswith(f"{old}|")] * (old in paths)
        new = chance.choice([f"w{step}", f"P{step}|w{step}", *leaves[:2]])
        library.rename_keywords({f"|{old}": f"|{new}"}, "merge")
        for file, own in model.items():
            model[file] = [new + p[len(old) :] if f"{p}|".startswith(f"{old}|") else p for p in own]
            assert held(library, file) == sorted({*model[file]}), (old, new)
    while library.undo():
        pass
    assert state(library, tmp_path) == before


def test_proposed_merges(library):
    used = {"ocean": 5, "ocan": 1, "forest": 3, "forst": 1, "nikon": 3, "^nikon": 1, "car": 2}
    used |= {"Cars": 1, "house": 9, "horse": 1, "glass": 4, "glasses": 1, "gate": 9, "gato": 1}
    used |= {"A|crane": 3, "B|cranes": 1, "People|Robert": 9, "People|Roberts": 1, "50mm": 9}
    used |= {"60mm": 1, "Birds": 1, "Birds|gull": 1, "bird": 4}
    listed = [word for word, count in used.items() for _ in range(count)]
    library.add(record(f"/{n}.jpg", direction(n), [word]) for n, word in enumerate(listed))
    merges = library.proposed_merges(private=True)
    assert [(m.keyword.keyword, m.into.keyword, m.reason) for m in merges] == [
        ("^nikon", "nikon", "stray mark"),
        ("forst", "forest", "typing mistake"),
        ("ocan", "ocean", "typing mistake"),
        ("Cars", "car", "spelling"),
    ]


def test_all_proposed_merges_can_be_made_at_once(library):
    chance = random.Random(0)
    words = [
        "car",
        "Car",
        "CAR",
        "cars",
        "Cars",
        "A|car",
        "A|Cars",
        "B|car",
        "a|cars",
        "As|car",
        "^car",
        "ocean",
        "Ocean",
        "ocan",
        "A|ocan",
    ]
    for start in range(0, 60, 20):
        some = range(start, start + 20)
        library.add(record(f"/{n}.jpg", direction(n), chance.sample(words, 2)) for n in some)
        library.rename_keywords(dict(m.change for m in library.proposed_merges()), "merge")
        assert not {"cars", "Cars", "^car"} & {*counts(library)}
        assert library.search("car OR ocean OR ocan").total == start + 20


def test_undo_follows_a_relocated_photo(library, put, tmp_path):
    put(0, "ocan", listed=["ocan"])
    put(1, listed=["ocan"])
    library.rename_keywords({"ocan": "ocean"})
    library.relocate(tmp_path / "photos", (tmp_path / "photos").rename(tmp_path / "moved"))
    assert not any(isinstance(result, Failure) for result in library.undo())
    assert (counts(library), library.check().found) == ({"ocan": 2}, [])


def test_the_command_lists_previews_changes_and_writes_a_list(library, put, tagkin, tmp_path):
    gull = Keyword(("Birds", "gull"), Origin.LISTING, synonyms=("seagull",))
    file = put(0, "Birds", "gull", "Birdz|tern", "People|Anna", "Paris, France", guess("sea"))
    library.add(record(f"/{n}.jpg", direction(n), [gull, "Canon EOS R5"]) for n in (1, 2))
    assert tagkin("keywords", "list", "bird", "-n", 2)[1] == "      2  Birds|gull\n      1  Birds\n"
    listed = [*map(json.loads, tagkin("keywords", "list", "--format", "jsonl")[1].splitlines())]
    assert [(e["photos"], e["guesses"]) for e in listed if e["keyword"] in ("sea", "Anna")] == [
        (0, 1)
    ]
    preview = tagkin("keywords", "merge", "Birdz", "--into", "birds", "--dry-run")[1]
    assert "  - Birdz|tern\n  + Birds|tern\nWould change 1 photo." in preview
    assert "Birdz|tern" in keywords(file)
    assert tagkin("keywords", "merge", "Birdz", "--into", "birds")[0] == 0

    _, _, errors = tagkin("keywords", "list", "-o", saved := tmp_path / "list.txt")
    assert saved.read_text("utf-8") == "Birds\n\tgull\n\t\t{seagull}\n\ttern\n[Canon EOS R5]\n"
    assert "Paris, France" in errors
    assert ControlledVocabulary.read(saved).preferred("seagull").path == gull.path
    assert "\t[Anna]" in tagkin("keywords", "list", "--private", "--format", "lightroom")[1]
    for wrong in ["rename", "a"], ["move", "gull"], ["merge", "a", "b"], ["list", "--top"]:
        assert tagkin("keywords", *wrong)[0] == 2
