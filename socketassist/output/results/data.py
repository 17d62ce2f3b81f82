"""What `result.json` holds."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from typing import Any

from socketassist.case.case import Case
from socketassist.case.difference import SocketComparison
from socketassist.case.manufacture import Manufacture
from socketassist.core.confirmation import confirmed, doubt_mm
from socketassist.core.flags import Flag, ranked
from socketassist.core.limb import Limb
from socketassist.core.template import ShapedBrim
from socketassist.design.library_advice import LibraryAdvice
from socketassist.design.proposal import Design
from socketassist.fabrication.parts import Shell
from socketassist.formats.plain import plain
from socketassist.mechanics.load import Load
from socketassist.review.limb_change import Comparison
from socketassist.review.ranking import Ranked, rank_sockets
from socketassist.socket.brim_sizes import unit_of
from socketassist.socket.descriptors import Descriptor, described
from socketassist.socket.measurement import Review, top_of
from socketassist.socket.styles import lay_out
from socketassist.socket.trimline import lowered_to_scan, template_trimline
from socketassist.strength.result import Strength

FORMAT = 1
Subject = (
    Limb | Design | Case | Review | Mapping[str, Review] | Comparison | SocketComparison | Load | Strength
)
Json = dict[str, Any]


def result(subject: Subject) -> Json:
    """Of a limb, a design, one or several named reviews, a comparison or an estimate, as plain data."""
    if isinstance(subject, Limb):
        return plain(_limb(subject) | {"descriptors": _own_descriptors(subject)})
    if isinstance(subject, SocketComparison):
        return plain(_socket_comparison(subject))
    if isinstance(subject, Load):
        return plain(_load(subject))
    if isinstance(subject, Strength):
        return plain(_strength(subject))
    if isinstance(subject, Comparison):
        return plain(_comparison(subject))
    if isinstance(subject, Design | Case):
        return design_result(Case.of(subject))
    sockets = ranking(subject)
    best = sockets[0].review
    own = {
        name: {
            "limb": found.limb,
            "expected": found.expected,
            "interval": found.interval,
            "extrapolated": found.extrapolated,
        }
        for name, found in best.descriptors.items()
    }
    keys = {"template": best.layout.template.name, "liner_mm": best.layout.liner_mm, "descriptors": own}
    return plain(_limb(best.limb) | keys | {"sockets": [_checked(socket) for socket in sockets]})


def ranking(reviews: Review | Mapping[str, Review]) -> tuple[Ranked, ...]:
    """One review, or several by name, best first."""
    return rank_sockets({"socket": reviews} if isinstance(reviews, Review) else reviews)


def design_result(case: Case, built: Manufacture | None = None) -> Json:
    """The figures of a case, with those of its shell and its estimates once it has been `built`."""
    design = case.design
    data = _limb(design.limb) | _socket(design.review)
    for name, zone in data["zones"].items():
        zone |= {"target_mm": design.target_mm(name), "edited": name in design.edits.depths}
    data |= {
        "template": design.template.name,
        "suspension": design.suspension,
        "as_is": design.as_is,
        "liner_mm": design.liner_mm,
        "interface": design.interface.summary(design.edits.sock_ply),
        "recommendation": vars(design.recommendation),
        "design_source": "learned" if design.plan.precedent and design.plan.precedent.used else "template",
        "edits": design.edits.model_dump(),
        "note": case.note,
        "flags": _flags(built.flags if built else case.flags, case.acknowledged),
        "version": case.number,
        "code": case.code,
        "patient_id": case.record.patient_id or None,
        "versions": [_version(version) for version in case.versions],
    }
    if design.plan.precedent:
        data |= _precedent(design.plan.precedent)
    if built:
        data |= {
            "shell": built.shell and _shell(built.shell),
            "not_made": built.not_made,
            "held_back_by": list(dict.fromkeys(alert.code for alert in built.open_alerts)),
        }
    if built and built.load:
        data["load"] = _load(built.load)
    if built and built.strength:
        data["strength"] = _strength(built.strength)
    return plain(data)


def _load(load: Load) -> Json:
    names = ("weight_kg", "support_n", "sink_mm", "sink_range_mm", "end_share", "end_share_range", "caveat")
    of_zone = ("mean_kpa", "mean_range_kpa", "peak_kpa", "peak_range_kpa", "peak_shear_kpa")
    zones = {name: {key: getattr(zone, key) for key in of_zone} for name, zone in load.zones.items()}
    return {"case": load.case.name} | {name: getattr(load, name) for name in names} | {"zones": zones}


def _strength(strength: Strength) -> Json:
    names = (
        "material",
        "weight_kg",
        "activity",
        "load_n",
        "safety_factor",
        "fatigue_safety_factor",
        "passes",
    )
    places = {"weakest": asdict(strength.weakest), "fatigue": asdict(strength.fatigue)}
    return {name: getattr(strength, name) for name in names} | places | {"caveat": strength.caveat}


def _flags(flags: Iterable[Flag], notes: Mapping[str, str] | None = None) -> list[Json]:
    return [asdict(flag) | {"acknowledged": (notes or {}).get(flag.key)} for flag in ranked(flags)]


def _from_measures(limb: Limb) -> Json | None:
    if not (limb.from_measures and limb.tape):
        return None
    return {"skin_sd_mm": limb.fit.rms_mm, "readings": [asdict(reading) for reading in limb.tape.readings]}


def _limb(limb: Limb) -> Json:
    return {
        "format": FORMAT,
        "level": limb.level.name,
        "side": limb.side,
        "model": limb.model,
        "model_synthetic": limb.synthetic_model,
        "modes": [asdict(mode) for mode in limb.modes],
        "bones": limb.bone_estimate and asdict(limb.bone_estimate),
        "patient": asdict(limb.patient),
        "scan": asdict(limb.scan),
        "from_measures": _from_measures(limb),
        "frame": {
            "origin": limb.frame.origin,
            "anterior": limb.frame.anterior,
            "proximal": limb.frame.proximal,
        },
        "landmarks": {
            name: {
                "position": mark.position,
                "sd_mm": doubt_mm(limb, name),
                "source": mark.source,
                "confirmed": name in confirmed(limb),
            }
            for name, mark in limb.landmarks.items()
        },
        "fit": asdict(limb.fit),
        "limb": limb.measures,
        "classes": limb.level.classes(limb),
        "similar": [vars(other) for other in limb.similar],
        "flags": _flags(limb.flags),
    }


def _own_descriptors(limb: Limb) -> Json:
    """With no socket, the recommended template's trimline stands in."""
    if not limb.level.predictors:
        return {}
    layout = lay_out(limb, None, 0)
    points, top = layout.base.points, top_of(layout, lowered_to_scan(layout, template_trimline(layout))[0])
    keys = [part.name for part in fields(Descriptor) if part.name != "socket"]
    return {
        name: {key: getattr(found, key) for key in keys}
        for name, found in described(limb.level, points, points, top)
    }


