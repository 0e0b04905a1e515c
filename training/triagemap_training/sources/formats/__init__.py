"""A reader for each kind of export. Imported only when a source is not a plain history file."""
