"""Whatever a user does to real files and their library, it agrees with a few dictionaries."""

import os
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from kept_libraries import assert_sound, put_picture

from tagkin import Library
from tagkin.library import Feedback
from tagkin.metadata import Edit
from tagkin.records import Origin

some_words = st.sets(st.sampled_from(["sea", "sky", "quayside", "wharf"]), max_size=2)
picks = st.integers(0, 5)
with_photos = precondition(lambda self: self.photos)


@dataclass
class Known:
    picture: int
    in_file: set = field(default_factory=set)
    ticks: set = field(default_factory=set)
    rejected: set = field(default_factory=set)


class LibraryAndModel(RuleBasedStateMachine):
    def __init__(self, models):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.models, self.made = models, 0
        self.shoot = self.fresh()
        self.library = Library(self.fresh(), encoder=models[0])
        self.photos = {}
        self.vectors = {}  # by picture, as the encoder in use sees it

    def teardown(self):
        self.library.close()
        shutil.rmtree(self.root)

    def fresh(self):
        self.made += 1
        return self.root / str(self.made)

    def pick(self, number):
        name = sorted(self.photos)[number % len(self.photos)]
        return self.shoot / name, self.photos[name]

    def take_picture(self, name):
        self.fresh()
        put_picture(self.shoot / name, self.made)
        self.vectors[self.made] = self.library.look((self.shoot / name).read_bytes()).vector
        return self.made

    @initialize()
    def start(self):
        self.shoot.mkdir()
        (self.shoot / "notes.txt").touch()  # an empty folder could be an unplugged drive
        self.add({"sea"}), self.add(set())

    @rule(words=some_words)
    def add(self, words):
        name = f"{self.fresh().name}.jpg"
        self.photos[name] = Known(self.take_picture(name), {*words})
        if words:
            self.library.write({self.shoot / name: Edit(sorted(words))})
        report = self.library.add(self.shoot)
        assert (report.added, report.encoded) == (1, 1)

    @with_photos
    @rule(number=picks, words=some_words, dropped=some_words)
    def edit_keywords(self, number, words, dropped):
        (file, known), dropped = self.pick(number), dropped - words
        self.library.write({file: Edit(sorted(words), remove=sorted(dropped))})
        known.in_file = known.in_file - dropped | words
        known.ticks -= dropped
        known.rejected -= words

    @with_photos
    @rule(number=picks)
    def edit_picture(self, number):
        file, known = self.pick(number)
        known.picture, known.in_file = self.take_picture(file.name), set()
        assert self.library.add(self.shoot).encoded == 1

    @with_photos
    @rule(number=picks)
    def move(self, number):
        file, _ = self.pick(number)
        new = file.rename(file.with_name(f"{self.fresh().name}.jpg"))
        self.photos[new.name] = self.photos.pop(file.name)
        report = self.library.add(self.shoot)
        assert (report.renamed, report.encoded) == (1, 0)

    @with_photos
    @rule(number=picks, by_name=st.booleans())
    def remove(self, number, by_name):
        file, _ = self.pick(number)
        file.unlink()
        assert (self.library.remove(file) if by_name else self.library.remove(missing=True)) == 1
        del self.photos[file.name]

    @with_photos
    @rule(number=picks, accept=some_words, reject=some_words)
    def confirm(self, number, accept, reject):
        (file, known), reject = self.pick(number), reject - accept
        self.library.confirm((self.library.look(file), Feedback.of(sorted(accept), sorted(reject))))
        known.ticks = known.ticks - reject | accept
        known.rejected = known.rejected - accept | reject

    @with_photos
    @rule(added_first=st.booleans())
    def relocate(self, added_first):
        old, self.shoot = self.shoot, shutil.copytree(self.shoot, self.fresh())
        if added_first:
            self.library.add(self.shoot)
        report = self.library.relocate(old, self.shoot)
        assert (report.merged if added_first else report.moved) == len(self.photos)
        shutil.rmtree(old)

    @rule(kind=st.sampled_from([".jsonl", ".parquet"]))
    def dump_and_restore(self, kind):
        self.library.dump(backup := self.fresh().with_suffix(kind))
        self.library.close()
        self.library = Library(self.fresh())
        assert self.library.add(backup).added == len(self.photos)

    @rule()
    def reencode(self):
        self.models = self.models[::-1]
        assert self.library.reencode(self.models[0]).encoded == len(self.photos)
        for name, known in self.photos.items():
            self.vectors[known.picture] = self.library.look((self.shoot / name).read_bytes()).vector

    @rule()
    def lose_the_vectors(self):
        self.library.close()
        os.remove(self.library.path / "vectors.i8") if self.photos else None
        assert self.library.check().encoded == len(self.photos)

    @rule()
    def reopen(self):
        self.library.close()
        self.library = Library(self.library.path)

    @invariant()
    def agrees(self):
        assert_sound(self.library)
        held = {photo.file: photo for photo in self.library.photos()}
        assert held.keys() == {str(self.shoot / name) for name in self.photos}
        with self.library.store.reading() as reader:
            for name, known in self.photos.items():
                photo = held[str(self.shoot / name)]
                keywords = sorted((word.origin, word.text) for word in photo.metadata.keywords)
                expected = [(Origin.FILE, text) for text in known.in_file]
                assert keywords == sorted(expected + [(Origin.TICK, t) for t in known.ticks])
                assert sorted(photo.rejected) == sorted(known.rejected)
                assert reader.vector(photo.id) == pytest.approx(self.vectors[known.picture])
            counts = {term.keyword.text: term.photos for term in reader.keywords() if term.photos}
        carried = (known.in_file | known.ticks for known in self.photos.values())
        assert counts == Counter(word for words in carried for word in words)


def test_the_library_agrees_with_a_model(tiny):
    steps = settings(max_examples=4, stateful_step_count=12)
    run_state_machine_as_test(lambda: LibraryAndModel(tiny), settings=steps)
