"""`estimate_load`: where a socket will press."""

from dataclasses import replace
from numbers import Real

import numpy as np

from socketassist.core.errors import InputError, unknown_name
from socketassist.core.flags import ranked
from socketassist.core.level import plain_name
from socketassist.core.limb import Limb
from socketassist.core.patient import PLAUSIBLE
from socketassist.design.proposal import Design
from socketassist.geometry.arrays import Array, norm, read_only, unit
from socketassist.mechanics.checks import load_flags
from socketassist.mechanics.conditions import LoadCase, Tissue
from socketassist.mechanics.load import Load, Range, Sensitivities, ZoneLoad
from socketassist.mechanics.model import Loaded, LoadError, model_for
from socketassist.mechanics.readout import LoadRegion, Readout, regions
from socketassist.mechanics.uncertainty import Uncertain
from socketassist.mechanics.variants import STEP, variants
from socketassist.socket.measurement import Review


def estimate_load(
    subject: Design | Review, weight_kg: float | None = None, load_case: str | None = None
) -> Load:
    """The pressure and shear between a limb and its socket, by finite elements, each figure with a range.

    It is an estimate that hasn't been compared with measured pressures, and is best used to compare designs.
    `weight_kg` is always the patient's, by default `limb.patient.weight_kg`; a level that bears no weight
    derives what is held from it. `load_case` names one of `load_cases`, by default the first.

    The limb's model is kept, so the next estimate on that limb is quicker. Threads may call this at once.
    Raises `LoadError` for a level without bones or load cases, for a copy of a socket, and where the solver
    finds no equilibrium.
    """
    review = subject.review if isinstance(subject, Design) else subject
    weight_kg, case = chosen_case(review.limb, weight_kg, load_case)
    return read_load(review, weight_kg, case, solved(review, weight_kg, case.name))


def solved(review: Review, weight_kg: float | None = None, load_case: str | None = None) -> Loaded:
    """The equilibrium that an estimate is read from. The arguments and errors are `estimate_load`'s."""
    case = chosen_case(review.limb, weight_kg, load_case)[1]
    if review.layout.template.as_is:
        raise LoadError(
            "this is a copy of a socket, with no scan of the limb in it, so no load can be estimated. To "
            "get one, check the copy against a scan of the limb.",
            code="no_limb",
        )
    return model_for(review, tissue_of(review.limb)).loaded(review, case)


def load_cases(limb: Limb, weight_kg: float | None = None) -> dict[str, LoadCase]:
    """The loads that can be estimated on this limb, by name, for a patient of this weight."""
    return {case.name: case for case in limb.level.load_cases(limb, _weight(limb, weight_kg))}


def tissue_of(limb: Limb) -> Tissue:
    """The limb's tissue, from its level's plugin. Raises `LoadError` if no load can be estimated on it."""
    if not limb.local_bones:
        raise LoadError(
            f"the {limb.level.name} level has no bones in its model, so no load can be estimated.",
            code="no_bones",
        )
    if limb.level.tissue is None:
        raise _no_load_model(limb)
    return limb.level.tissue(limb)


def chosen_case(limb: Limb, weight_kg: float | None, name: str | None) -> tuple[float, LoadCase]:
    """The patient's weight and the load case that these arguments mean."""
    tissue_of(limb)  # a level that has no estimate says so before it asks for a weight
    if not (cases := load_cases(limb, weight_kg)):
        raise _no_load_model(limb)
    key = next(iter(cases)) if name is None else plain_name(str(name))
    if key not in cases:
        raise InputError(
            unknown_name("load case", key, cases), code="unknown_load_case", argument="load_case"
        )
    return _weight(limb, weight_kg), cases[key]


def _no_load_model(limb: Limb) -> LoadError:
    return LoadError(
        f"the {limb.level.name} level has no tissue data or load cases, so no load can be estimated.",
        code="no_load_model",
    )


