"""`python -m ankigen.formulas TEXT` prints the rules that fire on `TEXT`."""

import argparse

from ankigen.formulas.explain import RULE_NAMES, format_explanation


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m ankigen.formulas",
        description="Show the tokens of a text, the rules that fire and its formulas.",
    )
    parser.add_argument("text", metavar="TEXT", help="a line of a card; put -- before one that starts with a hyphen")
    parser.add_argument("--disable", metavar="RULE", action="append", default=[], help="disable the rule of this name")
    arguments = parser.parse_args()
    for name in arguments.disable:
        if name not in RULE_NAMES:
            parser.error(f"unknown rule {name!r}; run without --disable to list the rules that fire")
    for line in format_explanation(arguments.text, arguments.disable):
        print(line)


if __name__ == "__main__":
    main()
