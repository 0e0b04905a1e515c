"""`triagemap init`: write the workflows and the config that install the Action."""

from pathlib import Path

import click

from triagemap.errors import TriagemapError


@click.command("init")
@click.option("--action", metavar="OWNER/REPO@SHA", help="Where the Action lives. Default: where this came from.")
@click.option("--shadow", is_flag=True, help="Start in shadow mode, which writes only job summaries.")
@click.option("--model-copy", is_flag=True, help="Keep a copy of the model as an artifact, in case the cache loses it.")
@click.option("--map", "map_page", type=click.Choice(["artifact", "pages"]), help="Where training puts the map page.")
@click.option("--force", is_flag=True, help="Replace workflows that differ. A config is never replaced.")
def command(action: str | None, shadow: bool, model_copy: bool, map_page: str | None, force: bool) -> None:
    """Install the Action in the repository that you are in."""
    from triagemap_bot.action.installation import commented_config, pinned_action, workflows
    from triagemap_bot.config import CONFIG_PATH, read_config

    action = pinned_action(action)
    root = next((folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / ".git").exists()), Path.cwd())
    texts = workflows(action, model_copy=model_copy, map_page=map_page)
    files = {root / ".github/workflows" / name: text for name, text in texts.items()}
    config = root / CONFIG_PATH
    # A new .yml file would take the place of a .yaml one.
    config = next((path for path in (config, config.with_suffix(".yaml")) if path.exists()), config)
    try:
        kept = {path for path in files if path.exists() and path.read_text("utf-8", "replace") == files[path]}
        if not force and (edited := [path for path in files if path.exists() and path not in kept]):
            raise TriagemapError(f"{edited[0]} exists and differs, so nothing was written. --force replaces it.")
        if config.exists():
            if shadow and not read_config(config).shadow:
                raise TriagemapError(f"{config} exists, and is never replaced. Set `shadow: true` in it.")
            kept.add(config)
        files[config] = commented_config(action, shadow=shadow)
        for path, text in files.items():
            if path not in kept:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8", newline="\n")
            click.echo(
                f"{'Kept' if path in kept else 'Wrote'} {path.relative_to(root) if root == Path.cwd() else path}"
            )
    except OSError as error:
        raise TriagemapError(f"Cannot write {error.filename}: {error.strerror}.") from error
    click.echo("\nCommit these to the default branch. Then train once, from the Actions tab or with:")
    click.echo("  gh workflow run triagemap-train.yml")
    if map_page == "pages":
        click.echo("Under Settings > Pages, choose GitHub Actions as the source. The map replaces any site there.")
