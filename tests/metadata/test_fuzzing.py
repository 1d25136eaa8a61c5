"""Damaged and odd files. Each is refused with a PhotoError, or handled wholly right."""

import io
import math
import re
import warnings
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, TiffImagePlugin
from tagged_photos import EMBEDDING, RDF, keywords, photo, picture, pixels

from tagkin.errors import PhotoError
from tagkin.metadata import Edit, read_metadata
from tagkin.metadata.containers.png import png_chunk
from tagkin.metadata.containers.segments import segment
from tagkin.metadata.content import Spliced
from tagkin.metadata.plan import plan_write
from tagkin.metadata.upload import write_upload_copy
from tagkin.metadata.xmp import NAMESPACES

TAGS = (
    "-XMP-dc:Subject=boat", "-XMP-dc:Title=Dawn", "-EXIF:Artist=Jo", "-XPKeywords=boat;Öl",
    "-DateTimeOriginal=2021:06:05 04:03:02", "-GPSLatitude=3", "-GPSLongitude=7", "-TagsList=a/b",
    "-IPTC:Keywords=boat", "-IPTC:By-line=Jö", "-IPTCDigest=new", "-api", "compact=NoPadding",
)  # fmt: skip
SECRET = b"SECRET"


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    files = [photo(folder / f"a.{suffix}", *TAGS) for suffix in (*EMBEDDING, "avif")]
    files.append(
        photo(folder / "b.jpg", *TAGS, format="MPO", save_all=True, append_images=[picture()])
    )
    return {file: file.read_bytes() for file in files}


def corrupted(data, chance):
    """Mostly sizes and offsets: they lie near zeros, and small errors in them do the most harm."""
    data = bytearray(data)
    zeros = [found.start() for found in re.finditer(b"\0", data)]
    for _ in range(chance.randint(1, 3)):
        at = chance.choice(
            [chance.randrange(len(data)), chance.choice(zeros) - chance.randrange(2)]
        )
        data[at] = chance.choice([0, 255, data[at] + 1, data[at] - 1, chance.randrange(256)]) % 256
    return bytes(data[: chance.randrange(len(data))] if chance.random() < 0.1 else data)


def shown(data):
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        if math.prod(Image.open(io.BytesIO(data)).size) < 10**5:
            return pixels(io.BytesIO(data))
    return None


def written(file, edit, placement):
    """The plan, and the file's bytes after it."""
    old, plan = file.read_bytes(), plan_write(file, edit, placement)
    if not plan.changes:
        return plan, old
    (change,) = plan.changes
    new = Spliced(old, change.splices)[:]
    assert Spliced(new, change.reversal.splices)[:] == old
    return plan, new


@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_a_corrupted_photo_is_refused_or_keeps_its_pixels_and_its_other_facts(samples, chance):
    file = chance.choice(sorted(samples))
    file.write_bytes(old := corrupted(samples[file], chance))
    with suppress(PhotoError):
        write_upload_copy(file, file.with_name("copy"), ["owl"], "", "")
        assert keywords(file.with_name("copy")) == ["owl"]
    try:
        plan, new = written(file, Edit(["北京"], ["boat"], title="t"), "embed")
    except PhotoError:
        return
    before, after = read_metadata(old), read_metadata(new)
    assert (after, after.title) == (plan.after, "t")
    assert {k.text for k in after.keywords} >= {k.text for k in before.keywords} - {"boat"} | {
        "北京"
    }
    assert (after.owner, after.taken, after.place) == (before.owner, before.taken, before.place)
    assert shown(old) in (None, shown(new))


WORDS = st.sampled_from(["a", "A", "b", "a|b", "b|a", "a/b", "c|a/b", "é", "x, y", "&<]]>"])
FIELDS = ["dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList", "tagkin:guesses", "dc:title"]
NOISE = st.sampled_from(["", "\n", "<!-- <a> -->", "<?b <c/> ?>", "\1", "&#1;"])
FOREIGN = "<f:x xmlns:f='urn:f' f:y='>\"'><![CDATA[<dc:subject>]]></f:x>"


