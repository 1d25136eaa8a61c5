"""An agency's CSV from what the page shows, saved or not."""

from collections.abc import Sequence

from tagkin.errors import TagkinError
from tagkin.export import profiles
from tagkin.library.exporting import Draft, export_drafts
from tagkin.web.review.schemas import Agency, Exported, Finding
from tagkin.web.review.shoot import Shoot
from tagkin.web.review.shots import Shot


def agencies() -> list[Agency]:
    return [Agency(**vars(profile), csv=bool(profile.columns)) for profile in profiles()]


def export_shots(shoot: Shoot, shots: Sequence[Shot] | None, agency: str) -> Exported:
    # Not `find_profile`, which would also open a file of that name.
    profile = next((profile for profile in profiles() if profile.name == agency), None)
    if profile is None:
        raise TagkinError(f"There is no agency {agency!r}.")
    shoot.catch_up()
    shoot.look(shoot.shots if shots is None else shots)  # one that is waiting may have keywords too
    if shots is None:
        shots = [shot for shot in shoot.shots if shot.draft.keywords(shot.carried)]
    drafts = (
        Draft(
            shot.photo or shot.file,
            [keyword.path for keyword in shot.draft.keywords(shot.carried)],
            *shot.draft.captions(shot.carried),
        )
        for shot in shots
    )
    export = export_drafts(shoot.library, drafts, profile)
    findings = [
        Finding(name=found.file, severity=found.severity, cause=found.cause)
        for found in export.problems
    ]
    photos, advice = len(export.entries), " ".join(export.cautions())
    return Exported(sheets=export.sheets, photos=photos, findings=findings, advice=advice)
