// The second view: the examples in the file, with the counts of their labels and what `check` finds in them.

import { element } from "./drawing/elements.js";
import { drawTree } from "./drawing/tree.js";
import { get, post } from "./client.js";
import { drawCommand, obey } from "./commands.js";
import { Editor } from "./editor.js";
import { notify, tell } from "./notices.js";
import { onStatus, status } from "./status.js";
import { button, chip, counted, figure, partsOf } from "./widgets.js";
import { History, attempt, save } from "./changes.js";

export class Examples {
  root = document.querySelector("#examples");
  #parts = partsOf(this.root);
  #editor = new Editor({ actions: () => this.#actions(), commands: () => [] });
  #history = new History();
  #search = { words: "", label: "", finding: "", page: 0 };
  #opened = null; // the line of the row that was last opened
  #elsewhere;

  constructor(elsewhere) {
    this.#elsewhere = elsewhere;
    const { words } = this.#parts;
    this.#editor.root.hidden = true;
    this.root.append(this.#editor.root);
    words.addEventListener("input", () => this.#load({ words: words.value, page: 0 }));
    words.addEventListener("keydown", (event) => {
      if (event.isComposing || !["ArrowDown", "Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      words.blur();
      this.#step(1);
    });
    onStatus((before) => before.version !== status.version && !this.root.hidden && this.#load());
  }

  enter() {
    return this.#load();
  }

  onKey(event) {
    if (this.#editor.root.hidden) obey(this.#commands(), event);
    else this.#editor.onKey(event);
  }

  #commands() {
    return [
      { name: "Search", keys: ["/"], run: () => this.#parts.words.select() },
      { name: "Next", keys: ["ArrowDown"], run: () => this.#step(1) },
      { name: "Previous", keys: ["ArrowUp"], run: () => this.#step(-1) },
      { name: "Undo", keys: ["U", "Ctrl+Z"], isOff: this.#history.isEmpty, run: () => this.#history.undo() },
      this.#elsewhere,
    ];
  }

  #actions() {
    const editor = this.#editor;
    return [
      {
        name: "Save",
        keys: ["Enter", "Ctrl+Enter"],
        className: "primary",
        run: () => attempt(async () => this.#save(await editor.finished())),
      },
      { name: "Cancel", keys: ["Escape"], run: () => this.#cancel() },
      { name: "Out of scope", keys: ["O"], run: () => attempt(() => this.#save(editor.outOfScope())) },
      {
        name: "Delete example",
        keys: ["X"],
        run: () => attempt(async () => this.#done((await post("delete", { id: editor.card.id })).change, "Deleted")),
      },
      { name: "Undo", keys: ["U", "Ctrl+Z"], isOff: !editor.isEdited, run: () => editor.undo() },
    ];
  }

  async #open({ id, line, findings }) {
    this.#edit({ card: await get("example", { id }) }, line, findings);
  }

  #edit(state, line, findings = []) {
    this.#opened = line;
    document.activeElement.blur();
    this.#parts.browsing.hidden = true;
    this.#editor.root.hidden = false;
    this.#editor.show(state);
    this.#editor.describe(element("span", "", [`Line ${figure(line)}`]), ...findings.map(drawRemark));
    scrollTo(0, 0);
  }

  async #save(tree) {
    if (tree) await save(tree, this.#editor.card.id, (change) => this.#done(change, "Saved"));
  }

  async #done(change, told) {
    tell(change === null ? "Nothing was changed" : told);
    if (change !== null) {
      this.#history.add(async () => {
        await post("undo", { change });
        tell("Undone");
        await this.#load();
      });
    }
    await this.#load();
    this.#close();
  }

  #cancel() {
    const [{ state, isEdited }, line] = [this.#editor, this.#opened];
    if (isEdited) {
      this.#history.add(() => this.#edit(state, line));
      tell("Not saved. Undo brings your edits back");
      this.#drawKeys();
    }
    this.#close();
  }

  #close() {
    this.#editor.root.hidden = true;
    this.#parts.browsing.hidden = false;
    this.#focusLine(this.#opened);
  }

  #focusLine(line, options) {
    const rows = [...this.#parts.rows.children];
    (rows.find((row) => row.dataset.line <= line) ?? rows.at(-1))?.focus(options);
  }

  #step(by) {
    const rows = [...this.#parts.rows.children];
    const place = rows.indexOf(document.activeElement);
    (rows[place < 0 ? 0 : place + by] ?? rows[place])?.focus();
  }

  async #load(changes = {}) {
    const search = (this.#search = { ...this.#search, ...changes });
    this.#parts.rows.ariaBusy = "true";
    const found = await get("examples", search).catch((error) => void notify("contact", error.message));
    if (!found || search !== this.#search) return;
    const { line, name } = document.activeElement.dataset;
    this.#draw(found);
    this.#parts.rows.ariaBusy = "false";
    if (line) this.#focusLine(Number(line), { preventScroll: true });
    if (name) [...this.root.querySelectorAll("[data-name]")].find((own) => own.dataset.name === name)?.focus();
  }

  #draw({ rows, found, page, page_size: size, labels, findings }) {
    const parts = this.#parts;
    const { label, finding, words } = this.#search;
    const turn = (name, by, isOff) =>
      named(name, drawCommand({ name, isOff, run: () => this.#load({ page: page + by }).then(() => scrollTo(0, 0)) }));
    const shown = found > size ? `${figure(page * size + 1)}–${figure(page * size + rows.length)} of ` : "";
    const isFiltered = label || finding || words;
    const clear = button("", ["Show all"], () =>
      this.#load({ label: "", finding: "", words: (parts.words.value = ""), page: 0 }),
    );
    parts.found.replaceChildren(
      element("span", "", [shown + counted(found, "example")]),
      ...(isFiltered ? [clear] : []),
    );
    parts.rows.replaceChildren(...rows.map((row) => this.#drawRow(row)));
    parts.none.textContent = found ? "" : isFiltered ? "No example matches." : "The file has no examples yet.";
    parts.pages.replaceChildren(
      ...(found > size ? [turn("Newer", -1, !page), turn("Older", 1, (page + 1) * size >= found)] : []),
    );
    parts.labels.replaceChildren(
      ...labels.map((own) => this.#drawFilter("label", own.key, [chip(own, own.key)], own.count)),
    );
    parts.findings.replaceChildren(...findings.flatMap((own) => this.#drawFinding(own)));
    parts.clean.hidden = findings.length > 0;
    this.#drawKeys();
  }

  #drawKeys() {
    this.#parts.listKeys.replaceChildren(...this.#commands().map(drawCommand));
  }

  #drawRow(row) {
    const about = [element("span", "", [`Line ${figure(row.line)}`]), ...row.findings.map(drawRemark)];
    const drawn = button("row", [element("div", "about", about), drawTree(row.tree)], () =>
      attempt(() => this.#open(row)),
    );
    drawn.dataset.line = row.line;
    return drawn;
  }

  #drawFinding({ message, severity, count, unlisted }) {
    const places = unlisted.map(({ line, detail }) => element("li", "", [`${line ? `Line ${line}: ` : ""}${detail}`]));
    const filter = this.#drawFilter("finding", message, [element("span", severity, [sentence(message)])], count);
    return places.length ? [filter, element("ul", "faint", places)] : [filter];
  }

  #drawFilter(part, value, content, count) {
    const isOn = this.#search[part] === value;
    const children = [...content, element("span", "count", [figure(count)])];
    const drawn = button("", children, () => this.#load({ [part]: isOn ? "" : value, page: 0 }));
    return Object.assign(named(value, drawn), { ariaPressed: String(isOn) });
  }
}

// So that it gets the focus back after a redrawing.
function named(name, drawn) {
  drawn.dataset.name = name;
  return drawn;
}

const sentence = (message) => message[0].toUpperCase() + message.slice(1);

function drawRemark({ message, detail }) {
  return Object.assign(
    element("span", "remark", [`${sentence(message).split(/[;,] /)[0]}${detail && `: ${detail}`}`]),
    { title: message },
  );
}
