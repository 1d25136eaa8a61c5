import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kept_libraries import (
    ANNA,
    WORDS,
    assert_sound,
    bytes_of,
    direction,
    knowledge,
    of_vectors,
    put_picture,
)
from scenes import record, words

from tagkin import Library, TagkinError
from tagkin.ingest.identify import former_name
from tagkin.library import Feedback, Photo
from tagkin.records import Fingerprint, Keyword, Metadata, Origin
from tagkin.store import StoredPhoto

KINDS = ["jsonl", "parquet"]
texts = st.text(st.sampled_from('aB |;,"\\\n é東😀\udcff\u2028'), max_size=5)
names = st.sampled_from([*WORDS[:4], "Ida"]) | texts.filter(str.strip)
few = lambda items, least=0: st.lists(items, min_size=least, max_size=3).map(tuple)  # noqa: E731
rarely = st.sampled_from([False, False, False, True])
keywords = st.builds(Keyword, few(names, 1), st.sampled_from(Origin), rarely, rarely, few(names))
numbers = st.floats(-90, 90)
photos = st.builds(
    StoredPhoto,
    texts.map("/photos/{}.jpg".format),
    st.builds(
        Metadata, few(keywords), texts, texts, texts, st.none() | numbers,
        st.none() | st.tuples(numbers, numbers), few(names), texts, texts, rarely,
        st.integers(-1, 5), texts, texts, few(st.sampled_from(["title", "description"])), texts,
    ),
    st.sampled_from(["", "unread", "1f-2e-3d 4-5-6"]),
    st.integers(0, 2**32),
    st.none() | st.binary(min_size=16, max_size=16),
    few(st.sampled_from(["title", "taken"])),
    few(names),
    fingerprint=st.none() | st.binary(min_size=21, max_size=21).map(Fingerprint),
    overruled=few(texts.map(lambda text: json.dumps(["title", text]))),
    dismissed=few(names).map(lambda words: words[:1]),
)  # fmt: skip


def scores(library, **options):
    suggested = library.suggest(direction(99), **options).keywords
    return [(entry.path, pytest.approx(entry.score, abs=1e-3)) for entry in suggested]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=15)
@given(st.lists(photos, max_size=8, unique_by=lambda p: p.file), few(few(names, 1)), few(names))
def test_dump_add_dump_is_the_identity(tmp_path_factory, kind, photos, lists, blocked):
    folder = tmp_path_factory.mktemp("dump")
    first, second = folder / f"first.{kind}", folder / f"second.{kind}"
    with Library(folder / "a", encoder="vectors:8") as library, Library(folder / "b") as restored:
        library.configure(blocked=blocked, originals="never")
        with library.workspace.writing() as transaction:
            gone = transaction.put(StoredPhoto("/gone", Metadata((ANNA,))), direction(50))
            for number, photo in enumerate(photos):
                transaction.put(photo, direction(number))
            for number, listed in enumerate(lists):
                transaction.put_keyword_list("/lists.csv", number, listed)
            transaction.put_drives(["/mnt/\udcff"])
        with library.workspace.writing() as transaction:
            transaction.delete(gone)
        library.confirm()
        assert library.dump(first).photos == len(photos)
        report = restored.add(first)
        assert (report.added, report.keyword_lists) == (len(photos), len(lists))
        assert not report.failures and not restored.dump(second).failures
        assert first.read_bytes() == second.read_bytes()
        assert knowledge(restored) == knowledge(library)
        assert restored.settings == library.settings
        for method in "blend", "votes":
            assert scores(restored, method=method) == scores(library, method=method)
        assert restored.add(first).unchanged == len(photos)
        assert_sound(restored)


