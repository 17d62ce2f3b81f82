"""Making one case of two copies that have gone their own ways."""

from dataclasses import replace

from socketassist.case.case import Case
from socketassist.case.overwriting import check_nothing_lost
from socketassist.core.errors import OutputError

TYPED = ("note", "draft_visit")  # which a version takes from its like in the other copy, if it has none
TAKEN_IN = "Taken in from another copy of this case, where it was version {}."


def merged(kept: Case, other: Case) -> Case | None:
    """The copy with the fuller record, and after its versions any design that only the other has.

    It is `kept` itself if the other brings nothing. None if each records a fitting that the other lacks.
    """
    candidates = [pair for pair in ((kept, other), (other, kept)) if _holds_all_of(*pair)]
    if not candidates:
        return None
    case, rest = max(candidates, key=lambda pair: sum(version.frozen for version in pair[0].versions))
    fuller = case = case.rename(kept.patient.name)
    for version in rest.rename(kept.patient.name).versions:
        theirs = version.open_version
        alike = [
            own for own in case.record.versions.values() if own.decisions.value == theirs.decisions.value
        ]
        if not alike:
            content, reason = theirs.content.value, TAKEN_IN.format(version.number)
            case = case.branch_with(content, [reason]).with_note(version.note)
        elif typed := {
            key: getattr(theirs, key) for key in TYPED if getattr(theirs, key) and not getattr(alike[-1], key)
        }:
            case = Case.of(case.record.having(replace(alike[-1], **typed)))
    if case is fuller:
        return case
    # The other copy may be the older one, so the work goes on where it was.
    return Case.of(replace(case.record, open=fuller.number).with_files_of(fuller.record))


def _holds_all_of(case: Case, other: Case) -> bool:
    try:
        check_nothing_lost(case.record, other.record)
    except OutputError:
        return False
    return True
