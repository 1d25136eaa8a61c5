"""Seeded runs of everything that can happen to a shoot, against a plain model of its files.

Set TAGKIN_SEEDS to run more of them.
"""

import os
import random
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
import pytest
from photo_samples import dng
from PIL import Image
from tagged_photos import exiftool

from tagkin.library import Proposal

# Each client has words of its own, so that the model's undo can be a plain return.
WORDS = {"left": ["sea", "sky", "dune", "gull"], "right": ["boat", "rope", "sand", "wave"]}
EVERY_WORD = [*WORDS["left"], *WORDS["right"]]


@dataclass
class Edits:
    added: set = field(default_factory=set)
    removed: set = field(default_factory=set)
    title: tuple | None = None  # what the user saw, and what they typed


@dataclass(eq=False)
class Picture:
    name: str
    in_file: set
    title: str = ""
    listed: set | None = None  # by a catalogue
    only_in_iptc: set = field(default_factory=set)
    edits: Edits = field(default_factory=Edits)
    releases: tuple = ()

    @property
    def held(self):
        return self.in_file | (self.listed or set())

    @property
    def shown(self):
        return self.held - self.edits.removed | self.edits.added

    @property
    def conflict(self):
        return bool(self.edits.title) and self.title not in ("", *self.edits.title)

    def unticked(self, word, seen):
        self.edits.added.discard(word)
        self.edits.removed |= {word} & seen


