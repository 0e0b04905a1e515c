"""The one fake GitHub of all tests: a real HTTP server on loopback. Start it by `python -m tests.fake_github`."""

from tests.fake_github.server import FakeGitHub

__all__ = ["FakeGitHub"]
