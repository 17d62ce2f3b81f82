"""All that the page shows, as named parts for `wire.message`. `scene` has those of the 3D view."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from socketassist.case import sites, visits
from socketassist.case.case import Case
from socketassist.core.errors import SocketAssistError
from socketassist.core.flags import Flag
from socketassist.core.level import spoken
from socketassist.core.registry import levels
from socketassist.core.scan import MM_PER_UNIT
from socketassist.design.proposal import Design
from socketassist.fabrication.specification import settings_for
from socketassist.formats.meshes import KINDS
from socketassist.formats.templates import load_suspension, load_template, suspension_files, template_files
from socketassist.mechanics.estimate import load_cases
from socketassist.output.pictures.views import Scene
from socketassist.output.results.files import CASE_FILE
from socketassist.studio.scene import Parts, case_scene, new_scan_scene
from socketassist.studio.session import NewScan, Session
from socketassist.studio.slow_results import SlowResults
from socketassist.studio.view import View
from socketassist.workbench import recovery
from socketassist.workbench.workbench import Workbench


def state_of(session: Session, view: View) -> Parts:
    """For one tab. What its view doesn't show is left out, where that saves time."""
    new, bench, job = session.new_scan, session.open_bench, session.job
    stage = ("marking" if new.marking else "details") if new else "case" if bench else "start"
    parts: Parts = {
        "session": {
            "stage": stage,
            "opened": session.opened,
            "borrowed": session.borrowed,
            "refusal": session.refusal,
            "levels": list(levels()),
        },
        "job": job and {"kind": job.kind, "step": job.step, "share": job.share},
        "drafts": session.drafts,
    }
    if new:
        return parts | _new_scan(session, new) | new_scan_scene(new.scan)
    if bench:
        return parts | _case(bench, SlowResults(session, bench.case, view))
    unsaved = [{"id": file.path.name, "name": file.name} for file in recovery.unsaved()]
    recent = [{"path": path, "name": _title(path), "folder": path.parent} for path in recovery.recent()]
    return parts | {"start": {"unsaved": unsaved, "recent": recent, "kinds": KINDS}}


def _title(path: Path) -> str:
    """Every export's case file has the same name, so its folder's says more."""
    return path.parent.name if path.name == CASE_FILE else path.stem


def _label(name: str) -> str:
    return spoken(name).capitalize()


def _new_scan(session: Session, new: NewScan) -> Parts:
    specs = levels()[new.intake.level].landmarks if new.intake else ()
    return {
        "new_scan": {
            "name": new.source.name,
            "side": new.scan.side,
            "units": list(MM_PER_UNIT),
            "later": session.open_bench is not None,
            "tried": new.intake is not None,
        },
        "landmarks": [
            {
                "name": spec.name,
                "label": _label(spec.name),
                "position": session.marks.get(spec.name),
                "source": "marked" if spec.name in session.marks else None,
                "needed": spec.name in new.needed,
            }
            for spec in specs
        ],
    }


def _case(bench: Workbench, slow: SlowResults) -> Parts:
    case, session, step = slow.case, slow.session, slow.view.step
    design, limb = case.design, case.design.limb
    parts = {
        "case": {
            "name": _title(bench.path) if bench.path else bench.name,
            "level": limb.level.name,
            "side": limb.side,
            "datum": spoken(limb.level.datum),
            "patient": limb.patient,
            "synthetic": limb.scan.synthetic,
            "coloured": limb.colours is not None,
            "has_bones": bool(limb.local_bones),
            "number": case.number,
            "note": case.note,
            "path": bench.path,
            "usual_path": bench.usual_path,
            "usual_folder": bench.usual_folder,
        },
        "history": {"unsaved": bench.unsaved, "can_undo": bench.can_undo, "can_redo": bench.can_redo},
        "landmarks": _landmarks(design, session.marks, bench),
        "versions": [_version(version) for version in case.versions],
        "style": _style(design),
        "edits": {"brush": len(design.edits.strokes), "drawn_trimline": bool(design.edits.drawn_trimline)},
        "flags": _flags(slow),
        "load": _load(slow),
        **_controls(design),
        **case_scene(slow),
    }
    if step == "make":
        parts |= _making(slow)
    if step == "fitting":
        parts |= _fitting(slow)
    if slow.view.colouring == "change":
        parts["difference"] = _difference(slow)
    return parts | {"under_way": slow.under_way}


def _controls(design: Design) -> Parts:
    """A part for each group, so that an edit sends only the groups that it changed."""
    groups: Parts = {"girths": design.girths}
    for control in design.controls:
        groups.setdefault(f"controls.{control.group}", []).append(vars(control))
    return groups


def _landmarks(design: Design, waiting: dict[str, list[float]], bench: Workbench) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "label": _label(name),
            "position": [bench.mm_per_unit * x for x in waiting[name]] if name in waiting else found.position,
            "source": "marked" if name in waiting else found.source,
            "sd_mm": found.sd_mm,
        }
        for name, found in design.limb.landmarks.items()
    ]


def _version(version: Case) -> dict[str, Any]:
    tried = [{"date": visit.date, "words": visit.described(), "note": visit.note} for visit in version.visits]
    shown = ("number", "parent", "date", "reasons", "accepted", "comfort")
    return {name: getattr(version, name) for name in shown} | {"visits": tried}


@cache
def _styles(level: str) -> dict[str, Any]:
    return {
        "templates": [(name, load_template(level, name).title) for name in template_files(level)],
        "suspensions": [(name, load_suspension(level, name).label) for name in suspension_files(level)],
    }


