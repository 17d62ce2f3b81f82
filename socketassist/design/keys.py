"""The keys of `Design.set`: what each one changes in a design's `Edits`."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from numbers import Real
from typing import Any

from socketassist.core.edits import GIRTH_KEY, MEASURE_LABELS, Edits, Patch, ZoneMove
from socketassist.core.errors import InputError
from socketassist.core.level import plain_name, spoken
from socketassist.core.numbers import parse_number
from socketassist.core.refusals import out_of_range
from socketassist.design.brim_sizing import SIZE_LIMITS
from socketassist.design.controls import PLAIN, TRIMLINE_PARTS, Control, girth_label, girth_limits
from socketassist.design.trimline_edits import crossing_point
from socketassist.geometry.sections import measure_of, section
from socketassist.socket.brim_sizes import unit_of
from socketassist.socket.girths import level_range
from socketassist.socket.layout import Layout
from socketassist.socket.trimline import template_points

Setting = float | str | None  # text is read as a number; None or "reset" takes the edit back
# These keys can only be reset.
WHOLE: dict[str, dict[str, Any]] = {
    "brush": {"strokes": ()},
    "drawn_trimline": {"drawn_trimline": (), "earlier_trimlines": ()},
    "set_aside": {"set_aside": None},
    "anatomy_moved": {"anatomy_moved_mm": 0},
}
PLACING = ("up_mm", "around_mm", "angle_deg", "around_deg")  # the last parts of the keys that move a handle
Fields = dict[str, Any]  # an `Edits` as plain data, while it is being changed


class _UnknownKey(Exception):
    pass


def with_settings(
    layout: Layout, edits: Edits, settings: Mapping[str, Setting], controls: Callable[[], Iterable[Control]]
) -> Edits:
    """The edits with these keys set. `controls` is only called to word a refusal."""
    fields: Fields = dict(edits)
    numbers: dict[str, float | None] = {}
    for typed, setting in settings.items():
        kind, _, name = (key := str(typed)).partition(".")
        if not (kind in ("patch", "outline") and name in (*edits.patches, *edits.outlines)):
            key = key.strip()
        try:
            numbers[key] = _number(key, setting, controls)
            fields |= _changes(layout, fields, key, numbers[key])
        except _UnknownKey:
            raise unknown_key(key, controls()) from None
        handle, _, last = key.rpartition(".")
        typed_place = handle if last in PLACING else key if kind == "trimline" else None
        fields["picked"] = [other for other in fields["picked"] if other != typed_place]
    for name, patch in fields["patches"].items():
        if missing := [f"patch.{name}.{part}" for part in ("angle_deg", "up_mm") if part not in dict(patch)]:
            message = f"the new patch {name!r} needs a place. Set {' and '.join(missing)} with it."
            raise InputError(message, code="bad_edit", key=f"patch.{name}")
        if "depth_mm" not in dict(patch):
            message = f"there is no patch {name!r}. To add it, set its depth too: patch.{name}."
            raise InputError(message, code="bad_edit", key=f"patch.{name}")
    try:
        changed = edits.but(**fields)
    except InputError as error:
        message = next(_beyond_limits(numbers, controls), str(error))
        raise InputError(message, code=error.code, key=error.fields["key"]) from None
    if changed.trim_points != edits.trim_points and (point := crossing_point(layout, changed)):
        message = f"the trimline's {spoken(point)} point would pass its neighbour. Move it less far around."
        raise InputError(message, code="bad_edit", key=f"trimline.{point}.around_deg")
    return changed


def unknown_key(key: str, controls: Iterable[Control]) -> InputError:
    """The error for a key that no control has, with the nearest one."""
    known = list(controls)
    nearest = get_close_matches(key.lower(), [control.key for control in known], n=1, cutoff=0.4)
    main = [control.key for control in known if control.group in ("zones", "size", "brim", "trimline")]
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    message = (
        f"unknown zone or edit {key[:60]!r}.{hint} Choose from: {', '.join(main)}; or a key such as "
        "ZONE.up_mm, girth_50, trimline.POINT or patch.NAME."
    )
    return InputError(message, code="unknown_key", key=key, nearest=nearest[0] if nearest else None)


def _control(key: str, controls: Callable[[], Iterable[Control]]) -> Control | None:
    return next((each for each in controls() if each.key in (key, plain_name(key))), None)


def _beyond_limits(
    numbers: Mapping[str, float | None], controls: Callable[[], Iterable[Control]]
) -> Iterator[str]:
    """A refusal for each number that its control doesn't allow, under that control's label."""
    for key, value in numbers.items():
        control = _control(key, controls)
        if control and value is not None and not control.limits[0] <= value <= control.limits[1]:
            yield out_of_range(control.label, value, control.limits, control.unit)


def _number(key: str, setting: Setting, controls: Callable[[], Iterable[Control]]) -> float | None:
    if setting is None or (isinstance(setting, str) and setting.strip().lower() == "reset"):
        return None
    if isinstance(setting, str):
        try:
            return parse_number(setting, _unit(plain_name(key)), "")
        except InputError as error:
            cause = str(error)
    elif isinstance(setting, bool) or not isinstance(setting, Real) or not math.isfinite(setting):
        cause = f" can't be {setting!r:.40}. Give a number."
    else:
        return float(setting)
    label = control.label if (control := _control(key, controls)) else key[:60]
    raise InputError(label + cause, code="bad_edit", key=key)


def _unit(key: str) -> str:
    if key in PLAIN:
        return PLAIN[key][2]
    return "deg" if key.endswith("_deg") else "x" if key.endswith((".width", ".height")) else "mm"


def _changes(layout: Layout, fields: Fields, typed: str, value: float | None) -> Fields:
    """The fields of `Edits` that one key changes, with their new values."""
    zones, brim = layout.template.zones, layout.template.brim
    key = typed if typed in zones else plain_name(typed)
    head, _, rest = key.partition(".")
    if key in zones:
        moves = fields["moves"] if value is not None else _with(fields["moves"], key, None)
        return {"depths": _with(fields["depths"], key, value), "moves": moves}
    if match := re.match(GIRTH_KEY, typed.lower()) or re.match(GIRTH_KEY, key):
        return {"girths": _girth(layout, fields["girths"], match[1], float(match[2]), value)}
    if head in zones and rest in ZoneMove.model_fields:
        return {"moves": _with_field(fields["moves"], head, rest, value, dict(ZoneMove()))}
    if (
        key in PLAIN
        and not (key == "flare" and not brim)
        and not (key == "shelf" and not (brim and brim.shelf))
    ):
        field = PLAIN[key][0]
        return {field: Edits.model_fields[field].default if value is None else value}
    if key in TRIMLINE_PARTS:
        return {"brim": with_lift(fields["brim"], *TRIMLINE_PARTS[key], value or 0)}
    if key in WHOLE and value is None:
        return WHOLE[key]
    if head == "brim" and brim and brim.shape and rest in brim.shape.sizes:
        least, most = SIZE_LIMITS[(size := brim.shape.sizes[rest]).kind]
        if value is not None and not least <= value <= most:
            message = out_of_range(size.label, value, (least, most), unit_of(size))
            raise InputError(message, code="bad_edit", key=key, limits=(least, most))
        return {"brim_sizes": _with(fields["brim_sizes"], rest, value)}
    if head == "trimline":
        return {"trim_points": _trim_point(layout, fields["trim_points"], rest, value)}
    name = typed.partition(".")[2]  # a user's own name keeps its capitals and its spaces
    if head == "patch" and name:
        return {"patches": _patch(fields["patches"], name, value)}
    if head == "outline" and name in fields["outlines"]:
        outline = None if value is None else dict(fields["outlines"][name]) | {"depth_mm": value}
        return {"outlines": _with(fields["outlines"], name, outline)}
    raise _UnknownKey


def with_lift(moves: Iterable[Any], angle_deg: float, half_width_deg: float, up_mm: float) -> list[Fields]:
    """`Edits.brim` with the lift around one angle set, or taken out if it is 0."""
    part = {"angle_deg": angle_deg, "half_width_deg": half_width_deg}
    others = [move for move in map(dict, moves) if not part.items() <= move.items()]
    return [*others, part | {"up_mm": up_mm}] if up_mm else others


def _with(mapping: Mapping[str, Any], name: str, value: Any) -> Fields:
    """With one entry set, or taken out if the value is None."""
    return {key: item for key, item in {**mapping, name: value}.items() if item is not None}


def _with_field(
    moves: Mapping[str, Any], name: str, field: str, value: float | None, unmoved: Fields
) -> Fields:
    move = dict(moves.get(name, unmoved)) | {field: unmoved[field] if value is None else value}
    return _with(moves, name, None if move == unmoved else move)


def _trim_point(layout: Layout, moves: Mapping[str, Any], key: str, value: float | None) -> Fields:
    name, _, field = key.partition(".")
    if name not in template_points(layout) or field not in ("", "up_mm", "around_deg"):
        raise _UnknownKey
    if value is None and not field:
        return _with(moves, name, None)
    return _with_field(moves, name, field or "up_mm", value, {"up_mm": 0, "around_deg": 0})


def _patch(patches: Mapping[str, Any], key: str, value: float | None) -> Fields:
    name, _, field = key.rpartition(".")
    if key in patches or field not in Patch.model_fields:
        name, field = key, "depth_mm"
    if value is None and name not in patches:
        raise _UnknownKey
    if value is None and field == "depth_mm":
        return _with(patches, name, None)
    patch = dict(patches.get(name, {}))
    if value is None and Patch.model_fields[field].is_required():  # its place has no usual value
        return dict(patches)
    return _with(patches, name, _with(patch, field, value))


def _girth(
    layout: Layout, targets: Mapping[str, float], measure: str, below: float, value: float | None
) -> Fields:
    key, (highest, lowest) = f"{measure}_{below:zg}", level_range(layout)
    if value is not None:
        if not highest <= below <= lowest:
            datum = spoken(layout.limb.level.datum)
            message = (
                f"this limb has no level {below:g} mm below the {datum}. The lowest is {int(lowest)} mm."
            )
            raise InputError(message, code="bad_edit", key=key)
        limb_mm = measure_of(section(layout.limb.chart.points, layout.datum_z - below), measure)
        least, most = girth_limits(limb_mm, measure, layout.liner_mm)
        if not least <= value <= most:
            message = (
                f"{girth_label(layout.limb.level, measure, below)} can't be {value:g} mm, where the limb's "
                f"is {limb_mm:.0f} mm. Give the whole {MEASURE_LABELS[measure].replace('Girth', 'girth')}, "
                f"from {least:g} to {most:g} mm."
            )
            raise InputError(message, code="bad_edit", key=key, limits=(least, most))
    return _with(targets, key, value)
