"""Expected failures. Their messages name the cause and the way out."""


class TriageError(Exception):
    """The job failed or its input was refused."""


class UnknownReport(TriageError):
    """A name or URL that matches no mirrored report."""
