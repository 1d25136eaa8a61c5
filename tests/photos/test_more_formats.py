"""BigTIFF, JPEG XL, PSD, GIF and video."""

import base64
import io
import struct
import subprocess
import sys

import imagecodecs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photo_samples import cat, difference, encoded, swapped_profile, tiff
from PIL import Image
from psd_tools import PSDImage
from scenes import sample
from video_samples import video

from tagkin.errors import PhotoError
from tagkin.photos import load_frames, load_photo, photo_size

SAMPLES = np.asarray(cat())
DEEP = SAMPLES.astype("u2") * 257


def jxl(samples, **options):
    return bytes(imagecodecs.jpegxl_encode(np.ascontiguousarray(samples), effort=1, **options))


def psd(samples, version=1, resources=b"", layers=b""):
    height, width, channels = samples.shape
    fields = b"8BPS", version, channels, height, width, 8 * samples.itemsize, 3
    sections = bytes(4) + len(resources).to_bytes(4) + resources + len(layers).to_bytes(4 * version)
    planes = np.moveaxis(samples, 2, 0).astype(samples.dtype.newbyteorder(">")).tobytes()
    return struct.pack(">4sH6xHIIHH", *fields) + sections + layers + bytes(2) + planes


def packed_psd(mode):
    PSDImage.frompil(cat().convert(mode)).save(stream := io.BytesIO())
    return stream.getvalue()


def resource(number, data):
    return struct.pack(">4sH2xI", b"8BIM", number, len(data)) + data + bytes(len(data) % 2)


def turned_jxl():
    (exif := Image.Exif())[274] = 6
    jpeg = encoded(cat().rotate(90, expand=True), exif=exif)
    return bytes(imagecodecs.jpegxl_encode_jpeg(jpeg))


FILES = {
    "BigTIFF": lambda: tiff(SAMPLES, bigtiff=True),
    "BigTIFF, tiled": lambda: tiff(DEEP, bigtiff=True, compression="zlib", tile=(64, 64)),
    "BigTIFF, big-endian": lambda: tiff(SAMPLES, bigtiff=True, byteorder=">", compression="lzw"),
    "TIFF, colours apart": lambda: tiff(
        np.moveaxis(DEEP, 2, 0), photometric="rgb", planarconfig="separate"
    ),
    "JPEG XL": lambda: jxl(SAMPLES, distance=1),
    "JPEG XL in boxes": lambda: jxl(DEEP, usecontainer=True),
    "JPEG XL, floating": lambda: jxl((SAMPLES / 255).astype("f4")),
    "JPEG XL from a turned JPEG": turned_jxl,
    "PSD": lambda: packed_psd("RGBA"),
    "PSD, CMYK": lambda: packed_psd("CMYK"),
    "PSD, 16 bits and unread layers": lambda: psd(DEEP, layers=b"\xff" * 999),
    "PSD with a mask": lambda: psd(np.dstack([SAMPLES, 0 * SAMPLES[..., 0]])),
    "PSD with a profile": lambda: psd(SAMPLES[..., ::-1], 1, resource(1039, swapped_profile())),
    "PSB": lambda: psd(SAMPLES, 2),
    "GIF": lambda: encoded(cat(), "GIF", save_all=True, append_images=[cat().rotate(180)]),
}


@pytest.mark.parametrize("name", FILES)
def test_it_shows_its_picture_and_is_refused_if_too_large_or_cut_short(name):
    data = FILES[name]()
    assert difference(load_photo(data, 224), cat()) < 2
    with pytest.raises(PhotoError, match=r"too large: (450 x 300|300 x 450)"):
        load_photo(data, 224, max_pixels=100_000)
    with pytest.raises(PhotoError, match="damaged"):
        load_photo(data[: len(data) // 4], 224)


@settings(max_examples=40)
@given(st.integers(1, 40), st.sampled_from([1, 1.2, 4 / 3, 1.5, 16 / 9, 1.25, 2, 0.7, 300]))
def test_the_size_of_a_jpeg_xl_is_known_from_its_header(tmp_path_factory, height, ratio):
    size = max(int(height * ratio), 1), height
    file = tmp_path_factory.getbasetemp() / "size.jxl"
    file.write_bytes(jxl(np.zeros((*size[::-1], 3), "u1")))
    assert photo_size(file) == size


def test_a_psd_without_a_merged_picture_is_not_taken_for_a_white_one():
    without = resource(1057, struct.pack(">IB3I", 1, 0, 0, 0, 1))
    with pytest.raises(PhotoError, match="Maximize Compatibility"):
        load_photo(psd(0 * SAMPLES + 255, resources=without), 224)


def scenes():
    return [sample(name).resize((192, 128)) for name in ("coffee", "chelsea", "rocket")]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("a.mov", "mpeg4"),
        ("a.mkv", "libx264"),
        ("a.avi", "mpeg4"),
        ("a.mts", "libx264"),
        ("a.mpg", "mpeg2video"),
    ],
)
def test_a_video_gives_frames_from_across_it_the_middle_one_first(tmp_path, name, codec):
    pictures = scenes()
    file = video(tmp_path / name, pictures, codec)
    frames = load_frames(file, 64)
    shown = [min(range(3), key=lambda at: difference(frame, pictures[at])) for frame in frames]
    assert (shown[0], {*shown}) == (1, {0, 1, 2})
    assert load_photo(file.read_bytes(), 64).tobytes() == frames[0].tobytes()
    assert difference(frames[0], pictures[1]) < 4


