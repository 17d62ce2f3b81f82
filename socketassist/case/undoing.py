"""Going back to an earlier state of a case, as undo does, without erasing what has been recorded since."""

import datetime
from dataclasses import replace

from socketassist.case.case import Case
from socketassist.case.version import Acceptance, Version


def reverted(present: Case, target: Case) -> Case:
    """`target`, with the frozen versions and the logs of `present`.

    A fitting or an acceptance that it lacks is withdrawn. If its design differs from the version that has
    been frozen since, it becomes the next version.
    """
    now, then = present.record, target.record
    if now is then:
        return present
    frozen = {number: version for number, version in now.versions.items() if version.seal}
    versions = [_merged(version, then.versions.get(number)) for number, version in frozen.items()]
    # A frozen version's history starts from its parent, so that stays too.
    versions += [
        v
        for number, v in now.versions.items()
        if number < max(frozen, default=0) and number not in (*frozen, *then.versions)
    ]
    versions += [
        replace(version, draft_visit=now.versions[number].draft_visit)
        for number, version in then.versions.items()
        if number in now.versions and number not in frozen
    ]
    log = now.acceptances
    if target.accepted_number != present.accepted_number:
        newest = max(*then.versions, *(version.number for version in versions), 1)
        log = (*log, Acceptance(version=target.accepted_number, date=datetime.date.today(), newest=newest))
    case = Case.of(then.having(*versions, acceptances=log, released=None))
    if target.number in frozen and not _is_same(frozen[target.number], target.open_version):
        case = (
            case.rename(target.patient.name).with_design(target.design).with_fabrication(target.fabrication)
        )
    case = case.rename(target.patient.name)
    for other in (present, target):
        if _still_current(other, case):
            current = Case.of(case.record.with_files_of(other.record))
            if current.unless_outdated(other) is current:
                return current
    return case


def _is_same(frozen: Version, earlier: Version) -> bool:
    return frozen.content is earlier.content or frozen.seal == (earlier.seal or earlier.content.value.seal)


def _merged(frozen: Version, earlier: Version | None) -> Version:
    """A frozen version, with the note, the acknowledgements and the fittings that it had earlier."""
    if earlier and _is_same(frozen, earlier):
        kept = {
            name: getattr(frozen, name) for name in ("visit_log", "draft_visit", "seal", "made", "ordered")
        }
        same_content = earlier.content is frozen.content or not earlier.parts
        frozen = replace(earlier, **kept, parts=frozen.parts if same_content else earlier.parts)
    wanted = earlier.visits if earlier else {}
    for number in {**frozen.visits, **wanted}:
        if frozen.visits.get(number) != wanted.get(number):
            frozen = frozen.logged(number, wanted.get(number))
    return frozen


def _still_current(other: Case, case: Case) -> bool:
    """Whether the files that were current in one state of a case are so in another."""
    if (number := other.record.released) is None or case.accepted_number not in (
        other.accepted_number,
        None,
        number,
    ):
        return False
    before, after = other.record.versions, case.record.versions
    unchanged = all(n in before and before[n].content is version.content for n, version in after.items())
    unchanged = unchanged and before[number].note == after[number].note
    return unchanged and before[number].acknowledgements.keys() <= after[number].acknowledgements.keys()
