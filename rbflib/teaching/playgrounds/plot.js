// One pair of axes. Each frame draws its marks anew, in the data's coordinates. Only the handles last,
// since they hold the pointer and the keyboard's focus.
import { argmax, clamp, linspace } from "./maths.js";

export const CLASS_COLORS = ["blue", "orange"];
export const CLASS_MARKERS = ["dot", "triangle"];
const TINTS = [
  [0, 114, 178],
  [230, 159, 0],
];
const UNDECIDED = [187, 187, 187];
const MAP_CELLS = 72; // along each side
const FAR = 1e5; // pixels. Browsers drop a path that goes much farther
const SLIP = 5; // pixels that a pointer may move in a click
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const DASHES = { solid: "none", dashed: "6 4", dotted: "1.5 4" };
const DISC = '<circle class="rbf-disc" cx="12" cy="12" r="12"/>'; // as a background, it would print white
const MARKERS = {
  dot: "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0z",
  triangle: "M0-1.3L1.2 .9H-1.2z",
  square: "M-.9-.9H.9V.9H-.9z",
  diamond: "M0-1.25L1.25 0L0 1.25L-1.25 0z",
  cross: "M0-.45L.6-1.05L1.05-.6L.45 0L1.05 .6L.6 1.05L0 .45L-.6 1.05L-1.05 .6L-.45 0L-1.05-.6L-.6-1.05z",
  star: "M0-1.4L.36-.5L1.33-.43L.58 .19L.82 1.13L0 .61L-.82 1.13L-.58 .19L-1.33-.43L-.36-.5z",
};

/** A number as text, with a true minus sign and never "-0". */
export const fixed = (value, decimals = 0) =>
  (Number(value.toFixed(decimals)) || 0).toFixed(decimals).replace("-", "−");
export const subscript = (number) => String(number).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[digit]);
const escaped = (text) => String(text).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const paint = (color) => (color === "none" ? color : `var(--rbf-${color})`);
const named = (name) => (name ? `data-name="${escaped(name)}"` : "");

/** Whether a key was pressed alone. With Ctrl, Alt or Shift it is one of the page's own shortcuts. */
export const isBare = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && !(event.key in ARROWS)));

export function element(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function stroke({ color = "blue", width = 2, dash = "solid", opacity = 1, fill = "none", tint = 1, name }) {
  return `${named(name)} style="stroke:${paint(color)};fill:${paint(fill)}" stroke-width="${width}"
    stroke-dasharray="${DASHES[dash]}" opacity="${opacity}" fill-opacity="${tint}"`;
}

function marker([left, top], { marker = "dot", color = "gray", size = 3, edge = "paper", ...rest }) {
  const look = stroke({ color: edge, width: Math.min(size / 6, 1.2) / size, fill: color, ...rest });
  return `<path d="${MARKERS[marker]}" transform="translate(${left} ${top}) scale(${size})" ${look}/>`;
}

/** A small picture of a style, for a legend or a handle, drawn over `under`. */
export function swatch({ name: _name, ...style }, under = "") {
  const mark = style.marker
    ? marker([12, 12], { size: 4.5, ...style })
    : `<path d="M0 12H24" ${stroke(style)}/>`;
  return `<svg width="24" height="24" aria-hidden="true">${under}${mark}</svg>`;
}

/** Round values between two limits, at most about `count` of them. */
function ticks([low, high], count) {
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = [1, 2, 5, 10].map((m) => m * power).find((size) => (high - low) / size <= count);
  const first = Math.ceil(low / step - 1e-9);
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, n) => (first + n) * step).map(
    (value) => [value, fixed(value, decimals)],
  );
}

