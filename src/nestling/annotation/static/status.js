// All that changes without this tab's doing: the file, the scoring and the training.

import { Refusal, get, post } from "./client.js";
import { dismiss, notify } from "./notices.js";
import { counted } from "./widgets.js";

const SECONDS_BETWEEN = 1;
const listeners = [];
let asked = 0;
let shown = 0;

export let status = null;

// `listener` is given the status before.
export function onStatus(listener) {
  listeners.push(listener);
}

export async function watchStatus() {
  for (;;) {
    if (!document.hidden || !status) await refreshStatus();
    await new Promise((resolve) => setTimeout(resolve, SECONDS_BETWEEN * 1000));
  }
}

export async function refreshStatus() {
  const number = ++asked;
  let fresh;
  try {
    fresh = await get("status");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return notify("contact", error.message, { actions: {} });
  }
  if (number < shown) return;
  const before = status ?? fresh;
  [status, shown] = [fresh, number];
  dismiss("contact");
  tellOfLosses();
  for (const listener of listeners) listener(before);
}

export async function act(route, body) {
  await post(route, body).catch((error) => notify("failure", `Not done: ${error.message}`));
  await refreshStatus();
}

function tellOfLosses() {
  if (!status.lost) return dismiss("lost");
  const actions = {
    "Put back": () => act("lost", { put_back: true }),
    "Leave out": () => act("lost", { put_back: false }),
  };
  const text = `The file was changed elsewhere, and now lacks ${counted(status.lost, "example")} that you saved here.`;
  notify("lost", text, { tone: "doubtful", actions });
}
