"""The transradial landmarks, and the direction in which each is carried from its bone to the skin."""

import math

from socketassist.plugin import LandmarkSpec

BEHIND_AND_UP = (0.0, math.cos(math.radians(25)), math.sin(math.radians(25)))
MEDIAL, LATERAL = (1.0, 0.0, 0.0), (-1.0, 0.0, 0.0)

LANDMARKS = (
    LandmarkSpec("olecranon", BEHIND_AND_UP, True, ("OL",)),
    LandmarkSpec("medial_epicondyle", MEDIAL, True, ("ME", "medial condyle")),
    LandmarkSpec("lateral_epicondyle", LATERAL, True, ("LE", "lateral condyle")),
    LandmarkSpec("distal_end", None, False, ("DE",)),
)
