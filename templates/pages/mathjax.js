// Anki's settings, so that a formula that fails there fails here too.
window.MathJax = {
  tex: {
    packages: { "[+]": ["mathtools", "noerrors"], "[-]": ["textmacros"] },
    displayMath: [["\\[", "\\]"]],
    processEnvironments: false,
    processEscapes: false,
    processRefs: false,
  },
  options: { enableMenu: false },
  startup: { typeset: false },
};
