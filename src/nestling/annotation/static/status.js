// The header, and all else that changes without this tab's doing: the file, the scoring and the training.

import { Refusal, get, post } from "./client.js";
import { dismiss, notify } from "./notices.js";
import { counted, partsOf } from "./widgets.js";

const SECONDS_BETWEEN = 1;
const parts = partsOf(document.querySelector("header"));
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
  drawHeader();
  if (before.training.state === "running") tellOfTraining();
  tellOfLosses();
  for (const listener of listeners) listener(before);
}

export async function act(route, body) {
  await post(route, body).catch((error) => notify("failure", `Not done: ${error.message}`));
  await refreshStatus();
}

function drawHeader() {
  const { file, examples, model, training } = status;
  const isTraining = training.state === "running";
  document.title = `${file} · Nestling`;
  parts.file.textContent = file;
  parts.count.textContent = examples.toLocaleString("en");
  parts.model.textContent = isTraining
    ? training.message
    : model
      ? `Model: ${model.split(/[\\/]/).at(-1)}`
      : "No model yet";
  parts.model.title = model ?? "";
  parts.retrain.textContent = isTraining ? "Stop" : model ? "Retrain" : "Train";
  parts.retrain.disabled = !examples && !isTraining;
  parts.progress.hidden = !isTraining;
  if (training.share > 0 && training.share < 1) parts.progress.value = training.share;
  else parts.progress.removeAttribute("value");
}

function tellOfTraining() {
  const { state, message } = status.training;
  if (state === "done") notify("training", message, { tone: "good" });
  if (state === "failed") notify("training", `No new model: ${message}`);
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

parts.retrain.addEventListener("click", () => {
  const { state, message } = status.training;
  parts.retrain.blur(); // or the Enter that is meant for a message would stop the training
  dismiss("training");
  if (state === "unavailable") return notify("training", message, { tone: "doubtful" });
  if (state !== "running") status = { ...status, training: { ...status.training, state: "running" } };
  act(state === "running" ? "stop-training" : "retrain");
});
