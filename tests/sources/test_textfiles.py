import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagkin import Library
from tagkin.errors import TagkinError
from tagkin.textfiles import as_text, declared_encoding, open_text, read_text

WESTERN = "Köln, café, España"
CASES = [
    *(
        (name, f"{WESTERN}, 東京")
        for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
    ),
    *(("cp1252", words) for words in (WESTERN, "café", "São João", "l’été – “plage”", "Tromsø")),
    ("cp1252", "København, Málaga, città, forêt, España, São Paulo, Zürich"),
    ("ascii", "plain"),
]


@pytest.mark.parametrize("rows", [0, 20_000])
@pytest.mark.parametrize(("encoding", "words"), CASES)
def test_a_few_letters_beyond_ascii_decide_wherever_they_are(
    tmp_path, encoding, words, rows, caplog
):
    text = "file,keywords\n" + 'IMG_1.jpg,"beach, sea"\n' * rows + f'b.jpg,"{words}"\n'
    (tmp_path / "a").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    same = read_text(tmp_path / "a") == text
    assert same
    assert ("read as" in caplog.text) == encoding.startswith("cp")


def test_an_empty_file_is_empty_text(tmp_path):
    (tmp_path / "a").touch()
    assert read_text(tmp_path / "a") == ""


def test_failures_name_the_file_and_the_cause(tmp_path):
    (tmp_path / "binary").write_bytes(bytes(range(256)) * 20)
    (tmp_path / "mixed").write_bytes("Köln\n".encode() * 3_000_000 + "Köln\n".encode("cp1252"))
    for name, cause in {
        "gone": "No such",
        "binary": "not a text",
        "mixed": "--encoding",
    }.items():
        with (
            pytest.raises(TagkinError, match=f"{name}: .*{cause}"),
            open_text(tmp_path / name) as f,
        ):
            list(f)


def test_utf8_that_begins_only_after_the_sample(tmp_path):
    (tmp_path / "a").write_bytes(b"sea, sand\n" * 1_700_000 + "Köln".encode())
    assert read_text(tmp_path / "a")[-4:] == "Köln"


ABROAD = {
    "cp1250": "Łódź, żaba, jesień",
    "cp1251": "Москва, церковь, зима",
    "koi8-r": "Москва, церковь, зима",
    "cp1253": "Αθήνα, θάλασσα",
    "shift_jis": "東京, 桜, カメラ",
    "gbk": "北京, 风景, 长城",
    "big5": "臺北, 風景, 長城",
    "cp949": "서울, 바다, 고양이",
    "mac_roman": "café, Zürich, été",
}


@pytest.mark.parametrize(("encoding", "words"), ABROAD.items())
def test_excels_other_code_pages_are_read_and_called_a_guess(tmp_path, encoding, words, caplog):
    text = "file,keywords\n" + 'IMG_1.jpg,"beach, sea"\n' * 20_000 + f'b.jpg,"{words}"\n' * 40
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a")[-40:] == text[-40:]
    assert "--encoding" in caplog.text and words.split(",")[0] in caplog.text


@pytest.mark.parametrize("saved_as", ["cp866", "utf-8", "utf-16"])
def test_a_declared_encoding_holds_for_all_but_unicode(tagkin, tmp_path, saved_as, caplog):
    (file := tmp_path / "a.csv").write_bytes("file,keywords,vector\na,ёж,1 2\n".encode(saved_as))
    assert tagkin("add", file, "--encoder", "vectors:2", "--encoding", "cp866")[0] == 0
    with Library() as library:
        assert [keyword.text for keyword in next(library.photos()).metadata.keywords] == ["ёж"]
    assert not caplog.text and declared_encoding() is None


@pytest.mark.parametrize(
    ("name", "cause"), [("klingon", "no encoding"), ("hex", "no encoding"), ("utf-8", "not all")]
)
def test_a_wrongly_declared_encoding_is_refused(tagkin, tmp_path, name, cause):
    (file := tmp_path / "a.csv").write_bytes("file,keywords\na,Köln\n".encode("cp1252"))
    status, _, errors = tagkin("add", file, "--encoding", name)
    assert status == 2 and cause in errors and declared_encoding() is None


@given(st.text('=+-@;\t ",a', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whichever_separator_a_spreadsheet_expects(text, separator):
    csv.writer(line := io.StringIO()).writerow(["a.jpg", as_text(text)])
    (cells,) = csv.reader([line.getvalue()], delimiter=separator)
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert as_text(text).replace("'", "") == text
