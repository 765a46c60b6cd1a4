"""Opens a flame graph in Chromium, uses it, and prints what it shows."""
import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path
from typing import Any

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
assert driver.stdout
port = next(found[1] for line in driver.stdout if (found := re.search(r"on port ([1-9]\d*)\.", line)))
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
base = f"http://127.0.0.1:{port}/session"


def ask(path: str, method: str = "POST", **body: Any) -> Any:
    request = urllib.request.Request(base + path, json.dumps(body).encode(), method=method)
    return json.load(opener.open(request))["value"]


def evaluate(code: str) -> Any:
    return ask("/execute/sync", script="return " + code, args=[])


def element(path: str) -> str:
    return "/element/" + str(ask("/element", using="xpath", value=path)[ELEMENT])


def show_widths(title: str) -> None:
    boxes = evaluate("[...graph.children].map(box => [box.textContent, box.offsetWidth / graph.offsetWidth])")
    print(title, *sorted(f"{name}={100 * width:.0f}" for name, width in boxes if name in sys.argv[2:]))


flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         f"--user-data-dir={Path('browser').resolve()}"] + ["--no-sandbox"] * (os.geteuid() == 0)
try:
    options = {"binary": shutil.which("chromium"), "args": flags}
    base += "/" + ask("", capabilities={"alwaysMatch": {"goog:chromeOptions": options}})["sessionId"]
    ask("/url", url=Path(sys.argv[1]).resolve().as_uri())
    show_widths("whole:")
    ask(element("//input") + "/value", text="^ri.ht$")
    print(evaluate("matched.textContent"), *evaluate("[...document.querySelectorAll('.match')].map(box => box.textContent)"))
    ask(element("//div[text()='left']") + "/click")
    show_widths("zoomed:")
    ask(element("//button") + "/click")
    show_widths("reset:")
    print("foreign elements:", evaluate("document.querySelectorAll('img, [src], [href]').length"), evaluate("document.title"))
    ask("", "DELETE")
finally:
    driver.terminate()
