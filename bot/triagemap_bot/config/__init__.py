"""The settings of `.github/triagemap.yml`."""

from triagemap_bot.config.options import Config
from triagemap_bot.config.reading import CONFIG_PATH, ConfigError, parse_config, read_config

__all__ = ["CONFIG_PATH", "Config", "ConfigError", "parse_config", "read_config"]
