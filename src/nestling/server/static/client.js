// Asks the server. Each function gives what was asked for, or {problem, status}, with no status if nothing came.

import { parseJson } from "./drawing/json.js";

const PATIENCE_MS = 20_000;
let alternatives = 2;

// Gives {model}.
export async function describe(token, signal) {
  const { body, ...failure } = await request("play/model", null, token, signal);
  return body ? { model: body } : failure;
}

// Gives {tree, answer}, of which the answer holds the calls.
export async function parse(text, withCalls, token, signal) {
  const tree = await requestTree(text, token, signal);
  const answer = tree.body && withCalls ? await request("call", { text }, token, signal) : {};
  return [tree, answer].find((own) => own.problem) ?? { tree: tree.body, answer: answer.body };
}

async function requestTree(text, token, signal) {
  const ranked = await request("parse", { text, alternatives }, token, signal);
  if (ranked.status !== 422 || !alternatives) return ranked;
  // Either the text is at fault, or this model's decoder has no alternatives. Asking again tells which.
  const plain = await request("parse", { text }, token, signal);
  if (plain.body) alternatives = 0;
  return plain;
}

async function request(path, query, token, signal) {
  const posted = query ? { method: "POST", body: JSON.stringify(query) } : {};
  const headers = query ? { "Content-Type": "application/json" } : {};
  // fetch sends one byte for each character of a header.
  if (token) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`;
  const impatience = new AbortController();
  const timer = setTimeout(() => impatience.abort(), PATIENCE_MS);
  let status;
  try {
    const response = await fetch(path, { ...posted, headers, signal: AbortSignal.any([signal, impatience.signal]) });
    const text = await response.text();
    status = response.status;
    const body = parseJson(text);
    if (response.ok) return { body };
    if (typeof body.detail === "string") return { problem: body.detail, status };
  } catch {
    // No connection, or a proxy's own error page.
  } finally {
    clearTimeout(timer);
  }
  return { problem: status ? `The server answered ${status}, with no tree.` : "The server did not answer.", status };
}
