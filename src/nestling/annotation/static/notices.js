// What the page has to say: a passing line, or a notice that stays until it is dealt with.

import { element } from "./drawing/elements.js";
import { button } from "./widgets.js";

const SECONDS_SHOWN = 4;
const notices = new Map();
let fading;

export function tell(text) {
  const line = document.querySelector("#told");
  line.replaceChildren(element("span", "", [text]));
  clearTimeout(fading);
  fading = setTimeout(() => line.replaceChildren(), SECONDS_SHOWN * 1000);
}

// One for each topic. `actions` maps a button's text to what it does; each also ends the notice.
export function notify(topic, text, { tone = "bad", detail = [], actions = { Dismiss() {} } } = {}) {
  if (notices.get(topic)?.text === text && !detail.length) return;
  dismiss(topic);
  const buttons = Object.entries(actions).map(([name, act]) =>
    button("", [name], () => {
      dismiss(topic);
      act();
    }),
  );
  const drawn = element("div", `notice ${tone}`, [
    element("div", "", [element("p", "", [text]), ...detail]),
    ...buttons,
  ]);
  notices.set(topic, { text, drawn });
  document.querySelector("#notices").append(drawn);
  return drawn;
}

export function dismiss(topic) {
  notices.get(topic)?.drawn.remove();
  notices.delete(topic);
}
