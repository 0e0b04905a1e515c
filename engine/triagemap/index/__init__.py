"""The history as arrays that answer "what was known at this moment?"."""
