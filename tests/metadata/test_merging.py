"""An edit is a change, merged with what the files hold by the time it is written."""

import pytest
from tagged_photos import exiftool, guess, keywords, photo, save, sidecar

from tagkin.metadata import Conflict, Edit, read_metadata
from tagkin.metadata.plan import plan_write
from tagkin.metadata.replace import make_changes
from tagkin.records import Keyword, Metadata, Origin

PLACEMENTS = pytest.mark.parametrize("placement", ["auto", "sidecar"])


def tagged(path, flat="", *tree):
    words = (f"-XMP-dc:Subject={word}" for word in flat.split(", ") if word)
    return photo(path, *words, *(f"-HierarchicalSubject={entry}" for entry in tree))


def test_reordering_keeps_a_word_that_only_iptc_has(tmp_path):
    file = tagged(tmp_path / "a.jpg", "sea, owl, sky")
    exiftool().set(file, "-IPTC:Keywords=travel")
    save(file, order=["sky", "sea", "not there"])
    assert exiftool().words(file) == ["sky", "sea", "owl"]
    assert exiftool().words(file, "IPTC:Keywords") == ["sky", "sea", "travel", "owl"]
    assert not save(file, order=["sky", "sea"]).changes


def test_reordering_a_jpeg_keeps_its_raws_words_in_their_sidecar(tmp_path):
    raw, jpeg = photo(tmp_path / "a.nef"), tagged(tmp_path / "a.jpg", "sea, sky")
    save(raw, "Birds|owl")
    save(jpeg, order=["sky", "sea"])
    assert keywords(jpeg) == ["sky", "sea", "Birds|owl"]
    assert exiftool().words(jpeg) == ["sky", "sea"]
    assert "Birds|owl" in keywords(raw)


@PLACEMENTS
def test_only_what_was_seen_is_removed_or_replaced(tmp_path, placement):
    file = tagged(tmp_path / "a.jpg", "sea, travel, x, new york", "A|x", "B|x")
    seen = ["sea", "A|x", "new york"]
    save(file, remove=["travel", "x"], seen=seen, placement=placement)
    assert sorted(keywords(file)) == ["B|x", "new york", "sea", "travel"]
    save(file, "owl", "New York", replace=True, seen=seen, placement=placement)
    assert keywords(file)[:2] == ["owl", "New York"]
    assert sorted(keywords(file)[2:]) == ["B|x", "travel"]


def test_a_flat_word_that_was_seen_does_not_take_a_later_path_with_it(tmp_path):
    file = tagged(tmp_path / "a.jpg", "Lisbon", "Places|Lisbon")
    assert not save(file, remove=["Lisbon"], seen=["Lisbon"]).changes


def test_a_text_that_changed_unseen_stays_and_is_reported(tmp_path):
    file = photo(tmp_path / "a.jpg", "-XMP-dc:Title=Theirs", "-XMP-dc:Description=Old")
    texts = {"title": "Mine", "description": "New", "old_description": "Old"}
    assert save(file, "owl", old_title="", **texts).conflicts == (
        Conflict("title", "Theirs", "Mine"),
    )
    tags = exiftool().tags(file)
    assert (tags["XMP-dc:Title"], tags["XMP-dc:Description"]) == ("Theirs", "New")
    assert not save(file, old_title="Theirs", **texts).conflicts
    assert (keywords(file), read_metadata(file).title) == (["owl"], "Mine")


@PLACEMENTS
def test_a_path_is_added_when_its_last_word_is_there(tmp_path, placement):
    file = tagged(tmp_path / "a.jpg", "Lisbon, sea")
    (change,) = save(file, "Places|Portugal|Lisbon", placement=placement).changes
    assert keywords(file) == ["Places|Portugal|Lisbon", "sea"]
    tree = exiftool().words(change.path, "XMP-lr:HierarchicalSubject")
    assert tree == ["Places|Portugal|Lisbon", "sea"]


@PLACEMENTS
def test_a_correction_takes_the_old_spellings_place(tmp_path, placement):
    file = tagged(tmp_path / "a.jpg", "new york, Spian, sea", "Places|new york")
    exiftool().set(file, "-IPTC:Keywords=Spian", "-XPKeywords=new york")
    save(file, guess("owl"))
    rename = {"new york": "New York", "Spian": "Spain", "owl": "Birds|Owl"}
    (change,) = save(file, rename=rename, placement=placement).changes
    assert keywords(file) == ["Places|New York", "Spain", "sea", "Birds|Owl?"]
    assert exiftool().words(change.path) == ["New York", "Spain", "sea", "Owl"]
    assert "Spian" not in exiftool().words(change.path, "IPTC:Keywords")
    assert not save(file, rename=rename, placement=placement).changes


