"""A Blender extension: design a socket for the active mesh, and put it in the scene with its flags.

It runs the `socketassist` command, because Blender's own Python has a NumPy of its own.
"""

import hashlib
import json
import os
import subprocess
import tempfile
import textwrap
from itertools import chain, count
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

CASE = "design.socketcase"
MM_PER_UNIT = {"mm": 1, "cm": 10, "m": 1000, "in": 25.4}
BODIES = {"Socket": "socket.stl", "Estimated bones": "bones.stl"}
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
ICONS = {"ALERT": "CANCEL", "WARNING": "ERROR", "INFO": "INFO"}
# From 4.5, a path property has to say that it may start with "//", the saved file's folder.
PATHS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def choices(*names):
    return [(name, name.capitalize(), "") for name in names]


class Settings(bpy.types.PropertyGroup):
    level: bpy.props.EnumProperty(name="Level", items=choices("transtibial", "transradial"))
    side: bpy.props.EnumProperty(name="Side", items=choices("choose", "left", "right"))
    units: bpy.props.EnumProperty(name="One unit is", items=choices("automatic", *MM_PER_UNIT))
    folder: bpy.props.StringProperty(name="Results", subtype="DIR_PATH", options=PATHS)
    command: bpy.props.StringProperty(
        name="Command",
        default=os.environ.get("SOCKETASSIST_COMMAND", "socketassist"),
        subtype="FILE_PATH",
        options=PATHS,
    )
    # Of the latest design:
    flags: bpy.props.StringProperty()
    written_to: bpy.props.StringProperty()
    held_back_by: bpy.props.StringProperty()
    case_digest: bpy.props.StringProperty()

    def show(self, result, folder):
        self.flags, self.written_to = "\n".join(describe(result, folder)), str(folder)
        self.held_back_by, self.case_digest = ",".join(result["held_back_by"]), digest(folder / CASE)


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else ""


def absolute(path):
    if path.startswith("//") and not bpy.data.filepath:
        raise RuntimeError(f"{path} is relative to the Blender file, so save that first.")
    return bpy.path.abspath(path)


def run(command):
    """What a command of socketassist gives with `--json`. Its refusal is raised as a `RuntimeError`."""
    # Blender's own Python settings would break another Python.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    try:
        done = subprocess.run(
            [*map(str, command), "--json"],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment | {"PYTHONUTF8": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        raise RuntimeError(
            "The socketassist command wasn't found. Give its full path under Command."
        ) from None
    if done.returncode:
        raise RuntimeError(done.stderr.replace(f"{command[2]}: ", "").strip())
    return json.loads(done.stdout)


def free_folder(folder):
    """The folder, or a numbered one inside it if it has results already: they may be another patient's."""
    choices = chain([Path(folder)], (Path(folder, f"design-{number}") for number in count(2)))
    return next(
        path for path in choices if not (path / "result.json").exists() and not (path / CASE).exists()
    )


def describe(result, folder):
    """The flags, and then where the files are and which were left out."""
    lines = [f"{flag['severity'].upper()}: {flag['message']} {flag['advice']}" for flag in result["flags"]]
    if result["held_back_by"]:
        lines.append(f"ALERT: Held back until the alerts are accepted: {', '.join(result['left_out'])}.")
    else:
        lines += [f"WARNING: {name} was left out. {why}" for name, why in result["left_out"].items()]
    return [*lines, f"INFO: The files are in {folder}"]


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
            return fail(self, "Choose the side, and a folder for the results.")
        try:
            folder = free_folder(Path(absolute(settings.folder)).resolve())
            with tempfile.TemporaryDirectory() as scratch:
                scan = Path(scratch, "scan.stl")
                placement = write_scan(context.object, context.evaluated_depsgraph_get(), scan)
                command = [absolute(settings.command), "design", scan, "--out", folder]
                command += ["--level", settings.level, "--side", settings.side]
                result = run(command + ["--units", settings.units] * (settings.units != "automatic"))
        except RuntimeError as error:
            return fail(self, error)
        place_results(context.scene, result, folder, placement)
        settings.show(result, folder)
        return {"FINISHED"}


class Accept(bpy.types.Operator):
    """Accept the alerts, and write the files for printers and carvers. The report records it"""

    bl_idname, bl_label = "socketassist.accept", "Accept the alerts"

    @classmethod
    def poll(cls, context):
        return bool(context.scene.socketassist.held_back_by)

    def invoke(self, context, event):
        return context.window_manager.invoke_confirm(self, event)

    def execute(self, context):
        settings = context.scene.socketassist
        folder = Path(settings.written_to)
        if digest(folder / CASE) != settings.case_digest:
            return fail(self, f"{folder} no longer holds the design that is shown. Design it again.")
        try:
            command = [absolute(settings.command), "export", folder / CASE, "--out", folder, "--force"]
            settings.show(run([*command, "--accept", settings.held_back_by]), folder)
        except RuntimeError as error:
            return fail(self, error)
        return {"FINISHED"}


def fail(operator, message):
    operator.report({"ERROR"}, str(message))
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
    brim, points = bpy.data.meshes.new("Trimline"), len(result["trimline"])
    brim.from_pydata(
        (np.array(result["trimline"]) * scale).tolist(), [(n, (n + 1) % points) for n in range(points)], []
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
                box.label(text=line, icon="BLANK1" if number else ICONS.get(flag.partition(":")[0], "BLANK1"))
        if settings.held_back_by:
            self.layout.operator(Accept.bl_idname)


CLASSES = (Settings, Design, Accept, Panel)


def register():
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.socketassist = bpy.props.PointerProperty(type=Settings)


def unregister():
    del bpy.types.Scene.socketassist
    for kind in CLASSES[::-1]:
        bpy.utils.unregister_class(kind)
