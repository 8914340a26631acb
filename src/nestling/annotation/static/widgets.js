// Small parts that several views use.

import { element, hue } from "./drawing/elements.js";

export function button(className, children, onClick) {
  const made = Object.assign(element("button", className, children), { type: "button" });
  made.addEventListener("click", onClick);
  return made;
}

export function chip({ kind, label }, text) {
  return element("bdi", kind ? `chip chip-${kind} ${hue(label)}` : "chip", [text]);
}

export const figure = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

// A template's content, and its parts by their `data-part`.
export function stamp(id) {
  const root = document.getElementById(id).content.firstElementChild.cloneNode(true);
  return { root, ...partsOf(root) };
}

export function partsOf(root) {
  return Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
}
