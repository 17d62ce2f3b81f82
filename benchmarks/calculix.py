"""A limb's own mesh, solved by CalculiX (`ccx`): neo-Hookean, with face-to-face frictional contact.

The mesh, the moduli, the socket's surface and the load are the product's. The strain energy, the contact
search, the friction's history, the increments and the solver are CalculiX's. Its bricks either lock or
hourglass in such flesh, so each is entered twice: a fully integrated one carries the shear, and a reduced
one the volume.
"""

import hashlib
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree

from socketassist.geometry import grid
from socketassist.geometry.arrays import dot
from socketassist.mechanics.meshing import faceted
from socketassist.mechanics.model import CONTACT_KPA_PER_MM, KPA
from socketassist.mechanics.readout import regions
from socketassist.mechanics.wall import BRIM_REACH_MM, SocketWall

WALL_SPOKES, WALL_RINGS = 48, 1.5  # the socket's faces: around it, and for each of the limb's rings
STICK_MPA_PER_MM = 0.1  # the product's own slope, at a pressure of 60 kPa
# An increment ends once a step corrects the displacements by 4 %, and no force is out by 1 % of the load.
CONTROLS = ("*CONTROLS,PARAMETERS=FIELD", "0.4,0.04,,20.,0.4")
LEVER_MM = 100.0  # scales the core's rotation and moment, which are judged as a displacement and a force
MAX_SECONDS = 150  # of CPU time: a run that takes longer is cutting its increments without end
# The first, whole, least and greatest increment, for donning and for the load. The second set is for a retry.
INCREMENTS = (("0.34,1,0.01,0.34", "0.34,1,0.01,0.5"), ("0.25,1,0.01,0.25", "0.125,1,0.01,0.25"))
SLIGHT = 1e-3  # of a modulus or of the friction, where CalculiX won't take zero


def rows(*columns):
    table = np.column_stack([np.asarray(column, object) for column in columns])
    return [",".join(f"{cell:.9g}" for cell in row) for row in table]


def socket_faces(review, mesh):
    """The socket's (rings, spokes, 3) nodes before and after donning, their normals, and its (n, 4) faces."""
    wall, base = SocketWall.of(review), review.layout.base
    count = len(mesh.rings)
    rings = np.interp(np.linspace(0, count - 1, round(WALL_RINGS * count)), np.arange(count), mesh.rings)
    around = np.append(mesh.spokes, mesh.spokes[0] + base.radii.shape[1])
    spokes = np.interp(
        (np.arange(WALL_SPOKES) + 0.25) * len(mesh.spokes) / WALL_SPOKES, np.arange(len(around)), around
    )
    radii = wall.table[..., 0]
    opened, closed = (
        faceted(base.spine.surface(r), rings, spokes) for r in (np.maximum(radii, base.radii), radii)
    )
    normals, above = (
        grid.look_up(f, rings[:, None], spokes[None]) for f in (wall.table[..., 1:4], wall.above_brim_mm)
    )
    node = np.arange(above.size).reshape(above.shape)
    beside = np.roll(node, -1, axis=1)
    faces = np.stack([node[:-1], node[1:], beside[1:], beside[:-1]], axis=-1).reshape(-1, 4)
    return opened, closed, normals, faces[above.ravel()[faces].min(1) < 0.85 * BRIM_REACH_MM]


def rigid_core(nodes, core, centre, turn):
    """For rotations of a few degrees. *RIGID BODY would hold a moment in N mm to the tolerance of a force."""
    lines = ["*EQUATION"]
    for node in core:
        arm = nodes[node] / LEVER_MM
        for axis, (second, third) in enumerate(((1, 2), (2, 0), (0, 1))):
            turning = f"{turn},{second + 1},{-arm[third]:.7f},{turn},{third + 1},{arm[second]:.7f}"
            lines += ["4", f"{node + 1},{axis + 1},1.,{centre},{axis + 1},-1.,{turning}"]
    return lines


