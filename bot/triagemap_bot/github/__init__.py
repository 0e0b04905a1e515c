"""Everything that talks to GitHub: the client, the issue queries, the sync and its store."""

DEFAULT_RESERVE = 200
"""The GraphQL points of each hour that a sync leaves for other users of the token."""
