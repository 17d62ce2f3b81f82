"""A mistyped date puts a fitting before the others, where nothing would go by it."""

from collections.abc import Iterator

from socketassist.case.version import Version
from socketassist.case.visits import FittingVisit
from socketassist.core.errors import InputError
from socketassist.core.flags import Flag


def check_typed_date(version: Version, visit: FittingVisit, corrects: int | None = None) -> None:
    """For a form on screen. A script may give any day, and so may the fitting of a copy's original."""
    earlier = version.visits.get(corrects or 0)
    is_kept = earlier and earlier.date == visit.date
    if _predates(visit, version) and not (is_kept or version.content.value.design.as_is):
        raise InputError(
            f"version {version.number} was started on {version.date}, so it can't have been tried on "
            f"{visit.date}. Give the day of the fitting.",
            argument="date",
        )


def misdated(version: Version) -> FittingVisit | None:
    """The fitting that was recorded last, if it is dated before the others and before its version."""
    if not (visits := version.visits):
        return None
    last = visits[max(visits)]
    return last if _predates(last, version) and any(last.date < v.date for v in visits.values()) else None


def misdated_flags(version: Version) -> Iterator[Flag]:
    """A warning for such a fitting."""
    if visit := misdated(version):
        yield Flag(
            "fitting_misdated",
            "warning",
            "socket",
            f"The fitting that was recorded last is dated {visit.date}, before this version was started.",
            "A revision goes by the fitting with the latest date. If this date is wrong, correct it.",
            "derived: the case's fittings",
        )


def _predates(visit: FittingVisit, version: Version) -> bool:
    return bool(version.date and visit.date < version.date)
