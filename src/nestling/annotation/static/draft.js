// A tree while it is edited: a list of nodes over word numbers, the root first and parents before children.
// No function here changes a list or a node, and each gives nodes that do not cross.

import { labelOf } from "./labels.js";

let keys = 0; // a node keeps its key through edits

export const contains = (outer, inner) => outer.first <= inner.first && inner.end <= outer.end;
export const overlaps = (one, other) => one.first < other.end && other.first < one.end;
export const sameWords = (one, other) => contains(one, other) && contains(other, one);
export const crosses = (one, other) => overlaps(one, other) && !contains(one, other) && !contains(other, one);
export const newNode = (label, { first, end }) => ({ ...labelOf(label), first, end, key: keys++ });
export const find = (nodes, key) => nodes.find((node) => node.key === key);

export function fromTree(tree, words) {
  const { start, value, choices, confidence } = tree;
  const first = words.findIndex(([, end]) => end > start);
  const end = words.findLastIndex(([start]) => start < tree.end) + 1;
  const node = { ...newNode(tree, { first, end }), value, choices, confidence };
  return [node, ...tree.children.flatMap((child) => fromTree(child, words))];
}

// The native JSON form, with each node's key. Offsets count code points, which a string's indices do not.
export function toTree(nodes, text, words) {
  const characters = [...text];
  const trees = nodes.map(({ first, end: after, ...own }, number) => {
    const [start, end] = number ? [words[first][0], words[after - 1][1]] : [0, characters.length];
    return { ...own, text: characters.slice(start, end).join(""), start, end, children: [] };
  });
  parentNumbers(nodes).forEach((parent, number) => trees[parent]?.children.push(trees[number]));
  return trees[0];
}

export function parentNumbers(nodes) {
  const open = [];
  return nodes.map((node, number) => {
    while (open.length && nodes[open.at(-1)].end <= node.first) open.pop();
    open.push(number);
    return open.at(-2);
  });
}

export function parentOf(nodes, key) {
  return nodes[parentNumbers(nodes)[nodes.indexOf(find(nodes, key))]];
}

export function childrenOf(nodes, key) {
  const parents = parentNumbers(nodes);
  return nodes.filter((_, number) => nodes[parents[number]]?.key === key);
}

export const changed = (nodes, key, changes) =>
  nodes.map((node) => (node.key === key ? { ...node, ...changes } : node));
export const without = (nodes, removed) => nodes.filter((node) => !removed.some(({ key }) => key === node.key));

export function relabelled(nodes, key, label) {
  const node = find(nodes, key);
  const value = node.label === label.label ? node.value : undefined;
  return changed(nodes, key, { ...labelOf(label), value, confidence: undefined });
}

// The nodes that a new one over these words could sit in, outermost first.
export const around = (nodes, range) => nodes.filter((node) => contains(node, range));

// `added` share their words, and go directly under `parent`. Nodes in the way give up those words.
export function inserted(nodes, parent, added) {
  const [range] = added;
  const place = nodes.indexOf(parent) + 1;
  const isInTheWay = (node, number) =>
    crosses(node, range) || (number >= place && contains(node, range) && !sameWords(node, range));
  const kept = nodes.map((node, number) => (isInTheWay(node, number) ? clearOf(node, range) : node));
  return ordered(kept.toSpliced(place, 0, ...added));
}

// Its ancestors grow with it, its descendants shrink with it, and its neighbours give way.
export function resized(nodes, key, range) {
  const node = find(nodes, key);
  const place = nodes.indexOf(node);
  const moved = nodes.map((other, number) => {
    if (other === node) return over(other, range.first, range.end);
    if (number < place && contains(other, node)) {
      return over(other, Math.min(other.first, range.first), Math.max(other.end, range.end));
    }
    if (!overlaps(other, range)) return other;
    if (contains(node, other)) return over(other, Math.max(other.first, range.first), Math.min(other.end, range.end));
    return contains(range, other) ? other : clearOf(other, range);
  });
  return ordered(moved);
}

function clearOf(node, range) {
  return node.first < range.first ? over(node, node.first, range.first) : over(node, range.end, node.end);
}

// Other words have another value.
function over(node, first, end) {
  return sameWords(node, { first, end }) ? node : { ...node, first, end, value: undefined, confidence: undefined };
}

// Nodes over the same words keep their order.
const ordered = (nodes) => nodes.toSorted((one, other) => one.first - other.first || other.end - one.end);
