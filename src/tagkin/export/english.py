"""A photo's keywords in English, for an agency that takes no other language."""

from dataclasses import replace

from tagkin.export.agency_limits import ExportRow, Finding
from tagkin.export.profile import Profile
from tagkin.privacy.tokens import is_place
from tagkin.vocabulary.language import is_english, language_of, listed_form, to_english


def in_agency_language(row: ExportRow, profile: Profile, usual: str) -> ExportRow:
    """Translate the keywords that have a translation, keep the others, and say which is which.

    `usual` is the library's language. A photo that is plainly keyworded in another goes by that.
    """
    if not profile.english:
        return row
    language = language_of(dict.fromkeys(row.keywords, 1))
    if language == "en" and usual != "en":
        foreign = sum(bool(listed_form(text, usual)) for text in row.keywords)
        language = usual if foreign >= sum(map(is_english, row.keywords)) else "en"
    if language == "en" or not row.keywords:
        return row

    english = [to_english(text, language) for text in row.keywords]
    pairs = [*zip(row.keywords, english, strict=True)]
    findings: list[Finding] = []
    if changed := [f"{own} = {new}" for own, new in pairs if new and new.lower() != own.lower()]:
        cause = f"{profile.title} wants English, so check these model-made translations"
        findings.append(("note", f"{cause}: {', '.join(changed)}"))
    if kept := [own for own, new in pairs if not (new or is_english(own) or is_place(own))]:
        findings.append(("note", f"these could not be translated, and stay: {', '.join(kept)}"))
    if changed and (row.title or row.description):
        findings.append(("note", "its title and description are not translated"))
    keywords = tuple(new or own for own, new in pairs)
    return replace(row.with_findings(*findings), keywords=keywords)
