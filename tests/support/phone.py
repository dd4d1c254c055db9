"""A page at phone width that displays the HTML that Anki renders, as Anki's reviewer does."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit

from ankigen.project.pages import MATHJAX_SCRIPT, get_mathjax_directory
from support.paths import REPOSITORY_ROOT

PHONE_VIEWPORT = {"width": 360, "height": 640}
PAGES_DIRECTORY = REPOSITORY_ROOT / "templates" / "pages"
SHOW_SIDE = """async ([html, cardNumber, night]) => {
  document.documentElement.className = night ? "night-mode" : "";
  document.body.className = `card card${cardNumber} ${night ? "nightMode night_mode" : ""}`;
  qa.innerHTML = html;
  await MathJax.startup.promise;
  MathJax.typesetClear();
  MathJax.typeset([qa]);
  qa.offsetHeight;  // a layout starts the loading of fonts
  await Promise.all([document.fonts.ready, ...[...document.images].map(image => image.decode())]);
  // A scroll-driven animation takes effect in the next frame.
  if (qa.querySelector("mjx-math")) await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
}"""


class Phone:
    def __init__(self, page, author, learner):
        self.page = page
        self.author = author
        self.learner = learner
        page.route("**/*", self._serve_request)
        page.goto("http://localhost/")

    def _serve_request(self, route):
        if name := urlsplit(route.request.url).path[1:]:
            paths = [get_mathjax_directory() / name, Path(self.learner.col.media.dir(), name)]
            path = next(filter(Path.is_file, paths), None)
            route.fulfill(path=path, status=200 if path else 404)
            return
        style = (PAGES_DIRECTORY / "reviewer.css").read_text("utf-8")
        settings = (PAGES_DIRECTORY / "mathjax.js").read_text("utf-8")
        head = f"<style>{style}</style><script>{settings}</script><script src={MATHJAX_SCRIPT}></script>"
        route.fulfill(content_type="text/html; charset=utf-8", body=f"<!doctype html>{head}<div id=qa></div>")

    def import_source(self, source):
        """Build and import `source`, which is card text or the path of a file or a directory."""
        if isinstance(source, str):
            self.author.write(source)
        elif source.is_dir():
            shutil.copytree(source, self.author.directory, dirs_exist_ok=True)
        else:
            shutil.copy(source, self.author.directory)
        self.learner.import_package(self.author.build().output)

    def evaluate_on_cards(self, script, search="", night=False):
        """Return the result of `script` on each side of each card that matches `search`."""
        results = []
        for card in self.learner.find_cards(search):
            for html in (card.question(), card.answer()):
                self.page.evaluate(SHOW_SIDE, [html, card.ord + 1, night])
                results.append(self.page.evaluate(script))
        assert results
        return results
