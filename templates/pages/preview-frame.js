// The frame in which a card runs. It is sandboxed, so a card's scripts and CSS cannot reach this page.
const cardFrame = (() => {
  let frame, port, keyListener;
  let lastMessage = null;
  let isDirty = false; // a card has run a script in the frame, or loaded a file that may since have changed

  function recreateFrame() {
    port?.close();
    frame?.remove();
    const channel = new MessageChannel();
    const newFrame = createElement("iframe", { title: "Card", src: `/${accessKey}/`, allow: "autoplay" });
    newFrame.onload = () => {
      newFrame.contentWindow.postMessage("", "*", [channel.port2]);
      newFrame.onload = () => (isDirty = true); // a card has navigated the frame
    };
    document.getElementById("frame-container").append(newFrame);
    frame = newFrame;
    port = channel.port1;
    port.onmessage = ({ data }) => keyListener(data);
    isDirty = false;
  }

  recreateFrame();
  return {
    /** `card` is null if there is none. `view` has `isFlipped`, `isNight` and `isPhone`. */
    showCard(card, view) {
      frame.hidden = !card;
      if (!card) return;
      const { id, revision, number, css, question, answer } = card;
      const message = { id, revision, number, css, question, answer, ...view };
      if (JSON.stringify(message) === JSON.stringify(lastMessage)) return;
      // As in Anki, the state of a question's script is available to the answer's. It does not reach another card.
      if (isDirty && ["id", "revision", "question", "answer"].some((name) => message[name] !== lastMessage[name])) recreateFrame();
      isDirty ||= /<(script|link)|\son[a-z]{1,30}=/i.test(question + answer);
      port.postMessage((lastMessage = message));
    },
    /** Calls `listener` with each key that is pressed in the frame. A click there counts as "f". */
    onKey: (listener) => (keyListener = listener),
  };
})();
