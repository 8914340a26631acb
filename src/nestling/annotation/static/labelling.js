// The first view: one message at a time.

import { element } from "./drawing/elements.js";
import { get, post } from "./client.js";
import { obey } from "./commands.js";
import { Editor } from "./editor.js";
import { tell } from "./notices.js";
import { onStatus, status } from "./status.js";
import { counted, figure, partsOf } from "./widgets.js";
import { History, attempt, save } from "./changes.js";

const NO_LOG = "To work through a log, start again with --input FILE.";

export class Labelling {
  root = document.querySelector("#labelling");
  #parts = partsOf(this.root);
  #editor = new Editor(this);
  #history = new History();
  #isTyped = false; // whether the message was typed here, and is not the log's
  #elsewhere;

  constructor(elsewhere) {
    this.#elsewhere = elsewhere;
    const { form, text, back, again, undo } = this.#parts;
    this.#editor.root.hidden = true;
    this.root.append(this.#editor.root);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      attempt(async () => this.#show({ card: await post("open", { text: text.value.trim() }) }, true));
    });
    text.addEventListener("keydown", ({ key }) => key === "Escape" && (back.hidden ? text.blur() : back.click()));
    back.addEventListener("click", () => this.#show(this.#editor.state, this.#isTyped));
    undo.addEventListener("click", () => this.#history.undo());
    again.addEventListener("click", () => attempt(() => post("forget-skips").then(() => this.#next())));
    onStatus(() => this.#describe());
    addEventListener("focus", () => this.root.hidden || this.#dropIfLabelled());
  }

  enter() {
    return this.#editor.card ? this.#dropIfLabelled() : attempt(() => this.#next());
  }

  onKey(event) {
    if (this.#editor.root.hidden) obey([this.#undoing(), ...this.commands()], event);
    else this.#editor.onKey(event);
  }

  actions() {
    return [
      {
        name: "Accept",
        keys: ["Enter", "Ctrl+Enter"],
        className: "primary",
        run: () => attempt(async () => this.#save(await this.#editor.finished())),
      },
      { name: "Skip", keys: ["S"], run: () => attempt(() => this.#skip()) },
      {
        name: "Out of scope",
        keys: ["O"],
        run: () => attempt(() => this.#save(this.#editor.outOfScope(), "Saved as out of scope")),
      },
      this.#undoing(),
    ];
  }

  commands() {
    return [{ name: "Type a message", keys: ["N"], run: () => this.#ask() }, this.#elsewhere];
  }

  #undoing() {
    const isEdited = !this.#editor.root.hidden && this.#editor.isEdited;
    const run = () => (isEdited ? this.#editor.undo() : this.#history.undo());
    return { name: "Undo", keys: ["U", "Ctrl+Z"], isOff: !isEdited && this.#history.isEmpty, run };
  }

  async #save(tree, told = "Saved") {
    if (!tree) return;
    await save(tree, this.#editor.card.id, (change) => {
      tell(change === null ? "The file has this text already" : told);
      return this.#moveOn(change === null ? null : () => post("undo", { change }));
    });
  }

  async #skip() {
    const { text } = this.#editor.card.tree;
    await post("skip", { text });
    tell("Skipped");
    await this.#moveOn(() => post("skip", { text, is_skipped: false }));
  }

  async #moveOn(takeBack) {
    const [state, isTyped] = [this.#editor.state, this.#isTyped];
    if (takeBack) {
      this.#history.add(async () => {
        await takeBack();
        tell("Undone");
        this.#show(state, isTyped);
      });
    }
    await this.#next();
  }

  async #next() {
    const card = await get("next");
    if (card) return this.#show({ card }, false);
    this.#editor.card = null;
    this.#ask();
  }

  // A message that nobody has touched here need not be labelled twice.
  async #dropIfLabelled() {
    const editor = this.#editor;
    const { card } = editor;
    const isUntouched = () => editor.card === card && !editor.root.hidden && !editor.isEdited && !editor.selection;
    if (!card || card.id || !isUntouched()) return;
    const fresh = await post("open", { text: card.tree.text }).catch(() => null);
    if (fresh?.id && isUntouched()) await attempt(() => this.#next());
  }

  #show(state, isTyped) {
    this.#isTyped = isTyped;
    this.#parts.text.blur();
    this.#parts.asking.hidden = this.#parts.waiting.hidden = true;
    this.#editor.root.hidden = false;
    this.#editor.show(state);
    this.#describe();
  }

  #ask() {
    const { asking, waiting, text, back, undo } = this.#parts;
    this.#editor.root.hidden = waiting.hidden = true;
    asking.hidden = false;
    back.hidden = !this.#editor.card;
    undo.hidden = !back.hidden || this.#history.isEmpty;
    text.value = "";
    text.focus();
    this.#describe();
  }

  #describe() {
    if (!status) return;
    const { heading, why, again } = this.#parts;
    const { card } = this.#editor;
    const isDone = !card && status.messages > 0;
    heading.textContent = isDone ? "No messages are left" : "Type a message to label";
    why.textContent = isDone ? whyNoneAreLeft(status) : status.messages ? "" : NO_LOG;
    again.hidden = !isDone || !status.skipped;
    again.textContent = `Show the ${counted(status.skipped, "skipped message")}`;
    if (!card) return;
    const source = card.id ? "Already in the file" : this.#isTyped ? "Typed here" : orderOf(status);
    const doubt = card.tree.out_of_scope ? [element("span", "nl-doubtful", ["Seems out of scope"])] : [];
    this.#editor.describe(element("span", "", [[source, ...tallies(status)].join(" · ")]), ...doubt);
  }
}

const tooLong = (count) => `${counted(count, "message")} too long for the model`;

function whyNoneAreLeft({ skipped, too_long }) {
  const rest = `The rest of the log is in the file, or nearly repeats what is there${skipped ? ", or was skipped" : ""}.`;
  return too_long ? `${rest} Left out: ${tooLong(too_long)}.` : rest;
}

function orderOf({ model, messages, scored }) {
  const all = counted(messages, "message");
  if (!model) return `In the log's order, ${all}`;
  return `Least sure first, among ${scored < messages ? `${figure(scored)} of ${all} read so far` : all}`;
}

function tallies({ saved, skipped, too_long }) {
  const all = [saved && `${figure(saved)} saved`, skipped && `${figure(skipped)} skipped`, too_long && tooLong(too_long)];
  return all.filter(Boolean);
}
