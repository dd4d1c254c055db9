"""What `ankigen build` prints and writes, including on failure."""

import errno
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.paths import FIXTURES

from ankigen import limits
from ankigen.cli.arguments import create_parser
from ankigen.cli.commands import COMMAND_NAMES
from ankigen.lockfile import read_lock

requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

# Runs the command line, and signals its own process just before the `replace_count`th call of `os.replace`.
KILL_SCRIPT = """
import os, sys, ankigen.cli
original_replace, calls = os.replace, []
def signal_and_replace(*paths):
    if not str(paths[1]).startswith(os.environ["XDG_CACHE_HOME"]):
        calls.append(paths)
    if len(calls) == {replace_count}:
        os.kill(os.getpid(), {signal_number})
    original_replace(*paths)
os.replace = signal_and_replace
sys.exit(ankigen.cli.main())
"""


def generate_cards(card_count, word="answer"):
    return "".join(f"Q: What is item {index}?\nA:\n- the *{word}*\n- of x^{index}\n" for index in range(card_count))


def read_all_files(directory="."):
    return {str(path): path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


def test_a_build_without_arguments_prints_a_summary(run):
    Path("source").mkdir()
    Path("source/ankigen.toml").write_text('deck = "Bio/Chem"')
    Path("source/a.md").write_text("Q: a\nA: b\n<!-- type: reversed -->\nQ: c\nA: d")
    assert run("build").stdout == "2 notes, 3 cards (2 new, 0 changed, 0 removed): Bio-Chem.apkg\nRead 1 file as qa.\n"
    assert {member.compress_type for member in zipfile.ZipFile("Bio-Chem.apkg").infolist()} == {zipfile.ZIP_DEFLATED}
    Path("source/a.md").write_text("---\ndeck: Bio\n---\nQ: a\nA: b")
    summary = run("build").stdout
    assert "(0 new, 1 changed, 1 removed)" in summary
    assert all(phrase in summary for phrase in ('moved from "Bio/Chem::a" to "Bio"', "cannot delete", "1 card empty"))


@pytest.mark.parametrize(
    ("content", "output", "expected_line"),
    [
        (None, "out.apkg", "in.txt: error: there is no such file"),
        (b"", "out.apkg", "in.txt: error: no cards found"),
        (b"\x89PNG\r\n\x00\x00", "out.apkg", "in.txt:1: error: this is not UTF-8"),
        ("Q: a\nA: é".encode("cp1252"), "out.apkg", "in.txt:2: error: this is not UTF-8"),
        ("Q: a\nA: b".encode("utf-16-le"), "out.apkg", "in.txt:1: error: this is not UTF-8"),
        (b"\nQ: a", "out.apkg", 'in.txt:2: error: the question "a" has no answer'),
        (b"Q: a\nA: b", "in.txt/out.apkg", "out.apkg: error: cannot write"),
        (b"Q: a\nA: b", ".", ".: error: cannot write"),
        (b"Q: a\nA: b", "in.txt", "in.txt: error: the package would replace"),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(run, content, output, expected_line):
    if content is not None:
        Path("in.txt").write_bytes(content)
    original_files = read_all_files()
    process = run("build", "in.txt", "-o", output)
    assert (process.returncode, process.stdout, process.stderr.count("\n")) == (1, "", 1)
    assert expected_line in process.stderr
    assert read_all_files() == original_files


def test_strict_warnings_exit_with_1_and_usage_errors_with_2(run):
    Path("a.md").write_text("Q: a\nA: $\\alpah$")
    statuses = [
        run(*arguments).returncode for arguments in (["build", "--strict"], ["build"], ["build", "--from", "x"], [])
    ]
    assert statuses == [1, 0, 2, 2]


def test_a_file_over_the_limit_is_refused_unread(author):
    os.truncate(author.write("Q: a\nA: b\n"), limits.FILE_BYTES + 1)
    assert author.list_diagnostics() == [(0, "error", "limit")]


@pytest.mark.parametrize("command_name", COMMAND_NAMES)
def test_each_command_has_help_with_an_example(command_name, capsys):
    with pytest.raises(SystemExit, match="0"):
        create_parser().parse_args([command_name, "--help"])
    assert f"example:\n  ankigen {command_name} " in capsys.readouterr().out


def test_help_loads_no_large_library():
    process = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "ankigen", "--help"], capture_output=True, text=True
    )
    assert "example" in process.stdout
    assert not [name for name in ("genanki", "jinja2", "markdown_it", "yaml.loader") if name in process.stderr]


@requires_posix
def test_non_ascii_paths_build_under_an_ascii_locale(run, author, learner):
    author.write("x", "é [1]/図 *.png")
    author.write("Q: 図書館 ![](<図 *.png>)\nA: bibliothèque", "é [1]/-ü's #.MD")
    author.build()
    ascii_environment = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "XDG_CACHE_HOME": "other"}
    process = run("build", author.directory, "--locked", "-o", "out.apkg", env=ascii_environment)
    assert (process.returncode, process.stderr) == (0, "")
    learner.import_package("out.apkg")
    assert (learner.get_card_sides(), learner.list_decks()) == ([("図書館", "bibliothèque")], ["deck::é [01]::-ü's #"])


