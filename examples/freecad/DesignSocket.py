"""A FreeCAD macro: design a socket for the selected mesh, and put it in the document with its flags.

It runs the `socketassist` command, so nothing is installed into FreeCAD's own Python.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import FreeCAD
import Mesh
import Part

COMMAND = os.environ.get("SOCKETASSIST_COMMAND", "socketassist")  # or its full path
BODIES = {"Socket": "socket.stl", "EstimatedBones": "bones.stl"}


def design_socket(scan, level, side, folder):
    """Add a group of results over a mesh feature, and return the flags. The files stay in `folder`."""
    local = scan.Mesh.copy()
    local.Placement = FreeCAD.Placement()
    with tempfile.TemporaryDirectory() as scratch:
        local.write(path := str(Path(scratch, "scan.stl")))
        command = [COMMAND, "design", path, "--level", level, "--side", side, "--out", str(folder), "--json"]
        # FreeCAD's own Python settings would break another Python.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment)
    if done.returncode:
        raise RuntimeError(done.stderr.replace(f"{path}: ", "").strip())
    result, document = json.loads(done.stdout), scan.Document

    # Results are in millimetres, even for a scan that was imported in other units.
    scale = 1 / {"mm": 1, "cm": 10, "m": 1000, "in": 25.4}[result["scan"]["units"]]
    group = document.addObject("App::DocumentObjectGroup", "SocketDesign")

    def add(kind, name, **properties):
        added = group.newObject(kind, name)
        for key, value in properties.items():
            setattr(added, key, value)
        added.Placement = scan.getGlobalPlacement()

    for name, file in BODIES.items():
        if Path(folder, file).exists():
            mesh = Mesh.Mesh(str(Path(folder, file)))
            mesh.transform(FreeCAD.Matrix(scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, scale, 0))
            add("Mesh::Feature", name, Mesh=mesh)
    for name, mark in result["landmarks"].items():
        add(
            "Part::Feature",
            name,
            Shape=Part.Compound([Part.Vertex(FreeCAD.Vector(*mark["position"]) * scale)]),
        )
    brim = [FreeCAD.Vector(*point) * scale for point in result["trimline"]]
    add("Part::Feature", "Trimline", Shape=Part.makePolygon([*brim, brim[0]]))
    flags = [f"{flag['severity'].upper()}: {flag['message']} {flag['advice']}" for flag in result["flags"]]
    group.newObject("App::TextDocument", "Flags").Text = "\n\n".join(flags) or "No flags."
    document.recompute()
    return flags


def ask_and_design():
    import FreeCADGui
    from PySide import QtCore, QtGui

    def tell(text):
        box = QtGui.QMessageBox(QtGui.QMessageBox.Information, "socketassist", text)
        box.setTextFormat(QtCore.Qt.PlainText)
        box.exec()

    meshes = [item for item in FreeCADGui.Selection.getSelection() if item.isDerivedFrom("Mesh::Feature")]
    if len(meshes) != 1:
        return tell("Select the one mesh that is the scan of the limb.")
    limbs = [
        "",
        *(f"{side} {level}" for level in ("transtibial", "transradial") for side in ("left", "right")),
    ]
    limb, chosen = QtGui.QInputDialog.getItem(None, "socketassist", "Side and level", limbs, 0, False)
    if not (
        chosen and limb and (folder := QtGui.QFileDialog.getExistingDirectory(None, "Folder for the results"))
    ):
        return None
    side, level = limb.split()
    try:
        flags = design_socket(meshes[0], level, side, folder)
    except (OSError, RuntimeError) as error:
        return tell(f"No socket was designed. {error}")
    return tell("\n\n".join(flags) or "No flags.")


if __name__ == "__main__":
    ask_and_design()
