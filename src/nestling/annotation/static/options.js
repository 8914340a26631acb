// What the list under the tree offers. An option holds the whole draft that choosing it would give.
// `fit` is 2 where the label has been seen or is allowed in just that place, 1 where its kind has, and else less.

import { PREFIXES } from "./drawing/tree.js";
import {
  around,
  childrenOf,
  contains,
  crosses,
  find,
  inserted,
  newNode,
  parentOf,
  relabelled,
  resized,
  sameWords,
  without,
} from "./draft.js";
import { NO_INTENT, nameOf, sameLabel, singleIntents } from "./labels.js";

// For some words. With `parent`, the new node goes directly under it.
export function forWords(grammar, nodes, range, parent, typed) {
  const parents = parent ? [parent] : around(nodes, range).reverse();
  const kinds =
    parents[0].kind === "slot" && grammar.nests(parents[0], { kind: "intent" })
      ? ["intent", "slot"]
      : ["slot", "intent"];
  return withNew(grammar, typed, kinds, (label) => {
    const node = newNode(label, range);
    const under = (parent, isLiteral) => {
      const literal = inserted(nodes, parent, [node]);
      const made = isLiteral ? literal : grammar.settled(literal, node, nodes);
      return described({ path: [label], nodes: made, ...fitOf(grammar, parent, label) }, nodes, parent);
    };
    const literal = under(parents[0], true);
    if (parent) return [literal];
    const usual = movedEdges(grammar, nodes, range, label) ?? under(usualParent(grammar, parents, range, label));
    const isOther = typed && usual.hint !== literal.hint;
    return isOther ? [usual, { ...literal, fit: -1, count: 0 }] : [usual];
  });
}

// The innermost node around the words, unless its kind never holds the label's, or the label usually holds it.
function usualParent(grammar, parents, range, label) {
  const isPassed = (own, number) =>
    own.kind === label.kind
      ? !grammar.nests(own, label)
      : sameWords(own, range) &&
        !grammar.count(own, label) &&
        grammar.count(parents[number + 1], label) &&
        grammar.nests(label, own);
  return parents.find((own, number) => number === parents.length - 1 || !isPassed(own, number));
}

// Naming the label of a node that is nearly on these words puts it on them.
export function movedEdges(grammar, nodes, range, label) {
  const probe = newNode(label, range);
  const parent = around(nodes, range).at(-1);
  const near = grammar.count(label, label) ? [] : [parent, ...childrenOf(inserted(nodes, parent, [probe]), probe.key)];
  const node = [...nodes.filter((own) => crosses(own, range)), ...near].find(
    (own) => own !== nodes[0] && sameLabel(own, label),
  );
  if (!node) return null;
  const isMove = !sameWords(node, range);
  const isLikely = isMove && !(node === parent && node.kind === "intent"); // words in an intent are mostly its slot
  const made = grammar.settled(resized(nodes, node.key, range), node, nodes);
  const hint = isMove ? "moves its edges" : "as it is";
  return described({ path: [label], nodes: made, fit: 2, count: 0, isLikely, hint }, without(nodes, [node]));
}

export function forBox(grammar, nodes, key, typed) {
  const [node, parent] = [find(nodes, key), parentOf(nodes, key)];
  const kinds = node.kind === "slot" ? ["slot", "intent"] : ["intent", "slot"];
  return withNew(grammar, typed, kinds, (label) =>
    sameLabel(label, node)
      ? []
      : [{ path: [label], nodes: relabelled(nodes, key, label), disturbs: false, ...fitOf(grammar, parent, label) }],
  );
}

export function forIntent(grammar, nodes, typed) {
  const [root] = nodes;
  const children = childrenOf(nodes, root.key);
  const option = (label) => {
    const count = grammar.count(null, label);
    const fit = count ? 1 + children.every((child) => grammar.count(label, child)) : 0;
    return label.kind === "slot" || sameLabel(label, root)
      ? []
      : [{ path: [label], nodes: relabelled(nodes, root.key, label), fit, count }];
  };
  const options = [...withNew(grammar, typed, ["intent"], option), ...option(NO_INTENT)];
  if (!grammar.joinsIntents || !root.kind) return options;
  return [...toggledIntents(grammar, nodes), ...options.map((own) => ({ hint: "alone", ...own }))];
}

// Where a text may have several intents, each can be added or taken away.
function toggledIntents(grammar, nodes) {
  const present = singleIntents(nodes[0]).map(({ label }) => label);
  return grammar.labels
    .filter((label) => label.kind === "intent" && grammar.count(null, label))
    .flatMap((label) => {
      const has = present.includes(label.label);
      const names = has ? present.filter((name) => name !== label.label) : [...present, label.label].sort();
      const made = relabelled(nodes, nodes[0].key, { kind: "intent", label: names.join("+") });
      return names.length
        ? [
            {
              path: [label],
              hint: has ? "take away" : "add",
              nodes: made,
              fit: 2,
              count: has ? Infinity : grammar.count(null, label),
            },
          ]
        : [];
    });
}

function fitOf(grammar, parent, label) {
  const count = grammar.count(parent, label);
  return { count, fit: count ? 2 : Number(grammar.nests(parent, label) && !grammar.count(null, label)) };
}

// The options of each known label, and of what was typed as a new one, such as `SL:city|role=from`.
function withNew(grammar, typed, kinds, optionsOf) {
  const [, prefix, label, role = null, group = null] = typed
    .trim()
    .match(/^(IN:|SL:)?\s*(.*?)(?:\|role=(.+?))?(?:\|group=(.+))?$/i);
  const fresh = kinds
    .filter((kind) => /[^\s\p{C}]/u.test(label) && (!prefix || PREFIXES[kind] === prefix.toUpperCase()))
    .map((kind) => ({ kind, label, role, group }))
    .filter((own) => !grammar.labels.some((known) => sameLabel(known, own)));
  const asNew = (own) =>
    optionsOf(own).map((option) => ({
      ...option,
      isNew: true,
      hint: [`new ${own.kind}`, option.hint].filter(Boolean).join(", "),
    }));
  return [...grammar.labels.flatMap(optionsOf), ...fresh.flatMap(asNew)];
}

// With a few words on what else it does to the tree.
export function described(option, before, parent) {
  const lost = before.filter(({ key }) => !find(option.nodes, key));
  const cut = before.find((node) => !contains(find(option.nodes, node.key) ?? node, node));
  const hints = [
    option.hint,
    parent && parent.key !== before[0].key && `in ${parent.label}`,
    lost.length && `removes ${lost[0].label}${lost[1] ? ` and ${lost.length - 1} more` : ""}`,
    cut && `shortens ${cut.label}`,
    parent && before[0].kind && !option.nodes[0].kind && "another call",
  ];
  return { ...option, disturbs: Boolean(lost.length || cut), hint: hints.filter(Boolean).join(", ") };
}
