// Requests to the server, which holds the rules and every game.

import { $ } from "./dom.js";

const PATIENCE_MS = 2500; // before the page explains a wait

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function send(path, init) {
  const timer = setTimeout(() => ($("waiting").hidden = false), PATIENCE_MS);
  try {
    const response = await fetch(`api/${path}`, init).catch(() => {
      throw new Refusal(0, "The server does not answer. Is meadowgym play still running?");
    });
    if (response.ok) return response;
    const reply = await response.json().catch(() => ({}));
    throw new Refusal(response.status, reply.error ?? "The server failed. Its terminal tells why.");
  } finally {
    clearTimeout(timer);
    $("waiting").hidden = true;
  }
}

export const get = async (path) => (await send(path)).json();

/** Send a file as it is, and anything else as JSON. */
export async function post(path, body) {
  const file = body instanceof Blob;
  const headers = { "Content-Type": file ? "application/octet-stream" : "application/json" };
  return (await send(path, { method: "POST", headers, body: file ? body : JSON.stringify(body) })).json();
}
