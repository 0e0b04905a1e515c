"""Replay a history as the live bot would have met it, and report how often it was right."""
