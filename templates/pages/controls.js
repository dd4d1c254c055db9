// The controls on a card: audio, video, speech, hints, links and the type-in answer.
const controls = (() => {
  const VIDEO_URL = /^data:video|\.(3gp|avi|flv|m4v|mkv|mov|mp4|mpe?g|ogv|webm)$/i;
  const INTERACTIVE_SELECTOR = "input, button, select, textarea, label, summary, video, audio, [onclick], [contenteditable]";
  const MAX_URL_LENGTH = 2000; // of the part that is tested: a data URL holds a whole file
  const MAX_INPUT_LENGTH = 1000;
  let player = null;

  function stopPlayback() {
    player?.pause();
    window.speechSynthesis?.cancel();
  }

  function playMedia(button, url) {
    stopPlayback();
    if (VIDEO_URL.test(url.slice(0, MAX_URL_LENGTH))) {
      player = Object.assign(document.createElement("video"), { src: url, controls: true });
      button.replaceWith(player);
    } else {
      player = new Audio(url);
    }
    player.play().catch(() => (button.title = "This browser cannot play the file"));
  }

  function speakText(button) {
    stopPlayback();
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(button.dataset.speak), { lang: button.lang }));
  }

  /** Handles a click inside a card. Returns false if it hit no control, and so should flip the card. */
  function handleClick(event, resolveUrl) {
    const link = event.target.closest("a");
    if (!link) return event.defaultPrevented || !!event.target.closest(INTERACTIVE_SELECTOR) || !getSelection().isCollapsed;
    event.preventDefault();
    if (link.dataset.sound) playMedia(link, resolveUrl(link.dataset.sound));
    else if (link.dataset.speak) speakText(link);
    else if (link.matches(".hint") && link.nextElementSibling?.matches(".hint")) {
      link.style.display = "none";
      link.nextElementSibling.style.display = "block";
    } else if (/^(https?|mailto):/i.test(link.getAttribute("href"))) open(link.getAttribute("href"), "_blank", "noopener");
    return true;
  }

  /** Returns the indexes of the longest common subsequence in `left` and in `right`, as two sets. */
  function findCommonIndexes(left, right) {
    const lengths = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
    for (let i = left.length; i--; )
      for (let j = right.length; j--; )
        lengths[i][j] = left[i] === right[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    const leftIndexes = new Set();
    const rightIndexes = new Set();
    for (let i = 0, j = 0; i < left.length && j < right.length; ) {
      if (left[i] === right[j]) {
        leftIndexes.add(i++);
        rightIndexes.add(j++);
      } else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
      else j++;
    }
    return [leftIndexes, rightIndexes];
  }

  function createDiffSpans(characters, matchedIndexes, mismatchClass) {
    const spans = [];
    characters.forEach((character, index) => {
      const className = matchedIndexes.has(index) ? "typeGood" : mismatchClass;
      if (spans.at(-1)?.className !== className) spans.push(Object.assign(document.createElement("span"), { className }));
      spans.at(-1).textContent += character;
    });
    return spans;
  }

  const splitCharacters = (text) => text.normalize().match(/\P{M}\p{M}*/gu) ?? [];
  const stripAccents = (character) => character.normalize("NFD").replace(/\p{M}/gu, "");

  /** Displays in `answerSide` how `inputText` differs from the expected answer. */
  function compareAnswer(answerSide, inputText) {
    const output = answerSide.querySelector("code#typeans");
    if (!output) return;
    const expectedText = (output.dataset.expected ??= output.textContent);
    if (!inputText) return output.replaceChildren(expectedText);
    const actual = splitCharacters(inputText.slice(0, MAX_INPUT_LENGTH));
    const expected = splitCharacters(expectedText);
    const getKeys = (characters) => ("ignoreAccents" in output.dataset ? characters.map(stripAccents) : characters);
    const [actualIndexes, expectedIndexes] = findCommonIndexes(getKeys(actual), getKeys(expected));
    output.replaceChildren(...createDiffSpans(expected, expectedIndexes, "typeMissed"));
    if (actualIndexes.size === actual.length && expectedIndexes.size === expected.length) return;
    const arrow = Object.assign(document.createElement("span"), { id: "typearrow", textContent: "↓" });
    output.prepend(...createDiffSpans(actual, actualIndexes, "typeBad"), document.createElement("br"), arrow, document.createElement("br"));
  }

  return { handleClick, compareAnswer, stopPlayback };
})();
