"""WordNet's database files, as the manual page wndb(5) lays them out."""

from collections.abc import Callable, Iterator

import numpy as np

from tagkin.relations.wordnet.network import KEY_BYTES, lemma_key

PARTS_OF_SPEECH = ("noun", "adj", "verb")
FILES = [name for part in PARTS_OF_SPEECH for name in (f"data.{part}", f"index.{part}")]
IRREGULAR_FILES = [f"{part}.exc" for part in PARTS_OF_SPEECH]  # some releases have none

_LINKS = {
    "@": "hypernyms",
    "@i": "hypernyms",
    "#m": "holonyms",
    "#p": "holonyms",
    "#s": "holonyms",
}


def parse(read: Callable[[str], bytes]) -> dict[str, np.ndarray]:
    """The arrays of a `WordNet`, given a way to read each file by name."""
    names: list[bytes] = []
    ends = [0]
    links: dict[str, list[tuple[int, int]]] = {"hypernyms": [], "holonyms": []}
    senses: list[tuple[bytes, int, int, int]] = []
    for part in PARTS_OF_SPEECH:
        synsets = [*_lines(read(f"data.{part}"))]
        number = {fields[0]: len(names) + at for at, fields in enumerate(synsets)}
        for fields in synsets:
            first = 5 + 2 * int(fields[3], 16)
            for at in range(first, first + 4 * int(fields[first - 1]), 4):
                if kind := _LINKS.get(fields[at]):
                    links[kind].append((len(names), number[fields[at + 1]]))
            names.append(fields[4].partition("(")[0].encode())
        ends.append(len(names))

        # A lemma's senses are listed from the commonest down; the first few were seen in texts.
        listed = {}
        for fields in _lines(read(f"index.{part}")):
            offsets = fields[-int(fields[2]) :]
            seen = int(fields[-len(offsets) - 1])
            listed[fields[0]] = [(at >= seen, at, number[o]) for at, o in enumerate(offsets)]
        forms = [(lemma, lemma) for lemma in listed]
        forms += [(form, base) for form, *bases in _lines(read(f"{part}.exc")) for base in bases]
        for form, base in forms:
            key = lemma_key(form)
            senses += [(key, *sense) for sense in listed.get(base, ())]
    if not senses:
        raise ValueError("no word is listed")
    senses.sort()
    return {
        "keys": np.array([sense[0] for sense in senses], f"S{KEY_BYTES}"),
        "senses": np.array([sense[-1] for sense in senses], np.int32),
        "names": np.array(names, f"S{KEY_BYTES}"),
        "ends": np.array(ends),
        **{kind: np.array(pairs, np.int32).reshape(-1, 2) for kind, pairs in links.items()},
    }


def _lines(content: bytes) -> Iterator[list[str]]:
    """Each line's fields, without the licence at the top or the glosses."""
    for line in content.decode("latin-1").split("\n"):
        if line.strip() and not line.startswith(" "):
            yield line.partition("|")[0].split()
