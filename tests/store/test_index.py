"""A library with an index answers as one without, whatever happens to the photos or the files."""

import shutil
import subprocess
import sys
from math import inf

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scenes import record

from tagkin import Library, TagkinError
from tagkin.store.index import building
from tagkin.store.index.background import Indexer
from tagkin.store.index.building import Builder
from tagkin.store.index.codes import Codes, Filter
from tagkin.store.index.files import map_arrays, write_arrays
from tagkin.store.index.quantise import Quantiser
from tagkin.store.index.search import ProbingSearch
from tagkin.store.index.segments import forget_index, read_contents
from tagkin.store.nearest import best
from tagkin.store.postings import Postings
from tagkin.store.vectors import pack, unit, unpack

DIMENSIONS = 256
WORDS = ["sea", "sky", "tree", "trees", "car", "snow", "moss", "sand"]


def vectors(count, seed=0, dimensions=DIMENSIONS):
    """Like a model's: far from the origin, and varying most in a few directions."""
    shape = np.random.default_rng(0).normal(size=(13, dimensions))
    random = np.random.default_rng(seed + 1)
    looks = random.normal(size=(count, 12)) @ shape[1:] + random.normal(size=(count, dimensions))
    return unit(4 * shape[0] + looks)


def photos(numbers, seed=0, dimensions=DIMENSIONS):
    """The same number gives the same vector. Every fifth photo has no keywords."""
    random, looks = np.random.default_rng(seed), vectors(max(numbers) + 1, 0, dimensions)
    return [
        record(f"/{n:05}.jpg", looks[n], random.choice(WORDS, (n + seed) % 5, False).tolist())
        for n in numbers
    ]


def contents(library):
    with library.store.reading() as reader:
        return read_contents(reader, library.path)


def assert_complete(library):
    """Every photo is found, by looks and by its words of today, and nothing else is."""
    collection, held = library.workspace.collection(), [*library.photos()]
    snapshot, lexicon, everything = collection.snapshot, collection.lexicon, len(held) + 5
    (query,) = vectors(1, 9)
    voters = [photo.id for photo in held if photo.metadata.keywords]
    assert sorted(snapshot.nearest_voters(query, everything)[0]) == sorted(voters)
    assert sorted(snapshot.nearest_photos(query, everything)[0]) == sorted(p.id for p in held)
    for text in "sea", "tree":
        word = lexicon.find(text)
        carriers = [
            p.id for p in held if word in {lexicon.find(k.text) for k in p.metadata.keywords}
        ]
        wanted = (np.arange(len(lexicon)) == word).astype(np.float32)
        assert sorted(collection.postings.search(wanted, everything)) == sorted(carriers)
        assert sorted(collection.postings.sample(np.array([word]), 10**6).indices) == sorted(
            carriers
        )


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library", encoder=f"vectors:{DIMENSIONS}") as opened:
        yield opened


@pytest.fixture(autouse=True)
def _small_limits(monkeypatch):
    limits = {"MOST_UNINDEXED": 100, "MOST_IN_TAIL": 8, "MOST_EDITS": 4, "FULL_SEGMENT": 200}
    for name, limit in limits.items():
        monkeypatch.setattr(building, name, limit)
    monkeypatch.setattr("tagkin.workspace.refresh.SMALL_CHANGE", 10)
    monkeypatch.setattr("tagkin.workspace.refit.HELD_OUT_PHOTOS", 5)


def test_a_library_gets_its_index_by_growing(library):
    library.add(photos(range(100)))
    assert not (library.path / "index").exists()
    library.add(photos([100]))
    assert library.workspace.collection().snapshot.is_indexed
    assert_complete(library)


