import shutil

import numpy as np
import pytest
from scenes import SCENES, record, sample, scene_records, vector, words

from tagkin import Library, PhotoError, TagkinError
from tagkin.records import Keyword, Origin

BEACH = vector("beach")
METHODS = ["blend", "votes"]


@pytest.fixture
def scenes(library):
    library.add(scene_records())
    return library


def beaches(library, *keywords, count=6, **facts):
    photos = (f"/more/{len(facts)}{keywords[0]}-{n}.jpg" for n in range(count))
    library.add(
        [record(f, vector("beach", 50 + n), keywords, **facts) for n, f in enumerate(photos)]
    )


def everything(library, photo=BEACH, **options):
    return words(library.suggest(photo, n=10_000, **options))


@pytest.mark.parametrize("method", METHODS)
def test_a_photo_gets_the_words_of_its_kin(scenes, method):
    for scene, expected in SCENES.items():
        found = scenes.suggest(vector(scene), method=method)
        assert set(words(found, 4)) == set(expected)
        assert scene in found.neighbours[0].file


def test_a_path_bytes_and_an_image_give_one_answer(scenes, tmp_path):
    sample("chelsea").save(tmp_path / "cat.png")
    by_path = scenes.suggest(tmp_path / "cat.png")
    forms = (tmp_path / "cat.png").read_bytes(), sample("chelsea"), by_path.photo
    for form in forms:
        assert scenes.suggest(form).keywords == by_path.keywords
    assert "cat" in words(scenes.suggest(by_path.photo.vector.tolist()), 3)  # it has no regions
    for wrong in (tmp_path / "nowhere.jpg", b"text", [1.0, 2.0], object()):
        with pytest.raises(PhotoError):
            scenes.suggest(wrong)


@pytest.mark.parametrize("method", METHODS)
def test_the_first_of_many_photos_gets_the_words_that_it_gets_alone(scenes, tmp_path, method):
    sample("chelsea").save(tmp_path / "cat.png")
    (first,) = scenes.suggest_all(tmp_path / "cat.png", method=method)
    scenes.close()  # forgets all that was loaded meanwhile
    assert first.keywords == scenes.suggest(tmp_path / "cat.png", method=method).keywords


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_damaged_first_vector_does_not_stop_a_suggestion(scenes, tmp_path):
    sample("chelsea").save(tmp_path / "cat.png")
    scenes.close()
    with (scenes.path / "vectors.i8").open("r+b") as vectors:
        vectors.write(b"\x80\xff" * 14)
    with Library(scenes.path) as library:
        (first,) = library.suggest_all(tmp_path / "cat.png")
    assert "cat" in words(first)


def test_rounds_add_up_and_a_later_verdict_stands(scenes):
    first = scenes.suggest(BEACH, n=5)
    second = first.refine(accept={"Surf School": 0.5}, reject=["seas"]).refine(accept=["sand"])
    assert [(entry.keyword, entry.score, entry.accepted) for entry in second.keywords[:2]] == [
        ("Surf School", 0.5, True),
        ("sand", 1.0, True),
    ]
    assert len(second.keywords) == 5
    assert "sea" not in words(second)
    assert "sand" not in words(second.refine(reject=["sand"]))
    assert words(second.refine(accept=["sea"]), 3) == ["Surf School", "sea", "sand"]
    assert set(words(first.refine(accept=["sky"], reject_rest=True))) & set(words(first)) == {"sky"}


@pytest.mark.parametrize("accept", [{"sea": 1.5}, {"sea": float("nan")}, {"sea": "1"}, [""], [3]])
def test_senseless_feedback_is_refused(scenes, accept):
    with pytest.raises(TagkinError):
        scenes.suggest(BEACH).refine(accept=accept)


def test_a_photo_never_votes_for_itself(library, tmp_path):
    sample("chelsea").save(tmp_path / "cat.jpg")
    (tmp_path / "list.csv").write_text("file,keywords\ncat.jpg,cat\n")
    library.add(tmp_path / "list.csv")
    shutil.copy(tmp_path / "cat.jpg", tmp_path / "copy.jpg")
    for same in (tmp_path / "cat.jpg", tmp_path / "copy.jpg", (tmp_path / "cat.jpg").read_bytes()):
        assert not library.suggest(same, ignore_existing=True).neighbours
        assert library.suggest(same).keywords[0].accepted
    assert library.suggest(sample("chelsea", crop=20)).neighbours


def test_a_raw_and_its_jpeg_vote_once(library):
    shot = vector("beach", 1)
    library.add(
        record("/p/a.nef", shot, ["sea"]),
        record("/p/a.jpg", shot + 0.01 * vector("noise"), ["sea"]),
        record("/p/a.png", vector("city"), ["city"]),
    )
    assert [other.keywords for other in library.suggest(BEACH).neighbours] == [("sea",), ("city",)]
    own = library.suggest("/p/a.nef", ignore_existing=True)
    assert [other.file for other in own.neighbours] == ["/p/a.png"]