class Shoot:
    """Each action is done to the real shoot and to the model."""

    def __init__(self, library, folder, seed):
        self.library, self.folder, self.chance = library, folder, random.Random(seed)
        folder.mkdir()
        self.pictures = [self.new_picture(f"{number}.jpg") for number in range(4)]
        # A RAW file and its JPEG share a sidecar, so each may come to show the other's words.
        self.pair, self.pair_words = "pair", {"dng": set(), "jpg": set()}
        self.pair_ticks = deepcopy(self.pair_words)
        (folder / "pair.dng").write_bytes(dng(image := self.noise(), image))
        image.save(folder / "pair.jpg")
        self.saves, self.steps = [], {client: [] for client in WORDS}
        self.has_lost_pictures = False
        self.review = library.review(folder)

    def noise(self):
        pixels = np.random.default_rng(self.chance.getrandbits(32)).integers(256, size=(12, 12, 3))
        return Image.fromarray(pixels.astype("u1")).resize((96, 96))

    def new_picture(self, name):
        self.noise().save(self.folder / name)
        words = self.chance.sample(EVERY_WORD, self.chance.randrange(4))
        if words:
            exiftool().set(self.folder / name, *(f"-XMP-dc:Subject={word}" for word in words))
        return Picture(name, {*words})

    def look(self, count=1):
        """A client opens some photos. Before it acts on what it sees, the world may move on."""
        client, pictures = self.chance.choice([*WORDS]), self.chance.sample(self.pictures, count)
        photos = [self.review.photo(picture.name) for picture in pictures]
        sheet = self.review.sheet(photos, client=client)
        for word in EVERY_WORD:
            shown = sum(entry.photos for entry in sheet.keywords if entry.keyword == word)
            assert shown == sum(word in picture.shown for picture in pictures), word
        assert sheet.releases == pictures[0].releases
        assert len(sheet.conflicts) == sum(picture.conflict for picture in pictures)
        seen = deepcopy(pictures)
        if self.chance.random() < 0.4:
            self.edit_outside(pictures[0])
        if self.chance.random() < 0.15:
            self.swap()

        def edit(**change):
            print(" ", client, [picture.name for picture in pictures], change)
            self.steps[client].append((photos, {p: deepcopy(p.edits) for p in pictures}))
            return self.review.edit(photos, client=client, **change)

        return client, pictures, seen, edit

    # The user

    def tick(self):
        client, pictures, _, edit = self.look(self.chance.randint(1, 3))
        edit(accept=[word := self.chance.choice(WORDS[client])])
        for picture in pictures:
            picture.edits.added.add(word)
            picture.edits.removed.discard(word)

    def untick_or_reject(self):
        client, (picture,), (seen,), edit = self.look()
        word = self.chance.choice(WORDS[client])
        edit(
            **{self.chance.choice(["remove", "reject"]) if word in seen.shown else "reject": [word]}
        )
        picture.unticked(word, seen.held)

    def reject_the_rest_of_a_range(self):
        client, _, seen, edit = self.look(3)
        edit(reject=[w for w in WORDS[client] if not any(w in picture.shown for picture in seen)])

    def tick_and_untick_a_partly_held_word(self):
        client, pictures, _, edit = self.look(3)
        for word in WORDS[client]:
            if 0 < sum(word in picture.shown for picture in pictures) < 3:
                had = {picture for picture in pictures if word in picture.shown}
                edit(accept=[word])
                for picture in {*pictures} - had:
                    picture.edits.added.add(word)
                    picture.edits.removed.discard(word)
                edit(remove=[word])
                for picture in {*pictures} - had:
                    picture.unticked(word, picture.held)
                del self.steps[client][:]
                return

    def reorder(self):
        _, _, (seen,), edit = self.look()
        edit(order=self.chance.sample(sorted(seen.shown), len(seen.shown)))

    def type_a_title(self):
        client, (picture,), (seen,), edit = self.look()
        if client == "left":
            edit(title=(title := f"mine {self.chance.random()}"))
            picture.edits.title = (picture.edits.title or [seen.title])[0], title

    def look_at_proposals(self):
        """The model is left as it is, so any trace of them in a sheet, file or row is a fault."""
        self.review.propose(self.chance.choice(self.pictures).name)
        rows = {row.name: {*row.keywords} for row in self.review.export("alamy").entries}
        for picture in self.pictures:
            assert rows.get(picture.name, set()) == picture.shown, picture

    def confirm_a_proposal(self):
        """It was made before the world moved on, and may hold a word that is rejected."""
        client, (picture,), (seen,), edit = self.look()
        words = self.chance.sample(WORDS[client], 2)
        title = f"draft {self.chance.random()}" if client == "left" else ""
        sheet = edit(confirm=Proposal(words, title), done=True)
        taken = {*words} - {*sheet.rejected}
        picture.edits.added |= taken
        picture.edits.removed -= taken
        if title and not (picture.title or picture.edits.title):
            picture.edits.title = seen.title, title

    def name_a_release(self):
        client, (picture,), _, edit = self.look()
        picture.releases = (f"release {self.chance.random()}",)
        edit(releases=picture.releases)
        del self.steps[client][:]

    def type_a_letter_on_many_and_delete_it(self):
        client, _, _, edit = self.look(3)
        edit(title="x")
        edit(title="")
        del self.steps[client][:]

    def settle(self):
        for picture in (picture for picture in self.pictures if picture.conflict):
            side = self.chance.choice(["mine", "theirs"])
            self.review.sheet(picture.name, client="left")
            self.review.edit(picture.name, client="left", settle=side)
            picture.edits.title = (
                (picture.title, picture.edits.title[1]) if side == "mine" else None
            )
            self.forget_steps()

    def undo_and_perhaps_redo(self):
        client = self.chance.choice([*WORDS])
        if self.steps[client]:
            photos, before = self.steps[client][-1]
            assert self.review.undo_edit(client=client) == photos
            if self.chance.random() < 0.3:
                assert self.review.redo_edit(client=client) == photos
                return
            self.steps[client].pop()
            own = {*WORDS[client]}
            for picture, edits in before.items():
                picture.edits.added = picture.edits.added - own | edits.added & own
                picture.edits.removed = picture.edits.removed - own | edits.removed & own
                if client == "left":
                    picture.edits.title = edits.title

    def discard(self):
        picture = self.chance.choice(self.pictures)
        self.review.edit(picture.name, discard=True)
        picture.edits = Edits()
        self.forget_steps()

    def work_on_the_pair(self):
        kind, word = self.chance.choice(["dng", "jpg"]), self.chance.choice(EVERY_WORD)
        name = f"{self.pair}.{kind}"
        if word not in {keyword.text for keyword in self.review.photo(name).keywords}:
            self.review.edit(name, accept=[word])
            self.pair_ticks[kind].add(word)
        sheet = self.review.sheet(name)
        self.review.edit(name, order=[entry.keyword for entry in reversed(sheet.keywords)])

    def analyse(self):
        picture = self.chance.choice(self.pictures)
        accepted = {entry.keyword for entry in self.review.suggest(picture.name) if entry.accepted}
        assert accepted - picture.only_in_iptc == picture.shown

    def save(self):
        conflicts = {picture.name for picture in self.pictures if picture.conflict}
        unsaved = {picture for picture in self.pictures if self.review.photo(picture.name).unsaved}
        report = self.review.save()
        assert {f.file for f in report.failures if not self.is_of_a_lost_picture(f)} == conflicts
        before = {picture: deepcopy(picture) for picture in unsaved}
        for picture in self.pictures:
            edits, conflict = picture.edits, picture.conflict
            if picture in unsaved:
                picture.in_file = picture.in_file - edits.removed | edits.added
                picture.listed = picture.listed and picture.listed - edits.removed
                picture.title = edits.title[1] if edits.title and not conflict else picture.title
            else:
                assert picture.shown == picture.held
            picture.edits = Edits(title=edits.title if conflict else None)
        if report.photos:
            after = {picture: deepcopy(picture) for picture in unsaved}
            self.saves.append((before, after, deepcopy(self.pair_words), deepcopy(self.pair_ticks)))
        for kind, ticks in self.pair_ticks.items():
            self.pair_words[kind] |= ticks
            ticks.clear()
        self.forget_steps()

    def undo_save(self):
        assert self.review.can_undo_save == bool(self.saves)
        if not self.saves:
            return
        before, after, self.pair_words, pair_ticks = self.saves.pop()
        report = self.review.undo_save()
        assert all(map(self.is_of_a_lost_picture, report.failures))
        for kind, ticks in pair_ticks.items():
            self.pair_ticks[kind] |= ticks
        for picture in before.keys() & self.pictures:
            old, new, later = before[picture], after[picture], picture.edits
            picture.in_file = (
                picture.in_file - (new.in_file - old.in_file) | old.in_file - new.in_file
            )
            if old.listed:
                picture.listed |= old.listed - new.listed
            if picture.title == new.title:
                picture.title = old.title
            added = old.edits.added - later.removed | later.added
            removed = (old.edits.removed | later.removed) - later.added
            title = later.title or old.edits.title
            if later.title and old.edits.title and later.title[0] == old.edits.title[1]:
                title = old.edits.title[0], later.title[1]
            picture.edits = Edits(added, removed & picture.held, title)
        self.forget_steps()

    def restart(self):
        self.review.close()
        if self.chance.random() < 0.5:
            self.renumber()
        self.review = self.library.review(self.folder)
        self.forget_steps()

    def forget_steps(self):
        self.steps = {client: [] for client in WORDS}

    # The world

    def edit_outside(self, picture=None):
        picture = picture or self.chance.choice(self.pictures)
        word, kind = self.chance.choice(EVERY_WORD), self.chance.random()
        if kind < 0.25:
            picture.title = f"theirs {kind}"
            tags = [f"-{tag}={picture.title}" for tag in ("XMP-dc:Title", "IPTC:ObjectName")]
        elif kind < 0.4:  # beside XMP keywords, tagkin does not even show such a word
            picture.only_in_iptc.add(word := f"iptc{self.chance.getrandbits(32)}")
            tags = [f"-IPTC:Keywords+={word}"]
        elif word in picture.in_file:
            picture.in_file.remove(word)
            tags = [f"-{tag}-={word}" for tag in ("XMP-dc:Subject", "IPTC:Keywords")]
        else:
            picture.in_file.add(word)
            tags = [f"-XMP-dc:Subject+={word}"]
            if exiftool().words(self.folder / picture.name, "IPTC:Keywords"):
                tags.append(f"-IPTC:Keywords+={word}")
        print(" ", picture.name, tags)
        exiftool().set(self.folder / picture.name, *tags)

    def swap(self):
        one, other = self.chance.sample(self.pictures, 2)
        for old, new in (one.name, "spare"), (other.name, one.name), ("spare", other.name):
            (self.folder / old).rename(self.folder / new)
        one.name, other.name = other.name, one.name

    def renumber(self):
        for picture in sorted(self.pictures, key=lambda picture: -int(picture.name[:-4])):
            old, picture.name = picture.name, f"{int(picture.name[:-4]) + 1}.jpg"
            (self.folder / old).rename(self.folder / picture.name)
        for file in [*self.folder.glob(f"{self.pair}.*")]:
            file.rename(file.with_name(f"a{file.name}"))
        self.pair = f"a{self.pair}"

    def reuse_the_card(self):
        """A new picture takes a name."""
        old = self.pictures.pop(self.chance.randrange(len(self.pictures)))
        self.pictures.append(self.new_picture(old.name))
        self.has_lost_pictures = True
        self.forget_steps()

    def add_a_catalogue(self):
        picture = self.chance.choice(self.pictures)
        if picture.listed is None:
            picture.listed = {*self.chance.sample(EVERY_WORD, 2)}
            manifest = self.folder.with_name(f"listing-{self.chance.random()}.csv")
            cells = self.folder / picture.name, ";".join(sorted(picture.listed))
            manifest.write_text("file,keywords\n{},{}\n".format(*cells))
            assert not self.library.add(manifest).failures

    def add_the_folder(self):
        assert not self.library.add(self.folder).failures

    # The judge

    def check_files(self):
        for picture in self.pictures:
            assert self.words_in(picture.name) == picture.in_file | picture.only_in_iptc, picture
            title = exiftool().words(self.folder / picture.name, "XMP-dc:Title")
            assert "".join(title) == picture.title, picture
        shared = self.words_in(f"{self.pair}.xmp")
        embedded = self.words_in(f"{self.pair}.jpg")
        assert self.pair_words["dng"] <= shared and self.pair_words["jpg"] <= shared | embedded

    def is_of_a_lost_picture(self, failure):
        causes = "another picture", "no such file", "no longer there"
        return self.has_lost_pictures and any(cause in failure.cause for cause in causes)

    def words_in(self, name):
        tags = ("XMP-dc:Subject", "IPTC:Keywords") if (self.folder / name).exists() else ()
        return {word for tag in tags for word in exiftool().words(self.folder / name, tag)}


