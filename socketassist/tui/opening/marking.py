"""Seeing each landmark with its uncertainty, moving it over the surface, and fitting again."""

from collections.abc import Callable

import numpy as np
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Button, Footer, OptionList

import socketassist as sa
from socketassist.core.level import spoken
from socketassist.core.scan import MM_PER_UNIT
from socketassist.geometry.arrays import Array, norm
from socketassist.geometry.frames import Frame
from socketassist.output.pictures import colours
from socketassist.output.pictures.shading import Camera, shade
from socketassist.tui.viewing.panes import TURN_DEG, Turning
from socketassist.tui.widgets.canvas import MARKER, Labels
from socketassist.tui.widgets.dialogs import Ask, plain
from socketassist.tui.widgets.page import Page

DRAWN_CELLS = 75  # across the scan
STEP_SHARE = 1 / 150  # of the scan's size, for one press of an arrow: about 2 mm
ZOOMS = (1.0, 1.8, 3.2)
STEPS = (
    "Choose a landmark, then click its place, or move it with the arrow keys (Shift for long steps). "
    "Drag, or press , and . to turn."
)


class Surface(Turning):
    """The scan upright, with points in its own coordinates."""

    BINDINGS = [
        Binding(
            f"{shift}{key}",
            f"nudge({x * far}, {y * far})",
            "Move",
            show=(key, far) == ("left", 1),
            key_display="←↑↓→",
        )
        for key, x, y in (("left", -1, 0), ("right", 1, 0), ("up", 0, -1), ("down", 0, 1))
        for shift, far in (("", 1), ("shift+", 5))
    ]
    tilt_deg, zoom = 0.0, 0

    def __init__(self, screen: "Marking", frame: Frame) -> None:
        super().__init__("Scan", "surface")
        self.owner, self.frame = screen, frame
        self.mesh = sa.Mesh(screen.scan.vertices, screen.scan.faces).keep(slice(None))
        self.extent = float(np.ptp(frame.to_local(self.mesh.vertices), axis=0).max())
        self.light = self.mesh.clustered(self.extent / DRAWN_CELLS)

    def camera(self, size: tuple[int, int]) -> Camera:
        usual = Camera.around(
            self.frame.to_local(self.light.vertices),
            self.angle_deg,
            size,
            mirrored=False,
            tilt_deg=self.tilt_deg,
        )
        at = self.owner.points.get(self.owner.chosen)
        centre = self.frame.to_local(at) if self.zoom and at is not None else usual.centre
        return Camera(
            self.frame.to_world(centre),
            usual.axes @ self.frame.axes,
            usual.pixels_per_mm * ZOOMS[self.zoom],
            size,
        )

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        camera, owner = self.camera(size), self.owner
        mesh = self.mesh if size[0] > 400 and len(self.mesh.faces) < 150_000 else self.light
        labels = {
            MARKER * (name == owner.chosen) + letter: camera.project(at)[:2] / size
            for letter, name in zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", owner.names, strict=False)
            if (at := owner.points.get(name)) is not None and self._faces_us(at, camera)
        }
        labels = {text: at for text, at in labels.items() if ((at >= 0) & (at <= 1)).all()}
        return shade(mesh, colours.SKIN, camera, two_sided=True), labels

    def _faces_us(self, at: Array, camera: Camera) -> bool:
        return bool(self.light.crossings(at, camera.axes[2]).max(initial=0) < 0.08 * self.extent)

    def _drop(self, through: Array, camera: Camera) -> None:
        if len(crossings := self.mesh.crossings(through, camera.axes[2])):
            self.owner.mark(through + crossings[-1] * camera.axes[2])

    def picked(self, place: Array) -> None:
        camera = self.camera(size := (self.size.width, 2 * self.size.height))
        self._drop(camera.centre + (place - 0.5) * size / camera.pixels_per_mm @ camera.axes[:2], camera)

    def action_nudge(self, x: float, y: float) -> None:
        camera, at = self.camera((100, 100)), self.owner.points.get(self.owner.chosen)
        if at is None:
            self._drop(camera.centre, camera)
        elif self._faces_us(at, camera):
            self._drop(at + STEP_SHARE * self.extent * np.array([x, y]) @ camera.axes[:2], camera)
        else:
            self.face(at)

    def face(self, at: Array) -> None:
        points, local = self.frame.to_local(self.light.vertices), self.frame.to_local(at)
        x, y, z = local - points[norm(points - local) < 0.3 * self.extent].mean(0)
        self.angle_deg, self.tilt_deg = (
            float(np.degrees(np.arctan2(-x, -y))),
            -60.0 if -z > 2 * np.hypot(x, y) else 0.0,
        )
        self.redraw()


def _upright(scan: sa.Scan) -> Frame:
    """Along the scan's longest direction, with its thinner end down."""
    points = sa.Mesh(scan.vertices, scan.faces).sample(3000)
    centre = points.mean(0)
    _, front, up = np.linalg.eigh(np.cov(points.T))[1].T
    along = (points - centre) @ up
    upper, lower = (
        points[side].std(0).sum() for side in (along > 0.6 * along.max(), along < 0.6 * along.min())
    )
    return Frame.facing(centre, front, up if upper > lower else -up)