@pytest.mark.parametrize("dimensions", [16, DIMENSIONS])
def test_recall_against_brute_force(tmp_path, dimensions):
    library = Library(tmp_path, encoder=f"vectors:{dimensions}")
    library.add(photos(range(4000), dimensions=dimensions))
    snapshot = library.workspace.collection().snapshot
    stored, voters = snapshot.vectors(np.arange(4000)), snapshot.voter_ids
    shares = []
    for query in vectors(10, 5, dimensions):
        text = snapshot.centred(query)  # like a text, it is far from every photo
        cosines = snapshot.centred(stored) @ text
        ids, similarity = snapshot.nearest_voters(query, 20)
        assert similarity == approx(cosines[ids], abs=1e-4)
        shares.append(
            [
                np.isin(voters[best(cosines[voters], 20)], ids).mean(),
                np.isin(best(stored @ query, 20), snapshot.nearest_photos(query, 20)[0]).mean(),
                np.isin(best(stored @ text, 20), snapshot.nearest_photos(text, 20)[0]).mean(),
            ]
        )
    assert np.mean(shares, axis=0).min() >= 0.95


changes = st.tuples(st.booleans(), st.integers(0, 260), st.sampled_from([1, 3, 15, 60]))


@settings(max_examples=6)
@given(st.lists(changes, min_size=3, max_size=6))
def test_adds_edits_and_removals_count_at_once(tmp_path_factory, steps):
    library = Library(tmp_path_factory.mktemp("library"), encoder=f"vectors:{DIMENSIONS}")
    library.add(photos(range(220)))
    first = contents(library).segments[0].codes
    for seed, (removing, start, count) in enumerate(steps, 1):
        some = photos(range(start, start + count), seed)
        if not removing:
            library.add(some)
        elif held := [one.file for one in some if library.photo(one.file)]:
            library.remove(*held)
        assert_complete(library)
    now = contents(library)
    assert now.segments[0].codes == first
    assert len(now.edited) <= 5 * building.MOST_EDITS
    assert len([*library.path.glob("index/*.*")]) == 2 * len(now.segments)


def test_small_segments_merge_but_never_for_one_photo(library):
    library.add(photos(range(101)))
    for number in range(101, 142):
        library.add(photos([number]))
    assert [len(segment) for segment in contents(library).segments] == [101, 41]
    library.add(photos(range(142, 170)))
    assert [len(segment) for segment in contents(library).segments] == [170]


def test_a_long_import_indexes_as_it_goes(library, monkeypatch):
    monkeypatch.setattr("tagkin.ingest.add.COMMIT_PHOTOS", 100)
    monkeypatch.setattr(building, "LARGEST_SEGMENT", 300)
    monkeypatch.setattr("tagkin.ingest.add.refresh", lambda *arguments: None)
    library.add(photos(range(500)))
    assert [len(segment) for segment in contents(library).segments] == [300]
    assert_complete(library)


@pytest.mark.parametrize("drifts", [False, True])
def test_photos_are_coded_as_they_come_unless_later_ones_differ(library, monkeypatch, drifts):
    monkeypatch.setattr("tagkin.ingest.add.COMMIT_PHOTOS", 1000)
    monkeypatch.setattr("tagkin.store.index.quantise.SAMPLES_A_LIST", 16)
    taught = []

    def noted(packed, *arguments):
        taught.append(len(packed))
        return Quantiser(packed, *arguments)

    monkeypatch.setattr(building, "Quantiser", noted)
    looks = vectors(16_000, dimensions=32)
    if drifts:
        looks[12_000:] = looks[12_000:, ::-1]
    with Library(library.path, encoder="vectors:32") as narrow:
        narrow.add(record(f"/{n}.jpg", look, ["sea"]) for n, look in enumerate(looks))
        assert [len(segment) for segment in contents(narrow).segments] == [16_000]
        assert taught[0] < 16_000 and taught[1:] == [16_000] * drifts
        for n in 0, 7_999, 8_000, 15_999:
            assert narrow.search(like=looks[n], n=1)[0].file == f"/{n}.jpg"


def test_a_slow_import_gets_its_first_segment_sooner(library, monkeypatch):
    monkeypatch.setattr("tagkin.ingest.add.refresh", lambda *arguments: None)
    library.add(photos(range(250)))
    for slow, indexed in (False, 0), (True, building.FULL_SEGMENT):
        with Indexer(library.store) as indexer:
            indexer.keep_up(inf, slow=slow)
            indexer.finish(lambda done: None)
        assert contents(library).end == indexed


