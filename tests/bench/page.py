"""Times the first screen of each of the page's views in Chromium, and its requests. See docs/measurements.md."""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

from browser import Browser
from daemon import Daemon
from project import BIN

GRAPH = '<Graph version="1"><Include name="default"/><File filename="*.{txt,json}" builder="copy"/></Graph>'
COLUMNS = ("By a link", "Loaded afresh", "With nothing kept", "Daemon's processor", "Page's processor")

# Notes when a view that was loading has been shown, and the frame after it has begun.
WATCH = """
window.shown = () => new Promise((done) => new MutationObserver((changes, observer) => {
    if (changes.some(({ target }) => target.id === "view" && !target.hasAttribute("aria-busy"))) {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now())));
    }
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] }));
window.loaded = shown();
"""
LOAD = "loaded.then(arguments[0])"
# The page asks again once its event stream is open.
REFRESHED = """
const asked = () => performance.getEntriesByType("resource").filter(({ name }) => name.includes("/status")).length;
const look = (done, calm) => calm > 3 ? done() :
    setTimeout(look, 50, done, asked() > 1 && !document.querySelector("[aria-busy]") ? calm + 1 : 0);
look(arguments[0], 0);
"""
CLICK = """
const [hash, done] = arguments, began = performance.now();
performance.clearResourceTimings();
shown().then((now) => done([now - began, performance.getEntriesByType("resource").map((r) => [r.name, r.duration])]));
location.hash = hash;
"""


def make_project(root, count):
    """A fifth of the sources lie in one folder, and 3 in 1,000 fail."""
    (root / "snax.xml").write_text(GRAPH)
    for number in range(count):
        name = f"flat/{number}.txt" if number % 5 == 0 else f"world/{number // 5000}/{number // 100}/{number}.json"
        file = root / (f"{name}.png" if number % 333 == 332 else name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(str(number))
    for command in ("init -qb main", "add -A", "-c user.name=Bench -c user.email= -c gc.auto=0 commit -qm Art"):
        subprocess.run(["git", *command.split()], cwd=root, check=True)
    subprocess.run([BIN / "snax", "-C", root, "build", "--commit", "main"], capture_output=True)


def views_of(server):
    run = max(server.call("builds")["runs"], key=lambda run: run["jobs"]["ran"])["run"]
    flat, deep = (server.call(f"outputs?limit=1&q={word}")["outputs"][0]["source"] for word in ("flat/", "world/"))
    return {
        "Overview": "/", "Runs": "/runs", "The run that built all": f"/runs/{run}", "Problems": "/problems",
        "Graph": "/graph", "Why": f"/why?source={quote(deep)}",
        "Why, in the largest folder": f"/why?source={quote(flat)}",
        "Why, of a bare name": f"/why?path={quote(Path(deep).name)}", "Assets": "/assets",
        "Assets, the largest folder": "/assets/flat", "Assets, a search that nearly all match": "/assets?q=o",
    }


def processor(browser, server):
    """Milliseconds so far of the daemon's threads and of the page's, which busy cores do not stretch."""
    threads = Path(f"/proc/{server.process.pid}/task").glob("*/schedstat")
    metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    page = next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6, page * 1e3


def measure(browser, server, route):
    """Milliseconds from opening its address, from following a link to it, and for each route that the latter asks."""
    driver = browser.driver
    driver.execute_cdp_cmd("Network.clearBrowserCache", {})
    loads = []
    for _ in range(2):
        driver.get("about:blank")
        driver.get(f"{server.url}/#{route}")
        loads.insert(0, driver.execute_async_script(LOAD))
    assert browser.texts("#view h1"), browser.texts("#view")
    driver.execute_async_script(REFRESHED)
    driver.execute_async_script(CLICK, "#/nowhere")
    before = processor(browser, server)
    followed, requests = driver.execute_async_script(CLICK, f"#{route}")
    daemon, page = (now - then for now, then in zip(processor(browser, server), before))
    slowest = defaultdict(float)
    for address, taken in requests:
        name = address.partition("/api/v1/")[2].partition("?")[0]
        slowest[name] = max(slowest[name], taken)
    slowest.pop("", None)
    return {**dict(zip(COLUMNS, (followed, *loads, daemon, page))), **slowest}


def report(browser, server, rounds, only):
    browser.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH})
    browser.driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
    browser.open(server.link)
    views = {title: route for title, route in views_of(server).items() if only in title}
    samples = {title: defaultdict(list) for title in views}
    for title, route in list(views.items()) * rounds:
        for name, taken in measure(browser, server, route).items():
            samples[title][name].append(taken)
    print(f"| View | {' | '.join(COLUMNS)} | Its requests |\n|---|---|---|---|---|---|---|")
    for title, taken in samples.items():
        medians = {name: f"{statistics.median(times):.0f}" for name, times in taken.items()}
        figures = " | ".join(medians.pop(column) for column in COLUMNS)
        print(f"| {title} | {figures} | {', '.join(f'`{name}` {ms}' for name, ms in medians.items())} |")
    print(f"Milliseconds, medians of {rounds}; the load average is {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--project", type=Path, help="one that is built already, with sources in flat/ and world/")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="", help="the views whose title has this")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = args.project or Path(scratch, "game")
        if not args.project:
            root.mkdir()
            make_project(root, args.files)
        server = Daemon(SimpleNamespace(root=root, env=os.environ))
        try:
            browser = Browser(Path(scratch))
            try:
                report(browser, server, args.rounds, args.only)
            finally:
                browser.driver.quit()
        finally:
            server.stop()


if __name__ == "__main__":
    main()
