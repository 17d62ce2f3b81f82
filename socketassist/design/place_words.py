"""Places on a socket, as a prosthetist would say them."""

import math
from collections.abc import Collection
from itertools import count

from socketassist.core.level import spoken

# For each quarter of the limb, from the front by way of the lateral side: its name, and the ways round from
# its middle to smaller and to larger angles.
QUARTERS = (
    ("Anterior", "medially", "laterally"),
    ("Lateral", "towards the front", "towards the back"),
    ("Posterior", "laterally", "medially"),
    ("Medial", "towards the back", "towards the front"),
)
AROUND_STEP_MM = 10  # less than lies between two patches, so that the place alone tells them apart
LONGEST_DATUM = 18  # characters, for which a patch's name has room
INKED = "ink_"
SIDES, ENDS = ("medial", "lateral"), {"front": "antero", "back": "postero"}


def patch_name(angle: float, radius_mm: float, up_mm: float, datum: str, taken: Collection[str] = ()) -> str:
    """For a patch at this angle in radians, and this far above the level of the landmark `datum`."""
    quarter = round(angle / (math.pi / 2))
    side, *ways = QUARTERS[quarter % 4]
    around_mm = AROUND_STEP_MM * round((angle - quarter * math.pi / 2) * radius_mm / AROUND_STEP_MM)
    height = f"{abs(up_mm):.0f} mm {'above' if up_mm > 0 else 'below'}" if round(up_mm) else "level with"
    level = spoken(datum) if len(datum) <= LONGEST_DATUM else "reference level"
    name = f"{side} patch, {height} the {level}"
    name += f", {abs(around_mm)} mm {ways[around_mm > 0]}" * bool(around_mm)
    # A patch keeps its name when it is moved, so another may come to lie where it was.
    return next(new for n in count(1) if (new := name + f" ({n})" * (n > 1)) not in taken)


def outline_label(name: str) -> str:
    """An outline that was taken from the ink has a key for its name, as in `ink_area_3`."""
    return f"Inked {spoken(name.removeprefix(INKED))}" if name.startswith(INKED) else name


def trim_point_label(name: str) -> str:
    """Such as "Trimline at the back of the medial wing", for a template's point `medial_wing_back`."""
    words = spoken(name).split()
    ends, rest = [word for word in words if word in ENDS], [word for word in words if word not in ENDS]
    if any(character.isdigit() for character in name):  # it is only counted
        return f"Trimline point {spoken(name)}"
    if len(ends) != 1 or not rest:
        return f"Trimline at the {spoken(name)}" + " side" * (name in SIDES)
    if len(rest) == 1 and rest[0] in SIDES:
        return f"Trimline at the {ENDS[ends[0]]}{rest[0]} corner"
    return f"Trimline at the {ends[0]} of the {' '.join(rest)}"
