"""A FreeCAD macro: design a socket for the selected mesh, and put it in the document with its flags.

It runs the `socketassist` command, so nothing is installed into FreeCAD's own Python.
"""

import json
import os
import subprocess
import tempfile
from itertools import chain, count
from pathlib import Path

import FreeCAD
import Mesh
import Part

COMMAND = os.environ.get("SOCKETASSIST_COMMAND", "socketassist")  # or its full path
CASE = "design.socketcase"
BODIES = {"Socket": "socket.stl", "EstimatedBones": "bones.stl"}


def run(command):
    """What a command of socketassist gives with `--json`. Its refusal is raised as a `RuntimeError`."""
    # FreeCAD's own Python settings would break another Python.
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
            "The socketassist command wasn't found. Give its full path as COMMAND in the macro."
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


def design_socket(scan, level, side, folder, accept=lambda flags: False):
    """Add a group of results over a mesh feature, and return the flags. The files stay in `folder`.

    If alerts hold back the files for printers and carvers, `accept(flags)` says whether to release them.
    """
    local, folder, document = scan.Mesh.copy(), free_folder(folder), scan.Document
    local.Placement = FreeCAD.Placement()
    with tempfile.TemporaryDirectory() as scratch:
        local.write(path := str(Path(scratch, "scan.stl")))
        result = run([COMMAND, "design", path, "--level", level, "--side", side, "--out", folder])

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
    note = group.newObject("App::TextDocument", "Flags")
    note.Text = "\n\n".join(flags := describe(result, folder))
    document.recompute()
    if result["held_back_by"] and accept(flags):
        command = [COMMAND, "export", folder / CASE, "--out", folder, "--force"]
        result = run([*command, "--accept", ",".join(result["held_back_by"])])
        note.Text = "\n\n".join(flags := describe(result, folder))
    return flags


def ask_and_design():
    import FreeCADGui
    from PySide import QtCore, QtGui

    Box = QtGui.QMessageBox

    def tell(text, buttons=Box.Ok, default=Box.Ok):
        box = Box(Box.Information, "socketassist", text, buttons)
        box.setTextFormat(QtCore.Qt.PlainText)
        box.setDefaultButton(default)
        return box.exec()

    def accept(flags):
        question = "Accept the alerts, and write those files? The report records it."
        return tell("\n\n".join([*flags, question]), Box.Yes | Box.No, Box.No) == Box.Yes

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
        flags = design_socket(meshes[0], level, side, folder, accept)
    except (OSError, RuntimeError) as error:
        return tell(f"It stopped. {error}")
    return tell("\n\n".join(flags))


if __name__ == "__main__":
    ask_and_design()
