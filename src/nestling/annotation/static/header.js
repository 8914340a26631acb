// The file's name and size, and the model with its retraining.

import { dismiss, notify } from "./notices.js";
import { act, onStatus, status } from "./status.js";
import { counted, figure, partsOf } from "./widgets.js";

const parts = partsOf(document.querySelector("header"));
let isAwaited = false; // whether a training has begun whose end is yet to be told

export function startHeader() {
  parts.retrain.addEventListener("click", onRetrain);
  onStatus(draw);
  onStatus(tellOfTraining);
}

function draw() {
  const { file, examples, model, training } = status;
  const isTraining = training.state === "running";
  const modelName = model ? `Model: ${model.split(/[\\/]/).at(-1)}` : "No model yet";
  document.title = `${file} · Nestling`;
  parts.file.textContent = file;
  parts.count.textContent = figure(examples);
  parts.model.textContent = isTraining ? training.message : modelName;
  parts.model.title = model ?? "";
  parts.retrain.textContent = isTraining ? "Stop" : model ? "Retrain" : "Train";
  parts.retrain.disabled = !examples && !isTraining;
  parts.progress.hidden = !isTraining;
  if (training.share > 0 && training.share < 1) parts.progress.value = training.share;
  else parts.progress.removeAttribute("value");
}

function tellOfTraining() {
  const { state, message } = status.training;
  if (isAwaited && state === "done") notify("training", message, { tone: "good" });
  if (isAwaited && state === "failed") notify("training", `No new model: ${message}`);
  isAwaited = state === "running";
}

function onRetrain() {
  const { training, examples, trained_on: earlier } = status;
  parts.retrain.blur(); // or the Enter that is meant for a message would stop the training
  dismiss("training");
  if (training.state === "unavailable") return notify("training", training.message, { tone: "doubtful" });
  if (training.state === "running") return act("stop-training");
  if (examples >= (earlier ?? 0)) return retrain();
  const text =
    `The model learnt from ${counted(earlier, "example")}, and the file has ${figure(examples)}. ` +
    "A new model learns from the file alone, so it may be worse: add the earlier examples to the file first.";
  notify("training", text, { tone: "doubtful", actions: { "Retrain anyway": retrain, Cancel() {} } });
}

async function retrain() {
  await act("retrain");
  isAwaited = true; // it may have ended before it was seen to run
  tellOfTraining();
}
