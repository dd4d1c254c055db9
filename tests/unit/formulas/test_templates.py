"""A project restyles one node type with one small file."""

import re

import pytest
from support.paths import REPOSITORY_ROOT

from ankigen.config.templates import BUILT_IN_TEMPLATES
from ankigen.formulas import FormulaTemplateError, find_formulas


def write_override(project_templates, name, source):
    path = project_templates / "formulas" / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(source if isinstance(source, bytes) else source.encode())
    return path


def find_tex(text, project_templates):
    return [formula.tex for formula in find_formulas(text, project_templates)]


def test_an_override_changes_only_its_node_type_in_its_project(tmp_path):
    write_override(tmp_path, "transpose.j2", "{% macro transpose(base) %}\n  {{ base }}^\\top\n{% endmacro %}\n")
    assert find_tex("y = A^T B^2", tmp_path) == [r"y = A^\top B^2"]
    assert find_tex("y = A^T B^2", None) == ["y = A^T B^2"]


def test_an_override_declares_a_subset_of_the_arguments(tmp_path):
    write_override(tmp_path, "expectation.j2", r"{% macro expectation(body, name) %}\mathbb{{ name | braced }}[{{ body }}]"
             "{% endmacro %}")  # fmt: skip
    assert find_tex("E(y^2)", tmp_path) == [r"\mathbb{E}[y^2]"]


def test_a_project_needs_no_overrides(tmp_path):
    assert find_tex("y^2", tmp_path / "absent") == ["y^2"]


def test_an_edit_is_seen_by_the_next_call(tmp_path):
    for command in (r"\times", r"\ast"):
        write_override(tmp_path, "multiply.j2", f"{{% macro multiply() %}}{command}{{% endmacro %}}")
        assert find_tex("y = u*v", tmp_path) == [f"y = u {command} v"]


@pytest.mark.parametrize(
    ("name", "source", "line", "message"),
    [
        ("power.j2", "{% macro power(base) %}\n{{ base \n{% endmacro %}", 3, "expected token"),
        ("power.j2", "\n{% macro power(base) %}\n{{ bse }}\n{% endmacro %}", 3, "'bse' is undefined"),
        ("power.j2", "{% macro power(base) %}\n{{ base | shout }}{% endmacro %}", 2, "shout"),
        ("power.j2", "\n{{ 1 / 0 }}", 2, "division by zero"),
        ("power.j2", "{% macro power(base) %}{{ power(base) }}{% endmacro %}", 1, "recursion"),
        ("power.j2", "\n{% import 'absent.j2' as other %}", 2, "cannot find the template 'absent.j2'"),
        ("power.j2", "", 1, "must define {% macro power(base, exponent) %}"),
        ("power.j2", "{% macro power(top) %}{% endmacro %}", 1, "no argument 'top'; it has: base, exponent"),
        ("power.j2", "{% macro power(base) %}${{ base }}${% endmacro %}", 1, "an unescaped $"),
        ("power.j2", "{% macro power(base) %}{% endmacro %}", 1, "wrote nothing"),
        ("power.j2", "é".encode("latin-1"), 1, "save it as UTF-8"),
        ("powers.j2", "{% macro power(base) %}{% endmacro %}", 1, "unknown formula macro 'powers'"),
    ],
)
def test_an_invalid_override_is_reported_with_its_path_and_line(tmp_path, name, source, line, message):
    path = write_override(tmp_path, name, source)
    with pytest.raises(FormulaTemplateError) as exception_info:
        find_formulas("y^2", tmp_path)
    assert (exception_info.value.path, exception_info.value.line) == (path, line)
    assert message in exception_info.value.message


def test_a_directory_instead_of_an_override_is_reported(tmp_path):
    (tmp_path / "formulas" / "power.j2").mkdir(parents=True)
    with pytest.raises(FormulaTemplateError, match="not a file"):
        find_formulas("y^2", tmp_path)


def test_the_manual_lists_every_macro_with_its_arguments():
    manual = (REPOSITORY_ROOT / "docs" / "formulas.md").read_text(encoding="utf-8")
    sources = [path.read_text(encoding="utf-8") for path in (BUILT_IN_TEMPLATES / "formulas").glob("*.j2")]
    signatures = [re.search(r"macro (.+?) %}", source)[1] for source in sources]
    assert signatures
    assert [signature for signature in signatures if f"`{signature}`" not in manual] == []


def test_an_edit_reaches_the_next_build_and_the_disk_cache(author, learners, run):
    author.write("Q: question\nA: y = A^T B^2\n")
    author.write("", "ankigen.toml")
    for symbol in (r"\top", r"\intercal"):
        author.write(
            f"{{% macro transpose(base) %}}{{{{ base }}}}^{symbol}{{% endmacro %}}", "templates/formulas/transpose.j2"
        )
        same_process, new_process = learners(), learners()
        same_process.import_package(author.build().output)
        assert run("build", author.directory, "-o", author.package).returncode == 0
        new_process.import_package(author.package)
        assert (
            same_process.get_card_sides() == new_process.get_card_sides() == [("question", rf"\(y = A^{symbol} B^2\)")]
        )
