"""How each version of a socket did on its patient, and a case's versions as sockets to rank."""

from collections.abc import Iterator

from socketassist.case.case import Case
from socketassist.case.difference import is_one_scan
from socketassist.case.fitting_dates import misdated_flags
from socketassist.case.skin_care import SHORT_TRIAL_MINUTES
from socketassist.case.sock_count import DAILY_PLY, extra_ply
from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.limb import Limb
from socketassist.core.scan import Scan
from socketassist.review.existing import check_socket
from socketassist.review.ranking import Outcome, TriedReview
from socketassist.socket.measurement import Review
from socketassist.socket.styles import Style

HURT_BELOW = Figure(5, "assumed", "a comfort score in the lower half of its scale")
PISTONING_MM = Figure(8, "assumed", "with this much, a socket isn't held on well")
COMFORTABLE = Figure(7, "assumed", "a comfort score at which a socket is seldom changed")


def hurt(version: Case) -> bool:
    """Whether its latest fitting found a sore place, or its latest comfort score is low."""
    found = any(finding.is_sore for visit in version.visits[-1:] for finding in visit.findings)
    return found or (version.comfort is not None and version.comfort < HURT_BELOW.value)


def outcome_of(version: Case) -> Outcome:
    """What this version's fittings say of it."""
    if hurt(version):
        return Outcome.HURT
    if version.accepted:
        return Outcome.ACCEPTED
    if not version.visits:
        return Outcome.UNTRIED
    uneasy = version.comfort is not None and version.comfort < COMFORTABLE.value
    return Outcome.TROUBLE if uneasy or version.visits[-1].findings else Outcome.FITTED


def suggests_accepting(version: Case) -> bool:
    """Whether a front end should suggest "This one fits". The prosthetist may accept any version.

    It needs a good comfort score, nothing found, and about the intended socks. Comfort says little of fragile
    or numb skin, so that must have been looked at after a trial that wasn't short.
    """
    is_sound = not version.record.skin_flags(version.number)
    return outcome_of(version) == Outcome.FITTED and is_sound and not any(shortfalls(version))


def shortfalls(version: Case) -> Iterator[str]:
    """Each way in which a tried version's latest fitting doesn't show a good fit, in words."""
    visit = version.visits[-1]
    if visit.findings:
        yield f"It found: {'; '.join(each.described() for each in visit.findings).lower()}."
    yield from (flag.message for flag in misdated_flags(version.open_version))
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


def check_case(limb: Limb, case: Case, template: Style = None) -> dict[int, Review]:
    """A review of each version by its number, which `rank_sockets` ranks first by what its fittings found.

    A version that was designed on another scan is put on this limb as any mould would be. Each is judged by
    its own template, unless one is given.
    """
    own = case.design.limb
    if (own.level.name, own.side) != (limb.level.name, limb.side):
        raise InputError(
            f"the case is of a {own.side} {own.level.name} limb, and the scan of a {limb.side} "
            f"{limb.level.name} one. Check both files.",
            code="other_limb",
        )
    reviews: dict[int, Review] = {}
    for version in case.versions:
        design, review = version.design, version.design.review
        if template is not None or not is_one_scan(limb, design.limb):
            mould = Scan(design.socket.vertices, design.socket.faces, "mm", mould=True)
            review = check_socket(limb, mould, template or design.template, liner_mm=design.interface)
        found = version.visits[-1].described() if version.visits else ""
        reviews[version.number] = TriedReview.of_review(review, outcome_of(version), version.comfort, found)
    return reviews
