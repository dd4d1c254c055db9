"""Parses a compound, an ion or an isotope, which the lexer has distinguished from an acronym."""

import re

from ankigen.formulas.lexer.symbols import SUBSCRIPTS, SUPERSCRIPTS
from ankigen.formulas.nodes import Compound
from ankigen.patterns import define_pattern

_COMPOUND = define_pattern(r"(?P<atoms>.+?)(?P<charge>[²³]?[⁺⁻]|\^[1-4]?[+−-]|[+−-]?)(?P<state>\([a-z]+\))?")
_ISOTOPE = define_pattern("(?P<mass_number>[⁰¹²³⁴-⁹]+)(?P<atomic_number>[₋₀-₉]*)(?P<element>.+)")
_SUPERSCRIPTS_TO_ASCII = str.maketrans({**SUPERSCRIPTS, "−": "-", "^": ""})
_SUBSCRIPTS_TO_ASCII = str.maketrans({**SUBSCRIPTS, "_": "", "~": ""})


def parse_compound(text: str) -> Compound:
    if isotope_match := _ISOTOPE.fullmatch(text):
        return _parse_isotope(isotope_match)
    match = _COMPOUND.fullmatch(text)
    assert match
    atoms, charge = match["atoms"], match["charge"]
    if charge in ("+", "−", "-") and _ends_in_charge_number(atoms):
        atoms, charge = atoms[:-1], atoms[-1] + charge
    return Compound(
        atoms=_format_atom_counts(atoms), charge=charge.translate(_SUPERSCRIPTS_TO_ASCII), state=match["state"] or ""
    )


def _parse_isotope(match: re.Match[str]) -> Compound:
    mass_number, atomic_number, element = (
        part.translate(_SUPERSCRIPTS_TO_ASCII).translate(_SUBSCRIPTS_TO_ASCII) for part in match.groups()
    )
    subscript = f"_{{{atomic_number}}}" if atomic_number else ""
    return Compound(atoms=f"{{}}^{{{mass_number}}}{subscript}{element}", charge="", state="")


def _ends_in_charge_number(atoms: str) -> bool:
    """Return whether the last digit of `atoms` belongs to the charge, as in `Ca2+`. In `NH4+` it is a count."""
    element_count = sum(map(str.isupper, atoms))
    return atoms[-1] in "234" and element_count == 1 and atoms[-2] not in "_OH"


def _format_atom_counts(atoms: str) -> str:
    tex = re.sub("[0-9]+", r"_{\g<0>}", atoms.translate(_SUBSCRIPTS_TO_ASCII))
    return re.sub(r"\{(.)\}", r"\1", tex)  # one digit needs no braces
