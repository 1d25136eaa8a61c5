import os
import shutil

import pytest
import writing as benchmark
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import vector
from tagged_photos import EMBEDDING, contents, exiftool, guess, keywords, photo, sidecar

from tagkin import Library
from tagkin.errors import TagkinError
from tagkin.library import Feedback
from tagkin.metadata import Edit, read_metadata
from tagkin.progress import silent
from tagkin.records import Failure, Origin, Record
from tagkin.sources import locate
from tagkin.writeback.undo_log import TaggedBatch, last_batch, set_payload
from tagkin.writeback.write import write


@pytest.fixture
def shoot(tmp_path):
    (tmp_path / "shoot").mkdir()
    return tmp_path / "shoot"


def test_each_photo_gets_its_own_edit_and_result_in_one_batch(library, shoot):
    first, second = photo(shoot / "a.jpg"), photo(shoot / "b.nef")
    before = contents(shoot)
    edits = {first: Edit(["owl"]), shoot / "gone.jpg": Edit(["x"]), second: Edit([guess("sea")])}
    one, missing, two = library.write(edits)
    assert (one.changed, two.changed) == ((first,), (shoot / "b.xmp",))
    assert missing == Failure(str(shoot / "gone.jpg"), "No such file or directory")
    assert (keywords(first), keywords(second)) == (["owl"], ["sea?"])
    assert [result.removed[0].text for result in library.undo()] == ["owl", "sea"]
    assert contents(shoot) == before


def test_undo_takes_the_batch_that_write_returned_in_any_order(library, shoot):
    file = photo(shoot / "a.jpg")
    first, second = (library.write({file: Edit([word])}) for word in ("owl", "sea"))
    assert library.undo(first).id == first.id
    assert (keywords(file), library.undo(first)) == (["sea"], [])
    assert library.undo().id == second.id
    assert library.write({file: Edit(["sky"])}).id > second.id
    assert library.undo(library.write({file: Edit(["x"])}, dry_run=True)) == []
    assert keywords(file) == ["sky"]


def test_a_tagged_batch_keeps_its_payload_until_that_is_forgotten(library, shoot):
    file = photo(shoot / "a.jpg")

    def tagged(edits, payload):
        return write(library.workspace, edits, silent, tag="mine", payload=payload)

    def last():
        return last_batch(library.path, "mine")

    assert last() is None
    changed, empty = tagged({file: Edit(["owl"])}, {"n": 1}), tagged({}, [2])
    assert last() == TaggedBatch(empty.id, [2], (), superseded=False)
    set_payload(library.path, empty.id, None)
    library.write({file: Edit(["sea"])})
    assert last() == TaggedBatch(changed.id, {"n": 1}, (str(file),), superseded=True)
    assert library.undo() and library.undo()
    assert last() == TaggedBatch(changed.id, {"n": 1}, (), superseded=False)


def test_a_dry_run_touches_nothing(library, shoot):
    file = photo(shoot / "a.jpg")
    before = contents(shoot)
    (result,) = library.write({file: Edit(["owl"])}, dry_run=True)
    assert [keyword.text for keyword in result.added] == ["owl"]
    assert contents(shoot) == before
    assert not library.path.exists()


def test_photos_that_share_a_file_are_written_in_turn(library, shoot):
    raw, jpeg = photo(shoot / "a.nef"), photo(shoot / "a.jpg")
    sidecar(shoot / "a.xmp", "sea")
    before = contents(shoot)
    library.write([(raw, Edit(["one"])), (jpeg, Edit(["two"])), (jpeg, Edit(["three"]))])
    assert keywords(raw) == ["sea", "one", "two", "three"]
    library.undo()
    assert contents(shoot) == before


def test_the_settings_protect_originals_and_name_sidecars(library, shoot):
    file = photo(shoot / "a.jpg")
    library.write({file: Edit(["sea"])})
    before = file.read_bytes()
    library.configure(originals="never", sidecars="darktable")
    assert "never to modify" in library.undo()[0].cause
    library.write({file: Edit(["owl"], remove=["sea"])})
    with pytest.raises(TagkinError, match="never to modify"):
        library.write({file: Edit(["owl"])}, placement="embed")
    assert file.read_bytes() == before
    assert keywords(file) == exiftool().words(shoot / "a.jpg.xmp") == ["owl"]


def test_undo_restores_batch_after_batch_across_restarts(tmp_path, shoot):
    for suffix in (*EMBEDDING, "nef"):
        photo(shoot / f"{suffix}.{suffix}", "-IPTC:Keywords=Köln", "-XPKeywords=sea")
    states = []
    for edit in (Edit(["北京"]), Edit(remove=["sea"], title="T"), Edit(["b", "a"], replace=True)):
        states.append(contents(shoot))
        with Library(tmp_path / "library") as library:
            assert all(result.changed for result in library.write({shoot: edit}))
            library.write({shoot: edit})  # changes nothing, and so is no batch
    for state in reversed(states):
        with Library(tmp_path / "library") as library:
            library.undo()
        assert contents(shoot) == state
    assert Library(tmp_path / "library").undo() == []


@pytest.mark.parametrize(("name", "edited"), [("a.jpg", "a.jpg"), ("a.nef", "a.xmp")])
def test_undo_leaves_later_edits_by_other_programs_alone(library, shoot, name, edited):
    file = photo(shoot / name, "-HierarchicalSubject=A|old", "-XMP-dc:Title=Old")
    library.write({file: Edit([guess("sea")])})
    library.write({file: Edit(["owl", "sea"], ["old"], title="Ours", description="Ours")})
    exiftool().set(
        shoot / edited, "-XMP-dc:Subject+=theirs", "-Rating=5", "-XMP-dc:Description=Theirs"
    )
    (result,) = library.undo()
    assert "its changes stay" in result.note
    assert sorted(keywords(file)) == ["A|old", "sea?", "theirs"]
    assert (read_metadata(file).title, read_metadata(file).description) == ("Old", "Theirs")
    library.undo()
    assert sorted(keywords(file)) == ["A|old", "theirs"]
    assert exiftool().tags(shoot / edited)["XMP-xmp:Rating"] == "5"


