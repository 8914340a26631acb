// The list under the tree, and the field that filters it.

import { element } from "./drawing/elements.js";
import { nameOf } from "./labels.js";
import { ranked } from "./ranking.js";
import { chip } from "./widgets.js";

const MOST_SHOWN = 200;
let lists = 0;

export class Picker {
  #parts;
  #list = null;
  #options = [];
  #active = -1;

  constructor(parts, onChoose, onTyped) {
    this.#parts = parts;
    this.onChoose = onChoose;
    parts.options.id = `options-${lists++}`;
    parts.filter.setAttribute("aria-controls", parts.options.id);
    parts.filter.addEventListener("input", () => {
      this.#draw();
      onTyped();
    });
    parts.options.addEventListener("mousedown", (event) => event.target !== parts.options && event.preventDefault());
  }

  get typed() {
    return this.#parts.filter.value;
  }

  // `list` has a `title`, a `placeholder`, `options(typed)` and `ifNone`. One that `waits` has no option ready for Enter.
  open(list) {
    const { picker, title, filter } = this.#parts;
    this.#list = list;
    picker.hidden = !list;
    filter.value = "";
    if (!list) return filter.blur();
    title.replaceChildren(...list.title);
    filter.placeholder = list.placeholder;
    this.#draw();
    filter.scrollIntoView({ block: "nearest" });
    if (!matchMedia("(pointer: coarse)").matches) this.focus(); // a phone's keyboard would cover the list
  }

  focus() {
    this.#parts.filter.focus({ preventScroll: true });
  }

  move(step) {
    const count = this.#options.length;
    if (count) this.#point((Math.max(this.#active + step, -1) + count) % count);
  }

  choose() {
    if (this.#active >= 0) this.onChoose(this.#options[this.#active]);
  }

  #draw() {
    const { options, none } = this.#parts;
    this.#options = ranked(this.#list.options(this.typed), this.typed).slice(0, MOST_SHOWN);
    options.replaceChildren(
      ...this.#options.map((option, number) => this.#drawOption(option, `${options.id}-${number}`)),
    );
    none.textContent = this.#options.length ? "" : this.#list.ifNone;
    options.scrollTop = 0;
    this.#point(this.#options.length && (this.typed || !this.#list.waits) ? 0 : -1);
  }

  #drawOption(option, id) {
    const { path, text, hint = "", fit, isNew, isChosen } = option;
    const name = path
      ? path.flatMap((label) => [" › ", chip(label, nameOf(label))]).slice(1)
      : [element("code", "", [text])];
    const parts = [element("span", "", name), element("span", "faint", [isChosen ? `${hint} ✓` : hint])];
    const drawn = Object.assign(element("li", fit === 2 || isNew ? "" : "unusual", parts), { id, role: "option" });
    drawn.addEventListener("click", () => this.onChoose(option));
    return drawn;
  }

  #point(number) {
    const { options, filter } = this.#parts;
    this.#active = number;
    [...options.children].forEach((drawn, own) => drawn.setAttribute("aria-selected", own === number));
    const active = options.children[number];
    filter.setAttribute("aria-activedescendant", active?.id ?? "");
    if (active && number) active.scrollIntoView({ block: "nearest" });
    else options.scrollTop = 0;
  }
}
