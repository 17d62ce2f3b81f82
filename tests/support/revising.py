"""Simulated patients and lists of findings, for the tests and the benchmarks of revisions."""

import datetime
from dataclasses import replace

import numpy as np
import trimesh
from scipy.spatial import cKDTree

import socketassist as sa
from socketassist.case.visits import KINDS, NEEDS_PLACE, NO_PLACE, SORE

# Under load, socks of 1, 3 and 5 ply are 0.7, 1.2 and 1.5 mm thick. Above 5 ply, two are worn.
SOCKS_MM = [0, 0.7, 0.95, 1.2, 1.35, 1.5, 2.2, 2.45, 2.7, 2.85, 3.0, 3.7, 3.95, 4.2, 4.35, 4.5]


def ply_of(gap_mm):
    return int(np.sign(gap_mm) * np.abs(np.array(SOCKS_MM) - abs(gap_mm)).argmin())


class ShrinkingLimb:
    """The scanned skin of a limb that fitted a first socket. It knows nothing of charts, zones or rules."""

    def __init__(self, known, design):
        mesh, limb = known.mesh, design.limb
        top = limb.landmarks[limb.level.datum].position
        below = (mesh.vertices - top) @ limb.frame.proximal < -25  # where the brim doesn't flare
        areas = np.bincount(mesh.faces.ravel(), np.repeat(mesh.area_faces, 3), len(mesh.vertices))
        self.points, self.normals, self.areas = mesh.vertices[below], mesh.vertex_normals[below], areas[below]
        self.behind = (self.normals @ limb.frame.anterior < 0.3).astype(float)
        self.first_mm = self.gap_mm(design, self.points)

    def gap_mm(self, design, points):
        mould = trimesh.Trimesh(design.socket.vertices, design.socket.faces, process=False)
        nearest = cKDTree(mould.triangles_center).query(points)[1]
        gaps = ((mould.triangles_center[nearest] - points) * mould.face_normals[nearest]).sum(1)
        return np.average(gaps, weights=self.areas)

    def shrunk(self, ply, evenly=True):
        """By the thickness of these socks: all over, or as much again in the calf alone."""
        share = (
            np.ones(len(self.points)) if evenly else self.behind / np.average(self.behind, weights=self.areas)
        )
        return self.points - np.sign(ply) * SOCKS_MM[abs(ply)] * share[:, None] * self.normals

    def slack_mm(self, design, points):
        """How much more room this skin has in a socket than the scanned skin had in the first."""
        return self.gap_mm(design, points) - self.first_mm


def every_finding(design, kinds=KINDS):
    """Each of these kinds at each zone, and with no place where it needs none."""
    local = [f"{kind}={zone}" for kind in kinds if kind not in NO_PLACE for zone in design.template.zones]
    return [sa.Finding.parse(text) for text in (*local, *(k for k in kinds if k not in NEEDS_PLACE))]


def sore_zones(findings):
    return {finding.place for finding in findings if finding.kind in SORE and finding.place}


def deepened_mm(before, after, zones):
    """The most by which the wall has come in, in the middle of any of these zones or in a carve's figure."""
    layout, most = before.review.layout, -np.inf
    closer = after.review.depth - before.review.depth
    for zone in zones:
        figure = after.zones[zone] - max(before.zones[zone], 0) if after.zones[zone] > 0 else -np.inf
        most = max(most, closer.take(layout.cores[zone]).max(), figure)
    return most


def weighing(design, weight_kg, **details):
    return design.with_limb(replace(design.limb, patient=sa.Patient(weight_kg=weight_kg, **details)))


def revised(case, *findings, **numbers):
    return sa.revise(case, sa.FittingVisit(findings=findings, **numbers))


def without_load(design):
    """For a level that has no load estimate, so that the rules act alone."""
    return design.with_limb(replace(design.limb, level=replace(design.limb.level, tissue=None)))


def started_earlier(case, days):
    """As if its open version had been started this many days ago."""
    day = datetime.date.today() - datetime.timedelta(days)
    return sa.Case.of(case.record.having(replace(case.open_version, date=day)))
