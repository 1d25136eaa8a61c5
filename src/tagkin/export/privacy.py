"""Filling a photo's row with the words that the policy lets go, and saying what stays behind."""

import os
from collections import defaultdict
from dataclasses import replace

from tagkin.export.agency_limits import ExportRow, Finding
from tagkin.privacy import PRIVATE_REASONS, Policy
from tagkin.records import Metadata, Origin
from tagkin.vocabulary import identity

_NOTES = {
    "person": "people's names are left out",
    "private": "private keywords are left out",
    "position": "GPS positions are left out",
    "holds a name": "keywords with a private name are left out",
    "housekeeping": "housekeeping tags are left out",
    "heading": "headings of your keyword list are left out",
    "camera": "camera and award tags are left out",
    "award": "camera and award tags are left out",
    "machine": "machine tags are left out",
    # Editorial photos need their names, so the user decides.
    "possible name": "these look like people's names and are exported, unless filed under People",
}


def filled(row: ExportRow, chosen: Metadata, known: Metadata, policy: Policy) -> ExportRow:
    """The row with those of the `chosen` keywords and captions that may leave.

    `known` holds all the photo's keywords and people, the chosen ones among them: a flat "Rose"
    is private if the photo has `People|Rose`, whether or not that was chosen.
    """
    verdicts = policy.screen(known)
    sure = {identity(k.text) for k in chosen.keywords if k.origin != Origin.GUESS}
    keywords, notes = [], defaultdict[str, list[str]](list)
    for keyword in chosen.keywords:
        reason = verdicts.get(keyword)
        if keyword.origin == Origin.GUESS:
            if identity(keyword.text) not in sure:
                notes["guesses are left out until you confirm them"].append(keyword.text)
            continue
        if reason:
            notes[_NOTES[reason]].append(keyword.text)
        if reason in (None, "possible name"):
            keywords.append(keyword.text)

    captions = {"title": chosen.title, "description": chosen.description}
    for field, text in captions.items():
        if field in chosen.guessed:
            notes["guesses are left out until you confirm them"].append(f"its {field}")
            captions[field] = ""
        elif names := policy.names_in(text, known):
            notes[f"its {field} is left out, as it holds a private name"] = names
            captions[field] = ""
    stem = os.path.splitext(row.name)[0]
    for text in (*captions.values(), stem):
        notes[_NOTES["possible name"]] += policy.possible_names_in(text)

    findings: list[Finding] = [
        ("note", f"{note}: {', '.join(dict.fromkeys(words))}")
        for note, words in notes.items()
        if words
    ]
    if names := policy.names_in(stem, known):  # agencies match rows to files by name, so it stays
        cause = f"rename it, as there is a private name in its file name: {', '.join(names)}"
        findings.append(("omitted", cause))
    secret = known.people or not PRIVATE_REASONS.isdisjoint(verdicts.values())
    cut = any(policy.names_in(text, known) for text in (chosen.title, chosen.description))
    return replace(
        row.with_findings(*findings),
        keywords=tuple(keywords),
        title=captions["title"],
        description=captions["description"],
        taken=chosen.taken,
        exposes=bool(chosen.place or secret or cut),
    )