def _weight(limb: Limb, weight_kg: float | None) -> float:
    weight = limb.patient.weight_kg if weight_kg is None else weight_kg
    (_, _, least, most) = PLAUSIBLE["weight_kg"]
    if weight is None:
        raise InputError(
            "a load estimate needs the patient's weight.", code="weight_needed", argument="weight_kg"
        )
    if not isinstance(weight, Real) or not least <= weight <= most:
        raise InputError(
            f"a weight of {weight!r:.40} isn't plausible. Give {least} to {most} kilograms.",
            code="bad_patient_detail",
            argument="weight_kg",
            detail="weight_kg",
        )
    return float(weight)


def read_load(review: Review, weight_kg: float, case: LoadCase, loaded: Loaded) -> Load:
    """The figures of an equilibrium, with their ranges and flags."""
    readout, bearing = Readout.of(review, loaded), loaded.bearing
    outcomes = [readout.outcome, *loaded.responses(variants(loaded.model, review.limb))]

    def uncertain(values: list[Array] | list[float]) -> Uncertain:
        stacked = np.stack(values, axis=-1)
        return Uncertain(stacked[..., 0], (stacked[..., 1:] - stacked[..., :1]) / STEP)

    pressure, shear = (
        Uncertain(loaded.model.mesh.on_chart(columns.value), loaded.model.mesh.on_chart(columns.shifts))
        for read in (readout.pressure_kpa, readout.shear_kpa)
        for columns in [uncertain([read(outcome) for outcome in outcomes])]
    )
    zones = regions(review)
    means = {name: uncertain(readout.mean_kpa(zone, outcomes)) for name, zone in zones.items()}
    figures = Sensitivities(
        uncertain([readout.sink_mm(outcome) for outcome in outcomes]),
        uncertain([readout.end_share(outcome) for outcome in outcomes]),
        means,
        {name: _peak(zone, pressure, means[name]) for name, zone in zones.items()},
    )
    left = bearing.residual.core
    load = Load(
        review=review,
        weight_kg=weight_kg,
        case=case,
        support_n=float(-bearing.residual.on_wall[:3] @ unit(np.array(case.force_n))),
        imbalance=(float(norm(left[:3])), float(norm(left[3:]))),
        sink_mm=float(figures.sink_mm.value),
        sink_range_mm=_floats(figures.sink_mm.range()),
        tilt_deg=float(np.degrees(np.arccos(min(bearing.state.turn[2, 2], 1)))),
        end_share=float(figures.end_share.value),
        end_share_range=_floats(np.clip(figures.end_share.range(), 0, 1)),
        zones={
            name: _zone_load(review, name, zone, figures, pressure.value, shear.value)
            for name, zone in zones.items()
        },
        pressure_kpa=pressure.value,
        pressure_range_kpa=_maps(pressure),
        shear_kpa=shear.value,
        shear_range_kpa=_maps(shear),
        sensitivities=figures,
    )
    return replace(load, flags=ranked(load_flags(load, loaded.model.tissue)))


def _peak(zone: LoadRegion, pressure: Uncertain, mean: Uncertain) -> Uncertain:
    """The peak may move to another place, so it is found again on either side of each unknown."""
    values = np.append(zone.in_middle(pressure.value), mean.value)[:, None]
    shifts = np.vstack([zone.in_middle(pressure.shifts), mean.shifts])
    peak = np.array(zone.peak_kpa(pressure.value, float(mean.value)))
    return Uncertain(peak, ((values + shifts).max(0) - (values - shifts).max(0)) / 2)


def _zone_load(
    review: Review, name: str, region: LoadRegion, figures: Sensitivities, pressure: Array, shear: Array
) -> ZoneLoad:
    zone, mean, peak = review.layout.template.zones[name], figures.means_kpa[name], figures.peaks_kpa[name]
    return ZoneLoad(
        zone.label,
        zone.over_bone,
        float(mean.value),
        _floats(mean.pressure_range()),
        float(peak.value),
        _floats(np.maximum(peak.pressure_range(), mean.pressure_range())),
        float(region.in_middle(shear).max()),
        divmod(int(region.middle[region.in_middle(pressure).argmax()]), pressure.shape[1]),
    )


def _floats(ends: tuple[Array, Array] | Array) -> Range:
    return float(ends[0]), float(ends[1])


def _maps(field: Uncertain) -> tuple[Array, Array]:
    low, high = field.pressure_range()
    return read_only(low), read_only(high)
