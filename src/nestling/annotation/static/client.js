// Requests to the command, with the token from the page's address.

import { parseJson } from "./drawing/json.js";

const token = new URLSearchParams(location.search).get("token") ?? "";

export class Refusal extends Error {
  constructor({ detail, theirs }, status) {
    super(detail);
    Object.assign(this, { theirs, status });
  }
}

export const get = (route, query = {}) => request(`api/${route}?${new URLSearchParams(query)}`, {});
export const post = (route, body = {}) => request(`api/${route}`, { method: "POST", body: JSON.stringify(body) });

async function request(address, options) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}`, "Content-Type": "application/json" };
  const stopped = () => {
    throw new Refusal({ detail: "nestling annotate has stopped. All that was shown as saved is in the file" }, 0);
  };
  const response = await fetch(address, { ...options, headers }).catch(stopped);
  const text = await response.text().catch(stopped); // it may stop between an answer's head and its body
  const answer = await Promise.resolve(text)
    .then(parseJson)
    .catch(() => ({ detail: "the request failed; see the terminal" }));
  if (!response.ok) throw new Refusal(answer, response.status);
  return answer;
}
