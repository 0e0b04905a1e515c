"""The one flow that answers an issue, for the Action, the webhook server and the sweep."""
