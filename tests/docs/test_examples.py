"""The docs' examples, run as they stand, each page in a folder of its own."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from command_lines import parse, words
from manual_pages import PAGES, blocks
from web_servers import TOKEN, serving

from tagkin import Library
from tagkin.sources.saved_suggestions import read_suggestions
from tagkin.web.app import api_app

# These need a web service, a cluster or a drive of the user's, and are only parsed.
ELSEWHERE = re.compile(r"--ray|\bray=|flickr:|starter:|--wikipedia|--searxng|[ \"=](/\w|[A-Z]:)")
COMMAND = re.compile(r"^(?:\w+=\S+ |uv run (?:--no-dev )?)*tagkin .*$", re.MULTILINE)
SCORED = re.compile(r"^ +(\d\.\d\d)  (.*)$", re.MULTILINE)
RUNNABLE = {"sh", "console", "python"}
STARTING_EMPTY = {"README.md", "first-photos.md"}  # other pages find the portfolio in the library


def run_line(tagkin, line):
    """What the command prints and what it warns of, unless it cannot be run here."""
    parse(line)
    if ELSEWHERE.search(line.partition(" #")[0]):
        return None
    status, out, errors = tagkin(*(re.sub("^~/", "", word) for word in words(line)))
    assert status == 0, f"{line}\n{errors}"
    if " | tagkin " in line:
        with patch("sys.stdin", io.TextIOWrapper(io.BytesIO(out.encode()))):
            return run_line(tagkin, line.partition(" | ")[2])
    if ">" in (parts := shlex.split(line, comments=True)):
        Path(parts[parts.index(">") + 1]).write_text(out, "utf-8")
        out = ""
    return [text.replace(os.getcwd(), "/photos").replace(os.sep, "/") for text in (out, errors)]


def check_transcript(tagkin, transcript):
    """Each command prints what follows it, with or without its warnings. It runs in /photos."""
    for step in re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]:
        line, _, shown = step.partition("\n")
        printed, warnings = run_line(tagkin, line)
        shown = "".join(
            row for row in shown.splitlines(True) if row not in warnings.splitlines(True)
        )
        message = f"$ {line}\n{warnings}{printed}"
        assert SCORED.sub("", printed) == SCORED.sub("", shown), message
        # Scores move a little with the processor, which can change the last word of a list.
        now, then = ({w: float(s) for s, w in SCORED.findall(text)} for text in (printed, shown))
        for word in [*then][:-1] or then:
            assert now.get(word) == pytest.approx(then[word], abs=0.12), message


@pytest.mark.parametrize(
    "page", [page for page in PAGES if RUNNABLE & {kind for kind, _ in blocks(page)}]
)
def test_a_pages_examples_run_and_print_what_it_shows(tagkin, request, page):
    request.getfixturevalue("empty_desk" if page in STARTING_EMPTY else "desk")
    with Library() as library:
        for kind, body in blocks(page):
            if kind == "python":
                program = compile(body, page, "exec")
                if not ELSEWHERE.search(body):
                    exec(program, {"library": library})
            elif kind == "console":
                check_transcript(tagkin, body)
            elif kind == "sh":
                for line in COMMAND.findall(body):
                    run_line(tagkin, line)


def test_the_json_examples_are_what_suggest_prints_and_reads(tagkin, desk):
    output, feedback = [body for kind, body in blocks("cli.md") if kind == "json"]
    Path("output.jsonl").write_text(output, "utf-8")
    assert read_suggestions("output.jsonl", top=1)[0][1][0].path == ("Birds", "gull")
    Path("feedback.jsonl").write_text(feedback, "utf-8")
    shutil.copy("new/cup.jpg", "b.jpg")
    status, out, _ = tagkin(
        "suggest", "a.jpg", "b.jpg", "--feedback", "feedback.jsonl", "--format", "jsonl"
    )
    line = json.loads(out.splitlines()[0])
    assert (status, line["keywords"][0]["keyword"]) == (0, "beach")
    assert line.keys() == json.loads(output).keys()


@pytest.mark.skipif(not shutil.which("curl") or sys.platform == "win32", reason="needs curl")
def test_the_http_example_runs(files, portfolio, tmp_path):
    example = next(body for kind, body in blocks("http.md") if kind == "sh")
    if b"--json" not in subprocess.check_output(["curl", "--help", "all"]):
        pytest.skip("needs curl 7.82")
    function, *calls = re.findall("^api.*", example, re.MULTILINE)
    shutil.copytree(portfolio, tmp_path / "library")
    environment = {"PATH": os.environ["PATH"], "TAGKIN_TOKEN": TOKEN}
    answers, photo = [], ""
    with Library() as library, serving(api_app(library, TOKEN)) as client:
        function = function.replace("curl", "curl --fail").replace(
            "8765", f"{client.base_url.port}"
        )
        for call in calls:
            command = ["bash", "-c", f"{function}\n{call.replace('ID', photo)}"]
            answers.append(subprocess.check_output(command, cwd=files, env=environment))
            photo = photo or json.loads(answers[0])["photo"]
    assert b"asset-17" in answers[-2]
