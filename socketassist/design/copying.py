"""A copy of a socket: a shape that is opened as it is. The scan shows no skin, so it isn't judged as skin."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from socketassist.core.edits import Edits
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, over_limit
from socketassist.core.limb import Limb
from socketassist.formats.templates import load_template
from socketassist.geometry.arrays import Array
from socketassist.geometry.grid import spoke_angles
from socketassist.socket.brim import along_shelf
from socketassist.socket.layout import Layout
from socketassist.socket.measurement import Review
from socketassist.socket.places import direction
from socketassist.socket.socks import thickness_mm
from socketassist.socket.trimline import heights_of, template_trimline

RESIZED_PERCENT = Figure(10.0, "assumed", "a limb whose volume has changed by more needs a new socket")
RAISED_MM = Figure(3.0, "assumed", "over a longer way, a wall can't be told from the brim below it")
RUNS_ON_MM, RUNS_ON_SHARE = 10.0, 0.8  # an edge this far over a usual brim, this far round, is a mould's
# These compare the scan with limbs, or a socket with the limb in it.
ABOUT_SKIN = (
    *("already_rectified", "unusual_limb", "outside_population", "fit_unlike_model", "flexion"),
    *("front_hidden", "landmark_uncertain", "side_unconfirmed", "sizing", "zone_trimmed"),
    "zone_misplaced",
)
ABOUT_DEPTH = ("pressure_on_bone", "zone_depth")
_SEEN = "derived: what the scan shows"


def own_trimline(layout: Layout) -> Array | None:
    """(spokes,): the scanned socket's trimline. None for a mould, which runs on past any brim."""
    limb = layout.limb
    if not limb.scanned_socket:
        return None
    ring, angle, _ = limb.chart.spine.coordinates(limb.frame.to_local(limb.scanned_socket.trimline))
    trim = np.interp(spoke_angles(len(limb.chart.edge)), angle, ring, period=2 * np.pi)
    above_mm = (trim - template_trimline(layout)) * limb.chart.spacing[0]
    runs_on = not limb.scanned_socket.base and (above_mm > RUNS_ON_MM).mean() > RUNS_ON_SHARE
    return None if runs_on else trim


def copied_trimline(layout: Layout) -> Array:
    """(spokes,): the socket's own or, on a mould, the template's, moved onto the mould's shelf."""
    if (own := own_trimline(layout)) is not None:
        return own
    limb, trim = layout.limb, template_trimline(layout)
    brim = load_template(limb.level.name, limb.level.recommend(limb).template).brim
    return along_shelf(limb.chart, trim, brim.shelf, limb.size) if brim and brim.shelf else trim


def copy_flags(review: Review, edits: Edits, flags: Iterable[Flag]) -> Iterator[Flag]:
    """A copy's flags, from those that its shape would have as a limb with a socket on it."""
    own = own_trimline(review.layout)
    for flag in flags:
        if flag.code == "fit_doubtful" and own is not None:
            message = "The anatomy is hard to tell from this socket. The copy's shape doesn't depend on it."
            advice = "Mark the landmarks before you change a zone or the alignment."
            yield replace(flag, severity="info", message=message, advice=advice)
        elif flag.code not in ABOUT_SKIN and not _is_from_socks(flag, edits):
            yield flag
    yield from _source_flags(review.limb, has_trimline=own is not None)
    yield from _resized(review)
    yield from _raised(review, own) if own is not None else ()


def _is_from_socks(flag: Flag, edits: Edits) -> bool:
    """Socks come out of the whole wall alike, so the original's reliefs are still there."""
    if flag.code not in ABOUT_DEPTH or flag.value is None or not flag.expected:
        return False
    room_mm = thickness_mm(edits.sock_ply) + max(edits.all_round_mm, 0)
    return flag.expected[0] <= flag.value + room_mm <= flag.expected[1]


def _source_flags(limb: Limb, *, has_trimline: bool) -> Iterator[Flag]:
    if not (limb.scanned_socket or any(flag.code == "already_rectified" for flag in limb.flags)):
        message = (
            "The scan looks like a bare limb, and not like a socket or a mould. Used as it is, it gives a "
            "socket with no relief over bone and no room at the end."
        )
        advice = "Design it from a template. If it is a mould with only gentle shaping, accept this alert."
        yield Flag("not_rectified", "alert", "scan", message, advice, _SEEN)
    elif not (limb.scanned_socket and limb.scanned_socket.base):
        lacks = "no flat face for an adapter" if has_trimline else "no trimline and no alignment"
        usual = "the alignment is the usual one" if has_trimline else "both are the usual ones"
        message = f"The scan shows {lacks}, so the shape is copied but {usual}."
        advice = "Compare the copy with the socket that the patient wears, and set what differs."
        yield Flag("partly_copied", "warning", "socket", message, advice, _SEEN)


def _resized(review: Review) -> Iterator[Flag]:
    percent = review.sizing["volume"]
    message = f"The copy holds {abs(percent):.0f} % {'more' if percent > 0 else 'less'} than the original."
    advice = "A limb that has changed so much has changed its shape too. Scan the limb itself."
    yield from over_limit(abs(percent), RESIZED_PERCENT, "copy_resized", "warning", "volume", message, advice)


def _raised(review: Review, own: Array) -> Iterator[Flag]:
    raised = heights_of(review.layout, review.trim) - heights_of(review.layout, own)
    where = direction(spoke_angles(len(own))[raised.argmax()])
    message = f"The brim is {raised.max():.0f} mm above the original's {where}, where its wall is a guess."
    advice = "Check that part against the patient, or scan the limb itself."
    yield from over_limit(
        float(raised.max()), RAISED_MM, "brim_raised", "warning", "trimline", message, advice
    )
