"""The images that ship with the package, as the code that draws them. None shows a real patient."""

import functools
import math
from collections.abc import Callable, Sequence
from itertools import accumulate, cycle, islice

from PIL import Image, ImageDraw, ImageFont

_SIZE = (640, 480)
_Canvas = tuple[Image.Image, ImageDraw.ImageDraw]


def _canvas(colour: str = "white") -> _Canvas:
    image = Image.new("RGB", _SIZE, colour)
    return image, ImageDraw.Draw(image)


def _write(pen: ImageDraw.ImageDraw, x: float, y: float, text: str, size: int = 20) -> None:
    pen.text((x, y), text, fill="black", font=ImageFont.load_default(size), anchor="mm")


def _label(medicine: str, *lines: str) -> Image.Image:
    image, pen = _canvas("#d9e2ec")
    pen.rounded_rectangle((25, 50, 615, 430), 18, "white", "#334e68", 4)
    _write(pen, 320, 115, medicine, 44)
    pen.line((55, 165, 585, 165), "#334e68", 3)
    for number, line in enumerate(lines):
        _write(pen, 320, 210 + 58 * number, line, 30)
    return image


def _graph(
    title: str, across: Sequence[object], up: Sequence[int], values: Sequence[float]
) -> Image.Image:
    """A line through a value for each label `across`. `up` lists the ticks from the bottom."""
    image, pen = _canvas()
    _write(pen, 320, 32, title, 28)
    places = [110 + 480 * number / (len(across) - 1) for number in range(len(across))]

    def height(value: float) -> float:
        return 410 - 330 * (value - up[0]) / (up[-1] - up[0])

    for tick in up:
        pen.line((80, height(tick), 615, height(tick)), "#c8c8c8")
        _write(pen, 48, height(tick), str(tick), 24)
    points = list(zip(places, map(height, values), strict=True))
    pen.line(points, "#c62828", 4)
    for (x, y), name in zip(points, across, strict=True):
        pen.ellipse((x - 7, y - 7, x + 7, y + 7), "#c62828")
        _write(pen, x, 445, str(name), 22)
    return image


def _fever_chart(*degrees: float) -> Image.Image:
    days = [f"Day {number}" for number in range(1, len(degrees) + 1)]
    return _graph("Temperature chart (degrees C)", days, range(36, 42), degrees)


def _strip(gaps: Sequence[float], *, p_waves: bool) -> Image.Image:
    """Six seconds of lead II, with these seconds between beats."""
    image, pen = _canvas("#fff3f3")
    for line in range(20, 621, 20):
        pen.line((line, 100, line, 400), "#f2b3b3")
    for line in range(100, 401, 20):
        pen.line((20, line, 620, line), "#f2b3b3")
    beats = list(accumulate(islice(cycle(gaps), 20), initial=0.45))
    # Each wave's delay after the R peak, width and height.
    waves = [(-0.04, 0.012, -14), (0, 0.014, 150), (0.04, 0.012, -30), (0.24, 0.05, 30)]
    waves += [(-0.17, 0.03, 16)] * p_waves

    def height(time: float) -> float:
        tremor = 0 if p_waves else 4 * math.sin(43 * time) + 3 * math.sin(61 * time)
        return tremor + sum(
            size * math.exp(-(((time - beat - delay) / width) ** 2) / 2)
            for beat in beats
            for delay, width, size in waves
        )

    pen.line([(20 + step / 2, 300 - height(step / 200)) for step in range(1201)], "black", 2)
    _write(pen, 320, 55, "ECG lead II, 6 seconds", 28)
    return image


def _audiogram() -> Image.Image:
    tones, losses = (250, 500, 1000, 2000, 4000, 8000), (15, 15, 25, 40, 65, 55)
    return _graph("Audiogram (dB against Hz)", tones, range(100, -1, -20), losses)


def _tooth_chart() -> Image.Image:
    image, pen = _canvas()
    _write(pen, 320, 32, "Dental chart", 28)
    for number in range(32):
        angle = math.pi * (number + 0.5) / 16
        x, y = 320 - 170 * math.cos(angle), 260 - 180 * math.sin(angle)
        filling = "#90a4ae" if number in (2, 13, 18) else "#fffde7"
        pen.rounded_rectangle((x - 14, y - 14, x + 14, y + 14), 8, filling, "black", 2)
        _write(pen, x, y, str(number + 1), 14)
    return image


_ALLERGY = "Not for people allergic to penicillin"
DRAWINGS: dict[str, Callable[[], Image.Image]] = {
    "label-1": lambda: _label(
        "Amoxicillin 500 mg", "Take ONE capsule", "THREE times a day", "for 7 days", _ALLERGY
    ),
    "label-2": lambda: _label(
        "Methotrexate 2.5 mg", "Take FOUR tablets", "ONCE A WEEK", "on Mondays", "Never take daily"
    ),
    "chart-1": lambda: _fever_chart(36.8, 37.4, 38.6, 40.0, 38.2, 37.0),
    "chart-2": lambda: _fever_chart(36.7, 36.9, 36.6, 37.0, 36.8, 36.7),
    "strip-1": lambda: _strip([1.0], p_waves=True),
    "strip-2": lambda: _strip([0.45, 0.8, 0.5, 0.95, 0.42, 0.62, 0.86], p_waves=False),
    "audiogram": _audiogram,
    "tooth-chart": _tooth_chart,
    "green": lambda: _canvas("#00a000")[0],
}


@functools.cache
def draw(name: str) -> Image.Image:
    """The drawing of this name. It is shared, so it must not be changed in place."""
    return DRAWINGS[name]()
