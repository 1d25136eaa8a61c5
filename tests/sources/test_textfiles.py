import pytest

from tagkin.errors import TagkinError
from tagkin.textfiles import open_text, read_text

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
        "mixed": "save it again",
    }.items():
        with (
            pytest.raises(TagkinError, match=f"{name}: .*{cause}"),
            open_text(tmp_path / name) as f,
        ):
            list(f)


def test_utf8_that_begins_only_after_the_sample(tmp_path):
    (tmp_path / "a").write_bytes(b"sea, sand\n" * 1_700_000 + "Köln".encode())
    assert read_text(tmp_path / "a")[-4:] == "Köln"
