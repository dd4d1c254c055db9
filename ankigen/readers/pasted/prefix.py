"""Parses the start of a line: its indentation, list marker, number and label."""

import re
from functools import lru_cache

from ankigen.patterns import define_pattern
from ankigen.readers.pasted.vocabulary import BACK_TYPES, FRONT_TYPES, LabelType, classify_label
from ankigen.record import Record

_TAB_WIDTH = 4
_MAX_PREFIX_LENGTH = 200
EMOJI = r"[\u2139\u2600-\u27bf\u2b50\U0001f300-\U0001faff\ufe0f\u200d]"
_EMPHASIS = r"(?:\*{1,3}|__|</?b>|</?strong>)"
_LIST_MARKER = define_pattern(
    r"(?P<indent>[ \t]*)(?P<quote>(?:> ?)*)[ \t]*(?:(?P<bullet>[-*+•◦▪●‣–→⇒➡]\ufe0f?|[-=]>|\*\*→\*\*)[ \t]+)?"
)
_NUMBER = define_pattern(
    rf"{_EMPHASIS}?(?:[#(\[]?(?P<number>\d{{1,5}}){_EMPHASIS}?(?:\\?[.)\]](?:\)|(?!\d))|、){_EMPHASIS}?)(?:[ \t]+|$|(?=\w\w))"
)
_LABEL = define_pattern(
    rf"""(?:{EMOJI}+[ ]?)?(?P<opener>{_EMPHASIS}?)(?:(?:{EMOJI}+|[→⇒►▶]|[-=]>)[ ]?)?(?P<bracket>[\[【])?
    (?P<name>[^\W\d_]++(?:[ '’/&-]{{1,3}}[^\W\d_]++){{0,3}}?(?:\(s\))?)
    (?:[ ]?(?:[#№._-]|no\.)?[ ]?(?P<number>\d{{1,5}})(?:[./]\d{{1,5}})?)?
    (?:[ ]\([^()]{{1,40}}\))?(?(bracket)[\]】])
    (?P<terminator>{_EMPHASIS}?[ ]?[:：](?!:|//)(?:-(?=\s))?(?=.)|{_EMPHASIS}?[ ]?[:：]$|{_EMPHASIS}?$
      |{_EMPHASIS}?(?:[.)]|[ ][-–—=→]|\ ->)(?=[\s*]|$)|(?<=[\]】])|(?:(?<=\d)|(?<=\*\*[QA])){_EMPHASIS}(?=\s))
    (?:{_EMPHASIS}(?=\s|$)|(?<=：){_EMPHASIS}|(?<=:)(?P=opener)(?=\w))?[ \t]*""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED_TYPES = (LabelType.CARD, *FRONT_TYPES, *BACK_TYPES)


class Prefix(Record, frozen=True):
    indent: int = 0
    is_quoted: bool = False
    bullet: str = ""
    number: int | None = None  # of the list item, or in the label
    marker_end: int = 0  # the offset after the indentation, the bullet and the item's number
    label: str = ""  # in lower case, without its number
    label_text: str = ""  # `label` as typed
    label_type: LabelType = LabelType.UNKNOWN
    label_end: int = 0  # equals `marker_end` if there is no label


@lru_cache(maxsize=256)  # lines such as `Answer: B` repeat
def parse_prefix(text: str, is_heading: bool = False) -> Prefix:
    """Return the prefix of the line `text`."""
    marker = _LIST_MARKER.match(text)
    assert marker  # every part of the pattern is optional
    number = _NUMBER.match(text, marker.end())
    marker_end = (number or marker).end()
    prefix = Prefix(
        indent=len(marker["indent"].expandtabs(_TAB_WIDTH)),
        is_quoted=bool(marker["quote"]),
        bullet=marker["bullet"] or "",
        number=int(number["number"]) if number else None,
        marker_end=marker_end,
        label_end=marker_end,
    )
    label = _LABEL.match(text, marker_end, marker_end + _MAX_PREFIX_LENGTH)
    if not label:
        return prefix
    name = label["name"].casefold().removesuffix("(s)")
    label_type = classify_label(name)
    if name == "a" and label["number"] and text.endswith("?"):  # the first question of part A
        return prefix._replace(number=int(label["number"]), marker_end=label.end(), label_end=label.end())
    if not _is_label(label, label_type, is_heading):
        return prefix
    return prefix._replace(
        number=int(label["number"]) if label["number"] else prefix.number,
        label=name,
        label_text=label["name"],
        label_type=label_type,
        label_end=label.end(),
    )


def _is_label(label: re.Match[str], label_type: LabelType, is_heading: bool) -> bool:
    """Return whether `label` is marked as one. Without a colon, only a known name can be a label."""
    terminator = label["terminator"].strip("*_ ")
    if terminator.startswith((":", "：")):
        return True
    if label_type is LabelType.UNKNOWN:
        return False
    if label["number"]:
        return label_type in _NUMBERED_TYPES
    if not terminator:
        return (
            is_heading
            or bool(label["opener"] or label["bracket"])
            or (label["name"].isupper() and len(label["name"]) > 1)
        )
    # `A.` and `a)` are list markers.
    is_list_marker = label["name"].casefold() == "a" and terminator in (".", ")")
    return not is_list_marker and label_type in (
        LabelType.QUESTION,
        LabelType.ANSWER,
        LabelType.EXPLANATION,
    )
