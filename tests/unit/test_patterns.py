import re
from importlib import import_module
from pkgutil import walk_packages

import pytest

import ankigen
from ankigen.patterns import define_pattern


@pytest.mark.parametrize("method", ["findall", "split"])
def test_a_pattern_gives_the_result_of_a_compiled_one(method):
    expected = getattr(re.compile("b+", re.IGNORECASE), method)("aBbc")
    assert getattr(define_pattern("b+", re.IGNORECASE), method)("aBbc") == expected


def test_a_pattern_is_compiled_on_first_use():
    pattern = define_pattern("(")
    assert pattern.pattern == "("
    with pytest.raises(re.error):
        pattern.search("")


def test_every_pattern_of_the_package_compiles():
    modules = [
        import_module(module.name)
        for module in walk_packages(ankigen.__path__, "ankigen.")
        if "__main__" not in module.name
    ]
    lazy_type = type(define_pattern(""))
    patterns = [value for module in modules for value in vars(module).values() if isinstance(value, lazy_type)]
    assert patterns
    for pattern in patterns:
        assert pattern.compiled_pattern.pattern == pattern.pattern
