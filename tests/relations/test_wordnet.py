import hashlib
import io
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from loopback_service import Answer, serve
from paper_cases import WORDNET, write_wordnet
from scenes import scene_records, vector, words

from tagkin import TagkinError
from tagkin.relations import wordnet as database
from tagkin.relations.wordnet import open_wordnet

real = pytest.mark.skipif(not database.SYSTEM_FOLDER.is_dir(), reason="needs wordnet-base")


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    monkeypatch.setattr(database, "SYSTEM_FOLDER", tmp_path / "none")


def names(wordnet, synsets):
    return [wordnet.name(synset) for synset in synsets]


def meanings(wordnet, text):
    return names(wordnet, wordnet.senses(text))


def archive():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for name, text in WORDNET.items():
            member = tarfile.TarInfo(f"dict/{name}")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


@real
@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Dogs", "dog"),
        ("geese", "goose"),
        ("berries", "berry"),
        ("sanfrancisco", "San Francisco"),
        ("Eiffel-Tower", "Eiffel Tower"),
        ("café", "cafe"),
        ("jumped", "jump"),
        ("sunny", "cheery"),
        ("boss", "foreman"),
        ("planes", "airplane"),
        ("women", "woman"),
        ("gas", "gas"),
    ],
)
def test_the_likeliest_sense_of_a_keyword(text, name):
    wordnet = open_wordnet(database.SYSTEM_FOLDER)
    assert wordnet.name(wordnet.senses(text)[0]) == name


@real
def test_links_of_the_real_wordnet():
    wordnet = open_wordnet(database.SYSTEM_FOLDER)
    dog, paris = wordnet.senses("dog")[0], wordnet.senses("paris")[0]
    assert {*names(wordnet, wordnet.hypernyms[[dog]].indices)} == {"canine", "domestic animal"}
    assert wordnet.hyponym_counts[dog] == 18
    assert names(wordnet, wordnet.holonyms[[paris]].indices) == ["France"]
    assert len(wordnet.senses("break")) == 7
    assert wordnet.senses("qqqzzz") == wordnet.senses("東京") == ()


@real
@pytest.mark.parametrize("refine", ["visual-first", "text-first", "text2vis"])
def test_conceptrank_on_the_real_wordnet(library, refine):
    options = {"method": "conceptrank", "refine": refine, "wordnet": database.SYSTEM_FOLDER}
    assert words(library.suggest(vector("beach"), **options)) == []
    library.add(scene_records())
    photo = vector("beach", spread=0) + 0.8 * vector("snow", spread=0)
    first = library.suggest(photo, neighbours=10, **options)
    assert {*words(first, 4)} == {"beach", "sea", "sand", "sky"}
    assert "shore" in words(first)  # no photo has it, but a beach is part of one
    assert {*words(first.refine("snow"), 4)} == {"snow", "mountain", "winter", "sky"}


def test_a_folder_is_parsed_once_and_again_when_it_changes(bare_machine, tmp_path, monkeypatch):
    def reopened():
        database._open.cache_clear()
        return open_wordnet()

    folder = write_wordnet(tmp_path / "dict")
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    assert meanings(reopened(), "kine") == ["animal"]
    with monkeypatch.context() as patch:
        patch.setattr(database, "parse", lambda read: pytest.fail("parsed again"))
        assert meanings(reopened(), "bangers") == ["sausage", "cat"]
    with (folder / "index.noun").open("a") as index:
        index.write("hound n 1 0 1 1 00000002\n")
    assert meanings(reopened(), "hound") == ["dog"]


def test_a_wrong_folder_is_named(bare_machine, tmp_path):
    with pytest.raises(TagkinError, match=r"data\.noun.*--wordnet"):
        open_wordnet(tmp_path)
    with pytest.raises(TagkinError, match="Cannot read"):
        open_wordnet("~no-such-user")
    (write_wordnet(tmp_path / "cut") / "data.noun").write_text("00000001 05 n")
    with pytest.raises(TagkinError, match="damaged"):
        open_wordnet(tmp_path / "cut")


FIELDS = st.sampled_from(
    ["", "0", "-1", "-9", "ff", "9" * 30, "@", "#p", "00000002", "|", "\n", "é"]
)
CHANGES = st.lists(
    st.tuples(st.sampled_from(sorted(WORDNET)), st.integers(0, 80), FIELDS), max_size=3
)


def test_any_damage_gives_a_wordnet_or_a_message(bare_machine, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "save_arrays", lambda *_: None)
    folder = write_wordnet(tmp_path / "damaged")

    @settings(max_examples=150)
    @given(CHANGES)
    def attempt(changes):
        files = {name: text.split(" ") for name, text in WORDNET.items()}
        for name, place, field in changes:
            files[name][place % len(files[name])] = field
        for name, fields in files.items():
            (folder / name).write_text(" ".join(fields), "utf-8")
        database._open.cache_clear()
        try:
            wordnet = open_wordnet(folder)
        except TagkinError as error:
            assert "damaged" in str(error)
        else:
            assert all(0 <= sense < wordnet.size for sense in wordnet.senses("dogs"))

    attempt()


def test_it_is_downloaded_once_and_says_so(bare_machine, monkeypatch, caplog):
    content = archive()
    monkeypatch.setattr(database, "SHA256", hashlib.sha256(content).hexdigest())
    with serve(lambda request: Answer(content)) as service:
        monkeypatch.setattr(database, "URL", f"{service.url}/dict.tar.gz")
        for _ in range(2):
            database._open.cache_clear()
            assert meanings(open_wordnet(), "beasts") == ["animal"]
    assert len(service.requests) == caplog.text.count("Downloading WordNet") == 1


@pytest.mark.parametrize(("status", "cause"), [(200, "checksum"), (404, "404")])
def test_a_bad_download_is_not_kept(bare_machine, tmp_path, monkeypatch, status, cause):
    with serve(lambda request: Answer(archive(), status)) as service:
        monkeypatch.setattr(database, "URL", service.url)
        with pytest.raises(TagkinError, match=f"{cause}.*WNSEARCHDIR"):
            open_wordnet()
    assert not (tmp_path / "cache").exists()
