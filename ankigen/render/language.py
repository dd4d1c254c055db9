"""Applies the `lang` setting: text-to-speech, and the regional glyphs of Han characters."""

from ankigen.anki.escapes import escape_anki_markers
from ankigen.patterns import define_pattern
from ankigen.syntax.html import IMAGE_TAG, escape_html, get_visible_text

# Anki selects a voice by language and region. For any other language, the region has the language's code (de_DE).
_DEFAULT_REGIONS = dict(
    voice_code.split("_")
    for voice_code in (
        "af_ZA am_ET ar_SA be_BY bn_IN bs_BA ca_ES cs_CZ cy_GB da_DK el_GR en_US et_EE eu_ES fa_IR fil_PH ga_IE gl_ES "
        "gu_IN he_IL hi_IN hy_AM ja_JP ka_GE kk_KZ km_KH kn_IN ko_KR ml_IN mr_IN ms_MY my_MM nb_NO ne_NP nn_NO pa_IN "
        "pt_BR si_LK sl_SI sq_AL sr_RS sv_SE sw_KE ta_IN te_IN tl_PH uk_UA ur_PK vi_VN yue_HK zh_CN zu_ZA"
    ).split()
)
_REGION_BY_SCRIPT = {"hans": "CN", "hant": "TW"}
_LANGUAGE_ALIASES = {"no": "nb"}
_HAN_LANGUAGES = ("ja", "zh", "ko")

_LANGUAGE_TAG = define_pattern(
    r"(?P<language>[A-Za-z]{2,3})(?:[-_](?P<script>[A-Za-z]{4}))?(?:[-_](?P<region>[A-Za-z]{2}|\d{3}))?"
)
_HAN_CHARACTER = define_pattern("[\u3400-\u9fff]")
_MEDIA = define_pattern(rf"{IMAGE_TAG.pattern}|\[sound:[^\]]*\]")
_FURIGANA = define_pattern(r" ?(?P<base>[^ \[\]]{1,40})\[(?P<reading>[^\[\]]+)\]")
_BLOCK_START_TAG = define_pattern(r"<(?:p|ul|ol|table|pre|blockquote|div)\b")


def get_voice_code(lang: str) -> str | None:
    """Return Anki's voice code for `lang`, such as `pt_BR`, or None if `lang` is not a language tag."""
    match = _LANGUAGE_TAG.fullmatch(lang)
    if not match:
        return None
    language = match["language"].lower()
    language = _LANGUAGE_ALIASES.get(language, language)
    script = (match["script"] or "").lower()
    region = match["region"] or _REGION_BY_SCRIPT.get(script) or _DEFAULT_REGIONS.get(language, language)
    return f"{language}_{region.upper()}"


def render_speech(html: str, lang: str) -> str:
    """Return Anki's text-to-speech marker for `html`. In Japanese, furigana replaces its base text."""
    spoken_group = r"\g<reading>" if lang.lower().startswith("ja") else r"\g<base>"
    text = _FURIGANA.sub(spoken_group, get_visible_text(_MEDIA.sub("", html)))
    voice_code = get_voice_code(lang)
    if not text or not voice_code:
        return ""
    return f"[anki:tts lang={voice_code}]{escape_anki_markers(escape_html(text))}[/anki:tts]"


def wrap_in_language(html: str, lang: str) -> str:
    """Return `html` in an element with a `lang` attribute if it has Han characters, whose glyphs vary by language."""
    if lang[:2].lower() not in _HAN_LANGUAGES or not get_voice_code(lang) or not _HAN_CHARACTER.search(html):
        return html
    element = "div" if _BLOCK_START_TAG.search(html) else "span"
    return f'<{element} lang="{lang.replace("_", "-")}">{html}</{element}>'
