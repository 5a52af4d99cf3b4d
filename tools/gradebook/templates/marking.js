// Every edit is posted to the record, and the page calls it saved only once the record has answered.
// An entry names those that its writer saw, so that it cannot replace another marker's unseen.
const { label } = document.querySelector("main").dataset;
const boxes = [...document.querySelectorAll(".fields")];
const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const edited = new Set();
const usual = []; // the marks with a comment that are in use. One keeps its place, and so its letter
let [isSending, hasFailed, timer] = [false, false, 0];

const fieldsOf = (box) => box.querySelectorAll("input, textarea");
const typedIn = (box) => [...fieldsOf(box)].map((field) => field.value.trim());
const usersOf = (pair) => boxes.filter((box) => typedIn(box).every((text, place) => text === pair[place]));

function showState() {
  const state = document.getElementById("state");
  const count = (selector) => document.querySelectorAll(selector).length;
  const saving = edited.size || isSending ? "Saving …" : "All saved.";
  state.className = hasFailed ? "unsaved" : "";
  state.textContent = hasFailed
    ? `NOT SAVED: the last ${edited.size} you changed. Start \`mark\` again, and type them there.`
    : `${count("main > .full")} of ${count("main > :not(.spare)")} marked. ${saving}`;
  for (const field of document.querySelectorAll("input, textarea")) field.readOnly = hasFailed;
}

async function send() {
  if (isSending || !edited.size) return;
  const sent = [...edited];
  const entries = sent.map((box) => {
    const [[mark, comment], { key, version, seen }, id] = [typedIn(box), box.dataset, crypto.randomUUID()];
    box.dataset.seen += ` ${id}`; // it may arrive although its answer does not
    return { key, label, version, mark, comment, id, replaces: seen };
  });
  edited.clear();
  isSending = true;
  try {
    const response = await fetch("entries", { method: "POST", body: JSON.stringify(entries) });
    (await response.json()).forEach((problem, place) => {
      sent[place].querySelector("output").textContent = problem;
      sent[place].parentElement.className = problem ? "lost" : "full";
    });
    hasFailed = false;
  } catch {
    for (const box of sent) edited.add(box);
    hasFailed = true;
  }
  isSending = false;
  saveIn(hasFailed ? 2000 : 0);
}

function saveIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(send, milliseconds);
  showState();
}

function give(targets, pair) {
  for (const box of hasFailed ? [] : targets) {
    for (const [place, field] of fieldsOf(box).entries()) field.value = pair[place];
    edited.add(box);
  }
  saveIn(0);
}

function showUsual() {
  for (const [place, pair] of usual.entries()) if (pair && !usersOf(pair).length) usual[place] = null;
  for (const pair of boxes.map(typedIn).filter(([mark, comment]) => mark && comment)) {
    const isListed = usual.some((other) => other?.every((text, place) => text === pair[place]));
    if (!isListed) usual[usual.includes(null) ? usual.indexOf(null) : usual.length] = pair;
  }
  const lines = usual.flatMap((pair, place) => (pair ? usualLine(pair, LETTERS[place] ?? "") : []));
  document.getElementById("comments").replaceChildren(...lines);
}

function usualLine(pair, letter) {
  const line = document.createElement("div");
  const users = usersOf(pair);
  line.innerHTML = `<kbd>${letter}</kbd><input aria-label="Mark ${letter}">
    <textarea rows="1" aria-label="Comment ${letter}"></textarea><small>× ${users.length}</small>`;
  for (const [place, field] of fieldsOf(line).entries()) field.value = pair[place];
  line.addEventListener("input", () => {
    pair.splice(0, 2, ...typedIn(line));
    give(users, pair);
    saveIn(500);
  });
  return line;
}

function goTo(box) {
  box.firstElementChild.focus({ preventScroll: true });
  box.firstElementChild.select();
  box.parentElement.scrollIntoView();
}

boxes.forEach((box, place) => {
  box.addEventListener("input", () => {
    edited.add(box);
    saveIn(500);
  });
  box.addEventListener("change", showUsual);
  box.addEventListener("keydown", (event) => {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    const inMark = event.target === box.firstElementChild;
    // On a Greek keyboard the key for a says α.
    const letter = /^[a-z]$/i.test(event.key) ? event.key : /^\p{L}$/u.test(event.key) && event.code.slice(3);
    const pair = inMark && letter && usual[LETTERS.indexOf(letter.toLowerCase())];
    const arrow = inMark && { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!(pair || arrow || (event.key === "Enter" && !event.shiftKey))) return;
    event.preventDefault();
    give(pair ? [box] : [], pair);
    showUsual();
    goTo(boxes[place + (arrow || 1)] ?? box);
  });
});

addEventListener("click", ({ target }) => target.matches(".picture") && target.classList.toggle("whole"));
addEventListener("beforeunload", (event) => (edited.size || isSending) && event.preventDefault());

showUsual();
showState();
const first = boxes.find((box) => !box.parentElement.matches(".full, .spare"));
history.scrollRestoration = first ? "manual" : "auto";
if (first) goTo(first);
if (first && first === boxes[0]) scrollTo(0, 0);
