"""What can go wrong on the way to GitHub, each named for what the caller should do about it."""

from triagemap.errors import TriagemapError


class GitHubError(TriagemapError):
    """GitHub did not do what was asked."""


class BadCredentialsError(GitHubError):
    """The token is missing, wrong or expired."""


class MissingPermissionError(GitHubError):
    """The token lacks the permission that the message names."""


class NotFoundError(GitHubError):
    """It does not exist, or the token cannot see it."""


class IssueGoneError(NotFoundError):
    """The issue was deleted, or transferred to another repository."""


class IssueLockedError(GitHubError):
    """The issue's conversation is locked."""


class RejectedError(GitHubError):
    """GitHub found the request invalid, as with an archived label or an overlong comment."""


class UnknownFieldError(RejectedError):
    """This server's GraphQL schema lacks a field of the query."""


class RateLimitError(GitHubError):
    """A rate limit refused the request, which had no effect."""

    def __init__(self, wait: float) -> None:
        super().__init__(f"GitHub's rate limit is reached. Try again in {wait / 60:.0f} min.")
        self.wait = wait
        """Seconds until it is worth trying again."""


class UnavailableError(GitHubError):
    """GitHub could not be reached, timed out or failed on its side."""


class UnclearWriteError(UnavailableError):
    """A write got no clear answer. It may have taken effect, so look before sending it again."""
