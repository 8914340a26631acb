// Calls as a programmer would write them. markup.py writes the same markup.

import { element, hue, showValue } from "./elements.js";

export function drawCalls(calls) {
  return element("div", "nl-calls", calls.length ? calls.map(drawCall) : [element("div", "nl-caption", ["No calls"])]);
}

function drawCall({ name, arguments: given, missing = [] }) {
  const written = Object.entries(given).map(([parameter, value], number, all) =>
    element("span", "nl-argument", [
      `${parameter}=`,
      element("span", "nl-literal", [showValue(value)]),
      number < all.length - 1 ? ", " : ")",
    ]),
  );
  const parts = [element("span", "nl-label", [name]), written.length ? "(" : "()", ...written];
  if (missing.length) parts.push(" ", element("span", "nl-doubtful", [`missing ${missing.join(", ")}`]));
  return element("code", `nl-call ${hue(name)}`, parts);
}