def test_a_namesake_of_a_raw_is_another_photo(library):
    library.add(record("/p/a.nef", BEACH, ["sea"]), record("/p/a.png", vector("city"), ["city"]))
    assert [entry.keyword for entry in library.suggest("/p/a.nef") if entry.accepted] == ["sea"]


def test_a_neighbour_can_be_struck_out(scenes):
    first = scenes.suggest(BEACH)
    wrong = first.voters("sand")[0].file
    assert wrong not in {other.file for other in first.refine(without=[wrong]).neighbours}


@pytest.mark.parametrize("method", METHODS)
def test_variants_pool_under_the_best_spelling(scenes, method):
    beaches(scenes, "Eiffel Tower", count=3)
    beaches(scenes, "eiffeltower", "eiffel-tower", "glass", "glasses", count=2)
    beaches(scenes, "Rīga", "Ri\u0304ga", "bus", "lens", "Die Alpen", count=1)
    found = everything(scenes, method=method, vocabulary="library")
    assert [word for word in found if "iffel" in word] == ["Eiffel Tower"]
    assert {"glass", "glasses", "bus", "lens", "Die Alpen"} <= {*found}
    assert sum(word.startswith("R") for word in found) == 1
    assert scenes.photo("/more/0eiffeltower-0.jpg").metadata.keywords[0].text == "eiffeltower"


def test_own_spellings_outrank_borrowed_ones(library):
    beaches(library, "sand dunes", borrowed=True)
    beaches(library, "Sand Dune", count=1)
    assert everything(library, vocabulary="library") == ["Sand Dune"]


def test_hierarchies_survive(scenes):
    beaches(scenes, "Animals|Birds|gull")
    (gull,) = (entry for entry in scenes.suggest(BEACH) if entry.keyword == "gull")
    assert gull.path == ("Animals", "Birds", "gull")


@pytest.mark.parametrize("method", [*METHODS, "zero-shot"])
def test_private_and_junk_words_are_never_suggested(scenes, method):
    secret = Keyword(("Clients", "Acme"), Origin.LISTING, private=True)
    junk = ["darktable|exported", "Nikon D90", "abigfave", "geo:lat=1.5"]
    beaches(scenes, "People|Family|Anna", secret, *junk)
    beaches(scenes, "Anna", "Acme", "Zbigniew", "gull")
    scenes.add(record("/face.jpg", vector("city"), people=("Zbigniew",)))
    result = scenes.suggest(BEACH, n=10_000, method=method, vocabulary="library")
    assert set(words(result)) <= {"gull", *(word for some in SCENES.values() for word in some)}
    shown = str(result.as_dict(explain=True)["keywords"]).replace("/more/0Anna", "")
    assert "gull" in shown
    for name in ("Anna", "Acme", "Zbigniew"):
        assert all(name not in other.keywords for other in result.neighbours)


def test_a_name_that_is_also_a_word_hides_only_the_person(scenes):
    beaches(scenes, Keyword(("People", "Rose"), Origin.LISTING, person=True), "sea")
    scenes.add(record("/garden.jpg", vector("garden", 1), ["rose"]))
    assert [other.file for other in scenes.suggest(BEACH).voters("rose")] == ["/garden.jpg"]
    (found,) = scenes.suggest(vector("garden"), n=1, vocabulary="library")
    assert found.path == ("rose",)


def test_words_can_be_blocked_and_allowed(scenes):
    beaches(scenes, "Nikon D90", "sea")
    scenes.configure(blocked=["Seas"], allowed=["nikon d90"])
    assert "sea" not in everything(scenes)
    assert "Nikon D90" in everything(scenes)
    assert "sand" not in everything(scenes, block=["sand"])
    assert "sea" in everything(scenes, allow=["Sea"])


def test_a_controlled_vocabulary_gives_only_its_terms(scenes, tmp_path):
    listed = tmp_path / "terms.txt"
    listed.write_text("[PLACES]\n\tSeaside\n\t\t{beach}\n\t\t{sand}\n\tSKY\nLighthouse keeper\n")
    for method in (*METHODS, "zero-shot"):
        found = everything(scenes, vocabulary=listed, method=method)
        assert len(found) == len({*found})
        assert {"Seaside", "SKY"} <= {*found} <= {"Seaside", "SKY", "Lighthouse keeper"}
    result = scenes.suggest(BEACH, vocabulary=listed)
    assert words(result)[2] == "Lighthouse keeper"
    assert "Seaside" not in words(result.refine(reject=["Seaside"]))
    assert words(result.refine(accept=["Seaside"])).count("Seaside") == 1


