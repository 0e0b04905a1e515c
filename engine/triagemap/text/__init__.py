"""From an issue's raw text to clean text, terms and vectors."""
