"""Suggest people, similar issues and labels for a new issue, from a trained model."""
