"""The trained model: its parts, its files, and how it answers."""
