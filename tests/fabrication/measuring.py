"""Measuring a shell from its STL file, with none of the code that made or checked it."""

import io
import re
import subprocess
from dataclasses import dataclass

import manifold3d
import numpy as np
import rtree
import trimesh
from scipy.spatial import ConvexHull, cKDTree

from socketassist.fabrication.exports import shell_stl
from socketassist.formats.aop import read_aop

THROUGH_WALL = ("opening", "valve", "vent", "window", "wedge_slot")
REPAIRS = (
    "open_edges",
    "degenerate_facets",
    "edges_fixed",
    "facets_removed",
    "facets_reversed",
    "backwards_edges",
)


@dataclass(frozen=True)
class Measured:
    solid: bool  # watertight, outward and in one piece
    crossings: int
    under_mm: float  # how far the thinnest place is under the chosen wall
    rms_mm: float  # of the inner surface from the design, below the flare
    worst_mm: float

    @property
    def sound(self):
        return self.solid and not self.crossings and self.under_mm <= 0.2 and self.rms_mm <= 0.1


def reloaded(shell):
    """The shell as another program sees it: in 32 bits, with its vertices merged by position."""
    return trimesh.load_mesh(io.BytesIO(shell_stl(shell)), file_type="stl")


def as_manifold(mesh):
    return manifold3d.Manifold(
        manifold3d.Mesh64(np.array(mesh.vertices, order="C"), np.array(mesh.faces, np.uint64, order="C"))
    )


def hits(solid, start, direction, length):
    """The distances at which a ray meets a solid."""
    found = solid.ray_cast(tuple(start), tuple(np.add(start, np.multiply(length, direction))))
    return [float(np.dot(np.subtract(hit.position, start), direction)) for hit in found]