/** Marching squares: in each cell of a grid, join the places on its sides where the values cross 0. */
function zeroLine(xs, ys, values) {
  const pieces = [];
  for (let row = 0; row + 1 < ys.length; row++) {
    for (let col = 0; col + 1 < xs.length; col++) {
      const [top, bottom] = [values[row], values[row + 1]];
      const above = (top[col] > 0) + (top[col + 1] > 0) + (bottom[col] > 0) + (bottom[col + 1] > 0);
      if (above % 4 === 0) continue; // as most cells are, wholly on one side
      const [rows, cols] = [
        [row, row, row + 1, row + 1, row],
        [col, col + 1, col + 1, col, col],
      ]; // once around the cell
      const crossings = [];
      for (let side = 0; side < 4; side++) {
        const [a, b] = [values[rows[side]][cols[side]], values[rows[side + 1]][cols[side + 1]]];
        if (a > 0 === b > 0) continue;
        const between = (from, to) => from + (a / (a - b)) * (to - from);
        crossings.push([
          between(xs[cols[side]], xs[cols[side + 1]]),
          between(ys[rows[side]], ys[rows[side + 1]]),
        ]);
      }
      while (crossings.length) pieces.push(crossings.splice(0, 2));
    }
  }
  return pieces;
}

/** Short pieces, as pairs of pixels, joined end to end in one path. A dash can then run along them. */
function joined(pieces) {
  const neighbors = new Map();
  for (const [a, b] of pieces.flatMap((ends) => [ends, ends.toReversed()]).map((ends) => ends.map(String)))
    neighbors.set(a, (neighbors.get(a) ?? new Set()).add(b));
  let path = "";
  // An open line starts at one of its ends, which have a single neighbor.
  for (let [at, next] of [...neighbors].sort(([, a], [, b]) => a.size - b.size)) {
    if (next.size) path += `M${at}`;
    while (next.size) {
      const [to] = next;
      next.delete(to);
      neighbors.get(to).delete(at);
      [at, next, path] = [to, neighbors.get(to), `${path}L${to}`];
    }
  }
  return path;
}

export class Plot {
  /** Options: limits `x` and `y`, `xlabel`, `ylabel`, `title`, `xticks` and `yticks` as [value, text] pairs,
   * `height` in pixels, `equal` for one scale on both axes, `bare` for no axes, `grow` for its share of a row,
   * `stacked` for its height where a narrow screen gives it a row of its own, and `sharesX` to leave the x labels
   * there to a plot below.
   * A frame may change any of them before it draws. */
  constructor(stage, parent, options) {
    Object.assign(this, { stage, height: 330, grow: 1, title: "", xlabel: "", ylabel: "" }, options);
    this.cell = element(parent, "div", { className: "rbf-cell" });
    this.cell.style.flexGrow = this.grow;
    this.box = element(this.cell, "div", { className: "rbf-plot" });
    this.canvas = element(this.box, "canvas", { width: MAP_CELLS + 1, height: MAP_CELLS + 1 });
    this.picture = element(this.box, "div");
    this.handles = new Map();
    this.shown = {};
  }

  resize() {
    const alone = this.cell.clientWidth === this.cell.parentElement.clientWidth;
    this.unlabeled = alone && this.sharesX;
    const [left, right, bottom] = this.bare ? [4, 4, 4] : [this.ylabel ? 62 : 42, 12, this.unlabeled ? 5 : 42];
    const top = this.stage.shrink === 1 ? 32 : this.bare ? 8 : 23;
    this.margin = [left, top, right, bottom];
    this.across = Math.max((this.cell.clientWidth || 640) - left - right, 50);
    const height = ((alone && this.stacked) || this.height) - (this.bare ? 36 : 74); // less the usual margins
    this.down = Math.round(Math.min(height, this.across) * this.stage.shrink);
    if (this.equal) {
      const shape = (this.y[1] - this.y[0]) / (this.x[1] - this.x[0]);
      this.across = Math.min(this.across, this.down / shape);
      this.down = this.across * shape;
    }
    this.box.style.cssText = `width:${left + this.across + right}px;height:${top + this.down + bottom}px`;
  }

  begin() {
    this.resize();
    this.marks = [];
    this.unused = new Set(this.handles.keys());
    this.canvas.hidden = true;
  }

