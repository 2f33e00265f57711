"""How much memory things take, for the budgets."""

import pickle

MB = 1_000_000


def size_of(thing: object) -> int:
    """Bytes, counted without copying any large array."""
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(thing, protocol=5, buffer_callback=buffers.append)
    return len(rest) + sum(memoryview(buffer).nbytes for buffer in buffers)
