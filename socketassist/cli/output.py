"""The results that the commands print."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from itertools import chain
from typing import Any

import socketassist as sa
from socketassist.cli.printing import print_line, wrapped
from socketassist.core.confirmation import doubt_mm, source_of
from socketassist.core.level import spoken
from socketassist.core.restating import MEASURED_FLAGS, restated
from socketassist.fitting.tape_checks import from_measures_words
from socketassist.formats.names import place_words, style_title
from socketassist.formats.user_settings import saved_units

LABEL_WIDTH = 34


def show(subject: object, result: dict[str, Any], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result, indent=1))
        return
    if isinstance(subject, sa.Design):
        lines: Iterator[str] = chain(_design_lines(subject), _girth_part_and_load_lines(subject, result))
    elif isinstance(subject, sa.Limb):
        lines = _limb_lines(subject, result["descriptors"])
    elif "verdict" in result:
        lines = iter(wrapped(result["described"], 0))
    else:
        lines = _check_lines(result) if "sockets" in result else _change_lines(result)
    for line in (*lines, "", *_flag_lines(result["flags"], "sockets" not in result)):
        print_line(line)


def _row(label: str, figures: str) -> str:
    return f"  {label[:1].upper() + label[1:]:<{LABEL_WIDTH}}{figures}"


def _check_lines(result: dict[str, Any]) -> Iterator[str]:
    for place, socket in enumerate(result["sockets"], 1):
        yield (
            f"{place}. {socket['file']}: score {socket['score']:.0f}, volume "
            f"{socket['socket']['volume_change_percent']:+z.1f} %"
        )
        yield from wrapped(f"  {socket['reasons'][0]}", 2)
        yield from (
            _row(place_words(name).removeprefix("the "), f"{zone['depth_mm']:z6.1f} mm")
            for name, zone in socket["zones"].items()
        )
        yield from (*_flag_lines(socket["flags"]), "")


def _change_lines(result: dict[str, Any]) -> Iterator[str]:
    units, of_limbs = saved_units(), result["compared"] == "limbs"
    length, grade = units.change(result["length_change_mm"]), f" Grade: {result.get('grade')}" * of_limbs
    whole = f"Volume {result['volume_change_percent']:+z.1f} %, length {length}."
    yield f"Comparing the {result['compared']}. {whole}{grade}"
    for down, girth in result["girths_mm"].items():
        level = f"{down} %" if of_limbs else units.text(float(down))
        yield f"  girth {level:>7} down {units.number(girth['earlier']):>6} to {units.text(girth['later'])}"
    yield from result.get("edits", ())
    if load := result.get("load"):
        yield from ("", *load["described"], load["caveat"])


def _heading(limb: sa.Limb) -> str:
    flexed = "" if limb.fit.flexion_deg is None else f", flexed {limb.fit.flexion_deg:z.0f} degrees"
    origin = from_measures_words(limb) or f"scanned in {limb.scan.units}"
    length = saved_units().text(limb.measures["length_mm"])
    return (
        f"{limb.side.capitalize()} {limb.level.name} limb: {length} long, "
        f"{limb.measures['volume_ml']:.0f} ml, {origin}{flexed}"
    )


def _limb_lines(limb: sa.Limb, descriptors: dict[str, Any]) -> Iterator[str]:
    yield from (_heading(limb), "")
    level = limb.level
    yield from (
        _row(usual.label, restated(usual.shown(limb.measures[key]), saved_units()))
        for key, usual in level.measures.items()
    )
    for name, found in descriptors.items():
        yield _row(level.predictors[name].label, f"{found['limb']:.0f} {level.predictors[name].unit}")
    yield from (_row(f"{spoken(name)} class", kind) for name, kind in level.classes(limb).items())
    yield from ("", *(f"  Mode {mode.mode}: {mode.words}" for mode in limb.modes))
    yield ""
    for name, mark in limb.landmarks.items():
        position = "".join(f"{value:z9.1f}" for value in mark.position)
        yield _row(spoken(name), f"{position}   +/- {doubt_mm(limb, name):.0f} mm, {source_of(limb, name)}")


def _design_lines(design: sa.Design) -> Iterator[str]:
    yield _heading(design.limb)
    held = f", {spoken(design.suspension)} suspension" if design.suspension else ""
    recommended = style_title(design.limb.level.name, design.recommendation.template)
    yield f"Template: {design.template.title}{held}. Recommended: {recommended}"
    yield from wrapped(f"Interface: {design.interface_words}", 2)
    yield ""
    template = design.review.layout.template  # whose ranges suit this limb
    for name, zone in template.zones.items():
        low, high = zone.usual_mm
        usual = f"usually {low:.3g} to {high:.3g} ({zone.basis})"
        remark = "above the brim" if name in design.review.trimmed else usual
        yield _row(zone.label, f"{design.zones[name]:z6.1f} mm   {remark}")
    for name, sizing in template.sizing.items():
        usual = f"{sizing.change_percent:.3g}, SD {sizing.sd:.3g} ({sizing.basis})"
        yield _row(sizing.label, f"{design.review.sizing[name]:z6.1f} %    usually {usual}")


def _girth_part_and_load_lines(design: sa.Design, result: dict[str, Any]) -> Iterator[str]:
    units = saved_units()
    added = units.text(math.tau * result["liner_mm"])
    yield from ("", f"  {f'Below, {units.lengths}':>10}{'Limb girth':>12}{'Tape':>8}{'Socket':>8}")
    for row in result["girths"]:
        below, limb, socket = (units.number(row[f"{of}_mm"]) for of in ("below", "limb", "socket"))
        yield f"  {below:>10}{limb:>12}{units.number(row['tape_mm']) if row['tape_mm'] else '':>8}{socket:>8}"
    yield from [f"  The limb's girths are without its liner and socks, which add {added}."] * bool(
        result["liner_mm"]
    )
    if shell := result["shell"]:
        yield from (
            "",
            *(f"  {part['file']:<{LABEL_WIDTH}}{part['mass_g']:6.0f} g" for part in shell["parts"]),
        )
        yield _row(
            "Wall", "{thinnest_wall_mm:6.1f} to {thickest_wall_mm:.1f} mm".format(**shell["dimensions"])
        )
    if strength := result.get("strength"):
        from socketassist.fabrication.settings import setting_named  # only a design needs the solids

        material = setting_named("material").words(strength["material"])
        yield from ("", f"Strength in {material}: it {'passes' if strength['passes'] else 'fails'}.")
        yield strength["caveat"]
        for test, place in (("one overload", strength["weakest"]), ("fatigue", strength["fatigue"])):
            factor = sa.WeakPlace(**place).shown
            yield f"  {test:<24}{factor:>6} is the safety factor, at {place['place']}"
    if load := result.get("load"):
        moves = "sinks" if load["sink_mm"] >= 0 else "draws out"
        yield from (
            "",
            f"Load, {spoken(load['case'])}: the limb {moves} {abs(load['sink_mm']):.1f} mm.",
            load["caveat"],
        )
        labels = {name: zone.label for name, zone in design.template.zones.items()}
        for name, zone in load["zones"].items():
            low, high = zone["peak_range_kpa"]
            yield _row(
                labels.get(name, spoken(name)),
                f"{zone['peak_kpa']:6.0f} kPa at its peak ({low:.0f} to {high:.0f})",
            )


def _flag_lines(flags: list[dict[str, Any]], mention_none: bool = True) -> Iterator[str]:
    for flag in flags:
        said, is_measured = f"{flag['message']} {flag['advice']}", flag["code"] in MEASURED_FLAGS
        text = f"{flag['severity'].upper():<9}{restated(said, saved_units(), lengths=is_measured)}"
        if flag["severity"] == "alert":
            text += f" [{flag['code']}{', accepted' * (flag['acknowledged'] is not None)}]"
        yield from wrapped(text, 9)
    if mention_none and not flags:
        yield "No flags."
