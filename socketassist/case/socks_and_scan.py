"""A change of size that the socks called for holds for one scan: the next one shows the limb as it is."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from socketassist.case.version import Version
from socketassist.core.flags import Flag
from socketassist.design.controls import PLAIN
from socketassist.design.proposal import Design
from socketassist.socket.socks import THICKNESS_MM

SOCKS_PUT_BACK = (
    "The change of size that the socks called for is taken back. The new scan sets the size, and the depths "
    "count from its skin."
)
_ONE_PLY = THICKNESS_MM[1]


def before_socks(design: Design, line: Sequence[Version]) -> Design:
    """At the size from before any socks were counted on the scan of `line`: a version and its ancestors."""
    tried = [each for each in line[1:] if each.visits and each.limb.scan_id == line[0].limb.scan_id]
    if not any(visit.sock_ply is not None for each in tried for visit in each.visits.values()):
        return design
    return design.set({"all_round": tried[-1].content.value.design.edits.all_round_mm})


def socks_and_scan_flags(line: Sequence[Version]) -> Iterator[Flag]:
    """`line` is a version and then its ancestors. A fitting on the later scan settles the matter."""
    for version, parent in pairwise(line):
        if version.visits:
            return
        if version.limb.scan_id != parent.limb.scan_id:
            if SOCKS_PUT_BACK in version.reasons:
                yield from _unconfirmed(line[0], parent)
            return


def _unconfirmed(own: Version, earlier: Version) -> Iterator[Flag]:
    design = own.content.value.design
    limb, size = design.limb, earlier.decisions.value.get(PLAIN["all_round"][1])
    changes = limb.record.earlier.flags if limb.record and limb.record.earlier else ()
    percent = next((flag.value for flag in changes if flag.code == "volume_change"), None)
    if percent is None or not size:
        return
    radius_mm = math.sqrt(1000 * limb.measures["volume_ml"] / (math.pi * limb.measures["length_mm"]))
    socks_mm, scan_mm = float(size.text), percent / 100 * radius_mm / 2
    short_mm = math.copysign(1, socks_mm) * (socks_mm - scan_mm - design.edits.all_round_mm)
    if short_mm > _ONE_PLY.value:
        message = (
            f"By the socks, version {earlier.number} was made {_way(socks_mm)} all round. By the later scan, "
            f"the limb is {_way(scan_mm)}, so this socket is {'looser' if socks_mm < 0 else 'tighter'} than "
            "that one."
        )
        advice = "Check when and how the limb was scanned. If the socks were right, set Size all round."
        yield Flag("socks_and_scan", "warning", "volume", message, advice, _ONE_PLY.citation, short_mm)


def _way(mm: float) -> str:
    return f"{abs(mm):.1f} mm {'smaller' if mm < 0 else 'larger'}"
