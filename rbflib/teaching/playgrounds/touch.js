// A browser moves a slider as soon as a finger lands on it, though the finger may only want to scroll.

const SIDEWAYS = 8; // pixels

/** Hold back a touched slider within `root` until the finger moves sideways, or lifts without a scroll. */
export function letScrollPast(root) {
  let held = null;
  const listen = (kind, listener) => root.addEventListener(kind, listener, { capture: true, passive: true });

  function holdBack(event) {
    if (event.target !== held?.slider) return;
    event.stopPropagation();
    if (event.type === "input") held.wanted = held.slider.value;
    held.slider.value = held.value;
  }

  function release() {
    const { slider, value, wanted = value } = held;
    held = null;
    if (wanted === value) return;
    slider.value = wanted;
    for (const kind of ["input", "change"]) slider.dispatchEvent(new Event(kind, { bubbles: true }));
  }

  listen("pointerdown", ({ target: slider, pointerType, clientX: x, clientY: y }) => {
    held = pointerType !== "mouse" && slider.type === "range" ? { slider, value: slider.value, x, y } : null;
  });
  listen("input", holdBack);
  listen("change", holdBack);
  listen("pointermove", ({ clientX, clientY }) => {
    if (held && Math.abs(clientX - held.x) > Math.max(SIDEWAYS, Math.abs(clientY - held.y))) release();
  });
  listen("pointerup", () => held && release()); // a scroll cancels the pointer, and so never comes here
  listen("touchend", () => {
    setTimeout(() => {
      held = null; // after the `change` that ends a scroll
    });
  });
}