@pytest.mark.parametrize("kind", KINDS)
def test_a_restored_library_encodes_nothing(files, pictures, tagkin, tmp_path, kind):
    backup, restored = tmp_path / f"backup.{kind}", tmp_path / "restored"
    assert tagkin("dump", backup) == (0, f"Dumped 4 photos to {backup}.\n", "")
    pictures.rename(tmp_path / "unplugged")
    assert tagkin("add", backup, "--library", restored)[:2] == (0, "4 added (0 encoded)\n")
    (tmp_path / "unplugged").rename(pictures)
    assert tagkin("add", pictures, "--library", restored)[1] == "4 unchanged (0 encoded)\n"
    assert knowledge(Library(restored)) == knowledge(files)
    assert len(tagkin("suggest", backup, "--format", "jsonl")[1].splitlines()) == 4


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dimensions", [1, 7, 768])
def test_vectors_of_any_length_and_range_come_back_exactly(tmp_path, kind, dimensions):
    directions = [direction(number, dimensions) for number in range(30)]
    for number, vector in enumerate(directions if dimensions == 768 else ()):
        vector[[215, 242]] = np.array([1, -1]) * (number - 15)  # the model's two large axes
    with Library(tmp_path / "a", encoder=f"vectors:{dimensions}") as library:
        library.add(record(f"/{n}.jpg", vector, []) for n, vector in enumerate(directions))
        library.dump(backup := tmp_path / f"backup.{kind}")
        with Library(tmp_path / "b") as restored:
            assert not restored.add(backup).failures
            assert knowledge(restored) == knowledge(library)


@pytest.mark.parametrize("kind", KINDS)
def test_photos_that_another_program_changes_meanwhile_are_dumped_whole(tmp_path, kind):
    def write(progress):
        if not other.photo("/late.jpg"):
            other.add(record("/late.jpg", direction(0), [ANNA, "Birds|egret"]))
            other.remove("/photos/01099.jpg")

    with of_vectors(tmp_path / "a", 1100) as library, Library(library.path) as other:
        assert not library.dump(backup := tmp_path / f"backup.{kind}", progress=write).failures
        with Library(tmp_path / "b") as restored:
            assert not restored.add(backup).failures
            assert knowledge(restored) == knowledge(library)


@pytest.mark.parametrize("old_picture", ["renumbered", "overwritten"])
def test_a_name_that_another_picture_takes_meanwhile_mixes_no_words(
    files, pictures, tmp_path, old_picture
):
    first, backup = pictures / "0.jpg", tmp_path / "backup.jsonl"

    def change(progress):
        if progress.done == 4:
            if old_picture == "renumbered":
                first.rename(pictures / "9.jpg")
            put_picture(first, 50)
            files.add(pictures)
            files.confirm((files.look(first), Feedback.of(["heron"], [])))

    files.dump(backup, progress=change)
    assert backup.read_text().count(json.dumps(str(first))) == 2
    with Library(tmp_path / "restored") as restored:
        assert not restored.add(backup).failures and not restored.add(pictures).failures
        for photo in files.photos():
            name = former_name(photo.file)
            twins = [p for p in restored.photos() if p.fingerprint == photo.fingerprint]
            assert [(former_name(p.file), p.metadata.keywords, p.rejected) for p in twins] == [
                (name, photo.metadata.keywords, photo.rejected)
            ]
        assert restored.photo(first).fingerprint == files.photo(first).fingerprint
        assert_sound(restored)


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM terms WHERE id = 1",
        "UPDATE terms SET keyword = '[1]' WHERE id = 1",
        "UPDATE photos SET owner = 'another' WHERE id = 3",
        "UPDATE photos SET keywords = x'ffff0000', checksum = NULL WHERE id = 3",
        "INSERT INTO keyword_lists VALUES (x'01', x'0000'), (x'02', x'0000')",
    ],
)
def test_a_damaged_library_is_not_dumped_as_if_it_were_sound(vectors, tmp_path, damage):
    with vectors.store.locked() as writer:
        writer.database.execute(damage)
    with pytest.raises(TagkinError, match="tagkin check"):
        vectors.dump(tmp_path / "backup.jsonl")
    assert not [*tmp_path.glob("backup*")]


def test_spellings_that_are_not_valid_unicode_can_be_restored(tmp_path):
    spellings = [Keyword((text,)) for text in ("caf\udce9", "caf\udce9", "Caf\udce9")]
    with Library(tmp_path / "a", encoder="vectors:8") as library, Library(tmp_path / "b") as other:
        with library.workspace.writing() as transaction:
            for n, keyword in enumerate(spellings):
                transaction.put(StoredPhoto(f"/{n}.jpg", Metadata((keyword,))), direction(n))
        library.dump(tmp_path / "backup.jsonl")
        assert not other.add(tmp_path / "backup.jsonl").failures
        assert knowledge(other) == knowledge(library)


