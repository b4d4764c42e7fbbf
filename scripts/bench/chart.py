"""Time against project size, on logarithmic axes, as SVG."""

import math

WIDTH, HEIGHT = 810, 400
LEFT, RIGHT, TOP, BOTTOM = 64, 470, 16, 352
COLOURS = ["#0072b2", "#009e73", "#d55e00", "#7a3fa0", "#666666"]


def text(x: float, y: float, words: str, anchor: str, colour: str = "#222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def draw(curves: dict[str, dict[int, float]]) -> str:
    sizes = sorted({size for curve in curves.values() for size in curve})
    powers = [math.log10(seconds) for curve in curves.values() for seconds in curve.values()]
    low, high = math.floor(min(powers)), math.ceil(max(powers))

    def x_of(size: int) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(size / sizes[0]) / math.log(sizes[-1] / sizes[0])

    def y_of(seconds: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (math.log10(seconds) - low) / (high - low)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
             text((LEFT + RIGHT) / 2, HEIGHT - 8, "files", "middle")]
    for seconds in (10.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{LEFT} {y_of(seconds):.0f}H{RIGHT}" stroke="#ddd"/>')
        label = f"{seconds:g} s" if seconds >= 1 else f"{seconds * 1000:g} ms"
        parts.append(text(LEFT - 8, y_of(seconds) + 4, label, "end"))
    parts += [text(x_of(size), BOTTOM + 20, f"{size:,}", "middle") for size in sizes]
    by_height = sorted(curves.items(), key=lambda item: -item[1][min(item[1])])
    for place, ((name, curve), colour) in enumerate(zip(by_height, COLOURS)):
        points = [(x_of(size), y_of(seconds)) for size, seconds in sorted(curve.items())]
        line = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3.5" fill="{colour}"/>' for x, y in points]
        parts.append(text(RIGHT + 24, TOP + 100 + 28 * place, f"● {name}", "start", colour))
    head = (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" '
            'font-size="14">')
    return "\n".join([head, *parts, "</svg>\n"])
