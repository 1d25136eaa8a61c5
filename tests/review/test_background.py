"""The order in which a review's photos are analysed."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from web_servers import until

from tagkin.errors import TagkinError
from tagkin.fingerprints import fingerprint
from tagkin.progress import Progress
from tagkin.review import ReviewPhoto
from tagkin.review.background import BackgroundAnalysis

ONE_STREAM = SimpleNamespace(streams=1, batch_size=4)


def photo(index):
    return ReviewPhoto(str(index), index, "", "", index)


def background_of(photos, taken, then=lambda: None):
    def analyse(batch):
        then()
        for one in batch:
            one.damage = "it has had its turn"
            taken.append(one.index)

    return BackgroundAnalysis(ONE_STREAM, photos, analyse)


def test_it_goes_on_from_the_photo_on_screen_and_comes_back_for_the_rest_and_for_new_ones():
    photos, taken = [*map(photo, range(7))], []
    background = background_of(photos, taken, lambda: background.continue_from(4))
    background.start()
    until(lambda: len(taken) == 7)
    photos.append(photo(7))
    until(lambda: len(taken) == 8)
    background.stop()
    assert taken == [0, 4, 5, 6, 1, 2, 3, 7]


def test_it_pauses_while_the_user_waits_for_an_answer(monkeypatch):
    monkeypatch.setattr("tagkin.review.background._LONGEST_PAUSE_SECONDS", 600)
    taken, pausing = [], threading.Event()
    monkeypatch.setattr(
        "tagkin.review.background.time",
        SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: pausing.set()),
    )
    background = background_of([*map(photo, range(3))], taken)
    with background.giving_way():
        background.start()
        until(pausing.is_set)
        assert taken == []
    until(lambda: len(taken) == 3)
    background.stop()


def test_questions_that_never_end_do_not_halt_it():
    taken = []
    background = background_of([*map(photo, range(3))], taken)
    with background.giving_way():
        background.start()
        until(lambda: len(taken) == 3)
    background.stop()
    assert taken == [0, 1, 2]


def test_only_a_waiting_photo_just_ahead_of_the_user_is_needed_soon():
    photos = [*map(photo, range(20))]
    background = background_of(photos, [])
    background.continue_from(4)
    needed = []
    while soon := background.needed_soon():
        needed += [one.index for one in soon]
        soon[0].damage = "it has had its turn"
    assert needed == [4, 5, 6, 7, 8, 9]


def test_a_model_that_cannot_load_is_reported_until_it_can(monkeypatch):
    monkeypatch.setattr("tagkin.review.background.RETRY_SECONDS", 0.01)
    connected, taken = [], []

    def fetch():
        if not connected:
            raise TagkinError("Cannot fetch the model.")

    background = background_of([*map(photo, range(7))], taken, fetch)
    background.start()
    assert until(lambda: background.error) == "Cannot fetch the model."
    connected.append(True)
    until(lambda: len(taken) == 7)
    background.stop()
    assert (taken, background.error) == ([*range(7)], "")


def test_a_file_that_is_slow_to_read_holds_up_no_other_photo(library, folder, monkeypatch):
    reached, released = threading.Event(), threading.Event()

    def slowly(file):
        if os.path.basename(file) == "b.jpg":
            reached.set()
            released.wait()
        return fingerprint(file)

    monkeypatch.setattr("tagkin.review.folder.fingerprint", slowly)
    with library.review(folder) as review, ThreadPoolExecutor(1) as page:
        review.analyse_in_background()
        try:
            until(reached.is_set)
            assert page.submit(review.photo, "a.jpg").result(60).name == "a.jpg"
        finally:
            released.set()


def test_an_export_waits_only_for_the_photos_that_it_holds(library, folder):
    with library.review(folder) as review:
        review.edit("a.jpg", accept=["cat"])
        assert [row.keywords for row in review.export("adobe").entries] == [("cat",)]
        assert [photo.waiting for photo in review.photos] == [False, True]


def test_a_save_says_that_it_is_waiting_for_the_analysis(library, folder):
    steps = []
    with library.review(folder) as review:
        review.edit(["a.jpg", "b.jpg"], title="Cat\tand coffee")
        assert review.save(progress=steps.append).photos == 2
        assert review.photo("b.jpg").title == "Cat and coffee"
    assert steps[0] == Progress("photos analysed", 2, 2)
