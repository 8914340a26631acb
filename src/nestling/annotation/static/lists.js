// The list that a selection opens.

import { element } from "./drawing/elements.js";
import { find } from "./draft.js";
import { nameOf } from "./labels.js";
import * as forLabels from "./options.js";
import * as forTools from "./tool-options.js";
import { chip } from "./widgets.js";

// Options are made as they are asked for, since a node's value may arrive after the list has opened.
export function listFor(editor) {
  const { grammar, selection, range, node } = editor;
  const { forBox, forFields, forIntent, forWords } = grammar.functions ? forTools : forLabels;
  const quoted = (words) => element("bdi", "quoted", [editor.textOf(words)]);
  const withPrecedents = (words, options) =>
    options.map((own) => ({ ...own, precedents: grammar.precedents(words, own.path.at(-1)) }));
  const labels = {
    placeholder: grammar.functions ? "Type a few letters" : "Type a few letters, or a new label",
    ifNone: grammar.functions
      ? "The model's tools have no such label for this place."
      : "There are no labels yet. Type a name for the first.",
  };
  if (selection.fields) {
    const [{ node: owner, name }, other] = selection.fields;
    return {
      title: other ? ["Choose a value"] : name ? [`Choose ${name}`] : ["The value of ", quoted(owner)],
      placeholder: "Type a few letters",
      ifNone: "The list has no such value.",
      options: () => forFields(editor.nodes, selection.fields, (own) => editor.textOf(own)),
    };
  }
  if (range) {
    const options = (typed) =>
      withPrecedents(range, forWords(grammar, editor.nodes, range, find(editor.nodes, selection.parent), typed));
    return { ...labels, title: ["Label ", quoted(range)], options };
  }
  if (node === editor.nodes[0]) {
    return {
      ...labels,
      title: [node.kind ? "Change the intent" : "Choose the intent"],
      options: (typed) => forIntent(grammar, editor.nodes, typed),
    };
  }
  return {
    ...labels,
    title: ["Relabel ", chip(node, nameOf(node))],
    waits: true,
    options: (typed) => withPrecedents(node, forBox(grammar, editor.nodes, node.key, typed)),
  };
}
