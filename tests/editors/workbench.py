"""Real VS Code: code-server on loopback, driven in a browser."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

from playwright.sync_api import Error, expect

from editors.programs import program

SETTINGS = {
    "files.autoSave": "off",  # the web build would save by itself, and hide unsaved edits
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoUpdate": False,
    "extensions.autoCheckUpdates": False,
    "workbench.enableExperiments": False,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.editor.useModal": "off",
    "editor.minimap.enabled": False,
    "git.enabled": False,
}

NO_FOLDER = "ew=true"  # an empty window

expect.set_options(timeout=60_000)


def eventually(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.1)
    raise TimeoutError


@contextmanager
def code_server(home, vsix, path, *, settings=None, trusted=True, has_chat=False):
    """Yields its address. `path` has the folders that come on PATH after code-server's own, which has its Node.js."""
    launcher = program("code-server")
    # In a remote window, which this is, a program's path counts only among the machine's settings.
    for scope, values in (("User", SETTINGS | {"chat.disableAIFeatures": not has_chat}), ("Machine", settings or {})):
        (home / "data" / scope).mkdir(parents=True)
        (home / "data" / scope / "settings.json").write_text(json.dumps(values))
    environment = {
        **os.environ,
        "PATH": os.pathsep.join(map(str, [launcher.parent, *path])),
        "EXTENSIONS_GALLERY": "{}",
    }
    environment["VSCODE_CLI"] = "1"  # or it would take PATH from a login shell
    environment |= {f"XDG_{kind}_HOME": str(home / kind) for kind in ("DATA", "STATE")}
    command = [launcher, "--config", home / "config.yaml", "--user-data-dir", home / "data"]
    command += ["--extensions-dir", home / "extensions"]
    subprocess.run([*command, "--install-extension", vsix], env=environment, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command += ["--bind-addr", f"127.0.0.1:{port}", "--auth", "none", "--disable-telemetry", "--disable-update-check"]
    command += ["--disable-proxy", *(["--disable-workspace-trust"] if trusted else [])]

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(
        command, env=environment, start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            eventually(listens)
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(process.pid, signal.SIGKILL)


class Workbench:
    def __init__(self, page, url):
        self.page = page
        self.status = page.locator('[id="token-budget.token-budget.status"]')
        self.toasts = page.locator(".notification-toast")
        self.tab = page.locator(".editor-group-container.active .tab.active")
        self.changes = page.locator(".part.panel")
        self.dialog = page.locator(".monaco-dialog-box")
        self.report = page.frame_locator("iframe.webview").frame_locator("#active-frame")
        page.goto(url)
        ready = ".editor-group-watermark dl" if url.endswith(NO_FOLDER) else ".explorer-folders-view .monaco-list-row"
        page.locator(ready).first.wait_for()

    def retry(self, gesture):
        """On a busy machine a hover or a menu may close by itself."""
        for _ in range(8):
            with suppress(Error):
                return gesture()
            self.page.keyboard.press("Escape")
        return gesture()

    def pick(self, typed, row):
        def gesture():
            self.page.keyboard.press("F1")
            self.page.locator(".quick-input-box input").fill(typed, timeout=6000)
            self.page.locator(".quick-input-list .monaco-list-row", has_text=row).first.click(timeout=6000)

        self.retry(gesture)

    def command(self, title):
        self.pick(f">Token Budget: {title}", title)

    def open(self, path):
        name = path.rpartition("/")[2]
        self.pick(path, name)
        expect(self.tab).to_contain_text(name)
        if name.endswith(".md"):  # on a busy machine the tab is there well before its text
            self.page.locator(".editor-group-container.active .view-line").first.wait_for(state="attached")

    def keep_tab(self):
        """Or the next file that is opened may take its place."""
        self.tab.dblclick()

    def open_outside(self, path):
        """A file that is in no folder of the window."""
        self.pick(str(path), path.name)
        expect(self.tab).to_contain_text(path.name)

    def optimize(self):
        """With room for all rows, since only those in sight are in the page."""
        expect(self.status).to_be_visible()
        self.command("Optimize")
        expect(self.changes).to_contain_text(re.compile("Recommended|For you to judge"))
        self.changes.locator(".codicon-panel-maximize").click()

    def row(self, text):
        return self.changes.get_by_role("treeitem").filter(has_text=text)

    def copied_work_order(self):
        expect(self.toasts.filter(has_text="The work order is on the clipboard")).to_be_visible()
        return self.page.evaluate("navigator.clipboard.readText()")

    def word(self, text):
        return self.page.locator(".view-line span > span", has_text=re.compile(text.replace(" ", r"\s"))).first

    def hover(self, target, text):
        hover = self.page.locator(".monaco-hover:visible", has_text=text)

        def gesture():
            self.page.mouse.move(700, 600)
            target.hover(timeout=6000, force=True)
            hover.wait_for(timeout=6000)

        self.retry(gesture)
        return hover

    def act(self, target, title):
        rows = self.page.locator(".action-widget .monaco-list-row")

        def gesture():
            target.click(timeout=6000)
            self.page.keyboard.press("Control+.")
            rows.filter(has_text=title).wait_for(timeout=6000)

        self.retry(gesture)
        for _ in range(rows.count()):
            if title not in rows.and_(self.page.locator(".focused")).inner_text():
                self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("Enter")
