"""Mesh files. trimesh parses them; what is here refuses the ones that it would misread or choke on."""

import io
import json
import re
import struct
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from socketassist.core.errors import InputError, SocketAssistError
from socketassist.core.scan import Scan, check_face_count
from socketassist.formats.aop import read_aop
from socketassist.formats.files import StrPath, about, check_size, read_bytes, unzipped
from socketassist.geometry.arrays import unit
from socketassist.geometry.mesh import Mesh, join

LIMIT_MB = 500
STL_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
STL_HEADER = 84
TRUNCATED = "the file is truncated. Copy or export it again."
MM_PER_RARE_UNIT = {"micron": 0.001, "foot": 304.8}
UNIT_WORDS = {"millimeter": "mm", "centimeter": "cm", "meter": "m", "inch": "in"}


def load_scan(path: StrPath, units: str | None = None) -> Scan:
    """Read an STL, OBJ, PLY, GLB, glTF, 3MF or AOP file."""
    path = Path(path)
    kind = path.suffix.lower().lstrip(".")
    with about(path):
        if kind != "aop" and kind not in _READERS:
            raise InputError(
                "this isn't a kind of scan that can be read. Use STL, OBJ, PLY, GLB, glTF, 3MF or AOP."
            )
        data = read_bytes(path, LIMIT_MB)
        if kind == "aop":
            return replace(read_aop(data, units), mould=True)
        try:
            with np.errstate(all="ignore"):
                scene = _READERS[kind](data, path)
                mesh = _flattened(scene)
        except SocketAssistError:
            raise
        except IndexError:
            raise InputError(
                "a face index is out of range, or the file is truncated. Export it again."
            ) from None
        except Exception:  # trimesh's parsers raise whatever a damaged file happens to cause
            raise InputError(
                f"the file is truncated, damaged or not {kind.upper()}. Export it again."
            ) from None
        stated = UNIT_WORDS.get(scene.units) if kind == "3mf" else None
        if kind == "3mf" and scene.units in MM_PER_RARE_UNIT:
            mesh, stated = Mesh(mesh.vertices * MM_PER_RARE_UNIT[scene.units], mesh.faces), "mm"
        return Scan(mesh.vertices, mesh.faces, units, stated_units=stated)


def stl_bytes(mesh: Mesh) -> bytes:
    records = np.zeros(len(mesh.faces), STL_RECORD)
    records["normal"], records["corners"] = unit(mesh.area_vectors), mesh.vertices[mesh.faces]
    return b"socketassist, millimetres".ljust(80) + struct.pack("<I", len(records)) + records.tobytes()


def _parse(data: bytes, kind: str, **options: Any) -> Any:
    import trimesh  # slow to import, and only files need it

    return trimesh.load_scene(io.BytesIO(data), file_type=kind, process=False, skip_materials=True, **options)


def _flattened(scene: Any) -> Mesh:
    """Every mesh of the scene, placed by its nodes. A scene of points alone gives a mesh with no faces."""
    placed = [
        (matrix, scene.geometry[name]) for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)
    ]
    meshes = [(matrix, part) for matrix, part in placed if len(getattr(part, "faces", ()))]
    check_face_count(sum(len(part.faces) for _, part in meshes))
    if not meshes:
        return Mesh(np.array(placed[0][1].vertices if placed else []), np.empty((0, 3), int))
    if any(part.faces.min() < 0 or part.faces.max() >= len(part.vertices) for _, part in meshes):
        raise IndexError
    whole = join(
        Mesh(np.asarray(part.vertices) @ m[:3, :3].T + m[:3, 3], np.asarray(part.faces)) for m, part in meshes
    )
    whole = whole.keep(slice(None))
    return whole.welded() if np.isfinite(whole.vertices).all() else whole


def _plain_text(data: bytes) -> bytes:
    """ASCII with plain line ends. Whatever else a text mesh holds is in its names and comments."""
    return io.TextIOWrapper(io.BytesIO(data), "ascii", errors="ignore").read().encode()


def _stl(data: bytes, path: Path) -> Any:
    # Binary files may begin with "solid" too, but text has no zero bytes.
    if b"\0" not in data[:1000] and b"solid" in data[:1000].lower():
        check_face_count(data.count(b"endfacet"))
        if b"endsolid" not in data[-1000:].lower():
            raise InputError(TRUNCATED)
        # Normals aren't used, and some Windows programs write undefined ones as "-1.#IND".
        return _parse(re.sub(rb"normal .*#.*", b"normal 0 0 0", _plain_text(data)), "stl")
    (count,) = struct.unpack_from("<I", data, STL_HEADER - 4)
    if b"\0" not in data[:1000] and data[:1000].isascii():
        raise ValueError("some other text")
    check_face_count(count)
    if len(data) < (size := STL_HEADER + count * STL_RECORD.itemsize):
        raise InputError(TRUNCATED)
    return _parse(data[:size], "stl")


