"""The transtibial landmarks, and the direction in which each is carried from its bone to the skin."""

import math

from socketassist.plugin import LandmarkSpec

FORWARDS = (0.0, -1.0, 0.0)
BACKWARDS_LATERAL = (-math.cos(math.radians(20)), math.sin(math.radians(20)), 0.0)

LANDMARKS = (
    LandmarkSpec("patellar_tendon", FORWARDS, True, ("MPT", "mid patellar tendon", "patella tendon")),
    LandmarkSpec("tibial_tuberosity", FORWARDS, True, ("TT", "tibial tubercle")),
    LandmarkSpec("fibular_head", BACKWARDS_LATERAL, True, ("FH", "fibula head")),
    LandmarkSpec("distal_tibia", FORWARDS, False, ("TE", "tibial end")),
    LandmarkSpec("distal_fibula", BACKWARDS_LATERAL, False, ("FE", "fibular end")),
    LandmarkSpec("distal_end", None, False, ("DE",)),
)
