"""Programs that follow the manual of 0.1.0 keep working.

These use every Python name that it shows. They change only together with an upgrade step in the
changelog.
"""

import io
from inspect import signature
from pathlib import Path

import pytest
from PIL import Image

from tagkin import Failure, Library, TagkinError
from tagkin.encoders import open_encoder
from tagkin.evaluation import Simulation, as_html, evaluate, measure, open_trial
from tagkin.library.exporting import Draft, export_drafts
from tagkin.library.snippets import snippet_source
from tagkin.library.uploads import make_copies, save_csv
from tagkin.metadata import Edit
from tagkin.photos import load_photo
from tagkin.sources import open_source
from tagkin.store.index.building import Builder


@pytest.fixture
def library(desk):
    with Library() as opened:
        yield opened


def test_adding_and_upkeep(desk):
    steps = []
    library = Library("new-library", encoder="siglip2", progress=steps.append)
    report = library.add("shoot/", "tags.jsonl", reroot={}, approve=lambda *_: False, ray=None)
    assert (report.added, report.failures) == (1, [])
    assert {"unit", "done", "total"} <= {*dir(steps[0])}
    assert len([*open_source("portfolio").records()]) == 10

    library.configure(originals="never", sidecars="darktable", blocked=["fur"], allowed=["50mm"])
    assert library.settings.originals == "never"
    Builder(library.store).force()
    assert library.info()["photos"] == 1
    assert not library.check().failures
    assert not library.dump("backup.jsonl").failures
    Path("shoot").rename("moved")
    assert not library.relocate("shoot", "moved").failures
    assert [*library.photos(str(desk / "moved"))] == [library.photo("moved/cat.jpg")]
    assert "anyway" in signature(library.reencode).parameters
    assert library.remove_lists("tags.jsonl") == 6
    assert library.remove("moved", missing=False) == 1
    library.close()


def test_suggesting_and_searching(library):
    photo = library.look("new.jpg")
    first = library.suggest(photo, n=5, reject=["moon"], vocabulary="library", min_score=0.0)
    cat = first.neighbours[0]
    assert cat.file.endswith("chelsea.jpg") and cat.similarity > 0.9 and cat.keywords
    assert cat.file in [voter.file for voter in first.voters("whiskers")]
    second = first.refine({"cat": 1, "pet": 0}, ["fur"], reject_rest=True, without=[], shoot=[])
    best = second.keywords[0]
    assert (best.keyword, best.score, best.accepted) == ("cat", 1.0, True)
    assert best.path is not None and first.keywords[0].parts
    assert second.as_dict(explain=True)["keywords"][0]["keyword"] == "cat"

    options = {"refine": "none", "ignore_existing": True, "block": ["sky"], "allow": ["50mm"]}
    other = library.suggest(photo, method="consistency", expansion=5, **options)
    assert other.keywords
    assert library.suggest(photo, accept=["cat"], shoot=[second], without=[cat.file]).keywords
    content = Path("new.jpg").read_bytes()
    assert library.suggest(content).keywords
    assert library.suggest(Image.open(io.BytesIO(content))).keywords
    assert len([*library.suggest_all("new/", feedback=None, reject_rest=False, n=3)]) == 2
    assert len([*library.look_all("shoot/")]) == 1

    library.confirm(second)
    match = library.search("cat")[0]
    assert match.file and match.score > 1 and "cat" in match.keywords
    assert library.search(like=photo)
    assert library.complete("whis") and library.related("cat")
    library.fetch_snippets(snippet_source(corpus="notes/"))
    assert library.related("cat", n=15, relations="snippets")
    with pytest.raises(TagkinError):
        library.suggest("absent.jpg")


def test_writing_and_exporting(library):
    edit = Edit(add=["beach"], remove=["fur"], title="Dune")
    written, failed = library.write({"shoot/cat.jpg": edit, "absent.jpg": edit})
    assert written.file.endswith("cat.jpg") and written.changed and not written.note
    assert (len(written.added), len(written.removed)) == (1, 1)
    assert (written.before.title, written.after.title) == ("A photo", "Dune")
    assert isinstance(failed, Failure) and failed.file.endswith("absent.jpg") and failed.cause
    assert [result.after.title for result in library.undo()] == ["A photo"]

    result = library.export("shoot/", agency="adobe")
    assert all(p.file and p.severity and p.cause for p in result.problems) and result.problems
    save_csv(result, Path("adobe.csv"))
    make_copies(result, Path("upload"))
    assert "whiskers" in Path("adobe.csv").read_text("utf-8") and Path("upload/cat.jpg").exists()
    draft = Draft("shoot/cat.jpg", ["cat", "pet", "fur", "tabby", "whiskers"], title="A tabby cat")
    assert "A tabby cat" in export_drafts(library, [draft], "adobe").sheets[0]


def test_evaluating(library):
    report = evaluate(library, methods=["blend", "votes"], feedback=[Simulation("last", 3, 0)])
    lead = report.methods["blend"].ranking["P@5"] - report.methods["votes"].ranking["P@5"]
    assert lead.low <= lead.value <= lead.high
    assert report.as_dict() and "P@5" in as_html(report)
    with open_trial(library, "family/") as trial:
        assert measure(trial, "votes", n=5).ranking.keys() >= {"P@5", "MRR"}


def test_encoding(library):
    encoder = library.encoder  # what `open_encoder()` gives, and already loaded
    assert open_encoder().identity == encoder.identity and encoder.streams >= 1
    photos = encoder.encode_photos([encoder.prepare(load_photo("cat.jpg", encoder.side))])
    ((cat, dog),) = photos @ encoder.encode_words(["a photo of cat.", "a photo of dog."]).T
    assert cat > dog
    assert library.suggest(photos[0]).keywords