def _neighbours(corners, batch=4):
    """The pairs of faces whose boxes overlap. An R-tree of small batches finds them far sooner."""
    count = -(-len(corners) // batch) * batch
    low, high = np.full((count, 3), np.nan), np.full((count, 3), np.nan)
    low[: len(corners)], high[: len(corners)] = corners.min(1), corners.max(1)
    low, high = low.reshape(-1, batch, 3), high.reshape(-1, batch, 3)
    boxes = np.nanmin(low, 1), np.nanmax(high, 1)
    tree = rtree.index.Index((np.arange(len(low)), *boxes), properties=rtree.index.Property(dimension=3))
    j, counts = tree.intersection_v(*boxes)
    i = np.repeat(np.arange(len(low)), counts.astype(int))
    i, j = i[i <= j], j[i <= j]
    meet = np.ones((len(i), batch, batch), bool)
    for starts, ends in zip(np.moveaxis(low, 2, 0), np.moveaxis(high, 2, 0), strict=True):
        meet &= (starts[i, :, None] <= ends[j, None]) & (starts[j, None] <= ends[i, :, None])
    pair, first, second = np.nonzero(meet)
    first, second = batch * i[pair] + first, batch * j[pair] + second
    return first[first < second], second[first < second]


def crossings(mesh):
    """How many times an edge passes through a face that it doesn't touch at a corner."""
    corners, faces = np.array(mesh.triangles), np.array(mesh.faces)
    first, second = _neighbours(corners)
    face, other = np.append(first, second), np.append(second, first)
    heights = np.einsum(
        "nci,ni->nc", corners[other] - corners[face, :1], np.array(mesh.triangles_cross)[face]
    )
    pair, start = np.nonzero(heights * np.roll(heights, -1, axis=1) < -1e-26)
    face, other, end = face[pair], other[pair], (start + 1) % 3
    apart = ((faces[face] != faces[other, start, None]) & (faces[face] != faces[other, end, None])).all(1)
    p, q, (a, b, c) = (
        corners[other, start][apart],
        corners[other, end][apart],
        corners[face[apart]].swapaxes(0, 1),
    )

    def side(origin, *others):
        x, y, z = (other - origin for other in others)
        volume = (np.cross(x, y) * z).sum(1)
        return np.sign(volume) * (np.abs(volume) > 1e-13)

    through = side(a, b, c, p) * side(a, b, c, q) < 0
    p, q, a, b, c = (points[through] for points in (p, q, a, b, c))
    return int((np.abs(side(p, q, a, b) + side(p, q, b, c) + side(p, q, c, a)) == 3).sum())


def distances(points, triangles, neighbours=8):
    near = cKDTree(triangles.mean(1)).query(points, neighbours)[1]
    repeated = np.repeat(points, neighbours, axis=0)
    closest = trimesh.triangles.closest_point(triangles[near.ravel()], repeated)
    return np.linalg.norm(closest - repeated, axis=1).reshape(-1, neighbours).min(1)


def in_holes(shell, points, margin_mm):
    inside = np.zeros(len(points), bool)
    for name in THROUGH_WALL:
        for cut in shell.features.get(name, ()):
            low, high = cut.vertices.min(0) - margin_mm, cut.vertices.max(0) + margin_mm
            near = np.flatnonzero(((points > low) & (points < high)).all(1))
            planes = ConvexHull(cut.vertices).equations
            inside[near] |= (points[near] @ planes[:, :3].T + planes[:, 3]).max(1) < margin_mm
    return inside


def measure(design, shell, rays=3000):
    mesh, rng = reloaded(shell), np.random.default_rng(0)
    wall = getattr(shell.specification, "light_wall_mm", shell.specification.wall_mm)
    solid = as_manifold(mesh)
    mould = trimesh.Trimesh(shell.frame.to_local(design.socket.vertices), design.socket.faces, process=False)
    line = shell.frame.to_local(design.trimline)
    brim = cKDTree(np.linspace(line, np.roll(line, 1, axis=0), 12).reshape(-1, 3))

    # From the design to the shell, so that a missing piece of wall would show too.
    rings, spokes = design.review.socket.radii.shape
    ring, spoke = np.divmod(np.arange(rings * spokes), spokes)
    below = np.append(ring < design.review.trim[spoke], [True, False])[mould.faces].all(1)
    centres, normals = mould.triangles_center, mould.face_normals
    judged = below & (brim.query(centres, distance_upper_bound=40)[0] > shell.flare_length_mm)
    judged &= ~in_holes(shell, centres, 1.0)
    chosen = rng.choice(len(judged), rays, p=judged * mould.area_faces / mould.area_faces[judged].sum())
    errors = np.array([[*hits(solid, centres[i] - normals[i], normals[i], 3), 3][0] - 1 for i in chosen])

    # Every corner and face centre that isn't on the inside must be a whole wall away from the design.
    points = np.vstack([mesh.vertices, mesh.triangles_center])
    gap, nearest = cKDTree(centres).query(points, distance_upper_bound=wall + 3)
    nearest = np.minimum(nearest, len(centres) - 1)
    gap = np.where(np.isfinite(gap), ((points - centres[nearest]) * normals[nearest]).sum(1), np.inf)
    holed = in_holes(shell, points, 0.1)
    outside = np.flatnonzero(judged[nearest] & (gap > 0.7) & (gap < wall + 0.3) & ~holed)
    thinnest = distances(points[outside[np.argsort(gap[outside])[:rays]]], mould.triangles[below]).min(
        initial=np.inf
    )

    # In the flare the inside leaves the design, so there the wall is measured straight through.
    faces = slice(len(mesh.vertices), None)
    drop = brim.query(centres[nearest[faces]], distance_upper_bound=40)[0]
    flared = np.flatnonzero(
        (drop > min(0.6 * wall, shell.flare_length_mm / 2) + 1)
        & (drop < shell.flare_length_mm + 2)
        & ((mesh.face_normals * normals[nearest[faces]]).sum(1) < 0)
        & (gap[faces] < shell.specification.flare_mm + 0.5)
        & ~in_holes(shell, points[faces], wall)
    )
    starts, inwards = mesh.triangles_center, -mesh.face_normals
    for i in flared:
        thinnest = min(
            thinnest, 0.1 + [*hits(solid, starts[i] + 0.1 * inwards[i], inwards[i], wall), wall][0]
        )
    return Measured(
        bool(mesh.is_volume and mesh.body_count == 1 and len(mesh.faces) == len(shell.mesh.faces)),
        crossings(mesh),
        float(wall - thinnest),
        float(np.sqrt(np.mean(errors**2))),
        float(np.abs(errors).max()),
    )


def thickness_mm(shell, points):
    """The rigid wall's thickness straight through from where each point over the scan is nearest to it."""
    mesh = reloaded(shell)
    solid, faces = as_manifold(mesh), cKDTree(mesh.triangles_center).query(shell.frame.to_local(points))[1]
    starts, inwards = mesh.triangles_center[faces], -mesh.face_normals[faces]
    return np.array(
        [0.1 + hits(solid, at + 0.1 * way, way, 60)[0] for at, way in zip(starts, inwards, strict=True)]
    )


def assembled(part):
    """A part from its STL file, over the scan."""
    mesh = reloaded(part)
    return trimesh.Trimesh(part.frame.to_world(mesh.vertices), mesh.faces, process=False)


def is_sound(part):
    mesh = reloaded(part)
    return bool(
        mesh.is_volume
        and mesh.body_count == 1
        and len(mesh.faces) == len(part.mesh.faces)
        and not crossings(mesh)
    )


def mating_mm(inner, outer, rays=1500):
    """The least and the greatest gap from one part's outside to the part that holds it; negative overlaps.

    Each is measured along the normal, where the two surfaces face each other within a millimetre and a half.
    The rounded edges, where a surface turns away, don't. Also gives the share of the part's area judged.
    """
    mesh, solid, gaps = assembled(inner), as_manifold(assembled(outer)), []
    points, faces = trimesh.sample.sample_surface(mesh, rays, seed=0)
    for point, normal in zip(points, mesh.face_normals[faces], strict=True):
        found = solid.ray_cast(tuple(point - 1.5 * normal), tuple(point + 1.5 * normal))
        if found and np.dot(found[0].normal, normal) < -0.99:
            gaps.append(np.dot(found[0].position - point, normal))
    return min(gaps), max(gaps), len(gaps) / rays


def aop_error_mm(design, data, frame, rays=600):
    """The mean radial distance from an AOP file to the mould's wall. `frame` places its cylinder."""
    scan = read_aop(data)
    read = trimesh.Trimesh(scan.vertices, scan.faces, process=False)
    mould = as_manifold(
        trimesh.Trimesh(frame.to_local(design.socket.vertices), design.socket.faces, process=False)
    )
    points = trimesh.sample.sample_surface(read, rays, seed=0)[0]
    errors = []
    rings = frame.to_local(design.limb.frame.to_world(design.review.socket.points))
    middle, normal = trimesh.points.plane_fit(rings[-1])
    under_lid = (points - middle) @ normal * np.sign((rings[-3].mean(0) - middle) @ normal) > 0.1
    for point in points[(points[:, 2] > 0.01) & under_lid]:
        radius = np.hypot(*point[:2])
        found = hits(mould, point * [0, 0, 1], point * [1, 1, 0] / radius, 400)
        errors.append(min((abs(distance - radius) for distance in found), default=radius))
    return float(np.mean(errors))


def inspected(paths):
    """For each file, what PrusaSlicer says of it, and what it repairs or finds wrong."""
    said = subprocess.run(
        ["prusa-slicer", "--info", *paths], capture_output=True, text=True, check=True
    ).stdout
    found = []
    for block in re.split(r"^\[.*\]$", said, flags=re.MULTILINE)[1:]:
        info = dict(re.findall(r"^(\w+) =\s+(\S+)", block, re.MULTILINE))
        faults = [f"{key} = {info[key]}" for key in REPAIRS if info.get(key, "0") != "0"]
        if (info["manifold"], info["number_of_parts"]) != ("yes", "1"):
            faults.append("not one manifold part")
        found.append((info, faults))
    assert len(found) == len(paths)
    return found


def sliced(path, only_inspect=False):
    """What PrusaSlicer repairs in a file or finds wrong with it, and any failure to slice it to its top."""
    ((info, faults),) = inspected([path])
    if not only_inspect:
        gcode = path.with_suffix(".gcode")
        printer = (
            "--nozzle-diameter 2 --layer-height 1.5 --perimeters 1 --fill-density 0 "
            "--first-layer-height 0.6 --max-print-height 600"
        )
        printer += " --bed-shape 0x0,400x0,400x400,0x400 --center 200,200"
        done = subprocess.run(
            ["prusa-slicer", "-g", *printer.split(), "-o", gcode, path], capture_output=True, text=True
        )
        heights = (
            [float(z) for z in re.findall(r"^;Z:(\S+)", gcode.read_text(), re.MULTILINE)]
            if gcode.exists()
            else [0]
        )
        if done.returncode or max(heights) < float(info["size_z"]) - 2:
            faults.append(f"not sliced: {done.stderr}")
    return faults