def _obj(data: bytes, path: Path) -> Any:
    check_face_count(data.count(b"\nf ") + data.count(b"\rf "))
    text = _plain_text(data).replace(b"\t", b" ")
    return _parse(_absolute_indices(text) if re.search(rb"\nf .*-", text) else text, "obj")


def _absolute_indices(text: bytes) -> bytes:
    """An OBJ's negative indices count back from the vertices so far; trimesh counts from the file's last."""
    lines, vertices = [], 0
    for line in text.splitlines():
        if line.startswith(b"v "):
            vertices += 1
            lines.append(line)
        elif line.startswith(b"f "):
            indices = [int(corner.split(b"/")[0]) for corner in line.split()[1:]]
            if min(indices) < -vertices:
                raise IndexError
            lines.append(b"f " + b" ".join(b"%d" % (i if i > 0 else vertices + 1 + i) for i in indices))
    return b"\n".join(lines)


def _ply(data: bytes, path: Path) -> Any:
    end = re.search(rb"end_header *(\r\n|\r|\n)", data[:100_000])
    if end is None:
        raise ValueError("no header")
    header = _plain_text(data[: end.end()])
    counts = {name: int(count) for name, count in re.findall(rb"element +(\w+) +(\d+)", header)}
    check_face_count(max(counts.get(b"face", 0), counts.get(b"vertex", 0) // 3))
    body = data[end.end() :]
    if b"format ascii" in header:
        body = _plain_text(body)
        if body.strip().count(b"\n") + 1 < sum(counts.values()):
            raise InputError(TRUNCATED)
    try:
        return _parse(header + body, "ply", fix_texture=False)
    except ValueError:
        raise InputError(
            "the file is truncated, or mixes triangles with quads. Export it again with triangles only."
        ) from None


def _gltf_buffers(tree: dict[str, Any], path: Path) -> dict[str, bytes]:
    """Check a glTF description, and read the buffers that lie beside it."""
    if {"KHR_draco_mesh_compression", "EXT_meshopt_compression"} & set(tree.get("extensionsRequired", ())):
        raise InputError(
            "the mesh is Draco- or meshopt-compressed. Export it again with compression turned off."
        )
    check_face_count(max((accessor["count"] for accessor in tree.get("accessors", ())), default=0) // 3)
    check_size(sum(buffer["byteLength"] for buffer in tree.get("buffers", ())), LIMIT_MB, "its buffers claim")
    buffers: dict[str, bytes] = {}
    folder = path.resolve().parent
    for uri in {buffer["uri"] for buffer in tree.get("buffers", ()) if "uri" in buffer}:
        if uri.startswith("data:"):
            continue
        name = unquote(uri).replace("\\", "/")
        if ":" in name or name.startswith("/") or not (folder / name).resolve().is_relative_to(folder):
            raise InputError(
                "it refers to data outside its own folder, which is not followed. Export it as GLB."
            )
        with about(name):
            buffers[uri] = read_bytes(folder / name, LIMIT_MB - sum(map(len, buffers.values())) // 10**6)
    return buffers


def _gltf(data: bytes, path: Path) -> Any:
    tree = json.loads(data)
    return _parse(json.dumps(tree).encode(), "gltf", resolver=_gltf_buffers(tree, path))


def _glb(data: bytes, path: Path) -> Any:
    magic, _, size, described = struct.unpack_from("<4sIII", data)
    if magic == b"glTF" and len(data) < size:
        check_size(size, LIMIT_MB, "its header claims")
        raise InputError(TRUNCATED)
    return _parse(data, "glb", resolver=_gltf_buffers(json.loads(data[20 : 20 + described]), path))


def _3mf(data: bytes, path: Path) -> Any:
    models = (part for name, part in unzipped(data, LIMIT_MB).items() if name.lower().endswith(".model"))
    check_face_count(sum(model.count(b"<triangle ") for model in models))
    return _parse(data, "3mf")


_READERS: dict[str, Callable[[bytes, Path], Any]] = {
    "stl": _stl,
    "obj": _obj,
    "ply": _ply,
    "gltf": _gltf,
    "glb": _glb,
    "3mf": _3mf,
}
