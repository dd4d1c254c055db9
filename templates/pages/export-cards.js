// The cards of the study page: their styles, and the lazy rendering of their media and formulas.
const cardView = (() => {
  const mediaElements = [...document.querySelectorAll("body > script.page-media")];
  const resolveMedia = (text) => text.replace(/data:,(\d+)/g, (reference, index) => mediaElements[index]?.textContent ?? reference);
  const renderedSides = new WeakSet();
  const sourceSides = new WeakMap(); // copies from before MathJax replaced the formulas

  /** Adds `css` for the cards with `styleIndex`. In Anki a card has its own document; here two <div>s stand for <html> and <body>. */
  function addScopedStyle(css, styleIndex) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`${reviewerCss}\n${css}`); // which omits each @import
    const rewriteSelectors = (rules) => {
      for (const rule of rules) {
        // `div:where(…)` has the specificity of the tag name that it replaces.
        rule.selectorText &&= rule.selectorText
          .replace(/(?<![\w.#"=-])(html|body)(?![\w-])/g, "div:where(.page-$1)")
          .replace(/:root\b/g, ".page-html");
        rewriteSelectors(rule.cssRules ?? []);
      }
    };
    rewriteSelectors(sheet.cssRules);
    // Without @scope, nesting is nearly equivalent. Fonts and animations cannot be nested.
    const scope = window.CSSScopeRule ? `@scope (.page-style-${styleIndex})` : `:where(.page-style-${styleIndex})`;
    const rules = [...sheet.cssRules]
      .filter((rule) => !(rule instanceof CSSPageRule))
      .map((rule) => (rule instanceof CSSFontFaceRule || rule instanceof CSSKeyframesRule ? rule.cssText : `${scope} { ${rule.cssText} }`));
    const style = document.createElement("style");
    style.textContent = resolveMedia(rules.join("\n"));
    document.head.append(style);
  }

  /** Returns the text of `node`, with TeX in its delimiters and furigana as `base[reading]`. */
  function extractText(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.localName === "rp") return "";
    const text = [...(sourceSides.get(node) ?? node).childNodes].map(extractText).join("");
    if (node.localName === "rt") return `[${text}]`;
    return /^(ruby|br|div|p|li|td|th)$/.test(node.localName) ? ` ${text}` : text;
  }

  /** Loads the media and typesets the formulas of `sides`. Only visible sides need it, so a large deck opens at once. */
  function renderSides(sides) {
    const pendingSides = sides.filter((side) => !renderedSides.has(side));
    const mathSides = pendingSides.filter((side) => /\\[([]/.test(side.textContent));
    for (const side of mathSides) if (!sourceSides.has(side)) sourceSides.set(side, side.cloneNode(true));
    for (const side of pendingSides) {
      renderedSides.add(side);
      for (const name of ["src", "poster", "style"])
        for (const element of side.querySelectorAll(`[${name}*="data:,"]`)) element.setAttribute(name, resolveMedia(element.getAttribute(name)));
      for (const player of side.querySelectorAll("audio, video")) player.load();
    }
    if (mathSides.length) {
      MathJax.typesetClear();
      MathJax.typeset(mathSides);
    }
    // Anki's window takes its background colour from the card.
    const colours = pendingSides.map((side) => getComputedStyle(side.querySelector(".page-body")).backgroundColor);
    pendingSides.forEach((side, index) => (side.style.backgroundColor = colours[index]));
  }

  function applyNightMode(cardElement, isNight) {
    if (cardElement.classList.contains("page-dark") === isNight) return;
    cardElement.classList.toggle("page-dark", isNight);
    for (const side of cardElement.children) {
      side.querySelector(".page-html").classList.toggle("night-mode", isNight);
      for (const name of ["nightMode", "night_mode"]) side.querySelector(".page-body").classList.toggle(name, isNight);
      renderedSides.delete(side);
    }
  }

  /** Renders the visible sides of `cardElements`. */
  function renderCards(cardElements) {
    const isNight = document.documentElement.classList.contains("page-night");
    const showsBothSides = document.body.classList.contains("page-both");
    const getVisibleSides = (element) => (showsBothSides ? [...element.children] : element.children[+element.classList.contains("page-flipped")]);
    for (const element of cardElements) applyNightMode(element, isNight);
    renderSides([...cardElements].flatMap(getVisibleSides));
  }

  /** Returns the factor by which `element` must be scaled to fit its card. */
  function measureScale(element) {
    const bounds = element.getBoundingClientRect();
    const container = element.closest("#qa").getBoundingClientRect();
    const availableWidth = Math.min(container.right, bounds.right) - Math.max(container.left, bounds.left);
    return (availableWidth / bounds.width) * (element.clientWidth / element.scrollWidth);
  }

  /** Opens each <details> in `container` and shrinks what is too wide for paper. Returns a function that undoes both. */
  function prepareForPrint(container) {
    const closedDetails = container.querySelectorAll("details:not([open])");
    for (const details of closedDetails) details.open = true;
    const overflows = [...container.querySelectorAll(":is(mjx-math, table):not(table *)")]
      .map((element) => ({ element, scale: measureScale(element) }))
      .filter(({ scale }) => scale < 0.99);
    for (const { element, scale } of overflows) element.style.zoom = scale * 0.97; // a margin for rounding
    return () => {
      for (const details of closedDetails) details.open = false;
      for (const { element } of overflows) element.style.removeProperty("zoom");
    };
  }

  styleSheets.forEach(addScopedStyle);
  return { resolveMedia, extractText, renderCards, prepareForPrint };
})();
