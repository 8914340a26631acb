// A label is a `kind`, a name (`label`), a `role` and a `group`. Any node serves as its own label.

import { PREFIXES } from "./drawing/tree.js";

export const NO_INTENT = { kind: null, label: null, role: null, group: null };

export const labelOf = ({ kind, label, role = null, group = null }) => ({ kind, label, role, group });
export const labelKey = (node) => JSON.stringify(Object.values(labelOf(node)));
export const sameLabel = (one, other) => labelKey(one) === labelKey(other);

export function nameOf({ kind, label, role, group }) {
  return kind
    ? `${PREFIXES[kind]}${label}${role ? `|role=${role}` : ""}${group ? `|group=${group}` : ""}`
    : "no intent";
}

export function singleIntents(label) {
  const names = label.label?.split("+") ?? [];
  return names.every((name) => name.trim()) ? names.map((name) => ({ ...labelOf(label), label: name })) : [label];
}
