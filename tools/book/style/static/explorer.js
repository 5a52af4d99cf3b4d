// An explorer with no Python: its controls choose among the frames that tools/book/frames.py drew.
// A page loads this file once for each of its explorers.
if (!customElements.get("rbf-explorer")) {
  const later = (sentence) => sentence; // tools/book/site.py puts a translation in its place
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  const slider = ({ label, options, start }) => {
    const input = make("input", { type: "range", max: options.length - 1, value: start, ariaLabel: label });
    const readout = make("output", { ariaHidden: "true" });
    readout.style.minWidth = `${Math.max(...options.map((option) => option.length))}ch`;
    input.oninput = () => (readout.value = input.ariaValueText = options[input.value]);
    input.oninput();
    return make("label", {}, label, input, readout);
  };

  const choice = ({ label, options, start }, name) => {
    const buttons = options.map((option, value) =>
      make("label", {}, make("input", { type: "radio", name, value, checked: value === start }), option),
    );
    return make("div", { role: "radiogroup", ariaLabel: label }, label, ...buttons);
  };

  class Explorer extends HTMLElement {
    // controls.js, which lies among the frames, calls this.
    start(controls, titles) {
      this.folder = document.currentScript.src;
      this.controls = controls;
      this.titles = titles;
      this.picture = this.querySelector("img:last-of-type");
      this.first = { name: controls.map((control) => control.start).join("-"), alt: this.picture.alt };
      this.shown = this.dataset.frame || this.first.name; // a lesson may be saved at another setting
      const rows = controls.map((control, place) => (control.slider ? slider : choice)(control, `c${place}`));
      this.form = make("form", { autocomplete: "off", oninput: () => this.follow() }, ...rows);
      this.form.onsubmit = (event) => event.preventDefault();
      this.failure = make("p", { role: "alert" });
      this.prepend(this.form, this.failure);
      this.follow();
    }

    // One frame loads at a time, so a fast drag over a slow network skips frames and ends on the right one.
    async follow() {
      const setting = [...this.form.querySelectorAll("[type=range], :checked")].map((input) => input.value);
      const name = setting.join("-");
      if (this.loading || name === this.shown) return;
      this.loading = true;
      const frame = make("img", { src: new URL(`${name}.webp`, this.folder) });
      try {
        await frame.decode();
        const values = this.controls.map(({ label, options }, place) => `${label}: ${options[setting[place]]}`);
        this.picture.src = frame.src;
        this.picture.alt = name === this.first.name ? this.first.alt : [...values, ...this.titles[name]].join(". ");
        this.failure.textContent = "";
      } catch {
        this.failure.textContent = later("The picture for this setting could not be loaded.");
      }
      this.shown = name;
      this.loading = false;
      this.follow();
    }
  }
  customElements.define("rbf-explorer", Explorer);
}
