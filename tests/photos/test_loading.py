import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photo_samples import cat, difference, dng, encoded, jpeg_claiming, swapped_profile, tiff
from PIL import Image, ImageOps

from tagkin.errors import PhotoError
from tagkin.photos import load_photo, photo_size
from tagkin.photos.load import MAX_FILE_BYTES

KINDS = ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"]


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags.tobytes()


def shown(image, orientation):
    image = image.copy()
    image.info["exif"] = exif(orientation)
    return ImageOps.exif_transpose(image)


@pytest.mark.parametrize("kind", KINDS)
def test_content_decides_the_format(kind, tmp_path):
    path = tmp_path / "named wrongly.nef"
    path.write_bytes(encoded(cat(), kind))
    image = load_photo(path, 224)
    assert (image.mode, image.size, image.info) == ("RGB", (450, 300), {})
    assert difference(image, cat()) < 2
    assert photo_size(path) == (450, 300)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", KINDS)
def test_every_orientation_comes_upright(kind, orientation):
    small = cat(96, 64)
    image = load_photo(encoded(small, kind, exif=exif(orientation)), 64)
    assert image.size == shown(small, orientation).size
    assert difference(image, shown(small, orientation)) < 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("side", [30, 100, 224, 449, 1400])
def test_shrinks_but_keeps_both_edges(kind, side):
    image = load_photo(encoded(cat(1350, 900), kind, compress_level=0), side)
    assert min(side, 900) <= image.height <= min(4 * side, 900)
    assert image.width / image.height == pytest.approx(1.5, abs=0.02)
    assert difference(image, cat()) < 2


def test_progressive_and_multi_picture_jpegs():
    other = Image.new("RGB", cat().size, "red")
    assert difference(load_photo(encoded(cat(), progressive=True), 100), cat()) < 2
    mpo = encoded(cat(), "MPO", save_all=True, append_images=[other])
    assert difference(load_photo(mpo, 100), cat()) < 2


def test_a_heic_thumbnail_is_used_only_when_large_enough():
    heic = encoded(cat(900, 600), "HEIF", thumbnails=[540])
    assert load_photo(heic, 224).size == (540, 360)
    assert load_photo(heic, 300).size == (900, 600)
    assert difference(load_photo(heic, 224), cat()) < 2


@pytest.mark.parametrize("orientation", range(1, 9))
def test_raw_takes_the_preview_or_else_the_sensor_data(orientation):
    preview = ImageOps.invert(cat())
    raw = dng(cat(1200, 800), preview, orientation)
    assert difference(load_photo(raw, 224), shown(preview, orientation)) < 1
    developed = load_photo(raw, 350)
    assert sorted(developed.size) == [400, 600]
    grey = [i.convert("L").resize((40, 40)) for i in (developed, shown(cat(), orientation))]
    assert np.corrcoef(*(np.ravel(image) for image in grey))[0, 1] > 0.95


@pytest.mark.parametrize("name", ["plain.dng", "Köln.dng"])
def test_raw_without_a_preview(tmp_path, name):
    (tmp_path / name).write_bytes(dng(cat()))
    assert load_photo(tmp_path / name, 224).size == (450, 300)


@pytest.mark.parametrize("kind", KINDS)
def test_a_colour_profile_is_applied(kind):
    swapped = Image.merge("RGB", cat().split()[::-1])
    assert (
        difference(load_photo(encoded(swapped, kind, icc_profile=swapped_profile()), 99), cat()) < 3
    )


@pytest.mark.parametrize("profile", [b"junk", swapped_profile()], ids=["damaged", "not grey"])
def test_an_unusable_profile_is_ignored(profile):
    grey = cat().convert("L")
    assert difference(load_photo(encoded(grey, icc_profile=profile), 224), grey.convert("RGB")) < 1


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk(kind):
    assert difference(load_photo(encoded(cat().convert("CMYK"), kind), 50), cat()) < 2


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize(
    ("dtype", "white"),
    [
        ("<u2", 65535),
        (">u2", 65535),
        ("f2", 1),
        ("f4", 1),
        ("f4", 255),
        ("f4", 65535),
        ("i4", 65535),
    ],
)
def test_deep_samples(mode, dtype, white):
    photo = cat().convert(mode)
    samples = (np.asarray(photo) / 255 * white).astype(dtype)
    if white == 1:
        samples[0, 0], samples[4, 4] = np.nan, 900
    image = load_photo(tiff(samples, photometric="rgb" if mode == "RGB" else None), 50)
    assert difference(image, photo.convert("RGB")) < 1.5


