"""What may not be written over. A design can be made again, but what a patient said of it can't."""

import json
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from socketassist.case.case import Case, same_name
from socketassist.case.record import CaseRecord
from socketassist.core.errors import OutputError

ADVICE = "Go on from that case, move it away, or write elsewhere."


def check_nothing_lost(new: CaseRecord, earlier: CaseRecord) -> None:
    """Refuse to replace another patient's case, or one that records what the new one doesn't."""
    same_case = new.id == earlier.id
    theirs, ours = (record.versions[record.open].patient.name for record in (earlier, new))
    if not same_case and theirs and not same_name(theirs, ours):
        message = (
            f"it is the case of {theirs[:60]!r}, and won't be replaced. Move it away, or write elsewhere."
        )
        raise OutputError(message, code="other_patient")
    if lost := len(_fittings(earlier) - (_fittings(new) if same_case else set())):
        what = f"{lost} fitting{'s' * (lost > 1)} that this case lacks"
        raise OutputError(f"it records {what}, and won't be replaced. {ADVICE}", code="would_lose_fittings")
    if _acceptances(earlier) - (_acceptances(new) if same_case else set()):
        what = "an accepted version that this case lacks"
        raise OutputError(f"it records {what}, and won't be replaced. {ADVICE}", code="would_lose_acceptance")


def _fittings(record: CaseRecord) -> set[Hashable]:
    """Each entry of the logs, with the very socket that it is about."""
    return {
        (version.number, version.seal, place, entry.number, entry.visit)
        for version in record.versions.values()
        for place, entry in enumerate(version.visit_log)
    }


def _acceptances(record: CaseRecord) -> set[Hashable]:
    return {
        (place, each.version, each.version and record.versions[each.version].seal)
        for place, each in enumerate(record.acceptances)
    }


def is_current_release(case: Case, folder: Path, result_file: str = "result.json") -> bool:
    """Whether the results in a folder are those that this case last released, with no change since."""
    if (number := case.record.released) is not None:
        with suppress(OSError, ValueError, TypeError, KeyError):
            result = json.loads((folder / result_file).read_bytes())
            return bool(result["code"] == case.version(number).code and not result["held_back_by"])
    return False