def test_a_dump_follows_reroot(vectors, tmp_path):
    vectors.dump(tmp_path / "backup.jsonl")
    restored = Library(tmp_path / "restored")
    restored.add(tmp_path / "backup.jsonl", reroot={"/photos": str(tmp_path / "new")})
    assert restored.photo(tmp_path / "new" / "00000.jpg").rejected == ("snow",)


def test_a_library_in_use_keeps_its_own_verdicts_and_the_stricter_settings(vectors, tmp_path):
    vectors.configure(blocked=["secret"], originals="never")
    vectors.dump(tmp_path / "backup.jsonl")
    vectors.configure(blocked=["other"], originals="modify")
    vectors.confirm(
        (Photo(direction(0), file="/photos/00000.jpg"), Feedback.of(["snow"], ["gull"]))
    )
    before = knowledge(vectors)
    assert vectors.add(tmp_path / "backup.jsonl").unchanged == 40
    assert knowledge(vectors) == before
    assert (vectors.settings.blocked, vectors.settings.originals) == (("other", "secret"), "never")


def test_encoders_never_mix_and_no_model_is_fetched_unasked(vectors, tmp_path):
    backup = tmp_path / "backup.jsonl"
    vectors.dump(backup)
    other = Library(tmp_path / "other", encoder="vectors:3")
    other.add(record("/a.jpg", direction(0, 3), ["sea"]))
    for library in other, Library(other.path), Library(tmp_path / "new", encoder="classic"):
        with pytest.raises(TagkinError, match="empty library"):
            library.add(backup)
    backup.write_text(backup.read_text().replace("vectors:8", "someone/model"))
    with pytest.raises(TagkinError, match="Name that model"):
        Library(tmp_path / "new").add(backup)


def test_a_harmed_dump_gives_what_it_has_and_says_so(vectors, tagkin, tmp_path):
    backup = tmp_path / "backup.jsonl"
    vectors.dump(backup)
    lines = backup.read_bytes().splitlines(keepends=True)
    backup.write_bytes(b"".join(lines[:12]) + lines[12][:20])
    status, printed, said = tagkin("add", backup, "--library", tmp_path / "cut")
    assert (status, printed) == (1, "10 added, 2 failed (0 encoded)\n") and "cut short" in said
    backup.write_bytes(b"".join(lines).replace(b'"tagkin_dump":2', b'"tagkin_dump":3'))
    assert "Upgrade tagkin" in tagkin("add", backup)[2]


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: few(inner) | st.dictionaries(st.sampled_from(["path", "origin"]), inner),
    max_leaves=4,
)
FIELDS = (
    "file keywords words list vector taken latitude size stamp pixels listed people end title "
    "encoder settings drives photos rating fingerprint overruled guessed camera"
)


