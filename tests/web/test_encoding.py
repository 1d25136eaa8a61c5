"""The order in which a shoot is encoded."""

from types import SimpleNamespace

from web_servers import until

from tagkin.errors import TagkinError
from tagkin.web.review.background_scan import Encoding

ONE_STREAM = SimpleNamespace(streams=1, batch_size=2)


def test_encoding_goes_on_from_the_photo_on_screen_and_comes_back_for_the_rest():
    taken = []

    def look(indexes):
        taken.extend(indexes)
        encoding.attend(4)

    encoding = Encoding(ONE_STREAM, 7, look)
    encoding.start()
    until(lambda: len(taken) == 7)
    assert taken == [0, 4, 5, 6, 1, 2, 3]


def test_a_model_that_cannot_load_is_reported_until_it_can(monkeypatch):
    monkeypatch.setattr("tagkin.web.review.background_scan._RETRY", 0.01)
    connected, taken = [], []

    def look(indexes):
        if not connected:
            raise TagkinError("Cannot fetch the model.")
        taken.extend(indexes)

    encoding = Encoding(ONE_STREAM, 7, look)
    encoding.start()
    assert until(lambda: encoding.error) == "Cannot fetch the model."
    connected.append(True)
    until(lambda: len(taken) == 7)
    assert (taken, encoding.error) == ([*range(7)], "")