def _style(design: Design) -> dict[str, Any]:
    return _styles(design.limb.level.name) | {
        "template": design.template.name,
        "title": design.template.title,
        "suspension": design.suspension,
        "liner_mm": design.liner_mm,
        "as_is": design.as_is,
        "recommended": design.recommendation.template,
        "reasons": design.recommendation.reasons,
    }


def _subject_label(subject: str, design: Design) -> str:
    """A flag's subject, under the name that its zone or measure has elsewhere on the page."""
    level, template = design.limb.level, design.template
    if subject not in design.limb.landmarks:
        for named in (template.zones, template.sizing, level.measures, level.predictors):
            if subject in named:
                return named[subject].label
    return _label(subject)


def _flags(slow: SlowResults) -> list[dict[str, Any]]:
    case, scene = slow.case, Scene(slow.case.design.review)

    def described(flag: Flag) -> dict[str, Any]:
        place = scene.flag_place(flag)
        return {
            name: getattr(flag, name) for name in ("key", "code", "severity", "message", "advice", "source")
        } | {
            "subject": _subject_label(flag.subject, case.design),
            "about_limb": flag in case.design.limb.flags,
            "note": case.acknowledged.get(flag.key),
            "position": None if place is None else case.design.limb.frame.to_world(place),
        }

    return [described(flag) for flag in slow.flags]


def _load(slow: SlowResults) -> dict[str, Any] | None:
    if slow.view.colouring != "pressure" or not slow.case.weight_kg:
        return None
    try:
        choices = [(name, each.label) for name, each in load_cases(slow.case.design.limb).items()]
    except SocketAssistError:
        choices = []  # the estimate's own error says why
    shown = ("caveat", "sink_mm", "sink_range_mm", "end_share", "zones")
    figures = (load := slow.load.value) and {name: getattr(load, name) for name in shown}
    return {"cases": choices, "figures": figures, "error": slow.load.error}


def _difference(slow: SlowResults) -> dict[str, Any]:
    if (found := slow.difference.value) is None:
        return {"error": slow.difference.error}
    loaded = slow.difference_with_load
    found = loaded.value or found
    return {
        "edits": found.edits,
        "volume_change_percent": found.volume_change_percent,
        "girths": [(below, *pair) for below, pair in found.girths_mm.items()],
        "doubts": [flag.message for flag in found.flags] + [*filter(None, [loaded.error])],
        "load": found.load and {"changes": list(found.load.described()), "caveat": found.load.after.caveat},
        "load_pending": bool(slow.case.weight_kg) and not loaded.done,
    }


@lru_cache(maxsize=1)
def _settings(case: Case) -> list[dict[str, Any]]:
    plain = ("key", "label", "kind", "unit", "choices", "about", "group", "basis", "level")
    return [
        {name: getattr(setting, name) for name in plain}
        | {"usual": setting.format(setting.usual), "value": setting.format(setting.value)}
        | {"takes_file": setting.kind == "scan" or setting.hardware is not None}
        for setting in settings_for(case.design, case.fabrication)
    ]


def _making(slow: SlowResults) -> Parts:
    parts: Parts = {"settings": _settings(slow.case)}
    if built := slow.manufacture.value:
        shown = ("name", "label", "material", "mass_g", "size_mm")
        parts["manufacture"] = {
            "parts": [{name: getattr(part, name) for name in shown} for part in built.shell.parts]
            if built.shell
            else [],
            "dimensions": built.shell.dimensions if built.shell else [],
            "failures": dict(built.failures),
        }
    elif slow.manufacture.error:
        parts["manufacture"] = {"parts": [], "dimensions": [], "failures": {"shell": slow.manufacture.error}}
    if (exported := slow.session.exported) and exported[0] is slow.case:
        _, folder, result = exported
        parts["exported"] = {
            "folder": folder,
            "left_out": result["left_out"],
            "held_back": result["held_back_by"],
        }
    return parts


def _fitting(slow: SlowResults) -> Parts:
    case, design = slow.case, slow.case.design
    draft = (slow.session.drafts.get("visit") or {}).get("findings", [])
    recorded = case.visits[-1].findings if case.visits else ()
    parts: Parts = {
        "fitting": {
            "kinds": [
                {
                    "kind": kind,
                    "label": label,
                    "needs_place": kind in visits.NEEDS_PLACE,
                    "has_place": kind not in visits.NO_PLACE,
                }
                for kind, label in visits.LABELS.items()
            ],
            "places": list(visits.places(design).items()),
            "drafted": [_finding(each, design) for each in draft],
            "recorded": [_finding(each, design) for each in recorded],
            "error": slow.revision.error,
        }
    }
    if revision := slow.revision.value:
        shown = ("name", "label", "before", "after", "unit", "reason", "source", "taken")
        changes = [{name: getattr(change, name) for name in shown} for change in revision.changes]
        parts["revision"] = {"changes": changes, "conflicts": revision.conflicts, "advice": revision.advice}
    return parts


def _finding(given: Any, design: Design) -> dict[str, Any]:
    """A drafted one may name a zone that the design has since lost."""
    finding = visits.Finding.model_validate(given)
    placed = finding.is_local and finding.place in ("", *visits.places(design))
    position = design.limb.frame.to_world(sites.point_of(finding, design)) if placed else None
    return {"words": finding.described(), "label": visits.LABELS[finding.kind], "position": position}
