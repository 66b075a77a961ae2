"""What bad input raises."""


class InputError(ValueError):
    """The data or an option cannot be used. The message is one line that names the place and the cause."""


class FailedProblemWarning(UserWarning):
    """One problem of a study could not be analyzed. The results hold the others."""
