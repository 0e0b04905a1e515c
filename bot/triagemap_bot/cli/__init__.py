"""The `triagemap` command. Each subcommand is a module that defines `command`."""
