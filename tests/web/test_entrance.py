"""The link that a browser is started with."""

from web_servers import TOKEN, serving

from tagkin.web.app import api_app
from tagkin.web.listener import entrance_path


def test_the_entrance_hides_the_token_and_gives_it_away_once(library):
    path = entrance_path(TOKEN)
    assert TOKEN not in path
    with serving(api_app(library, TOKEN)) as client:
        del client.headers["Authorization"]
        assert client.get(entrance_path("another token")).status_code == 401
        assert client.get(path, follow_redirects=True).url.params["token"] == TOKEN
        assert client.get(path).status_code == 401
