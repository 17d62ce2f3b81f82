"""The pictures of a design: its socket, its limb with the bones, and its unwrapped map."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from socketassist.core.limb import Limb
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array, Value, norm, wrap
from socketassist.geometry.mesh import Mesh, join
from socketassist.output.pictures import colours
from socketassist.output.pictures.shading import Camera, on_white, shade
from socketassist.socket.measurement import Review

VIEWS = {"Anterior": 0, "Lateral": 90, "Posterior": 180, "Medial": -90}
SOCKET_RINGS = 100


@dataclass(frozen=True, eq=False)
class Picture(Value):
    """An image with places on it, each as fractions of the width and of the height from the top left."""

    pixels: Array
    marks: Mapping[str, Array]
    line: Array | None = None
    nodes: tuple[Array, Array] | None = None  # of a map: the ring of each row, and the spoke of each column


def trimmed_socket(review: Review, rings: int = SOCKET_RINGS, stride: int = 1) -> tuple[Mesh, Array]:
    """The socket's inner surface cut at the trimline, and its vertices' colours by depth."""
    return painted_cup(review.socket.points, review.made_depth, review.trim, rings, stride)


def painted_cup(
    points: Array,
    field: Array,
    trim: Array,
    rings: int,
    stride: int = 1,
    palette: Callable[[Array], Array] = colours.depth_colours,
) -> tuple[Mesh, Array]:
    """A grid cut at `trim` and resampled to this many rings, and its vertices' colours by a field on it."""
    ring = np.append(np.linspace(0, 0.993, rings - 2), [0.995, 1])[:, None] * trim[::stride]
    spoke = np.arange(0, len(trim), stride, dtype=float)[None]
    paint = palette(grid.look_up(field, ring, spoke))
    paint[-2:] = colours.INK
    return grid.grid_mesh(grid.look_up(points, ring, spoke), open_top=True), np.vstack(
        [paint.reshape(-1, 3), paint[0, 0]]
    )


def painted_view(body: tuple[Mesh, Array], angle_deg: float, size: tuple[int, int], side: str) -> Picture:
    camera = Camera.around(body[0].vertices, angle_deg, size, mirrored=side == "left", tilt_deg=8)
    return Picture(on_white((shade(*body, camera), 1)), {})


def socket_view(review: Review, angle_deg: float, size: tuple[int, int]) -> Picture:
    return painted_view(trimmed_socket(review), angle_deg, size, review.limb.side)


def limb_view(limb: Limb, angle_deg: float, size: tuple[int, int]) -> Picture:
    """The limb with the landmarks that face the viewer: in the scan's colours, or with its bones showing."""
    stride, paint = 2, colours.SKIN
    if limb.colours is not None:  # a pen's line is about one node wide
        stride, paint = 1, np.vstack([limb.colours.reshape(-1, 3), limb.colours[[0, -1], 0]]) / 255
    skin = grid.grid_mesh(limb.chart.points[::stride, ::stride])
    camera = Camera.around(skin.vertices, angle_deg, size, mirrored=limb.side == "left")
    outside = shade(skin, paint, camera, solid=True)
    layers = [(outside, 1.0)]
    if limb.local_bones and limb.colours is None:
        bones = shade(join(limb.local_bones.values()), colours.BONE, camera, solid=True)
        layers.append((bones * outside[..., 3:], 0.65))
    return Picture(on_white(*layers), facing_landmarks(limb, skin, camera))


def facing_landmarks(limb: Limb, skin: Mesh, camera: Camera) -> dict[str, Array]:
    """The marks of a picture of `skin`: the landmarks that aren't well behind it."""
    normals = skin.vertex_normals @ camera.axes[2]
    return {
        name: camera.project(at)[:2] / camera.size
        for name in limb.landmarks
        if normals[norm(skin.vertices - (at := limb.local(name))).argmin()] > -0.5
    }


def zone_places(review: Review) -> dict[str, Array]:
    """The middle of each zone, in the limb's frame, under the prefix `zone:`."""
    nodes = review.limb.chart.points.reshape(-1, 3)
    return {f"zone:{name}": nodes[core].mean(0) for name, core in review.layout.cores.items()}


def depth_map(review: Review, places: Mapping[str, Array] | None = None) -> Picture:
    """The rectification unwrapped with the front in the middle, as seen from outside, with the trimline.

    Its marks are the landmarks and, under the prefix `zone:`, the middles of the zones.
    """
    zones = zone_places(review)
    return field_map(
        review.limb, review.made_depth, colours.depth_colours, review.trim, {**zones, **(places or {})}
    )


def at_pole(limb: Limb, rings: Array) -> Array:
    """Which rings are so near the limb's end that a map draws their places in its middle, at any angle."""
    return np.asarray(rings < limb.chart.spine.cap / 3)


def field_map(
    limb: Limb,
    field: Array,
    palette: Callable[[Array], Array],
    trim: Array,
    places: Mapping[str, Array],
    sided: Collection[str] = (),
) -> Picture:
    """Any field on the chart, greyed above `trim`, with the landmarks and other local places.

    A place at the limb's end is drawn in the middle, unless it is among the `sided`.
    """
    rings, spokes = min(len(field), int(trim.max()) + 5), len(trim)
    hand = 1 if limb.side == "left" else -1
    columns = (hand * (np.arange(spokes + 1) - spokes // 2)) % spokes
    # Rows are even in distance over the skin, so the cap takes as much room as it has on the limb.
    along = np.concatenate([[0], np.cumsum(norm(np.diff(limb.chart.points[:rings], axis=0)).mean(1))])
    rows = np.interp(np.linspace(along[-1], 0, 2 * rings), along, np.arange(rings))[:, None]
    paint = palette(grid.look_up(field, rows, columns[None].astype(float)))
    paint += np.clip(rows - trim[columns], 0, 1)[..., None] * (0.88 - paint)

    def down(ring: Array) -> Array:
        return 1 - np.interp(ring, np.arange(rings), along) / along[-1]

    def place(name: str, point: Array) -> Array:
        ring, angle, _ = limb.chart.spine.coordinates(point[None])
        turn = 0.0 if at_pole(limb, ring)[0] and name not in sided else wrap(angle[0]) / (2 * np.pi)
        return np.array([0.5 + hand * turn, down(ring[0])])

    line = np.column_stack([np.linspace(0, 1, spokes + 1), down(trim[columns])])
    return Picture(
        (255 * paint).astype(np.uint8),
        {
            name: place(name, at)
            for name, at in ({name: limb.local(name) for name in limb.landmarks} | dict(places)).items()
        },
        line,
        (rows[:, 0], columns),
    )


def map_captions(limb: Limb) -> list[str]:
    return ["Posterior", *["Lateral", "Anterior", "Medial"][:: -1 if limb.side == "left" else 1], "Posterior"]


def labels(limb: Limb, zones: Iterable[str] = ()) -> dict[str, str]:
    return dict(zip(limb.landmarks, ascii_uppercase, strict=False)) | {
        f"zone:{name}": str(n) for n, name in enumerate(zones, 1)
    }
