// Search shows an excerpt by fetching each page that it finds, and browsers forbid that from file://.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;

const later = (sentence) => sentence; // tools/book/site.py puts a translation in its place

const SYMBOLS = {
  alpha: "α", beta: "β", gamma: "γ", delta: "δ", varepsilon: "ε", epsilon: "ε", eta: "η", kappa: "κ",
  lambda: "λ", mu: "μ", pi: "π", rho: "ρ", sigma: "σ", tau: "τ", phi: "φ", varphi: "φ", Delta: "Δ",
  times: "×", cdot: "·", approx: "≈", le: "≤", ge: "≥", ne: "≠", to: "→", infty: "∞", partial: "∂",
};

// An excerpt is plain text. It keeps a formula that plain text can say, and has "…" for any other.
function plainFormula(tex) {
  const plain = tex
    .trim()
    .slice(2, -2)
    .replace(/\\(?:mathbf|mathrm|boldsymbol|text)\s*(?:\{([^{}]*)\}|(\w))/g, "$1$2")
    .replace(/\\([a-zA-Z]+)/g, (command, name) => SYMBOLS[name] ?? command)
    .replace(/\^2(?!\d)/g, "²")
    .replace(/_(\d)/g, (_, digit) => "₀₁₂₃₄₅₆₇₈₉"[digit])
    .replace(/_([ijkn])/g, (_, letter) => "ᵢⱼₖₙ"["ijkn".indexOf(letter)]);
  return /[\\{}^_&]/.test(plain) ? "…" : plain;
}

function keepTexOutOfExcerpts() {
  const htmlToText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const math of page.querySelectorAll(".math")) math.replaceWith(plainFormula(math.textContent));
    for (const extra of page.querySelectorAll(".onlyprint, .bd-header-article, .hide > summary")) extra.remove();
    return htmlToText(page.documentElement.outerHTML, anchor);
  };
}

// A picture that the page has shrunk opens at its full size, over the page.
function letPicturesEnlarge() {
  const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged", ariaLabel: later("Figure") });
  dialog.innerHTML = "<button></button><img>";
  dialog.firstChild.textContent = later("Close");
  dialog.onclick = () => dialog.close();
  const shrunk = new ResizeObserver((changes) => {
    for (const { target } of changes) target.parentElement.disabled = target.width >= target.naturalWidth;
  });
  for (const picture of document.querySelectorAll(".bd-article img:not(a img)")) {
    const button = Object.assign(document.createElement("button"), { className: "enlarge", title: later("Enlarge") });
    button.dataset.hint = later("Tap to enlarge");
    picture.replaceWith(button);
    button.append(picture);
    shrunk.observe(picture);
    button.onclick = () => {
      Object.assign(dialog.lastChild, { src: picture.src, alt: picture.alt });
      document.body.append(dialog);
      dialog.showModal();
      dialog.scrollTo(0, 0);
    };
  }
}

const PAPER_PIXELS = 676; // across A4, less its margins

// Paper is white, and nothing on it folds out. Afterwards the page is as the reader had it.
addEventListener("beforeprint", () => {
  const { dataset } = document.documentElement;
  const { theme } = dataset;
  const folded = document.querySelectorAll(".bd-article details:not([open], .tag_check > *)");
  dataset.theme = "light";
  for (const part of folded) part.open = true;
  // A playground gets no time to draw itself for the paper, so it keeps its layout and shrinks as a whole.
  const playgrounds = document.querySelectorAll(".rbf-playground-holder");
  for (const { style, offsetWidth } of playgrounds) {
    style.cssText = `width: ${offsetWidth}px; zoom: ${Math.min(1, PAPER_PIXELS / offsetWidth)}`;
  }
  const restore = () => {
    for (const { style } of playgrounds) style.cssText = "";
    dataset.theme = theme;
    for (const part of folded) part.open = false;
  };
  addEventListener("afterprint", restore, { once: true });
});

addEventListener("DOMContentLoaded", () => {
  if (typeof Search !== "undefined") keepTexOutOfExcerpts();
});
addEventListener("load", letPicturesEnlarge);
