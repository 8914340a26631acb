// What the drawings of trees and of calls have in common.

const HUES = 12;

// A string is appended as text, and so is never read as markup.
export function element(tag, className, children = []) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) {
    made.append(typeof child === "string" ? child.replace(/[\0\p{Cs}]/gu, "\ufffd") : child);
  }
  return made;
}

// The class that gives a label its one colour, as --nl-colour.
export function hue(label) {
  const total = [...label].reduce((total, character) => (total * 31 + character.codePointAt(0)) % 65521, 0);
  return `nl-hue${total % HUES}`;
}

export function showValue(value) {
  if (Array.isArray(value)) return `[${value.map(showValue).join(", ")}]`;
  if (value === null || typeof value !== "object" || JSON.isRawJSON?.(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, item]) => `${key}: ${showValue(item)}`).join(", ")}}`;
}
