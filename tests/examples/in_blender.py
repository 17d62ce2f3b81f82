"""Runs inside Blender: place a scan in a scene in metres, press the button, and save what it added."""

import json
import os
import sys
from pathlib import Path

import bpy
from mathutils import Matrix

job = json.loads(os.environ["JOB"])
sys.path.insert(0, str(Path(job["example"]).parent))
bpy.ops.preferences.addon_enable(module="socketassist_addon")
bpy.ops.wm.stl_import(filepath=job["scan"])
placement = Matrix([job["placement"][start : start + 4] for start in range(0, 16, 4)])
bpy.context.object.matrix_world = Matrix.Scale(0.001, 4) @ placement
settings = bpy.context.scene.socketassist
settings.level, settings.side, settings.folder = job["level"], "right", str(Path("out").resolve())
assert bpy.ops.socketassist.design() == {"FINISHED"}
assert bpy.types.SOCKETASSIST_PT_design.is_registered
bpy.context.view_layer.update()
objects = bpy.data.objects
found = {
    key: [list(1000 * (objects[name].matrix_world @ vertex.co)) for vertex in objects[name].data.vertices]
    for key, name in (("socket", "Socket"), ("bones", "Estimated bones"))
}
found |= {"tip": list(1000 * objects["distal_end"].matrix_world.translation), "flags": settings.flags}
Path("found.json").write_text(json.dumps(found))
