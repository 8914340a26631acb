// What may sit in what. Without tools any nesting is valid, and those that have been seen fit best.

import { childrenOf, sameWords, without } from "./draft.js";
import { NO_INTENT, labelKey, sameLabel, singleIntents } from "./labels.js";

export class Grammar {
  #counts = new Map();
  #kinds = new Set();
  #precedents;
  #roots;

  constructor({ labels, links, joins_intents, out_of_scope, precedents }) {
    this.#precedents = precedents;
    this.labels = labels.filter(({ kind }) => kind !== null);
    this.joinsIntents = joins_intents;
    this.outOfScope = out_of_scope;
    for (const [parent, child, count] of links) {
      this.#counts.set(linkKey(labels[parent], labels[child]), count);
      this.#kinds.add(`${labels[parent]?.kind} ${labels[child].kind}`);
    }
    this.#roots = this.labels.filter((label) => this.count(null, label));
  }

  // With no parent, as a root.
  count(parent, child) {
    const parents = parent ? this.#standingFor(parent) : [null];
    return parents.reduce((total, own) => total + (this.#counts.get(linkKey(own, child)) ?? 0), 0);
  }

  // How often the file gives this label to just these words.
  precedents(range, label) {
    return this.#precedents.find((own) => sameWords(own, range) && sameLabel(own, label))?.count ?? 0;
  }

  nests(parent, child) {
    return this.#kinds.has(`${this.#standingFor(parent)[0]?.kind} ${child.kind}`);
  }

  // Among entities alone, none is wanted.
  lacksIntent([root]) {
    return root.kind === null && !this.count(null, NO_INTENT);
  }

  // After a node has taken new words: in data where slots never hold slots, it replaces those that it covers.
  settled(nodes, node, earlier) {
    const had = earlier.some(({ key }) => key === node.key) ? childrenOf(earlier, node.key) : [];
    const isReplaced = (child) =>
      child.kind === node.kind && !this.nests(node, child) && !had.some(({ key }) => key === child.key);
    return without(nodes, childrenOf(nodes, node.key).filter(isReplaced));
  }

  conformed(nodes) {
    return nodes;
  }

  fields() {
    return [];
  }

  finished(nodes) {
    return nodes;
  }

  // A root whose intent is yet to be chosen may hold what any root does.
  #standingFor(parent) {
    if (parent.kind === null && !this.count(null, NO_INTENT)) return this.#roots;
    return parent.kind === "intent" ? singleIntents(parent) : [parent];
  }
}

const linkKey = (parent, child) => (parent ? labelKey(parent) : "") + labelKey(child);
