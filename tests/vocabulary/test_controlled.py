import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagkin.errors import TagkinError
from tagkin.records import Keyword
from tagkin.vocabulary import ControlledVocabulary, controlled
from tagkin.vocabulary.controlled import parse_words

LIGHTROOM = """\
[Animals]
\tDog
\t\t{hound}
\t\tPuppy
\t\t{canine}
\tCat
\t\t{Puppy}
Places
\tWashington, D.C.
"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="terms.txt", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return ControlledVocabulary.read(path)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.txt", "dog\nEiffel Tower\nKöln\n"),
        ("terms.txt", "\ufeff dog \r\n\r\nEiffel  Tower\r\nKöln\r\ndog"),
        ("terms.txt", "dog, Eiffel Tower, Köln"),
        ("terms.txt", "dog, Eiffel Tower,\nKöln,\n"),
        ("terms.txt", "dog; Eiffel Tower;\nKöln"),
        ("terms.txt", "dog\tEiffel Tower\tKöln"),
        ("terms.txt", "Keywords:\ndog\nEiffel Tower\nKöln\n"),
        ("terms.csv", 'Keyword\n"dog"\n"Eiffel Tower"\nKöln\n'),
        ("terms.csv", 'Keyword,note\ndog\x00,"two\nlines"\n"Eiffel\nTower",\nKöln,'),
        ("terms.csv", "Tag\ndog\nEiffel Tower\nKöln\n"),
        ("terms.csv", "Our list;\n;\nterm;\ndog;\nEiffel Tower;\nKöln;\n"),
        ("terms.csv", "Our list;;\nid;Keywords;note\n1;dog;a, b\n2;Eiffel Tower\n3;Köln;\n4;;x\n"),
    ],
)
def test_every_layout_of_a_plain_list_gives_the_same_terms(read, name, content):
    assert [term.path for term in read(content, name).words] == [
        ("dog",),
        ("Eiffel Tower",),
        ("Köln",),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "Washington, D.C.\nAC/DC\n007\ntag\n",
        '"Washington, D.C.",AC/DC,007,tag',
        "Washington, D.C.; AC/DC; 007; tag",
    ],
)
def test_terms_keep_their_punctuation(read, content):
    assert [term.text for term in read(content).words] == [
        "Washington, D.C.",
        "AC/DC",
        "007",
        "tag",
    ]


@pytest.mark.parametrize("indent", ["\t", "  ", "    "])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lightroom_list(read, indent, encoding):
    assert read(LIGHTROOM.replace("\t", indent), encoding=encoding).words == (
        Keyword(("Animals", "Dog"), synonyms=("hound", "canine")),
        Keyword(("Animals", "Dog", "Puppy")),
        Keyword(("Animals", "Cat"), synonyms=("Puppy",)),
        Keyword(("Places",)),
        Keyword(("Places", "Washington, D.C.")),
    )


def test_spellings_and_synonyms_map_to_the_preferred_term(read):
    vocabulary = read(LIGHTROOM)
    asked = ["dogs", "HOUNDS", "puppies", "washington dc"]
    found = [vocabulary.preferred(text).text for text in asked]
    assert found == ["Dog", "Dog", "Puppy", "Washington, D.C."]
    assert vocabulary.preferred("Animals") is None
    assert vocabulary.preferred("horse") is None


def test_a_list_with_both_forms_of_a_word_keeps_both(read):
    vocabulary = read("dog\ndogs\nNature|Trees|oak")
    assert [vocabulary.preferred(text).text for text in ("Dog", "Dogs")] == ["dog", "dogs"]
    assert vocabulary.preferred("oaks").path == ("Nature", "Trees", "oak")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no keywords"),
        (" \n,,\n", "no keywords"),
        ("Keywords\n", "no keywords"),
        ("[Animals]\n", "no keywords"),
        ("{hound}\ndog", "no word above"),
        ("x" * 600, "longer than"),
        ("".join("\t" * depth + "a\n" for depth in range(60)), "nested"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\xff\xfe\x81" * 20, "text"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(TagkinError, match=f"terms.txt.*{cause}"):
        read(content)


def test_a_table_with_no_keyword_column_is_not_guessed_at(read):
    with pytest.raises(TagkinError, match=r"no column is headed Keyword.*id,note"):
        read("id,note\n1,dog\n2,cat\n", "terms.csv")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TagkinError, match="absent"):
        ControlledVocabulary.read(tmp_path / "absent.txt")


def test_an_oversized_list_is_refused(read, monkeypatch):
    monkeypatch.setattr(controlled, "MAX_WORDS", 2)
    assert len(read("a\nb").words) == 2
    with pytest.raises(TagkinError, match="at most 2 words"):
        read("a\nb\nc")


PIECES = st.sampled_from([*'ab \t\n\r,;|"[]{}\0\x1b\x85\xa0', "Keyword", "e\u0301", "```", "\n\t"])


@given(st.lists(PIECES, max_size=30).map("".join), st.booleans())
def test_any_text_gives_tidy_terms_or_a_reason(text, spreadsheet):
    try:
        terms = list(parse_words(text, spreadsheet=spreadsheet))
    except ValueError as error:
        assert type(error) is ValueError
    else:
        names = [name for term in terms for name in (*term.path, *term.synonyms)]
        assert all(name and name == " ".join(name.split()) for name in names)


@pytest.mark.parametrize("separator", ",;")
def test_lightrooms_csv_list_gives_only_its_exported_keywords(read, separator):
    rows = [
        "Include On Export,Export Containing Keywords,Export Synonyms,Person Type Keyword,",
        "N,Y,Y,N,WHAT",
        "Y,Y,Y,N,\tTiger",
        ",,,,\t\t{big cat}",
        'Y,Y,Y,N,"\tWashington· D.C."',
        "Y,Y,Y,Y,Jo Example",
        ",,,,\t{Jo}",
    ]
    text = "\r\n".join(rows).replace(",", separator).replace("·", ",")
    assert read(text, "list.csv").words == (
        Keyword(("WHAT", "Tiger"), synonyms=("big cat",)),
        Keyword(("WHAT", "Washington, D.C.")),
    )
