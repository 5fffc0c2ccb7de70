class Error(ValueError):
    """Bad input, with a message that names the cause."""

    __module__ = "zeropoint"


class Caveat(UserWarning):
    """A result that is not known to be the named framework's to the bit, or that needs care."""

    __module__ = "zeropoint"
