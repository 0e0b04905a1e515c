"""What runs: the command line, the Action and the webhook server."""
