import pytest
from scenes import record, vector
from stock_shoots import SEVEN, causes, config, keyworded, rows  # noqa: F401

from tagkin.export import profiles
from tagkin.library.exporting import Draft, export_drafts
from tagkin.records import Keyword, Origin


def photo(keywords, **facts):
    return record("/shoot/a.jpg", vector("beach"), keywords, **facts)


def row_for(library, source):
    result = library.export(source, agency="vecteezy")
    return rows(result.sheets[0])[0]


def test_a_family_member_reaches_no_csv(library, tmp_path):
    flat = ["People", "Family", "Anna", *SEVEN]
    path = keyworded(tmp_path / "a.jpg", flat, "Cat", "-HierarchicalSubject=People|Family|Anna")
    for profile in profiles():
        result = library.export(path, agency=profile)
        assert result.entries[0].keywords == tuple(SEVEN)
        assert len(result.sheets) == bool(profile.columns)
        assert "anna" not in "".join(result.sheets).lower()


def test_family_as_a_subject_still_leaves(library):
    assert row_for(library, photo(["family", "People|Family|Anna"]))["Keywords"] == "family"


def test_faces_flags_and_housekeeping_stay_behind(library):
    secret = Keyword(("Acme job",), Origin.LISTING, private=True)
    words = ["beach", "Bo Lind", secret, "darktable|exported", "Places|Spain|Cádiz", "lind party"]
    assert row_for(library, photo(words, people=("Bo Lind",)))["Keywords"] == "beach,Cádiz"


def test_a_camera_tag_is_left_out_with_a_note_unless_allowed(library):
    source = photo(["camera", "Nikon D90"], title="An old camera")
    notes = causes(library.export(source, agency="vecteezy"), "note")
    assert notes == ["camera and award tags are left out: Nikon D90"]
    library.configure(allowed=("nikon d90",))
    assert row_for(library, source)["Keywords"] == "camera,Nikon D90"


def test_a_name_that_is_private_on_another_photo_stays_behind_unless_allowed(library):
    library.add(record("/old/b.jpg", vector("city"), ["People|Tove", "People|Rose"]))
    new = photo(["beach", "tove", "Tove's dog", "rose"], title="Tove swims")
    row = row_for(library, new)
    assert (row["Keywords"], row["Title"]) == ("beach,rose", "")
    library.configure(allowed=("Tove",))
    assert row_for(library, new)["Title"] == "Tove swims"
    assert row_for(library, photo(["beach", "People|Tove"]))["Keywords"] == "beach"


@pytest.mark.parametrize(
    ("person", "title", "leaves"),
    [
        ("Anna van Dijk", "Anna’s first swim", False),
        ("Anna van Dijk", "at the sea with anna", False),
        ("Zoë", "ZOE at the sea", False),
        ("王小明", "王小明在海边", False),
        ("Rose", "Rose at the sea", False),
        ("Rose", "A rose at the sea", True),
        ("Anna van Dijk", "Van in the savanna", True),
        ("Ina", "Dog in a field", True),
        ("John A. Smith", "A dog", True),
    ],
)
def test_a_caption_with_a_private_name_is_flagged_and_left_out(library, person, title, leaves):
    source = photo(["sea", f"People|{person}"], title=title, description=title)
    result = library.export(source, agency="vecteezy")
    assert result.sheets[0].count(title) == 2 * leaves
    assert sum("private name" in note for note in causes(result, "note")) == 2 * (not leaves)


def test_a_private_name_in_a_file_name_keeps_the_photo_back(library):
    source = record("/shoot/anna_01.jpg", vector("beach"), ["sea", "People|Anna"], title="Sea")
    result = library.export(source, agency="vecteezy")
    (cause,) = causes(result, "omitted")
    assert cause.endswith("in its file name: anna")
    assert not result.entries and not result.sheets


def test_drafts_replace_the_saved_words_and_pass_the_same_filter(library, tmp_path):
    path = keyworded(tmp_path / "a.jpg", ["cat"], "Saved", "-HierarchicalSubject=People|Anna")
    words = ["fur", "Anna", ("People", "Bo"), "People|Cleo", ("Animals", "pet"), " ", "Cleo"]
    before = path.read_bytes()

    def row(draft):
        (found,) = rows(export_drafts(library, [draft], "vecteezy").sheets[0])
        return found["Keywords"], found["Title"], found["Description"]

    assert row(Draft(path)) == ("cat", "Saved", "Saved")
    assert row(Draft(library.look(path), words, "New", "With Cleo")) == ("fur,pet", "New", "New")
    assert export_drafts(library, [Draft(path, [])], "vecteezy").sheets == []
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("keyword", "text", "leaves"),
    [
        ("People|Zelda Smith|Birthday", "Zelda at the sea", False),
        ("People|Family|Kowalski clan|Anna", "Kowalski holiday", False),
        ("Family|Tom|2019", "Tom's cat", False),
        ("Private|Acme Ltd|Job 17", "Made for Acme Ltd", False),
        ("People|Family|Anna", "Family at the sea", True),
        ("People|Wedding of the Lunds|Anna", "Wedding cake", True),
    ],
)
def test_a_private_branch_is_as_private_as_what_it_holds(library, keyword, text, leaves):
    result = library.export(photo(["sea", keyword, text], title=text), agency="vecteezy")
    assert result.sheets[0].count(text) == 3 * leaves


def test_a_catalogues_flag_holds_for_the_same_keyword_in_the_file(library, tmp_path):
    path = keyworded(tmp_path / "a.jpg", ["cat", "pet"], "Fur", "-HierarchicalSubject=Animals|pet")
    flagged = Keyword(("Animals", "pet"), Origin.LISTING, private=True)
    library.add(record(str(path), vector("beach"), [flagged]))
    assert row_for(library, path)["Keywords"] == "cat"
    drafted = export_drafts(library, [Draft(path, ["animals|pet", "cat"])], "vecteezy")
    assert drafted.entries[0].keywords == ("cat",)


def test_a_private_branch_of_another_photo_stays_behind_unless_allowed(library):
    trees = ["People|Kowalski clan|Anna", "Private|Acme Ltd|Job 17", "Private|Garden|Plot 4"]
    library.add(record("/old/b.jpg", vector("city"), trees))
    new = photo(["Garden", "Kowalski clan"], title="Made for Acme Ltd")
    row = row_for(library, new)
    assert (row["Keywords"], row["Title"]) == ("Garden", "")
    library.configure(allowed=("Acme Ltd",))
    assert row_for(library, new)["Title"] == "Made for Acme Ltd"


def test_a_private_path_in_the_flat_list_is_neither_suggested_nor_exported(library):
    words = ["sea", "AC/DC", "People/Family/Basia", "People > Cela"]
    library.add(record("/old/b.jpg", vector("beach"), words))
    suggested = library.suggest(vector("beach", 1), vocabulary="library").keywords
    assert {entry.keyword for entry in suggested} == {"sea", "AC/DC"}
    assert row_for(library, photo(words))["Keywords"] == "sea,AC/DC"
