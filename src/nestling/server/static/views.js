// Draws what the page knows: the model, and the answer for a text.

import { toBrackets } from "./brackets.js";
import { drawCalls } from "./drawing/calls.js";
import { element, hue } from "./drawing/elements.js";
import { PREFIXES, drawTree } from "./drawing/tree.js";

const LEAST_SHOWN = 0.005; // a lower confidence would read as 0%
export const byId = (id) => document.getElementById(id);

export function showModel({ name, tools, intents, slots, examples }, choose) {
  document.title = `${name} · Nestling`;
  byId("name").textContent = name;
  byId("whole").textContent = tools.length ? "all the calls are" : "the whole tree is";
  fill("examples", examples.map((text) => Object.assign(element("button", "", [text]), { onclick: () => choose(text) })));
  fill("tools", tools.map(drawTool));
  fill("intents", intents.map((label) => drawLabel("intent", label)));
  fill("slots", slots.map((label) => drawLabel("slot", label)));
}

export function showResult(tree, answer) {
  const { alternatives = [], ...best } = tree;
  byId("drawing").replaceChildren(drawTree(best));
  fill("alternatives", alternatives.filter((other) => other.confidence >= LEAST_SHOWN).map((other) => drawTree(other)));
  fill("calls", answer ? [drawCalls(answer.calls)] : []);
  fill("brackets", [toBrackets(tree)]);
  fill("json", [JSON.stringify(tree, null, 2)]);
  fill("answer", answer ? [JSON.stringify(answer, null, 2)] : []);
}

// A section with nothing in it takes no room.
function fill(id, children) {
  byId(id).replaceChildren(...children);
  byId(id).closest("section").hidden = !children.length;
}

function drawTool({ name, signature, description }) {
  const written = element("code", `nl-call ${hue(name)}`, [element("span", "nl-label", [name]), signature.slice(name.length)]);
  return element("li", "", [written, Object.assign(element("p", "faint", [description]), { dir: "auto" })]);
}

function drawLabel(kind, label) {
  const head = element("span", "nl-head", [element("span", "nl-label", [PREFIXES[kind] + label])]);
  return element("li", `nl-${kind} ${hue(label)}`, [element("span", "nl-box", [head])]);
}
