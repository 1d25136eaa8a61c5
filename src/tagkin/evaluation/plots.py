"""Small SVG plots. They are built as elements, so that any text in them stays text."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

_WIDTH, _HEIGHT = 520, 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 510, 10, 232
_COLOURS = 9  # classes in the page's style sheet
_LONGEST_LABEL = 11


@dataclass(frozen=True)
class Series:
    name: str
    points: Mapping[float, float]
    colour: int
    dashed: bool = False
    spans: Mapping[float, tuple[float, float]] | None = None  # intervals, by x


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """A child element. In the names of attributes, `class_` is class and `a_b` is a-b."""
    values = {
        name.strip("_").replace("_", "-"): f"{value:.1f}"
        if isinstance(value, float)
        else str(value)
        for name, value in attributes.items()
    }
    child = SubElement(parent, tag, values)
    child.text = text
    return child


def bars(title: str, labels: Sequence[tuple[str, str]], series: Sequence[Series]) -> Element:
    """A group of bars for each two-line label. A series' x is the label's position."""
    tops = [y for one in series for y in one.points.values()]
    tops += [high for one in series for _, high in (one.spans or {}).values()]
    frame = _Frame(title, series, (-0.5, len(labels) - 0.5), [0, *tops])
    for position, (label, remark) in enumerate(labels):
        short = label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
        add(frame.label(position, short, 18), "title", label)
        frame.label(position, remark, 34).set("class", "faint")
    width = 0.8 * (_RIGHT - _LEFT) / len(labels) / len(series)
    for place, one in enumerate(series):
        for at, value in one.points.items():
            left, top = frame.x(at) + (place - len(series) / 2) * width, frame.y(value)
            bar = add(frame.svg, "rect", x=left, y=top, width=width - 1, height=_BOTTOM - top)
            bar.set("class", _style(one))
            add(bar, "title", f"{one.name}: {value:.3f}")
            if one.spans:
                low, high = map(frame.y, one.spans[at])
                middle = left + (width - 1) / 2
                add(frame.svg, "line", x1=middle, x2=middle, y1=low, y2=high, class_="whisker")
    return frame.figure


def lines(title: str, axis: str, ticks: Mapping[float, str], series: Sequence[Series]) -> Element:
    margin = (max(ticks) - min(ticks)) / 25
    values = [y for one in series for y in one.points.values()]
    frame = _Frame(title, series, (min(ticks) - margin, max(ticks) + margin), values)
    for position, label in ticks.items():
        frame.label(position, label, 18)
    frame.label((min(ticks) + max(ticks)) / 2, axis, 40).set("class", "faint")
    for one in series:
        points = sorted(one.points.items())
        path = " ".join(f"{frame.x(x):.1f},{frame.y(y):.1f}" for x, y in points)
        add(frame.svg, "polyline", points=path, class_=_style(one))
        for x, y in () if one.dashed else points:
            dot = add(frame.svg, "circle", cx=frame.x(x), cy=frame.y(y), r=3, class_=_style(one))
            add(dot, "title", f"{one.name}: {y:.3f}")
    return frame.figure


class _Frame:
    """A figure with its caption, legend and grid."""

    def __init__(
        self, title: str, series: Sequence[Series], across: tuple[float, float], ys: list[float]
    ) -> None:
        self.figure = Element("figure")
        add(self.figure, "figcaption", title)
        box = f"0 0 {_WIDTH} {_HEIGHT}"
        self.svg = add(self.figure, "svg", viewBox=box, role="img", aria_label=title)
        legend = add(self.figure, "ul", class_="legend")
        for one in series:
            add(add(legend, "li"), "i", class_=_style(one)).tail = one.name
        ticks = _round_ticks(min(ys), max(ys))
        self._across, self._up = across, (ticks[0], ticks[-1])
        for tick in ticks:
            y = self.y(tick)
            add(self.svg, "line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y, class_="grid")
            add(self.svg, "text", f"{tick:g}", x=_LEFT - 8, y=y + 4, text_anchor="end")

    def x(self, value: float) -> float:
        low, high = self._across
        return _LEFT + (value - low) / (high - low) * (_RIGHT - _LEFT)

    def y(self, value: float) -> float:
        low, high = self._up
        return _BOTTOM - (value - low) / (high - low) * (_BOTTOM - _TOP)

    def label(self, position: float, text: str, below: int) -> Element:
        x, y = self.x(position), _BOTTOM + below
        return add(self.svg, "text", text, x=x, y=y, text_anchor="middle")


def _round_ticks(low: float, high: float) -> list[float]:
    span = max(high - low, 0.01)
    unit = 10 ** math.floor(math.log10(span / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6 >= span)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    return [round(count * step, 6) for count in range(first, last + 1)]


def _style(series: Series) -> str:
    return f"c{series.colour % _COLOURS}" + " dashed" * series.dashed