@pytest.mark.parametrize("failing_call", [1, 2])
def test_a_full_disk_leaves_package_and_lock_unchanged(author, monkeypatch, failing_call):
    author.write(generate_cards(3))
    author.build()
    author.write(generate_cards(4))
    original_files, calls = read_all_files(), []

    def fail_fsync(descriptor):
        calls.append(descriptor)
        if len(calls) == failing_call:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail_fsync)
    assert author.list_diagnostics() == [(0, "error", "unwritable")]
    assert read_all_files() == original_files


@requires_posix
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("replace_count", [1, 2])
def test_a_kill_between_two_writes_loses_no_identity(author, signal_name, replace_count):
    author.write(generate_cards(3))
    package = author.build().output.read_bytes()
    author.write(generate_cards(4))
    script = KILL_SCRIPT.format(replace_count=replace_count, signal_number=int(getattr(signal, signal_name)))
    command = [sys.executable, "-c", script, "build", author.directory, "-o", author.package]
    process = subprocess.run(
        command, capture_output=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    assert (process.returncode != 0, process.stderr) == (True, b"")
    assert author.package.read_bytes() == package
    assert len(read_lock(author.lock).notes) == 2 + replace_count
    if signal_name == "SIGKILL":
        author.build()
    assert len(read_all_files()) == 3


def test_concurrent_builds_lose_no_record(author):
    for name in "abcd":
        author.write(generate_cards(50, name), f"{name}.md")
    builds = [
        subprocess.Popen([sys.executable, "-m", "ankigen", "build", author.directory / f"{name}.md"]) for name in "abcd"
    ]
    assert [build.wait() for build in builds] == [0] * 4
    assert len(read_lock(author.lock).notes) == 200


@requires_posix
def test_a_closed_pipe_gives_no_traceback(author):
    author.write(generate_cards(1))
    reader, writer = os.pipe()
    os.close(reader)
    process = subprocess.run(
        [sys.executable, "-m", "ankigen", "build", author.directory], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert process.stderr == b""
    assert zipfile.ZipFile("deck.apkg").testzip() is None


def test_the_cache_and_parallel_rendering_do_not_change_the_package(run, author):
    author.write(generate_cards(2100))
    cache = Path(os.environ["XDG_CACHE_HOME"], "ankigen")
    assert run("build", author.directory).returncode == 0
    uncached_output = Path("deck.apkg").read_bytes()
    assert author.build().output.read_bytes() == uncached_output
    (cache_file,) = cache.glob("*.msgpack")
    cache_file.write_bytes(cache_file.read_bytes().replace(b"answer", b"damage"))
    assert author.build().output.read_bytes() == uncached_output


@pytest.mark.parametrize(
    ("name", "text"),
    [("ankigen.toml", "formulas = false"), ("ankigen.toml", "lang = 'ja'"), ("macros.tex", "\\alpha a")],
)
def test_the_cache_follows_the_settings(author, name, text):
    author.write("Q: 字 x^2\nA: $\\alpha$")
    author.build()
    author.write(text, name)
    assert len(author.build().changes.changed) == 1


def test_cached_files_give_the_same_package_and_diagnostics(author):
    author.write(
        "---\ntitle: One\ntags: a\nignore: bad-tex\n---\n# Part\nQ: $\\x$\nA: b\n<!-- id: n -->\n\nQ:c", "a.md"
    )
    author.write("C: {{one}} {{two}}\n<!-- deck: Other -->\n<!-- ignore: bad-tex -->\nExtra: $\\x$", "b.md")
    author.write((FIXTURES / "pasted.txt").read_bytes(), "c.txt")
    uncached_output = author.build().problems, author.package.read_bytes(), author.lock.read_bytes()
    assert [diagnostic.code for diagnostic in uncached_output[0]][:1] == ["stray-text"]
    assert (author.build().problems, author.package.read_bytes(), author.lock.read_bytes()) == uncached_output


def test_cached_files_follow_their_note_type(author):
    author.write('fields = ["Land", "Stadt"]\ncards = ["a"]', "templates/place/type.toml")
    author.write("{{Land}}", "templates/place/a.front.html")
    author.write("{{Land}}", "templates/place/a.back.html")
    author.write("---\ntype: place\n---\nLand: Peru\nStadt: Lima\nFluss: Rimac", "a.md")
    author.write("Q: a\nA: b", "b.md")
    author.build()
    author.write('fields = ["Land", "Stadt", "Fluss"]\ncards = ["a"]\nrevision = 2', "templates/place/type.toml")
    assert [record.answer for _, record in author.build().changes.changed] == ["Lima | Rimac"]
