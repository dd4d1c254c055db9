"""Splits a note into the tokens that the matcher compares: words, numbers, symbols and media paths."""

from functools import cached_property, lru_cache

from ankigen.matching.markup import strip_markup
from ankigen.matching.pairing import NoteText
from ankigen.patterns import define_pattern
from ankigen.record import Record
from ankigen.syntax.cloze import split_at_deletions
from ankigen.syntax.placeholders import CLOZE_START, MEDIA_PLACEHOLDER

Tokens = tuple[str, ...]

_MAX_TOKEN_COUNT = 2000  # per field; bounds the memory of a diff
_MAX_SYMBOL_LENGTH = 2

# A negated class, because `\w` omits the vowel signs of Indic scripts. It excludes the scripts that have no spaces
# (Thai, Lao, Burmese, Khmer, Han and kana), so that each Han character and each run of kana is a token.
_LETTER = r"[^\x00-@\[-`{-¿×÷\u0964\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2000-\u9fff\ufdd0-\U0010ffff]"
_TOKEN = define_pattern(
    rf"""(?x)
      {_LETTER}+ | \d+(?:[.,]\d+)* | [ぁ-ゖ]+ | [ァ-ー]+ | {MEDIA_PLACEHOLDER}\S+
    | (?<=`)[^\w\s`]+(?=`)                              # punctuation that is the content of a code span
    | (?<![^\W\d]{{2}})-(?=\w|\ ?[\d({{]) | (?<=\d)!      # a minus sign or a factorial, unlike a hyphen
    | [^\s!"$'()*,\-.:;?\[-`{{}}~¡¿«»“”„•、。「」]      # any other character except punctuation and Markdown
    """
)
_MULTIPLICATION_SIGN = define_pattern(r"(?<=[\d)]) ?[*x] ?(?=[\d(])")
_THOUSANDS_SEPARATOR = define_pattern(r"(?<=\d),(?=\d{3}\b)")
_INNER_APOSTROPHE = define_pattern(r"(?<=\w\w)'(?=[^\W\d])")  # so that a contraction is a respelling
_DIGIT = define_pattern(r"\d")
_CLAUSE_DELIMITER = define_pattern(r"[,.:;?!]\s| - |[()\[\]、。]")


class TokenizedText:
    def __init__(self, source: str) -> None:
        self.source = source
        self._text = strip_markup(source)
        self.tokens = _split_tokens(self._text)
        self.length = measure_tokens(self.tokens)

    @cached_property
    def exact_symbols(self) -> set[str]:
        """What `tokens` omits but code and formulas depend on: brackets, and the case of `Co` and `CO`, `-d` and `-D`."""
        tokens = _TOKEN.findall(self._text)
        short_words = [token for token in tokens[1:] or tokens if len(token) <= _MAX_SYMBOL_LENGTH and token.isalpha()]
        return {*short_words, *(bracket for bracket in "([{" if bracket in self._text)}

    @cached_property
    def prose_length(self) -> int:
        """The length without numbers and symbols."""
        return measure_tokens(tuple(filter(is_word, self.tokens)))

    @cached_property
    def trigrams(self) -> set[str]:
        letters = " ".join(self.tokens)
        return {letters[start : start + 3] for start in range(len(letters) - 2)}

    @cached_property
    def clause_boundaries(self) -> set[int]:
        """The token indexes at which a sentence, a clause or a parenthesis starts or ends."""
        boundaries, token_count = {0, len(self.tokens)}, 0
        for clause in _CLAUSE_DELIMITER.split(self._text):
            token_count += len(_split_tokens(clause))
            boundaries.add(token_count)
        return boundaries


# The preview matches the same neighbours after each save, until a build updates the lock.
_tokenize_text = lru_cache(maxsize=8192)(TokenizedText)


class TokenizedNote(Record, frozen=True):
    text: NoteText
    question: TokenizedText  # of a cloze note, the text outside its deletions
    answer: TokenizedText  # of a cloze note, its deletions
    sentence: TokenizedText  # the question, including any deletions


class TokenCache(dict[NoteText, TokenizedNote]):
    """Tokenizes each note on its first lookup."""

    def __missing__(self, text: NoteText) -> TokenizedNote:
        sentence = _tokenize_text(text.question)
        if CLOZE_START in text.question:
            parts = split_at_deletions(text.question)
            question = TokenizedText(" ".join(parts.visible_parts))
            answer = TokenizedText("; ".join(parts.hidden_parts))
        else:
            question, answer = sentence, _tokenize_text(text.answer)
        note = self[text] = TokenizedNote(text=text, question=question, answer=answer, sentence=sentence)
        return note


def measure_tokens(tokens: Tokens) -> int:
    """Return the length of `tokens` in letters. Short words, which carry little meaning in any language, add little.

    A Han character says as much as a few letters, so a token of one character counts with its UTF-8 length.
    """
    text = "".join(tokens)
    if text.isascii():
        return len(text)
    return sum(len(token.encode(errors="replace")) if len(token) == 1 else len(token) for token in tokens)


def is_number(token: str) -> bool:
    return token[0].isdigit()


def is_word(token: str) -> bool:
    """Return whether `token` is not a number, a symbol, a media path or a letter that may be a variable."""
    return token[0].isalpha() and (len(token) > 1 or token >= "\u0e00")


def _split_tokens(text: str) -> Tokens:
    if _DIGIT.search(text):
        text = _MULTIPLICATION_SIGN.sub("×", _THOUSANDS_SEPARATOR.sub("", text))
    if "'" in text:
        text = _INNER_APOSTROPHE.sub("", text)
    tokens = _TOKEN.findall(text.lower())[:_MAX_TOKEN_COUNT]
    if tokens[-1:] == ["="]:  # `7 × 8 = ?` asks the same as `7 × 8`
        tokens.pop()
    return tuple(tokens)