def test_an_edit_made_while_a_segment_is_written_is_not_lost(library, monkeypatch):
    write = building.write_arrays

    def write_then_edit(path, arrays):
        write(path, arrays)
        if path.suffix == ".words":
            Library(library.path).add(photos(range(3), seed=1))

    monkeypatch.setattr(building, "write_arrays", write_then_edit)
    library.add(photos(range(150)))
    assert contents(library).edited.tolist() == [0, 1, 2]
    assert_complete(library)


def test_a_reader_keeps_answering_when_its_files_are_replaced(library):
    library.add(photos(range(120)))
    reader = Library(library.path)
    used, unused = reader.workspace.collection(), Library(library.path).workspace.collection()
    (query,) = vectors(1, 9)
    before = used.nearest(query, 200).photos.files
    library.add(photos(range(120, 300)))
    assert len(contents(library).segments) == 1
    for old in used, unused:
        assert old.nearest(query, 200).photos.files == before
        assert old.postings.search(np.ones(len(old.lexicon), np.float32), 500).max() < 120
    assert_complete(reader)


def test_an_interrupted_build_leaves_nothing_behind(library, monkeypatch):
    def crash(*arguments):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(building, "put_segment", crash)
        with pytest.raises(TagkinError, match="No space left"):
            library.add(photos(range(150)))
    assert_complete(library)
    assert library.add(photos(range(150))).unchanged == 150
    assert library.workspace.collection().snapshot.is_indexed
    assert len([*library.path.glob("index/*.*")]) == 2


@pytest.mark.parametrize("kept", [None, 0, 0.5])
def test_missing_or_cut_files_are_made_again(library, kept):
    library.add(photos(range(150)))
    library.close()
    for file in [*library.path.glob("index/*.*")]:
        content = file.read_bytes()
        file.unlink()
        if kept is not None:
            file.write_bytes(content[: int(kept * len(content))])
    assert_complete(library)
    assert not contents(library).lost


def test_faiss_scans_the_mapped_codes_as_this_version_is_known_to(tmp_path):
    """The bindings that are used have no promise of stability."""
    stored, (query,) = pack(vectors(1000)), vectors(1, 9)
    quantiser = Quantiser(stored, 0, lambda photos: None)
    quantiser.catch_up(stored)
    write_arrays(tmp_path / "codes", quantiser.arrays(0))
    codes = Codes(map_arrays(tmp_path / "codes"))
    projected, wanted = codes.project(query), np.arange(1000) % 3 > 0
    everywhere = np.arange(len(codes)), codes.with_means(projected)
    ids, products = codes.scan(projected, *everywhere, Filter(wanted), 1000)
    assert sorted(ids) == np.flatnonzero(wanted).tolist()
    assert products == approx(unpack(stored)[ids] @ query, abs=0.1)
    assert len(codes.scan(projected, *(a[:1] for a in everywhere), Filter(wanted), 1000)[0]) < 100


@pytest.mark.parametrize("kind", ["codes", "words"])
def test_one_wrong_byte_is_found(library, kind):
    library.add(photos(range(150)))
    library.close()
    (file,) = library.path.glob(f"index/*.{kind}")
    content = bytearray(file.read_bytes())
    for place in 12, 70, len(content) // 2, len(content) - 1:
        content[place] ^= 1
        file.write_bytes(content)
        assert Builder(library.store).damage() == [f"index/{file.name} is missing or garbled"]
        content[place] ^= 1
    file.write_bytes(content)
    assert Builder(library.store).damage() == []


def test_tidying_deletes_only_what_no_segment_names(library):
    assert Builder(library.store).tidy() == 0
    assert not library.path.exists()
    library.add(photos(range(150)))
    (library.path / "index" / "left.part").touch()
    assert Builder(library.store).tidy() == 1
    assert not contents(library).lost


def test_a_build_commits_nothing_once_the_index_is_forgotten(library, monkeypatch):
    write, written = building.write_arrays, []

    def write_then_forget(path, arrays):
        write(path, arrays)
        written.append(path.name)
        if len(written) == 2:
            with library.store.writing() as transaction:
                forget_index(transaction)

    monkeypatch.setattr(building, "write_arrays", write_then_forget)
    library.add(photos(range(150)))
    assert [segment.codes for segment in contents(library).segments] == [written[2]]
    assert_complete(library)


