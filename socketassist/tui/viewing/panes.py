"""The three views of a scene: a solid that turns, the unwrapped map, and a section at any height."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.message import Message

from socketassist.core.level import spoken
from socketassist.geometry.arrays import Array, norm
from socketassist.geometry.grid import look_up
from socketassist.output.pictures import colours, sections
from socketassist.output.pictures import surfaces as pictures
from socketassist.output.pictures.shading import Camera, shade
from socketassist.output.pictures.views import Scene
from socketassist.tui.widgets.canvas import MARKER, Canvas, Labels

TURN_DEG, DRAG_DEG, SECTION_STEP_MM = 15, 5, 5
LAYERS = ("socket", "limb and bones", "socket and bones")
LINE_COLOURS = {"bones": "#c9b27c", "limb": "#8b949e", "socket": "#2f8fff"}
SIDES = ("anterior", "lateral", "posterior", "medial")


def over(*layers: tuple[Array, float]) -> Array:
    image = np.zeros_like(layers[0][0])
    for layer, opacity in layers:
        image += opacity * (layer - layer[..., 3:] * image)
    return image


class Turning(Canvas):
    """Turns by a drag. A click that wasn't a drag calls `picked`."""

    angle_deg, tilt_deg, hand = 0.0, 8.0, 1
    _pressed: bool | None = None  # whether it has become a drag

    def action_turn(self, around: float, up: float = 0) -> None:
        self.angle_deg += self.hand * around
        self.tilt_deg = float(np.clip(self.tilt_deg + up, -90, 90))
        self.redraw()

    def picked(self, place: Array) -> None:
        pass

    def on_mouse_down(self) -> None:
        self._pressed = False
        self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed is not None and (event.delta_x or event.delta_y):
            self._pressed = True
            self.action_turn(DRAG_DEG * event.delta_x, DRAG_DEG * event.delta_y)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        self.release_mouse()
        if self._pressed is False and (place := self.pixel(event)) is not None:
            self.picked(place)
        self._pressed = None


class Solid(Turning):
    BINDINGS = [
        Binding("left", f"turn({-TURN_DEG})", "Turn", key_display="←→", id="turn_left"),
        Binding("right", f"turn({TURN_DEG})", show=False, id="turn_right"),
        Binding("up", f"turn(0, {-TURN_DEG})", show=False, id="tilt_up"),
        Binding("down", f"turn(0, {TURN_DEG})", show=False, id="tilt_down"),
    ]
    layer_shown = 0

    def __init__(self, views: "Views") -> None:
        super().__init__("3D", "solid")
        self.views = views

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        scene, shown = self.views.scene, LAYERS[self.layer_shown]
        limb, skin, bones = scene.limb, scene.anatomy["limb"], scene.anatomy.get("bones")
        self.hand = -1 if limb.side == "left" else 1
        camera = Camera.around(
            (skin if "bones" in shown else scene.cup[0]).vertices,
            self.angle_deg,
            size,
            mirrored=self.hand < 0,
            tilt_deg=self.tilt_deg,
        )
        outside = shade(*scene.cup, camera) if "socket" in shown else shade(skin, colours.SKIN, camera)
        layers = [(outside, 1.0)]
        if bones and "bones" in shown:
            layers.append((shade(bones, colours.BONE, camera) * outside[..., 3:], 0.6))
        places = (
            {label: limb.local(name) for name, label in pictures.labels(limb).items()}
            if "bones" in shown
            else {}
        )
        middle = skin.vertices.mean(0) * [1, 1, 0]
        labels = {
            label: camera.project(at)[:2] / size
            for label, at in (places | self.views.marked).items()
            if (at * [1, 1, 0] - middle) @ camera.axes[2] > -12
        }
        return over(*layers), labels

    def redraw(self) -> None:
        self.border_subtitle = f"{LAYERS[self.layer_shown]}, {SIDES[round(self.angle_deg / 90) % 4]}"
        super().redraw()


class Map(Canvas):
    def __init__(self, views: "Views") -> None:
        super().__init__("Map", "map")
        self.views = views

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        scene = self.views.scene
        picture = scene.map(self.views.marked)
        image = Image.fromarray(picture.pixels).resize(size, Image.Resampling.BILINEAR)
        if picture.line is not None:
            ImageDraw.Draw(image).line((picture.line * size).ravel().tolist(), "#212933", 2)
        names = pictures.labels(scene.limb, scene.subject.layout.template.zones) | {MARKER: MARKER}
        return np.asarray(image.convert("RGBA"), np.float32) / 255, {
            names[key]: at for key, at in picture.marks.items()
        }

    def on_click(self, event: events.Click) -> None:
        place, nodes = self.pixel(event), self.views.scene.map({}).nodes
        if place is not None and nodes:
            ring, spoke = nodes[0][int(place[1] * len(nodes[0]))], nodes[1][int(place[0] * len(nodes[1]))]
            self.views.look_at(
                at := look_up(self.views.scene.limb.chart.points, np.array(ring), np.array(float(spoke)))
            )
            self.post_message(Views.Picked(at))


