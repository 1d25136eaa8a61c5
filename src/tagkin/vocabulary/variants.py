"""Which of a library's spellings are the same word, and so one suggestion."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

from tagkin.vocabulary.builtin import builtin_by_key
from tagkin.vocabulary.keys import identity, key_of_words, list_key, words_of
from tagkin.vocabulary.typos import (
    DroppedAccent,
    Languages,
    Mistyping,
    PossibleTypo,
    dropped_accents,
    is_listed,
    languages_of,
    mistypings,
)


def pool_variants(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each spelling, given with its number of photos, to the best spelling of its word.

    Spellings with one `word_key` always pool. A dropped accent or a typing mistake joins them
    only on good evidence, since a wrong merge is worse than a missed one.
    """
    words = {text: tuple(words_of(text)) for text in counts}
    keys = {text: key_of_words(its_words) for text, its_words in words.items()}
    pools: dict[str, list[str]] = defaultdict(list)
    photos: dict[str, int] = defaultdict(int)
    for text, key in keys.items():
        pools[key].append(text)
        photos[key] += counts[text]

    candidates: list[DroppedAccent | Mistyping] = [
        *dropped_accents(words, keys),
        *mistypings(words, keys, photos),
    ]
    contested = [pool for pool in pools.values() if len(pool) > 1 and _differ_in_spaces(pool)]
    contested += [pools[candidate.typo] + pools[candidate.meant] for candidate in candidates]
    languages = languages_of(
        {word for candidate in candidates for word in candidate.words()}
        | {word for pool in contested for text in pool for word in words[text]}
    )

    typos = [candidate for candidate in candidates if candidate.is_typo(languages)]
    mistyped = {
        text
        for candidate in typos
        if isinstance(candidate, Mistyping)
        for text in pools[candidate.typo]
    }
    for typo, meant in _corrections(typos).items():
        pools[meant] += pools.pop(typo)

    best = {text: text for text in counts}
    for pool in pools.values():
        if len(pool) > 1:
            sound = [text for text in pool if text not in mistyped] or pool
            winner = _best_spelling(sound, counts, languages)
            best.update(dict.fromkeys(pool, winner))
    return best


def _corrections(typos: Iterable[PossibleTypo]) -> dict[str, str]:
    """The key that each typo joins. One that could be either of two words joins neither."""
    candidates: dict[str, set[str]] = defaultdict(set)
    for candidate in typos:
        candidates[candidate.typo].add(candidate.meant)
    meant = {typo: keys.pop() for typo, keys in candidates.items() if len(keys) == 1}
    # A mistyping may point at a form that has itself lost an accent; longer chains are left.
    ends = {typo: meant.get(key, key) for typo, key in meant.items()}
    return {typo: key for typo, key in ends.items() if key not in meant}


def _differ_in_spaces(pool: list[str]) -> bool:
    return len({" " in identity(text) for text in pool}) > 1


def _best_spelling(pool: list[str], counts: Mapping[str, int], languages: Languages) -> str:
    """The commonest spelling, passing over any that squeeze a phrase into one word."""
    if _differ_in_spaces(pool) and any(_is_phrase(text, languages) for text in pool):
        pool = [text for text in pool if not _is_squeezed(text, languages)]
    return min(
        pool,
        key=lambda text: (
            -counts[text],
            text != unicodedata.normalize("NFC", " ".join(text.split())),
            text.isupper(),
            text.isascii(),
            len(text),
            text,
        ),
    )


def _is_phrase(text: str, languages: Languages) -> bool:
    """Whether its spaces stand between real words, or between the parts of a name."""
    return " " in identity(text) and (
        text.istitle() or is_listed(text) or all(map(languages.get, words_of(text)))
    )


def _is_squeezed(text: str, languages: Languages) -> bool:
    """True of eiffeltower and eiffel-tower, but not of sunset, close-up or Saint-Denis."""
    plain = identity(text)
    if " " in plain:
        return False
    if builtin := builtin_by_key().get(list_key(text)):
        return " " in builtin.text or words_of(builtin.text)[0] != words_of(text)[0]
    return not (languages.get(plain) or ("-" in plain and text.istitle()))
