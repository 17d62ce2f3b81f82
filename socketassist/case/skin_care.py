"""What a fitting's findings mean for the skin, whatever is then done to the socket."""

import datetime
from collections.abc import Iterable, Iterator

from socketassist.case.fitting_dates import misdated
from socketassist.case.stages import same_shape
from socketassist.case.version import Version
from socketassist.case.visits import BROKEN_SKIN, STOP_WEARING, FittingVisit
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.core.patient import Patient

SHORT_TRIAL_MINUTES = Figure(30, "assumed", "skin shows what a socket does to it after about this long")
_HAVE_IT_SEEN = "Have a doctor or a nurse see it. Try the next socket only on healed skin."
_BY_KIND = {
    "blister": "A blister comes from rubbing: look for movement in the socket, and for folds in a sock.",
    "bruise": "A bruise means that the tissue under the skin is being harmed. Cut down the time worn.",
    "numbness": "Numbness means pressure on a nerve or a vessel. If it outlasts the wearing, refer them.",
    "swelling": "Swelling that is hot, red or sudden needs a doctor.",
    "rash": "A rash seldom comes from the shape. Check the washing, the sweat and what touches the skin.",
}


def skin_advice(visit: FittingVisit, patient: Patient) -> Iterator[str]:
    """The most urgent comes first."""
    if visit.has_broken_skin:
        yield f"{STOP_WEARING}. {_HAVE_IT_SEEN}"
    yield from (_BY_KIND[finding.kind] for finding in visit.findings if finding.kind in _BY_KIND)
    minutes = SHORT_TRIAL_MINUTES.value
    if patient.has_numb_skin:
        yield "The skin is numb, so comfort and the lack of pain prove little. Go by how it looks."
    if patient.skin:
        yield (
            f"This skin is at risk. Look at it after {minutes:g} minutes in any new socket, and lengthen the "
            "wear by degrees. Take the socket off if a mark doesn't fade."
        )
    elif is_short_trial(visit) and not visit.findings:
        yield f"The trial was short. Look at the skin again after {minutes:g} minutes of use."


def is_short_trial(visit: FittingVisit) -> bool:
    """Whether the socket is known to have been worn only briefly."""
    return visit.worn_minutes is not None and visit.worn_minutes < SHORT_TRIAL_MINUTES.value


def broken_skin(version: Version) -> FittingVisit | None:
    """Its latest fitting, if that found broken skin. One whose date is in doubt may be the latest."""
    latest = (*list(version.visits.values())[-1:], misdated(version))
    return next((visit for visit in latest if visit and visit.has_broken_skin), None)


def last_tried(versions: Iterable[Version]) -> Version | None:
    """The one with the latest fitting. Of two on one day, that is the one that was recorded last."""

    def latest(version: Version) -> tuple[datetime.date, int, int]:
        number, visit = list(version.visits.items())[-1]
        first = next(entry for entry in version.visit_log if entry.number == number)
        return visit.date, first.earlier_entries, version.number

    return max((version for version in versions if version.visits), key=latest, default=None)


def harmful_shape_flags(version: Version, versions: Iterable[Version]) -> Iterator[Flag]:
    """An alert for any version of a shape that broke the skin, unless it has been tried since."""
    for other in versions:
        if not (visit := broken_skin(other)) or last_tried((version, other)) is not other:
            continue
        if same_shape(version.content.value.design, other.content.value.design):
            yield Flag(
                "shape_broke_skin",
                "alert",
                "socket",
                f"In version {other.number}, this shape broke the skin on {visit.date}.",
                f"Revise version {other.number}. If something else was the cause, acknowledge this.",
                "derived: the case's fittings",
            )
            return


def skin_flags(version: Version) -> Iterator[Flag]:
    """A warning while there is such a fitting. An alert would hold back the remedy."""
    if visit := broken_skin(version):
        broken = (finding.described() for finding in visit.findings if finding.kind in BROKEN_SKIN)
        message = f"{STOP_WEARING}. Found on {visit.date}: {'; '.join(broken).lower()}."
        yield Flag("broken_skin", "warning", "limb", message, _HAVE_IT_SEEN, "assumed: usual care of a wound")
