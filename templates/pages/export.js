// The study page: the current card, the toggles, the keys and printing.
(() => {
  const getControl = (id) => document.querySelector(`body > :is(header, footer) #${id}`); // a card may use the same id
  const isPressed = (id) => getControl(id).ariaPressed === "true";
  const container = document.querySelector("body > main");
  const cards = [...container.children].map((element, index) => ({
    element,
    index,
    deck: element.dataset.deck,
    tags: element.dataset.tags.split(" ").filter(Boolean),
    getText: () => cardView.extractText(element),
  }));
  const findCard = (node) => cards.find((card) => card.element.contains(node));
  const isFlipped = (card) => card.element.classList.contains("page-flipped");
  const nearbyElements = new Set(); // the cards in or near the viewport
  let orderedCards = cards;
  let visibleCards = cards; // those of `orderedCards` that pass the filters
  let currentCard; // undefined if no card is visible
  let shuffleSeed = 0; // 0 for the source order

  function saveState() {
    const state = {
      cardIndex: currentCard?.index,
      isFlipped: currentCard && isFlipped(currentCard),
      showsBothSides: isPressed("both"),
      isNight: isPressed("night"),
      shuffleSeed,
      filters: filters.getState(),
    };
    history.replaceState(state, "");
  }

  function setCurrentCard(card) {
    currentCard?.element.removeAttribute("aria-current");
    currentCard = card;
    card?.element.setAttribute("aria-current", "true");
    const position = `Card ${formatNumber(visibleCards.indexOf(card) + 1)} of ${formatNumber(visibleCards.length)}`;
    getControl("position").textContent = card ? position : "";
  }

  /** Focuses the current card, or its type-in field, where keys are text and no shortcuts. */
  function focusCurrentCard() {
    if (!currentCard) return;
    const awaitsInput = !isFlipped(currentCard) && !isPressed("both");
    const input = awaitsInput ? currentCard.element.querySelector("input#typeans") : null;
    (input ?? currentCard.element).focus({ preventScroll: true });
  }

  function goToCard(card, block = "center") {
    if (!card) return;
    setCurrentCard(card);
    cardView.renderCards([card.element]);
    focusCurrentCard();
    card.element.scrollIntoView({ block });
    saveState();
  }

  function flipCard(card) {
    if (!card || isPressed("both")) return;
    controls.stopPlayback();
    controls.compareAnswer(card.element.lastElementChild, card.element.querySelector("input#typeans")?.value);
    card.element.classList.toggle("page-flipped");
    goToCard(card, "nearest");
  }

  const moveBy = (offset) => goToCard(visibleCards[visibleCards.indexOf(currentCard) + offset]);
  const flipOrAdvance = () => (currentCard && !isPressed("both") && !isFlipped(currentCard) ? flipCard(currentCard) : moveBy(1));

  function applyFilters() {
    visibleCards = orderedCards.filter(filters.createPredicate());
    const visibleSet = new Set(visibleCards);
    for (const card of cards) card.element.toggleAttribute("hidden", !visibleSet.has(card));
    const prefix = visibleCards.length < cards.length ? `${formatNumber(visibleCards.length)} of ` : "";
    getControl("count").textContent = prefix + formatCount(cards.length, "card");
    document.querySelector("body > #empty").hidden = visibleCards.length > 0;
    setCurrentCard(visibleSet.has(currentCard) ? currentCard : visibleCards[0]);
  }

  /** Orders the cards by `seed`, so that a reload can restore the order. */
  function applyShuffle(seed) {
    shuffleSeed = seed;
    getControl("shuffle").ariaPressed = seed !== 0;
    orderedCards = [...cards];
    // Fisher–Yates, with the Park–Miller generator.
    for (let index = cards.length - 1, state = seed; seed && index > 0; index--) {
      state = (state * 48271) % 0x7fffffff;
      const otherIndex = state % (index + 1);
      [orderedCards[index], orderedCards[otherIndex]] = [orderedCards[otherIndex], orderedCards[index]];
    }
    container.replaceChildren();
    for (const { element } of orderedCards) {
      element.classList.remove("page-flipped");
      container.append(element);
    }
  }

  function toggleShuffle() {
    applyShuffle(shuffleSeed ? 0 : 1 + Math.floor(Math.random() * 0x7ffffffe));
    applyFilters();
    goToCard(visibleCards[0]);
  }

  function applyDisplayMode(showsBothSides = isPressed("both"), isNight = isPressed("night")) {
    document.body.classList.toggle("page-both", showsBothSides);
    document.documentElement.classList.toggle("page-night", isNight);
    cardView.renderCards(nearbyElements);
  }

  function toggleDisplayMode(id) {
    getControl(id).ariaPressed = !isPressed(id);
    applyDisplayMode();
    saveState();
  }

  const actionsByKey = new Map(
    Object.entries({
      " ": flipOrAdvance,
      Enter: flipOrAdvance,
      f: () => flipCard(currentCard),
      j: () => moveBy(1),
      k: () => moveBy(-1),
      ArrowRight: () => moveBy(1),
      ArrowLeft: () => moveBy(-1),
      "/": () => filters.searchBox.select(),
      a: () => toggleDisplayMode("both"),
      n: () => toggleDisplayMode("night"),
      s: toggleShuffle,
    }),
  );

  function handleKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const { key, target } = event;
    if (target.matches("input, select, textarea")) {
      if (!container.contains(target)) return;
      if (key === "Escape") return currentCard.element.focus({ preventScroll: true });
      // An empty field has no caret to move, so the arrow keys still change the card.
      const isNavigation = !target.value && ["ArrowLeft", "ArrowRight"].includes(key);
      if (key !== "Enter" && !isNavigation) return;
    }
    if (target.matches("button, a, summary") && [" ", "Enter"].includes(key)) return;
    if (!actionsByKey.has(key)) return;
    event.preventDefault();
    actionsByKey.get(key)();
  }

  function handleClick(event) {
    const card = findCard(event.target);
    if (card) {
      if (!controls.handleClick(event, cardView.resolveMedia)) flipCard(card);
    } else if (event.detail && !event.target.closest("input, select") && getSelection().isCollapsed) {
      focusCurrentCard(); // otherwise Space would press the clicked button again
    }
  }

  function addPrintListeners() {
    let undoPreparation;
    addEventListener("beforeprint", () => {
      undoPreparation?.();
      document.body.classList.add("page-printed");
      applyDisplayMode(true, false);
      cardView.renderCards(visibleCards.map((card) => card.element));
      undoPreparation = cardView.prepareForPrint(container);
    });
    addEventListener("afterprint", () => {
      document.body.classList.remove("page-printed");
      undoPreparation?.();
      undoPreparation = null;
      applyDisplayMode();
    });
    getControl("print").onclick = () => print();
    // Printing does not wait for a font.
    if (window.MathJax?.typeset) {
      MathJax.typeset([]);
      document.fonts.forEach((font) => font.load().catch(() => {}));
    }
  }

  function addListeners() {
    const observer = new IntersectionObserver(
      (entries) => {
        for (const entry of entries) nearbyElements[entry.isIntersecting ? "add" : "delete"](entry.target);
        cardView.renderCards(nearbyElements);
      },
      { rootMargin: "100% 0px" },
    );
    for (const card of cards) observer.observe(card.element);
    for (const [id, key] of Object.entries({ both: "a", night: "n", shuffle: "s" })) getControl(id).onclick = actionsByKey.get(key);
    filters.onChange(() => {
      applyFilters();
      currentCard?.element.scrollIntoView({ block: "center" });
      saveState();
    });
    filters.onDone(focusCurrentCard);
    container.addEventListener("focusin", (event) => {
      if (currentCard?.element.contains(event.target)) return;
      setCurrentCard(findCard(event.target));
      saveState();
    });
    document.addEventListener("click", handleClick);
    document.addEventListener("keydown", handleKey);
    addPrintListeners();
  }

  function restoreState(state) {
    getControl("both").ariaPressed = state.showsBothSides ?? false;
    getControl("night").ariaPressed = state.isNight ?? matchMedia("(prefers-color-scheme: dark)").matches;
    applyDisplayMode();
    if (state.shuffleSeed) applyShuffle(state.shuffleSeed);
    filters.restoreState(state.filters);
    currentCard = cards[state.cardIndex];
    currentCard?.element.classList.toggle("page-flipped", state.isFlipped);
    applyFilters();
  }

  filters.populateMenus(cards);
  restoreState(history.state ?? {});
  document.querySelector("body > footer").hidden = false;
  history.scrollRestoration = "manual"; // a pixel offset is meaningless while cards are rendered lazily
  (window.MathJax?.startup?.promise ?? Promise.resolve()).then(() => {
    addListeners();
    goToCard(currentCard);
  });
})();
