"""A large vocabulary is pooled now and then, and what changes in between still counts at once."""

import numpy as np
import pytest
from scenes import record, words

from tagkin import Library
from tagkin.ranking.lexicon import Lexicon
from tagkin.records import Keyword, Origin
from tagkin.store import StoredKeyword
from tagkin.workspace import lexicon_cache, refresh

LOOK = np.ones(8, np.float32)


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setattr(lexicon_cache, "MOST_KEYWORDS_UNSAVED", 10)
    with Library(tmp_path, encoder="vectors:8") as opened:
        filler = [f"filler {number}" for number in range(100)]
        opened.add(record("/filler.jpg", -LOOK, filler))
        opened.add(
            record(f"/{n}.jpg", LOOK, ["Animals|Zébu", "trees", "Quimby"]) for n in range(40)
        )
        yield opened


def described(lexicon):
    paths = map(lexicon.path, range(len(lexicon)))
    columns = paths, lexicon.counts, lexicon.withheld, lexicon.private, lexicon.commonness
    return sorted(zip(lexicon.texts, *columns, strict=True))


@pytest.mark.parametrize("raw", [False, True])
def test_a_small_change_counts_without_pooling_again(library, monkeypatch, raw):
    monkeypatch.setattr(refresh, "pool_variants", None)
    person = Keyword(("quimby",), Origin.LISTING, person=True)
    library.add(record("/new.jpg", LOOK, ["tree", "Boats|zorbing", person, "nikon d90"]))
    library.remove("/0.jpg")
    collection = Library(library.path).workspace.collection(raw)
    assert "keywords" not in vars(collection.snapshot)
    assert described(collection.lexicon) == described(
        Lexicon(collection.snapshot.keywords, raw=raw).with_taxonomy()
    )
    offered = words(library.suggest(LOOK, method="votes", vocabulary="library"), 3)
    assert sorted(offered) == ["Zébu", "trees", "zorbing"]


def test_enough_changes_pool_the_words_again(library):
    library.add(record(f"/more{n}.jpg", LOOK, ["tree"]) for n in range(50))
    lexicon = library.workspace.collection().lexicon
    assert lexicon.texts[lexicon.find("trees")] == "tree"


def test_what_another_release_saved_is_made_again(library):
    expected = described(library.workspace.collection().lexicon)
    with library.store.writing() as transaction:
        transaction.put_meta("lexicons", (transaction.meta("changes"), "another release"))
    other = Library(library.path)
    assert described(other.workspace.collection().lexicon) == expected
    assert "keywords" in vars(other.workspace.collection().snapshot)
    other.add()
    assert described(other.workspace.collection().lexicon) == expected
    assert "keywords" not in vars(other.workspace.collection().snapshot)


@pytest.mark.parametrize("raw", [False, True])
def test_a_saved_lexicon_finds_the_rarest_words_and_no_others(raw):
    texts = [*(f"kind {number}" for number in range(13_000)), "Zébu", "東京", "\udce9"]
    keywords = [Keyword((text,), synonyms=(f"other {text}",)) for text in texts]
    made = Lexicon(
        [StoredKeyword(n, k, 1, 0, None, k.text) for n, k in enumerate(keywords)], raw=raw
    )
    saved = Lexicon.from_arrays(made.as_arrays(), raw=raw)
    asked = [
        f"{start}{text.upper()}"
        for text in texts[::-7] + texts[-3:]
        for start in ("", "other ", "no ")
    ]
    assert saved.find_all(asked).tolist() == made.find_all(asked).tolist()
    wider = saved.including(["東京", "no 東京"])
    assert wider.find_all(["東京", "no 東京"]).tolist() == [made.find("東京"), len(made)]
    assert saved.find("no 東京") is None
