"""Start the Chromium on PATH, with its background networking off."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = "gpu quic background-networking component-update sync"


@contextmanager
def chromium():
    flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET.split())]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
