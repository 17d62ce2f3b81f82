"""`compare_limbs`: how a limb has changed between two scans."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from socketassist.core.errors import InputError
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag, Severity, over_limit, ranked
from socketassist.core.limb import Limb
from socketassist.fitting.checks import check_limb, fit_flags
from socketassist.fitting.inner_surface import ChartedSurface, chart_surface
from socketassist.geometry import grid
from socketassist.geometry.alignment import COARSE_MM, FINE_MM, Aligned, align
from socketassist.geometry.arrays import Array, Value
from socketassist.geometry.chart import Chart
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.sections import cuts_across, ring_at, section, volume_below
from socketassist.review.local_change import LocalChange, local_change, local_flag
from socketassist.review.overlay import later_scan_target
from socketassist.review.posture import across_crease, bent, posture_flags
from socketassist.socket.layout import Layout
from socketassist.socket.peaks import LIGHT_SMOOTHING_MM
from socketassist.socket.socks import THICKNESS_MM, ply_for, thickness_mm
from socketassist.socket.styles import lay_out

_FERNIE = "Fernie and Holliday's limits, as the transradial paper quotes them"
GOOD_PERCENT, ACCEPTABLE_PERCENT = Figure(5, "published", _FERNIE), Figure(10, "published", _FERNIE)
REPEAT_ML = Figure(130, "assumed", "repeat scans of one limb differ by 70 to 130 ml on some scanners")
OTHER_LIMB_MM = Figure(1.4, "derived", "set on public and synthetic limbs compared with each other")
GIRTH_SHARES = (0.0, 0.25, 0.5, 0.75)  # of the length below the datum
POINTS, ABOVE_DATUM_MM = 4000, 70.0  # higher up, two scans differ by their flexion
SHOWN_ABOVE_MM = 42.0  # about as high as a brim
Grade = Literal["good", "acceptable", "new socket"]
VERDICTS: dict[Grade, tuple[Severity, str]] = {
    "good": ("info", "A socket that fitted should still be a good fit."),
    "acceptable": ("warning", "A socket that fitted should still be acceptable. Check its fit."),
    "new socket": ("alert", "Consider a new socket."),
}


@dataclass(frozen=True, eq=False)
class Comparison(Value):
    """How a limb has changed, from `compare_limbs`. Changes are later less earlier, below the datum.

    `grade` says whether a socket that fitted should still fit, and `mismatch_mm` is what shrinking or
    swelling doesn't explain.
    """

    layout: Layout  # of the earlier limb
    later: Limb  # on the earlier one's rays, with its anatomy, and still over its own scan
    shrinkage: Array  # (rings, spokes): how far the skin has moved inwards
    volume_change_ml: float
    volume_change_percent: float
    length_change_mm: float
    girths_mm: Mapping[str, tuple[float, float]]  # earlier and later, by per cent of the way down
    grade: Grade
    sock_ply: int  # that would take up the shrinkage
    mismatch_mm: float
    local: LocalChange | None = None  # at one place, with a pad for it if it is a loss
    flags: tuple[Flag, ...] = ()

    @property
    def earlier(self) -> Limb:
        """The limb of the first scan."""
        return self.layout.limb

    @property
    def trim(self) -> Array:
        """(spokes,): the ring up to which the two are shown."""
        chart = self.earlier.chart
        top = ring_at(chart.heights, self.layout.datum_z + SHOWN_ABOVE_MM * self.earlier.scale)
        return np.minimum(top, np.minimum(chart.edge, self.later.chart.edge).min())


def check_same_kind(earlier: Limb, later: Limb) -> None:
    """Refuse two limbs of different levels or sides."""
    if (earlier.level.name, earlier.side) != (later.level.name, later.side):
        raise InputError(
            f"a {earlier.side} {earlier.level.name} limb can't be compared with a {later.side} "
            f"{later.level.name} one."
        )


def compare_limbs(earlier: Limb, later: Limb) -> Comparison:
    """Align two scans of one limb on its bony regions, and measure both between the same planes."""
    check_same_kind(earlier, later)
    layout = lay_out(earlier, None, 0)
    is_estimated = earlier.from_measures or later.from_measures
    fit, z = _by_datums(earlier, later) if is_estimated else _by_bones(layout, later), layout.datum_z
    whole = grid.grid_mesh(later.chart.points, open_top=True)
    whole = Mesh(fit.frame.to_local(whole.vertices), whole.faces)
    chart = scanned = chart_surface(earlier.chart, whole).chart
    if fit.bend:
        chart = across_crease(
            earlier, chart_surface(earlier.chart, bent(earlier, whole, fit.bend)).chart, fit.bend
        )
    before, after = (
        earlier.chart.points,
        later.chart.points - fit.frame.origin if is_estimated else chart.points,
    )
    volume, length = volume_below(before, z), z - before[..., 2].min()
    change = volume_below(after, z) - volume
    shrinkage = chart.blur((earlier.chart.radii - chart.radii) * layout.ray_cosine, LIGHT_SMOOTHING_MM)
    percent, area = 100 * change / volume, grid.node_areas(before)[layout.base.heights < z].sum()
    local = None if is_estimated else local_change(layout, shrinkage)
    comparison = Comparison(
        layout,
        _with_earlier_skeleton(earlier, later, later.frame.then(fit.frame), scanned, -fit.bend),
        shrinkage,
        volume_change_ml=change / 1000,
        volume_change_percent=percent,
        length_change_mm=float(before[..., 2].min() - after[..., 2].min()),
        girths_mm={
            f"{100 * s:.0f}": (section(before, z - s * length).girth, section(after, z - s * length).girth)
            for s in GIRTH_SHARES
            if not is_estimated or all(cuts_across(each, z - s * length) for each in (before, after))
        },
        grade=_grade(abs(percent), local),
        sock_ply=ply_for(-change / area),
        mismatch_mm=fit.mismatch_mm,
        local=local,
    )
    doubts = [
        replace(flag, message=f"{when} scan: {flag.message}")
        for when, limb in (("Earlier", earlier), ("Later", later))
        for flag in limb.flags
        if flag.severity == "alert" or flag.subject == "scan"
    ]
    doubts += posture_flags(earlier, fit.bend, "later scan")
    return replace(comparison, flags=ranked([*_flags(comparison), *doubts]))


def _by_bones(layout: Layout, later: Limb) -> Aligned:
    earlier = layout.limb
    surface, z = later_scan_target(layout), layout.datum_z
    lower = later.chart.heights < z + ABOVE_DATUM_MM * later.scale
    points = ChartedSurface(later.chart, lower, closed_top=False).points(POINTS, margin_rings=2)
    starts = [Frame(np.array([0, 0, dz]), np.eye(3)) for dz in (0, -10, 10)]
    bend = np.radians(earlier.flexion_deg - later.flexion_deg) if surface.turning else 0.0
    rough = min(
        (align(points[:700], surface, at, (*COARSE_MM[3:], *FINE_MM[2:8]), bend=bend) for at in starts),
        key=lambda fit: fit.cost,
    )
    return align(points, surface, rough.frame, bend=rough.bend)


def _by_datums(earlier: Limb, later: Limb) -> Aligned:
    """A shape that is estimated from measures shows no bone, so each limb keeps its own axis and datum."""
    datum = earlier.level.datum
    higher_mm = later.local(datum)[2] - earlier.local(datum)[2]
    bend = float(np.radians(earlier.flexion_deg - later.flexion_deg)) if earlier.level.folds else 0.0
    return Aligned(Frame(np.array([0, 0, higher_mm]), np.eye(3)), 0.0, 0.0, bend)


def _grade(percent: float, local: LocalChange | None = None) -> Grade:
    if percent <= GOOD_PERCENT.value and not local:
        return "good"
    return "acceptable" if percent <= ACCEPTABLE_PERCENT.value else "new socket"


def _with_earlier_skeleton(earlier: Limb, later: Limb, frame: Frame, chart: Chart, flexed: float) -> Limb:
    """The later scan with the earlier one's skeleton, so that zones keep their places on it."""
    level = earlier.level

    def dropped(name: str) -> Array:
        if level.depth_mm(name):  # it keeps its place on the bone
            return frame.to_world(earlier.local(name))
        ring, angle, _ = chart.spine.coordinates(earlier.local(name)[None])
        return frame.to_world(grid.look_up(chart.points, ring, chart.spoke_of(angle))[0])

    marks = {
        name: later.landmarks[name]
        if later.landmarks[name].source == "marked"
        else replace(mark, position=dropped(name))
        for name, mark in earlier.landmarks.items()
    }
    bones = {
        name: Mesh(chart.moved_inside(bent(earlier, bone, flexed).vertices, 1.5), bone.faces)
        for name, bone in earlier.local_bones.items()
    }
    measures = level.measure(chart.points, float(frame.to_local(marks[level.datum].position)[2]))
    flexion = earlier.flexion_deg + float(np.degrees(flexed)) if level.folds else later.fit.flexion_deg
    fit = replace(earlier.fit, rms_mm=later.fit.rms_mm, flexion_deg=flexion)
    patient = earlier.patient.updated(later.patient)
    limb = replace(
        later,
        patient=patient,
        frame=frame,
        scale=earlier.scale,
        chart=chart,
        local_bones=bones,
        landmarks=marks,
        measures=measures,
        fit=fit,
    )
    return replace(limb, flags=ranked([*fit_flags(limb), *check_limb(limb)]))


