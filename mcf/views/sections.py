"""What a result says, as plain data. The page and the report each draw it, and neither lays it out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import pandas as pd
import plotly.graph_objects as go

from mcf.arrays import Ints

Tone: TypeAlias = Literal["plain", "caption", "quiet", "caution", "verdict", "info", "warning", "error"]
# A large table is made only when somebody downloads it.
Frame: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Verbatim:
    text: str


@dataclass(frozen=True, eq=False)
class Chart:
    """`name` is unique in a result and names its downloads. `note` says how to read it."""

    name: str
    caption: str
    figure: go.Figure
    table: Frame
    note: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    """`shown` is for reading, and `full` for downloading. `about` explains the headings. A `long` one scrolls.

    On a page, a `folded` one waits behind its caption, which must hold no user's text.
    """

    name: str
    caption: str
    shown: pd.DataFrame
    full: Frame | None = None
    note: str = ""
    about: Mapping[str, str] = field(default_factory=dict)
    long: bool = False
    folded: bool = False


Block: TypeAlias = Text | Verbatim | Chart | Table


@dataclass(frozen=True, eq=False)
class Section:
    """`tripod` names the TRIPOD+AI items that it answers, as in "22, 23a (part)".

    Whoever is shown one that `ranks` has seen a ranking. A chart of one bar compares nothing, and is left out.
    """

    title: str
    blocks: tuple[Block, ...]
    tripod: str = ""
    ranks: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "blocks", tuple(block for block in self.blocks if not _is_one_bar(block)))


def _is_one_bar(block: Block) -> bool:
    if not isinstance(block, Chart) or any(trace.type != "bar" for trace in block.figure.data):
        return False
    return sum(len(trace.x) for trace in block.figure.data if trace.x is not None) == 1


@dataclass(frozen=True, eq=False)
class Report:
    """`described` has the features for Table 1, by their positions in the cohort.

    `tripod` has the items that the `methods` answer.
    """

    title: str
    verdict: str
    methods: tuple[str, ...]
    results: tuple[Section, ...]
    described: Ints | None = None
    tripod: str = ""


def texts(*sentences: str, tone: Tone = "plain") -> tuple[Text, ...]:
    """A paragraph for each that is not empty."""
    return tuple(Text(sentence, tone) for sentence in sentences if sentence)


def cell_text(value: object) -> str:
    """A table's cell, as every renderer writes it."""
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return f"{value:,}" if type(value) is int else str(value)
