// The page: two views, and the keys that go to whichever is shown.

import { Examples } from "./examples.js";
import { startHeader } from "./header.js";
import { Labelling } from "./labelling.js";
import { dismiss } from "./notices.js";
import { watchStatus } from "./status.js";

const views = {
  labelling: new Labelling({ name: "The file's examples", keys: ["E"], run: () => show("examples") }),
  examples: new Examples({ name: "Back to labelling", keys: ["L"], run: () => show("labelling") }),
};
const tabs = document.querySelectorAll("nav [data-view]");
let shown;

function show(name) {
  shown = views[name];
  dismiss("conflict");
  for (const view of Object.values(views)) view.root.hidden = view !== shown;
  for (const tab of tabs) tab.ariaCurrent = String(tab.dataset.view === name);
  document.activeElement.blur();
  history.replaceState(null, "", `#${name}`);
  shown.enter();
}

for (const tab of tabs) tab.addEventListener("click", () => show(tab.dataset.view));

// A clicked button does not take the focus, so that Enter goes on meaning "accept".
addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());

addEventListener("keydown", (event) => {
  const { target, key } = event;
  const isOwn =
    target.matches("input:not([role=combobox])") || (target.matches("button") && ["Enter", " "].includes(key));
  if (!isOwn && !event.isComposing) shown.onKey(event);
});

show(location.hash === "#examples" ? "examples" : "labelling");
startHeader();
watchStatus();
