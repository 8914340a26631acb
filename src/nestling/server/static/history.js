// Keeps the text in the address, as /play#text=..., so that it can be reloaded, shared and gone back to.

const LONGEST_IN_ADDRESS = 10_000;
let isFinished = remembered() !== "";

export function remembered() {
  return history.state?.text ?? new URLSearchParams(location.hash.slice(1)).get("text") ?? "";
}

// A finished text keeps its place in the history, and the next one gets a place of its own.
export function remember(text, { finished = false } = {}) {
  if (text !== remembered()) {
    const hash = text && text.length <= LONGEST_IN_ADDRESS ? `#${new URLSearchParams({ text })}` : "";
    history[isFinished ? "pushState" : "replaceState"]({ text }, "", location.pathname + location.search + hash);
    isFinished = false;
  }
  isFinished ||= finished;
}

export function onMove(restore) {
  addEventListener("popstate", () => {
    isFinished = true;
    restore(remembered());
  });
}
