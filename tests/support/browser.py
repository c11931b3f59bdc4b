"""The machine's own Chromium, which can reach nothing but loopback."""

import shutil

from playwright.sync_api import Browser, Playwright


def launch(playwright: Playwright, *, keeps_pages: bool = False) -> Browser:
    """`keeps_pages` leaves the back/forward cache on, as it is for users."""
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"),
        args=[only_loopback, "--disable-gpu"],
        ignore_default_args=["--disable-back-forward-cache"] if keeps_pages else [],
    )
