"""What a front end needs to show a scan whose anatomy hasn't been found."""

import numpy as np

from socketassist.core.scan import Scan
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh

SAMPLES = 3000
END_SHARE = 0.6  # each end is what lies beyond this share of the way from the middle


def upright_frame(scan: Scan) -> Frame:
    """Along the scan's longest direction, with its thinner end down, in the scan's own units."""
    points = Mesh(scan.vertices, scan.faces).sample(SAMPLES)
    centre = points.mean(0)
    _, front, up = np.linalg.eigh(np.cov(points.T))[1].T
    along = (points - centre) @ up
    ends = (along >= END_SHARE * along.max(), along <= END_SHARE * along.min())
    upper, lower = (points[end].std(0).sum() for end in ends)
    return Frame.facing(centre, front, up if upper > lower else -up)
