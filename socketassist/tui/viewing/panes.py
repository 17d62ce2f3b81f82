"""The three views of a drawing: a solid that turns, the unwrapped map, and a section."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.message import Message

import socketassist as sa
from socketassist.core.level import spoken
from socketassist.formats.user_settings import saved_units
from socketassist.geometry.arrays import Array, norm
from socketassist.geometry.grid import look_up
from socketassist.output.pictures import colours, sections, shells, surfaces
from socketassist.output.pictures.shading import Camera, shade
from socketassist.tui.viewing.drawing import Drawing
from socketassist.tui.widgets.canvas import MARKER, Canvas, Labels, Turning

TURN_DEG, SECTION_STEP_MM = 15, 5
MARK_STEP_DEG, MARK_STEP_MM = 10, 5
BEHIND_MM = 12  # a label further than this behind the limb's middle is hidden
NEAR_TIP_MM = 15  # a place this near the tip faces no side
LAYERS = ("socket", "limb and bones", "socket and bones", "shell")
LINE_COLOURS = {"bones": "#c9b27c", "limb": "#8b949e", "socket": "#2f8fff"}
PLUMB_COLOUR = (0.8, 0.1, 0.15, 1.0)
SIDES = ("anterior", "lateral", "posterior", "medial")
PLANES = ("Across", "From the side", "From the front")
_assembled = lru_cache(maxsize=1)(shells.assembled)


class SolidView(Turning):
    """The socket, the limb or the shell in 3D. A click marks a place."""

    BINDINGS = [
        Binding("left", f"turn({-TURN_DEG})", "Turn", key_display="←→", id="turn_left"),
        Binding("right", f"turn({TURN_DEG})", show=False, id="turn_right"),
        Binding("up", f"turn(0, {-TURN_DEG})", show=False, id="tilt_up"),
        Binding("down", f"turn(0, {TURN_DEG})", show=False, id="tilt_down"),
    ]
    FOCUS_ON_CLICK = False  # the arrow keys stay with the tab
    showing = LAYERS[0]
    shell: sa.Shell | str = ""  # or why there is none

    def __init__(self, views: "Views") -> None:
        super().__init__("3D", "solid")
        self.views = views

    def _body(self) -> sa.Mesh:
        drawing = self.views.drawing
        return drawing.scene.anatomy["limb"] if "bones" in self.showing else drawing.cup[0]

    def _camera(self, size: tuple[int, int]) -> Camera:
        points = self._body().vertices
        return Camera.around(points, self.angle_deg, size, mirrored=self.hand < 0, tilt_deg=self.tilt_deg)

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        if self.showing == "shell":
            return self._paint_shell(size)
        drawing, camera, body = self.views.drawing, self._camera(size), self._body()
        image = shade(*drawing.cup, camera) if "socket" in self.showing else shade(body, colours.SKIN, camera)
        places = {**drawing.pins, **self.views.marked}
        if "bones" in self.showing:
            limb = drawing.scene.limb
            places = {label: limb.local(name) for name, label in surfaces.labels(limb).items()} | places
            if bones := drawing.scene.anatomy.get("bones"):
                seen = 0.6 * shade(bones, colours.BONE, camera) * image[..., 3:]
                image += seen - seen[..., 3:] * image
        middle = body.vertices.mean(0)
        return image, {
            label: camera.project(at)[:2] / size
            for label, at in places.items()
            if (at - middle)[:2] @ camera.axes[2, :2] > -BEHIND_MM
        }

    def _paint_shell(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        """As it stands on the bench, with the plumb lines that face the viewer."""
        if isinstance(self.shell, str):
            return np.zeros((size[1], size[0], 4)), {self.shell: np.array([0.3, 0.5])}
        mesh, paint = _assembled(self.shell)
        angle = self.hand * self.angle_deg  # the bench has the true hand
        camera = Camera.around(mesh.vertices, angle, size, mirrored=False, tilt_deg=self.tilt_deg)
        image, ink = shade(mesh, paint, camera, flat=shells.in_base(self.shell, mesh)), Image.new("1", size)
        for line in self.shell.plumb_lines.values():
            if shells.is_facing(line, camera):
                ImageDraw.Draw(ink).line(camera.project(line)[:, :2].ravel().tolist(), 1, 2)
        image[np.asarray(ink)] = PLUMB_COLOUR
        return image, {}

    def picked(self, place: Array) -> None:
        if self.showing != "shell":
            camera = self._camera(self.block_size)
            if (at := self.hit(self._body(), self.under(place, camera), camera)) is not None:
                self.views.put_mark(at, turn=False)

    def redraw(self) -> None:
        self.hand = -1 if self.views.drawing.scene.limb.side == "left" else 1
        self.caption(subtitle=f"{self.showing}, {SIDES[round(self.angle_deg / 90) % 4]}")
        super().redraw()


class Map(Canvas):
    """The limb unwrapped, with its front in the middle. A click or the arrows mark a place."""

    BINDINGS = [
        Binding("left", "screen.mark(-1, 0)", "Mark", key_display="←↑↓→"),
        Binding("right", "screen.mark(1, 0)", show=False),
        Binding("up", "screen.mark(0, 1)", show=False),
        Binding("down", "screen.mark(0, -1)", show=False),
    ]
    FOCUS_ON_CLICK = False

    def __init__(self, views: "Views") -> None:
        super().__init__("Map", "map")
        self.views = views

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        drawing = self.views.drawing
        picture = drawing.map(self.views.marked)
        image = Image.fromarray(picture.pixels).resize(size, Image.Resampling.BILINEAR)
        if picture.line is not None:
            ImageDraw.Draw(image).line((picture.line * size).ravel().tolist(), "#212933", 2)
        names = surfaces.labels(drawing.scene.limb, drawing.subject.layout.template.zones)
        labels = {names.get(key, key): at for key, at in picture.marks.items()}
        sides = surfaces.map_captions(drawing.scene.limb)
        labels |= {sides[quarter][:3]: np.array([quarter / 4 - 0.03, 1]) for quarter in (1, 3)}
        return np.asarray(image.convert("RGBA"), np.float32) / 255, labels

    def on_click(self, event: events.Click) -> None:
        drawing = self.views.drawing
        place, nodes = self.pixel(event), drawing.map({}).nodes
        if place is not None and nodes:
            ring, spoke = nodes[0][int(place[1] * len(nodes[0]))], nodes[1][int(place[0] * len(nodes[1]))]
            self.views.put_mark(
                look_up(drawing.scene.limb.chart.points, np.array(ring), np.array(float(spoke)))
            )

    def redraw(self) -> None:
        drawing = self.views.drawing
        self.caption(drawing.paint.title, drawing.paint.legend)
        super().redraw()


class Section(Canvas):
    """Across the limb at any height, or along it."""

    BINDINGS = [
        Binding("up", f"move({SECTION_STEP_MM})", "Height", key_display="↑↓", id="section_up"),
        Binding("down", f"move({-SECTION_STEP_MM})", show=False, id="section_down"),
    ]
    FOCUS_ON_CLICK = False
    below_mm, plane = 0.0, 0  # one of PLANES

    def __init__(self, views: "Views") -> None:
        super().__init__("Section", "section")
        self.views = views

    def action_move(self, up_mm: float) -> None:
        drawing = self.views.drawing
        heights = drawing.subject.layout.datum_z - drawing.cup[0].vertices[:, 2]
        self.below_mm = float(np.clip(self.below_mm - up_mm, heights.min() + 1, heights.max() - 1))
        self.plane = 0
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.action_move(SECTION_STEP_MM)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(-SECTION_STEP_MM)

    def on_click(self) -> None:
        self.plane = (self.plane + 1) % len(PLANES)
        self.redraw()

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        drawing = self.views.drawing
        limb, cup = drawing.scene.limb, drawing.cup[0].vertices
        if self.plane:
            cut = sections.lengthwise(drawing.bodies, limb)[self.plane - 1]
            framed = np.vstack([cut.lines[name].reshape(-1, 2) for name in ("limb", "socket")])
            labels = {cut.sides[0][:3]: np.array([0, 1]), cut.sides[1][:3]: np.ones(2)}
        else:  # every height is at one scale
            cut = sections.across(drawing.bodies, limb, drawing.subject.layout.datum_z - self.below_mm, "")
            framed = cup[:, :2] * [1 if limb.side == "left" else -1, -1]
            labels = {"Ant": np.zeros(2), cut.sides[1][:3]: np.array([1, 0.5])}
        image, middle = Image.new("RGBA", size), (framed.min(0) + framed.max(0)) / 2
        scale, pen = 0.95 * (size / np.ptp(framed, axis=0)).min() * np.array([1, -1]), ImageDraw.Draw(image)
        for name, lines in cut.lines.items():
            for line in ((lines - middle) * scale + np.array(size) / 2).reshape(-1, 4).tolist():
                pen.line(line, LINE_COLOURS[name], 2)
        return np.asarray(image, np.float32) / 255, labels

    def redraw(self) -> None:
        drawing = self.views.drawing
        side, datum = "above" if self.below_mm < -0.5 else "below", spoken(drawing.scene.limb.level.datum)
        names = ("bones", "limb", "socket" if isinstance(drawing.subject, sa.Review) else "later")
        self.caption(
            PLANES[self.plane] if self.plane else f"{saved_units().text(abs(self.below_mm))} {side} {datum}",
            Text(" ").join(Text(*pair) for pair in zip(names, LINE_COLOURS.values(), strict=True)),
        )
        super().redraw()


class Views(Container):
    """All three in a large terminal, and one at a time in a small one."""

    class Marked(Message):
        """The user has put the mark somewhere."""

    def __init__(self, drawing: Drawing) -> None:
        super().__init__()
        self.drawing = drawing
        self.mark: Array | None = None  # in the limb's frame
        self.solid, self.map, self.section = self.panes = SolidView(self), Map(self), Section(self)
        self.solid.add_class("chosen")

    @property
    def marked(self) -> dict[str, Array]:
        return {} if self.mark is None else {MARKER: self.mark}

    def compose(self) -> ComposeResult:
        yield from self.panes

    def on_mount(self) -> None:
        self.show(self.drawing)

    def show(self, drawing: Drawing) -> None:
        self.drawing = drawing
        for pane in self.panes:
            pane.redraw()

    def look_at(self, at: Array | None, *, turn: bool = True) -> None:
        """Mark a place in the limb's frame, cut the section there, and turn to face it."""
        self.mark = at
        if at is not None:
            chart = self.drawing.scene.limb.chart
            if turn and norm(at - chart.points[0].mean(0)) > NEAR_TIP_MM:
                self.solid.angle_deg = float(np.degrees(chart.place_of(at)[0]))
            self.section.below_mm = self.drawing.subject.layout.datum_z - float(at[2])
        self.show(self.drawing)

    def put_mark(self, at: Array, *, turn: bool = True) -> None:
        """`look_at`, for a place that the user has pointed to."""
        self.look_at(at, turn=turn)
        self.post_message(self.Marked())

    def move_mark(self, right: int, up: int) -> None:
        """By steps over the map. The first starts half way down the front."""
        layout = self.drawing.subject.layout
        chart, angle, height = layout.limb.chart, 0.0, layout.datum_z - layout.length_mm / 2
        if self.mark is not None:
            angle, height = chart.place_of(self.mark)
        angle -= self.solid.hand * right * np.radians(MARK_STEP_DEG)
        height = np.clip(height + up * MARK_STEP_MM, chart.heights.min(), chart.heights.max())
        self.put_mark(chart.point_at(np.array([angle]), np.array([height]))[0])

    def choose(self, chosen: Canvas) -> None:
        """Which one a small terminal shows."""
        for pane in self.panes:
            pane.set_class(pane is chosen, "chosen")

    def next_pane(self) -> None:
        """The section shows each of its planes in turn. Where all are in view, only that changes."""
        all_in_view = all(pane.display for pane in self.panes)
        if all_in_view or self.section.display:
            self.section.on_click()
        if not all_in_view and not (self.section.display and self.section.plane):
            now = next(index for index, pane in enumerate(self.panes) if pane.display)
            self.choose(self.panes[(now + 1) % len(self.panes)])