  end() {
    const [left, top, right, bottom] = this.margin;
    const [width, height] = [left + this.across + right, top + this.down + bottom];
    this.canvas.style.cssText = `left:${left}px;top:${top}px;width:${this.across}px;height:${this.down}px`;
    const [x, y] = [this.x, this.y].map((limits) => limits.join(" "));
    const frame = `<svg width="${width}" height="${height}" aria-hidden="true">
      <g transform="translate(${left} ${top})">${this.bare ? "" : this.axes()}
      <text x="${this.across / 2}" y="${-top / 2 + 2}" text-anchor="middle" class="rbf-title"></text>
      <svg class="rbf-marks" width="${this.across}" height="${this.down}" data-x="${x}" data-y="${y}"/></g></svg>`;
    if (frame !== this.shown.frame) this.picture.innerHTML = frame;
    this.picture.querySelector(".rbf-title").textContent = this.title;
    // A drag leaves most marks as they were, and making them again would take most of the time.
    const holder = this.picture.querySelector(".rbf-marks");
    if (holder.children.length === this.marks.length) {
      [...holder.children].forEach((node, n) => {
        if (this.marks[n] !== this.shown.marks[n]) node.outerHTML = this.marks[n];
      });
    } else holder.innerHTML = this.marks.join("");
    this.shown = { frame, marks: this.marks };
    for (const name of this.unused) {
      this.handles.get(name).node.remove();
      this.handles.delete(name);
    }
  }

  axes() {
    const { across, down } = this;
    const fits = 6 * this.ylabel.length < down + 30; // a phone may leave a plot lower than its label is long
    const below = (text) => (this.unlabeled ? "" : escaped(text));
    const xs = (this.xticks ?? ticks(this.x, Math.max(5, across / 75))).map(([value, text]) => {
      const [left] = this.toPixels([value, 0]);
      return `<path d="M${left} ${down}v4"/><text x="${left}" y="${down + 18}">${below(text)}</text>`;
    });
    const ys = (this.yticks ?? ticks(this.y, Math.max(clamp(down / 22, 3, 5), down / (this.equal ? 75 : 40)))).map(
      ([value, text]) => {
        const [, top] = this.toPixels([0, value]);
        return `<path d="M0 ${top}h-4"/><text x="-7" y="${top + 4}" text-anchor="end">${escaped(text)}</text>`;
      },
    );
    return `<g class="rbf-axes" text-anchor="middle"><path d="M0 0V${down}H${across}"/>${xs.join("")}${ys.join("")}
      <text x="${across / 2}" y="${down + 36}">${below(this.xlabel)}</text>
      <text transform="translate(-48 ${down / 2}) rotate(-90)">${fits ? escaped(this.ylabel) : ""}</text></g>`;
  }

  toPixels([x, y]) {
    const left = ((x - this.x[0]) / (this.x[1] - this.x[0])) * this.across;
    const top = ((this.y[1] - y) / (this.y[1] - this.y[0])) * this.down;
    return [left, top].map((value) => Math.round(clamp(value, -FAR, FAR) * 100) / 100);
  }

  /** Where a pointer is, in the data's coordinates. A slide may have scaled the whole plot. */
  pointedAt(event) {
    const box = this.box.getBoundingClientRect();
    const scale = box.width / this.box.offsetWidth;
    const right = ((event.clientX - box.left) / scale - this.margin[0]) / this.across;
    const down = ((event.clientY - box.top) / scale - this.margin[1]) / this.down;
    return [this.x[0] + right * (this.x[1] - this.x[0]), this.y[1] - down * (this.y[1] - this.y[0])];
  }

  inside([x, y]) {
    return [clamp(x, ...this.x), clamp(y, ...this.y)];
  }

  // Marks. A line's style has color, width, dash, opacity, fill and tint (the fill's opacity). A marker's has
  // marker, color, size, edge and opacity. Tests find a mark by its style's `name`.

  line(points, style = {}) {
    const pixels = points
      .filter((point) => point.every(Number.isFinite))
      .map((point) => this.toPixels(point));
    if (pixels.length) this.marks.push(`<path d="M${pixels.join("L")}" ${stroke(style)}/>`);
  }

  /** Draw y = f(x) from side to side. */
  curve(f, style) {
    const points = linspace(...this.x, 241).map((x) => [x, f(x)]);
    this.line(points, style);
  }

  dots(points, style = {}) {
    for (const point of points) this.marks.push(marker(this.toPixels(point), style));
  }

  /** Draw points in the plane, with a color and a marker for each class 0, 1, ... */
  classes(points, labels, style = {}) {
    points.forEach((point, n) => {
      this.dots([point], {
        color: CLASS_COLORS[labels[n]],
        marker: CLASS_MARKERS[labels[n]],
        size: 4,
        ...style,
      });
    });
  }

