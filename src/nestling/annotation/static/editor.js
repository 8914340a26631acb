// One tree being corrected: its draft, what is selected in it, and the edits that can be taken back.

import { drawCalls } from "./drawing/calls.js";
import { drawTree } from "./drawing/tree.js";
import { Canvas, rangeOf } from "./canvas.js";
import { post } from "./client.js";
import { drawCommand, drawGroups, drawKey, keyOf, obey } from "./commands.js";
import { changed, find, fromTree, newNode, resized, sameWords, toTree, without } from "./draft.js";
import { editingCommands } from "./bindings.js";
import { drawFields } from "./fields.js";
import { Grammar } from "./grammar.js";
import { listFor } from "./lists.js";
import { dismiss, tell } from "./notices.js";
import { nameOf } from "./labels.js";
import { Picker } from "./picker.js";
import { ToolGrammar } from "./tool-grammar.js";
import { button, stamp } from "./widgets.js";

const SURE = 0.9;

export class Editor {
  card = null; // as the server sent it
  nodes = [];
  // Null; words, as `anchor` and `focus`, with any `parent` that was asked for; a node's `key`; or `fields`.
  selection = null;
  caret = 0; // where selecting by keyboard goes on
  #earlier = [];
  #wasAskedForIntent = false;
  #valued = Promise.resolve();
  #parts = stamp("editor");
  #view;