ACTIONS = {
    Shoot.tick: 6,
    Shoot.untick_or_reject: 5,
    Shoot.reject_the_rest_of_a_range: 1,
    Shoot.tick_and_untick_a_partly_held_word: 1,
    Shoot.reorder: 2,
    Shoot.type_a_title: 3,
    Shoot.look_at_proposals: 2,
    Shoot.confirm_a_proposal: 3,
    Shoot.name_a_release: 1,
    Shoot.type_a_letter_on_many_and_delete_it: 1,
    Shoot.settle: 1,
    Shoot.undo_and_perhaps_redo: 4,
    Shoot.discard: 0.5,
    Shoot.work_on_the_pair: 2,
    Shoot.analyse: 1,
    Shoot.save: 4,
    Shoot.undo_save: 2.5,
    Shoot.restart: 2,
    Shoot.edit_outside: 2,
    Shoot.swap: 1,
    Shoot.renumber: 1,
    Shoot.reuse_the_card: 0.5,
    Shoot.add_a_catalogue: 1,
    Shoot.add_the_folder: 0.5,
}


@pytest.mark.parametrize("seed", range(int(os.getenv("TAGKIN_SEEDS", "2"))))
def test_no_word_is_lost_or_lands_on_another_picture(library, tmp_path, seed):
    shoot = Shoot(library, tmp_path / "shoot", seed)
    try:
        for action in [*shoot.chance.choices([*ACTIONS], [*ACTIONS.values()], k=50), Shoot.save]:
            print(action.__name__)  # shown when it fails
            action(shoot)
            if action in (Shoot.save, Shoot.undo_save):
                shoot.check_files()
    finally:
        shoot.review.close()
