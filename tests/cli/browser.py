"""Drives Chromium through its DevTools pipe, and Firefox through Marionette, with no other tool.

As a program, it times how long a report takes to become usable: browser.py PAGE.html
"""

import base64
import json
import os
import pathlib
import shutil
import socket
import subprocess
import sys
import tempfile
import time

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")

# Waits until the page has come to life and nothing is left to draw.
SETTLED = """new Promise((resolve, reject) => {
  const began = Date.now();
  const look = () => document.querySelector('.ready') && !document.querySelector('[aria-busy=true]')
    ? resolve() : Date.now() - began > 60000 ? reject(new Error('the page never settled'))
    : setTimeout(look, 10);
  look();
})"""

KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38,
             "ArrowRight": 39, "ArrowDown": 40, "+": 187}


class Chromium:
    """One tab. Whatever its pages throw, log as an error or ask the network for is in `faults`."""

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(prefix="varve-", ignore_cleanup_errors=True)
        # The browser reads descriptor 3 and writes descriptor 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM,
             "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
             "--no-first-run", "--disable-background-networking", "--disable-component-update",
             "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
             f"--user-data-dir={self.profile.name}",
             *(["--no-sandbox"] if os.geteuid() == 0 else [])],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.calls, self.loaded = b"", 0, False
        self.session, self.faults = {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(domain + ".enable")

    def close(self):
        self.session = {}
        self.send("Browser.close")
        self.process.communicate(timeout=60)
        self.profile.cleanup()

    def send(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1(1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        method, params = message.get("method"), message.get("params")
        self.loaded = self.loaded or method == "Page.loadEventFired"
        if (method in ("Runtime.exceptionThrown", "Page.javascriptDialogOpening")
                or method == "Log.entryAdded" and params["entry"]["level"] == "error"
                or method == "Network.requestWillBeSent"
                and not params["request"]["url"].startswith(("file:", "data:", "about:"))):
            self.faults.append(params)
        return message

    def call(self, method, **params):
        self.send(method, **params)
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def load(self, method, **params):
        self.loaded = False
        self.call(method, **params)
        while not self.loaded:
            self.receive()

    def open(self, url, width=1280, height=900, dark=False, scripts=True):
        self.load("Page.navigate", url="about:blank")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=width < 600)
        self.call("Emulation.setEmulatedMedia", features=[
            {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}])
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.load("Page.navigate", url=url)
        if scripts:
            self.settle()

    def reload(self):
        self.load("Page.reload")
        self.settle()

    def settle(self):
        self.run(SETTLED)

    def run(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, awaitPromise=True,
                           returnByValue=True)
        assert "exceptionDetails" not in answer, (answer, self.faults)
        return answer["result"].get("value")

    def each(self, selector, expression="it.innerText"):
        """The expression's value for each element, which it knows as `it`."""
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})]"
                        f".map(it => {expression})")

    def one(self, selector, expression="it.innerText"):
        return self.run(f"(it => {expression})(document.querySelector({json.dumps(selector)}))")

    def place(self, selector, across=0.5, down=0.5):
        """Brings an element into view, and returns a point of it."""
        box = self.one(selector, "(it.scrollIntoView({block: 'center'}), "
                                 "it.getBoundingClientRect().toJSON())")
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def drag(self, selector, start=(0.5, 0.5), by=(0, 0), **more):
        at = self.place(selector, *start)
        for kind in "mousePressed", *["mouseMoved"] * (by != (0, 0)), "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1,
                      buttons=int(kind != "mouseReleased"), **at, **more)
            if kind == "mousePressed":
                at = {"x": at["x"] + by[0], "y": at["y"] + by[1]}
        self.settle()

    def click(self, selector, across=0.5, down=0.5):
        self.drag(selector, (across, down))

    def press(self, *keys):
        for key in keys:
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key,
                          windowsVirtualKeyCode=KEY_CODES[key],
                          text="\r" if key == "Enter" and kind == "keyDown" else "")
        self.settle()

    def screenshot(self):
        """The whole page, as a PNG."""
        return base64.b64decode(
            self.call("Page.captureScreenshot", captureBeyondViewport=True)["data"])


def run_in_firefox(url, expression):
    """Opens a page in a Firefox of its own, and returns an expression's value once it is drawn."""
    with tempfile.TemporaryDirectory(prefix="varve-", ignore_cleanup_errors=True) as folder:
        profile = pathlib.Path(folder)
        (profile / "user.js").write_text('user_pref("marionette.port", 0);\n'
                                         'user_pref("network.dns.disabled", true);\n')
        process = subprocess.Popen(
            [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", folder],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "no Firefox"
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as link:
                return ask_marionette(link, [
                    ("WebDriver:NewSession", {}), ("WebDriver:Navigate", {"url": url}),
                    ("WebDriver:ExecuteScript",
                     {"script": f"return {SETTLED}.then(() => {expression})", "args": []})])
        finally:
            process.terminate()
            process.wait(60)


def ask_marionette(link, commands):
    """Each message is its length, a colon and JSON. Returns the last answer."""
    with link.makefile("rb") as stream:
        def receive():
            return json.loads(stream.read(int(b"".join(iter(lambda: stream.read(1) or b":", b":")))))

        receive()
        for number, command in enumerate(commands):
            text = json.dumps([0, number, *command]).encode()
            link.sendall(b"%d:%s" % (len(text), text))
            _, _, error, answer = receive()
            assert error is None, error
        return answer["value"]


if __name__ == "__main__":
    tab, times = Chromium(), []
    for _ in range(5):
        tab.open(pathlib.Path(sys.argv[1]).resolve().as_uri())
        times.append(tab.run("performance.now()"))
    tab.close()
    print(f"drawn in full after {sorted(times)[2]:.0f} ms (the median of 5; at most {max(times):.0f})")
