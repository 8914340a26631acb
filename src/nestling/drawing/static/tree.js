// A native JSON tree as nested boxes over its text. markup.py writes the same markup, and gives the reasons.

import { element, hue, showValue } from "./elements.js";

export const PREFIXES = { intent: "IN:", slot: "SL:" };
const DOUBTFUL = 0.5;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

// A page that edits the tree has two hooks. `drawText(text, start)` gives the elements for a stretch of text between
// boxes, and `onNode(drawn, node)` is told of each box.
export function drawTree(tree, { drawText = (text) => [text], onNode = () => {} } = {}) {
  const dir = directions(tree.text)[0] ?? "ltr";
  const [best, ...others] = [tree, ...(tree.alternatives ?? [])].map((root) =>
    Object.assign(element("div", "nl-root", drawNode(root, dir, { base: dir, drawText, onNode })), { dir }),
  );
  const rest = element("div", "nl-others", [element("div", "nl-caption", ["Alternatives"]), ...others]);
  return element("div", "nl-tree", others.length ? [best, rest] : [best]);
}

// A node's children, and the strings around them. Offsets count code points, which a string's indices do not.
export function pieces(node) {
  const characters = [...node.text];
  const found = [];
  let position = 0;
  for (const child of node.children) {
    found.push(characters.slice(position, child.start - node.start).join(""), child);
    position = child.end - node.start;
  }
  return [...found, characters.slice(position).join("")];
}

function drawNode(node, before, how) {
  const own = [...new Set(directions(node.text))];
  const dir = own.length > 1 ? how.base : (own[0] ?? before);
  const content = pieces(node).flatMap((piece, number, all) => {
    const start = all[number - 1]?.end ?? node.start;
    const drawn = typeof piece === "string" ? how.drawText(piece, start) : drawNode(piece, before, how);
    before = directions(piece.text ?? piece).at(-1) ?? before;
    return drawn;
  });
  const inside = [...drawHead(node), element("span", "nl-words", content)];
  if (node.label === null) return inside;
  const box = element("span", "nl-box", [element("i", "", ["["]), ...inside, element("i", "", ["]"])]);
  const drawn = Object.assign(element("span", `nl-node nl-${node.kind} ${hue(node.label)}`, [box]), { dir });
  how.onNode(drawn, node);
  return [drawn];
}

function drawHead(node) {
  const parts = [];
  if (node.kind !== null) parts.push(["nl-label", PREFIXES[node.kind] + node.label]);
  for (const name of ["role", "group"]) {
    if (node[name] != null) parts.push(["nl-part", `${name}=${node[name]}`]);
  }
  if (node.confidence != null) {
    const doubt = node.confidence < DOUBTFUL ? " nl-doubtful" : "";
    parts.push([`nl-confidence${doubt}`, `${Math.floor(node.confidence * 100 + 0.5)}%`]);
  }
  if (node.out_of_scope) parts.push(["nl-confidence nl-doubtful", "out of scope"]);
  if (node.value != null) parts.push(["nl-value", `= ${showValue(node.value)}`]);
  for (const [name, value] of Object.entries(node.choices ?? {})) {
    parts.push(["nl-value", `${name} = ${showValue(value)}`]);
  }
  const spans = parts.flatMap(([name, text]) => [element("span", name, [text]), " "]);
  return parts.length ? [element("span", "nl-head", spans)] : [];
}

function directions(text) {
  return (text.match(/\p{L}/gu) ?? []).map((letter) => (RIGHT_TO_LEFT.test(letter) ? "rtl" : "ltr"));
}