def test_sixteen_bit_grey_png():
    grey = cat().convert("L")
    deep = Image.fromarray(np.asarray(grey, np.uint16) * 257)
    assert difference(load_photo(encoded(deep, "PNG"), 224), grey.convert("RGB")) == 0


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_transparent_shows_white(mode):
    image = Image.new("RGBA", (64, 64), (0, 0, 0, 0))
    image.paste((90, 90, 90, 255), (32, 0, 64, 64))
    loaded = load_photo(encoded(image.convert(mode), "PNG"), 8)
    assert loaded.getpixel((0, 0)) == (255, 255, 255)
    assert loaded.getpixel((loaded.width - 1, 0)) == (90, 90, 90)


@pytest.mark.parametrize("mode", Image.MODES)
def test_a_pillow_image_of_any_mode_is_left_as_it_is(mode):
    image = Image.new(mode, (64, 48))
    image.info["exif"] = exif(6)
    loaded = load_photo(image, 8)
    assert (loaded.mode, loaded.size) == ("RGB", (16, 22))
    assert (image.mode, image.size, image.info) == (mode, (64, 48), {"exif": exif(6)})


def test_a_metadata_edit_leaves_the_result_the_same(tmp_path):
    path = tmp_path / "a.jpg"
    path.write_bytes(encoded(cat(), exif=exif(6), icc_profile=swapped_profile()))
    before = load_photo(path, 100).tobytes()
    subprocess.run(["exiftool", "-q", "-Subject=cat", "-Keywords=cat", path], check=True)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: load_photo(path, 100).tobytes(), range(16))) == {before}


@pytest.mark.parametrize("kind", KINDS)
def test_pillows_own_limit_is_neither_felt_nor_changed(kind, monkeypatch):
    data = encoded(cat(), kind)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert load_photo(data, 224).size == (450, 300)
    assert Image.MAX_IMAGE_PIXELS == 1000


def test_a_panorama_of_200_megapixels():
    assert load_photo(encoded(Image.new("L", (40000, 5000))), 224).size == (5000, 625)


def test_too_many_pixels():
    for edge in 23000, 60000:
        with pytest.raises(PhotoError, match=r"too large.* 500 megapixels"):
            load_photo(jpeg_claiming(edge, edge), 224)
    for source in [cat(), dng(cat()), *(encoded(cat(), kind) for kind in KINDS)]:
        with pytest.raises(PhotoError, match="too large"):
            load_photo(source, 224, max_pixels=100_000)


@pytest.mark.parametrize("kind", [*KINDS, "DNG"])
def test_truncated(kind):
    data = dng(cat()) if kind == "DNG" else encoded(cat(), kind)
    for length in (40, len(data) // 2, len(data) * 9 // 10):
        with pytest.raises(PhotoError, match=r"damaged|truncated"):
            load_photo(data[:length], 224)


def test_files_that_are_no_photos(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("hello " * 100)
    with open(tmp_path / "huge", "wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    causes = {"empty": "empty", "text": "not a JPEG", "huge": "too large", "gone": "no such file"}
    causes |= {".": "not a regular file", "a\0b": "not a possible"}
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
        causes["pipe"] = "not a regular file"
    for name, cause in causes.items():
        with pytest.raises(PhotoError, match=cause):
            load_photo(tmp_path / name, 224)


def test_warnings_are_hidden_only_while_decoding():
    jpeg = encoded(cat(), exif=b"Exif\0\0II*\0\x08\0\0\0\xff\0cut short")
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        assert load_photo(jpeg, 224).size == (450, 300)
        warnings.warn("the host's own", stacklevel=1)
    assert [str(warning.message) for warning in heard] == ["the host's own"]


def test_the_tiff_decoders_log_nothing(caplog):
    plain = tiff(np.zeros((8, 8, 3), "u1"), photometric="rgb")
    samples = b"\x15\x01\x03\0\x01\0\0\0"
    with pytest.raises(PhotoError):
        load_photo(plain.replace(samples + b"\x03", samples + b"\x63"), 224)
    assert not caplog.records


SMALL = [encoded(cat(48, 32), kind, exif=exif(6)) for kind in KINDS]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(0, 5), st.lists(st.tuples(st.integers(0, 600), st.integers(0, 255)), max_size=4))
def test_damage_gives_a_picture_or_a_photo_error(kind, changes):
    data = bytearray(SMALL[kind])
    for position, value in changes:
        data[position % len(data)] = value
    try:
        assert load_photo(bytes(data), 16, max_pixels=10**6).mode == "RGB"
    except PhotoError as error:
        assert str(error)


def test_importing_loads_no_decoder():
    code = "import sys, tagkin.photos, tagkin.sources; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"PIL", "numpy", "rawpy", "pyarrow", "httpx2", "chardet"} & set(loaded)


def test_a_floating_point_tiff_may_be_packed_with_a_predictor():
    samples = np.asarray(cat(), "f4") / 255
    packed = tiff(samples, photometric="rgb", compression="lzw", predictor=True)
    assert difference(load_photo(packed, 224), cat()) < 1
