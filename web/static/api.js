// Requests to the server, which holds the rules and every game.

import { $ } from "./dom.js";

const PATIENCE_MS = 2500; // before the page explains a wait
export const [UNANSWERED, GONE, STALE, FAILED] = [0, 404, 409, 500];

export class Refusal extends Error {
  constructor(status, message, detail = "") {
    super(message);
    Object.assign(this, { status, detail });
  }
}

function unanswered() {
  throw new Refusal(UNANSWERED, "The server does not answer. Is meadowgym play still running? Your games are kept.");
}

async function send(path, init) {
  const timer = setTimeout(() => ($("waiting").hidden = false), PATIENCE_MS);
  try {
    const response = await fetch(`api/${path}`, init).catch(unanswered);
    if (response.ok) return await response.json().catch(unanswered);
    const reply = await response.json().catch(() => ({}));
    throw new Refusal(response.status, reply.error ?? "The server failed. Its terminal tells why.", reply.detail);
  } finally {
    clearTimeout(timer);
    $("waiting").hidden = true;
  }
}

export const get = (path) => send(path);
export const remove = (path) => send(path, { method: "DELETE" });

/** Send a file as it is, and anything else as JSON. */
export function post(path, body) {
  const file = body instanceof Blob;
  const headers = { "Content-Type": file ? "application/octet-stream" : "application/json" };
  return send(path, { method: "POST", headers, body: file ? body : JSON.stringify(body) });
}
