"""Runs inside Blender: place a scan in a scene in metres, press the button, and save what it added."""

import json
import os
import shutil
from pathlib import Path

import bpy
from mathutils import Matrix

job = json.loads(os.environ["JOB"])
package = shutil.make_archive("socketassist", "zip", job["example"])
bpy.ops.extensions.package_install_files(filepath=package, repo="user_default", enable_on_install=True)
bpy.ops.wm.stl_import(filepath=job["scan"])
placement = Matrix([job["placement"][start : start + 4] for start in range(0, 16, 4)])
bpy.context.object.matrix_world = Matrix.Scale(0.001, 4) @ placement
settings = bpy.context.scene.socketassist
bpy.ops.wm.save_as_mainfile(filepath=str(Path("scene.blend").resolve()))
settings.level, settings.side, settings.folder = job["level"], "right", "//out"
settings.command = "//" + os.path.relpath(os.environ["SOCKETASSIST_COMMAND"])
assert bpy.ops.socketassist.design() == {"FINISHED"}
flags = settings.flags
if job["level"] == "transtibial":  # a second design, of the wrong side
    settings.side = "left"
    assert bpy.ops.socketassist.design() == {"FINISHED"}
    assert not Path("out/design-2/shell.stl").exists()
    assert bpy.ops.socketassist.accept() == {"FINISHED"}
    assert Path("out/design-2/shell.stl").exists() and not settings.held_back_by
assert bpy.types.SOCKETASSIST_PT_design.is_registered
bpy.context.view_layer.update()
objects = bpy.data.objects
found = {
    key: [list(1000 * (objects[name].matrix_world @ vertex.co)) for vertex in objects[name].data.vertices]
    for key, name in (("socket", "Socket"), ("bones", "Estimated bones"))
}
found |= {"tip": list(1000 * objects["distal_end"].matrix_world.translation), "flags": flags}
Path("found.json").write_text(json.dumps(found))