@settings(max_examples=60)
@given(st.integers(0, 1), st.sampled_from(FIELDS.split()), json_values)
def test_any_value_in_any_field_is_taken_or_refused(tmp_path_factory, row, field, value):
    encoder = {"name": "vectors:2", "identity": "vectors:2", "dimensions": 2}
    rows = [{"tagkin_dump": 1, "encoder": encoder}, {"file": "/a", "vector": [127, 3]}, {"end": 3}]
    rows[row][field] = value
    folder = tmp_path_factory.mktemp("fuzz")
    (folder / "dump.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with Library(folder / "library") as library:
        try:
            report = library.add(folder / "dump.jsonl")
        except TagkinError:
            assert row == 0
        else:
            assert library.dump(folder / "again.parquet").photos == report.added


@pytest.mark.parametrize("claim", ["no JSON", "3", "[]", '["keywords", 3]', '["size", "a"]'])
def test_a_garbled_record_of_a_write_is_refused(tmp_path, claim):
    encoder = {"name": "vectors:2", "identity": "vectors:2", "dimensions": 2}
    photo = {"file": "/a", "vector": [127, 3], "overruled": [claim]}
    rows = [{"tagkin_dump": 2, "encoder": encoder}, photo, {"end": 3}]
    (dump := tmp_path / "dump.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with Library(tmp_path / "library") as library:
        assert "overruled" in library.add(dump).failures[0].cause


def test_a_dump_replaces_only_a_dump(vectors, tagkin, tmp_path):
    (tmp_path / "mine.jsonl").write_text('{"file": "a.jpg"}')
    for name in "mine.jsonl", "backup.csv", "nowhere/backup.jsonl":
        assert tagkin("dump", tmp_path / name)[0] == 2
    assert (tmp_path / "mine.jsonl").read_text() == '{"file": "a.jpg"}'
    for _ in range(2):
        assert tagkin("dump", tmp_path / "backup.jsonl")[0] == 0
    before = (tmp_path / "backup.jsonl").read_bytes()
    vectors.close(), shutil.rmtree(vectors.path)
    assert tagkin("dump", tmp_path / "backup.jsonl")[0] == 2
    assert (tmp_path / "backup.jsonl").read_bytes() == before


def test_a_removed_photo_leaves_nothing_behind(vectors, tmp_path):
    elsewhere = Library(vectors.path)
    party = record(
        "/party.jpg", direction(77), [ANNA, "Annabel Quist", "Zanzolo do"], people=("Yorick",)
    )
    elsewhere.add(party)
    row = (vectors.path / "vectors.i8").read_bytes()[-12:]
    vectors.remove("/party.jpg")
    vectors.dump(vectors.path / "backup.jsonl")
    left = b"".join(bytes_of(vectors.path).values())
    assert row not in left
    for text in "Annabel", "Zanzolo", "Yorick", "party.jpg":
        assert text.encode() not in left and text.encode("utf-32-le") not in left
    assert not vectors.complete("Zanzo")
    assert_sound(vectors)
    elsewhere.add(party)  # which still remembers the ids that those words had
    assert vectors.photo("/party.jpg").metadata.keywords == party.listed.keywords


def test_a_removed_name_goes_on_hiding_the_keywords_that_hold_it(vectors, tmp_path):
    vectors.add(
        record("/a.jpg", direction(77), [ANNA]),
        record("/b.jpg", direction(78), ["Annabel Quist's party", "cake"]),
    )
    vectors.remove("/a.jpg")
    vectors.dump(tmp_path / "backup.jsonl")
    restored = Library(tmp_path / "restored")
    restored.add(tmp_path / "backup.jsonl")
    for library in vectors, restored:
        suggested = words(library.suggest(direction(78), method="votes"))
        assert "cake" in suggested and "Annabel" not in str(suggested)


def test_erasing_spares_guesses_lists_and_people(vectors, tagkin, tmp_path):
    guess = Keyword(("egret",), Origin.GUESS)
    (tmp_path / "lists.csv").write_text("keywords\nwharf; sea\nwharf; jetty\n")
    vectors.add(record("/a.jpg", direction(1), [guess], people=("Yorick",)), tmp_path / "lists.csv")
    vectors.remove("/photos/00001.jpg")
    vectors.dump(tmp_path / "backup.jsonl")
    words_row = (tmp_path / "backup.jsonl").read_text().splitlines()[1]
    assert all(word in words_row for word in ("egret", "wharf", "Yorick"))
    assert "--lists" in tagkin("remove", tmp_path / "lists.csv")[2]
    (tmp_path / "lists.csv").unlink()
    assert tagkin("remove", "--lists", tmp_path / "other.csv")[0] == 2
    assert tagkin("remove", "--lists", tmp_path / "lists.csv")[1].startswith(
        "Removed 2 keyword lists"
    )
    assert b"wharf" not in (vectors.path / "library.sqlite").read_bytes()
    assert vectors.remove_lists() == 0


def test_a_removal_encodes_no_word_again(files, pictures, tmp_path, monkeypatch):
    files.confirm((files.look(pictures / "1.jpg"), Feedback.of(["Zanzolo do"])))
    files.confirm((files.look(pictures / "2.jpg"), Feedback.of(["Quaywater"])))
    monkeypatch.setenv("TAGKIN_CACHE", str(tmp_path / "another machine's"))
    asked, encode = [], files.workspace.words.encode_unshipped
    monkeypatch.setattr(
        files.workspace.words,
        "encode_unshipped",
        lambda texts, tell: asked.extend(texts) or encode(texts, tell),
    )
    files.remove(pictures / "1.jpg")
    assert "Quaywater" not in asked
    assert "Zanzibar".encode("utf-32-le") not in (files.path / "library.sqlite").read_bytes()