class Section(Canvas):
    BINDINGS = [
        Binding("up", f"move({SECTION_STEP_MM})", "Height", key_display="↑↓", id="section_up"),
        Binding("down", f"move({-SECTION_STEP_MM})", show=False, id="section_down"),
    ]
    below_mm = 0.0

    def __init__(self, views: "Views") -> None:
        super().__init__("Section", "section")
        self.views = views

    def action_move(self, up_mm: float) -> None:
        scene = self.views.scene
        heights = scene.subject.layout.datum_z - scene.cup[0].vertices[:, 2]
        self.below_mm = float(np.clip(self.below_mm - up_mm, heights.min() + 1, heights.max() - 1))
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.action_move(SECTION_STEP_MM)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(-SECTION_STEP_MM)

    def on_click(self, event: events.Click) -> None:
        self.action_move(SECTION_STEP_MM if event.y < self.outer_size.height / 2 else -SECTION_STEP_MM)

    def _cut(self) -> sections.PlaneSection:
        scene = self.views.scene
        return sections.across(scene.bodies, scene.limb, scene.subject.layout.datum_z - self.below_mm, "")

    def paint(self, size: tuple[int, int]) -> tuple[Array, Labels]:
        cut, cup = self._cut(), self.views.scene.cup[0].vertices[:, :2]
        image = Image.new("RGBA", size)
        middle = (cup.min(0) + cup.max(0)) / 2 * [1 if self.views.scene.limb.side == "left" else -1, -1]
        scale, pen = 0.95 * (size / np.ptp(cup, axis=0)).min() * np.array([1, -1]), ImageDraw.Draw(image)
        for name, lines in sorted(cut.lines.items(), reverse=True):
            for line in ((lines - middle) * scale + np.array(size) / 2).reshape(-1, 4).tolist():
                pen.line(line, LINE_COLOURS[name], 2)
        return np.asarray(image, np.float32) / 255, {"Ant": np.zeros(2), cut.sides[1][:3]: np.array([1, 0.5])}

    def redraw(self) -> None:
        datum = spoken(self.views.scene.limb.level.datum)
        self.border_title = (
            f"{abs(self.below_mm):.0f} mm {'above' if self.below_mm < -0.5 else 'below'} the {datum}"
        )
        names = zip(("bones", "limb", self.views.names[2]), LINE_COLOURS.values(), strict=True)
        self.border_subtitle = Text(" ").join(Text(name, colour) for name, colour in names)
        super().redraw()


class Views(Container):
    """All three in a large terminal, and one at a time in a small one."""

    class Picked(Message):
        def __init__(self, at: Array) -> None:
            super().__init__()
            self.at = at

    def __init__(self, scene: Scene, names: tuple[str, str, str] = ("relief", "carve", "socket")) -> None:
        super().__init__()
        self.scene, self.names, self.marked = scene, names, dict[str, Any]()
        self.solid, self.map, self.section = self.panes = Solid(self), Map(self), Section(self)
        self.solid.add_class("chosen")

    def compose(self) -> ComposeResult:
        yield from self.panes

    def on_mount(self) -> None:
        shades = (255 * colours.depth_colours(np.linspace(-1, 1, 12) * colours.SCALE_MM)).astype(int)
        scale = (Text("█", "#{:02x}{:02x}{:02x}".format(*shade)) for shade in shades)
        self.map.border_subtitle = Text.assemble(
            f"{self.names[0]} ", *scale, f" {self.names[1]} ±{colours.SCALE_MM:g} mm"
        )
        self.map.border_title = "Map: " + " | ".join(
            name[:3] for name in pictures.map_captions(self.scene.limb)
        )
        self.show(self.scene)

    def show(self, scene: Scene) -> None:
        self.scene = scene
        for pane in self.panes:
            pane.redraw()

    def look_at(self, at: Array | None) -> None:
        """Mark a place in the limb's frame, turn to face it, and cut the section there."""
        self.marked = {} if at is None else {MARKER: at}
        if at is not None:
            chart = self.scene.limb.chart
            if norm(at - chart.points[0].mean(0)) > 15:
                self.solid.angle_deg = float(np.degrees(chart.place_of(at)[0]))
            self.section.below_mm = self.scene.subject.layout.datum_z - float(at[2])
        self.show(self.scene)

    def next_pane(self) -> None:
        now = next(index for index, pane in enumerate(self.panes) if pane.has_class("chosen"))
        for index, pane in enumerate(self.panes):
            pane.set_class(index == (now + 1) % len(self.panes), "chosen")

    def next_layer(self) -> None:
        self.solid.layer_shown = (self.solid.layer_shown + 1) % len(LAYERS)
        self.solid.redraw()
