"""A Blender add-on: design a socket for the active mesh, and put it in the scene with its flags.

It runs the `socketassist` command, because Blender's own Python has a NumPy of its own.
"""

import json
import os
import subprocess
import tempfile
import textwrap
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

bl_info = {
    "name": "socketassist",
    "blender": (4, 2, 0),
    "location": "3D view > Sidebar > Socket",
    "category": "Mesh",
}

MM_PER_UNIT = {"mm": 1, "cm": 10, "m": 1000, "in": 25.4}
BODIES = {"Socket": "socket.stl", "Estimated bones": "bones.stl"}
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
ICONS = {"ALERT": "CANCEL", "WARNING": "ERROR", "INFO": "INFO"}


def choices(*names):
    return [(name, name.capitalize(), "") for name in names]


class Settings(bpy.types.PropertyGroup):
    level: bpy.props.EnumProperty(name="Level", items=choices("transtibial", "transradial"))
    side: bpy.props.EnumProperty(name="Side", items=choices("choose", "left", "right"))
    units: bpy.props.EnumProperty(name="One unit is", items=choices("automatic", *MM_PER_UNIT))
    folder: bpy.props.StringProperty(name="Results", subtype="DIR_PATH")
    command: bpy.props.StringProperty(
        name="Command", default=os.environ.get("SOCKETASSIST_COMMAND", "socketassist"), subtype="FILE_PATH"
    )
    flags: bpy.props.StringProperty()


def write_scan(scan, depsgraph, path):
    """With its modifiers and its scale, but not its position. Returns the rigid placement that is left."""
    location, rotation, _ = scan.matrix_world.decompose()
    placement = Matrix.LocRotScale(location, rotation, None)
    shape = np.array(placement.inverted() @ scan.matrix_world)[:3, :3]
    mesh = scan.evaluated_get(depsgraph).data
    vertices, corners = (
        np.empty(3 * len(mesh.vertices), np.float32),
        np.empty(3 * len(mesh.loop_triangles), np.int32),
    )
    mesh.vertices.foreach_get("co", vertices)
    mesh.loop_triangles.foreach_get("vertices", corners)
    facets = np.zeros(len(corners) // 3, FACET)
    facets["corners"] = (vertices.reshape(-1, 3) @ shape.round(6).T)[corners].reshape(-1, 3, 3)
    path.write_bytes(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())
    return placement


def read_mesh(name, path, scale):
    corners = np.frombuffer(path.read_bytes(), FACET, offset=84)["corners"].reshape(-1, 3)
    vertices, faces = np.unique(corners, axis=0, return_inverse=True)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((vertices * scale).tolist(), [], faces.reshape(-1, 3).tolist())
    mesh.shade_smooth()
    return mesh


class Design(bpy.types.Operator):
    """Design a socket for the active mesh"""

    bl_idname, bl_label, bl_options = "socketassist.design", "Design socket", {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context):
        return context.mode == "OBJECT" and context.object is not None and context.object.type == "MESH"

    def execute(self, context):
        settings = context.scene.socketassist
        if settings.side == "choose" or not settings.folder:
            return self.fail("Choose the side, and a folder for the results.")
        folder = Path(bpy.path.abspath(settings.folder))
        with tempfile.TemporaryDirectory() as scratch:
            placement = write_scan(
                context.object, context.evaluated_depsgraph_get(), path := Path(scratch, "scan.stl")
            )
            command = [settings.command, "design", path, "--level", settings.level, "--side", settings.side]
            command += [
                "--out",
                folder,
                "--json",
                *["--units", settings.units] * (settings.units != "automatic"),
            ]
            environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
            try:
                done = subprocess.run(
                    command, capture_output=True, text=True, errors="replace", env=environment
                )
            except OSError:
                return self.fail("The socketassist command wasn't found. Give its full path under Command.")
        if done.returncode:
            return self.fail(done.stderr.replace(f"{path}: ", "").strip())
        result = json.loads(done.stdout)
        place_results(context.scene, result, folder, placement)
        flags = (
            f"{flag['severity'].upper()}: {flag['message']} {flag['advice']}" for flag in result["flags"]
        )
        settings.flags = "\n".join(flags) or "INFO: No flags."
        return {"FINISHED"}

    def fail(self, message):
        self.report({"ERROR"}, message)
        return {"CANCELLED"}


def place_results(scene, result, folder, placement):
    scale = 1 / MM_PER_UNIT[result["scan"]["units"]]  # results are in millimetres
    collection = bpy.data.collections.new("Socket design")
    scene.collection.children.link(collection)

    def add(name, data, at=(0, 0, 0)):
        collection.objects.link(added := bpy.data.objects.new(name, data))
        added.matrix_world, added.empty_display_size = placement @ Matrix.Translation(at), 6 * scale

    for name, file in BODIES.items():
        if (folder / file).exists():
            add(name, read_mesh(name, folder / file, scale))
    for name, mark in result["landmarks"].items():
        add(name, None, np.array(mark["position"]) * scale)
    brim, count = bpy.data.meshes.new("Trimline"), len(result["trimline"])
    brim.from_pydata(
        (np.array(result["trimline"]) * scale).tolist(), [(n, (n + 1) % count) for n in range(count)], []
    )
    add("Trimline", brim)


class Panel(bpy.types.Panel):
    bl_idname, bl_label, bl_category = "SOCKETASSIST_PT_design", "socketassist", "Socket"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context):
        settings = context.scene.socketassist
        for name in ("level", "side", "units", "folder", "command"):
            self.layout.prop(settings, name)
        self.layout.operator(Design.bl_idname)
        for flag in settings.flags.splitlines():
            box = self.layout.box().column(align=True)
            for number, line in enumerate(textwrap.wrap(flag, 38)):
                box.label(text=line, icon="BLANK1" if number else ICONS[flag.partition(":")[0]])


CLASSES = (Settings, Design, Panel)


def register():
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.socketassist = bpy.props.PointerProperty(type=Settings)


def unregister():
    del bpy.types.Scene.socketassist
    for kind in CLASSES[::-1]:
        bpy.utils.unregister_class(kind)
