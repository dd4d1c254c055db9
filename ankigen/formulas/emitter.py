"""Converts nodes to TeX through the macros in `templates/formulas/`, which has one file for each node type."""

from functools import cache, lru_cache, partial
from pathlib import Path

from msgspec import structs

from ankigen.formulas.lexer.token_types import TokenType
from ankigen.formulas.lexer.tokenizer import Token
from ankigen.formulas.macros import create_macro_environment, load_macro, load_overrides
from ankigen.formulas.nodes import Node, Row
from ankigen.formulas.parser.cursor import FormulaParseError
from ankigen.formulas.parser.grammar import parse_formula


class Emitter:
    """Emits TeX in one project's style. A built-in macro is compiled on first use, and an override at once."""

    def __init__(self, project_templates: Path | None) -> None:
        self.convert_tokens = lru_cache(maxsize=1 << 13)(self._convert_tokens)
        self._call_cached_macro = lru_cache(maxsize=1 << 14)(self._call_macro)
        self._get_built_in_macro = cache(partial(load_macro, create_macro_environment(None)))
        self._overrides = load_overrides(project_templates, self._get_built_in_macro)

    def _convert_tokens(
        self, tokens: tuple[Token, ...], token_types: tuple[TokenType, ...], indexed_letters: frozenset[str]
    ) -> str | None:
        """Return the TeX of `tokens`, or None if they do not parse."""
        try:
            tree = parse_formula(tokens, token_types, indexed_letters)
        except FormulaParseError:
            return None
        return self._emit_node(tree).strip()

    def _emit_node(self, node: Node) -> str:
        if isinstance(node, str):
            return node
        if isinstance(node, Row):
            return "".join([part if isinstance(part, str) else self._emit_node(part) for part in node.parts])
        arguments = map(self._emit_node, structs.astuple(node))
        return self._call_cached_macro(node.macro_name, *arguments)

    def _call_macro(self, macro_name: str, *arguments: str) -> str:
        macro = self._overrides.get(macro_name) or self._get_built_in_macro(macro_name)
        return macro(*arguments)
