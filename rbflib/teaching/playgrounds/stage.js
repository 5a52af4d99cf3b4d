// All that surrounds a playground's plots: its controls, its legend, its line of results, and its state.
// A playground is a function (stage, state) that sets these up and returns the function that draws a frame.
import { phrase } from "./language.js";
import { element, fixed, isBare, Plot, swatch } from "./plot.js";
import { letScrollPast } from "./touch.js";

const SLIDER_STEPS = 100;
const NARROW = 600; // pixels: a playground that is narrower is on a phone
const SPARE = 20; // pixels of its screen that are left for one more line of results
const LEAST_SHRINK = 0.4; // of a plot's height

/** A listener that keeps these keys for its control. All others reach JupyterLab or the slides. */
const keeping = (keys) => (event) => {
  if (isBare(event) && keys.test(event.key)) event.stopPropagation();
};

class Stage {
  constructor(root, state, tell) {
    Object.assign(this, {
      root,
      state,
      tell,
      plots: [],
      updates: [],
      dragging: null,
      playing: null,
      shrink: 1,
    });
    const row = (name) => element(root, "div", { className: `rbf-row rbf-${name}` });
    [this.controls, this.panels, this.key] = ["controls", "panels", "legend"].map(row);
    this.status = element(root, "div", { className: "rbf-status" });
    this.status.setAttribute("role", "status");
    this.settings = element(this.controls, "span", { className: "rbf-settings" }); // shown where nothing moves
  }

  draw() {
    for (const plot of this.plots) plot.begin();
    this.frame();
    for (const plot of this.plots) plot.end();
    for (const update of this.updates) update();
  }

  /** Draw for a new width. On a phone, lower the plots until the whole playground fits the screen. */
  fit() {
    this.shrink = 1;
    this.draw();
    if (this.root.clientWidth > NARROW || window !== window.top) return; // a frame grows with what it holds
    while (
      this.root.offsetHeight > document.documentElement.clientHeight - SPARE &&
      this.shrink > LEAST_SHRINK
    ) {
      this.shrink -= 0.04;
      for (const plot of this.plots) plot.resize();
    }
    if (this.shrink < 1) this.draw();
  }

  /** List a control's value among the settings, whenever `value()` gives one. */
  setting(label, value) {
    const entry = element(this.settings, "span");
    this.updates.push(() => {
      entry.hidden = value() === null;
      entry.textContent = `${label}: ${value()}`;
    });
  }

  /** Make a change, draw it, and tell Python. A drag tells Python only when it ends. */
  act(change) {
    change?.();
    this.draw();
    this.tell(structuredClone(this.state));
  }

  load(state) {
    this.stop();
    for (const key of Object.keys(this.state)) delete this.state[key];
    Object.assign(this.state, structuredClone(state));
  }

  plot(options) {
    this.plots.push(new Plot(this, this.panels, options));
    return this.plots.at(-1);
  }

  /** `entries` maps each name to the style of its line or marker. */
  legend(entries) {
    for (const [name, style] of Object.entries(entries)) {
      element(this.key, "span", { innerHTML: swatch(style) }).append(name);
    }
  }

  /** Write the results, a sentence on each line. A screen reader also speaks them. */
  say(...sentences) {
    const words = sentences.join("\n").replaceAll(" = ", "\u00a0=\u00a0"); // no line ends at an equals sign
    if (this.status.textContent !== words) this.status.textContent = words;
  }

  /** `label` is a text, or a function that gives one for each frame. */
  button(label, action, { enabled = () => true, pressed, parent = this.controls } = {}) {
    const button = element(parent, "button", {
      type: "button",
      onclick: () => enabled() && this.act(action),
      onkeydown: keeping(/^(Enter| )$/),
    });
    this.updates.push(() => {
      const text = typeof label === "function" ? label() : label;
      if (button.textContent !== text) button.textContent = text;
      button.setAttribute("aria-disabled", !enabled()); // `disabled` would drop the keyboard's focus
      if (pressed) button.setAttribute("aria-pressed", pressed());
    });
  }

  /** A button that turns `state[key]` on and off. */
  toggle(label, key) {
    const pressed = () => this.state[key];
    this.button(label, () => Object.assign(this.state, { [key]: !pressed() }), { pressed });
    this.setting(label, () => (pressed() ? phrase("on") : phrase("off")));
  }