def test_min_score_cuts_the_list(scenes):
    sure = scenes.suggest(BEACH, min_score=0.8)
    assert set(words(sure)) == set(SCENES["beach"])
    assert np.all(np.diff([entry.score for entry in scenes.suggest(BEACH)]) <= 0)


@pytest.mark.parametrize("method", [*METHODS, "zero-shot", "consistency"])
def test_no_other_keyword_gives_a_name_away(scenes, method):
    holding = ["Smiths", "Jonas's birthday", "with Jonas", "Jonas|toys|bucket", "Rose garden"]
    beaches(scenes, "People|Smiths|Jonas", "People|Rose", *holding)
    result = scenes.suggest(BEACH, n=10_000, method=method)
    shown = [entry.path for entry in result], [other.keywords for other in result.neighbours]
    assert not [name for name in ("Jonas", "Smith") if name in str(shown)]
    assert {"bucket", "Rose garden"} <= {*words(result)}
    assert result.refine(accept="bucket").keywords[0].path == ("bucket",)
    assert "with Jonas" in everything(scenes, method=method, allow="with Jonas")


def test_a_tick_on_someones_name_stays_with_that_photo(scenes):
    (known,) = scenes.look_all(record("/new/a.jpg", vector("beach", 90, 0.3), people=("Berta",)))
    ticked = scenes.suggest(known, accept=["Berta", "Berta's kite", "People|Carl", "kite surfer"])
    helped = words(scenes.suggest(vector("beach", 91, 0.3), shoot=[ticked]))
    assert "kite surfer" in helped
    assert not {"Berta", "Berta's kite", "Carl"} & {*helped}


def test_a_general_word_leaves_the_place_or_event_that_it_was_filed_under(library):
    portable = ["Places|France|Nice|beach", "Events|Smith wedding|cake"]
    rooted = ["Places|Germany|Köln", "Places|France|Paris|Eiffel Tower", "Places|harbor"]
    beaches(library, *portable, *rooted)
    found = {"|".join(entry.path) for entry in library.suggest(BEACH, vocabulary="library")}
    assert found == {"beach", "cake", *rooted}


def test_a_controlled_vocabulary_is_withheld_and_blocked_like_the_library(scenes, tmp_path):
    listed = tmp_path / "terms.txt"
    listed.write_text("[People]\n\tBerta\n\twoman\nNikon D90\nShore\n\t{beach}\n\t{sand}\n")
    assert {*everything(scenes, vocabulary=listed)} == {"Shore", "woman"}
    assert {*everything(scenes, vocabulary=listed, block="shore", allow="Berta")} == {
        "Berta",
        "woman",
    }
    ticked = scenes.suggest(BEACH, vocabulary=listed, accept=["beach", "sand", "my own"])
    assert words(ticked) == ["Shore", "my own", "woman"]


def test_feedback_can_name_a_word_by_its_path(scenes):
    (photo,) = scenes.look_all(record("/new/a.jpg", BEACH))
    result = scenes.suggest(photo, accept="Animals | Birds | gull", reject="Nature|sea")
    assert result.keywords[0].path == ("Animals", "Birds", "gull")
    assert "sea" not in words(result)
    scenes.confirm(result)
    assert [k.path for k in scenes.photo("/new/a.jpg").metadata.keywords] == [
        ("Animals", "Birds", "gull")
    ]


def test_one_word_or_file_is_not_taken_for_its_letters(scenes):
    first = scenes.suggest(BEACH, np.int64(5), block="sand", accept=None)
    assert "sand" not in words(first)
    scenes.configure(blocked="sea")
    assert scenes.settings.blocked == ("sea",)
    nearest = first.neighbours[0].file
    assert first.refine(without=nearest).neighbours[0].file != nearest


def test_a_later_verdict_stands_for_every_spelling_of_its_word(scenes):
    beaches(scenes, "café")
    scenes.add(record("/plain.jpg", vector("beach", 99), ["cafe"]))
    rejected = scenes.suggest("/plain.jpg", reject="café")
    assert not {"cafe", "café"} & {*words(rejected)}
    again = scenes.suggest(BEACH, accept="cafe").refine(reject="café").refine(accept="cafe")
    assert (words(again, 1), again.feedback.rejected) == (["cafe"], [])


def test_any_number_of_words_can_be_asked_for(scenes):
    assert words(scenes.suggest(BEACH, 10**20)) == everything(scenes)


def test_an_empty_name_removes_nothing(library, tmp_path, monkeypatch):
    library.add(record(str(tmp_path.resolve() / "a.jpg"), BEACH, ["sea"]))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TagkinError, match="empty name"):
        library.remove("")
    assert library.info()["photos"] == 1


def test_completion_gives_no_name_away(scenes):
    beaches(scenes, "People|Family|Anna", "Anna's birthday", "anchor")
    assert [word.keyword for word in scenes.complete("an", n=100) if word.photos] == ["anchor"]
