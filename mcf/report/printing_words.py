"""Plotly's words for text, colours and lines, in Matplotlib's."""

import base64
import html
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba

Spec = dict[str, Any]
# Points on paper for a pixel on screen: text is 7 to 8 points at every width, as journals ask.
PT = 0.55
INK, TEXT = "#1C2127", 14
DASHES = {
    "solid": "-",
    "dot": (0, (1, 1.5)),
    "dash": (0, (3.5, 2)),
    "longdash": (0, (7, 2)),
    "dashdot": (0, (4, 1.5, 1, 1.5)),
    "longdashdot": (0, (8, 1.5, 1, 1.5)),
}


def only(spec: Iterable[str], known: str, what: str) -> None:
    """Refuse what would otherwise be left out silently. What serves only the mouse has no place on paper."""
    names = {*known.split(), "customdata", "fixedrange", "dragmode", "uirevision", "meta", "name"}
    if unknown := sorted(key for key in spec if key not in names and not key.startswith("hover")):
        raise NotImplementedError(f"Cannot print {', '.join(unknown)} of {what}.")


def unpacked(spec: Any) -> Any:
    """A figure that has been copied holds its arrays in base 64."""
    if not isinstance(spec, dict):
        return spec
    if "bdata" not in spec:
        return {key: unpacked(value) for key, value in spec.items()}
    shape = [int(length) for length in spec.get("shape", "-1").split(",")]
    return np.frombuffer(base64.b64decode(spec["bdata"]), spec["dtype"]).reshape(shape)


def plain(text: object) -> str:
    """Only a figure's own markup has tags: `literal` has turned a user's into entities."""
    return html.unescape(re.sub(r"</?[a-z][^>]*>", "", str(text).replace("<br>", "\n")))


def ems(text: str) -> float:
    """About how wide the longest line is, in heights of its font."""
    return max(sum(1 if unicodedata.east_asian_width(c) in "WF" else 0.58 for c in line) for line in text.split("\n"))


def wrapped(text: str, most: float) -> str:
    """Lines of at most so many ems, broken between words where possible."""
    lines = []
    for rest in text.split("\n"):
        while len(rest) > 1 and ems(rest) > most:
            fits = max(1, next(at for at in range(len(rest)) if ems(rest[: at + 1]) > most))
            cut = max(rest.rfind(" ", 0, fits + 1), rest.rfind("_", 0, fits)) + 1 or fits
            lines.append(rest[:cut].rstrip())
            rest = rest[cut:]
        lines.append(rest)
    return "\n".join(lines)


def colour(name: str) -> tuple[float, float, float, float]:
    if not name.startswith("rgb"):
        return to_rgba(name)
    red, green, blue, alpha, *_ = [*map(float, re.findall(r"[\d.]+", name)), 1]
    return red / 255, green / 255, blue / 255, alpha


def lettering(font: Spec, text: object = "", size: float = TEXT - 1) -> Spec:
    only(font, "size color", "a font")
    weight = "bold" if str(text).startswith("<b>") else "normal"
    size = PT * max(12, font.get("size", size))
    return {"fontsize": size, "color": colour(font.get("color", INK)), "fontweight": weight}


def stroke(line: Spec, default: str = INK) -> Spec:
    only(line, "color width dash shape", "a line")
    width, dash = line.get("width", 2), line.get("dash", "solid")
    # Matplotlib measures dashes in widths of the line.
    pattern = DASHES.get(dash) or (0, [float(part.removesuffix("px")) / width for part in dash.split(",")])
    return {"color": colour(line.get("color", default)), "linewidth": PT * width, "linestyle": pattern}
