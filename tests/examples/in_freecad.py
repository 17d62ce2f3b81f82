"""Runs inside FreeCAD: place a scan, call the macro, and save what it added."""

import json
import os
import runpy
from pathlib import Path

import FreeCAD
import Mesh

job = json.loads(os.environ["JOB"])
document = FreeCAD.newDocument()
scan = document.addObject("Mesh::Feature", "Scan")
scan.Mesh = Mesh.Mesh(job["scan"])
scan.Placement = FreeCAD.Placement(FreeCAD.Matrix(*job["placement"]))
runpy.run_path(job["example"])["design_socket"](scan, job["level"], "right", "out")
found = {
    name: [list(point.Vector) for point in document.getObject(name).Mesh.Points]
    for name in ("Socket", "EstimatedBones")
}
found = dict(zip(("socket", "bones"), found.values(), strict=True))
found |= {"tip": list(document.distal_end.Shape.Vertexes[0].Point), "flags": document.Flags.Text}
Path("found.json").write_text(json.dumps(found))
