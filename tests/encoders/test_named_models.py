"""Models that a user names, and the cache of built towers."""

import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import load_file, save_file
from tiny_siglip import TEXTS, sample_photos, write_tiny_siglip

from tagkin.encoders import open_encoder
from tagkin.encoders.siglip import DEFAULT_REPOSITORY, DEFAULT_REVISION
from tagkin.errors import TagkinError

REFERENCE = dict(np.load(Path(__file__).with_name("reference.npz")))
PHOTOS = sample_photos()
COMMIT = "c0ffee" * 6 + "beef"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return tmp_path / "cache"


@pytest.fixture
def model(tmp_path):
    return write_tiny_siglip(tmp_path / "model")


@pytest.fixture
def hub(model, monkeypatch):
    """A hub on loopback that publishes the tiny model as me/tiny. Yields the requests' agents."""
    agents = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            agents.append(self.headers["User-Agent"])
            known = self.path.startswith("/me/tiny/resolve/")
            body = (model / self.path.split("/")[-1]).read_bytes() if known else b""
            found = {"X-Repo-Commit": COMMIT, "ETag": sha1(body).hexdigest()}
            self.send_response(200 if known else 404)
            for header in (found if known else {"X-Error-Code": "RepoNotFound"}).items():
                self.send_header(*header)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield agents
        server.shutdown()


def assert_like_the_reference(encoder, tolerance=1e-4):
    photos = encoder.encode_photos([encoder.prepare(photo) for photo in PHOTOS])
    assert photos == pytest.approx(REFERENCE["tiny_photos"], abs=tolerance)
    assert encoder.encode_words(TEXTS) == pytest.approx(REFERENCE["tiny_words"], abs=tolerance)


def test_a_folder_gives_what_transformers_gives(model):
    assert_like_the_reference(open_encoder(str(model)))


@pytest.mark.parametrize("kind", ["F16", "BF16"])
def test_weights_may_have_half_precision(model, kind):
    path = model / "model.safetensors"
    halves = {
        name: tensor.astype("f2") if kind == "F16" else tensor.view("f2")[..., 1::2].copy()
        for name, tensor in load_file(path).items()
    }
    save_file(halves, path)
    path.write_bytes(path.read_bytes().replace(b'"dtype":"F16"', f'"dtype":"{kind}"'.encode()))
    content = path.read_bytes()
    header = int.from_bytes(content[:8], "little") + len(halves) * (len(kind) - 3)
    path.write_bytes(header.to_bytes(8, "little") + content[8:])
    assert_like_the_reference(open_encoder(str(model)), tolerance=0.01)


def test_identity_follows_the_content_and_not_the_place(model, tmp_path):
    identity = open_encoder(str(model)).identity
    assert open_encoder(str(shutil.copytree(model, tmp_path / "moved"))).identity == identity
    (tmp_path / "moved/preprocessor_config.json").write_text('{"resample": 2}')
    assert open_encoder(str(tmp_path / "moved")).identity != identity
    assert open_encoder(str(write_tiny_siglip(model, seed=1))).identity != identity


def test_what_a_killed_download_left_is_deleted(hub, tmp_path):
    blobs = tmp_path / "hub" / "models--me--tiny" / "blobs"
    blobs.mkdir(parents=True)
    for name in ("killed", "running"):
        (blobs / f"{name}.incomplete").touch()
    os.utime(blobs / "killed.incomplete", (0, 0))
    open_encoder("me/tiny")
    assert [part.stem for part in blobs.glob("*.incomplete")] == ["running"]


def test_a_hub_model_is_downloaded_once(hub):
    encoder = open_encoder("me/tiny")
    assert_like_the_reference(encoder)
    assert encoder.identity == f"me/tiny@{COMMIT}"
    assert hub and not any("agent/" in agent or "torch/" in agent for agent in hub)
    hub.clear()
    assert_like_the_reference(open_encoder(encoder.name))
    assert hub == []


@pytest.mark.parametrize("name", ["me/absent", "siglip3", "/no/such/folder", "not an id"])
def test_an_unknown_name_is_explained(hub, name):
    with pytest.raises(TagkinError, match=f"no encoder '{name}'"):
        open_encoder(name)


def test_a_first_run_offline_says_what_to_fetch_and_where_to_put_it(tmp_path):
    with pytest.raises(TagkinError) as raised:
        open_encoder().load()
    assert f"hf download {DEFAULT_REPOSITORY} --revision {DEFAULT_REVISION}" in str(raised.value)
    assert str(tmp_path / "hub") in str(raised.value)


def configured(tower, **changes):
    def change(content):
        config = json.loads(content)
        return json.dumps(config | {tower: config[tower] | changes}).encode()

    return change


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("config.json", None, "has no config.json"),
        ("config.json", lambda _: b"[1", "Cannot read the model"),
        ("config.json", lambda _: b'{"model_type": "siglip2"}', "fixed resolution"),
        ("config.json", configured("vision_config", image_size=64), "does not fit"),
        ("config.json", configured("vision_config", num_attention_heads=5), "does not fit"),
        ("config.json", configured("text_config", hidden_size=48), "does not fit"),
        ("config.json", configured("text_config", num_hidden_layers=3), "cannot read text_model"),
        ("config.json", configured("text_config", hidden_act="relu"), "activation relu"),
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", lambda _: b"version 1 of a pointer", "not a readable safetensors"),
        ("model.safetensors", lambda content: content[:-9000], "damaged"),
        ("spiece.model", lambda _: b"nonsense", "Cannot read the tokeniser"),
    ],
)
def test_a_wrong_folder_is_explained(model, file, damage, message):
    if damage:
        (model / file).write_bytes(damage((model / file).read_bytes()))
    else:
        (model / file).unlink()
    with pytest.raises(TagkinError, match=message):
        assert_like_the_reference(open_encoder(str(model)))


def test_encoders_that_start_together_share_one_build(model, cache):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(assert_like_the_reference, [open_encoder(str(model)) for _ in range(2)] * 2))
    assert len([path for path in (cache / "towers").iterdir() if path.is_dir()]) == 2


@pytest.mark.parametrize("suffix", ["onnx", "weights"])
def test_a_damaged_tower_is_built_again(model, cache, suffix):
    open_encoder(str(model)).load()
    (path,) = cache.glob(f"towers/*/tower.{suffix}")
    path.write_bytes(path.read_bytes()[:100])
    assert_like_the_reference(open_encoder(str(model)))


def test_an_unusable_cache_is_explained(model, cache):
    cache.write_text("a file in the way")
    with pytest.raises(TagkinError, match="Set TAGKIN_CACHE"):
        open_encoder(str(model)).load()
