"""Ink as marks: the shapes that are drawn on the skin are named, and the fit is moved to meet them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np

from socketassist.core.errors import FitError, InputError
from socketassist.core.evidence import Figure
from socketassist.core.flags import Flag
from socketassist.core.level import spoken
from socketassist.core.limb import Landmark
from socketassist.fitting.charting import SPOKES, Charted
from socketassist.fitting.colour.shape_names import Named, drawings_of, is_on, read_shapes, suits
from socketassist.fitting.colour.shapes import Shape
from socketassist.fitting.colour.strokes import Strokes
from socketassist.fitting.colour_flags import unclear_ink
from socketassist.fitting.landmarks import where_drawn
from socketassist.fitting.marks import check_fit
from socketassist.fitting.pose.images import Pose
from socketassist.fitting.pose.located import Located
from socketassist.fitting.pose.refinement import Refined, with_marks
from socketassist.fitting.pose.scene import LimbSurface
from socketassist.fitting.skin import SkinSearch
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, norm
from socketassist.geometry.chart import Chart
from socketassist.geometry.spine import Spine

SURE_READING = Figure(0.85, "assumed", "ink that is read less surely than this may move the wrong landmark")
NEAR_MM = Figure(32.0, "assumed", "a ring, a cross or a bar this near a landmark is probably meant for it")
AGREEING_MM = Figure(18.0, "assumed", "three times the error of a landmark that is found from an outline")
CLEAR = 0.5  # of a shape that is worth an alert, or from whose edge a landmark is worked out
SMALL_MOVE_MM, SURE_SHAPE = 28.0, 0.8  # beyond these the joint is searched for again, with the ink as marks


@dataclass(frozen=True, eq=False)
class InkedSkin(SkinSearch):
    """A search among whose marks are some from ink."""

    ink_sd_mm: Mapping[str, float] = field(default_factory=dict)
    without_ink: SkinSearch | None = None  # where this is given, it is moved and the search isn't repeated

    def with_marks(self, marks: Mapping[str, Array]) -> "InkedSkin":
        kept = {name: sd for name, sd in self.ink_sd_mm.items() if name in marks}
        return replace(self, marks=marks, ink_sd_mm=kept, without_ink=None)

    def surface(self, faces: Array, mm_per_unit: float) -> LimbSurface:
        if self.without_ink is None:
            return super().surface(faces, mm_per_unit)
        marks = {name: at @ self.matrix(mm_per_unit) for name, at in self.marks.items()}
        return replace(self.without_ink.surface(faces, mm_per_unit), marks=marks)

    @cached_property
    def located(self) -> Located:
        if self.without_ink is None:
            return super().located
        before = self.without_ink.located
        start, marks = before.estimate, self.surface(before.estimate.faces, before.mm_per_unit).marks
        found = Refined(Pose(start.frame, start.scale), start.covariance, start.landmarks, start.landmark_sd)
        joint = with_marks(found, marks)
        check_fit(marks, joint, before.tip, self.level)
        moved = replace(start, frame=joint.pose.frame, covariance=joint.covariance)
        return Located.of(self, replace(moved, landmarks=joint.landmarks, landmark_sd=joint.landmark_sd))

    @cached_property
    def charted(self) -> Charted:
        """The same skin on the same rays, which are numbered from the new front."""
        if self.without_ink is None:
            return super().charted
        before, old, new = self.without_ink.charted, self.without_ink.frame, self.frame
        spine, turn = before.chart.spine, old.axes @ new.axes.T
        fronts = np.cos(self._front) * spine.fronts + np.sin(self._front) * spine.sides
        spine = Spine(new.to_local(old.to_world(spine.centres)), spine.axes @ turn, fronts @ turn, spine.cap)
        chart = Chart(spine, self.renumbered(before.chart.radii), self.renumbered(before.chart.edge[None])[0])
        nodes = before.filled, before.expected, before.first_hits, before.last_hits
        filled, expected, first, last = map(self.renumbered, nodes)
        return replace(
            before, chart=chart, filled=filled, expected=expected, first_hits=first, last_hits=last
        )

    def renumbered(self, nodes: Array) -> Array:
        """A (rings, spokes, ...) field on the chart that was made without ink, on this one."""
        return np.roll(nodes, -round(self._front / (2 * np.pi) * SPOKES), axis=1)

    @cached_property
    def _front(self) -> float:
        """The angle of the spoke that is nearest to the front, on the chart that was made without ink."""
        before = self.without_ink or self
        rays = before.charted.chart.spine.rays(SPOKES)[1][before.charted.chart.spine.cap]
        return float(grid.spoke_angles(SPOKES)[(rays @ before.frame.axes @ self.frame.anterior).argmax()])

    @cached_property
    def landmarks(self) -> Mapping[str, Landmark]:
        placed = super().landmarks
        inked = {name: Landmark(placed[name].position, sd, "ink") for name, sd in self.ink_sd_mm.items()}
        return {**placed, **inked}


@dataclass(frozen=True, eq=False)
class Reading:
    """What is drawn on one search's chart. Its places are in that search's frame."""

    skin: SkinSearch
    fitted: Mapping[str, Array]  # where the limb's shape would have each landmark drawn
    shapes: Sequence[Shape]
    named: Sequence[Named]

    @classmethod
    def of(cls, skin: SkinSearch, colours: Array) -> "Reading":
        chart, level = skin.charted.chart, skin.level
        specs = {spec.name: spec for spec in level.landmarks}
        fitted = {
            name: replace(at, position=where_drawn(specs[name], chart, skin.frame.to_local(at.position)))
            for name, at in skin.landmarks.items()
        }
        found = read_shapes(Strokes.of(chart, colours), level, fitted, skin.located.pose.scale)
        return cls(skin, {name: at.position for name, at in fitted.items()}, *found)


def with_ink(skin: SkinSearch, colours: Array, unmarked: Reading | None) -> tuple[SkinSearch, list[Flag]]:
    """The skin with what is drawn on it among its marks, and each doubt. Marks and dots overrule ink.

    A mark moves the chart, on which faint ink can then be missed. So what was read `unmarked` is kept.
    """
    chart, reading = skin.charted.chart, Reading.of(skin, colours)
    shapes, named = reading.shapes, reading.named
    on = {one.drawing.landmark: one for one in named if is_on(one.drawing)}
    places = {name: one.shape.middle for name, one in on.items() if name not in skin.marks}
    used, flags = {name: on[name] for name in places}, list[Flag]()
    for one, at, still_fits in _missed(reading, unmarked) if unmarked else ():
        if still_fits:
            places[one.drawing.landmark], used[one.drawing.landmark] = at, one
        else:
            flags.append(_given_up(one.drawing.landmark))
    known = {**reading.fitted, **places}
    for one in named:
        if (
            one.drawing.locate
            and one.shape.clarity > CLEAR
            and (name := one.drawing.landmark) not in skin.marks
        ):
            ring, angle, _ = chart.spine.coordinates(one.drawing.locate(one.shape.edge, known)[None])
            at = grid.look_up(chart.points, ring, chart.spoke_of(angle))[0]
            flags += _disagreeing(one, float(norm(at - places.setdefault(name, at))))
            used.setdefault(name, one)
    unnamed = [shape for shape in shapes if all(shape is not one.shape for one in named)]
    flags += [*_doubtful(used), *_unused(skin, unnamed, {n: known[n] for n in known if n not in used})]
    if not places:
        return skin, flags
    try:
        inked = _moved(skin, places, {name: one.drawing.sd_mm for name, one in used.items()})
        _ = inked.landmarks
    except (InputError, FitError):
        message = f"The ink seems to be on the {', '.join(map(spoken, places))}, but no skeleton fits it."
        return skin, [_alert("scan", message, SURE_READING)]
    return inked, flags


def _moved(skin: SkinSearch, places: Mapping[str, Array], sd_mm: Mapping[str, float]) -> InkedSkin:
    located, over_scan = skin.located, {name: skin.frame.to_world(at) for name, at in places.items()}
    marked = skin.with_marks(
        {**{name: at / located.mm_per_unit for name, at in over_scan.items()}, **skin.marks}
    )
    near_joint = over_scan.keys() & located.estimate.landmarks.keys()
    small = all(norm(over_scan[name] - skin.landmarks[name].position) < SMALL_MOVE_MM for name in near_joint)
    deep = any(spec.depth_mm for spec in skin.level.landmarks)  # only a locator puts marks under the skin
    start = skin if small and not deep and located.estimate.confidence > SURE_SHAPE else None
    given = {part.name: getattr(marked, part.name) for part in fields(marked)}
    return InkedSkin(**given, ink_sd_mm=sd_mm, without_ink=start)


def _missed(reading: Reading, unmarked: Reading) -> Iterator[tuple[Named, Array, bool]]:
    """Ink that was on a landmark only before marking: its place now, and whether the marks leave it there."""
    skin = reading.skin

    def here(at: Array) -> Array:
        return skin.frame.to_local(unmarked.skin.frame.to_world(at))

    taken = {one.drawing.landmark: one.shape.middle for one in reading.named if is_on(one.drawing)}
    taken |= {name: reading.fitted[name] for name in skin.marks}
    for one in unmarked.named:
        if is_on(one.drawing) and (name := one.drawing.landmark) not in taken:
            at, moved_mm = here(one.shape.middle), norm(here(unmarked.fitted[name]) - reading.fitted[name])
            is_free = all(norm(at - other) > AGREEING_MM.value for other in taken.values())
            yield one, at, bool(is_free and moved_mm < AGREEING_MM.value)


def _given_up(name: str) -> Flag:
    message = f"The ink that was taken for the {spoken(name)} is no longer used, as it doesn't fit the marks."
    return replace(_alert(name, message, AGREEING_MM), severity="warning")


def _doubtful(used: Mapping[str, Named]) -> Iterator[Flag]:
    for name, one in sorted(used.items(), key=lambda item: item[1].belief):
        if one.belief < SURE_READING.value:
            yield _alert(name, unclear_ink([name]), SURE_READING, one.belief)


def _disagreeing(beside: Named, apart_mm: float) -> Iterator[Flag]:
    if apart_mm > AGREEING_MM.value:
        name = beside.drawing.landmark
        message = (
            f"The ink on the {spoken(name)} is {apart_mm:.0f} mm from where the outline of the "
            f"{spoken(beside.drawing.name)} puts it. It was used."
        )
        yield _alert(name, message, AGREEING_MM, apart_mm)


def _unused(skin: SkinSearch, shapes: Sequence[Shape], fitted: Mapping[str, Array]) -> Iterator[Flag]:
    """A shape that could be meant for a landmark near the joint, but that the limb's shape puts elsewhere."""
    near_joint = fitted.keys() & skin.located.estimate.landmarks.keys() - skin.marks.keys()
    for drawing in drawings_of(skin.level):
        if is_on(drawing) and (name := drawing.landmark) in near_joint:
            alike = [shape for shape in shapes if suits(shape, drawing, skin.located.pose.scale) > CLEAR]
            apart = min((float(norm(shape.middle - fitted[name])) for shape in alike), default=np.inf)
            if apart < NEAR_MM.value:
                message = (
                    f"Something is drawn {apart:.0f} mm from where the limb's shape puts the {spoken(name)}."
                )
                yield _alert(name, f"{message} It wasn't used.", NEAR_MM, apart)


def _alert(subject: str, message: str, limit: Figure, value: float | None = None) -> Flag:
    advice = "Look at the landmarks on the coloured scan, and mark each that is named."
    return Flag("ink", "alert", subject, message, advice, limit.citation, value)
