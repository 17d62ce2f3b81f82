"""A limb or a design as plain data, and as the files that a design leaves behind."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from socketassist.design.proposal import Design
from socketassist.errors import OutputError
from socketassist.fabrication.carving import mould_aop
from socketassist.formats.files import StrPath, check_folder, write_all
from socketassist.formats.meshes import stl_bytes
from socketassist.formats.plain import json_bytes, plain
from socketassist.limb import Limb

FORMAT = 1
DESIGN_FILES = ("socket.stl", "limb.stl", "bones.stl", "socket.aop", "report.pdf", "result.json")


def result(subject: Limb | Design) -> dict[str, Any]:
    """What `result.json` holds, as plain dictionaries, lists, numbers and text."""
    limb = subject.limb if isinstance(subject, Design) else subject
    data = {
        "format": FORMAT,
        "level": limb.level.name,
        "side": limb.side,
        "model": limb.model,
        "model_synthetic": limb.synthetic_model,
        "patient": asdict(limb.patient),
        "scan": asdict(limb.scan),
        "frame": {
            "origin": limb.frame.origin,
            "anterior": limb.frame.anterior,
            "proximal": limb.frame.proximal,
        },
        "landmarks": {name: asdict(mark) for name, mark in limb.landmarks.items()},
        "fit": asdict(limb.fit),
        "limb": limb.measures,
        "descriptors": {},
        "similar": [vars(other) for other in limb.similar],
    }
    if isinstance(subject, Design):
        data |= _design_keys(subject)
    return plain(data | {"flags": [asdict(flag) for flag in subject.flags]})


def _design_keys(design: Design) -> dict[str, Any]:
    zones = {
        name: {
            "depth_mm": design.zones[name],
            "target_mm": design.target_mm(name),
            "edited": name in design.edits.depths,
            "usual_mm": zone.usual_mm,
            "basis": zone.basis,
            "source": zone.source,
        }
        for name, zone in design.template.zones.items()
    }
    return {
        "template": design.template.name,
        "liner_mm": design.liner_mm,
        "recommendation": vars(design.recommendation),
        "socket": {f"{name}_change_percent": change for name, change in design.review.sizing.items()},
        "zones": zones,
        "trimline": design.trimline,
    }


def write_report(design: Design, path: StrPath) -> None:
    """Write the PDF fit report."""
    write_all(Path(path).parent, {Path(path).name: _report(design)})


def _report(design: Design) -> bytes:
    from socketassist.report.design import report_bytes  # ReportLab loads only when a report is wanted

    return report_bytes(design)


def write_design(design: Design, folder: StrPath, *, force: bool = False) -> dict[str, Any]:
    """Write all of a design's files, or none, and return what `result.json` holds."""
    check_folder(folder, DESIGN_FILES, force=force)
    bones, left_out = design.limb.bones, {}
    try:
        aop = mould_aop(design)
    except OutputError as reason:
        aop, left_out = None, {"socket.aop": str(reason)}
    data = result(design) | {"left_out": left_out}
    contents = (
        stl_bytes(design.socket),
        stl_bytes(design.limb.mesh),
        stl_bytes(bones) if bones else None,
        aop,
        _report(design),
        json_bytes(data),
    )
    write_all(Path(folder), dict(zip(DESIGN_FILES, contents, strict=True)))
    return data
