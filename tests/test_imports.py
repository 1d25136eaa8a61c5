"""What imports what."""

import subprocess
import sys
from graphlib import TopologicalSorter

import grimp

import tagkin.library


def test_no_module_imports_itself_through_others():
    """import-linter's contract compares siblings, and so misses a package's own circles."""
    graph = grimp.build_graph("tagkin", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len([*TopologicalSorter(imports).static_order()]) == len(imports) > 100


def test_a_suggestion_loads_no_other_job(tmp_path):
    program = (
        "import sys; from tagkin import Library\n"
        "Library(sys.argv[1], encoder='vectors:3').suggest([1, 2, 3]); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True).split()
    assert "tagkin.ranking.blend" in loaded
    jobs = "audit", "export", "maintenance", "query.search", "review", "writeback"
    assert not {"faiss", "pyarrow", *(f"tagkin.{job}" for job in jobs)} & {*loaded}


def test_every_public_name_can_be_imported():
    for name in tagkin.library.__all__:
        assert getattr(tagkin.library, name)
    assert not hasattr(tagkin.library, "Nothing")
