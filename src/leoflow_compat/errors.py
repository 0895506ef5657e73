"""Errors that are expected: the command prints them without a traceback."""


class CompatError(Exception):
    """Something the user can mend. The message says what, and how."""

    exit_status = 2


class InfrastructureError(CompatError):
    """A tool, an install or a server failed. It is never a verdict on a provider."""

    exit_status = 1


class UninstallableError(InfrastructureError):
    """The index answered, but no set of releases meets the requirements, or one does not build."""


class Interrupted(BaseException):
    """The run is stopping, so work under way must end without leaving a result."""
