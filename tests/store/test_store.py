import sqlite3
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scenes import record, scene_records, vector, words

from tagkin import Library, TagkinError
from tagkin.records import Keyword, Metadata, Origin
from tagkin.store import StoredPhoto
from tagkin.store.nearest import best
from tagkin.store.vectors import are_sound, as_stored, pack, products, unpack, whole_numbers


@given(arrays(np.float32, 64, elements=st.floats(-(2.0**100), 2.0**100, width=32)))
def test_packing_keeps_the_direction_and_is_stable(numbers):
    numbers[0] = 1
    stored = as_stored(numbers)
    exact = numbers.astype(np.float64)
    assert stored @ exact / np.linalg.norm(exact) > 0.999
    assert np.array_equal(unpack(pack(stored)), stored)


def test_two_large_dimensions_cost_the_others_no_precision():
    exact = np.random.default_rng(0).normal(size=(200, 768)).astype(np.float32)
    exact[:, [215, 242]] += np.linspace(0, 20, 200)[:, None]
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    packed = pack(exact)
    stored = unpack(packed)
    assert np.linalg.norm(stored - exact, axis=1).max() < 0.012 and are_sound(packed).all()
    assert np.array_equal(as_stored(stored), stored)
    assert np.array_equal(as_stored(whole_numbers(packed)), stored)
    assert np.allclose(products(packed, exact[:2]), exact[:2] @ stored.T, atol=1e-5)
    format_1 = np.rint(exact / np.abs(exact).max(axis=1, keepdims=True) * 127)
    assert np.array_equal(whole_numbers(pack(format_1)), format_1)


@given(st.lists(st.integers(0, 5), max_size=20), st.integers(0, 25))
def test_best_is_a_stable_sort_cut_short(scores, k):
    expected = sorted(range(len(scores)), key=lambda position: -scores[position])[:k]
    assert best(np.array(scores, float), k).tolist() == expected


@settings(max_examples=25)
@given(
    st.text(st.characters(), min_size=1),
    st.lists(st.lists(st.text(min_size=1), min_size=1, max_size=3), max_size=4),
    st.text(),
)
def test_any_name_and_any_text_come_back_as_they_went_in(tmp_path_factory, file, paths, text):
    keywords = tuple(Keyword(tuple(path), Origin.TICK, synonyms=(text,)) for path in paths)
    metadata = Metadata(keywords, text, text, text, 1.5, (-1.0, 2.0), ("Anna",), text, text, True)
    folder = tmp_path_factory.mktemp("library")
    with Library(folder) as library, library.workspace.writing() as transaction:
        transaction.put(StoredPhoto(file, metadata, rejected=(text,)), vector("beach"))
    with Library(folder) as library:
        assert [*library.photos()] == [StoredPhoto(file, metadata, rejected=(text,), id=0)]


def test_nothing_is_created_until_something_is_stored(library):
    assert library.info()["photos"] == 0
    assert len(library.suggest(vector("beach")).keywords) == 30
    assert not library.path.exists()


def test_a_failed_transaction_leaves_no_trace(library):
    library.add(record("/a.jpg", vector("beach"), ["beach"]))
    with pytest.raises(ZeroDivisionError), library.workspace.writing() as transaction:
        transaction.put(StoredPhoto("/b.jpg", Metadata((Keyword(("snow",)),))), vector("snow"))
        transaction.finish()  # the vector is on disk, and its row never commits
        raise ZeroDivisionError
    library.add(record("/c.jpg", vector("city"), ["city", "snow"]))
    assert [match.file for match in library.search(like=vector("city"))] == ["/c.jpg", "/a.jpg"]
    assert library.search(like=vector("city"))[0].score > 0.999
    assert library.search(like=vector("city"))[0].keywords == ("city", "snow")


def test_writers_take_turns_and_readers_go_on(library):
    records = scene_records(10)
    errors = []

    def add(some):
        try:
            with Library(library.path) as own:
                for one in some:
                    own.add(one)
                    own.suggest(vector("beach"), method="votes")
        except Exception as error:
            errors.append(error)

    threads = [threading.Thread(target=add, args=(records[at::8],)) for at in range(2)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert not errors
    for one in records[0::8] + records[1::8]:
        assert library.search(like=one.vector, n=1)[0].file == one.file


def test_an_open_library_sees_what_another_program_adds(library):
    assert not library.suggest(vector("beach"), vocabulary="library").keywords
    Library(library.path).add(scene_records(2))
    assert "beach" in words(library.suggest(vector("beach"), vocabulary="library"), 4)


def test_a_newer_format_is_refused_with_the_way_forward(library):
    library.add(scene_records(1))
    with sqlite3.connect(library.path / "library.sqlite") as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(TagkinError, match=r"format 99.*Upgrade"):
        Library(library.path)


def test_a_damaged_or_foreign_library_gets_a_message(tmp_path, library):
    (tmp_path / "library.sqlite").write_text("not a database, but long enough to be read as one")
    with pytest.raises(TagkinError, match="not a database"):
        Library(tmp_path).info()
    with pytest.raises(TagkinError, match="is a file"):
        Library(tmp_path / "library.sqlite")
    library.add(scene_records(1))
    (library.path / "vectors.i8").write_bytes(b"")
    with pytest.raises(TagkinError, match="cut short"):
        Library(library.path).suggest(vector("beach"))


def test_vectors_of_two_encoders_never_mix(tmp_path):
    early = Library(tmp_path)  # opened while the folder was still empty
    given = Library(tmp_path, encoder="vectors:3")
    given.add(record("/a.jpg", np.array([1, 0, 0], np.float32), ["red"]))
    assert words(Library(tmp_path).suggest([0.9, 0.1, 0], vocabulary="library")) == ["red"]
    for mixing in (
        lambda: Library(tmp_path, encoder="siglip2"),
        lambda: early.add(scene_records(1)),
        lambda: early.suggest(vector("beach")),
    ):
        with pytest.raises(TagkinError, match="cannot be mixed"):
            mixing()
    assert given.info()["photos"] == 1
