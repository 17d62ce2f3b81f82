"""What a front end asks before it accepts a version whose fittings don't suggest that."""

from collections.abc import Iterator

from socketassist.case.case import Case
from socketassist.case.outcome import COMFORTABLE, PISTONING_MM, suggests_accepting
from socketassist.case.skin_care import SHORT_TRIAL_MINUTES
from socketassist.case.sock_count import DAILY_PLY, extra_ply

GOES_HOME = "An accepted socket is the one that the patient goes home with."


def reasons_to_ask(version: Case) -> list[str]:
    """The question's paragraphs.

    There are none if its fittings suggest accepting it. Nor are there for a version that broke the skin
    itself, which `Case.accept` refuses whatever the answer.
    """
    if version.accepted or any(visit.has_broken_skin for visit in version.visits[-1:]):
        return []
    reasons = [flag.message for flag in version.record.skin_flags(version.number)]
    if not version.visits:
        reasons.append(f"No fitting of version {version.number} is recorded.")
    elif not suggests_accepting(version):
        reasons.append(" ".join(["Its latest fitting doesn't show a good fit.", *_shortfalls(version)]))
    if version.open_version.draft_visit:
        reasons.append("A fitting of it has been typed, but not recorded.")
    return [*reasons, GOES_HOME] if reasons else []


def _shortfalls(version: Case) -> Iterator[str]:
    visit = version.visits[-1]
    if visit.findings:
        yield f"It found: {'; '.join(each.described() for each in visit.findings).lower()}."
    if version.comfort is None:
        yield "No comfort score is recorded."
    elif version.comfort < COMFORTABLE.value:
        yield f"The comfort score is {version.comfort:g} out of 10."
    if abs(extra := extra_ply(version)) > DAILY_PLY:
        yield f"It took {abs(extra):g} ply {'more' if extra > 0 else 'less'} than it is meant for."
    if (visit.pistoning_mm or 0) >= PISTONING_MM.value:
        yield f"It pistoned by {visit.pistoning_mm:g} mm."
    if version.patient.skin and (visit.worn_minutes or 0) < SHORT_TRIAL_MINUTES.value:
        yield f"The skin is at risk, and no trial of {SHORT_TRIAL_MINUTES.value:g} minutes is recorded."
