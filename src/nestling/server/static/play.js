// Parses the text as it is typed, and shows the answer.

import { describe, parse } from "./client.js";
import { onMove, remember, remembered } from "./history.js";
import { byId, showModel, showResult } from "./views.js";

const PAUSE_MS = 80;
const SLOW_MS = 3000;
const RETRY_MS = 1500;
const PASSING = [undefined, 502, 503, 504]; // the statuses of a server that is away or busy
const field = byId("text");
let token = ""; // in memory alone, so that it goes with the tab
let model; // asked for again whenever it may have changed
let newest = new AbortController();

async function update() {
  newest.abort();
  const { signal } = (newest = new AbortController());
  const later = (delay, act) => setTimeout(() => signal.aborted || act(), delay);
  byId("result").setAttribute("aria-busy", true);
  await new Promise((resolve) => later(PAUSE_MS, resolve));
  remember(field.value);
  const slow = later(SLOW_MS, () => (byId("problem").textContent ||= "The server is slow to answer. Still waiting…"));
  const outcome = await ask(field.value, signal);
  clearTimeout(slow);
  if (signal.aborted) return;
  const isAway = Boolean(outcome.problem) && PASSING.includes(outcome.status);
  if (isAway) {
    model = undefined;
    later(RETRY_MS, update);
  }
  show(outcome, isAway);
}

async function ask(text, signal) {
  if (!model || !text.trim()) {
    const described = await describe(token, signal);
    if (described.problem) return described;
    model = described.model;
    showModel(model, choose);
  }
  return text.trim() ? parse(text, model.tools.length + model.intents.length > 0, token, signal) : {};
}

function show({ tree, answer, problem = "", status }, isAway) {
  const isLocked = status === 401;
  if (isLocked) problem = token ? "The server refused that token." : "This server needs its token.";
  if (byId("problem").textContent !== problem) byId("problem").textContent = problem; // or each retry is read aloud
  byId("retrying").hidden = !isAway;
  byId("result").setAttribute("aria-busy", false);
  byId("result").hidden = !tree;
  byId("introduction").hidden = Boolean(tree || problem);
  if (tree) showResult(tree, answer);
  if (isLocked) askForToken();
  else if (!isAway) stopAskingForToken();
}

function askForToken() {
  const isNew = byId("unlock").hidden;
  byId("unlock").hidden = false;
  byId("token").setAttribute("aria-invalid", token !== "");
  if (isNew && !field.value) byId("token").focus();
  if (byId("unlock").contains(document.activeElement)) byId("token").select();
}

function stopAskingForToken() {
  if (byId("unlock").contains(document.activeElement)) field.focus();
  byId("unlock").hidden = true;
}

function choose(text) {
  remember("", { finished: true });
  field.value = text;
  finish();
}

// What is typed next replaces the text, and Back returns to it.
function finish() {
  remember(field.value, { finished: true });
  field.focus();
  field.select();
  update();
}

function restore(text) {
  field.value = text;
  update();
}

async function copy({ target: button }) {
  const source = byId(button.dataset.copies);
  let copied = true;
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    // Over plain HTTP, only a page on loopback has that API.
    getSelection().selectAllChildren(source);
    copied = document.execCommand("copy");
  }
  button.textContent = byId("announcement").textContent = copied ? "Copied" : "Selected";
  setTimeout(() => {
    button.textContent = "Copy";
    byId("announcement").textContent = "";
  }, 1500);
}

field.addEventListener("input", update);
field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  finish();
});
byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  token = byId("token").value.trim();
  byId("problem").textContent = ""; // so that a second refusal is seen and heard
  update();
});
for (const button of document.querySelectorAll("[data-copies]")) button.addEventListener("click", copy);
onMove(restore);
restore(field.value || remembered());
