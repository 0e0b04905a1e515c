"""Read history files and trackers' exports, and combine them into one history."""

from triagemap_training.sources.combining import Combined, Combiner, combine
from triagemap_training.sources.mapping import Mapping, load_mapping
from triagemap_training.sources.reading import read_sources, stream_sources
from triagemap_training.sources.report import Report

__all__ = ["Combined", "Combiner", "Mapping", "Report", "combine", "load_mapping", "read_sources", "stream_sources"]
