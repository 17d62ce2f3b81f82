"""A real limb's ink, traced through the page, and read again here from the file's own colours."""

import numpy as np
from scipy.spatial import cKDTree

import socketassist as sa
from socketassist.geometry.grid import look_up
from socketassist.geometry.spine import arc_lengths, interpolate

# Model-labelled from rendered views: a point on each line, in millimetres.
ON_FIBULAR_RING, ON_TRIMLINE = (50.3, 47.7, -13.7), (31.1, 5.4, 38.5)
BLUE_GAP = (0.6, 3.0, -10.2), 32  # the blue line stops this far from the middle of the drawn bar
ACROSS_MM = np.arange(-6, 6.1, 0.25)
RED, GREEN = 0, 1  # the channel that blue ink darkens most, and that red ink does


def off_the_ink_mm(loop, scan, channel, gap=None):
    """At each step along a loop: how far to the side the darkest skin is, to a limit of 6 mm."""
    points, colours = scan.colour_samples(400_000)
    tree, level = cKDTree(1000 * points), np.log(colours[:, channel] + 10.0)
    along = arc_lengths(closed := np.vstack([loop, loop[:1]]))
    line = interpolate(np.arange(0, along[-1], 2), along, closed)
    offsets = []
    for point, ahead in zip(line, np.roll(line, -1, 0) - np.roll(line, 1, 0), strict=True):
        if gap and np.linalg.norm(point - gap[0]) < gap[1]:
            continue
        near = tree.data[tree.query_ball_point(point, 8)]
        normal, ahead = np.linalg.eigh(np.cov(near.T))[1][:, 0], ahead / np.linalg.norm(ahead)
        band = point + ACROSS_MM[:, None, None] * np.cross(normal, ahead) + np.arange(-3, 4)[:, None] * ahead
        profile = level[tree.query(band, 3)[1]].mean((1, 2))
        profile -= np.polyval(np.polyfit(ACROSS_MM, profile, 1), ACROSS_MM)  # the room's light
        offsets.append(abs(ACROSS_MM[profile.argmin()]))
    return np.array(offsets)


def half_depth_line(design, change):
    """The loop on the skin where a single bump in the socket has half its height."""
    peak = np.array(np.unravel_index(change.argmax(), change.shape))
    turns = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    rays = np.stack([np.cos(turns), np.sin(turns)], -1) / design.limb.chart.spacing
    nodes = peak + np.arange(0, 40, 0.1)[:, None, None] * rays
    outside = look_up(change, nodes[..., 0], nodes[..., 1]) < change.max() / 2
    ring, spoke = nodes[outside.argmax(0), np.arange(len(turns))].T
    return design.limb.frame.to_world(look_up(design.limb.chart.points, ring, spoke))


def test_the_socket_follows_the_inked_trimline_and_fibular_head(data, studio, open_tab):
    path, tab = data / "real" / "marked-left.ply", open_tab(studio.address)
    tab.open_scan(path, "transtibial", "left")
    proposal, scan = studio.session.bench.design, sa.load_scan(path)
    tab.press("2", "l")
    for point, use in ((ON_FIBULAR_RING, "Relieve inside"), (ON_TRIMLINE, "Use as trimline")):
        tab.press("t")
        tab.click_at(point)
        tab.click(use)

    design = studio.session.bench.design
    relief = half_depth_line(design, proposal.review.depth - design.review.depth)
    figures = {
        "relief": off_the_ink_mm(relief, scan, GREEN),
        "trimline": off_the_ink_mm(design.review.trimline_on_limb, scan, RED, gap=BLUE_GAP),
        "untraced trimline": off_the_ink_mm(proposal.review.trimline_on_limb, scan, RED, gap=BLUE_GAP),
    }
    for name, offsets in figures.items():
        print(f"{name}: median {np.median(offsets)} mm, worst {offsets.max()}, at {len(offsets)} places")
    assert figures["relief"].max() <= 3
    assert figures["trimline"].max() <= 3
    assert np.median(figures["untraced trimline"]) > 3  # the measure can tell