def test_undo_reaches_a_sidecar_that_another_program_copied_the_words_to(library, shoot):
    file = photo(shoot / "a.jpg")
    before = file.read_bytes()
    library.write({file: Edit(["owl"])})
    sidecar(shoot / "a.jpg.xmp", "owl", "theirs")
    library.undo()
    assert (keywords(file), file.read_bytes()) == (["theirs"], before)


def test_undo_waits_for_an_unplugged_drive_but_not_for_a_deleted_photo(
    library, shoot, tmp_path_factory
):
    first, second = photo(shoot / "a.jpg"), photo(shoot / "b.nef")
    for file in (first, second, first, second):
        library.write({file: Edit([f"word {len(keywords(file))}"])})
    away = shoot.rename(tmp_path_factory.mktemp("unplugged") / "away")
    assert isinstance(library.undo()[0], Failure)
    away.rename(shoot)
    library.undo()
    assert keywords(second) == ["word 0"]
    first.unlink()
    assert isinstance(library.undo()[0], Failure)
    second.chmod(0o444)
    (shoot / "b.xmp").chmod(0o444)
    assert "read-only" in library.undo()[0].cause
    assert "read-only" in library.undo(give_up=True)[0].cause
    assert library.undo()[0].file == str(first)


def test_a_photo_whose_sidecar_refuses_at_the_last_moment_can_be_undone(
    library, shoot, monkeypatch
):
    file = photo(shoot / "a.jpg")
    sidecar(shoot / "a.xmp", "sea")
    before, rename = contents(shoot), os.replace

    def locked(source, target):
        if target.suffix == ".xmp":
            raise PermissionError(13, "Access is denied")
        rename(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", locked)
        assert "only in part" in library.write({file: Edit(["owl"])})[0].cause
    library.undo()
    assert contents(shoot) == before


def test_a_kill_in_mid_write_leaves_every_file_wholly_old_or_wholly_new(tmp_path, shoot):
    for number, suffix in enumerate([*EMBEDDING, "nef"] * 2):
        file = photo(shoot / f"{number}.{suffix}")
        file.write_bytes(file.read_bytes() + bytes(2**19))
    damaged, midway = benchmark.kills(shoot, tmp_path / "library", 3)
    assert (damaged, midway > 0) == (0, True)


def test_the_library_follows_without_encoding(tmp_path, shoot):
    file, other = photo(shoot / "a.jpg", "-XMP-dc:Subject=sea"), photo(shoot / "b.jpg")

    def held():
        return {(k.text, k.origin) for k in library.photo(file).metadata.keywords}

    with Library(tmp_path / "library", encoder="vectors:768") as library:
        path, stamp = locate(file)
        library.add(Record(path, path, stamp, vector=vector("beach")))
        library.confirm(
            (library.look(file), Feedback.of(accept=["owl", "sea", "sky"], reject=["sand"]))
        )
        library.write({shoot: Edit(["owl", "sand", guess("dune")], remove=["sea"])})
        ticks = {("owl", Origin.TICK), ("sky", Origin.TICK)}
        assert held() == {
            ("owl", Origin.FILE),
            ("sand", Origin.FILE),
            ("dune", Origin.GUESS),
            *ticks,
        }
        assert library.photo(file).rejected == ()
        assert library.photo(other) is None
        library.undo()
        assert held() == {("sea", Origin.FILE), ("sea", Origin.TICK), ("sky", Origin.TICK)}
        assert library.photo(file).rejected == ("sand",)


WORDS = st.sampled_from(["a", "A", "b", "c/d", "P|a", "Q|a", "P|c/d", "P", "é" * 40, "é" * 41])
EDITS = st.builds(
    Edit,
    st.lists(WORDS | WORDS.map(guess), max_size=3),
    st.lists(WORDS, max_size=2),
    st.sampled_from([False, False, True]),
    st.sampled_from([None, "", "T"]),
)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    tags = ("-XMP-dc:Subject=a", "-IPTC:Keywords=a", "-TagsList=P/a", "-XPKeywords=b", "-Title=t")
    photo(folder / "tagged.jpg", *tags)
    photo(folder / "raw.nef", *tags)
    photo(folder / "both.png", *tags)
    sidecar(folder / "both.xmp", "c/d", "a")
    return folder


@settings(max_examples=25)
@given(st.lists(st.tuples(EDITS, st.sampled_from(["auto", "sidecar"])), max_size=4))
def test_any_edits_are_written_once_and_undone_exactly(originals, tmp_path_factory, steps):
    scratch = tmp_path_factory.mktemp("edits")
    folder, states = shutil.copytree(originals, scratch / "photos"), []
    with Library(scratch / "library") as library:
        for edit, placement in steps:
            before = contents(folder)
            results = library.write({folder: edit}, placement=placement)
            assert not [result for result in results if isinstance(result, Failure)]
            for result in results:
                assert read_metadata(folder / result.file) == result.after
                words = {keyword.text.lower() for keyword in result.after.keywords}
                asked = {keyword.text.lower() for keyword in edit.keywords}
                assert asked <= words
                assert not words & {word.lower() for word in edit.remove} - asked
            again = library.write({folder: edit}, placement=placement, dry_run=True)
            assert not [result.changed for result in again if result.changed]
            states += [before] * (before != contents(folder))
        for state in reversed(states):
            library.undo()
            assert contents(folder) == state