def _flags(found: Comparison) -> Iterator[Flag]:
    percent = found.volume_change_percent
    severity, verdict = VERDICTS[_grade(abs(percent))]
    if local := found.grade != "new socket" and found.local:
        verdict = "The volume doesn't show the change at one place." if severity == "info" else verdict
        yield local_flag(local, found.layout)
    message = (
        f"The limb has {'shrunk' if percent < 0 else 'grown'} by {abs(percent):.1f} % "
        f"({abs(found.volume_change_ml):.0f} ml)."
    )
    if abs(percent) < 0.05:
        message = "The limb's volume hasn't changed."
    if abs(found.volume_change_ml) < REPEAT_ML.value:
        message += f" On some scanners, repeat scans differ by up to {REPEAT_ML.value:g} ml (assumed)."
    limit = ACCEPTABLE_PERCENT if found.grade == "new socket" else GOOD_PERCENT
    usual = (-limit.value, limit.value)
    yield Flag("volume_change", severity, "volume", message, verdict, limit.citation, percent, usual)
    if (ply := found.sock_ply) and not local:
        socks = f"{ply} ply of socks ({thickness_mm(ply):.1f} mm under load)"
        message, advice = f"About {socks} would take up the shrinkage.", "Try them on: socks differ."
        yield Flag("sock_ply", "info", "volume", message, advice, THICKNESS_MM[1].citation, ply)
    message = f"Beyond shrinking or swelling, the two shapes differ by {found.mismatch_mm:.1f} mm all over."
    advice = "Check that both scans are of one limb, in the same liner. The alignment is less sure."
    yield from over_limit(found.mismatch_mm, OTHER_LIMB_MM, "other_limb", "alert", "limb", message, advice)