  circle([x, y], radius, style = {}) {
    const ring = linspace(0, 2 * Math.PI, 65).map((a) => [
      x + radius * Math.cos(a),
      y + radius * Math.sin(a),
    ]);
    this.line(ring, { color: "ink", width: 1, dash: "dashed", ...style });
  }

  arrow(from, to, style = {}) {
    const [[x0, y0], [x1, y1]] = [this.toPixels(from), this.toPixels(to)];
    const head = Math.min(9, Math.hypot(x1 - x0, y1 - y0));
    const turn = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
    const look = { color: "red", ...style };
    this.line([from, to], look);
    if (!(head > 0.5)) return;
    this.marks.push(`<path d="M${-head} ${-head / 2}L0 0L${-head} ${head / 2}"
      transform="translate(${x1} ${y1}) rotate(${turn})" ${stroke({ ...look, name: "" })}/>`);
  }

  /** `shift` is in pixels, right and down. `halo` clears the marks behind the letters.
   * `strong` is for a label among many marks. */
  text(point, words, { color = "ink", anchor = "middle", shift = [0, 0], halo = true, strong, name } = {}) {
    const [left, top] = this.toPixels(point);
    const inView = top >= 0 && top <= this.down; // then its label is too
    const middle = inView ? clamp(top + shift[1], 7, this.down - 7) : top + shift[1];
    this.marks.push(`<text x="${left + shift[0]}" y="${middle + 4.5}" text-anchor="${anchor}" ${named(name)}
      class="${halo ? "rbf-halo" : ""} ${strong ? "rbf-strong" : ""}" style="fill:${paint(color)}">${escaped(words)}</text>`);
  }

  /** Tint the plane by `tint(value)`, where value = f(point). Returns a function that takes `level(value)`,
   * and gives the short pieces, as pairs of points, of the line on which that is 0. */
  shade(f, tint) {
    const [xs, ys] = [linspace(...this.x, MAP_CELLS + 1), linspace(this.y[1], this.y[0], MAP_CELLS + 1)];
    const grid = ys.map((y) => xs.map((x) => f([x, y])));
    const image = new ImageData(MAP_CELLS + 1, MAP_CELLS + 1);
    grid.flat().forEach((value, n) => {
      image.data.set(tint(value), 4 * n);
      image.data[4 * n + 3] = 46; // of 255
    });
    this.canvas.getContext("2d").putImageData(image, 0, 0);
    this.canvas.hidden = false;
    return (level) => {
      const levels = grid.map((row) => row.map(level));
      return zeroLine(xs, ys, levels);
    };
  }

  /** Tint the plane by the larger of two classes' `scores(point)`. Draw the border, and return its pieces. */
  regions(scores) {
    const pieces = this.shade(scores, (values) => TINTS[argmax(values)])(([first, second]) => second - first);
    this.segments(pieces, { color: "ink", width: 1.4, name: "border" });
    return pieces;
  }

  /** Tint the plane by the sign of `output(point)`, but gray between -1 and 1. Draw where it is 0 and ±1. */
  marginMap(output, border, edge) {
    const lineAt = this.shade(output, (o) => (Math.abs(o) < 1 ? UNDECIDED : TINTS[Number(o > 0)]));
    for (const level of [-1, 0, 1]) {
      const pieces = lineAt((o) => o - level);
      this.segments(pieces, { ...(level ? edge : border), name: `level ${level}` });
    }
  }

  /** Draw many short lines, each a pair of points, as one mark. */
  segments(pairs, style = {}) {
    const path = joined(pairs.map((ends) => ends.map((point) => this.toPixels(point))));
    this.marks.push(`<path d="${path}" ${stroke(style)}/>`);
  }

  // Things to take hold of.

