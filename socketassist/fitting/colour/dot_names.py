"""Naming dots by where they lie.

Every way of giving the dots to the landmarks is weighed by its likelihood. The fitted landmarks share an
error in height and in facing, so several dots name each other even where the shape alone was misread. A dot
may also be on no landmark at all.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, Severity
from socketassist.core.level import spoken
from socketassist.fitting.landmarks import where_drawn
from socketassist.fitting.skin import SkinSearch
from socketassist.geometry.arrays import Array, Value, norm, wrap

SURE_NAME = Figure(0.95, "assumed", "a dot whose name is less sure than this may move the wrong landmark")
MAX_DOTS = 9  # more are a scanner's tracking markers, or a pattern
STRAY_PER_MM2 = 0.3 / 60_000  # assumed: one limb in three has a dot somewhere else, as on a sore spot
DOTTED_ODDS = (2.0, 0.7)  # assumed: of a dot on one of the landmarks that the fit asks for, and on any other
OWN_SD_MM = 4.0  # of a landmark near the joint about the others, on each axis
ACROSS_SHARE = 0.6  # of a distal landmark's `sd_mm`, which is mostly in height
# The fit is mostly as good as it says, sometimes twice as far out, and rarely wrong altogether.
SLACKS, SLACK_SHARES = (1.0, 2.0), (0.85, 0.15)
MISREAD_SHARE, MISREAD_SD_MM = 0.01, (35.0, 140.0)  # along the limb, and round it
REACH_MM = (100.0, 60.0)  # how far in height a dot may be from a landmark near the joint, and from another


@dataclass(frozen=True, eq=False)
class NamedDots(Value):
    """The dots that were found, over the scan in millimetres."""

    named: Mapping[str, Array]
    belief: Mapping[str, float]  # in each name
    unnamed: Array  # (n, 3)

    def flags(self, used: bool = True) -> Iterator[Flag]:
        """Each doubt about the dots. `used` is false where no skeleton could meet them."""
        names = ", ".join(map(spoken, self.named))
        doubtful = [name for name, belief in self.belief.items() if belief < SURE_NAME.value]
        strays = len(self.unnamed)
        left = f"{strays} coloured dot{'s are' if strays > 1 else ' is'} at no landmark, and went unused."
        if not used:
            yield _flag("alert", "scan", f"The dots seem to be on the {names}, but no skeleton fits them.")
            return
        for name in doubtful:
            message = f"A dot was taken for the {spoken(name)}, but it may be meant for something else."
            yield _flag("alert", name, message, self.belief[name])
        if strays:
            yield _flag("warning", "scan", f"{left} Dots mark the {names}." if names else left)


def _flag(severity: Severity, subject: str, message: str, value: float | None = None) -> Flag:
    advice = "Look at the landmarks on the coloured scan, and mark any that is in the wrong place."
    return Flag("dots", severity, subject, message, advice, SURE_NAME.citation, value)


def name_dots(skin: SkinSearch, dots: Array) -> NamedDots:
    """Name (n, 3) dots, in the limb's frame. One on a landmark that the user has marked is passed over."""
    placed = skin.frame.to_world(dots)
    if not 0 < len(dots) <= MAX_DOTS:
        return NamedDots({}, {}, placed)
    specs = skin.level.landmarks
    up, around = _offsets(skin, dots)
    options = [
        np.append(np.flatnonzero(np.abs(up[index]) < REACH_MM[not spec.near_joint]), -1)
        for index, spec in enumerate(specs)
    ]
    ways = np.empty((1, 0), int)  # (ways, landmarks): each landmark's dot, or -1
    for option in options:
        ways = np.column_stack([np.repeat(ways, len(option), 0), np.tile(option, len(ways))])
        ways = ways[(ways[:, -1] < 0) | (ways[:, :-1] != ways[:, -1:]).all(1)]
    landmark = np.arange(len(specs))
    beliefs = softmax(_log_odds(skin, ways >= 0, up[landmark, ways], around[landmark, ways]))
    best = ways[beliefs.argmax()]
    chosen = [i for i in landmark if best[i] >= 0 and specs[i].name not in skin.marks]
    return NamedDots(
        {specs[i].name: placed[best[i]] for i in chosen},
        {specs[i].name: float(beliefs[ways[:, i] == best[i]].sum()) for i in chosen},
        np.delete(placed, best[best >= 0], axis=0),
    )


