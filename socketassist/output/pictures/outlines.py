"""The limb as a pale outline, on which a pen shows."""

import numpy as np
from scipy import ndimage

from socketassist.geometry import grid
from socketassist.geometry.arrays import Array
from socketassist.geometry.sections import curve_at, ring_at
from socketassist.output.pictures import colours
from socketassist.output.pictures.shading import Camera, on_white, shade
from socketassist.output.pictures.surfaces import Picture, facing_landmarks
from socketassist.socket.measurement import Review

RING_STEP_MM = 50
ABOVE_BRIM_RINGS = 10
SHADING = 0.22  # the opacity of the skin's shading: enough to show the form


def limb_outline(review: Review, angle_deg: float, size: tuple[int, int]) -> Picture:
    """With the trimline as its line, the landmarks as its marks, and a ring every `RING_STEP_MM`."""
    limb, layout = review.limb, review.layout
    points = layout.skin.points[: int(review.trim.max()) + ABOVE_BRIM_RINGS]
    skin, normals = grid.grid_mesh(points, open_top=True), grid.normals(layout.skin.points)
    camera = Camera.around(skin.vertices, angle_deg, size, mirrored=limb.side == "left")
    shaded = shade(skin, np.ones(3), camera)
    pixels, covered = on_white((shaded, SHADING)), shaded[..., 3] > 0

    def seen(rings: Array) -> Array:
        """A curve around the limb, in pixels; NaN where it runs behind."""
        at, facing = (curve_at(field, rings) for field in (layout.skin.points, normals))
        loop = np.where(facing @ camera.axes[2][:, None] > 0, camera.project(at)[:, :2], np.nan)
        return np.vstack([loop, loop[:1]])

    for below in np.arange(0, layout.length_mm - RING_STEP_MM / 2, RING_STEP_MM):
        ring = seen(ring_at(layout.skin.heights, layout.datum_z - below))
        dots = np.linspace(ring[:-1], ring[1:], 12).reshape(-1, 2)
        column, row = dots[np.isfinite(dots[:, 0])].astype(int).T
        pixels[row, column] = 170
    pixels[covered & ~ndimage.binary_erosion(covered, iterations=2)] = 255 * colours.INK
    return Picture(pixels, facing_landmarks(limb, skin, camera), seen(review.trim) / size)
