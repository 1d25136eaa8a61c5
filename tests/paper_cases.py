"""Tiny libraries and a tiny WordNet, for examples small enough to work out on paper."""

from dataclasses import replace

import numpy as np
from scenes import record

from tagkin import Library
from tagkin.library import Feedback, Options
from tagkin.query.suggest import Query, suggest

DIMENSIONS = 32


def library_of(folder, keywords):
    """A photo for each string of space-separated keywords, with a vector that means nothing."""
    library = Library(folder, encoder=f"vectors:{DIMENSIONS}")
    vectors = np.random.default_rng(0).normal(size=(len(keywords), DIMENSIONS)).astype(np.float32)
    library.add([record(f"/p/{n}.jpg", vectors[n], k.split()) for n, k in enumerate(keywords)])
    return library


def library_without_a_model(folder):
    """For the vectors of `scenes`, where words that are not built in would load the text tower."""
    return Library(folder, encoder="vectors:768")


def case_for(library, accept=(), reject=(), **options):
    """The context that the library hands to its methods."""
    chosen = Options(method="votes", refine="none", **options)
    query = Query(library.look(np.ones(DIMENSIONS)), chosen, Feedback.of(accept, reject))
    return suggest(library.workspace, query).context


def ranked(ranker, library, similarities, **options):
    """Each part of each word's score, with the library's first photos as the neighbours."""
    case = case_for(library, **options)
    ids = np.array([library.photo(f"/p/{n}.jpg").id for n in range(len(similarities))])
    found = case.collection.gather(ids, case.photo.vector)
    scores = ranker(case, replace(found, similarity=np.array(similarities, np.float32)))
    texts = [case.collection.lexicon.texts[word] for word in scores.words]
    parts = {"score": scores.score, **scores.parts}
    return {name: dict(zip(texts, part.tolist(), strict=True)) for name, part in parts.items()}


# Dogs and cats are animals, and a tail is part of a dog. A banger is a sausage, else a cat.
WORDNET = {
    "data.noun": """  1 The licence comes first, indented.
00000001 05 n 02 animal 0 beast 0 002 ~ 00000002 n 0000 ~ 00000003 n 0000 | a gloss
00000002 05 n 01 dog 0 002 @ 00000001 n 0000 %p 00000004 n 0000 | a gloss
00000003 05 n 01 cat 0 001 @ 00000001 n 0000 | a gloss
00000004 05 n 01 tail 0 001 #p 00000002 n 0000 | a gloss
00000005 13 n 02 sausage 0 banger 0 000 | a gloss
""",
    "index.noun": """animal n 1 1 ~ 1 1 00000001
banger n 2 0 2 2 00000005 00000003
beast n 1 1 ~ 1 1 00000001
cat n 1 1 @ 1 1 00000003
dog n 1 2 @ %p 1 1 00000002
sausage n 1 0 1 1 00000005
tail n 1 1 #p 1 1 00000004
""",
    "noun.exc": "kine animal\n",
    **dict.fromkeys(["data.adj", "index.adj", "data.verb", "index.verb"], ""),
}


def write_wordnet(folder):
    folder.mkdir()
    for name, content in WORDNET.items():
        (folder / name).write_text(content)
    return folder
