"""Everything that talks to GitHub: the client, the issue queries, the sync and its store."""
