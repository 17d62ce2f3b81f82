"""What a front end asks before it accepts a version whose fittings don't suggest that."""

from socketassist.case.case import Case
from socketassist.case.outcome import shortfalls
from socketassist.case.skin_care import broken_skin
from socketassist.fabrication.settings import CHECK

GOES_HOME = "An accepted socket is the one that the patient goes home with."
IS_COPIED = "The definitive socket is made in the shape that you accept."


def reasons_to_ask(version: Case) -> list[str]:
    """The question's paragraphs.

    There are none if its fittings suggest accepting it. Nor are there for a version that broke the skin
    itself, which `Case.accept` refuses whatever the answer.
    """
    if version.accepted or broken_skin(version.open_version):
        return []
    reasons = [flag.message for flag in version.record.skin_flags(version.number)]
    if not version.visits:
        reasons.append(f"No fitting of version {version.number} is recorded.")
    elif found := list(shortfalls(version)):
        reasons.append(" ".join(["Its latest fitting doesn't show a good fit.", *found]))
    if version.open_version.draft_visit:
        reasons.append("A fitting of it has been typed, but not recorded.")
    return [*reasons, IS_COPIED if version.stage == CHECK else GOES_HOME] if reasons else []
