"""A scan that is of a socket or a mould, and not of a limb: telling that it is, and reading what it shows.

None of this depends on whether a copy was asked for, so that can be changed later without a new fit.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from socketassist.core.errors import FitError, InputError, LandmarksNeededError
from socketassist.core.flags import Flag, Severity
from socketassist.core.limb import Limb, ScannedSocket
from socketassist.fitting.charting import Charted, chart_skin, model_chart
from socketassist.fitting.cleaning import ScanPieces
from socketassist.fitting.colour.chart_colours import chart_colours
from socketassist.fitting.inner_surface import is_flat_rim
from socketassist.fitting.open_edge import has_brim
from socketassist.fitting.rectified import brim_flags
from socketassist.fitting.removal.removal import Removal, removal_flags
from socketassist.fitting.skin import SkinSearch
from socketassist.fitting.socket_base import find_base, flat_face
from socketassist.fitting.socket_wall import SocketWall, socket_wall
from socketassist.geometry.cavity import is_thin_walled, lining
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.sections import curve_at

ADAPTER_BOLTS = 4
BRIM_OFF_PLANE_MM = 4.0  # RMS, for an adult. A plaster cast is cut more evenly than a brim rises and falls


@dataclass(frozen=True, eq=False, kw_only=True)
class SocketSearch(SkinSearch):
    """The anatomy is found in the inner surface alone, and the chart is then taken from the whole socket."""

    whole: Mesh  # in the scan's own coordinates
    hollow: bool

    @cached_property
    def local_whole(self) -> Mesh:
        return Mesh(self.frame.to_local(self.whole.vertices * self.located.mm_per_unit), self.whole.faces)

    @cached_property
    def wall(self) -> SocketWall:
        guide = self.located.fitted.skin, self.level.population().model.cap
        as_skin = chart_skin(self.local_mesh, *guide)
        return socket_wall(self.local_whole, model_chart(*guide), as_skin, hollow=self.hollow)

    @cached_property
    def charted(self) -> Charted:
        return self.wall.charted

    @cached_property
    def socket(self) -> ScannedSocket:
        chart, base = self.charted.chart, None
        found, holes = find_base(self.local_whole, chart.points[0].mean(0)) if self.hollow else (None, ())
        if found:
            placed = self.frame.then(found)
            base = Frame.facing(placed.origin, placed.anterior, placed.proximal)
        holes = tuple((-x if self.side == "left" else x, y, diameter) for x, y, diameter in holes)
        trimline = self.frame.to_world(curve_at(chart.points, self.wall.trim))
        return ScannedSocket(trimline, base, holes, self.wall.thickness_mm)

    @property
    def is_finished(self) -> bool:
        """Whether it has a brim or a base, which a plaster cast lacks."""
        off_plane_mm = BRIM_OFF_PLANE_MM * self.located.pose.scale
        return not is_flat_rim(self.charted.chart.points, self.wall.trim, off_plane_mm) or bool(
            self.socket.base
        )


def shell_search(raw: SkinSearch) -> SkinSearch:
    """The search of a shell's inside, whose pedestal or forearm would pass for limb; or else `raw` itself."""
    whole = raw.pieces.mesh
    if not (is_thin_walled(whole) and (inside := lining(whole))):
        return raw
    pieces = ScanPieces(inside, np.zeros(len(inside.faces), int), raw.pieces.removed_faces)
    search = SocketSearch(**_arguments(replace(raw, pieces=pieces)), whole=whole, hollow=True)
    try:
        return search if search.is_finished else raw
    except FitError as error:
        if isinstance(error, LandmarksNeededError):
            raise
        return raw


def _arguments(skin: SkinSearch) -> dict[str, Any]:
    return {field.name: getattr(skin, field.name) for field in fields(SkinSearch)}


