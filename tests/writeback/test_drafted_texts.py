"""A drafted title is a guess until it is confirmed, and never replaces what a person wrote."""

import json

import pytest
from tagged_photos import exiftool, packet, photo

from tagkin.metadata import Edit, read_metadata
from tagkin.records import Keyword, Origin

BOTH = ("title", "description")
DRAFT = Edit(
    [Keyword(("gull",), Origin.GUESS), "sea"],
    title="Gull by the sea",
    description="A gull standing by the sea.",
    guessed=BOTH,
)


def state(file):
    found = read_metadata(file)
    guesses = [keyword.text for keyword in found.keywords if keyword.origin == Origin.GUESS]
    return found.title, found.guessed, guesses


def exported(library, source):
    (row,) = library.export(source, agency="vecteezy").entries
    return row.title, row.description, row.keywords


@pytest.mark.parametrize("suffix", ["jpg", "nef"])
@pytest.mark.parametrize("confirm_in", ["auto", "sidecar"])
@pytest.mark.parametrize("edited_since", [False, True])
def test_confirming_and_undoing_it(library, tmp_path, suffix, confirm_in, edited_since):
    file = photo(tmp_path / f"a.{suffix}")
    library.write({file: DRAFT})
    assert state(file) == (DRAFT.title, BOTH, ["gull"])
    (written,) = library.confirm_guesses(file, placement=confirm_in)
    assert state(file) == (DRAFT.title, (), [])
    assert not library.confirm_guesses(file)[0].changed
    if edited_since:
        exiftool().set(written.changed[0], "-XMP:Rating=3")
    library.undo()
    assert state(file) == (DRAFT.title, BOTH, ["gull"])


def test_a_draft_replaces_only_a_draft(library, tmp_path):
    file = photo(tmp_path / "a.jpg", "-XMP-dc:Title=Mine")
    library.write({file: DRAFT})
    assert state(file)[:2] == ("Mine", ("description",))
    library.write({file: Edit(title="Tern", description="A tern.", guessed=BOTH)})
    library.write({file: Edit(description="", guessed=BOTH)})
    assert (read_metadata(file).title, read_metadata(file).description) == ("Mine", "A tern.")


def test_a_draft_rewritten_in_another_program_is_the_persons(library, tmp_path):
    file = photo(tmp_path / "a.jpg")
    library.write({file: DRAFT})
    exiftool().set(file, "-XMP-dc:Title=Herring gull")
    library.write({file: DRAFT})
    assert state(file)[:2] == ("Herring gull", ("description",))


def test_a_sidecar_that_copies_a_draft_does_not_confirm_it(library, tmp_path):
    file = photo(tmp_path / "a.jpg")
    library.write({file: DRAFT})
    (tmp_path / "a.jpg.xmp").write_bytes(packet(f"<dc:title>{DRAFT.title}</dc:title>"))
    assert state(file)[:2] == (DRAFT.title, BOTH)


def test_a_catalogues_title_outranks_a_draft(library, tmp_path):
    file = photo(tmp_path / "a.jpg")
    library.write({file: DRAFT})
    (tmp_path / "list.csv").write_text("file,title,keywords\na.jpg,Listed,sea\n")
    library.add(tmp_path / "list.csv")
    library.write({file: Edit(title="Tern", guessed=BOTH)})
    assert library.photo(file).metadata.guessed == ("description",)
    assert exported(library, file)[0] == "Listed"


def test_an_unattended_run_is_exported_only_once_confirmed(library, tagkin, tmp_path):
    file = photo(tmp_path / "a.jpg", "-XMP-dc:Subject=sea")
    line = {"file": str(file), "title": DRAFT.title, "description": DRAFT.description}
    line |= {"keywords": [{"keyword": "gull", "score": 0.9, "accepted": False}], "guessed": BOTH}
    (saved := tmp_path / "words.jsonl").write_text(json.dumps(line))
    assert "'Gull by the sea' (guess)" in tagkin("write", "--from", saved, "--top", 5)[1]
    assert exported(library, file) == exported(library, saved) == ("", "", ("sea",))
    with library.review(tmp_path) as review:
        assert review.export("vecteezy").entries[0].title == ""
    assert "Would change 1 photo" in tagkin("confirm", file, "--dry-run")[1]
    status, out, _ = tagkin("confirm", file, tmp_path / "gone.jpg")
    assert (status, out.count("(confirmed)")) == (1, 3)
    assert exported(library, file) == (DRAFT.title, DRAFT.description, ("sea", "gull"))
