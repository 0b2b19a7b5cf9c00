// Requests to the server, which holds the rules and every game.

import { $ } from "./dom.js";

const PATIENCE_MS = 2500; // before the page explains a wait
export const [UNANSWERED, GONE, STALE, FAILED] = [0, 404, 409, 500];
export const ABANDONED = -1;

let request; // the controller of the one that is under way

export class Refusal extends Error {
  constructor(status, message, detail = "") {
    super(message);
    Object.assign(this, { status, detail });
  }
}

/** Stop waiting for the server, as an agent may never answer. */
export const abandon = () => request?.abort();

function unanswered(error) {
  if (error.name === "AbortError") throw new Refusal(ABANDONED, "The request was abandoned.");
  throw new Refusal(UNANSWERED, "The server does not answer. Is meadowgym play still running? Your games are kept.");
}

async function send(path, init) {
  const timer = setTimeout(() => ($("waiting").hidden = false), PATIENCE_MS);
  const { signal } = (request = new AbortController());
  try {
    const response = await fetch(`api/${path}`, { ...init, signal }).catch(unanswered);
    if (response.ok) return await response.json().catch(unanswered);
    const reply = await response.json().catch(() => ({}));
    throw new Refusal(response.status, reply.error ?? "The server failed. Its terminal tells why.", reply.detail);
  } finally {
    clearTimeout(timer);
    $("waiting").hidden = true;
  }
}

$("stop-waiting").onclick = abandon;

export const get = (path) => send(path);
export const remove = (path) => send(path, { method: "DELETE" });

/** Send a file as it is, and anything else as JSON. */
export function post(path, body) {
  const file = body instanceof Blob;
  const headers = { "Content-Type": file ? "application/octet-stream" : "application/json" };
  return send(path, { method: "POST", headers, body: file ? body : JSON.stringify(body) });
}
