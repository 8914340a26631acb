// The buttons under the calls: one for each value that is picked from a list, in a row for each call.

import { element, showValue } from "./drawing/elements.js";
import { parentOf } from "./draft.js";
import { button, chip } from "./widgets.js";

export function drawFields(editor) {
  const { grammar, nodes } = editor;
  const rows = Map.groupBy(grammar.fields(nodes), ({ node, name }) => (name ? node : parentOf(nodes, node.key)));
  const hasNamesake = (owner) => nodes.some((other) => other !== owner && other.label === owner.label);
  return [...rows].map(([owner, fields]) =>
    element("div", "", [
      chip(owner, owner.label ?? "shared"),
      ...(hasNamesake(owner) ? [element("bdi", "faint", [`“${editor.textOf(owner)}”`])] : []),
      ...fields.map((field) => drawField(field, () => editor.select({ fields: [field] }))),
    ]),
  );
}

function drawField({ node, name, chosen, isRequired = true }, open) {
  const className = chosen.length ? "" : isRequired ? "wanting" : "unset";
  const value = chosen.length ? [" = ", element("b", "", [chosen.map(showValue).join(", ")])] : [];
  return button(`field ${className}`, [name ?? node.label, ...value], open);
}