  /** A row of buttons that sets `state[key]` to one of `options`, and then calls `after`.
   * One that is only `forClicks` to come is no setting of the picture. */
  choice(label, key, options, { names = options.map(String), after, forClicks } = {}) {
    const parent = element(this.controls, "span", { className: "rbf-choice", textContent: label });
    for (const [n, option] of options.entries()) {
      const choose = () => {
        this.state[key] = option;
        after?.();
      };
      this.button(names[n], choose, { parent, pressed: () => this.state[key] === option });
    }
    if (!forClicks) this.setting(label, () => names[options.indexOf(this.state[key])] ?? null);
  }

  /** A slider for `state[key]`, or else for `get()` and `set(value)`. With `log`, its steps are ratios. */
  slider(label, { key, min, max, step, log = false, format = (value) => fixed(value, 2), ...access }) {
    const { get = () => this.state[key], set = (value) => Object.assign(this.state, { [key]: value }) } =
      access;
    const holder = element(this.controls, "label", { textContent: label });
    const range = log
      ? { min: 0, max: SLIDER_STEPS }
      : { min, max, step: step ?? (max - min) / SLIDER_STEPS };
    const input = element(holder, "input", {
      type: "range",
      ...range,
      onkeydown: keeping(/^(Arrow|Home|End|Page)/),
    });
    const shown = element(holder, "span", { className: "rbf-value" });
    input.setAttribute("aria-label", label);
    input.oninput = () => {
      set(log ? min * (max / min) ** (input.valueAsNumber / SLIDER_STEPS) : input.valueAsNumber);
      this.draw();
    };
    input.onchange = () => this.act();
    this.setting(label, () => format(get()));
    this.updates.push(() => {
      input.value = log ? (SLIDER_STEPS * Math.log(get() / min)) / Math.log(max / min) : get();
      shown.textContent = format(get());
      input.setAttribute("aria-valuetext", shown.textContent);
    });
  }

  /** A slider that sets `state[key]` to one of `values`, which rise. The start may lie between two. */
  steps(label, key, values, format = String) {
    this.slider(label, {
      min: 0,
      max: values.length - 1,
      step: 1,
      get: () => values.findLastIndex((value) => value <= this.state[key]),
      set: (place) => Object.assign(this.state, { [key]: values[place] }),
      format: () => format(this.state[key]),
    });
  }

  /** Call `step` and draw, every `interval` milliseconds, until it returns false or `stop` is called. */
  play(step, interval = 30) {
    this.stop();
    this.playing = setInterval(() => {
      // A slide that was left is hidden, and a cell that was run again is gone.
      const shown = this.root.offsetParent && getComputedStyle(this.root).visibility === "visible";
      if (shown && step() !== false) this.draw();
      else this.act(() => this.stop());
    }, interval);
  }

  stop() {
    clearInterval(this.playing);
    this.playing = null;
  }

  /** A button that plays and pauses. */
  player(step, { interval, label = phrase("Play"), enabled } = {}) {
    const toggle = () => (this.playing ? this.stop() : this.play(step, interval));
    this.button(() => (this.playing ? phrase("Pause") : label), toggle, { enabled });
  }
}

/** Show a playground in `holder`. `tell(state)` hears of each finished change. */
export function mount(holder, playground, { css, alt, start, state = start, tell }) {
  const root = element(holder, "div", { className: "rbf-playground" });
  element(root, "style", { textContent: css });
  root.setAttribute("role", "group");
  root.setAttribute("aria-label", alt);
  root.setAttribute("data-prevent-swipe", ""); // which would turn the slide
  letScrollPast(root);

  const stage = new Stage(root, structuredClone(state), tell);
  stage.frame = playground(stage, stage.state);
  stage.button(phrase("Reset"), () => stage.load(start));
  stage.fit();
  let width = root.clientWidth;
  const observer = new ResizeObserver(() => {
    if (root.clientWidth !== width) requestAnimationFrame(() => stage.fit());
    width = root.clientWidth;
  });
  observer.observe(root);
  stage.close = () => {
    stage.stop();
    observer.disconnect();
  };
  return stage;
}