@PLACEMENTS
def test_a_removed_path_takes_the_flat_ancestors_that_nothing_else_needs(tmp_path, placement):
    tree = "People|Smithsons|Anna", "People|Bo", "Places|Oslo", "Places"
    file = tagged(tmp_path / "a.jpg", "People, Smithsons, Anna, Bo, Places, Oslo", *tree)
    (change,) = save(file, remove=["People|Smithsons|Anna", "Oslo"], placement=placement).changes
    assert exiftool().words(change.path) == ["People", "Bo", "Places"]
    save(file, remove=["Bo"], placement=placement)
    assert keywords(file) == ["Places"]


@PLACEMENTS
@pytest.mark.parametrize("tree", [(), ("Birds|owl",)])
def test_a_keyword_outlives_a_path_that_was_later_put_under_it(tmp_path, placement, tree):
    file = tagged(tmp_path / "a.jpg", "Portugal", *tree)
    save(file, "Portugal|Lisbon", placement=placement)
    save(file, remove=["Lisbon"], placement=placement)
    assert keywords(file) == ["Portugal", *tree]


OWN = {
    "XMP-xmp:Rating": "4", "XMP-xmp:Label": "Red", "XMP-dc:Title": "Sea",
    "XMP-dc:Title-de": "Meer", "XMP-dc:Description": "Waves", "XMP-dc:Rights": "© Jo",
    "XMP-photoshop:City": "Kiel", "XMP-xmpRights:UsageTerms": "Ask",
}  # fmt: skip


def test_a_new_sidecar_starts_with_all_that_the_photo_says(tmp_path):
    file = photo(
        tmp_path / "a.nef",
        *(f"-{name}={text}" for name, text in OWN.items()),
        "-XMP-dc:Creator=Jo",
        "-XMP-dc:Creator=Bo",
        "-XMP-dc:Subject=own",
        "-RegionInfo={RegionList=[{Name=Anna,Type=Face}]}",
    )
    save(file, description="Low tide")
    tags = exiftool().tags(tmp_path / "a.xmp")
    assert {name: tags[name] for name in OWN} == OWN | {"XMP-dc:Description": "Low tide"}
    assert (tags["XMP-dc:Creator"], exiftool().words(tmp_path / "a.xmp")) == (["Jo", "Bo"], ["own"])
    assert read_metadata(tmp_path / "a.xmp").people == ("Anna",)


def test_a_new_sidecar_also_takes_what_only_exif_and_iptc_say(tmp_path):
    old = "-EXIF:Rating=3", "-Artist=Jo", "-EXIF:Copyright=Mine", "-IPTC:ObjectName=Sea"
    save(photo(tmp_path / "a.nef", *old, "-EXIF:ImageDescription=SONY DSC"), "owl")
    tags = exiftool().tags(tmp_path / "a.xmp")
    names = ("xmp:Rating", "dc:Creator", "dc:Rights", "dc:Title", "dc:Description")
    assert [tags.get(f"XMP-{name}") for name in names] == ["3", "Jo", "Mine", "Sea", None]


def test_a_new_sidecar_takes_a_listings_keywords_and_keeps_them_private(tmp_path):
    paths = [("Birds", "owl"), ("wrong",), ("Clients", "Acme")]
    listed = Metadata(
        tuple(Keyword(path, Origin.LISTING, private="Acme" in path) for path in paths), "Listed"
    )
    raw, other = photo(tmp_path / "a.nef"), photo(tmp_path / "b.nef")
    sidecar(tmp_path / "b.xmp", "sky")
    for file in (raw, other):
        plan = plan_write(file, Edit(["sea"], ["wrong"]), listed=listed)
        make_changes(plan.changes, "test")
    assert (keywords(raw), keywords(other)) == (
        ["Birds|owl", "Clients|Acme", "sea"],
        ["sky", "sea"],
    )
    assert [k.text for k in read_metadata(raw).keywords if k.private] == ["Acme"]
    assert exiftool().tags(tmp_path / "a.xmp")["XMP-dc:Title"] == "Listed"
