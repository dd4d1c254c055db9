"""The manual's examples build, and the files and headings that it links to exist."""

import re
from collections import Counter
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from support.paths import REPOSITORY_ROOT

from ankigen.config.settings import ProjectConfig, Settings

PAGES = [
    REPOSITORY_ROOT / "README.md",
    REPOSITORY_ROOT / "CHANGELOG.md",
    *sorted((REPOSITORY_ROOT / "docs").glob("*.md")),
]
EXAMPLES = [
    pytest.param(example[2], example[3], id=f"{name} {number}")
    for name in ("format.md", "note-types.md", "other-formats.md")
    for number, example in enumerate(
        re.finditer(
            r"(?ms)^(`{3,})markdown\n(.*?)^\1\n(?:\*(\d+) cards?\*)?",
            (REPOSITORY_ROOT / "docs" / name).read_text("utf-8"),
        )
    )
]


@pytest.mark.parametrize(("text", "cards"), EXAMPLES)
def test_each_example_builds_its_stated_cards(author, learner, text, cards):
    for name in re.findall(r"!\[\]\((.*?)\)", text):
        author.write(name, name)
    author.write(text)
    learner.import_package(author.build(strict=True).output)
    learner.assert_collection_is_valid()
    assert len(learner.find_cards()) == int(cards)


def test_the_readme_shows_the_real_output_for_its_chat_reply(run, tmp_path):
    readme = (REPOSITORY_ROOT / "README.md").read_text("utf-8")
    (tmp_path / "heart.md").write_text(re.search(r"(?s)```markdown\n(.*?)```", readme)[1], "utf-8")
    expected_output = re.search(r"(?s)\$ ankigen build heart.md\n(.*?)```", readme)[1]
    result = run("build", "heart.md")
    assert (result.stdout, result.stderr) == (expected_output, "")


def test_the_example_settings(author, learner):
    author.write(
        re.search(r"(?s)```toml\n(.*?)```", (REPOSITORY_ROOT / "docs" / "format.md").read_text("utf-8"))[1],
        "ankigen.toml",
    )
    author.write("Hund,dog\nKatze,cat\n", "words/pets.csv")
    author.write("Q: $\\norm{x} \\in \\R$\nA: yes")
    author.write("Q: unfinished", "drafts/later.md")
    learner.import_package(author.build(strict=True).output)
    assert [question for question, _ in learner.get_card_sides()] == [
        r"\(\lVert x \rVert \in \mathbb{R}\)",
        "Hund",
        "dog",
        "Katze",
        "cat",
    ]


def parse_page(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def list_anchors(page):
    """Return the anchors that GitHub derives from the headings of `page`."""
    anchors = []
    slug_counts = Counter()
    for previous_token, token in pairwise(parse_page(page)):
        if previous_token.type == "heading_open":
            text = "".join(child.content for child in token.children)
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            anchors.append(f"{slug}-{slug_counts[slug]}" if slug_counts[slug] else slug)
            slug_counts[slug] += 1
    return anchors


def iter_link_targets(page):
    for block in parse_page(page):
        for token in [block, *(block.children or [])]:
            if token.type in ("link_open", "image"):
                yield token.attrs.get("href") or token.attrs["src"]
            elif token.type in ("html_block", "html_inline"):
                yield from re.findall(r'(?:src|href)="(.*?)"', token.content)


def find_dead_links(page):
    dead_links = []
    for target in iter_link_targets(page):
        url = urlsplit(target)
        if url.scheme:
            continue
        path = page.parent / unquote(url.path) if url.path else page
        if not path.exists() or (url.fragment and unquote(url.fragment) not in list_anchors(path)):
            dead_links.append(target)
    return dead_links


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_has_a_target(page):
    assert find_dead_links(page) == []


def test_a_link_to_a_missing_file_or_heading_is_dead(tmp_path):
    (tmp_path / "other.md").write_text("# Lists: `list`\n```\n# Example\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[a](#top) [b](other.md#lists-list) `[c](code.md)`\n"
        '[d](#bottom) [e](other.md#example) [f](missing.md) <img src="missing.png">\n'
    )
    assert find_dead_links(page) == ["#bottom", "other.md#example", "missing.md", "missing.png"]


def test_the_readme_links_to_every_page():
    linked_pages = {REPOSITORY_ROOT / target for target in iter_link_targets(PAGES[0])}
    assert set(PAGES[1:]) - linked_pages == set()


def test_every_setting_is_listed():
    page = (REPOSITORY_ROOT / "docs" / "format.md").read_text("utf-8")
    section = re.search(r"(?s)\n## Settings\n(.*?)\n## ", page)[1]
    listed_keys = set(re.findall(r"(?m)^\| `\[?(\w+)", section))
    assert listed_keys == {*Settings._fields, *ProjectConfig._fields} - {"settings"}


def test_every_problem_code_is_listed():
    source = "".join(path.read_text("utf-8") for path in (REPOSITORY_ROOT / "ankigen").rglob("*.py"))
    rows = re.findall(r"(?m)^\| (`.*?) \|", (REPOSITORY_ROOT / "docs" / "problems.md").read_text("utf-8"))
    listed = set(re.findall(r"`(.*?)`", "".join(rows)))
    used = set(re.findall(r'(?:error|warn|warning|notice|Refusal)\(\s*[^"\n]*, "([a-z0-9-]+)",(?! None)', source))
    assert len(used) > 50
    assert used - listed == set()
    assert [code for code in listed if f'"{code}"' not in source] == []