def _socket(review: Review) -> Json:
    measures = review.limb.level.measure(review.socket.points, review.layout.datum_z)
    return {
        "socket": {f"{name}_change_percent": change for name, change in review.sizing.items()} | measures,
        "zones": {
            name: {
                "depth_mm": review.zones[name],
                "position": (node := review.zone_depths[name].node)
                and review.limb.frame.to_world(review.socket.points[node]),
                "in_socket": name not in review.trimmed,
                "usual_mm": zone.usual_mm,
                "basis": zone.basis,
                "source": zone.source,
            }
            | ({"from_brim": True} if zone.on_brim and not review.origin else {})
            for name, zone in review.layout.template.zones.items()
        },
        "descriptors": {name: asdict(found) for name, found in review.descriptors.items()},
        "girths": [asdict(row) for row in review.girths],
        "trimline": review.trimline,
    } | ({"brim": _brim(review, shape)} if (shape := review.layout.template.shaped_brim) else {})


def _brim(review: Review, shape: ShapedBrim) -> Json:
    sizes = {
        name: {
            "value": found.value,
            "unit": unit_of(shape.sizes[name]),
            "ends": review.limb.frame.to_world(found.ends),
        }
        for name, found in review.brim_sizes.items()
    }
    return {"sizes": sizes, "heights_mm": review.brim_heights_mm}


