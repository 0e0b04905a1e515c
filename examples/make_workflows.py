"""Write the example workflows: what `triagemap init` writes, with a placeholder for where the Action lives."""

from pathlib import Path

from triagemap_bot.action.installation import workflows

PLACEHOLDER = f"OWNER/REPO@{'0' * 40}"

if __name__ == "__main__":
    for name, text in workflows(PLACEHOLDER).items():
        (Path(__file__).parent / "workflows" / name).write_text(text, encoding="utf-8", newline="\n")
