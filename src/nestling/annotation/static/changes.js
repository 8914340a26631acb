// Requests that change something, one at a time, and the way to take each back.

import { drawTree } from "./drawing/tree.js";
import { Refusal, post } from "./client.js";
import { dismiss, notify } from "./notices.js";
import { refreshStatus } from "./status.js";

const main = document.querySelector("main");

// What is asked meanwhile is dropped: a second Enter must not accept a message that was never shown.
export async function attempt(work) {
  if (main.ariaBusy === "true") return;
  main.ariaBusy = "true";
  try {
    dismiss("conflict");
    await work();
    dismiss("failure");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notify(error.status ? "failure" : "contact", error.status ? `Not done: ${error.message}` : error.message);
  } finally {
    main.ariaBusy = "false";
    refreshStatus();
  }
}

// `then` is given the change's number, or null if the file stays as it was. Two trees for one text are the user's to settle.
export async function save(tree, replaces, then) {
  let change;
  try {
    ({ change } = await post("save", { tree, replaces }));
  } catch (error) {
    if (!error.theirs) throw error;
    const actions = {
      "Replace it with mine": () => attempt(() => save(tree, error.theirs.id, then)),
      "Keep it": () => attempt(() => then(null)),
    };
    const text = "Not saved yet: meanwhile, another tab or an edit of the file has given this text another tree.";
    notify("conflict", text, { tone: "doubtful", detail: [drawTree(error.theirs.tree)], actions }).scrollIntoView({
      block: "nearest",
    });
    return;
  }
  await then(change);
}

export class History {
  #steps = [];

  get isEmpty() {
    return !this.#steps.length;
  }

  add(takeBack) {
    this.#steps.push(takeBack);
  }

  undo() {
    return attempt(() => this.#steps.pop()());
  }
}
