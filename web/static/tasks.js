// The page does one thing at a time, and shows why a thing failed.

import { ABANDONED, FAILED, UNANSWERED } from "./api.js";
import { $, capital } from "./dom.js";

let queue = Promise.resolve();
let pending = 0; // tasks in the queue

export const isBusy = () => pending > 0;
export const dismiss = () => ($("error").hidden = true);

function report(error, task) {
  if (error.status === ABANDONED) return;
  if (error.status === undefined) console.error(error);
  $("error-text").textContent = capital(error.message);
  $("error-detail").textContent = error.detail ?? "";
  Object.assign($("error-more"), { hidden: !error.detail, open: false });
  $("retry").hidden = !(error.status === UNANSWERED || error.status >= FAILED);
  $("retry").onclick = () => ask(task);
  // An open dialog lies over all else, and lets nothing outside it be clicked.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append($("error"));
  $("error").hidden = false;
}

export function enqueue(task) {
  document.body.ariaBusy = String(++pending > 0);
  queue = queue
    .then(task)
    .catch((error) => report(error, task))
    .finally(() => (document.body.ariaBusy = String(--pending > 0)));
}

/** Enqueue what a person asked for, which makes any earlier failure old news. */
export function ask(task) {
  dismiss();
  enqueue(task);
}

$("dismiss").onclick = dismiss;
