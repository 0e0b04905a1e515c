"""Errors whose message tells a user what to do. The command line prints them and exits 2."""


class TriagemapError(Exception):
    """The root of every error that is not a bug in triagemap."""


class HistoryError(TriagemapError):
    """A source of issues cannot be read."""


class ModelError(TriagemapError):
    """A model is missing, damaged, or of a format that this release does not know."""


class EncoderError(TriagemapError):
    """The sentence encoder cannot be fetched or loaded."""


class OutOfTimeError(TriagemapError):
    """Training reached its deadline. What it had embedded is saved for the next run."""
