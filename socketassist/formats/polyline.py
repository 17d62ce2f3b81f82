"""Writing a closed curve as an OBJ polyline, which mesh and CAD programs import."""

from socketassist.geometry.arrays import Array


def loop_obj_bytes(points: Array, name: str) -> bytes:
    lines = ["# socketassist, millimetres", f"o {'_'.join(name.split())}"]
    lines += [f"v {x:.4f} {y:.4f} {z:.4f}" for x, y, z in points.tolist()]
    # One segment to a line: MeshLab reads only the first two vertices of a longer one.
    lines += [f"l {index + 1} {(index + 1) % len(points) + 1}" for index in range(len(points))]
    return "".join(line + "\n" for line in lines).encode()
