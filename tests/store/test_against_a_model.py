"""Any run of changes leaves the library equal to a dictionary that had the same changes."""

import shutil
import tempfile
from collections import Counter

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from scenes import record

from tagkin import Library
from tagkin.library import Feedback, Photo
from tagkin.records import Origin
from tagkin.store.vectors import as_stored

files = st.sampled_from([f"/photos/{name}.jpg" for name in "abcde"])
keywords = st.sets(st.sampled_from(["sea", "sky", "tree", "car"]))
vectors = st.integers(0, 3).map(lambda n: np.random.default_rng(n).normal(size=8).astype("f4"))


class LibraryAndModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.mkdtemp()
        self.library = Library(self.folder, encoder="vectors:8")
        self.model = {}

    def teardown(self):
        self.library.close()
        shutil.rmtree(self.folder)

    @rule(rows=st.lists(st.tuples(files, vectors, keywords), min_size=1, max_size=4))
    def add(self, rows):
        assert not self.library.add([record(f, v, sorted(k)) for f, v, k in rows]).failures
        for file, vector, _ in rows:
            listed = {word for other, _, words in rows if other == file for word in words}
            self.model.setdefault(file, {"ticks": set()}).update(vector=vector, listed=listed)

    @rule(file=files, vector=vectors, accept=keywords, reject=keywords)
    def confirm(self, file, vector, accept, reject):
        self.library.confirm((Photo(vector, file=file), Feedback.of([*accept], [*reject - accept])))
        photo = self.model.setdefault(file, {"ticks": set(), "listed": set(), "vector": vector})
        photo["ticks"] = photo["ticks"] - reject | accept

    @precondition(lambda self: self.model)
    @rule(data=st.data())
    def remove(self, data):
        file = data.draw(st.sampled_from(sorted(self.model)))
        assert self.library.remove(file) == 1
        del self.model[file]

    @rule()
    def reopen(self):
        self.library.close()
        self.library = Library(self.folder, encoder="vectors:8")

    @invariant()
    def agrees(self):
        collection = self.library.workspace.collection()
        snapshot, lexicon = collection.snapshot, collection.lexicon
        assert [photo.file for photo in self.library.photos()] == sorted(self.model)
        for photo in self.library.photos():
            expected = self.model[photo.file]
            for name, origin in ("ticks", Origin.TICK), ("listed", Origin.LISTING):
                found = [word.text for word in photo.metadata.keywords if word.origin == origin]
                assert sorted(found) == sorted(expected[name])
            stored = snapshot.vectors(np.array([photo.id]))[0]
            assert np.array_equal(stored, as_stored(expected["vector"]))
        carried = [photo["ticks"] | photo["listed"] for photo in self.model.values()]
        counts = {text: n for text, n in zip(lexicon.texts, lexicon.counts, strict=True) if n}
        assert counts == Counter(word for words in carried for word in words)
        assert (snapshot.photos, snapshot.voters) == (len(carried), sum(map(bool, carried)))


TestLibraryAndModel = LibraryAndModel.TestCase
TestLibraryAndModel.settings = settings(max_examples=12, stateful_step_count=10)
