// The search box and the deck and tag menus, in the bar of both pages.
const filters = (() => {
  const [searchBox, deckMenu, tagMenu] = ["search", "deck", "tag"].map((id) => document.getElementById(id));
  const isWithin = (name, ancestor) => name === ancestor || name.startsWith(`${ancestor}::`);

  /** Fills `menu` with `names` and their ancestors. The selection is kept if it still exists. */
  function populateMenu(menu, names) {
    const paths = new Set();
    for (const name of new Set(names)) {
      name.split("::").forEach((_, index, parts) => paths.add(parts.slice(0, index + 1).join("::")));
    }
    const sortedPaths = [...paths].sort(new Intl.Collator(undefined, { numeric: true }).compare);
    const currentPaths = [...menu.options].slice(1).map((option) => option.value);
    if (sortedPaths.join("\n") !== currentPaths.join("\n")) {
      const selectedPath = menu.value;
      menu.length = 1;
      for (const path of sortedPaths) menu.add(new Option(path, path));
      selectOption(menu, selectedPath);
    }
    menu.disabled = !sortedPaths.length;
  }

  function selectOption(menu, value) {
    menu.value = value;
    if (menu.selectedIndex < 0) menu.value = "";
  }

  return {
    searchBox,
    /** Each of `items` has `deck`, `tags` and a function `getText`. */
    populateMenus(items) {
      populateMenu(deckMenu, items.map((item) => item.deck));
      populateMenu(tagMenu, items.flatMap((item) => item.tags));
    },
    getState: () => ({ query: searchBox.value, deck: deckMenu.value, tag: tagMenu.value }),
    /** Call this after `populateMenus`. */
    restoreState({ query = "", deck = "", tag = "" } = {}) {
      searchBox.value = query;
      selectOption(deckMenu, deck);
      selectOption(tagMenu, tag);
    },
    createPredicate() {
      const { query, deck, tag } = this.getState();
      const words = search.parseQuery(query);
      const getIndexText = (item) => (item.indexText ??= search.buildIndexText([item.getText(), ...item.tags].join(" ")));
      return (item) =>
        (!deck || isWithin(item.deck, deck)) &&
        (!tag || item.tags.some((name) => isWithin(name, tag))) &&
        words.every((word) => getIndexText(item).includes(word));
    },
    onChange(listener) {
      for (const control of [searchBox, deckMenu, tagMenu]) control.addEventListener("input", listener);
    },
    /** Calls `listener` when the focus should return to the cards: after a choice in a menu, Enter or Escape. */
    onDone(listener) {
      // An arrow key changes a closed menu at each step, and the user may need several steps.
      let isStepping = false;
      for (const control of [searchBox, deckMenu, tagMenu]) {
        control.addEventListener("keydown", (event) => {
          isStepping = event.key.startsWith("Arrow");
          if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
          event.preventDefault();
          event.stopPropagation();
          listener();
        });
        for (const type of ["keyup", "pointerdown"]) control.addEventListener(type, () => (isStepping = false));
      }
      for (const menu of [deckMenu, tagMenu]) menu.addEventListener("change", () => isStepping || listener());
    },
  };
})();

const formatNumber = (number) => number.toLocaleString("en");
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
