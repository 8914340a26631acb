// The tree with words that can be selected, and what a pointer does on it.

import { element } from "./drawing/elements.js";
import { drawTree } from "./drawing/tree.js";

export class Canvas {
  #root;
  #on;
  #anchor = null;

  // `on` has `words(anchor, focus)`, `box(key)`, `edges(key, range)` and `nothing()`.
  constructor(root, on) {
    this.#root = root;
    this.#on = on;
    root.addEventListener("pointerdown", (event) => event.button === 0 && this.#press(event));
    root.addEventListener("mousedown", (event) => event.preventDefault()); // the list's field keeps the focus
  }

  get isRightToLeft() {
    return this.#root.querySelector(".nl-root")?.dir === "rtl";
  }

  // `selected` has the `range` and `anchor` of some words, or a `node`.
  draw(tree, words, { range, anchor = null, node }) {
    this.#anchor = anchor;
    const onNode = (drawn, { key }) => {
      drawn.dataset.key = key;
      if (key !== node?.key) return;
      drawn.classList.add("selected");
      if (key !== tree.key) drawn.firstChild.append(...["first", "end"].map((edge) => this.#handle(node, edge)));
    };
    this.#root.replaceChildren(drawTree(tree, { drawText: (text, start) => drawWords(text, start, words), onNode }));
    this.#highlight(range);
    [...this.#root.querySelectorAll(".selected")].at(-1)?.scrollIntoView({ block: "nearest" });
  }

  #handle(node, edge) {
    const handle = Object.assign(element("span", `handle ${edge}`), { title: "Drag to move this edge" });
    const rangeTo = (word) =>
      edge === "first"
        ? { first: Math.min(word, node.end - 1), end: node.end }
        : { first: node.first, end: Math.max(word, node.first) + 1 };
    handle.addEventListener("pointerdown", (event) => {
      event.stopPropagation();
      this.#drag(edge === "first" ? node.first : node.end - 1, rangeTo, (word) =>
        this.#on.edges(node.key, rangeTo(word)),
      );
    });
    return handle;
  }

  #press({ target, shiftKey }) {
    const word = Number(target.dataset.word ?? target.dataset.before);
    const box = target.closest(".nl-node");
    if (Number.isInteger(word)) {
      const anchor = shiftKey ? (this.#anchor ?? word) : word;
      this.#drag(
        word,
        (focus) => rangeOf(anchor, focus),
        (focus) => this.#on.words(anchor, focus),
      );
    } else if (box && (target.closest(".nl-label") || !box.parentNode.matches(".nl-root"))) {
      this.#on.box(Number(box.dataset.key));
    } else {
      this.#on.nothing();
    }
  }

  // Nothing is redrawn until the end, or the words would move under the pointer.
  #drag(word, rangeTo, finish) {
    const dragging = new AbortController();
    const listen = (type, listener) => addEventListener(type, listener, { signal: dragging.signal });
    this.#highlight(rangeTo(word));
    listen("pointermove", ({ clientX, clientY }) => {
      const under = document.elementsFromPoint(clientX, clientY).find((own) => own.dataset.word);
      if (under) this.#highlight(rangeTo((word = Number(under.dataset.word))));
    });
    for (const type of ["pointerup", "pointercancel"]) {
      listen(type, () => {
        dragging.abort();
        finish(word);
      });
    }
  }

  #highlight({ first, end } = { first: 0, end: 0 }) {
    for (const drawn of this.#root.querySelectorAll(".word, .gap")) {
      const { word, before } = drawn.dataset;
      drawn.classList.toggle("selected", (word ? word >= first : before > first) && (word ?? before) < end);
    }
  }
}

export const rangeOf = (anchor, focus) => ({ first: Math.min(anchor, focus), end: Math.max(anchor, focus) + 1 });

function drawWords(text, offset, words) {
  const characters = [...text];
  const drawn = [];
  let position = 0;
  const add = (className, end, data) => {
    if (end <= position) return;
    drawn.push(element("span", className, [characters.slice(position, end).join("")]));
    Object.assign(drawn.at(-1).dataset, data);
    position = end;
  };
  let number = words.findIndex(([start]) => start >= offset);
  for (; words[number] && words[number][1] <= offset + characters.length; number++) {
    add("gap", words[number][0] - offset, { before: number });
    add("word", words[number][1] - offset, { word: number });
  }
  add("gap", characters.length, words[number] ? { before: number } : {});
  return drawn;
}
