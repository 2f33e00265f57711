"""The rows in order of time, as the compiled sums over risk sets take them."""

from typing import NamedTuple

from mcf.arrays import Floats, Ints


class TimeOrder(NamedTuple):
    """`order` sorts the rows by time, events first. In it, an event's risk set starts at `first` and its tie ends
    before `past`, of which a `share` has left. Each row was at risk for `reached` events, and wholly for `before`.
    """

    order: Ints
    first: Ints
    past: Ints
    share: Floats
    reached: Ints
    before: Ints
