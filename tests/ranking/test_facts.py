"""What pixels, GPS, titles, EXIF and the photos near in time and place add to looks."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scenes import record, sample, vector
from tagged_photos import exiftool, keywords

from tagkin import Library
from tagkin.metadata import read_metadata
from tagkin.records import Keyword, Metadata
from tagkin.vocabulary.gazetteer import locate

HOUR, DAY = 3600, 86_400
MAY_2019 = 1_557_050_400
MUNICH, KATHMANDU, POKHARA = (48.137, 11.575), (27.71, 85.32), (28.25, 83.98)
TOKYO, DELHI = (35.66, 139.7), (28.61, 77.21)
SUBJECTS = ("temple", "market", "mountain", "river")


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("empty")) as library:
        yield library


@pytest.fixture(scope="module")
def cat(empty):
    return empty.look(sample("chelsea"))


def offered(library, photo, n=30, **options):
    return {entry.keyword: entry for entry in library.suggest(photo, n, **options)}


def having(photo, **facts):
    return replace(photo, metadata=Metadata(**facts))


def new(library, scene="dinner", **facts):
    (photo,) = library.look_all(record("/new.jpg", vector(scene, 999), **facts))
    return photo


def outing(name, words, start, days, **facts):
    """Four photos a day of changing subjects, each with `words` too."""
    times = [start + day * DAY + hour * HOUR for day in range(days) for hour in (0, 2, 4, 6)]
    return [
        record(f"/{name}/{n}.jpg", vector(subject, n), [subject, *words], taken=taken, **facts)
        for n, taken in enumerate(times)
        for subject in [SUBJECTS[n % 4]]
    ]


def test_the_pixels_give_orientation_and_black_and_white(empty, cat):
    colour, upright = offered(empty, cat, 100), sample("chelsea").crop((100, 0, 300, 300))
    grey = offered(empty, upright.convert("L"), 100)
    assert colour["horizontal"].parts["pixels"] and grey["vertical"].score > 0.6
    assert grey["black and white"].score > 0.8
    assert grey["cat"].score > grey["black and white"].score
    assert colour.keys().isdisjoint({"vertical", "black and white"})
    assert grey.keys().isdisjoint({"horizontal", "brown", "red"})


def test_orientation_is_that_of_the_upright_photo(empty, tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 6
    sample("chelsea").save(tmp_path / "a.jpg", exif=turned)
    assert "vertical" in offered(empty, tmp_path / "a.jpg", 100)


def test_a_striking_colour_is_named(empty):
    photo = sample("camera")
    photo.paste((200, 20, 25), (150, 150, 370, 370))
    assert offered(empty, photo)["red"].score > 0.7


def test_an_owner_who_never_names_orientation_is_not_offered_it(library, cat):
    library.add(outing("old", [], MAY_2019, 30))
    assert offered(library, cat, 500)["horizontal"].score < 0.1
    library.add(outing("new", ["horizontal"], MAY_2019, 120))
    assert offered(library, cat)["horizontal"].score > 0.7


def test_black_and_white_is_offered_as_often_as_the_owner_gives_it(library):
    grey = library.look(sample("camera"))
    alike = (grey.vector + 0.7 * vector("noise", n, 9) for n in range(300))
    library.add(
        record(f"/{n}.jpg", one, ["tripod", *["monochrome"] * (n < 2)])
        for n, one in enumerate(alike)
    )
    assert offered(library, grey, 500)["monochrome"].score < 0.5
    library.add(outing("often", ["monochrome"], MAY_2019, 10))
    assert offered(library, grey)["monochrome"].score > 0.8


def test_a_grey_subject_among_colours_is_not_monochrome(empty):
    photo = sample("camera")
    assert "monochrome" in offered(empty, photo)
    photo.paste((40, 150, 40), (0, 440, 512, 512))
    photo.paste((60, 110, 220), (0, 0, 512, 50))
    assert "monochrome" not in offered(empty, photo, 500)


@pytest.mark.parametrize(
    ("position", "names"),
    [
        ((48.858, 2.294), {"town": "Paris", "region": "Île-de-France", "country": "France"}),
        ((40.744, -74.03), {"town": "Hoboken", "region": "New Jersey", "country": "United States"}),
        ((36.3, -112.6), {"region": "Arizona", "country": "United States"}),
        (POKHARA, {"town": "Pokhara", "country": "Nepal"}),
        ((-16.8, 179.99), {"country": "Fiji"}),
        ((0, -30), None),
        ((90, 0), None),
    ],
)
def test_positions_are_named(position, names):
    found = locate(*position)
    assert (found and {level: name.spelt("en") for level, name in found.names.items()}) == names


def test_places_are_offered_below_the_subject_and_marked(empty, cat):
    found = offered(empty, having(cat, place=(51.38, -2.36)))
    assert all(found[name].place and found[name].parts["GPS"] for name in ("Bath", "England"))
    assert found["cat"].score > found["England"].score and not found["cat"].place
    assert not any(entry.accepted for entry in found.values())
    assert "Bath" not in offered(empty, having(cat, place=(51.38, -2.36)), reject="Bath")
    assert "Bath" not in offered(empty, having(cat, place=(51.38, -2.36)), block="Bath")


def test_a_place_is_written_only_once_it_is_accepted(tagkin, tmp_path):
    file, saved = tmp_path / "cat.jpg", tmp_path / "words.jsonl"
    sample("chelsea").save(file)
    position = "GPSLatitude=48.137", "GPSLatitudeRef=N", "GPSLongitude=11.575", "GPSLongitudeRef=E"
    exiftool().set(file, *(f"-{tag}" for tag in position))
    saved.write_text(tagkin("suggest", file, "--accept", "Germany", "--format", "jsonl")[1])
    listed = {entry["keyword"]: entry for entry in json.loads(saved.read_text())["keywords"]}
    assert listed["Munich"]["place"] and "place" not in listed["cat"]
    tagkin("write", "--from", saved, "--top", 30, "--min-score", 0.1)
    assert {"Germany", "cat?"} <= {*keywords(file)}
    assert not any("Munich" in word or "Bavaria" in word for word in keywords(file))


def test_a_landmark_of_another_country_is_held_back(library):
    library.add(record(f"/{n}.jpg", vector("mast", n), ["Eiffel Tower"]) for n in range(5))
    assert "Eiffel Tower" in offered(library, new(library, "mast", place=(48.86, 2.29)))
    assert "Eiffel Tower" not in offered(library, new(library, "mast", place=TOKYO))


def test_a_title_gives_its_words_but_no_names(empty, cat):
    def from_text(**facts):
        found = offered(empty, having(cat, **facts), 60)
        return {word for word, entry in found.items() if {"title", "description"} & {*entry.parts}}

    found = from_text(title="Waiting for a hot dog in Lisbon", description="No mice, only storks.")
    assert {"hot dog", "Lisbon", "stork", "bird"} <= found
    assert found.isdisjoint({"dog", "mouse", "for"})
    assert from_text(title="Rose and Daisy's piano") >= {"piano"}
    assert from_text(title="Rose and Daisy's piano").isdisjoint({"rose", "daisy", "flower"})
    assert "bear" in from_text(title="Bear")
    assert not from_text(title="Bear", keywords=(Keyword(("People", "Bear")),))
    assert not from_text(title="piano", guessed=("title",))


@pytest.fixture(scope="module")
def travelled(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("travelled")) as library:
        library.add(
            outing("home", ["Deutschland", "Obermenzing"], MAY_2019 - 400 * DAY, 3, place=MUNICH),
            outing("home2", ["Deutschland", "Obermenzing"], MAY_2019 - 90 * DAY, 3, place=MUNICH),
            outing("trip", ["nepal", "Kathmandu", "Dashain"], MAY_2019, 5, place=KATHMANDU),
        )
        yield library


@pytest.mark.parametrize(
    ("taken", "place", "words"),
    [
        (MAY_2019 + 5 * DAY, None, {"nepal", "Kathmandu", "Dashain"}),
        (MAY_2019 + 6 * DAY, POKHARA, {"nepal"}),
        (MAY_2019 + 900 * DAY, POKHARA, {"nepal"}),
        (MAY_2019 + 900 * DAY, KATHMANDU, {"nepal", "Kathmandu"}),
        (MAY_2019 + 900 * DAY, MUNICH, {"Deutschland", "Obermenzing"}),
        (MAY_2019 + 6 * DAY, DELHI, set()),
        (MAY_2019 + 900 * DAY, None, set()),
    ],
)
def test_words_go_with_their_trip_and_area_whatever_a_photo_shows(travelled, taken, place, words):
    found = offered(travelled, new(travelled, taken=taken, place=place), vocabulary="library")
    assert {word for word, entry in found.items() if entry.score > 0.5} == words
    assert all(found[word].place for word in words)


def test_a_village_is_marked_on_a_photo_without_gps(library):
    library.add(
        outing("a", ["tobermory", "old boat"], MAY_2019, 2, place=(56.622, -6.069)),
        outing("b", ["Obermenzing"], MAY_2019 - 400 * DAY, 2, place=MUNICH),
        outing("c", ["Obermenzing"], MAY_2019 - 90 * DAY, 2, place=MUNICH),
    )
    found = offered(library, new(library, "temple"), vocabulary="library")
    assert {word for word, entry in found.items() if entry.place} == {"tobermory", "Obermenzing"}
    assert "old boat" in found


@pytest.mark.parametrize(
    ("word", "place"),
    [
        ("ottensen", (53.55, 9.935)),
        ("thamel", KATHMANDU),
        ("eastbourne", None),
        ("Überlingen", None),
    ],
)
def test_a_district_or_town_is_marked_from_the_first_visit(library, word, place):
    library.add(
        outing("a", [word, "cloudporn" if not place else "old boat"], MAY_2019, 2, place=place)
    )
    found = offered(library, new(library, "temple"), vocabulary="library")
    assert [text for text, entry in found.items() if entry.place] == [word]


def test_a_treks_landmark_goes_with_the_trek(library):
    library.add(outing("trek", ["Annapurna"], MAY_2019, 5))
    assert offered(library, new(library, taken=MAY_2019 + 5 * DAY))["Annapurna"].score > 0.6
    assert "Annapurna" not in offered(library, new(library, "mountain", taken=MAY_2019 + 700 * DAY))


def test_the_habit_at_home_outlasts_a_long_trip(library):
    library.add(
        outing("home", ["Munich"], MAY_2019 - 400 * DAY, 2, place=MUNICH),
        outing("trip", ["Nepal"], MAY_2019, 60, place=POKHARA),
    )
    found = offered(library, new(library, place=MUNICH, taken=MAY_2019 + 900 * DAY), 999)
    assert found["Munich"].score > 0.9 and found["Germany"].score < 0.3


def test_the_levels_of_place_that_an_owner_names_are_learnt(travelled):
    found = offered(travelled, new(travelled, place=(35.01, 135.77)), 100)
    assert found["Japan"].score > 0.9 > found["Kyoto"].score


def test_an_owner_may_name_the_country_abroad_and_not_at_home(library):
    library.add(
        outing("home", [], MAY_2019 - 400 * DAY, 12, place=MUNICH),
        outing("trip", ["Nepal"], MAY_2019, 5, place=KATHMANDU),
    )
    later = {"taken": MAY_2019 + 900 * DAY}
    assert offered(library, new(library, place=POKHARA, **later))["Nepal"].score > 0.9
    assert offered(library, new(library, place=MUNICH, **later), 999)["Germany"].score < 0.3


def test_another_photographers_trip_is_not_this_ones(library):
    def nepal(owner):
        photo = new(library, taken=MAY_2019 + DAY, owner=owner)
        return offered(library, photo, 9999)["Nepal"].score

    library.add(outing("trip", ["Nepal"], MAY_2019, 5, owner="Anna Müller"))
    assert min(map(nepal, ("Anna Müller", "ANNA MULLER", "© 2019 Müller, Anna", ""))) > 0.8
    assert nepal("Ben Müller") < 0.2


@pytest.mark.parametrize("zoo", ["Brevard Zoo", "jacksonville zoo"])
def test_a_site_stays_off_another_years_trip_without_gps(library, cat, zoo):
    visits = [MAY_2019 + n * 50 * DAY for n in range(6)]
    library.add(
        record(f"/{at}.jpg", cat.vector + 0.3 * vector(str(at)), [zoo, "petting zoo"], taken=at)
        for at in visits
    )
    assert zoo in offered(library, having(cat, taken=visits[-1] + DAY))
    later = offered(library, having(cat, taken=visits[-1] + 700 * DAY))
    assert "petting zoo" in later and zoo not in later


def test_gear_words_follow_the_exif_and_the_owners_habit(library):
    def gear(**facts):
        found = offered(library, new(library, **facts))
        return {entry.path for entry in found.values() if "camera" in entry.parts}

    old = {"camera": "NIKON D300S", "lens": "50mm"}
    library.add(outing("plain", [], MAY_2019 - 900 * DAY, 10, **old))
    assert not gear(**old)
    library.add(outing("tagged", ["nikon", "d300s", "50mm", "Gear|nifty"], MAY_2019, 10, **old))
    assert gear(**old) == {("nikon",), ("d300s",), ("50mm",), ("Gear", "nifty")}
    assert not gear(**old, taken=MAY_2019 - 900 * DAY)
    assert gear(camera="NIKON D750", lens="AF-S 85mm f/1.8") == {("nikon",), ("D750",), ("85mm",)}
    assert offered(library, new(library, "temple")).keys().isdisjoint({"nikon", "d300s", "50mm"})


def test_one_camera_makes_no_sure_habit_for_the_next(library):
    gear = {"camera": "NIKON D300S", "lens": "50mm"}
    library.add(outing("a", ["d300s", "50mm"], MAY_2019, 8, **gear))
    found = offered(library, new(library, camera="Apple iPhone 6", lens="4mm"), 99)
    assert found["iPhone 6"].score < 0.6 and "4mm" not in found


def test_a_cameras_words_outlast_a_change_of_lens(library):
    camera = "Canon EOS 5D Mark III"
    library.add(outing("a", ["eos", "nifty fifty"], MAY_2019, 5, camera=camera, lens="EF50mm"))
    found = offered(library, new(library, camera=camera, lens="EF85mm"))
    assert "eos" in found and "nifty fifty" not in found


def test_the_focal_length_stands_in_for_a_lens_name(tmp_path):
    sample("chelsea").save(file := tmp_path / "a.jpg")
    exiftool().set(file, "-FocalLength=50")
    assert read_metadata(file).lens == "50mm"


def test_the_parts_still_add_up(empty, cat):
    for entry in empty.suggest(having(cat, title="A piano", place=MUNICH)):
        if len(entry.parts) > 1 or "title" in entry.parts:
            log_odds = np.log(entry.score / (1 - entry.score))
            assert sum(entry.parts.values()) == pytest.approx(log_odds, abs=0.01)


def test_a_mere_look_alike_does_not_overrule_a_library(library):
    library.add(record(f"/{n}.jpg", vector("beach", n), ["beach", "sand"]) for n in range(300))

    def sand(apart):
        first, second = library.look_all(
            record("/a.jpg", vector("beach", 900), taken=MAY_2019),
            record("/b.jpg", vector("beach", 901), taken=apart and MAY_2019 + apart),
        )
        shoot = [library.suggest(first, accept="Acme Cup", reject="sand")]
        found = offered(library, second, shoot=shoot)
        assert "Acme Cup" in found
        return found["sand"].score

    assert min(sand(None), sand(30 * DAY)) > 0.8 > 0.4 > sand(60)
