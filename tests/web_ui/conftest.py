"""Real browsers on the built page. Every test fails on a script error, a dialog or a request to anywhere else."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.serving import serve, server  # noqa: F401
from tests.support.tools import skip_outside_ci

AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"
RUN_AXE = "options => axe.run(options).then(result => result.violations)"
PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Chromium draws parts of each new window as web pages, which costs a second a test. This list takes the place of
# Playwright's own, so it also names the features that call out or get in the way.
UNWANTED_FEATURES = (
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton,"
    "AimEnabled,DialMediaRouteProvider,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,Translate,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,PaintHolding"
)
QUIET_FIREFOX = {
    "network.dns.disabled": True,  # the tests use addresses, so this stops whatever the others miss
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
}
# Over WebDriver BiDi, Playwright fills a field by assigning to it, which React does not take for typing.
TYPE_FOR_REAL = """Object.defineProperty(window, "__pw_bidiInsertText", {
    get: () => (text) => void document.execCommand("insertText", false, text), set() {} })"""

expect.set_options(timeout=60_000)


# Playwright keeps an event loop running, which other modules' tests could not share.
@pytest.fixture(scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.heavy)])
def browser(request, tmp_path_factory):
    program = next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)
    if not program:
        skip_outside_ci(f"the web UI's tests need {' or '.join(PROGRAMS[request.param])} on PATH")
    options = {"args": [*QUIET_CHROMIUM, f"--disable-features={UNWANTED_FEATURES}"]}
    if request.param == "firefox":  # a stock one, over WebDriver BiDi
        environment = os.environ | {"HOME": str(tmp_path_factory.mktemp("firefox"))}
        options = {"channel": "moz-firefox", "firefox_user_prefs": QUIET_FIREFOX, "env": environment}
    with sync_playwright() as playwright:
        yield playwright[request.param].launch(executable_path=program, timeout=120_000, **options)


@pytest.fixture
def page(browser):
    faults = []

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "data:")):
            faults.append(request.url)

    with browser.new_context(viewport={"width": 1360, "height": 900}) as context:
        context.set_default_timeout(60_000)
        context.add_init_script(TYPE_FOR_REAL)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        tab.on("request", check_request)
        yield tab
    assert not faults


@pytest.fixture
def check_looks(page, request):
    """No serious axe finding, and nothing wider than a phone's screen. A heavy test checks the second theme too."""
    if not AXE.exists():
        pytest.skip("the web UI's accessibility checks need axe-core, which `scripts/web check` installs")
    passes = [{}, {"runOnly": ["color-contrast"]}] if request.node.get_closest_marker("heavy") else [{}]

    def check():
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text(encoding="utf-8"))
        for rules in passes:
            page.get_by_role("button", name="theme").evaluate("button => button.click()")
            found = page.evaluate(RUN_AXE, {"resultTypes": ["violations"]} | rules)
            serious = [violation for violation in found if violation["impact"] in ("serious", "critical")]
            assert [
                (violation["id"], node["html"], node["failureSummary"])
                for violation in serious
                for node in violation["nodes"]
            ] == []
        size = page.viewport_size
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.set_viewport_size(size)

    return check
