// Runs inside the card's frame, and emulates Anki's reviewer.
const SCRIPT_TIMEOUT_MS = 2000;
const MATHJAX_PRELOAD_DELAY_MS = 300;
const waitForLoad = (script) => new Promise((resolve) => (script.onload = script.onerror = resolve));
let mathjaxPromise, currentCard, inputText, forwardKey;
let pendingCard = null;

function loadMathJax() {
  const appendScript = () => document.head.appendChild(Object.assign(document.createElement("script"), { src: mathjaxUrl }));
  return (mathjaxPromise ??= waitForLoad(appendScript()).then(() => MathJax.startup.promise));
}

/** A script that `innerHTML` inserts does not run, but a copy of it does. */
async function runScripts(side) {
  for (const inertScript of side.querySelectorAll("script")) {
    const script = document.createElement("script");
    for (const { name, value } of inertScript.attributes) script.setAttribute(name, value);
    script.text = inertScript.text;
    inertScript.replaceWith(script);
    if (script.src) await Promise.race([waitForLoad(script), new Promise((resolve) => setTimeout(resolve, SCRIPT_TIMEOUT_MS))]);
  }
}

async function showCard(card) {
  const html = card.isFlipped ? card.answer : card.question;
  const hasMath = /\\[([]/.test(html);
  if (hasMath) await loadMathJax();
  const side = document.getElementById("qa");
  const hasChanged = (...names) => names.some((name) => currentCard?.[name] !== card[name]);
  document.documentElement.className = [card.isNight && "night-mode", card.isPhone && "mobile"].filter(Boolean).join(" ");
  document.body.className = `card card${card.number}${card.isNight ? " nightMode night_mode" : ""}`;
  if (hasChanged("css")) document.getElementById("note-type").textContent = card.css;
  if (hasChanged("id", "isFlipped", "question", "answer")) {
    inputText = hasChanged("id") ? "" : (side.querySelector("input#typeans")?.value ?? inputText);
    controls.stopPlayback();
    side.innerHTML = html;
    await runScripts(side);
    controls.compareAnswer(side, inputText);
    if (hasMath) typesetMath(side);
    // An edit keeps the scroll position.
    if (hasChanged("id", "isFlipped")) {
      scrollTo(0, 0);
      if (card.isFlipped) scrollToAnswer();
    }
  }
  currentCard = card;
  if (!side.querySelector("script")) setTimeout(loadMathJax, MATHJAX_PRELOAD_DELAY_MS);
}

function typesetMath(side) {
  MathJax.typesetClear();
  MathJax.texReset();
  MathJax.typeset([side]);
}

function scrollToAnswer() {
  const separatorTop = document.getElementById("answer")?.getBoundingClientRect().top;
  if (separatorTop > innerHeight * 0.75) scrollBy(0, separatorTop);
}

/** Shows one card at a time. Of the cards that arrive meanwhile, only the last is shown. */
async function receiveCard({ data }) {
  const isBusy = pendingCard !== null;
  pendingCard = data;
  if (isBusy) return;
  for (let card; card !== pendingCard; ) await showCard((card = pendingCard)).catch(reportError);
  pendingCard = null;
}

// The page transfers a port before any card is loaded. Only trusted click and key events are sent back through it.
addEventListener("message", function acceptPort({ source, ports: [port] }) {
  if (source !== parent || !port) return;
  removeEventListener("message", acceptPort);
  forwardKey = port.postMessage.bind(port);
  port.onmessage = receiveCard;
});
addEventListener("click", (event) => {
  if (!controls.handleClick(event, encodeURIComponent) && event.isTrusted) forwardKey("f");
});
addEventListener("keydown", (event) => {
  if (!event.isTrusted || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, select, textarea, [contenteditable]")) {
    if (event.key === "Enter" && event.target.id === "typeans") forwardKey("f");
    if (event.key === "Escape") event.target.blur();
  } else if (!(event.target.matches("a, button, summary") && [" ", "Enter"].includes(event.key))) {
    if ([" ", "/", "ArrowLeft", "ArrowRight"].includes(event.key)) event.preventDefault();
    // The other scrolling keys scroll a long card.
    if (!/^(ArrowUp|ArrowDown|Home|End)$/.test(event.key)) forwardKey(event.key);
  }
});
