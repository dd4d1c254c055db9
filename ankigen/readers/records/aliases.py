"""Classifies the label of a value, or the header of a column, by its name, in many languages."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from ankigen.patterns import define_pattern
from ankigen.readers.records.roles import METADATA_ROLES, UNKNOWN_CLASS, HeaderClass, Role

# Synonyms share a role, so `question,Frage` is a card, while `Frage,Antwort` is a header.
_ALIASES_BY_ROLE = {
    Role.FRONT: "front, front side, front text, front of card, card front, side 1, side a, field 1, question, q, prompt, "
    "clue, frage, vorderseite, recto, pregunta, anverso, frente, pergunta, domanda, fronte, vraag, voorkant, pytanie, "
    "przód, fråga, soru, вопрос, 問題, 質問, 表面, 问题, 正面, 질문, 앞면, "
    "lato a, seite a, cara a, face a, lado a, question text, stem, questão, enunciado, pertanyaan, câu hỏi, otázka, kérdés, spørsmål, kysymys, питання, 题目, سؤال",
    Role.WORD: "word, term, expression, vocab, vocabulary, phrase, headword, concept, keyword, kanji, hanzi, character, "
    "simplified, wort, begriff, vokabel, mot, terme, palabra, término, palavra, termo, parola, woord, słowo, слово, "
    "термин, 単語, 漢字, 单词, 词语, 汉字, 단어",
    Role.BACK: "back, back side, back text, back of card, card back, side 2, side b, field 2, answer, a, correct answer, "
    "response, solution, antwort, rückseite, verso, réponse, respuesta, reverso, resposta, risposta, retro, antwoord, "
    "achterkant, odpowiedź, tył, svar, cevap, ответ, 答え, 解答, 回答, 裏面, 答案, 背面, 답, 정답, 뒷면, "
    "lato b, seite b, cara b, face b, lado b, ans, lösung, dorso, jawaban, đáp án, trả lời, odpověď, válasz, vastaus, відповідь, جواب",
    Role.MEANING: "meaning, definition, translation, gloss, bedeutung, übersetzung, définition, traduction, sens, "
    "definición, significado, traducción, definição, tradução, definizione, traduzione, significato, betekenis, "
    "vertaling, tłumaczenie, перевод, значение, определение, 意味, 意思, 释义, 翻译, 뜻, 의미",
    Role.DESCRIPTION: "description, explanation, rationale, reasoning, justification, feedback, beschreibung, "
    "erklärung, begründung, explication, descripción, explicación, explicação, spiegazione, uitleg, wyjaśnienie, "
    "açıklama, описание, объяснение, пояснение, 解説, 解析, 解释, 해설, penjelasan, giải thích",
    Role.CHOICES: "options, choices, answer options, answer choices, possible answers, alternatives, optionen, "
    "antwortmöglichkeiten, choix, opciones, opções, alternativas, opzioni, варианты, 選択肢, 选项, 보기",
    Role.DISTRACTOR: "distractor, incorrect, incorrect answer, wrong, wrong answer, false answer, falsche antwort",
    Role.KEY: "correct, correct option, correct choice, correct letter, correct index, correct answer index, "
    "correct option index, answer key, answer index, answer letter, right answer, richtig, richtige antwort, "
    "bonne réponse, correcta, respuesta correcta, correta, resposta correta, gabarito, risposta corretta, "
    "правильный ответ, 正解, 正确答案",
    Role.CLOZE: "text, cloze, cloze text",
    Role.READING: "reading, pronunciation, furigana, pinyin, romaji, romanization, transliteration, transcription, ipa, "
    "phonetic, aussprache, 読み, 読み方, 拼音",
    Role.KANA: "kana, hiragana, katakana",
    Role.EXAMPLE: "example, example sentence, sentence, usage, context, beispiel, exemple, ejemplo, пример, 例文, 例句",
    Role.EXTRA: "extra, back extra, extra info, note, comment, remark, notiz, notizen, nota",
    Role.AUDIO: "audio, sound, audio file, sound file, recording, mp3, video",
    Role.PICTURE: "picture, image, photo, img, image file, picture file, media, bild, imagen",
    Role.TAGS: "tag, label, schlagwörter, etiqueta, étiquette, теги, タグ, 标签",
    Role.TOPIC: "category, subcategory, topic, chapter, lesson, section, subject, kategorie, thema, kapitel, lektion",
    Role.DECK: "deck, deck name, stapel, mazo, paquet, колода",
    Role.SUBDECK: "subdeck",
    Role.ID: "id, card id, note id, uid, uuid",
    Role.GUID: "guid",
    Role.ROW_NUMBER: "#, no, nr, num, №, index, row",
    Role.NOTETYPE: "notetype, note type, card type, model",
    Role.TYPE: "type",
    Role.REVERSED: "reversed, reverse, add reverse",
    Role.TYPED: "typed",
}
# Commas separate the languages, and spaces the names of one language.
_LANGUAGES = (
    "english englisch anglais inglés inglese inglês engels английский 英語 英语 英文 영어 en eng, german deutsch allemand "
    "alemán tedesco duits немецкий de, french français französisch francés francese frans fr, spanish español spanisch "
    "espagnol spagnolo es, italian italiano italienisch italien it, portuguese português pt, dutch nederlands nl, "
    "russian русский russisch ru, japanese 日本語 japanisch ja jp, chinese mandarin 中文 zh, korean 한국어 ko, "
    "latin latein, greek griechisch, polish polski pl, swedish svenska, norwegian norsk, danish dansk, finnish suomi, "
    "czech čeština, turkish türkçe, ukrainian українська, arabic العربية, hebrew עברית, hindi, thai, vietnamese, "
    "indonesian, hungarian magyar, romanian, persian farsi, cantonese, esperanto, irish, welsh, catalan, tagalog, swahili"
)
_CATEGORIES = (
    "country capital city state flag element symbol name date year event person author title work quote command "
    "shortcut key action function syntax code formula equation value unit abbreviation acronym verb noun adjective "
    "infinitive singular plural gender article pos level difficulty hint source synonym antonym drug class muscle "
    "structure letter number rank frequency traditional item fact target native original mnemonic"
)

_QUESTION_ROLES = frozenset({Role.FRONT, Role.WORD})
_ANSWER_ROLES = frozenset({Role.BACK, Role.MEANING, Role.KEY, Role.CHOICES})
# The last four name a side only beside another side: `Term,Description`, `Kanji,Reading`.
_SIDE_ROLES = _QUESTION_ROLES | _ANSWER_ROLES | {Role.DESCRIPTION, Role.READING, Role.KANA, Role.LANGUAGE}

_IGNORED_PUNCTUATION = define_pattern(r"[_*`:.-]")
_TRAILING_PARENTHESES = define_pattern(r" ?\(.*\)$")
_NON_LABEL = define_pattern(r"[?!=<{]|^[\W\d]*$")  # a question, a formula, markup, or text without letters
_WORD_BOUNDARY = define_pattern(r"(?<=[a-z])(?=[A-Z0-9])")  # as in `correctAnswer` and `option1`
_TRAILING_NUMBER = define_pattern(r" \d+$")
_CHOICE_LABEL = define_pattern(
    r"(?:(?:answer )?(?:[aocr](?=\d)|option|opt|alt|choice|answer|ans|alternative|alternativa|antwort|choix|réponse|opción|opcion"
    r"|opção|respuesta|вариант|选项|選択肢) ?(?P<label>[a-j]|\d\d?)|\(?(?P<letter>[a-j])\)?|choice|option)"
)
_MAX_HEADER_LENGTH = 60
_MAX_FIELD_NAME_LENGTH = 200
_MAX_EXAMINED_CELL_COUNT = 200
_MAX_LABEL_LENGTH = 40
_MAX_LABEL_WORD_COUNT = 5
# A shorter alias, such as `a` or `de`, counts only if it is the whole header.
_MIN_PARTIAL_MATCH_LENGTH = 3
# In a header of two words, the other word has precedence: `Question text` is a question.
_MODIFIER_ROLES = (Role.LANGUAGE, Role.CATEGORY, Role.CLOZE)
# After the name of a question, these words name a property of it: `Question number` is no question.
_PROPERTY_WORDS = frozenset("number num index type category topic tag level difficulty source".split())


def _build_alias_index() -> dict[str, HeaderClass]:
    classes: dict[str, HeaderClass] = {}
    for role, aliases in _ALIASES_BY_ROLE.items():
        classes |= dict.fromkeys(aliases.split(", "), HeaderClass(role=role))
    for language in _LANGUAGES.split(", "):
        names = language.split()
        classes |= dict.fromkeys(names, HeaderClass(role=Role.LANGUAGE, qualifier=names[0]))
    for name in [*_CATEGORIES.split(), "part of speech"]:
        classes[name] = HeaderClass(role=Role.CATEGORY, qualifier=name)
    return classes


_CLASSES_BY_ALIAS = _build_alias_index()


def normalize_header(header: str) -> str:
    return " ".join(_IGNORED_PUNCTUATION.sub(" ", header).casefold().split())


def get_header_role(header: str) -> Role:
    return classify_header(header).role


@lru_cache(maxsize=1024)
def classify_header(header: str) -> HeaderClass:
    if len(header) > _MAX_HEADER_LENGTH:
        return UNKNOWN_CLASS
    name = normalize_header(header)
    if name in _CLASSES_BY_ALIAS:
        return _CLASSES_BY_ALIAS[name]
    for variant in (name.removesuffix("s"), _TRAILING_PARENTHESES.sub("", name), name.removeprefix("#").strip()):
        if variant in _CLASSES_BY_ALIAS and len(variant) >= _MIN_PARTIAL_MATCH_LENGTH:
            return _CLASSES_BY_ALIAS[variant]
    name = normalize_header(_WORD_BOUNDARY.sub(" ", header))
    if name.removesuffix(" side") in _CLASSES_BY_ALIAS:
        return _CLASSES_BY_ALIAS[name.removesuffix(" side")]
    stem_class = _CLASSES_BY_ALIAS.get(_TRAILING_NUMBER.sub("", name).removesuffix("s"), UNKNOWN_CLASS)
    return stem_class if stem_class.role is Role.DISTRACTOR else _classify_compound_header(name)


def parse_choice_label(header: str) -> str | None:
    """Return the letter or number of a `header` such as `B` or `Option 2`, or None if it does not name one choice."""
    match = _CHOICE_LABEL.fullmatch(normalize_header(header[:_MAX_HEADER_LENGTH]))
    return (match["label"] or match["letter"] or "") if match else None


def _classify_compound_header(name: str) -> HeaderClass:
    """Classify a `name` of two aliases, such as `german word` or `meaning in english`."""
    words = name.replace(" in ", " ").split()
    if len(words) != 2:
        return UNKNOWN_CLASS
    if not all(word in _CLASSES_BY_ALIAS and len(word) >= _MIN_PARTIAL_MATCH_LENGTH for word in words):
        return UNKNOWN_CLASS
    classes = [_CLASSES_BY_ALIAS[word] for word in words]
    if classes[0].role in _QUESTION_ROLES and words[1] in _PROPERTY_WORDS:
        return UNKNOWN_CLASS
    return next((header_class for header_class in classes if header_class.role not in _MODIFIER_ROLES), classes[0])


def is_header_row(cells: Sequence[str], field_names: Collection[str] = ()) -> bool:
    """Return whether `cells` are certainly a header. The normalized `field_names` count as aliases."""
    names = [cell.strip() for cell in cells[:_MAX_EXAMINED_CELL_COUNT] if cell.strip()]
    meanings: list[str | HeaderClass] = []  # a field name or a class, for each name that is recognized
    for name in names:
        if normalize_header(name[:_MAX_FIELD_NAME_LENGTH]) in field_names:
            meanings.append(normalize_header(name))
        elif (header_class := classify_header(name)) != UNKNOWN_CLASS:
            meanings.append(header_class)
        elif not is_label(name):
            return False
    if len(set(meanings)) < 2:
        return False
    roles = {meaning.role for meaning in meanings if isinstance(meaning, HeaderClass)}
    if len(names) == 2 and Role.ROW_NUMBER in roles:  # `no,nein` is a card
        return False
    return len(meanings) > len(names) / 3 or Role.FRONT in roles or Role.WORD in roles


def is_label(cell: str) -> bool:
    """Return whether `cell` has the form of a column name."""
    is_short = len(cell) <= _MAX_LABEL_LENGTH and len(cell.split()) <= _MAX_LABEL_WORD_COUNT
    return is_short and not _NON_LABEL.search(cell)


def names_two_sides(header: Sequence[str]) -> bool:
    """Return whether the labels `header` name a question and an answer, which declares cards."""
    classes = [classify_header(cell.strip()) for cell in header if cell.strip()]
    content_classes = [header_class for header_class in classes if header_class.role not in METADATA_ROLES]
    roles = {header_class.role for header_class in content_classes}
    if roles & _QUESTION_ROLES and roles & _ANSWER_ROLES:
        return True
    if {Role.CHOICES, Role.KEY} <= roles or {Role.CHOICES, Role.BACK} <= roles:
        return True
    sides = {header_class for header_class in content_classes if header_class.role in _SIDE_ROLES}
    # `German,English` names two sides; `Student,German,English` is a table of grades.
    return len(sides) > 1 and content_classes[0] in sides
