"""`triagemap serve`: answer webhook deliveries, for many repositories."""

import os

import click


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65_535), default=8000, envvar="TRIAGEMAP_PORT", show_default=True)
@click.option(
    "--host",
    default="127.0.0.1",
    envvar="TRIAGEMAP_HOST",
    show_default=True,
    help="The address to listen on. 0.0.0.0 lets other machines in.",
)
def command(port: int, host: str) -> None:
    """Serve a GitHub App or a plain webhook at POST /webhook.

    Needs TRIAGEMAP_WEBHOOK_SECRET, and either TRIAGEMAP_APP_ID with TRIAGEMAP_PRIVATE_KEY_FILE, or GITHUB_TOKEN.
    docs/server.md lists the other settings.
    """
    if os.name == "nt":
        raise click.UsageError("The server runs on Linux and macOS. On Windows, use its Dockerfile or WSL.")
    from triagemap_bot.server.settings import ServerSettings

    settings = ServerSettings.from_environment()
    from triagemap_bot.server.service import serve

    serve(settings, host, port)
