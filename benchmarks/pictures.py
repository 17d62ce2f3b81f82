"""Redraw the README's picture from the demo: `python -m benchmarks.pictures`."""

from pathlib import Path

import numpy as np
from PIL import Image

import socketassist as sa
from socketassist.views import pictures

if __name__ == "__main__":
    design = sa.propose_socket(sa.fit_limb(sa.synthetic_scan("transtibial"), "transtibial"))
    views = [
        pictures.socket_view(design.review, angle, (440, 660)).pixels for angle in pictures.VIEWS.values()
    ]
    Image.fromarray(np.hstack(views)).reduce(2).save(Path(__file__).parent.parent / "docs" / "demo.png")
