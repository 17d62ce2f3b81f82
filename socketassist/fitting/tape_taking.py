"""How a level's measures are taken, for the form and for the sheet."""

import math

import numpy as np

from socketassist.core.display_units import DisplayUnits
from socketassist.core.level import Level, spoken
from socketassist.core.tape import STEP_MM

LONGEST_PERCENTILE = 97  # of the population's lengths. A longer limb's last girth goes in a spare row


def sheet_rows(level: Level) -> int:
    """How many distances below the datum are offered for a limb with no scan."""
    model = level.population().model
    ends = [model.landmark_index(name) for name in (level.datum, level.tip)]
    heights = model.mean[ends, 2] + model.member_scores @ model.modes[:, ends, 2]
    lengths = model.member_scales * (heights[:, 0] - heights[:, 1])
    return math.ceil(np.percentile(lengths, LONGEST_PERCENTILE) / STEP_MM)


def how_to_measure(level: Level, units: DisplayUnits) -> str:
    """The level's own words on its datum, and then what holds for every level."""
    flexion_deg, datum = 5 * round(level.population().model.flexion_deg[0] / 5), spoken(level.datum)
    step = "inch" if units.lengths == "in" else f"{STEP_MM:g} mm"
    sentences = [
        f"Hold the {level.joint} bent about {flexion_deg} degrees." * bool(flexion_deg),
        level.finding_datum,
        f"Take the length, and a girth every {step} down from the {datum}, square to the limb and "
        "without pulling the tape tight.",
        "Leave out a level where the tape can't go round the limb alone.",
        "The widths at each level are optional.",
    ]
    return " ".join(filter(None, sentences))
