"""The exception that bad input raises."""


class InputError(ValueError):
    """The data or an option cannot be used. The message is one line that names the place and the cause."""
