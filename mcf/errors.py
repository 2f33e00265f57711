"""The one error that users are meant to read."""


class InputError(ValueError):
    """A file or setting that cannot be used. The message is one line: the cause, then what to do."""
