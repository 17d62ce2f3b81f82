"""Sock ply and thickness."""

import numpy as np

from socketassist.core.evidence import Figure

_UNDER_LOAD = "a sock's thickness under load"
THICKNESS_MM = {ply: Figure(mm, "assumed", _UNDER_LOAD) for ply, mm in ((1, 0.7), (3, 1.2), (5, 1.5))}
THICKEST = max(THICKNESS_MM)


def thickness_mm(ply: int) -> float:
    """Of as many of the thickest socks as fit into `ply`, and one for the rest."""
    whole, rest = divmod(abs(ply), THICKEST)
    plies, mm = [0, *THICKNESS_MM], [0, *(figure.value for figure in THICKNESS_MM.values())]
    return float(np.sign(ply) * (whole * mm[-1] + np.interp(rest, plies, mm)))


def ply_for(gap_mm: float) -> int:
    """The ply of socks that best fills a gap."""
    return min(range(60), key=lambda ply: abs(thickness_mm(ply) - gap_mm))
