"""One HTTP exchange through PyGithub, with its retries, pauses and redirects switched off."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from github import Auth, Github, GithubException
from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass, RequestsResponse

from triagemap_bot.github.errors import GitHubError, UnavailableError
from triagemap_bot.plain_text import plain


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    """Names are in lower case."""
    body: Any
    """The parsed JSON, or None where there was none."""

    @property
    def message(self) -> str:
        return plain(str(self.body.get("message", "")), 200) if isinstance(self.body, dict) else ""


class _Connection:
    """Shows PyGithub a 301 as a 308. It would follow the first blindly, and write into another repository."""

    def __init__(self, url: str, timeout: int) -> None:
        parts = urlsplit(url)
        kind = HTTPSRequestsConnectionClass if parts.scheme == "https" else HTTPRequestsConnectionClass
        self._inner = kind(parts.hostname or "", parts.port, timeout=timeout)
        self.request, self.close = self._inner.request, self._inner.close

    def getresponse(self) -> RequestsResponse:
        response = self._inner.getresponse()
        if response.status == 301:
            response.status = 308
        return response


class Transport:
    def __init__(self, auth: Auth.Auth, api_url: str, graphql_url: str, timeout: int) -> None:
        self._connections: dict[tuple[str, str], Any] = {}
        for url in (api_url, graphql_url):
            try:
                if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
                    raise ValueError(url)
                self._connections[urlsplit(url)[:2]] = _Connection(url, timeout)
            except ValueError:
                raise GitHubError(
                    f"{plain(url)!r} is not a web address. Check GITHUB_API_URL and GITHUB_GRAPHQL_URL."
                ) from None
        self._github = Github(
            auth=auth,
            base_url=api_url,
            timeout=timeout,
            user_agent="triagemap",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        )

    def send(self, verb: str, url: str, body: object = None) -> Reply:
        connection = self._connections.get(urlsplit(url)[:2])
        if connection is None:
            raise GitHubError(f"GitHub pointed to another host, {plain(urlsplit(url).netloc)}. Check GITHUB_API_URL.")
        try:
            status, headers, text = self._github.requester.requestJson(verb, url, input=body, cnx=connection)
        except GithubException as error:  # An App's request for its installation token was refused.
            return Reply(error.status, dict(error.headers or {}), error.data)
        except OSError as error:
            # Only the error's kind is shown: its text can quote a header, and so the token.
            raise UnavailableError(f"No answer from {urlsplit(url).netloc} ({type(error).__name__}).") from None
        try:
            return Reply(status, headers, json.loads(text))
        except ValueError:
            return Reply(status, headers, None)

    def close(self) -> None:
        self._github.close()
        for connection in self._connections.values():
            connection.close()
