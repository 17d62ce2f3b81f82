"""Flags about a load estimate. It hasn't been compared with measured pressures, so none is an alert."""

from collections.abc import Iterator

from socketassist.core.flags import Flag
from socketassist.mechanics.conditions import Tissue
from socketassist.mechanics.load import Load
from socketassist.mechanics.uncertainty import UNCHECKED_BONES


def load_flags(load: Load, tissue: Tissue) -> Iterator[Flag]:
    """A figure over its limit is a warning if its whole range is, and otherwise a note."""
    limb, limit = load.review.limb, tissue.bone_peak_kpa
    for name, zone in load.zones.items():
        if zone.over_bone and zone.peak_kpa > limit.value:
            low, high = zone.peak_range_kpa
            x, y, z = limb.frame.to_world(limb.chart.points[zone.peak_node]).tolist()
            yield Flag(
                "peak_on_bone",
                "warning" if low > limit.value else "info",
                name,
                f"{zone.label}: an estimated peak of {zone.peak_kpa:.0f} kPa "
                f"({low:.0f} to {high:.0f}) over bone.",
                "Palpate it. Deepen its relief, or give more support where the tissue tolerates it.",
                limit.citation,
                zone.peak_kpa,
                (0.0, limit.value),
                (x, y, z),
            )
    if load.end_share > tissue.end_share.value:
        low, high = load.end_share_range
        yield Flag(
            "end_bearing",
            "warning" if low > tissue.end_share.value else "info",
            limb.level.tip,
            f"The limb's end bears an estimated {load.end_share:.0%} of the load ({low:.0%} to {high:.0%}).",
            "Give more support higher up, with a tighter fit or deeper carves, before more room at the end.",
            tissue.end_share.citation,
            load.end_share,
            (0.0, tissue.end_share.value),
        )
    if not tissue.bones_checked:
        yield Flag(
            "bones_unchecked",
            "info",
            "limb",
            "This level's estimated bones haven't been checked against real ones, so the ranges are wider.",
            "Use the load estimate to compare designs, and palpate the bony points.",
            UNCHECKED_BONES.citation,
        )
