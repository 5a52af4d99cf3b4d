// A playground in a notebook: the link to Python, and the still picture that a saved notebook keeps.
import { element } from "./plot.js";
import { mount } from "./stage.js";

const STILL_WIDTH = 900; // pixels

/** Draw `state` out of sight, as it would be on paper. Returns the PNG in base 64, and its words. */
export async function still(playground, css, state) {
  const host = element(document.body, "div", { inert: true });
  host.style.cssText = `all: initial; position: fixed; left: -9999px; width: ${STILL_WIDTH}px`;
  const shadow = host.attachShadow({ mode: "open" }); // which the page's style and dark theme do not reach
  const { root, settings, plots, status, close } = mount(shadow, playground, { css, alt: "", start: state });
  root.classList.add("rbf-still");
  root.style.background = "none";

  // An image of a page shows no canvas, so the plots' tints are painted first.
  const { left, top, width, height } = root.getBoundingClientRect();
  const size = { width, height: Math.ceil(height) };
  const canvas = Object.assign(document.createElement("canvas"), size);
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  pen.fillRect(0, 0, size.width, size.height);
  for (const { canvas: tints } of plots) {
    const box = tints.getBoundingClientRect();
    pen.drawImage(tints, box.left - left, box.top - top, box.width, box.height);
  }
  const page = `<svg xmlns="http://www.w3.org/2000/svg" width="${size.width}" height="${size.height}">
    <foreignObject width="100%" height="100%">${new XMLSerializer().serializeToString(root)}</foreignObject></svg>`;
  const shown = [...settings.querySelectorAll(":not([hidden])")].map((setting) => setting.textContent);
  const words = [...shown, ...plots.map(({ title }) => title), status.textContent].filter(Boolean).join("; ");
  close();
  host.remove();

  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(page)}` });
  await image.decode();
  pen.drawImage(image, 0, 0);
  return { png: canvas.toDataURL().split(",")[1], words };
}

/** The playground as an anywidget module. */
export function widget(playground, css) {
  function initialize({ model }) {
    let waiting;
    const sendStill = () => {
      clearTimeout(waiting); // a key that is held down makes many changes
      waiting = setTimeout(async () => model.send(await still(playground, css, model.get("state"))), 80);
    };
    model.on("change:state", sendStill);
    sendStill();
  }

  function render({ model, el }) {
    let told;
    const tell = (state) => {
      told = state;
      model.set("state", state);
      model.save_changes();
    };
    const [alt, start, state] = ["alt", "start", "state"].map((name) => model.get(name));
    const stage = mount(el, playground, { css, alt, start, state, tell });
    model.on("change:state", () => {
      if (model.get("state") === told) return;
      stage.load(model.get("state"));
      stage.draw();
    });
    return stage.close;
  }

  return { initialize, render };
}
