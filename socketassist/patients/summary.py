"""What the lists and a patient's page show of a case."""

import datetime
from collections.abc import Iterator

from socketassist.case.case import Case
from socketassist.case.record import CaseRecord
from socketassist.case.version import Version
from socketassist.fabrication.settings import CHECK
from socketassist.patients.records import CaseSummary, Event


def summary_of(case: Case, stamp: str) -> CaseSummary:
    """It reads no version's design."""
    record, newest = case.record, max(case.record.versions)
    last = record.acceptances[-1] if record.acceptances else None
    accepted = last if last and last.version and last.newest == newest else None
    latest = newest if case.frozen else case.number  # a draft that is open is the one being worked on
    shown = case.version(_awaited(record) or (accepted and accepted.version) or latest)
    if accepted and shown.accepted:
        stage = "accepted"
    else:
        stage = "tried" if shown.visits else "released" if record.released == shown.number else "draft"
    limb = shown.open_version.limb
    return CaseSummary(
        stamp=stamp,
        case_id=record.id,
        level=limb.level,
        side=limb.side,
        version=shown.number,
        stage=stage,  # type: ignore[arg-type]
        code=shown.code if shown.frozen else "",
        accepted_on=accepted.date if accepted else None,
        is_made=any(each.verdict == "as_designed" for each in shown.open_version.inspections[-1:]),
        is_check=shown.stage == CHECK and not shown.open_version.earlier_format,
        stop_wearing=" ".join(flag.message for flag in record.skin_flags(shown.number)),
        events=tuple(sorted(_events(case), key=lambda event: event.date or datetime.date.min)),
    )


def _awaited(record: CaseRecord) -> int | None:
    """The version whose files are current, unless the work had gone on before they were written."""
    if not (number := record.released) or number == record.accepted:
        return None
    has_gone_on = any(each.seal and each.number > number for each in record.versions.values())
    return None if has_gone_on and record.versions[number].visits else number


def _limb_event(version: Version, record: CaseRecord) -> Event:
    """The scan that a version brought, with its figures as they were last corrected."""
    limb = [each.limb for each in record.versions.values() if each.limb.scan_id == version.limb.scan_id][-1]
    volume_ml, error_mm = limb.volume_ml, limb.from_measures_mm
    since = ", as corrected in a later version" * (round(volume_ml) != round(version.limb.volume_ml))
    scan = Event(
        date=version.date,
        kind="scan",
        version=version.number,
        text=f"Scan: {volume_ml:.0f} ml{since}",
        volume_ml=volume_ml,
    )
    if not error_mm:
        return scan
    text = f"From measures alone: about {volume_ml:.0f} ml, skin to about {error_mm:.0f} mm{since}"
    return scan.model_copy(update={"kind": "measures", "text": text})


def _events(case: Case) -> Iterator[Event]:
    scans: set[str] = set()
    for each in case.versions:
        own, number = each.open_version, each.number
        if own.limb.scan_id not in scans:
            scans.add(own.limb.scan_id)
            yield _limb_event(own, case.record)
        unchanged = f"A copy of version {own.parent}." if own.parent else "The first design."
        yield Event(date=own.date, kind="version", version=number, text=" ".join(each.reasons) or unchanged)
        if own.made:
            yield Event(
                date=own.made, kind="made", version=number, text=f"Released, with the code {each.code}."
            )
        in_doubt = own.stage != CHECK and not own.visits and case.record.released != number
        for name, day, text in case.record.making_history(number):
            text += " Its files aren't the current ones: check that it still stands." * (
                in_doubt and name == "Order"
            )
            yield Event(date=day, kind="made", version=number, text=f"{name}: {text}")
        for visit, day, text in own.logged_visits().values():
            scores = visit.model_dump(include={"comfort", "sock_ply"}) if visit else {}
            yield Event(date=day, kind="fitting", version=number, text=text.replace("\n", " "), **scores)
        for _, day, text in case.record.past_acceptances(number):
            yield Event(date=day, kind="accepted", version=number, text=text)
        if each.accepted:
            yield Event(
                date=case.record.acceptances[-1].date, kind="accepted", version=number, text="Accepted."
            )