def _offsets(skin: SkinSearch, dots: Array) -> tuple[Array, Array]:
    """(landmarks, dots) twice: how far each dot is above each landmark in mm, and round from it in radians.

    From the tip, where there is no way round, the first is the whole distance.
    """
    names = [spec.name for spec in skin.level.landmarks]
    expected = [
        where_drawn(spec, skin.charted.chart, skin.frame.to_local(skin.landmarks[spec.name].position))
        for spec in skin.level.landmarks
    ]
    points = np.vstack([expected, dots])
    angles, heights = skin.charted.chart.spine.coordinates(points)[1], points[:, 2]
    up = heights[len(names) :] - heights[: len(names), None]
    around = wrap(angles[len(names) :] - angles[: len(names), None])
    tip = names.index(skin.level.tip)
    up[tip], around[tip] = norm(dots - points[tip]), 0
    return up, around


def _log_odds(skin: SkinSearch, dotted: Array, up: Array, around: Array) -> Array:
    """(ways,): against every dot being a stray. The arguments are (ways, landmarks)."""
    specs, radius = skin.level.landmarks, float(np.median(skin.charted.chart.radii))
    near = np.array([spec.near_joint for spec in specs])
    tip = np.array([spec.outwards is None for spec in specs])
    sd = np.array([skin.landmarks[spec.name].sd_mm for spec in specs])
    sd = np.where(tip, np.maximum(sd, 2 * OWN_SD_MM), np.maximum(sd, OWN_SD_MM))
    own_up = np.where(near, OWN_SD_MM, sd)
    own_around = np.where(near, OWN_SD_MM, np.where(tip, 1, ACROSS_SHARE) * sd)
    own_around = np.hypot(own_around, [spec.depth_mm for spec in specs])  # a deep one is felt for its level
    # Angles are taken about their own mean, so that a turn of any size doesn't wrap between two of them.
    turn = np.angle((np.exp(1j * around) * dotted * ~tip).sum(1, keepdims=True))
    arcs = radius * (turn + wrap(around - turn)) * ~tip
    fit = skin.located.quality(0.0)
    shared = np.array([fit.height_sd_mm, radius * np.radians(fit.rotation_sd_deg)])
    misread = max(MISREAD_SHARE, 1 - fit.confidence)
    errors = [
        (share * (1 - misread), slack * shared, slack)
        for slack, share in zip(SLACKS, SLACK_SHARES, strict=True)
    ]
    likelihoods = [
        np.log(share + 1e-9)
        + _log_density(up, dotted, own_up * slack**0.5, sd_up * near)
        + _log_density(arcs, dotted, own_around * slack**0.5, sd_around * ~tip)
        for share, (sd_up, sd_around), slack in [*errors, (misread, np.array(MISREAD_SD_MM), SLACKS[-1])]
    ]
    odds = np.array([DOTTED_ODDS[spec.name not in skin.level.settling] for spec in specs])
    return logsumexp(likelihoods, axis=0) + dotted @ np.log(odds / STRAY_PER_MM2)


def _log_density(gaps: Array, used: Array, own: Array, shared: Array) -> Array:
    """Of each row's used gaps, which are Gaussian with an `own` error each and one `shared` error.

    The covariance is diagonal plus rank one, which the Sherman-Morrison formula inverts.
    """
    gaps, shared = used * gaps / own, used * shared / own
    spread = 1 + (shared**2).sum(1)
    squares = (gaps**2).sum(1) - (gaps * shared).sum(1) ** 2 / spread
    return -0.5 * (squares + np.log(spread) + used @ np.log(2 * np.pi * own**2))
