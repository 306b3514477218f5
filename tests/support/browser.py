import shutil

import pytest

# This list replaces Playwright's own, so it begins with those that keep Chromium off the network.
# The rest start processes for an address bar that nobody sees, or for a page that may never come.
_UNWANTED = """AimEnabled DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable
    HttpsUpgrades LensOverlay MediaRouter NetworkTimeServiceQuerying OptimizationHints PaintHolding
    PreconnectToSearch WebUIOmniboxPopup WebUIOmniboxAimPopup PreloadTopChromeWebUI
    SpareRendererForSitePerProcess RenderDocument"""
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    f"--disable-features={','.join(_UNWANTED.split())}",
]


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, which must not meet the tests of other files."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium: apt-get install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)
