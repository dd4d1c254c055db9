// The list of notes. It is virtualized: only the rows in view exist.
function createElement(tagName, properties, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}

const noteList = (() => {
  const ROW_HEIGHT = 52; // pixels
  const OVERSCAN_ROW_COUNT = 6;
  const MAX_TEXT_LENGTH = 300;
  const viewport = document.getElementById("list");
  const rowContainer = document.getElementById("rows");
  let notes = [];
  let selectedIndex = -1;
  let rowsByNote = new Map();
  viewport.style.setProperty("--row-height", `${ROW_HEIGHT}px`);

  function createRow(note) {
    const subtitle = note.answer.trim() || note.deck;
    return createElement(
      "div",
      { role: "option" },
      createElement("div", { dir: "auto" }, note.question.slice(0, MAX_TEXT_LENGTH) || "…"),
      createElement("div", { dir: "auto", className: "page-muted" }, subtitle.slice(0, MAX_TEXT_LENGTH)),
    );
  }

  function renderRows() {
    const firstIndex = Math.max(0, Math.floor(viewport.scrollTop / ROW_HEIGHT) - OVERSCAN_ROW_COUNT);
    const rowCount = Math.ceil(viewport.clientHeight / ROW_HEIGHT) + 2 * OVERSCAN_ROW_COUNT;
    const visibleNotes = notes.slice(firstIndex, firstIndex + rowCount);
    const visibleRows = new Map(visibleNotes.map((note) => [note, rowsByNote.get(note) ?? createRow(note)]));
    for (const [note, row] of rowsByNote) if (!visibleRows.has(note)) row.remove();
    [...visibleRows.values()].forEach((row, offset) => {
      const index = firstIndex + offset;
      if (rowContainer.children[offset] !== row) rowContainer.insertBefore(row, rowContainer.children[offset] ?? null);
      Object.assign(row, { id: `note-${index}`, ariaSelected: index === selectedIndex, ariaPosInSet: index + 1, ariaSetSize: notes.length });
      row.style.top = `${index * ROW_HEIGHT}px`;
    });
    viewport.setAttribute("aria-activedescendant", `note-${selectedIndex}`);
    rowsByNote = visibleRows;
  }

  /** Scrolls the selected row into view: by the minimum if it is near, else to the centre. */
  function scrollToSelection() {
    const maxOffset = selectedIndex * ROW_HEIGHT;
    const minOffset = maxOffset + ROW_HEIGHT - viewport.clientHeight;
    const isDistant = viewport.scrollTop > maxOffset + 2 * ROW_HEIGHT || viewport.scrollTop < minOffset - 2 * ROW_HEIGHT;
    viewport.scrollTop = isDistant ? (minOffset + maxOffset) / 2 : Math.min(Math.max(viewport.scrollTop, minOffset), maxOffset);
  }

  viewport.addEventListener("scroll", renderRows, { passive: true });
  new ResizeObserver(renderRows).observe(viewport);

  return {
    showNotes(newNotes, selectedNote, shouldScroll) {
      notes = newNotes;
      selectedIndex = notes.indexOf(selectedNote);
      rowContainer.style.height = `${notes.length * ROW_HEIGHT}px`;
      if (shouldScroll && selectedIndex >= 0) scrollToSelection();
      renderRows();
    },
    onSelect(listener) {
      rowContainer.addEventListener("click", (event) => {
        for (const [note, row] of rowsByNote) if (row.contains(event.target)) return listener(note);
      });
    },
  };
})();
