// Typeset a deck, fit its pictures, and start reveal.js. tools/book/decks.py writes the page.

const TALL = 540; // pixels: a taller playground cannot be enlarged unless its controls move to its side

const LEAST_ZOOM = 0.79; // of a translated slide's text

window.MathJax = {
  options: { enableMenu: false }, // the menu would fetch files
  svg: { mtextInheritFont: true },
  startup: { pageReady: start },
};

async function start() {
  await Promise.all([...document.fonts].map((font) => font.load())); // MathJax measures a formula's words
  await window.MathJax.startup.defaultPageReady();
  const all = (selector) => document.querySelectorAll(selector);
  for (const row of all(".steps[data-mml-node] [data-mml-node=mtr]")) {
    const isNested = row.parentNode.closest("[data-mml-node=mtr]"); // as a matrix's rows are
    if (row.previousElementSibling && !isNested) row.classList.add("fragment");
  }
  // The speaker's window lacks the style that hides this second copy of each formula.
  for (const copy of all(".notes mjx-assistive-mml")) copy.remove();
  for (const formula of all(".sheet span.math")) keepWithPunctuation(formula);

  await window.Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    center: false,
    maxScale: 8,
    minScale: 0.1,
    scrollActivationWidth: null,
    controls: false,
    transition: "none",
    hash: true, // counted from 0: with hashOneBasedIndex, opening the speaker view goes back a slide
    viewDistance: 100,
    mobileViewDistance: 100, // every slide is laid out, and so is ready to be printed
    plugins: [window.RevealNotes],
  });
  if (document.documentElement.lang !== "en") for (const sheet of all(".sheet")) makeRoom(sheet);
  for (const picture of all(".picture")) {
    if (picture.querySelector(".rbf-playground")?.offsetHeight > TALL) picture.classList.add("tall");
    new ResizeObserver(() => fit(picture)).observe(picture);
    new ResizeObserver(() => fit(picture)).observe(picture.parentNode);
    picture.parentNode.tabIndex = -1;
    picture.addEventListener("keydown", leavePicture, { capture: true });
    for (const kind of ["pointerup", "click"]) picture.addEventListener(kind, giveKeysBack);
  }
}

// The slides are laid out for English. A translation is longer, so its text may shrink a little.
function makeRoom(sheet) {
  const [headline, body] = sheet.children;
  const lines = () => Math.round(headline.offsetHeight / parseFloat(getComputedStyle(headline).lineHeight));
  if (headline.matches("h2") && lines() > 1) headline.style.fontSize = "38px";
  const overflows = () =>
    [...body.children].some((column) => column.scrollHeight > column.clientHeight + 1 || column.scrollWidth > column.clientWidth + 1);
  for (let zoom = 0.96; zoom >= LEAST_ZOOM && overflows(); zoom -= 0.04) body.style.zoom = zoom;
}

// Scale a picture, with its controls, to the room that the slide's text leaves.
function fit(picture) {
  const room = picture.parentNode;
  const scale = Math.min(room.clientWidth / picture.offsetWidth, room.clientHeight / picture.offsetHeight);
  picture.style.setProperty("--scale", scale);
}

// The focus goes to just before the picture. So the keys turn the slides, and Tab leads into the picture.
const stepOut = (picture) => picture.parentNode.focus({ preventScroll: true });

// After a click on Play, Space must turn the slide, and not press Play again.
function giveKeysBack({ type, detail, currentTarget: picture }) {
  const isByKey = type === "click" && !detail;
  if (!isByKey) setTimeout(() => stepOut(picture));
}

// No control keeps these keys, since a clicker sends Page Up and Page Down.
function leavePicture(event) {
  const turn = { PageDown: window.Reveal.next, PageUp: window.Reveal.prev, Escape: () => {} }[event.key];
  if (!turn) return;
  event.preventDefault();
  event.stopPropagation();
  stepOut(event.currentTarget);
  turn();
}

// A browser would let a period that follows a formula start a line.
function keepWithPunctuation(formula) {
  const after = formula.nextSibling;
  if (!/^[.,;:?)]/.test(after?.nodeValue ?? "")) return;
  after.splitText(1);
  formula.append(after);
}
