"""Pure decisions: from a suggestion, the live issue, the config and what GitHub confirmed, to a plan."""
