// The preview page: the selected card, and how server events and keys change it.
(() => {
  const getElement = (id) => document.getElementById(id);
  const isPressed = (id) => getElement(id).ariaPressed === "true";
  const savedState = history.state ?? {};
  let notes = [];
  let visibleNotes = []; // those that pass the filters
  let pinnedGuid = null; // of a note that is listed regardless of the filters, since it was edited or has a diagnostic
  let selection = { note: null, number: 1, isFlipped: false };
  let card = null; // the server's payload for the displayed card
  let lastEditSerial; // undefined before the first update
  let revision = 0;
  let lastRequestId = 0;

  function saveState() {
    const { note, number, isFlipped } = selection;
    const view = { isNight: isPressed("night"), isPhone: isPressed("phone") };
    history.replaceState({ guid: note?.guid, number, isFlipped, ...view, pinnedGuid, filters: filters.getState() }, "");
  }

  function createCardTab(number, index) {
    const onclick = () => selectCard(card.note, number);
    return createElement("button", { className: "page-button", ariaPressed: number === card.number, onclick }, card.names[index]);
  }

  function renderCard() {
    getElement("flip").textContent = selection.isFlipped ? "Show question" : "Show answer";
    for (const id of ["previous", "flip", "next"]) getElement(id).disabled = !selection.note;
    getElement("empty").hidden = !!selection.note;
    getElement("empty").textContent = notes.length ? "No card matches." : "No cards yet.";
    getElement("location").textContent = card?.location ?? "";
    getElement("location").title = card?.note.deck ?? "";
    getElement("cards").replaceChildren(...(card?.names.length > 1 ? card.note.cardNumbers.map(createCardTab) : []));
    cardFrame.showCard(card, { isFlipped: selection.isFlipped, isNight: isPressed("night"), isPhone: isPressed("phone") });
    saveState();
  }

  /** Selects card `number` of `note`, or its first card if it has no such card. */
  async function selectCard(note, number, isFlipped = false, shouldScroll = true) {
    if (!note?.cardNumbers.includes(number)) number = note?.cardNumbers[0] ?? 1;
    selection = { note, number, isFlipped };
    noteList.showNotes(visibleNotes, note, shouldScroll);
    saveState();
    const requestId = ++lastRequestId;
    let payload = null;
    if (note?.cardNumbers.length) {
      // This fails if the server has stopped or has a newer deck; either way an event follows.
      const url = `/card?${new URLSearchParams({ guid: note.guid, card: number })}`;
      payload = await fetch(url).then((response) => response.json()).catch(() => null);
      if (!payload || requestId !== lastRequestId) return;
    }
    card = payload && { ...payload, note, number, revision, id: `${note.guid} ${number}` };
    renderCard();
  }

  function flipCard() {
    selection.isFlipped = !selection.isFlipped;
    if (card?.note === selection.note && card.number === selection.number) renderCard();
  }

  const getAdjacentNote = (offset) => visibleNotes[visibleNotes.indexOf(selection.note) + offset];

  function moveByNote(offset) {
    const note = getAdjacentNote(offset);
    if (note) selectCard(note);
  }

  function moveByCard(offset) {
    const cardNumbers = selection.note?.cardNumbers ?? [];
    const number = cardNumbers[cardNumbers.indexOf(selection.number) + offset];
    const note = number ? selection.note : getAdjacentNote(offset);
    if (note) selectCard(note, number ?? note.cardNumbers.at(offset < 0 ? -1 : 0));
  }

  function applyFilters() {
    const matchesFilters = filters.createPredicate();
    visibleNotes = notes.filter((note) => note.guid === pinnedGuid || matchesFilters(note));
    const cardCount = visibleNotes.reduce((sum, note) => sum + note.cardNumbers.length, 0);
    const prefix = visibleNotes.length < notes.length ? `${formatNumber(visibleNotes.length)} of ` : "";
    getElement("count").textContent = `${prefix}${formatCount(notes.length, "note")}, ${formatCount(cardCount, "card")}`;
  }

  /** Lists the note with `guid` regardless of the filters, and returns it. */
  function pinNote(guid) {
    pinnedGuid = guid;
    applyFilters();
    return visibleNotes.find((note) => note.guid === guid);
  }

  function createDiagnosticItem({ path, line, severity, code, message, guid }) {
    const location = line ? `${path}:${line}` : path;
    const onclick = (event) => {
      event.preventDefault();
      selectCard(pinNote(guid), 0, true);
    };
    return createElement(
      "li",
      {},
      guid ? createElement("a", { href: "#", onclick }, location) : location,
      ": ",
      createElement("span", { className: severity }, severity),
      `: ${message} `,
      createElement("span", { className: "page-muted" }, `[${code}]`),
    );
  }

  function renderDiagnostics({ diagnostics, counts, stale }) {
    const severities = ["error", "warning", "notice"].filter((severity) => counts[severity]);
    const panel = getElement("problems");
    const [summary, list] = panel.children;
    panel.hidden = !severities.length;
    if (counts.error) panel.open = true;
    summary.className = severities[0] ?? "";
    summary.textContent = severities.map((severity) => formatCount(counts[severity], severity)).join(", ");
    if (stale) summary.append(". These are the last good cards.");
    list.replaceChildren(...diagnostics.map(createDiagnosticItem));
    const omittedCount = severities.reduce((sum, severity) => sum + counts[severity], 0) - diagnostics.length;
    if (omittedCount) list.append(createElement("li", {}, `… and ${formatNumber(omittedCount)} more, which ankigen check lists.`));
  }

  function parseRow([guid, deck, tags, cardNumbers, question, answer]) {
    return { guid, deck, tags, cardNumbers, question, answer, getText: () => `${question} ${answer}` };
  }

  /** `isComplete` is true for the first update of a connection, which holds every note. */
  function applyUpdate(update, isComplete) {
    if (update.key !== accessKey) return location.reload(); // another preview has the port now
    const { edit } = update;
    const isInitial = lastEditSerial === undefined;
    const previousIndex = visibleNotes.indexOf(selection.note);
    const newNotes = update.rows.map(parseRow);
    notes = isComplete ? newNotes : [...notes.slice(0, update.start), ...newNotes, ...notes.slice(update.end)];
    revision = update.revision;
    document.title = document.querySelector("h1").textContent = update.name;
    filters.populateMenus(notes);
    if (isInitial && savedState.filters) {
      filters.restoreState(savedState.filters);
      pinnedGuid = savedState.pinnedGuid;
    }
    renderDiagnostics(update);

    const editedNote = !isInitial && edit && edit.serial !== lastEditSerial && pinNote(edit.guid);
    lastEditSerial = edit?.serial ?? 0;
    if (editedNote) {
      const isSelected = visibleNotes.indexOf(editedNote) === previousIndex || edit.guid === selection.note?.guid;
      const number = edit.new_card || (isSelected ? selection.number : 0);
      return selectCard(editedNote, number, !isSelected || edit.on_answer || selection.isFlipped);
    }
    applyFilters();
    const previous = isInitial ? savedState : { ...selection, guid: selection.note?.guid };
    const previousNote = visibleNotes.find((note) => note.guid === previous.guid);
    if (previousNote) selectCard(previousNote, previous.number, previous.isFlipped, isInitial);
    else selectCard(visibleNotes[Math.max(0, Math.min(previousIndex, visibleNotes.length - 1))]);
  }

  // A browser allows six connections to one server, so a hidden tab closes its connection.
  let eventSource;
  function connectToServer() {
    eventSource?.close();
    if (document.hidden && lastEditSerial !== undefined) return;
    let isComplete;
    eventSource = Object.assign(new EventSource("/events"), {
      onopen: () => (getElement("stopped").hidden = isComplete = true),
      onerror: () => (getElement("stopped").hidden = false),
      onmessage({ data }) {
        applyUpdate(JSON.parse(data), isComplete);
        isComplete = false;
        if (document.hidden) eventSource.close();
      },
    });
  }

  function setMode(id, isEnabled) {
    getElement(id).ariaPressed = isEnabled;
    document.documentElement.classList.toggle(`page-${id}`, isEnabled);
  }

  function toggleMode(id) {
    setMode(id, !isPressed(id));
    renderCard();
  }

  const actionsByKey = new Map(
    Object.entries({
      " ": flipCard,
      Enter: flipCard,
      f: flipCard,
      "/": () => filters.searchBox.select(),
      ArrowRight: () => moveByCard(1),
      ArrowLeft: () => moveByCard(-1),
      ArrowDown: () => moveByNote(1),
      ArrowUp: () => moveByNote(-1),
      j: () => moveByNote(1),
      k: () => moveByNote(-1),
      Home: () => selectCard(visibleNotes[0]),
      End: () => selectCard(visibleNotes.at(-1)),
      n: () => toggleMode("night"),
      p: () => toggleMode("phone"),
    }),
  );

  function handleKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.matches("select")) return;
    if (target === filters.searchBox && !["ArrowDown", "ArrowUp"].includes(key)) return;
    if (target.matches("button, a, summary") && [" ", "Enter"].includes(key)) return;
    if (!actionsByKey.has(key)) return;
    event.preventDefault();
    actionsByKey.get(key)();
  }

  const keysByButtonId = { previous: "ArrowLeft", flip: "f", next: "ArrowRight", night: "n", phone: "p" };
  for (const [id, key] of Object.entries(keysByButtonId)) getElement(id).onclick = actionsByKey.get(key);
  // After a click on a button, Space should still flip the card.
  addEventListener("click", (event) => event.detail && event.target.closest("button, a, summary")?.blur());
  addEventListener("keydown", handleKey);
  cardFrame.onKey((key) => actionsByKey.get(key)?.());
  noteList.onSelect((note) => selectCard(note));
  filters.onDone(() => getElement("list").focus());
  filters.onChange(() => {
    pinNote(null);
    if (visibleNotes.includes(selection.note)) selectCard(selection.note, selection.number, selection.isFlipped);
    else selectCard(visibleNotes[0]);
  });
  document.addEventListener("visibilitychange", connectToServer);
  setMode("night", savedState.isNight ?? matchMedia("(prefers-color-scheme: dark)").matches);
  setMode("phone", savedState.isPhone ?? false);
  connectToServer();
})();
