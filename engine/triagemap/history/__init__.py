"""Issue records, their files, and what was known of them when."""
