import io
import struct
import subprocess
import sys
import threading
import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import oversized
import pytest
import rawpy
import tifffile
from photo_samples import cat, difference, dng, encoded, swapped_profile, tiff
from PIL import Image

from tagkin.errors import PhotoError
from tagkin.metadata.containers.png import png_chunk
from tagkin.metadata.containers.segments import segment
from tagkin.photos import limits, load_photo, photo_size
from tagkin.photos.picture import Decoded


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_input_past_each_limit_is_refused_with_its_cause_under_a_memory_cap():
    script = oversized.__file__.replace("oversized", "limits")
    done = subprocess.run([sys.executable, script, "--only", "refusals"], capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    assert len(done.stdout.splitlines()) == len(oversized.CASES)


def test_input_just_within_the_limits_is_decoded():
    assert load_photo(oversized.scans(200), 8).size == (16, 16)
    assert load_photo(encoded(Image.new("L", (65_535, 1)), "PNG"), 224).size == (65_535, 1)
    assert load_photo(encoded(Image.new("L", (66_000, 660)), "TIFF"), 33).size == (6600, 66)


def test_markers_outside_the_picture_are_no_scans():
    noise = b"\xff\xda" * 500
    jpeg = encoded(cat(), progressive=True, comment=noise)
    assert difference(load_photo(jpeg + bytes(2**16) + noise, 224), cat()) < 2


@pytest.mark.parametrize(("shared", "most"), [(1, 1), (2_500_000, 2)])
def test_large_photos_take_turns_and_a_failure_frees_its_turn(monkeypatch, shared, most):
    monkeypatch.setattr(limits, "NEGLIGIBLE_BYTES", 0)
    monkeypatch.setattr(limits, "SHARED_BYTES", shared)
    png, finished = encoded(cat(), "PNG"), Decoded.finished  # it reserves 1,080,000 bytes
    inside, counts, meeting = set(), [], threading.Barrier(most)

    def watched(picture, side):
        inside.add(threading.get_ident())
        meeting.wait(60)
        counts.append(len(inside))
        result = finished(picture, side)
        meeting.wait(60)
        inside.remove(threading.get_ident())
        return result

    with pytest.raises(PhotoError, match="truncated"):
        load_photo(png[:5000], 224)
    monkeypatch.setattr(Decoded, "finished", watched)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(load_photo, [png] * 8, [224] * 8))
    assert set(counts) == {most}


def test_photoshops_layers_stay_on_the_disk(tmp_path):
    swapped = np.asarray(cat())[..., ::-1]
    data = tiff(swapped, iccprofile=swapped_profile(), extratags=[(37724, 7, 8, bytes(8))])
    entry, size = data.index(struct.pack("<HHL", 37724, 7, 8)), 200_000_000
    with (tmp_path / "a.tif").open("wb") as file:
        file.write(data[: entry + 4] + struct.pack("<LL", size, len(data)) + data[entry + 12 :])
        file.truncate(len(data) + size)
    tracemalloc.start()
    image = load_photo(tmp_path / "a.tif", 224)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert difference(image, cat()) < 3
    assert peak < size / 10


@pytest.mark.parametrize("place", [33, -12], ids=["ahead of the pixels", "behind them"])
def test_a_png_with_more_text_than_pillow_takes(place):
    png = encoded(cat(), "PNG")
    text = png_chunk(b"zTXt", b"Raw profile type 8bim\0\0" + zlib.compress(b"0" * 2**21))
    assert difference(load_photo(png[:place] + text + png[place:], 224), cat()) == 0


def test_a_packed_floating_point_tiff():
    samples = np.asarray(cat(), np.float32) / 255
    for layout in ({}, {"tile": (64, 64)}):
        data = tiff(samples, photometric="rgb", compression="zlib", **layout)
        assert difference(load_photo(data, 224), cat()) == 0


def test_the_size_of_a_photo_too_large_to_decode(tmp_path):
    (tmp_path / "a.png").write_bytes(oversized.png(size=(30_000, 20_000)))
    assert photo_size(tmp_path / "a.png") == (30_000, 20_000)


def test_a_monochrome_raw():
    grey, stream = cat().convert("L"), io.BytesIO()
    tags = [(271, "s", 0, "Maker"), (272, "s", 0, "Model"), (50706, "B", 4, (1, 4, 0, 0))]
    linear = ((np.asarray(grey) / 255) ** 2.2 * 65535).astype(np.uint16)
    tifffile.imwrite(stream, linear, photometric="minisblack", subfiletype=0, extratags=tags)
    plain, linear_raw = (struct.pack("<HHLH", 262, 3, 1, kind) for kind in (1, 34892))
    developed = load_photo(stream.getvalue().replace(plain, linear_raw), 224).convert("L")
    assert np.corrcoef(np.ravel(developed), np.ravel(grey))[0, 1] > 0.95


def test_a_raw_whose_preview_rawpy_cannot_hand_over_is_developed(monkeypatch):
    class WithJpegXlPreview(rawpy.RawPy):
        def extract_thumb(self):
            raise NotImplementedError("thumb type: 3")

    monkeypatch.setattr(rawpy, "RawPy", WithJpegXlPreview)
    assert load_photo(dng(cat(), cat(360, 240)), 224).size == (450, 300)


def lossless_dng(tiles):
    """A sensor of 256 by 256 in two tiles."""
    tags = [(271, "s", 0, "Maker"), (272, "s", 0, "Model"), (50706, "B", 4, (1, 4, 0, 0))]
    tags += [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    layout = {"shape": (256, 256), "dtype": np.uint16, "tile": (128, 256), "photometric": "cfa"}
    data = tiff(iter(tiles), compression="zlib", subfiletype=0, extratags=tags, **layout)
    return data.replace(*(struct.pack("<HHLH", 259, 3, 1, kind) for kind in (8, 7)))


def test_a_dng_with_a_missing_tile_is_not_developed_from_stale_memory():
    grey = b"\xff\xd8" + segment(0xC3, struct.pack(">BHH4B", 16, 128, 256, 1, 0, 0x11, 0))
    grey += segment(0xC4, b"\0\1" + bytes(16))  # one code, for no difference
    grey += segment(0xDA, b"\1\0\0\1\0\0") + bytes(4100) + b"\xff\xd9"
    assert load_photo(lossless_dng([grey, grey]), 224).size == (256, 256)
    for damaged in (lossless_dng([grey, bytes(4000)]), lossless_dng([grey, grey])[:-4200]):
        with pytest.raises(PhotoError, match="damaged"):
            load_photo(damaged, 224)
