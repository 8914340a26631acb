// A command has a `name`, `keys` and `run`. Each is a button too, so the mouse can do all that the keys can.

import { element } from "./drawing/elements.js";
import { button } from "./widgets.js";

const SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", Delete: "Del" };

export function keyOf(event) {
  let { key } = event;
  const isSign = [...key].length === 1 && key !== " ";
  // On an Arabic or Russian layout, the letter that the key has in English.
  if (isSign && key > "\u024f" && event.code.startsWith("Key")) key = event.code.slice(3);
  const held = [
    (event.ctrlKey || event.metaKey) && "Ctrl",
    event.altKey && "Alt",
    event.shiftKey && !isSign && "Shift",
  ];
  return [...held.filter(Boolean), isSign ? key.toUpperCase() : key.replace(" ", "Space")].join("+");
}

export function obey(commands, event) {
  const key = keyOf(event);
  const command = commands.find(({ keys, isOff }) => !isOff && keys?.includes(key));
  if (!command) return false;
  event.preventDefault();
  if (!event.repeat || key.includes("Arrow")) command.run(); // a key that is held must not accept unread messages
  return true;
}

export function drawKey(key) {
  return element(
    "span",
    "key",
    key.split(/\+(?!$)/).map((part) => element("kbd", "", [SIGNS[part] ?? part])),
  );
}

export function drawCommand({ name, keys = [], run, isOff = false, className = "" }) {
  const hint = keys.slice(0, 1).map((key) => Object.assign(drawKey(key), { ariaHidden: "true" }));
  return Object.assign(
    button(className, [element("span", "", [name]), ...hint], () => run()),
    { disabled: isOff },
  );
}

export function drawGroups(groups) {
  const shown = Object.entries(groups).map(([title, commands]) => [title, commands.filter(({ name }) => name)]);
  return shown.flatMap(([title, commands]) =>
    commands.length ? [element("section", "", [element("h2", "", [title]), ...commands.map(drawCommand)])] : [],
  );
}