@st.composite
def properties(draw):
    name, words = draw(st.sampled_from(FIELDS)), draw(st.lists(WORDS, max_size=3))
    item = draw(st.sampled_from([
        "<rdf:li>{}</rdf:li>",
        "<rdf:li xml:lang='de'>{}</rdf:li>",
        "<rdf:li rdf:parseType='Resource'><rdf:value>{}</rdf:value></rdf:li>",
    ]))  # fmt: skip
    texts = [word.replace("&<]]>", "&amp;&lt;]]&gt;") for word in words]
    items = draw(NOISE).join(map(item.format, texts))
    shapes = [f"<rdf:Bag>{items}</rdf:Bag>", f"<rdf:Seq >{items}</rdf:Seq\n>", "".join(texts[:1])]
    return draw(st.sampled_from([f"<{name}/>", *(f"<{name}>{s}</{name}>" for s in shapes)]))


@st.composite
def packets(draw):
    bindings = "".join(f" xmlns:{p}='{NAMESPACES[p]}'" for p in ("dc", "lr", "digiKam", "tagkin"))
    attributes = st.sampled_from(["", " rdf:about=''", "\1dc:subject = 'a'", " dc:title='t'"])
    descriptions = "".join(
        f"<rdf:Description{draw(attributes)}{bindings}>{draw(NOISE).join(body)}</rdf:Description>"
        for body in draw(st.lists(st.lists(properties(), max_size=3), max_size=2))
    )
    text = f"<rdf:RDF xmlns:rdf='{RDF}'>{descriptions}<rdf:Description>{FOREIGN}</rdf:Description>"
    text += "</rdf:RDF>" + draw(st.sampled_from(["", "\n", "<?xpacket end='w'?><junk"]))
    if draw(st.booleans()):
        text = text.replace("rdf:", "r:").replace(":rdf=", ":r=")
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])))


EDITS = st.builds(
    Edit,
    st.lists(WORDS, max_size=2),
    st.lists(WORDS, max_size=2),
    st.booleans(),
    st.sampled_from([None, "", "é & <b>"]),
)


@settings(max_examples=150)
@given(packets(), EDITS)
def test_any_shape_of_xmp_takes_any_edit_and_keeps_the_rest(tmp_path_factory, packet, edit):
    file = tmp_path_factory.getbasetemp() / "shapes.xmp"
    file.write_bytes(packet)
    plan, new = written(file, edit, "auto")
    file.write_bytes(new)
    assert read_metadata(file) == plan.after
    assert new == packet or FOREIGN.encode() in new


HEADS = [b"", b"JFIF\0", b"JFXX\0", b"Exif\0\0", b"MPF\0", b"Ducky", b"Adobe", b"JP"]


@settings(max_examples=60)
@given(st.sampled_from(["JPEG", "PNG", "TIFF"]), st.randoms(use_true_random=True))
def test_an_upload_copy_leaves_behind_whatever_is_not_the_picture(tmp_path_factory, kind, chance):
    tags, stream = TiffImagePlugin.ImageFileDirectory_v2(), io.BytesIO()
    for tag in (chance.choice([269, 270, 285, 305, 316]), chance.randrange(51_200, 65_000)):
        tags[tag] = SECRET.decode()
    picture().save(stream, kind, progressive=True, tiffinfo=tags)
    data = stream.getvalue()
    for _ in range(3):
        if kind == "JPEG":  # between any two segments or scans
            at = chance.choice([*re.finditer(rb"\xff[\xc2\xc4\xda\xd9]", data)]).start()
            payload = chance.choice(HEADS).ljust(14, b"\0") + SECRET
            data = (
                data[:at] + segment(chance.choice([*range(0xE0, 0xF0), 0xFE]), payload) + data[at:]
            )
        elif kind == "PNG":
            name = chance.choice([b"tEXt", b"tIME", b"prVt", b"caBX", b"sPLT"])
            at = chance.choice([33, -12])
            data = data[:at] + png_chunk(name, b"Author\0" + SECRET) + data[at:]
    source, copy = (tmp_path_factory.getbasetemp() / name for name in ("private", "public"))
    source.write_bytes(data + SECRET)
    write_upload_copy(source, copy, ["owl"], "", "")
    assert SECRET not in copy.read_bytes()
    assert pixels(copy) == pixels(stream)
