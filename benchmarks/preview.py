"""Times `ankigen preview` in Chromium: from a save to the screen, and the page's own work in a large deck.

    python benchmarks/preview.py [NOTES...]

The cards come from ../shared/bench. Each deck is built first, so that edits are matched against a lock.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from measurement import ANKIGEN, corpus, load_cards, measure_command
from playwright.sync_api import sync_playwright

SAVE_COUNT = 20
# The time of the frame after the one in which the card changes, by when that one is painted.
PAINTED = """expectedText => {
  window.painted = new Promise(done => {
    const watcher = new MutationObserver(() => {
      if (!qa.textContent.includes(expectedText)) return;
      watcher.disconnect();
      requestAnimationFrame(() => requestAnimationFrame(() => done(Date.now())));
    });
    watcher.observe(qa, {childList: true, subtree: true});
  });
}"""
FRAMES = """async () => {
  const frame = () => new Promise(requestAnimationFrame), box = document.getElementById("list"), times = [];
  for (let step = 1, last = await frame(); step <= 200; step++) {
    box.scrollTop = (box.scrollHeight * step) / 200;
    const now = await frame();
    times.push(now - last);
    last = now;
  }
  return times;
}"""
SEARCH = """async words => {
  const frame = () => new Promise(requestAnimationFrame), box = document.getElementById("search"), times = [];
  for (let length = 1; length <= words.length + 1; length++) {
    await frame();
    const started = performance.now();
    box.value = words.slice(0, length % (words.length + 1));
    box.dispatchEvent(new Event("input"));
    document.body.offsetHeight;
    times.push(performance.now() - started);
  }
  return times;
}"""


@contextmanager
def start_preview(directory):
    environment = os.environ | {"XDG_CACHE_HOME": os.path.join(directory, ".cache")}
    command = [*ANKIGEN, "preview", "--no-browser"]
    with subprocess.Popen(command, cwd=directory, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def measure_until_painted(frame, expected_text, action):
    frame.evaluate(PAINTED, expected_text)
    time.sleep(0.5)
    started = time.time()
    action()
    return frame.evaluate("painted") - started * 1000


def measure_preview(browser, count):
    cards = load_cards(count)
    with tempfile.TemporaryDirectory() as directory:
        files = sorted(corpus.write(Path(directory, "source"), cards).glob("*.md"))
        measure_command([*ANKIGEN, "build"], directory)
        started = time.perf_counter()
        with start_preview(directory) as url, browser.new_page() as page:
            page.goto(url)
            page.frame_locator("iframe").locator(".question").wait_for()
            startup_seconds = time.perf_counter() - started
            frame = page.frames[1]
            time.sleep(count / 2000)
            saves = []
            for save in range(SAVE_COUNT):
                file = files[save * 7 % len(files)]
                parts = file.read_text("utf-8").split("?\n")
                parts[save * 13 % (len(parts) - 1)] += f" in case {save}"
                text = "?\n".join(parts)
                saves.append(
                    measure_until_painted(frame, f"in case {save}?", lambda f=file, t=text: f.write_text(t, "utf-8"))
                )
            steps = [measure_until_painted(frame, "", lambda: page.keyboard.press("j")) for _ in range(10)]
            timings = [saves, steps, page.evaluate(SEARCH, cards[-1][0][:20]), page.evaluate(FRAMES)]
    return [
        f"{count:,}",
        f"{startup_seconds:.1f} s",
        *(f"{median(times):.0f} ms ({max(times):.0f})" for times in timings),
    ]


if __name__ == "__main__":
    print(
        "| Notes | Start to first card | Save to screen | Next card | A key in the search box | A frame of scrolling |"
    )
    print("|---|---|---|---|---|---|")
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        for count in map(int, sys.argv[1:] or (1_000, 10_000)):
            print("|", " | ".join(measure_preview(browser, count)), "|", flush=True)
    print("\nThe median, and in brackets the worst.")