def read_as_socket(
    raw: SkinSearch,
    skin: SkinSearch,
    removals: Sequence[Removal],
    limb: Limb,
    limb_of: Callable[[SkinSearch], Limb],
) -> tuple[Limb, list[Flag]] | None:
    """The scan read again as a socket or a mould, and what that showed of it; None if it is neither.

    `skin` is what `removals` left of the `raw` scan, and `limb` is what `limb_of` made of that.
    """
    hollow, search = any(removal.kind == "outer_wall" for removal in removals), skin
    signs = {flag.code for flag in limb.level.check_limb(limb)}
    rectified = raw.scan.rectified or "already_rectified" in signs
    if not (rectified or hollow) and "no_joint" in signs and has_brim(skin.local_mesh):
        return limb, [*brim_flags(limb), *removal_flags(removals)]
    if hollow or (rectified and not (isinstance(skin, SocketSearch) or raw.scan.mould) and _is_open(skin)):
        whole = raw.pieces.mesh.keep(raw.located.estimate.faces)
        inside = SocketSearch(**_arguments(skin), whole=whole, hollow=hollow)
        vars(inside)["located"] = skin.located  # which is slow to find, and the same
        search, limb = (inside, limb_of(inside)) if inside.is_finished else (skin, limb)
    if not (rectified or isinstance(search, SocketSearch)):
        # A pedestal can mislead the fit, so that no shaping is seen. Its bolt holes still give it away.
        is_outside = bool(removals) and not hollow and _has_bolt_holes(raw)
        return (limb, [_one_side_flag(outside=True), *removal_flags(removals)]) if is_outside else None
    marked = _with_shown_landmarks(search, limb)
    if shown := marked.marks.keys() - search.marks.keys():
        limb = limb_of(marked)
        fitted = {name: replace(limb.landmarks[name], source="fitted") for name in shown}
        limb = replace(limb, landmarks={**limb.landmarks, **fitted})
    colours = chart_colours(raw.scan, marked.located.mm_per_unit, limb.frame, limb.chart)
    socket = marked.socket if isinstance(marked, SocketSearch) else None
    findings = _one_side(marked, removals) if isinstance(marked, SocketSearch) else removal_flags(removals)
    return replace(limb, colours=colours, scanned_socket=socket), list(findings)


def _one_side(search: SocketSearch, removals: Sequence[Removal]) -> Iterator[Flag]:
    """A lone surface is taken for the inside, unless it has a base or an adapter, as only an outside has."""
    if search.hollow:
        return
    adapter = any(removal.kind in ("cap", "support", "pin") for removal in removals)
    end = search.charted.chart.spine.centres[0]
    yield _one_side_flag(outside=adapter or bool(flat_face(search.local_whole, end)))


def _has_bolt_holes(raw: SkinSearch) -> bool:
    return len(find_base(raw.local_mesh, raw.local_mesh.vertices.mean(0))[1]) == ADAPTER_BOLTS


def _one_side_flag(*, outside: bool) -> Flag:
    message = (
        "The scan seems to show only the socket's outside. A copy of that is too large by the wall."
        if outside
        else "The scan shows only one side of the socket's wall, which is taken for its inside."
    )
    advice = "Scan the socket's inside, or a plaster cast that was poured into it."
    advice = advice if outside else f"If it is the outside, a copy will be too large. {advice}"
    severity: Severity = "alert" if outside else "info"
    return Flag("one_surface", severity, "scan", message, advice, "derived: what the scan shows")


def _is_open(skin: SkinSearch) -> bool:
    """Whether one can look down into it. A solid mould's top is no brim, however it was cut."""
    spine = skin.charted.chart.spine
    return not (skin.local_mesh.crossings(spine.centres[len(spine.centres) // 2], spine.axes[-1]) > 0).any()


def _with_shown_landmarks(skin: SkinSearch, limb: Limb) -> SkinSearch:
    """Searched again with the landmarks that the shaping shows, where the user hasn't marked them."""
    shown = limb.level.socket_landmarks(limb)
    marks = {name: limb.frame.to_world(at) / skin.located.mm_per_unit for name, at in shown.items()}
    if marks.keys() - skin.marks.keys():
        with suppress(FitError, InputError):  # a groove that no pose agrees with is something else
            marked = skin.with_marks({**marks, **skin.marks})
            _ = marked.landmarks
            return marked
    return skin
