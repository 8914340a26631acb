// The grammar of a model of tools: a label sits only where a schema has it, and as often as it may.

import { childrenOf, contains, newNode, overlaps, relabelled, without } from "./draft.js";
import { Grammar } from "./grammar.js";
import { NO_INTENT } from "./labels.js";

const NOTHING = { parameters: [] };
const slot = (name) => ({ kind: "slot", label: name });
const named = (owner, name) => owner.parameters.find((own) => own.name === name && !own.unlearnable);
const optionsOf = (parameter) => (parameter.type === "boolean" ? [true, false] : parameter.enum);

export class ToolGrammar extends Grammar {
  #tools;
  #shared; // what may stand beside several calls

  constructor(vocabulary) {
    super(vocabulary);
    this.#tools = new Map(vocabulary.tools.map((tool) => [tool.name, tool]));
    const parameters = vocabulary.tools.flatMap((tool) => tool.parameters).reverse();
    this.#shared = { parameters: [...new Map(parameters.map((own) => [own.name, own])).values()] };
    this.functions = vocabulary.tools.map(({ name }) => ({ kind: "intent", label: name }));
  }

  // The slots that a node may hold: each alone, and behind the objects that it would need.
  paths(nodes, key) {
    const below = (owner) =>
      owner.parameters
        .filter((own) => !own.unlearnable && own.type !== "boolean")
        .flatMap((own) => [[slot(own.name)], ...below(own).map((path) => [slot(own.name), ...path])]);
    return below(this.#placed(nodes).get(key) ?? NOTHING);
  }

  lacksIntent(nodes) {
    return !nodes.some(({ kind }) => kind === "intent");
  }

  settled(nodes, node) {
    return this.conformed(nodes, [node]);
  }

  // Without what the schemas refuse. Of too many values for one parameter, the `favoured` stay.
  conformed(nodes, favoured = []) {
    const placed = this.#placed(nodes);
    const kept = nodes.filter(({ key }) => placed.has(key));
    const isFavoured = (node) => favoured.some(({ key }) => key === node.key);
    const surplus = kept
      .filter(({ kind }) => kind !== null)
      .flatMap(({ key }) => {
        const said = Map.groupBy(childrenOf(kept, key), (child) => placed.get(child.key));
        return [...said].flatMap(([parameter, own]) => {
          const most = parameter.is_array ? (parameter.max_items ?? Infinity) : 1;
          return own.toSorted((one, other) => isFavoured(other) - isFavoured(one)).slice(most);
        });
      });
    if (surplus.length) return this.conformed(without(kept, surplus), favoured);
    const fields = this.fields(kept);
    return kept.map((node) => withLegalValues(node, fields));
  }

  // What is picked from a list: an enum slot's value (with no `name`), and arguments that no words carry.
  fields(nodes) {
    const placed = this.#placed(nodes);
    return nodes
      .filter(({ key, kind }) => kind !== null && placed.has(key))
      .flatMap((node) => {
        const owner = placed.get(node.key);
        if (owner.type === "enum") return [{ node, options: owner.enum, chosen: [node.value ?? []].flat() }];
        const said = childrenOf(nodes, node.key).map(({ label }) => label);
        return unsaid(owner, said).map(([name, parameter]) => ({
          node,
          name,
          options: optionsOf(parameter),
          isArray: parameter.is_array,
          isRequired: parameter.required && !parameter.has_default,
          chosen: [node.choices?.[name] ?? []].flat(),
        }));
      });
  }

  // Under a root with no intent, leaving `range` free for another call.
  asSeveral(nodes, range = { first: nodes[0].end, end: nodes[0].end }) {
    const [root, ...below] = nodes;
    if (root.kind === null) return nodes;
    const several = { ...root, ...NO_INTENT, choices: undefined };
    const sides = [
      { first: 0, end: range.first },
      { first: range.end, end: root.end },
    ].map((side) => {
      const own = childrenOf(nodes, root.key).filter((child) => contains(side, child));
      return own.length
        ? { first: own[0].first, end: own.at(-1).end, weight: root.end * own.length }
        : { ...side, weight: side.end - side.first };
    });
    const [side] = sides.sort((one, other) => other.weight - one.weight);
    if (!side.weight || !this.#tools.has(root.label)) return [several, ...below];
    const clear = below.filter((node) => contains(side, node) || !overlaps(side, node));
    const place = clear.filter((node) => node.first < side.first).length;
    return [several, ...clear.toSpliced(place, 0, { ...newNode(root, side), choices: root.choices })];
  }

  asOne(nodes, label) {
    const calls = nodes.slice(1).filter(({ kind }) => kind === "intent");
    const [root, ...below] = relabelled(without(nodes, calls), nodes[0].key, label);
    const { choices } = calls.find((call) => call.label === label.label) ?? root;
    return this.conformed([{ ...root, choices }, ...below]);
  }

  // One call is the root itself, as the model has learnt it.
  finished(nodes) {
    const calls = nodes.filter(({ kind }) => kind === "intent");
    return nodes[0].kind === null && calls.length === 1 ? this.asOne(nodes, calls[0]) : nodes;
  }

  // The tool or parameter of each node that has one where it stands.
  #placed([root, ...below]) {
    const placed = new Map([[root.key, root.kind === null ? this.#shared : (this.#tools.get(root.label) ?? NOTHING)]]);
    const open = [root];
    for (const node of below) {
      while (open.at(-1).end <= node.first) open.pop();
      const parent = open.at(-1);
      const own =
        node.kind === "slot"
          ? named(placed.get(parent.key), node.label)
          : parent.kind === null && this.#tools.get(node.label);
      if (!own) continue;
      placed.set(node.key, own);
      open.push(node);
    }
    return placed;
  }
}

// An object with no words of its own has its choices on its holder, as `options.express`.
function unsaid(owner, said) {
  return owner.parameters
    .filter((own) => !own.unlearnable && (!said.includes(own.name) || own.is_array))
    .flatMap((own) => {
      if (optionsOf(own).length) return [[own.name, own]];
      return own.is_array ? [] : unsaid(own, []).map(([name, inner]) => [`${own.name}.${name}`, inner]);
    });
}

function withLegalValues(node, fields) {
  const legal = fields.filter(
    (field) => field.node === node && field.chosen.length && field.chosen.every((own) => field.options.includes(own)),
  );
  const isEnum = fields.some((field) => field.node === node && !field.name);
  const choices = legal.filter(({ name }) => name).map(({ name }) => [name, node.choices[name]]);
  return { ...node, value: isEnum && !legal.length ? undefined : node.value, choices: Object.fromEntries(choices) };
}