@pytest.mark.parametrize("erased", [0, 150, 199, 200])
@pytest.mark.parametrize("dimensions", [3, 301])
def test_erased_rows_are_left_out_of_the_codes(tmp_path, erased, dimensions):
    packed = pack(unit(np.random.default_rng(0).normal(size=(200, dimensions))))
    packed[:erased] = 0
    quantiser = Quantiser(packed, 0, lambda photos: None)
    quantiser.catch_up(packed)
    write_arrays(tmp_path / "codes", quantiser.arrays(0))
    codes, centre = Codes(map_arrays(tmp_path / "codes")), np.zeros(dimensions, np.float32)
    search = ProbingSearch(packed, [codes], np.ones(200, bool), centre)
    assert sorted(search.nearest(unit(centre + 1), 200)[0]) == [*range(erased, 200)]


def test_a_query_that_all_photos_are_square_to_finds_them(library):
    sides = np.eye(DIMENSIONS, dtype=np.float32)
    library.add(record(f"/{n}.jpg", sides[n % 2], ["sea"]) for n in range(150))
    assert len(library.workspace.collection().snapshot.nearest_photos(sides[100], 150)[0]) == 150


def test_where_nothing_can_be_written_search_is_exact(library, caplog):
    library.add(photos(range(150)))
    library.close()
    shutil.rmtree(library.path / "index")
    (library.path / "index").touch()  # stops even a user who may write anywhere
    before = (library.path / "library.sqlite").read_bytes()
    assert_complete(library)
    assert "Searching without it is slow" in caplog.text
    assert (library.path / "library.sqlite").read_bytes() == before


def test_one_program_builds_at_a_time(library):
    library.add(photos(range(120)))
    with FileLock(library.path / "index" / "lock"):
        library.add(photos(range(120, 200)))
    assert contents(library).end == 120
    assert_complete(library)


@pytest.mark.parametrize("text", ["sea, trees", "moss", "zebra"])
def test_search_by_words_is_the_same_with_an_index(library, text):
    library.add(photos(range(90)))
    before = library.search(text, n=90)
    Builder(library.store).force()
    assert library.search(text, n=90) == before
    assert bool(before) == (text != "zebra")


def test_identical_photos_and_a_single_one_can_be_indexed(library):
    (same,) = vectors(1)
    library.add(record("/first.jpg", same, ["sea"]))
    Builder(library.store).force()
    library.add(record(f"/{n}.jpg", same, ["sea"]) for n in range(300))
    assert [match.score for match in library.search(like=same, n=50)] == approx([1] * 50, abs=1e-3)
    assert len(library.suggest(-same, method="votes").neighbours) == 100


def test_indexed_postings_agree_with_those_in_memory(library):
    library.add(photos(range(240)))
    library.add(photos([3, 4, 240, 241], seed=1))
    collection = library.workspace.collection(raw=True)
    indexed, plain = collection.postings, Postings(collection.photo_words, collection.word_weights)
    words, ids = collection.lexicon.find_all(WORDS), np.array([241, 3, 7, 3, 0])
    assert np.array_equal(indexed.counts, plain.counts)
    assert (indexed.words_of(ids) != plain.words_of(ids)).nnz == 0
    assert abs(indexed.together(words) - plain.together(words)).max() < 1e-3
    query = np.zeros(len(collection.lexicon), np.float32)
    query[words[:5]] = 1, 0.5, -2, -2, -1

    def scores(found):
        weighted = plain.words_of(found).toarray() * collection.word_weights
        return unit(weighted) @ query

    for k in 3, 30:
        excluded = {*plain.search(query, 2).tolist()}
        found = indexed.search(query, k, excluded)
        assert excluded.isdisjoint(found.tolist())
        assert scores(found) == approx(scores(plain.search(query, k, excluded)))


def test_a_small_library_never_imports_faiss(library):
    library.add(photos(range(20)))
    script = (
        "import sys, tagkin; library = tagkin.Library(sys.argv[1]); library.add();"
        f"library.suggest([1] * {DIMENSIONS}); library.search('sea'); print('faiss' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, library.path]).strip() == b"False"
