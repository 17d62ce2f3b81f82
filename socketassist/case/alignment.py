"""Alignment transfer: a version has built in what was changed at the adapters of the last one that was tried.

It is worked out from the fittings whenever they or the design change, so it can't be applied twice.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from socketassist.case.version import Content, Version
from socketassist.case.visits import adapters_after
from socketassist.core.errors import InputError
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.fabrication.adapters import TAKES_UP, Adapters, Transfer
from socketassist.fabrication.bench import bench_frame, true_hand
from socketassist.fabrication.height import datum_above_mm, raised_mm
from socketassist.fabrication.settings import setting_named
from socketassist.fabrication.specification import Specification
from socketassist.geometry.frames import Frame


def adapters_of(version: Version) -> Adapters:
    """As a version's fittings have left them."""
    return adapters_after(version.visits.values())


def carried_words(version: Version) -> Iterator[str]:
    """What the next socket takes from the adapters of a version's fittings, and what it doesn't."""
    adapters, content = adapters_of(version), version.content.value
    length = Adapters(lengthened_mm=adapters.lengthened_mm)
    if not (rest := adapters.model_copy(update={"lengthened_mm": 0.0})).are_neutral:
        yield f"The next socket has this change at the adapters built in: {rest.described()}."
    slides = rest.foot_forward_mm or rest.foot_lateral_mm
    if slides and Specification(content.design, content.fabrication).fitting.opens:
        yield "Its lock must stay under the pin, though, so a slide may be left for an offset adapter."
    if not length.are_neutral:
        yield f"The change of length ({length.described()}) isn't built in. It is made in the pylon."


def _last_tried(versions: Mapping[int, Version], version: Version) -> Version | None:
    """The nearest of its ancestors that has a fitting."""
    while (parent := versions.get(version.parent or 0)) and parent.number < version.number:
        if (version := parent).visits:
            return version
    return None


def _ever_adjusted(versions: Mapping[int, Version]) -> bool:
    """Most cases never were, and this tells so without reading any design."""
    logged = (entry.visit for version in versions.values() for entry in version.visit_log)
    return any(visit and not adapters_after([visit]).are_neutral for visit in logged)


def aligned(versions: Mapping[int, Version], version: Version) -> Version:
    """A version that isn't frozen, with the alignment that the fittings of its ancestors call for."""
    if version.seal or not (version.parent and _ever_adjusted(versions)):
        return version
    content, tried = version.content.value, _last_tried(versions, version)
    had, wanted = content.fabrication.transfer, _transfer(tried, content.design.limb) if tried else None
    if had == wanted:
        return version
    # A setting that was typed for the tried version takes up the change. One that was typed since stays.
    source = versions.get(max(tried.number if tried else 0, had.version if had else 0), version)
    before, after = (_typed(source, transfer) for transfer in (had, wanted))
    typed = {key: after.get(key) for key, value in content.fabrication if before.get(key) == value}
    return version.holding(Content(content.design, content.fabrication.changed(transfer=wanted, **typed)))


def _typed(source: Version, transfer: Transfer | None) -> dict[str, float]:
    """The alignment's settings that were typed for a version, as they read with any transfer from it."""
    typed = {key: value for key, value in source.content.value.fabrication if key in TAKES_UP}
    if transfer and transfer.version == source.number:
        return {key: value for key in typed if _can_be_typed(key, value := transfer.settings[key])}
    return typed


def _can_be_typed(key: str, value: float) -> bool:
    try:
        setting_named(key).checked(value)
    except InputError:
        return False
    return True


def _transfer(tried: Version, limb: Limb) -> Transfer | None:
    """What a tried version passes on to a socket for this limb."""
    if (tried.limb.level, tried.limb.side) != (limb.level.name, limb.side):
        return None
    content = tried.content.value
    transfer = content.fabrication.transfer if adapters_of(tried).are_neutral else _found_on(tried)
    return transfer and transfer.at(_on_limb(transfer.pylon, content.design.limb, limb))


