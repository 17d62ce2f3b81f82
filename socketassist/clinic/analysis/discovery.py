"""The second half of Dickinson et al.'s discovery: regions described, clustered, and named by anatomy."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from skimage.feature import hog
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from socketassist.clinic.analysis.regions import PIXELS, Region, find_regions, from_map
from socketassist.clinic.learning import atlas
from socketassist.clinic.record import Entry, Shapes
from socketassist.core.level import spoken
from socketassist.geometry.arrays import Array, Value, norm, unit, wrap
from socketassist.socket.places import direction

HOG_COMPONENTS, CELLS = 25, 7
COARSE = 4  # outlines are described and compared at a quarter of the maps' resolution
# Where a region lies says more about what it is than its outline and its size do.
SHAPE_WEIGHT, SIZE_WEIGHT = 0.3, 0.15
CLUSTERS_PER_REGION = 4  # of a usual socket. Too many do no harm: those of one name are joined again.
OUTLIER_SHARE = 0.8  # a region overlaps its cluster's average by less than this share of another's
MIN_OVERLAP = 0.2  # with any cluster's average
MIN_IN_ZONE = 0.4  # of a cluster, for the zone to name it
# A cluster that no zone names is kept if it is this common and this prominent. Others are gross sizing.
MIN_PREVALENCE, MIN_PROMINENCE_MM = 0.1, 1.0


@dataclass(frozen=True, eq=False)
class Cluster(Value):
    name: str  # a zone's, where the cluster lies in one
    carve: bool
    depths: Mapping[str, float]  # by case, for those that have it
    cover: Array  # (rings, spokes): the share of those cases in which it covers each node


@dataclass(frozen=True, eq=False)
class Discovery(Value):
    cases: int
    regions: int
    moved: int  # outliers that went to another cluster
    clusters: tuple[Cluster, ...]  # the most common first


def discover(entries: Sequence[Entry], shapes: Sequence[Shapes]) -> Discovery:
    regions, moved = find_regions(shapes), 0
    named: dict[tuple[str, bool], list[Region]] = {}
    for carve in (True, False):
        own = [region for region in regions if (region.depth_mm > 0) == carve]
        if not own:
            continue
        first = _clustered(own, len(shapes))
        labels = _outliers_moved(np.array([_coarse(region).ravel() for region in own]), first)
        moved += int(((labels != first) & (labels >= 0)).sum())
        for label in np.unique(labels[labels >= 0]):
            members = [own[index] for index in np.flatnonzero(labels == label)]
            named.setdefault((_name(members, entries, shapes), carve), []).extend(members)
    zones = {name for entry in entries for name in entry.zones}
    common = [
        _cluster(name, carve, members, entries)
        for (name, carve), members in named.items()
        if name in zones or _deliberate(members, len(entries))
    ]
    return Discovery(len(entries), len(regions), moved, tuple(sorted(common, key=lambda c: -len(c.depths))))


def features(regions: Sequence[Region]) -> Array:
    """(regions, 75): 25 components of the outline's HOG, the pixels in 7 x 7 cells, and their total."""
    cell = PIXELS // COARSE // CELLS
    edges = np.array([hog(_coarse(region), 9, (cell, cell), (1, 1)) for region in regions])
    outline = np.zeros((len(regions), HOG_COMPONENTS))
    if np.ptp(edges, axis=0).any():
        count = min(HOG_COMPONENTS, len(regions) - 1)
        outline[:, :count] = PCA(count, random_state=0).fit_transform(edges)
    counts = np.array([_blocks(region.mask, PIXELS // CELLS).ravel() for region in regions])
    return np.column_stack([outline, counts, counts.sum(1)])


def _blocks(mask: Array, size: int) -> Array:
    return mask.reshape(PIXELS // size, size, -1, size).sum((1, 3), dtype=np.float32)


def _coarse(region: Region) -> Array:
    return _blocks(region.mask, COARSE) / COARSE**2


def _clustered(regions: Sequence[Region], cases: int) -> Array:
    outline, counts, size = np.split(features(regions), [HOG_COMPONENTS, -1], axis=1)
    scaled = np.hstack(
        [
            SHAPE_WEIGHT * outline / max(norm(outline).mean(), 1e-9),
            unit(np.sqrt(counts)),
            SIZE_WEIGHT * np.log(size),
        ]
    )
    count = min(CLUSTERS_PER_REGION * (len(regions) // cases + 2), len(np.unique(scaled.round(6), axis=0)))
    return KMeans(count, n_init=4, random_state=0).fit_predict(scaled)


def _outliers_moved(masks: Array, labels: Array) -> Array:
    """An outlier goes to the cluster whose average it overlaps most; to none, as -1, if it is unlike all."""
    members = labels == np.arange(labels.max() + 1)[:, None]
    averages = members @ masks / np.maximum(members.sum(1, keepdims=True), 1)
    overlap = unit(masks) @ unit(averages).T
    own = overlap[np.arange(len(labels)), labels]
    moved = np.where(own < OUTLIER_SHARE * overlap.max(1), overlap.argmax(1), labels)
    return np.where(overlap.max(1) < MIN_OVERLAP, -1, moved)


def _name(members: Sequence[Region], entries: Sequence[Entry], shapes: Sequence[Shapes]) -> str:
    """The zone that each limb's own landmarks put under most of the cluster or, if none, where it lies."""
    votes, carve = Counter[str](), members[0].depth_mm > 0
    for region in members:
        covered, places = (
            from_map(region.mask.astype(np.float32)),
            shapes[region.case].places[0 if carve else 1],
        )
        for number, name in enumerate(entries[region.case].zones, 1):
            votes[name] += covered[places == number].sum() / max(covered.sum(), 1e-9)
    for name, share in votes.most_common(1):
        if share > MIN_IN_ZONE * len(members):
            return name
    cover = from_map(np.mean([region.mask for region in members], axis=0))
    node = np.unravel_index(cover.argmax(), cover.shape)
    gaps = Counter[str]()
    for region in members:
        skin = atlas.whole(shapes[region.case].skin)
        gaps.update(
            {
                name: norm(skin[node] - skin[int(at[0]), int(at[1]) % atlas.SPOKES])
                for name, at in entries[region.case].landmarks.items()
            }
        )
    where = direction(float(wrap(2 * np.pi * node[1] / atlas.SPOKES)))
    return f"{'carve' if carve else 'relief'} {where}, nearest the {spoken(gaps.most_common()[-1][0])}"


def _deliberate(members: Sequence[Region], cases: int) -> bool:
    common = len({region.case for region in members}) >= MIN_PREVALENCE * cases
    return common and bool(np.median([region.prominence_mm for region in members]) > MIN_PROMINENCE_MM)


def _cluster(name: str, carve: bool, members: Sequence[Region], entries: Sequence[Entry]) -> Cluster:
    deepest = {region.case: region for region in sorted(members, key=lambda region: abs(region.depth_mm))}
    cover = from_map(np.mean([region.mask for region in deepest.values()], axis=0))
    return Cluster(name, carve, {entries[case].id: deepest[case].depth_mm for case in sorted(deepest)}, cover)