def test_a_phones_video_is_upright_and_black_frames_are_left_out(tmp_path):
    picture = scenes()[1]
    black = Image.new("RGB", picture.size)
    file = video(tmp_path / "a.mov", [black, black, picture], rotation=-90)
    frames = load_frames(file, 64)
    assert all(difference(frame, picture.rotate(-90, expand=True)) < 4 for frame in frames)
    assert len(load_frames(video(tmp_path / "b.mov", [black]), 64)) == 1


@pytest.mark.parametrize("options", [{}, {"movflags": "faststart"}])
def test_a_video_that_is_cut_short_or_too_large_is_refused(tmp_path, options):
    data = video(tmp_path / "a.mp4", scenes(), **options).read_bytes()
    with pytest.raises(PhotoError, match="damaged or truncated"):
        load_frames(data[: len(data) // 2], 64)
    with pytest.raises(PhotoError, match="too large: 192 x 128"):
        load_photo(data, 64, max_pixels=1000)


def test_a_playlist_is_no_video(tmp_path):
    video(tmp_path / "other.mp4", scenes())
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(PhotoError, match="not a JPEG"):
        load_photo(tmp_path / "a.mp4", 64)


WITHOUT_PYAV = """
import sys
sys.modules["av"] = None
from tagkin.photos import load_photo
from tagkin.sources import open_source
assert not [*open_source(sys.argv[1]).records()]
load_photo(sys.argv[1] + "/a.mp4", 64)
"""


def test_without_the_extra_a_walk_and_a_decode_say_how_to_get_it(tmp_path):
    video(tmp_path / "a.mp4", scenes())
    command = [sys.executable, "-c", WITHOUT_PYAV, tmp_path]
    first, *_, last = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    assert "skipped 1 file (1 video)" in first and "tagkin[video]" in first
    assert "PhotoError" in last and "tagkin[video]" in last


def test_a_lossy_jpeg_xl_with_a_profile_is_not_darkened(tmp_path):
    # A square of grey 100 with an alpha channel and a profile like Adobe RGB, from `cjxl -d 1`.
    (file := tmp_path / "a.jxl").write_bytes(
        base64.b64decode(
            "/wpHwBbeGgYkzAOgqWK0fRbVed3SoI8v9hA1LLSILbQEmVMfYefJoIsLw2kjIdzZwu5sEqNrK2Q0Gl1ag9cW"
            "BiDraOuMAD9x7prFgQuvHTDg/8LSil9ZDHWduMhlJQ+FAEVrU1npNFNd3ll/yXrlBnJZxzfA0VfYXNnUU1Q6"
            "LMDa2TJAU9nSUtYcaq+V9Y3qNI01VIBTvf3333nK03gn0H4h/ffffUP9999+RbCXCwU+zuVcBJ+W4FA+xCTC"
            "hTyorxsIbQMKej4/81Ze5ltm5q9nR1FlW77sz05HvYKUO6R2CK09e4wmzOUAAEiAKAAIAl3lEgAAFSqjjBu8"
            "nOv58kOHxbSN6wxttW1hSeKYWOeVX4BVLxUYck8GBQA+zBCkoMCGiTEYEycGU2bacSJGywCA98rzPM/zPM/z"
            "PM/zPM/zPM/zPM/zPM/zPM/zPM/zPM/zPM/zPM/zPM/zPM/zPM/zPM8A0XVtUTBiLEYBsKuVJAA="
        )
    )
    assert load_photo(file, 16).getpixel((2, 2)) == pytest.approx((100, 100, 100), abs=3)
