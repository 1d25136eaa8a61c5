"""What the docs name exists, and what exists is in the docs."""

import inspect
import re
import tomllib

import pytest
from command_lines import options
from manual_pages import PAGES, ROOT, section, spans, text
from scenes import scene_records, vector

from tagkin import Library
from tagkin.cli.program import COMMANDS
from tagkin.privacy import marked_on
from tagkin.ranking.methods import Options
from tagkin.records import Keyword, Metadata, levels
from tagkin.workspace.settings import Settings

OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z0-9-]*")
OVERVIEW = {"--help", "--version", "--install-completion", "--show-completion"}
# For tagkin's own packages, though their names have no underscore.
INNER = {"encoder", "store"}


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_prose_exist_with_their_options(page):
    for span in spans(text(page)):
        name, *rest = span.removeprefix("uv run ").removeprefix("tagkin ").split()
        if name in COMMANDS:
            assert {*OPTION.findall(" ".join(rest))} <= options(name) | {"--help"}, span
        elif span.startswith("tagkin "):
            assert name in {"COMMAND", *OVERVIEW}, span


def test_the_command_line_page_lists_exactly_the_commands_and_their_options():
    rows = re.findall(r"^\| `(\w+)[^`]*` \|(.*)$", section("cli.md", "Commands"), re.MULTILINE)
    listed = {name: {*OPTION.findall(" ".join(spans(rest)))} for name, rest in rows}
    listed["suggest"] |= {*OPTION.findall(" ".join(spans(section("cli.md", "suggest"))))}
    assert listed == {name: options(name) - {"--library", "--encoding"} for name in COMMANDS}


def test_the_command_line_page_names_every_environment_variable():
    sources = (file.read_text("utf-8") for file in (ROOT / "src").rglob("*.py"))
    used = {name for source in sources for name in re.findall('"(TAGKIN_[A-Z_]+)"', source)}
    assert used == {*re.findall(r"\bTAGKIN_[A-Z_]+", text("cli.md"))}


def members(heading):
    """The first cells of a table in python.md, as names and the keywords shown for each."""
    cells = re.findall(r"^\| (`.*?`) \|", section("python.md", heading), re.MULTILINE)
    found = {}
    for span in spans(" ".join(cells)):
        found.setdefault(span.partition("(")[0], set()).update(re.findall(r"(\w+)=", span))
    return found


def takes(method, keywords):
    parameters = {*inspect.signature(method).parameters}
    return keywords <= (vars(Settings()).keys() if "changes" in parameters else parameters)


def test_the_python_page_lists_exactly_the_librarys_methods():
    listed = members("Library")
    assert {*listed} == {name for name in vars(Library) if name[0] != "_"} - INNER
    assert all(takes(getattr(Library, name), shown) for name, shown in listed.items() if shown)


def test_what_the_python_page_says_of_suggestions_exists(tmp_path):
    with Library(tmp_path, encoder="vectors:768") as library:
        library.add(scene_records(2))
        result = library.suggest(vector("beach"))
        for name, shown in members("Suggestions").items():
            member = getattr(result, name)
            assert not shown or takes(member, shown), name
    sentence = section("python.md", "Library").partition("`options` are")[2].partition("\n\n")[0]
    assert {"method"} <= {*filter(str.isidentifier, spans(sentence))} <= {*vars(Options())}


def test_the_examples_of_withheld_keywords_are_withheld_for_that_reason(library):
    table = section("keywords.md", "What is withheld").partition("\n- ")[0]
    rows = [spans(row) for row in re.findall(r"^\| `.*", table, re.MULTILINE)]
    assert len(rows) == 10
    policy = library.policy().including(marked_on(Metadata((Keyword(("People", "Anna")),))))
    shown = {example: reason for reason, *examples in rows for example in examples}
    assert {example: policy.why(levels(example)) for example in shown} == shown


def test_the_licences_page_names_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    page = text("licences.md").lower().replace("onnx runtime", "onnxruntime")
    names = [re.match(r"[\w-]+", line)[0] for line in project["dependencies"]]
    assert [name for name in names if name not in page] == []


def test_every_link_between_pages_leads_somewhere():
    for page in (*PAGES.values(), ROOT / "CHANGELOG.md"):
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        for target, anchor in links:
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall("^#+ (.*)", linked.read_text("utf-8").lower(), re.M)
                slugs = {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in headings}
                assert anchor in slugs, (page.name, target, anchor)


def test_the_readme_leads_to_every_page_and_names_are_unique():
    pages = [page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")]
    assert len(pages) == len(PAGES) - 1
    assert [page for page in pages if f"({page})" not in text("README.md")] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^(uv run .*?pytest)", text("README.md"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text("utf-8").splitlines()


def test_the_files_that_the_architecture_page_names_exist():
    named = [span for span in spans(text("architecture.md")) if re.fullmatch(r"[\w/]+\.py", span)]
    assert len(named) > 10
    folders = ROOT / "src" / "tagkin", ROOT
    assert [name for name in named if not any((f / name).exists() for f in folders)] == []
