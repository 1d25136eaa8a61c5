"""The order in which a review's photos are analysed."""

from types import SimpleNamespace

from web_servers import until

from tagkin.errors import TagkinError
from tagkin.review.background import BackgroundAnalysis

ONE_STREAM = SimpleNamespace(streams=1, batch_size=2)


def test_encoding_goes_on_from_the_photo_on_screen_and_comes_back_for_the_rest():
    taken = []

    def look(indexes):
        taken.extend(indexes)
        encoding.continue_from(4)

    encoding = BackgroundAnalysis(ONE_STREAM, 7, look)
    encoding.start()
    until(lambda: len(taken) == 7)
    assert taken == [0, 4, 5, 6, 1, 2, 3]


def test_a_model_that_cannot_load_is_reported_until_it_can(monkeypatch):
    monkeypatch.setattr("tagkin.review.background.RETRY_SECONDS", 0.01)
    connected, taken = [], []

    def look(indexes):
        if not connected:
            raise TagkinError("Cannot fetch the model.")
        taken.extend(indexes)

    encoding = BackgroundAnalysis(ONE_STREAM, 7, look)
    encoding.start()
    assert until(lambda: encoding.error) == "Cannot fetch the model."
    connected.append(True)
    until(lambda: len(taken) == 7)
    assert (taken, encoding.error) == ([*range(7)], "")