def _found_on(tried: Version) -> Transfer:
    """From the bench frame of the very shell that was tried, in its own limb's frame."""
    design, adapters = tried.content.value.design, adapters_of(tried)
    if shell := tried.parts and tried.parts.value.shell:
        made, bench = shell.specification, design.limb.frame.inverse.then(shell.bench)
    else:  # only its mould was kept
        made = Specification(design, tried.content.value.fabrication)
        bench = bench_frame(design.review.socket.points, made)
    pylon = adapters.pylon(bench.then(true_hand(design.limb.side)), design.limb.level)
    # A lock's offsets count from under its pin, which no slide moves.
    taken = {
        k: getattr(adapters, name) * (k.endswith("deg") or not made.fitting.opens)
        for k, name in TAKES_UP.items()
    }
    settings = {
        key: round(getattr(made, key) + taken.get(key, 0), 3) for key in (*TAKES_UP, "contracture_deg")
    }
    raised = raised_mm(made) + datum_above_mm(made, pylon) - datum_above_mm(made, bench)
    return Transfer(
        version=tried.number, adapters=adapters, settings=settings, raised_mm=round(raised, 2)
    ).at(pylon)


def _on_limb(frame: Frame, was: Limb, now: Limb) -> Frame:
    """From one limb's frame to another's.

    A refit moves the limb's frame over the scan, and the foot must stay where it is against the skin. A later
    scan is on the earlier one's skeleton, so those two share their frame.
    """
    while now.record and was.record and now.record.scan_id != was.record.scan_id:
        if not now.record.earlier:
            return frame
        now = now.record.earlier.limb
    over_scan = was.frame.then(frame)
    rescaled = replace(over_scan, origin=over_scan.origin * now.scan.mm_per_unit / was.scan.mm_per_unit)
    return now.frame.inverse.then(rescaled)


def alignment_flags(versions: Mapping[int, Version], version: Version) -> Iterator[Flag]:
    """An alert for a socket that was made before the fitting that it follows was recorded or corrected."""
    if version.visits or not (version.seal and _ever_adjusted(versions)):
        return
    tried, content = _last_tried(versions, version), version.content.value
    had, wanted = content.fabrication.transfer, _transfer(tried, content.design.limb) if tried else None
    if (had and (had.version, had.adapters)) != (wanted and (wanted.version, wanted.adapters)):
        # A change counts from the socket that was tried, which has the earlier ones built in.
        base = max(each.version for each in (wanted, had) if each)
        now, made = (
            each.adapters.described() if each and each.version == base else "no change"
            for each in (wanted, had)
        )
        yield Flag(
            "alignment_outdated",
            "alert",
            "alignment",
            f"Counted from version {base}'s socket, the fittings now give this at the adapters: {now}. This "
            f"socket was made with: {made}.",
            "Branch a version, which has the present alignment, or make up the difference at the adapters."
            + " The order that was written has the earlier one." * bool(version.ordered),
            "derived: the case's fittings",
        )


def unrecorded_slide_flags(versions: Mapping[int, Version], version: Version) -> Iterator[Flag]:
    """A warning where the socket that was tried needed an offset adapter, and its fitting gives no slide."""
    transfer = version.content.value.fabrication.transfer
    if not (transfer and (tried := versions.get(transfer.version)) and tried.parts):
        return
    is_stated = any(name.startswith("foot_") for visit in tried.visits.values() for name in visit.adapters)
    shell = None if is_stated else tried.parts.value.shell
    for flag in shell.flags if shell else ():
        if flag.code == "slide_not_built_in":
            yield Flag(
                "slide_not_recorded",
                "warning",
                "alignment",
                f"Version {tried.number} needed an offset adapter of {flag.value:.0f} mm, and its fitting "
                "records no slide. So this socket's alignment has none.",
                "If an offset adapter was used, correct that fitting to give its slide. If not, give 0.",
                "derived: the case's fittings",
            )
