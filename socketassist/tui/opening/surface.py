"""A raw scan in its own colours, on which points are placed."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree
from textual.binding import Binding
from textual.message import Message

import socketassist as sa
from socketassist.geometry.arrays import Array, norm
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import sum_by
from socketassist.output.pictures import colours
from socketassist.output.pictures.shading import Camera, shade
from socketassist.tui.widgets.canvas import MARKER, Labels, Turning
from socketassist.workbench.scan_mesh import drawn_scan

# Each of these is a share of the scan's size.
PLAIN_CELL = 1 / 75  # of the mesh that shows its shape
STEP = 1 / 150  # for one press of an arrow: about 2 mm
ANY_SIZE = (100, 100)  # of a camera that only gives a direction
SLANT = 2.5  # a level view reaches a deep landmark through up to this many times its depth
HIDDEN_BEHIND = 0.08  # a point with more than this of the scan in front of it is on the far side
NEIGHBOURHOOD = 0.3  # the part of the scan around a point that tells which way it faces
ZOOMS = (1.0, 1.8, 3.2)
COLOUR_CELL_PIXELS = 2  # a coloured mesh is as fine as a block, so that a pen's line shows
FINE_FROM_PIXELS = 400  # only a real image is this wide
LONG_STEP, FROM_BELOW_DEG = 5, -60.0


class Surface(Turning):
    """The scan upright. Points are in its own coordinates, and the one called `chosen` can be moved."""

    BINDINGS = [
        Binding(
            f"{shift}{key}", f"nudge({x * far}, {y * far})", "Move", show=x * far == -1, key_display="←↑↓→"
        )
        for key, x, y in (("left", -1, 0), ("right", 1, 0), ("up", 0, -1), ("down", 0, 1))
        for shift, far in (("", 1), ("shift+", LONG_STEP))
    ]
    tilt_deg, zoom, chosen = 0.0, 0, ""

    @dataclass
    class Placed(Message):
        """The user has put the chosen point here."""

        at: Array

    def __init__(self, scan: sa.Scan, frame: Frame) -> None:
        super().__init__("Scan", "surface")
        self.frame, (self.mesh, self.scan_colours) = frame, drawn_scan(scan)
        self.extent = float(np.ptp(frame.to_local(self.mesh.vertices), axis=0).max())
        self.plain = self.mesh.clustered(PLAIN_CELL * self.extent)
        self.points: dict[str, Array] = {}  # by label
        self._thinned: dict[int, tuple[sa.Mesh, Array]] = {}

    def camera(self, size: tuple[int, int]) -> Camera:
        upright, at = self.frame.to_local(self.plain.vertices), self.points.get(self.chosen)
        whole = Camera.around(upright, self.angle_deg, size, mirrored=False, tilt_deg=self.tilt_deg)
        centre = at if self.zoom and at is not None else self.frame.to_world(whole.centre)
        return Camera(centre, whole.axes @ self.frame.axes, whole.pixels_per_mm * ZOOMS[self.zoom], size)

    def _drawn_mesh(self, camera: Camera) -> tuple[sa.Mesh, Array]:
        """The lightest mesh that has all that this camera can show, and its colours."""
        fine = camera.size[0] > FINE_FROM_PIXELS
        if self.scan_colours is None:
            return self.mesh if fine else self.plain, colours.SKIN
        if fine:
            return self.mesh, self.scan_colours / 255
        half_octaves = round(2 * np.log2(COLOUR_CELL_PIXELS / camera.pixels_per_mm))  # so a tilt makes few
        if half_octaves not in self._thinned:
            mesh = self.mesh.clustered(2 ** (half_octaves / 2))
            nearest = cKDTree(mesh.vertices).query(self.mesh.vertices)[1]
            counts = np.bincount(nearest, minlength=len(mesh.vertices))[:, None]
            own = self.scan_colours[cKDTree(self.mesh.vertices).query(mesh.vertices)[1]]
            mean = sum_by(nearest, self.scan_colours, len(mesh.vertices)) / np.maximum(counts, 1)
            self._thinned[half_octaves] = mesh, np.where(counts, mean, own) / 255
        return self._thinned[half_octaves]

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        camera = self.camera(size)
        labels = {
            MARKER * (label == self.chosen) + label: place
            for label, at in self.points.items()
            if (np.abs((place := camera.project(at)[:2] / size) - 0.5) <= 0.5).all()
            and self._in_view(at, camera)
        }
        return shade(*self._drawn_mesh(camera), camera, two_sided=True), labels

    def _in_view(self, at: Array, camera: Camera) -> bool:
        """A landmark that lies under the skin shows through about as much as covers it."""
        depth = norm(self.plain.vertices - at).min()
        return self._skin_before(at, camera) < max(HIDDEN_BEHIND * self.extent, SLANT * depth)

    def _skin_before(self, at: Array, camera: Camera) -> float:
        return float(self.plain.crossings(at, camera.axes[2]).max(initial=0))

    def _place(self, through: Array, camera: Camera) -> None:
        if (at := self.hit(self.mesh, through, camera)) is not None:
            self.points[self.chosen] = at  # at once, for a key that is held down
            self.post_message(self.Placed(at))

    def picked(self, place: Array) -> None:
        camera = self.camera(self.block_size)
        self._place(self.under(place, camera), camera)

    def action_nudge(self, x: float, y: float) -> None:
        camera, at = self.camera(self.block_size), self.points.get(self.chosen)
        if at is None:
            self._place(camera.centre, camera)
        elif self._in_view(at, camera):
            self._place(at + STEP * self.extent * np.array([x, y]) @ camera.axes[:2], camera)
        else:
            self.face(at)

    def face(self, at: Array) -> None:
        """Turn a point to the viewer."""
        points, local = self.frame.to_local(self.plain.vertices), self.frame.to_local(at)
        apart = norm(points - local)
        x, y, z = local - points[apart <= max(NEIGHBOURHOOD * self.extent, apart.min())].mean(0)
        self.angle_deg = float(np.degrees(np.arctan2(-x, -y)))
        self.tilt_deg = FROM_BELOW_DEG if -z > 2 * np.hypot(x, y) else 0.0
        if not self._in_view(at, self.camera(ANY_SIZE)):
            self.tilt_deg, covers = 0.0, {}
            for self.angle_deg in range(0, 360, 15):
                covers[self.angle_deg] = self._skin_before(at, self.camera(ANY_SIZE))
            self.angle_deg = min(covers, key=covers.__getitem__)
        self.redraw()
