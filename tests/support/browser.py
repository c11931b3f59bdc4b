"""The machine's own Chromium, which can reach nothing but loopback."""

import shutil

from playwright.sync_api import Browser, Playwright


def launch(playwright: Playwright, *, keeps_pages: bool = False) -> Browser:
    """`keeps_pages` takes the whole browser with its back/forward cache, as users have it.

    Otherwise its headless shell is preferred, which draws the same pages in half the time.
    """
    shell = None if keeps_pages else shutil.which("chromium-headless-shell")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return playwright.chromium.launch(
        executable_path=shell or shutil.which("chromium"),
        args=[only_loopback, "--disable-gpu"],
        ignore_default_args=["--disable-back-forward-cache"] if keeps_pages else [],
    )
