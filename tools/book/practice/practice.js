// A round of practice questions, and on the Practice page the choice of lessons and the progress.
{
  const { phrase, later } = rbfPractice.language;
  const WORDS = {
    start: later("Start a round"),
    length: later("Questions: <count>. Allow about <minutes> minutes."),
    lessons: later("Lessons"),
    tickAll: later("Tick all"),
    tickNone: later("Tick none"),
    noLesson: later("Tick at least one lesson."),
    question: later("Question <number> of <count> · <title>"),
    changeSign: later("Change the sign"),
    check: later("Check"),
    unanswered: later("Not answered yet."),
    solution: later("Worked solution"),
    answer: later("Answer to (<label>): <answer>"),
    next: later("Next question"),
    skip: later("Skip this question"),
    finish: later("See your score"),
    leave: later("Leave this round"),
    score: later("You scored <won> of <points>"),
    topicScore: later("<title> (<won> of <points>)"),
    readyForLesson: later("You are ready to go on, and for this lesson's homework if it has any."),
    notReady: later("Not yet. Read again what you missed, and try another round. It starts with those topics."),
    someMissed: later("The topics that you missed come first in your next round."),
    noneMissed: later("Every answer was right at the first try."),
    reread: later("Read lesson <title>"),
    again: later("Another round"),
    chooseAgain: later("Choose lessons"),
    progress: later("Your progress"),
    lessonProgress: later("<title> (<right> of <count> right, <missed> missed)"),
    right: later("✓ Right"),
    missed: later("✗ Missed"),
    new: later("Not tried"),
    drillMissed: later("Practice the missed topics"),
    clear: later("Clear my progress"),
    reallyClear: later("Forget all your answers and rounds in this browser?"),
    unsaved: later("This browser stores nothing for this page, so your progress will be lost when you leave."),
    notLoaded: later("The questions could not be loaded. Check your connection."),
    retry: later("Try again"),
  };
  const ROUND_LENGTH = { lesson: 4, page: 6 };
  const READY = 0.75; // the share of a round's points that shows a lesson to be understood

  const { lessons, topics, questions, verdicts, progress } = rbfPractice;
  const folder = new URL(".", document.currentScript.src);
  const root = document.getElementById("rbf-practice");
  const lesson = root.dataset.lesson;
  const page = lesson || "all";
  const topicsOf = (number) => topics.filter((topic) => topic.lesson === Number(number));
  const numbers = Object.keys(lessons).filter((number) => topicsOf(number).length);

  const say = (key, values) => phrase(WORDS[key], values);
  const letter = (k, first = "a") => String.fromCharCode(first.charCodeAt(0) + k);
  const sum = (values) => values.reduce((total, value) => total + value, 0);

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.filter(Boolean));
    return element;
  }
  const button = (words, onclick, className = "") =>
    make("button", { type: "button", onclick, className }, words);
  const row = (...children) => make("div", { className: "buttons" }, ...children);
  const heading = (words) => make(lesson ? "h3" : "h2", { tabIndex: -1 }, words);

  const stage = make("div", { className: "stage" });
  const record = make("div", { className: "record" });
  const pageLoaded = new Promise((resolve) => addEventListener("load", resolve));

  async function typeset(element) {
    await pageLoaded;
    await window.MathJax?.startup?.promise;
    await window.MathJax?.typesetPromise?.([element]);
  }

  // The focus follows what the student did, but a page that has just been opened keeps its place.
  function show(isAsked, ...children) {
    const warning = !progress.isSaved() && make("p", { className: "note" }, WORDS.unsaved);
    stage.replaceChildren(...[...children, warning].filter(Boolean));
    if (isAsked) {
      stage.firstChild.focus({ preventScroll: true });
      stage.scrollIntoView({ block: "start", behavior: "instant" });
    }
    showRecord();
    typeset(stage);
  }

  function save(round) {
    progress.change(({ rounds }) => Object.assign(rounds, { [page]: round }));
  }

  function load({ name, version }) {
    if (questions[name]) return null;
    return new Promise((onload, onerror) => {
      document.head.append(
        make("script", { src: new URL(`${name}.js?${version}`, folder), onload, onerror }),
      );
    });
  }

  // All of a round's topics load at its start, so that it can be finished with no connection.
  async function play(round, isAsked = true) {
    save(round);
    try {
      await Promise.all(round.items.map(load));
    } catch {
      const retry = button(WORDS.retry, () => play(round), "main");
      return show(isAsked, heading(WORDS.notLoaded), row(retry, button(WORDS.leave, leave)));
    }
    (round.at < round.items.length ? showQuestion : showScore)(round, isAsked);
  }

  function leave() {
    save(null);
    showStart(true);
  }

  const ticked = () => (lesson ? [lesson] : numbers.filter((n) => !progress.read().unticked?.includes(n)));
  const drawRound = (among = ticked().flatMap(topicsOf)) =>
    progress.newRound(among, lesson ? ROUND_LENGTH.lesson : ROUND_LENGTH.page);

  function showStart(isAsked) {
    const length = make("p", { role: "status" });
    const start = button(WORDS.start, () => play(round), "main");
    let round;
    const update = () => {
      round = drawRound();
      const minutes = sum(round.items.map(({ name }) => progress.topicNamed(name).minutes));
      start.disabled = !round.items.length;
      length.textContent = start.disabled
        ? WORDS.noLesson
        : say("length", { count: round.items.length, minutes });
    };
    update();
    show(isAsked, lesson ? make("div", { tabIndex: -1 }) : lessonChoice(update), length, row(start));
  }

  function lessonChoice(update) {
    const boxes = numbers.map((value) =>
      make("input", { type: "checkbox", value, checked: ticked().includes(value) }),
    );
    const onchange = () => {
      const unticked = boxes.filter((box) => !box.checked).map((box) => box.value);
      progress.change((stored) => Object.assign(stored, { unticked }));
      update();
    };
    const tick = (checked) => () => {
      for (const box of boxes) box.checked = checked;
      onchange();
    };
    return make(
      "fieldset",
      { className: "lessons", tabIndex: -1, onchange },
      make("legend", {}, WORDS.lessons),
      row(button(WORDS.tickAll, tick(true)), button(WORDS.tickNone, tick(false))),
      ...boxes.map((box) => make("label", { className: "option" }, box, lessons[box.value].title)),
    );
  }

  function numberField(part, k, typed) {
    const id = `practice-${letter(k)}`;
    const input = make("input", {
      id,
      name: k,
      value: typed ?? "",
      inputMode: "decimal",
      autocomplete: "off",
    });
    // A phone's keypad for decimals may have no minus.
    const flip = () => {
      input.value = /^\s*[-−–]/.test(input.value) ? input.value.trim().slice(1) : `-${input.value.trim()}`;
      input.dispatchEvent(new Event("input", { bubbles: true }));
      input.focus();
    };
    return make(
      "div",
      {},
      make("label", { htmlFor: id, innerHTML: `<b>(${letter(k)})</b> ${part.asks}` }),
      row(input, Object.assign(button("±", flip, "sign"), { ariaLabel: WORDS.changeSign })),
    );
  }

  function choiceField(part, k, typed) {
    const options = part.options.map(([text], value) =>
      make(
        "label",
        { className: "option" },
        make("input", { type: "radio", name: k, value, checked: typed === String(value) }),
        make("span", { innerHTML: `<b>${letter(value, "A")}.</b> ${text}` }),
      ),
    );
    return make(
      "fieldset",
      {},
      make("legend", { innerHTML: `<b>(${letter(k)})</b> ${part.asks}` }),
      ...options,
    );
  }

  function workedSolution({ parts, steps }, open, ontoggle) {
    const answers = parts.map(({ answer }, k) =>
      say("answer", { label: letter(k), answer: answer.replace("-", "−") }),
    );
    return make(
      "details",
      { open, ontoggle },
      make("summary", {}, WORDS.solution),
      make("ol", {}, ...steps.map((innerHTML) => make("li", { innerHTML }))),
      ...answers.map((answer) => make("p", {}, make("b", {}, answer))),
    );
  }

  function showQuestion(round, isAsked) {
    const item = round.items[round.at];
    const question = questions[item.name][item.index];
    const { parts } = question;
    const fields = parts.map((part, k) => (part.options ? choiceField : numberField)(part, k, item.typed[k]));
    const told = parts.map((_, k) => make("p", { id: `practice-verdict-${k}` }));
    const spoken = make("div", { role: "status", className: "spoken" });

    function showVerdicts() {
      parts.forEach((part, k) => {
        const verdict = item.checked[k] ? progress.judge(part, item.checked[k]) : "";
        told[k].innerHTML = verdict || (item.checked[k] === "" ? WORDS.unanswered : "");
        const isJudged = verdict && verdict !== verdicts.noNumber;
        told[k].className = `verdict ${verdict === verdicts.right ? "right" : isJudged ? "missed" : ""}`;
        for (const input of fields[k].querySelectorAll("input"))
          input.setAttribute("aria-describedby", told[k].id);
      });
      const isScored = parts.every((_, k) => Number.isInteger(item.points[k]));
      const isLast = round.at + 1 === round.items.length;
      next.textContent =
        isScored || item.typed.some(Boolean) ? WORDS[isLast ? "finish" : "next"] : WORDS.skip;
    }

    function check(givesUp) {
      item.checked = parts.map((_, k) => item.typed[k]?.trim() ?? "");
      progress.score(item, parts, givesUp);
      save(round);
      showVerdicts();
      showRecord();
      typeset(form);
    }

    const next = button("", () => {
      check(true);
      play({ ...round, at: round.at + 1 });
    });
    const solution = workedSolution(question, Boolean(item.isOpen), () => {
      item.isOpen = solution.open;
      if (solution.open) check(true);
      else save(round);
    });
    const oninput = ({ target: { name, value } }) => {
      item.typed[name] = value;
      item.checked[name] = null; // a verdict must not stand beside an answer that it was not given for
      save(round);
      showVerdicts();
    };
    const onsubmit = (event) => {
      event.preventDefault();
      check(false);
      spoken.replaceChildren(
        ...told.map((verdict, k) => make("p", {}, `(${letter(k)}) ${verdict.textContent}`)),
      );
    };
    const form = make(
      "form",
      { oninput, onsubmit },
      make("div", { className: "given", innerHTML: question.text }),
      question.note && make("p", { className: "note", innerHTML: question.note }),
      ...fields.flatMap((field, k) => [field, told[k]]),
      row(make("button", { className: "main" }, WORDS.check), next),
      spoken,
    );
    showVerdicts();
    const { title } = progress.topicNamed(item.name);
    const place = say("question", { number: round.at + 1, count: round.items.length, title });
    show(isAsked, heading(place), form, solution, row(button(WORDS.leave, leave, "quiet")));
  }

  function showScore({ items }, isAsked) {
    const results = items.map(({ name, points }) => ({
      ...progress.topicNamed(name),
      won: sum(points),
      points: points.length,
    }));
    const [won, points] = ["won", "points"].map((key) => sum(results.map((result) => result[key])));
    const lines = results.map((result) => {
      const state = result.won === result.points ? "right" : "missed";
      const { title, page: href } = lessons[result.lesson];
      const link = !lesson && state === "missed" && make("a", { href }, say("reread", { title }));
      return make("li", {}, mark(state), make("span", {}, say("topicScore", result), link));
    });
    const advice = won === points ? "noneMissed" : "someMissed";
    const readiness = won >= READY * points ? "readyForLesson" : "notReady";
    const again = button(WORDS.again, () => (ticked().length ? play(drawRound()) : leave()), "main");
    show(
      isAsked,
      heading(say("score", { won, points })),
      make("p", {}, WORDS[lesson ? readiness : advice]),
      make("ul", {}, ...lines),
      row(again, !lesson && button(WORDS.chooseAgain, leave)),
    );
  }

  const mark = (state) => make("span", { className: `state ${state}` }, WORDS[state]);

  function showRecord() {
    if (lesson) return;
    const stored = progress.read();
    const having = (state, among) => among.filter((topic) => progress.stateOf(topic, stored) === state);
    const wasOpen = [...record.querySelectorAll("details")].map((details) => details.open);
    const folds = numbers.map((number, k) => {
      const own = topicsOf(number);
      const counts = {
        right: having("right", own).length,
        missed: having("missed", own).length,
        count: own.length,
      };
      const lines = own.map((topic) => {
        const drill = button(topic.title, () => play(drawRound([topic])), "quiet");
        return make("li", {}, mark(progress.stateOf(topic, stored)), drill);
      });
      const summary = make("summary", {}, say("lessonProgress", { ...lessons[number], ...counts }));
      return make("details", { open: wasOpen[k] }, summary, make("ul", {}, ...lines));
    });
    const missed = having("missed", topics);
    const clear = () => {
      if (!confirm(WORDS.reallyClear)) return;
      progress.clear();
      showStart(true);
    };
    const drill = missed.length > 0 && button(WORDS.drillMissed, () => play(drawRound(missed)));
    record.replaceChildren(heading(WORDS.progress), ...folds, row(drill, button(WORDS.clear, clear)));
  }

  function resume() {
    const round = progress.savedRound(page);
    if (round) play(round, false);
    else showStart(false);
  }

  root.replaceChildren(stage, record);
  resume();
  // The Back button can bring the page back as it was left, although a round was played since.
  addEventListener("pageshow", ({ persisted }) => persisted && resume());
}