def _checked(socket: Ranked) -> Json:
    review = socket.review
    head = {"file": socket.name, "score": socket.score, "reasons": socket.reasons}
    return (
        head
        | _socket(review)
        | {"alignment": review.origin and asdict(review.origin), "flags": _flags(review.flags)}
    )


def _precedent(precedent: LibraryAdvice) -> Json:
    similar = [
        {"id": past.id, "distance": past.distance, "source": "synthetic" if precedent.synthetic else "clinic"}
        | {"measures": past.measures, "style": past.style, "comfort": past.comfort, "zones": past.zones}
        for past in precedent.similar
    ]
    library = {name: value for name, value in vars(precedent).items() if name != "similar"}
    return {"library": library} | ({"similar": similar} if similar else {})


def _version(version: Case) -> Json:
    visits = [visit.model_dump(mode="json") for visit in version.visits]
    return {
        "number": version.number,
        "parent": version.parent,
        "date": version.date and version.date.isoformat(),
        "reasons": version.reasons,
        "accepted": version.accepted,
        "frozen": version.frozen,
        "comfort": version.comfort,
        "findings": [finding for visit in visits for finding in visit["findings"]],
        "fittings": visits,
        "fitting_log": [entry.model_dump(mode="json") for entry in version.open_version.visit_log],
    }


def _shell(shell: Shell) -> Json:
    parts = [
        {"file": f"{part.name}.stl", "label": part.label, "material": part.material}
        | {"mass_g": part.mass_g, "size_mm": part.size_mm, "to_scan": part.frame.inverse.matrix}
        for part in shell.parts
    ]
    dimensions = {dimension.key: dimension.value for dimension in shell.dimensions}
    names = (
        "least_wall_mm",
        "size_mm",
        "volume_ml",
        "mass_g",
        "build_height_mm",
        "overhang_mm2",
        "undercut_mm",
    )
    return {
        "settings": shell.specification.values,
        "to_scan": shell.frame.inverse.matrix,
        "parts": parts,
        "dimensions": dimensions,
    } | {name: getattr(shell, name) for name in names}


def _compared(what: str, limb: Limb, change: Comparison | SocketComparison) -> Json:
    return {
        "format": FORMAT,
        "level": limb.level.name,
        "side": limb.side,
        "model": limb.model,
        "compared": what,
        "volume_change_percent": change.volume_change_percent,
        "length_change_mm": change.length_change_mm,
        "girths_mm": {
            key if isinstance(key, str) else f"{key:g}": _pair(*pair)
            for key, pair in change.girths_mm.items()
        },
        "flags": _flags(change.flags),
    }


def _pair(earlier: float, later: float) -> Json:
    return {"earlier": earlier, "later": later, "change": later - earlier}


def _comparison(change: Comparison) -> Json:
    limb, local = change.earlier, change.local
    return (
        _compared("limbs", limb, change)
        | {name: getattr(change, name) for name in ("volume_change_ml", "grade", "sock_ply", "mismatch_mm")}
        | {
            "local_change": local and {name: value for name, value in vars(local).items() if name != "pad"},
            "earlier": limb.measures,
            "later": change.later.measures,
            "later_to_earlier": change.later.frame.then(limb.frame.inverse).matrix,
        }
    )


def _socket_comparison(change: SocketComparison) -> Json:
    load = change.load and {
        "caveat": Load.caveat,
        "sink_mm": asdict(change.load.sink_mm),
        "peaks_kpa": {name: asdict(zone.peak_kpa) for name, zone in change.load.zones.items()},
        "described": list(change.load.described()),
    }
    zones = {name: _pair(*pair) for name, pair in change.zones.items()}
    return _compared("sockets", change.after.limb, change) | {
        "zones_mm": zones,
        "edits": change.edits,
        "load": load,
    }