  /** Show a handle at `point`, or at the edge if that is out of view. `name` is what a screen reader says.
   * A drag or an arrow key calls `move([x, y])`. A click, Enter or the space bar calls `press()`.
   * `along` is "x" or "y" for a handle that moves one way. With `passTaps`, a click on it also reaches `onTap`.
   * A `quiet` one, among many, has no disc around it. The rest is a marker's style. */
  handle(name, point, { move, press, along = "xy", passTaps = false, quiet = false, ...style }) {
    const handle = this.handles.get(name) ?? this.newHandle(name);
    this.unused.delete(name);
    Object.assign(handle, { point, move, press, along, passTaps });
    const [left, top] = this.toPixels(this.inside(point));
    const cursor = move ? { x: "ew-resize", y: "ns-resize", xy: "grab" }[along] : "pointer";
    handle.node.style.cssText = `left:${left + this.margin[0]}px;top:${top + this.margin[1]}px;cursor:${cursor}`;
    handle.node.classList.toggle("rbf-quiet", quiet);
    handle.node.setAttribute("role", move ? "slider" : "button");
    if (move) handle.node.setAttribute("aria-valuetext", point.map((value) => fixed(value, 2)).join(", "));
    const look = swatch({ marker: "dot", size: 6.5, color: "green", ...style }, DISC);
    // A finger's events end if the element under it is replaced.
    if (look !== handle.look) handle.node.innerHTML = look;
    handle.look = look;
  }

  /** Handles may overlap, most of all under a finger. Of those that move, find the nearest, or else `top`. */
  nearestHandle(event, top) {
    const [x, y] = this.toPixels(this.pointedAt(event));
    const gap = ({ point }) => {
      const [left, down] = this.toPixels(this.inside(point));
      return Math.hypot(left - x, down - y);
    };
    return [...this.handles.values()].reduce((best, it) => (it.move && gap(it) < gap(best) ? it : best), top);
  }

  newHandle(name) {
    const { stage } = this;
    const node = element(this.box, "div", { className: "rbf-handle", tabIndex: 0, title: name });
    const handle = { node, name };
    node.setAttribute("aria-label", name);
    const moveTo = (to) =>
      handle.move(to.map((value, k) => (handle.along.includes("xy"[k]) ? value : handle.point[k])));
    node.onpointerdown = (event) => {
      if (!handle.move || event.button) return;
      const held = this.nearestHandle(event, handle);
      const [at, pointer] = [this.inside(held.point), this.pointedAt(event)];
      held.grip = at.map((value, k) => value - pointer[k]); // so that it does not jump to the pointer
      held.node.setPointerCapture(event.pointerId);
      stage.dragging = held.name;
      this.tapAt = held.passTaps && [event.clientX, event.clientY];
    };
    node.onpointermove = (event) => {
      const { grip } = handle;
      if (!grip) return;
      if (this.tapAt && Math.hypot(event.clientX - this.tapAt[0], event.clientY - this.tapAt[1]) > SLIP)
        this.tapAt = null;
      moveTo(this.inside(this.pointedAt(event).map((value, k) => value + grip[k])));
      stage.draw();
    };
    node.onlostpointercapture = () => {
      handle.grip = null;
      stage.dragging = null;
      stage.act();
    };
    node.onclick = () => handle.press && stage.act(handle.press);
    node.onkeydown = (event) => {
      if (!isBare(event)) return;
      const arrow = ARROWS[event.key];
      if (arrow && handle.move) {
        const part = event.shiftKey ? 0.05 : 0.01;
        const to = [this.x, this.y].map(([low, high], k) =>
          arrow[k] ? clamp(handle.point[k] + arrow[k] * part * (high - low), low, high) : handle.point[k],
        );
        stage.act(() => moveTo(to));
      } else if (["Enter", " "].includes(event.key) && handle.press) stage.act(handle.press);
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
    this.handles.set(name, handle);
    return handle;
  }

  /** For the keyboard: new points line up in the top left corner, and can be moved from there. */
  waitingPlace(count) {
    const gap = (this.x[1] - this.x[0]) / 26;
    return [this.x[0] + gap * (1 + (count % 5)), this.y[1] - gap * (1 + Math.floor((count % 30) / 5))];
  }

  /** Call `action([x, y])` at a click or a tap inside the axes. Give the keyboard another way to do the same. */
  onTap(action) {
    this.picture.style.cursor = "crosshair";
    this.box.onclick = (event) => {
      const point = this.pointedAt(event);
      const within = this.inside(point).every((value, k) => value === point[k]);
      if (within && (this.tapAt || !event.target.closest(".rbf-handle"))) this.stage.act(() => action(point));
    };
  }
}