def deck(review, model, case, socket, increments):
    solid, mesh = model.solid, model.mesh
    opened, closed, normals = (part.reshape(-1, 3) for part in socket[:3])
    bricks, nodes, faces = solid.bricks.corners + 1, len(solid.nodes), socket[3]
    wall = nodes + 1 + np.arange(2 * len(opened))
    centre, turn, count = wall[-1] + 1, wall[-1] + 2, len(bricks)
    number = 1 + np.arange(count)
    lines = [
        "*NODE",
        *rows(np.arange(1, turn + 1), np.vstack([solid.nodes, opened, opened + normals, np.zeros((2, 3))])),
    ]
    moduli = np.round(solid.shear, 3)
    for index, shear in enumerate(np.unique(moduli)):
        chosen = moduli == shear
        shear, bulk = solid.shear[chosen].mean(), solid.bulk[chosen].mean()
        for kind, first, c10, d1 in (
            ("C3D8", 0, shear / 2, 2 / shear),
            ("C3D8R", count, SLIGHT * shear, 2 / (bulk - shear)),
        ):
            name = f"{kind}M{index}"
            lines += [f"*ELEMENT,TYPE={kind},ELSET={name}", *rows(first + number[chosen], bricks[chosen])]
            lines += [f"*MATERIAL,NAME={name}", "*HYPERELASTIC,NEO HOOKE", f"{c10:.6g},{d1:.6g}"]
            lines += [f"*SOLID SECTION,ELSET={name},MATERIAL={name}"]
    plates = 2 * count + 1 + np.arange(len(faces))
    used = np.unique(np.hstack([faces, faces + len(opened)]))
    lines += [
        "*ELEMENT,TYPE=C3D8,ELSET=SOCKET",
        *rows(plates, wall[faces], wall[faces + len(opened)]),
        *("*MATERIAL,NAME=SOCKET", "*ELASTIC", "1e-9,0.", "*SOLID SECTION,ELSET=SOCKET,MATERIAL=SOCKET"),
        *("*NSET,NSET=SKIN", *rows(1 + mesh.surface), str(centre)),
        *("*NSET,NSET=WALL", *rows(wall[np.unique(faces)])),
        *rigid_core(solid.nodes, np.flatnonzero(~mesh.free[:, 0]), centre, turn),
        *("*SURFACE,NAME=LIMB", *(f"{n},S2" for n in number[mesh.height - 2 :: mesh.height - 1])),
        *("*SURFACE,NAME=CUP", "SOCKET,S1"),
        *("*SURFACE INTERACTION,NAME=SOCK", "*SURFACE BEHAVIOR,PRESSURE-OVERCLOSURE=LINEAR"),
        *(f"{KPA * CONTACT_KPA_PER_MM.value}", "*FRICTION", f"{SLIGHT},{STICK_MPA_PER_MM}"),
        *("*CONTACT PAIR,INTERACTION=SOCK,TYPE=SURFACE TO SURFACE", "LIMB,CUP"),
    ]
    moves = np.tile(closed - opened, (2, 1))
    closing = [f"{wall[n]},{axis + 1},{axis + 1},{moves[n, axis]:.6f}" for n in used for axis in range(3)]
    load = -np.array([case.force_n, np.cross(case.through_mm, case.force_n) / LEVER_MM])
    return [
        *lines,
        *(
            "*STEP,NLGEOM",
            "*STATIC",
            increments[0],
            *CONTROLS,
            "*BOUNDARY",
            *closing,
            f"{centre},1,3",
            f"{turn},1,3",
            "*END STEP",
        ),
        *(
            "*STEP,NLGEOM",
            "*STATIC",
            increments[1],
            *CONTROLS,
            "*CHANGE FRICTION,INTERACTION=SOCK",
            "*FRICTION",
        ),
        *(f"{model.tissue.friction.value},{STICK_MPA_PER_MM}", "*BOUNDARY,OP=NEW", *closing, "*CLOAD"),
        *(f"{n},{axis + 1},{load[k, axis]:.6f}" for k, n in enumerate((centre, turn)) for axis in range(3)),
        *("*NODE PRINT,NSET=SKIN,FREQUENCY=99", "U", "*NODE PRINT,NSET=WALL,FREQUENCY=99", "RF", "*END STEP"),
    ]


def solve(review, model, case, cache=None):
    """Each zone's mean, the sinking, the support and the CPU seconds; None if CalculiX doesn't converge."""
    socket = socket_faces(review, model.mesh)
    with tempfile.TemporaryDirectory() as scratch:
        for increments in INCREMENTS:
            text = "\n".join(deck(review, model, case, socket, increments)) + "\n"
            folder = Path(cache or scratch) / hashlib.sha256(text.encode()).hexdigest()[:16]
            if not (folder / "seconds").exists():
                run(folder, text)
            if "Job finished" in (folder / "limb.log").read_text():
                moved, forces = read_tables((folder / "limb.dat").read_text())
                seconds = float((folder / "seconds").read_text())
                return zone_means(review, model, socket, moved, forces) | {"seconds": seconds}
    return None


def run(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "limb.inp").write_text(text)
    before = os.times()
    with (folder / "limb.log").open("w") as log:
        subprocess.run(["ccx", "limb"], cwd=folder, stdout=log, check=False, preexec_fn=limit_time)
    (folder / "seconds").write_text(str(sum(os.times()[2:4]) - sum(before[2:4])))


def limit_time():
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))


def read_tables(text):
    """The last displacements and the last forces that were printed, each (n, 3)."""
    moved, forces = text[text.rindex("displacements") :].split("forces")
    return (np.loadtxt(part.splitlines()[1:])[:, 1:] for part in (moved, forces))


def zone_means(review, model, socket, moved, forces):
    """Each of the socket's nodes presses on the skin that has come to lie nearest to it."""
    mesh, touching = model.mesh, np.unique(socket[3])
    closed, normals = (part.reshape(-1, 3)[touching] for part in socket[1:3])
    top = int(mesh.rings[-1]) + 1
    skin = mesh.on_chart(model.solid.nodes[mesh.surface] + moved[:-1])[:top]
    under = cKDTree(skin.reshape(-1, 3)).query(closed)[1]
    areas, pressing = grid.node_areas(skin).ravel(), -dot(forces, normals)
    means = {
        name: float(share[under] @ pressing / (KPA * share @ areas))
        for name, region in regions(review).items()
        for share in [region.share[:top].ravel()]
    }
    return {"means": means, "sink_mm": -float(moved[-1, 2]), "support_n": float(forces[:, 2].sum())}