  // `view` has the `actions()` above the tree, and the `commands()` that lead elsewhere.
  constructor(view) {
    this.#view = view;
    this.root = this.#parts.root;
    this.picker = new Picker(
      this.#parts,
      ({ nodes }) => this.#choose(nodes),
      () => this.drawCommands(),
    );
    this.canvas = new Canvas(this.#parts.canvas, {
      words: (anchor, focus) => this.select({ anchor, focus }),
      box: (key) => this.select({ key }),
      edges: (key, range) => this.resize(key, range),
      nothing: () => this.select(null),
    });
  }

  get isEdited() {
    return this.#earlier.length > 0;
  }

  get range() {
    const { anchor, focus } = this.selection ?? {};
    return anchor === undefined ? undefined : rangeOf(anchor, focus);
  }

  get node() {
    return find(this.nodes, this.selection?.key);
  }

  // All that `show` needs to bring this moment back.
  get state() {
    return { card: this.card, nodes: this.nodes, earlier: this.#earlier };
  }

  show({ card, nodes = fromTree(card.tree, card.words), earlier = [] }) {
    const { vocabulary } = card;
    Object.assign(this, { card, caret: 0, grammar: new (vocabulary.tools.length ? ToolGrammar : Grammar)(vocabulary) });
    this.#earlier = earlier;
    this.#wasAskedForIntent = false;
    this.#drawAlternatives();
    this.#set(nodes, null);
    this.#parts.actions.scrollIntoView({ block: "nearest" });
  }

  describe(...parts) {
    this.#parts.about.replaceChildren(...parts);
  }

  select(selection) {
    this.selection = selection;
    this.caret = this.range?.end ?? this.caret;
    this.picker.open(selection && { waits: selection.waits, ...listFor(this) });
    this.#draw();
  }

  edit(nodes, selection = null) {
    this.#earlier = [...this.#earlier, this.nodes];
    this.#set(changed(nodes, nodes[0].key, { confidence: undefined }), selection);
  }

  undo() {
    const nodes = this.#earlier.at(-1);
    this.#earlier = this.#earlier.slice(0, -1);
    this.#set(nodes, null);
  }

  resize(key, range) {
    const node = find(this.nodes, key);
    const isPossible = range.first >= 0 && range.first < range.end && range.end <= this.card.words.length;
    if (!isPossible || sameWords(node, range)) return this.select({ key });
    const nodes = this.grammar.settled(resized(this.nodes, key, range), node, this.nodes);
    this.#tellOfLosses(nodes);
    this.edit(nodes, find(nodes, key) ? { key } : null);
  }

  remove(node) {
    const nodes = this.grammar.conformed(without(this.nodes, [node]));
    this.#tellOfLosses([...nodes, node]);
    this.caret = node.first;
    this.edit(nodes);
  }

  takeAlternative(number) {
    this.edit(fromTree(this.card.tree.alternatives[number], this.card.words));
  }

  textOf({ first, end }) {
    const { tree, words } = this.card;
    return [...tree.text].slice(words[first][0], words[end - 1][1]).join("");
  }

  outOfScope() {
    return this.#tree([newNode(this.grammar.outOfScope, this.nodes[0])]);
  }

  // The tree to save; or, where it still lacks something, null, with the list that gives it opened.
  async finished() {
    await this.#valued;
    const { grammar, nodes } = this;
    const field = grammar.fields(nodes).find(({ name, chosen }) => !name && !chosen.length);
    // Without tools, a user who insists may leave it out.
    const lacksIntent = grammar.lacksIntent(nodes) && (grammar.functions || !this.#wasAskedForIntent);
    if (!field && !lacksIntent) return this.#tree(grammar.finished(nodes));
    this.#wasAskedForIntent = !field;
    this.select({ ...(field ? { fields: [field] } : { key: nodes[0].key }), waits: true }); // another Enter picks nothing
    const orNone = grammar.functions ? "" : ", or press Ctrl+Enter to save it with none";
    tell(field ? `Choose what “${this.textOf(field.node)}” means first` : `Choose an intent first${orNone}`);
    return null;
  }

  onKey(event) {
    const key = keyOf(event);
    const isTyping =
      this.selection && ([...key].length === 1 || (this.picker.typed && /Left|Right|Space|Delete|Ctrl\+Z/.test(key)));
    const groups = editingCommands(this);
    const commands = [
      ...Object.values(groups).flat(),
      ...this.#actions(),
      ...(this.selection ? [] : this.#view.commands()),
    ];
    if (isTyping && (this.picker.typed || key !== "=")) this.picker.focus();
    else obey(commands, event);
  }

  drawCommands() {
    const elsewhere = this.selection ? [] : this.#view.commands();
    this.#parts.actions.replaceChildren(...this.#view.actions().map(drawCommand));
    this.#parts.keys.replaceChildren(...drawGroups({ ...editingCommands(this), "Go to": elsewhere }));
  }

  // While a list is open, plain keys are the list's.
  #actions() {
    const isFree = (key) => !this.selection || key.startsWith("Ctrl+");
    return this.#view.actions().map((action) => ({ ...action, keys: action.keys?.filter(isFree) }));
  }

  #choose(nodes) {
    this.edit(this.grammar.conformed(nodes));
  }

  #tellOfLosses(nodes) {
    const lost = without(this.nodes, nodes);
    if (lost.length) tell(`Removed ${lost.map(nameOf).join(", ")}`);
  }

  #tree(nodes = this.nodes) {
    return toTree(nodes, this.card.tree.text, this.card.words);
  }

  #set(nodes, selection) {
    dismiss("conflict"); // it was about the tree before
    this.nodes = nodes;
    this.select(selection);
    if (!this.grammar.functions) return;
    this.#parts.calls.ariaBusy = "true";
    this.#valued = this.#fillValues(nodes);
    this.#valued.catch(() => {}); // it is reported if the tree is saved
  }

  // Values come from the server's grammar, which is the model's own.
  async #fillValues(nodes) {
    const { calls, values } = await post("calls", { tree: this.#tree(nodes) });
    if (nodes !== this.nodes) return;
    this.nodes = nodes.map((node, number) => ({ ...node, value: values[number] ?? undefined }));
    this.#parts.calls.replaceChildren(drawCalls(calls));
    this.#parts.calls.ariaBusy = "false";
    this.#draw();
  }

  #draw() {
    const { noIntent, others, outcome } = this.#parts;
    const [root] = this.nodes;
    const node = this.node ?? (this.selection?.fields?.[1] ? undefined : this.selection?.fields?.[0].node);
    this.canvas.draw(this.#tree(this.nodes.map((own) => withDoubtsOnly(own, own === root))), this.card.words, {
      range: this.range,
      anchor: this.selection?.anchor,
      node,
    });
    const name = this.grammar.functions ? "Several calls" : "No intent";
    const sure = root.confidence == null ? "" : `${Math.round(root.confidence * 100)}%`;
    noIntent.replaceChildren(...(root.kind ? [] : [button("", [name], () => this.select({ key: root.key })), sure]));
    others.hidden = Boolean(this.selection) || !this.card.tree.alternatives;
    outcome.hidden = !this.grammar.functions;
    this.#parts.fields.replaceChildren(...drawFields(this));
    this.drawCommands();
  }

  #drawAlternatives() {
    const drawn = (this.card.tree.alternatives ?? []).map((tree, number) =>
      button("alternative", [drawKey(String(number + 1)), drawTree(tree)], () => this.takeAlternative(number)),
    );
    this.#parts.alternatives.replaceChildren(...drawn);
  }
}

// A score on every box would hide the few that need a look. A root with no box has its own beside its button.
function withDoubtsOnly(node, isRoot) {
  return (isRoot ? node.kind : node.confidence < SURE) ? node : { ...node, confidence: undefined };
}
