"""The webhook server, which answers many repositories through the same flow as the Action."""