class Marking(Page):
    """Gives the limb that `fit` returns for the marks, or None."""

    BINDINGS = [
        Binding("n", "next", "Next", tooltip="Choose the next landmark", id="next_landmark"),
        Binding("comma", f"turn({-TURN_DEG})", "Turn", key_display=", ."),
        Binding("full_stop", f"turn({TURN_DEG})", show=False),
        Binding("less_than_sign", f"turn(0, {-TURN_DEG})", show=False),
        Binding("greater_than_sign", f"turn(0, {TURN_DEG})", show=False),
        Binding("z", "zoom", "Zoom", tooltip="Zoom in on the landmark", id="zoom"),
        Binding("i", "invert", show=False, tooltip="Turn the scan upside down", id="invert"),
        Binding("delete,x", "unmark", show=False, tooltip="Remove this mark", id="unmark"),
        Binding("f", "fit", "Fit", tooltip="Fit again with these marks", id="refit"),
        Binding("escape", "leave", "Back", id="back"),
    ]
    AUTO_FOCUS = "Surface"

    def __init__(
        self,
        scan: sa.Scan,
        level: sa.Level,
        fit: Callable[..., sa.Limb],
        *,
        limb: sa.Limb | None = None,
        refusal: sa.LandmarksNeededError | None = None,
    ) -> None:
        super().__init__()
        needed, self.reason = refusal.landmarks if refusal else (), str(refusal).partition(". ")[0]
        self.scan, self.fit, self.limb, self.needed = scan, fit, limb, needed
        self.names = [spec.name for spec in level.landmarks]
        mm = MM_PER_UNIT[scan.units or (limb.scan.units if limb else "mm")]
        self.fitted = {name: mark.position / mm for name, mark in limb.landmarks.items()} if limb else {}
        self.marks = {
            name: at for name, at in self.fitted.items() if limb and limb.landmarks[name].source == "marked"
        }
        self.chosen, self.changed = needed[0] if needed else self.names[0], False
        frame = (
            Frame.facing(limb.frame.origin / mm, limb.frame.anterior, limb.frame.proximal)
            if limb
            else _upright(scan)
        )
        self.surface = Surface(self, frame)

    @property
    def points(self) -> dict[str, Array]:
        return self.fitted | self.marks

    def compose(self) -> ComposeResult:
        asked = (
            f"{self.reason.capitalize()}. Go back, or mark the {' and the '.join(map(spoken, self.needed))}."
        )
        yield plain("Landmarks", classes="title")
        with Horizontal():
            yield self.surface
            with Vertical(id="side"):
                if self.needed:
                    yield plain(asked, classes="warning")
                yield from (OptionList(compact=True), plain(STEPS, classes="faint"))
                yield Horizontal(
                    Button("Fit", "primary", id="fit", compact=True),
                    Button("Back", id="leave", compact=True),
                    classes="buttons",
                )
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.query_one(OptionList).can_focus = False
        self.surface.zoom = int(bool(self.limb))
        self._choose(self.chosen)

    def _list(self) -> None:
        def state(name: str) -> tuple[str, str]:
            if name in self.marks:
                return "marked", "bold"
            if self.limb:
                return f"± {self.limb.landmarks[name].sd_mm:.0f} mm", ""
            return ("needed", "bold") if name in self.needed else ("optional", "dim")

        lines = [
            Text.assemble(f"{chr(65 + n)} {spoken(name):<21}", state(name))
            for n, name in enumerate(self.names)
        ]
        self.query_one(OptionList).set_options(lines).highlighted = self.names.index(self.chosen)
        self.surface.border_subtitle = spoken(self.chosen)
        self.surface.redraw()

    def _choose(self, name: str) -> None:
        self.chosen = name
        if name in self.points:
            self.surface.face(self.points[name])
        self._list()

    def mark(self, at: Array) -> None:
        self.marks[self.chosen], self.changed = at, True
        self._list()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(self.names[event.option_index])

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        await self.run_action(str(event.button.id))

    def action_next(self) -> None:
        waiting = [name for name in self.needed if name not in self.marks and name != self.chosen]
        self._choose(
            waiting[0]
            if waiting and self.chosen in self.marks
            else self.names[(self.names.index(self.chosen) + 1) % len(self.names)]
        )

    def action_turn(self, around: float, up: float = 0) -> None:
        self.surface.action_turn(around, up)

    def action_zoom(self) -> None:
        self.surface.zoom = (self.surface.zoom + 1) % len(ZOOMS)
        self.surface.redraw()

    def action_invert(self) -> None:
        frame = self.surface.frame
        self.surface.frame = Frame.facing(frame.origin, frame.anterior, -frame.proximal)
        self.surface.redraw()

    def action_unmark(self) -> None:
        self.changed |= self.marks.pop(self.chosen, None) is not None
        self._list()

    @work(exclusive=True)
    async def action_fit(self) -> None:
        if limb := await self.run_job(
            "Finding the anatomy", lambda progress: self.fit(landmarks=dict(self.marks), progress=progress)
        ):
            self.dismiss(limb)

    async def may_leave(self) -> bool:
        question = Ask("Discard the marks?", "They haven't been fitted yet.", stay="Stay", discard="Discard")
        return not self.changed or await self.ask(question) == "discard"

    @work(exclusive=True)
    async def action_leave(self) -> None:
        if await self.may_leave():
            self.dismiss(None)
