"""What a stranger or a search engine may learn of the library's words and photos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tagkin.ranking.papers.statistics import uses
from tagkin.workspace.workspace import Workspace

_LONGEST_PHRASE = 5


@dataclass(frozen=True)
class PublicPhoto:
    id: int
    file: str  # not for showing
    name: str  # with any private name masked
    keywords: list[str]


def public_words(workspace: Workspace) -> Callable[[int], bool]:
    """A test of whether a word of the raw lexicon is in use, and may be listed or sent.

    Allowing a word lets tagkin suggest it. It does not make it public.
    """
    raw, lexicon = workspace.collection(raw=True), workspace.collection().lexicon
    policy, used = workspace.policy().allowing(()), uses(raw)
    blocked = {*map(lexicon.key, workspace.settings.blocked)}

    def is_public(word: int) -> bool:
        text = raw.lexicon.texts[word]
        if not used[word] or (pooled := lexicon.find(text)) is None:
            return False
        if lexicon.is_doubtful(pooled) or (blocked and lexicon.key(text) in blocked):
            return False
        return not policy.why((*lexicon.path(pooled)[:-1], text))

    return is_public


def public_photos(
    workspace: Workspace, files: Sequence[str], query: str, name_of: Callable[[str], str]
) -> list[PublicPhoto]:
    """These photos in this order, less any that the query asks for by a withheld keyword."""
    with workspace.store.reading() as reader:
        photos = reader.photos(files)
    policy, key = workspace.policy().allowing(()), workspace.collection().lexicon.key
    asked = {*map(key, _phrases(query))}
    found = []
    for photo in (photos[file] for file in files if file in photos):
        public = [keyword.text for keyword in policy.public(photo.metadata)]
        if asked.isdisjoint(key(k.text) for k in photo.metadata.keywords if k.text not in public):
            name = policy.masked(name_of(photo.file), photo.metadata)
            found.append(PublicPhoto(photo.id, photo.file, name, [*dict.fromkeys(public)]))
    return found


def _phrases(query: str) -> set[str]:
    words = query.replace(",", " ").split()
    return {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _LONGEST_PHRASE + 1)
    }
