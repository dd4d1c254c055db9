// Converts a card's text and a query to one form, so that a search matches the text as it is displayed.
const search = (() => {
  const MATH = /\\\((.*?)\\\)|\\\[(.*?)\\\]|\$\$(.+?)\$\$|\$(?!\s)([^$]*[^$\s])\$/gs;
  const INVISIBLE_TEX = /\\(?:begin|end|class|color|textcolor|label|[hv]?phantom|hspace)\{[^{}]*\}/g;
  const TEX_TOKEN = /\\[a-zA-Z]+|\\.|[{}&]/gs;
  const FURIGANA = / ?(?<![^ \]])([^ [\]]+)\[([^[\]]+)\]/g;
  /** The spellings of each TeX command, such as ["β", "beta"]. The first is the displayed one. */
  const spellingsByCommand = JSON.parse(document.getElementById("search").dataset.texSpellings);

  /** Returns `text` in lower case, without accents, and with ASCII quotes and dashes. */
  function normalizeText(text) {
    return text
      .replace(/[‘’ʼ′´]/g, "'")
      .replace(/[“”„]/g, '"')
      .normalize("NFKD")
      .replace(/[\u0300-\u036f\u00ad\u200b\u2060]/g, "")
      .replace(/[‐-―−]/g, "-")
      .toLowerCase()
      .replaceAll("ς", "σ");
  }

  /** Returns the characters that `tex` displays, and adds the other spellings of its commands to `synonyms`. */
  function convertTex(tex, synonyms) {
    return tex.replace(INVISIBLE_TEX, "").replace(TEX_TOKEN, (token) => {
      const spellings = spellingsByCommand[token] ?? [];
      for (const spelling of spellings.slice(1)) synonyms.add(spelling);
      return spellings[0] ?? (/^\\[{}%$&#_]$/.test(token) ? token[1] : "");
    });
  }

  /** Returns each way in which `text` can be read, normalized, one per line. Furigana are written `base[reading]`. */
  function buildIndexText(text) {
    const variants = new Set();
    const visibleText = text.replace(MATH, (match, ...groups) => {
      const formula = convertTex(groups.slice(0, 4).find((group) => group !== undefined), variants);
      variants.add(formula.replace(/[\s^_]/g, "")); // x² normalizes to x2
      if (!match.includes("\\")) variants.add(match); // the dollar signs may be text
      return formula;
    });
    variants.add(visibleText);
    if (visibleText.includes("[")) {
      variants.add(visibleText.replace(FURIGANA, "$1")).add(visibleText.replace(FURIGANA, "$2"));
      variants.add(visibleText.replace(/[[\]]/g, "")); // a deletion inside a word
    }
    return normalizeText([...variants].join("\n"));
  }

  const parseQuery = (query) => normalizeText(query).split(/\s+/).filter(Boolean);

  return { buildIndexText, parseQuery };
})();
