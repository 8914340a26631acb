// The options of options.js for a model of tools, which has no new labels, and has values to choose.

import { showValue } from "./drawing/elements.js";
import { around, changed, find, inserted, newNode, parentOf, relabelled } from "./draft.js";
import { nameOf, sameLabel } from "./labels.js";
import { described, movedEdges } from "./options.js";

export function forWords(grammar, nodes, range, wanted) {
  const parents = wanted ? [wanted] : around(nodes, range).reverse();
  const options = new Map();
  const offer = (base, parent, path) => {
    const added = path.map((label) => newNode(label, range));
    const name = path.map(nameOf).join();
    const made = grammar.conformed(inserted(base, parent, added), added);
    if (options.has(name) || !added.every(({ key }) => find(made, key))) return;
    const moved = parents.length > 1 || parent === nodes[0] ? movedEdges(grammar, nodes, range, path[0]) : null;
    const own = { path, nodes: made, fit: 2, count: -options.size };
    options.set(name, path.length === 1 && moved ? { ...moved, count: own.count } : described(own, nodes, parent));
  };
  for (const parent of parents) {
    const isWithinCall = parent.kind === null && parents.some((own) => own.kind === "intent"); // and so not shared
    if (!isWithinCall) for (const path of grammar.paths(nodes, parent.key)) offer(nodes, parent, path);
  }
  if (parents.includes(nodes[0])) {
    const several = grammar.asSeveral(nodes, range);
    for (const label of grammar.functions) offer(several, several[0], [label]);
  }
  return [...options.values()];
}

export function forBox(grammar, nodes, key) {
  const node = find(nodes, key);
  const slots = grammar.paths(nodes, parentOf(nodes, key).key).filter((path) => path.length === 1);
  return (node.kind === "slot" ? slots.flat() : grammar.functions).flatMap((label) => {
    const made = grammar.conformed(relabelled(nodes, key, label), [node]);
    if (sameLabel(label, node) || !find(made, key)) return [];
    return [described({ path: [label], nodes: made, fit: 2, count: 0 }, nodes)];
  });
}

export function forIntent(grammar, nodes) {
  const labels = [...grammar.functions, grammar.outOfScope];
  const one = labels.map((label) => ({ path: [label], nodes: grammar.asOne(nodes, label) }));
  const several = nodes[0].kind ? [{ text: "several calls", nodes: grammar.asSeveral(nodes) }] : [];
  return [...one, ...several].map((own) => described({ ...own, fit: 2, count: own.nodes.length }, nodes));
}

export function forFields(nodes, fields, textOf) {
  return fields.flatMap(({ node, name, options, chosen, isArray }) => {
    const option = (text, values) => {
      const changes = name
        ? { choices: { ...node.choices, [name]: isArray && values.length ? values : values[0] } }
        : { value: values[0] };
      const made = changed(nodes, node.key, { ...changes, confidence: undefined });
      return {
        text: `${name ?? node.label} ${text}`,
        nodes: made,
        fit: 2,
        count: 0,
        hint: fields[1] && node !== nodes[0] ? `“${textOf(node)}”` : "",
      };
    };
    const listed = options.map((value) => {
      const [text, has] = [`= ${showValue(value)}`, chosen.includes(value)];
      const values = !isArray ? [value] : has ? chosen.filter((own) => own !== value) : [...chosen, value];
      return { ...option(text, values), name: String(value), isChosen: has };
    });
    return name && chosen.length ? [...listed, option("not set", [])] : listed;
  });
}
