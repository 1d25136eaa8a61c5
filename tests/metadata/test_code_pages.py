"""IPTC and EXIF text in the code pages of older programs."""

import pytest
from PIL import Image
from tagged_photos import exiftool, keywords, packet, photo, save, subject

from tagkin import Library
from tagkin.errors import PhotoError
from tagkin.metadata import Edit, read_metadata
from tagkin.metadata.containers.segments import APP13, PHOTOSHOP, segment
from tagkin.metadata.iptc import with_iptc

WORDS = {
    "gbk": ["北京", "风景", "长城", "联通"],
    "shift_jis": ["東京", "桜", "カメラ"],
    "big5": ["台北", "風景"],
    "cp1251": ["море", "лето", "Сочи"],
    "cp1250": ["Łódź", "żaba", "jesień"],
}


def legacy(path, code, words, declared=b"", **options):
    datasets = [(1, 90, declared)] * bool(declared) + [(2, 25, w.encode(code)) for w in words]
    block = b"".join(bytes((28, a, b, 0, len(data))) + data for a, b, data in datasets)
    data = photo(path, **options).read_bytes()
    path.write_bytes(data[:2] + segment(APP13, PHOTOSHOP + with_iptc(b"", block, b"")) + data[2:])
    return path


@pytest.mark.parametrize(
    ("code", "declared", "words"),
    [
        ("gb2312", b"\x1b$)A", ["猫", "北京"]),
        ("iso8859_5", b"\x1b-L", ["юг"]),
        ("iso8859_2", b"\x1b(B\x1b-B", ["Gdańsk"]),
        ("iso2022_jp", b"\x1b$B", ["東京"]),
        ("shift_jis", b"\x1b$B", ["東京"]),
        ("euc_kr", b"\x1b$)C", ["서울"]),
        ("big5", b"Big5", ["台北"]),
    ],
)
def test_a_declared_code_page_is_read_and_converted(tmp_path, caplog, code, declared, words):
    file = legacy(tmp_path / "a.jpg", code, words, declared)
    assert (keywords(file), caplog.text) == (words, "")
    save(file, "café", placement="embed")
    assert exiftool().words(file) == exiftool().words(file, "IPTC:Keywords") == [*words, "café"]


@pytest.mark.parametrize("code", WORDS)
def test_a_guess_is_announced_and_never_written(tmp_path, caplog, monkeypatch, code):
    file, words = legacy(tmp_path / "a.jpg", code, WORDS[code]), WORDS[code]
    before = file.read_bytes()
    assert keywords(file) == words
    assert "--encoding" in caplog.text
    assert "--encoding" in save(file, "owl", words[0], order=[words[1], "owl"]).note
    assert (file.read_bytes(), exiftool().words(tmp_path / "a.xmp")) == (before, ["owl"])
    with pytest.raises(PhotoError, match="--encoding"):
        save(file, *words, replace=True)
    monkeypatch.setenv("TAGKIN_ENCODING", code)
    save(file, "café", placement="embed")
    assert exiftool().words(file) == exiftool().words(file, "IPTC:Keywords") == [*words, "café"]


@pytest.mark.parametrize(("code", "words"), [("cp1250", ["Gdańsk"]), ("cp1257", ["Rīga", "jūra"])])
def test_a_word_that_reads_two_ways_is_not_taken_for_western(tmp_path, code, words):
    assert "--encoding" in save(legacy(tmp_path / "a.jpg", code, words), "owl").note


def test_xmp_with_the_same_western_words_needs_no_guess(tmp_path, caplog):
    file = legacy(tmp_path / "a.jpg", "cp1252", ["Tromsø"], xmp=packet(subject("Tromsø")))
    assert (keywords(file), caplog.text) == (["Tromsø"], "")


def test_xmp_with_the_same_words_confirms_a_guess(tmp_path):
    words = WORDS["cp1251"]
    file = legacy(tmp_path / "a.jpg", "cp1251", words, xmp=packet(subject(*words)))
    save(file, "сова", remove=["лето"], placement="embed")
    assert exiftool().words(file, "IPTC:Keywords") == ["море", "Сочи", "сова"]


def test_unsure_text_in_other_fields_keeps_its_bytes(tmp_path):
    file = photo(tmp_path / "a.jpg", "-charset", "iptc=Cyrillic", "-IPTC:City=Москва")
    save(file, "сова", "owl", title="Сова", placement="embed")
    assert "Москва".encode("cp1251") in file.read_bytes()
    assert (keywords(file), exiftool().words(file, "IPTC:Keywords")) == (["сова", "owl"], ["owl"])


def test_the_named_encoding_mends_what_the_library_guessed(tmp_path, monkeypatch):
    file = legacy(tmp_path / "a.jpg", "cp1251", ["юг"])
    with Library(tmp_path / "library", encoder="classic") as library:
        library.add(file)
        guessed = library.photo(file)
        monkeypatch.setenv("TAGKIN_ENCODING", "cp1251")
        assert library.add(file).encoded == 0
        mended = library.photo(file)
    assert guessed.metadata.keywords[0].text != mended.metadata.keywords[0].text == "юг"
    assert mended.fingerprint == guessed.fingerprint


def test_undo_puts_back_the_very_bytes_of_unsure_text(library, tmp_path):
    exif, caption = Image.Exif(), "Море летом в Сочи"
    exif[0x010E] = caption.encode("cp1251")
    file = legacy(tmp_path / "a.jpg", "cp1251", WORDS["cp1251"], exif=exif)
    assert read_metadata(file).description == caption
    assert library.write({file: Edit(["owl"], replace=True, description="")})[0].changed == (file,)
    exiftool().set(file, "-XMP:Rating=5")
    library.undo()
    assert (keywords(file), read_metadata(file).description) == (WORDS["cp1251"], caption)
    assert caption.encode("cp1251") in file.read_bytes()
    assert len([*tmp_path.glob("*.xmp")]) == 0
