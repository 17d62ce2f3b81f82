"""The pictures of a library's analysis. All show a right limb."""

from collections.abc import Iterator

import numpy as np
from reportlab.platypus import Flowable

from socketassist.clinic import shared_grid
from socketassist.clinic.analysis.analyse import Analysis
from socketassist.clinic.analysis.discovery import Discovery
from socketassist.clinic.analysis.modes import PcaSummary
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array
from socketassist.output.pdf import figures
from socketassist.output.pdf.document import WIDTH
from socketassist.output.pictures import colours
from socketassist.output.pictures import surfaces as pictures
from socketassist.output.pictures.shading import Camera, on_white, shade
from socketassist.output.pictures.surfaces import Picture

MODE_PIXELS, VIEW_PIXELS, CUP_RINGS = (120, 170), (260, 330), 48
MODE_ANGLES = (0, 90)
MAP_CAPTIONS = ["Posterior", "Lateral", "Anterior", "Medial", "Posterior"]
MAP_HEIGHT, CLUSTER_COVER = 190, 0.35


def painted(analysis: Analysis, depth: Array) -> Iterator[Flowable]:
    """A depth field painted on the library's mean socket, from four sides."""
    body = pictures.painted_cup(
        shared_grid.socket_points(analysis.skin, analysis.depth), depth, analysis.trim, 2 * CUP_RINGS
    )
    views = {
        name: pictures.painted_view(body, angle, VIEW_PIXELS, "right")
        for name, angle in pictures.VIEWS.items()
    }
    yield from (figures.views(views, {}, WIDTH), figures.colour_scale(WIDTH))


def modes(model: PcaSummary, trim: Array) -> Iterator[Flowable]:
    """Each mode's two ends side by side, at one scale: a row from the front, and a row from the side."""
    bodies = [
        pictures.painted_cup(shared_grid.whole(skin), depth, trim, CUP_RINGS) for skin, depth in model.ends
    ]
    if not bodies:
        return
    everything = np.vstack([mesh.vertices for mesh, _ in bodies])
    for angle in MODE_ANGLES:
        camera = Camera.around(everything, angle, MODE_PIXELS, mirrored=False, tilt_deg=8)
        views = {
            f"{index // 2 + 1} {('low', 'high')[index % 2]}": Picture(on_white((shade(*body, camera), 1)), {})
            for index, body in enumerate(bodies)
        }
        yield figures.views(views, {}, WIDTH * len(views) / 10)


def clusters(analysis: Analysis, found: Discovery) -> Iterator[Flowable]:
    """Each cluster where it usually lies, at its median depth: unwrapped, and back on the mean limb."""
    depth, cover, marks = np.zeros(analysis.depth.shape), np.zeros(analysis.depth.shape), {}
    for number, cluster in enumerate(found.clusters, 1):
        own = (cluster.cover > CLUSTER_COVER * cluster.cover.max()) * cluster.cover * len(cluster.depths)
        depth = np.where(own > cover, np.median(list(cluster.depths.values())), depth)
        cover = np.maximum(own, cover)
        ring, spoke = np.unravel_index(grid.blur(cluster.cover, 1, 1).argmax(), depth.shape)
        marks[str(number)] = np.array(
            [(0.5 - spoke / shared_grid.SPOKES) % 1, 1 - ring / (shared_grid.RINGS - 1)]
        )
    rows = np.linspace(shared_grid.RINGS - 1, 0, 200)[:, None]
    spokes = np.linspace(0.5, -0.5, 400) * shared_grid.SPOKES
    trim = np.interp(spokes, np.arange(shared_grid.SPOKES), analysis.trim, period=shared_grid.SPOKES)
    paint = colours.depth_colours(grid.look_up(depth, rows, spokes[None]))
    paint[rows > trim] = 0.88
    line = np.column_stack([np.linspace(0, 1, len(trim)), 1 - trim / (shared_grid.RINGS - 1)])
    picture = Picture((255 * paint).astype(np.uint8), marks, line)
    yield figures.unwrapped(picture, {name: name for name in marks}, MAP_CAPTIONS, WIDTH, MAP_HEIGHT)
    yield from painted(analysis, depth)
