// The page's flow. It shows whatever view the server last sent; the game's id is in the address.

import { get, post } from "./api.js";
import { drawBoard, mark } from "./board.js";
import { $, capital, make } from "./dom.js";
import { drawLog, drawResult, drawReview } from "./history.js";
import { closeMenu, showHint, showPrompt } from "./prompt.js";
import { buildForm, readForm } from "./setup.js";

const [GONE, STALE] = [404, 409];

let view = null;
let queue = Promise.resolve();
let pending = 0; // tasks in the queue
let agentTimer;

/** Run tasks one at a time, and show why one failed. */
function enqueue(task) {
  document.body.ariaBusy = String(++pending > 0);
  queue = queue
    .then(task)
    .catch(recover)
    .finally(() => (document.body.ariaBusy = String(--pending > 0)));
}

/** A task for something that the person did. It is dropped if the table changes before its turn comes. */
const deed = (task) => (...args) => {
  const seen = view;
  $("error").hidden = true;
  enqueue(() => view === seen && task(...args));
};

async function recover(error) {
  Object.assign($("error"), { textContent: capital(error.message), hidden: false });
  if (error.status === undefined) console.error(error);
  if (error.status === GONE) location.hash = "";
  if (error.status === STALE) {
    const latest = await get(`games/${view.id}`).catch(() => view);
    if (latest.revision !== view.revision) show(latest);
  }
}

const change = (verb, body = {}) => post(`games/${view.id}/${verb}`, { revision: view.revision, ...body });

/** A change that the server may answer with a question, because it would show something hidden. */
async function changeWithConsent(verb) {
  const reply = await change(verb);
  if (!reply.question) return reply;
  $("consent-text").textContent = reply.question;
  $("consent").returnValue = "no";
  $("consent").showModal();
  await new Promise((resolve) => ($("consent").onclose = resolve));
  return $("consent").returnValue === "yes" ? change(verb, { peek: true }) : null;
}

const look = async (at) => show(await get(`games/${view.id}?at=${at}`));
const goTo = (at) => enqueue(() => look(at));
const step = (by) => enqueue(() => look(Math.max(view.at + by, 0)));
const play = deed(async (move) => show(await change("move", { move })));

function scheduleAgent() {
  clearTimeout(agentTimer);
  const seen = view;
  if (!view?.agentToMove || $("pace").value === "paused") return;
  const advance = async () => view === seen && show(await change("advance"));
  agentTimer = setTimeout(() => enqueue(advance), Number($("pace").value));
}

/** The words and buttons for a view in which no person is asked anything. */
function tell() {
  let [question, detail, buttons] = [view.headline, view.result?.ending ?? "", []];
  if (view.at < view.total) {
    const last = view.log.filter((event) => event.at === view.at).map((event) => event.text);
    question = view.at ? `After move ${view.at} of ${view.total}` : "The opening";
    detail = last.join(" ");
    const label = view.result ? "Go to the end" : "Back to the game";
    buttons = [
      make("button", { onclick: () => step(-1), disabled: view.at === 0 }, "Back"),
      make("button", { onclick: () => step(1) }, "Next"),
      make("button", { className: "primary", onclick: () => goTo(view.total) }, label),
    ];
  } else if (view.agentToMove) {
    question = $("pace").value === "paused" ? `${view.mover} is paused` : `${view.mover} is thinking...`;
  } else if (view.result) {
    buttons = [
      make("button", { onclick: review }, "Review mistakes"),
      make("a", { className: "button primary", href: "#" }, "New game"),
    ];
  }
  $("question").textContent = question;
  $("detail").textContent = detail;
  $("buttons").replaceChildren(...buttons);
}

function show(next) {
  if (next?.id !== view?.id || next?.revision !== view?.revision) drawReview(null);
  const justEnded = next?.result && !view?.result;
  view = next;
  $("start").hidden = Boolean(view);
  $("table").hidden = $("tools").hidden = !view;
  document.documentElement.dataset.theme = view?.theme ?? "night";
  document.title = view ? `${view.title} - MeadowGym` : "MeadowGym";
  scheduleAgent();
  if (!view) return closeMenu();
  $("undo").disabled = !view.canUndo || view.at < view.total;
  $("hint").disabled = !view.prompt;
  drawBoard(view);
  drawResult(view.result);
  showPrompt(view, play);
  if (!view.prompt) tell();
  drawLog(view, goTo);
  if (justEnded) $("result").scrollIntoView({ block: "end" });
}

function begin(next) {
  history.pushState(null, "", `#${next.id}`);
  show(next);
  scrollTo(0, 0);
}

async function showLoss(loss) {
  await look(loss.at);
  for (const name of loss.played.spots) mark(name, "played", "played");
  for (const name of loss.better.spots) mark(name, "better", "better");
  $("question").textContent = `Move ${loss.at + 1}: ${loss.name} lost about ${loss.size}`;
  $("detail").textContent = `Played: ${loss.played.label}. Better: ${loss.better.label}.`;
  document.querySelector(".stage").scrollIntoView({ block: "nearest" });
}

/** The server reviews a few moves for each request. Other tasks can run in between. */
function review() {
  const { id, revision } = view;
  const more = async (first) => {
    if (view?.id !== id || view.revision !== revision) return;
    const progress = await change("review");
    drawReview(progress, (loss) => enqueue(() => showLoss(loss)));
    if (first) $("review").scrollIntoView({ block: "nearest" });
    if (progress.done < progress.total) enqueue(() => more(false));
  };
  enqueue(() => more(true));
}

async function save() {
  const reply = await changeWithConsent("record");
  if (!reply) return;
  const href = URL.createObjectURL(new Blob([reply.text]));
  make("a", { href, download: `${view.game}.jsonl` }).click();
  URL.revokeObjectURL(href);
}

async function undo() {
  const reply = await changeWithConsent("undo");
  if (reply) show(reply);
}

async function upload() {
  const [file] = $("record-file").files;
  $("record-file").value = ""; // so that choosing the same file again counts as a change
  if (file) begin(await post(`records?number=${$("record-number").value || 1}`, file));
}

async function followAddress() {
  const id = location.hash.slice(1);
  if (id) show(await get(`games/${encodeURIComponent(id)}`));
  else show(null);
}

const start = deed(async () => begin(await post("games", readForm())));
$("new-game").onsubmit = (event) => {
  event.preventDefault();
  start();
};
$("record-file").onchange = deed(upload);
$("undo").onclick = deed(undo);
$("save").onclick = deed(save);
$("hint").onclick = deed(async () => showHint(await change("hint")));
$("start-review").onclick = review;
$("back").onclick = () => step(-1);
$("forward").onclick = () => step(1);
$("slider").onchange = () => goTo($("slider").value);
$("pace").onchange = () => show(view);
$("error").onclick = () => ($("error").hidden = true);
addEventListener("click", closeMenu);
addEventListener("scroll", closeMenu);
addEventListener("hashchange", () => enqueue(followAddress));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenu();
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && view && !pending && !event.altKey && !event.target.matches("input, select")) step(by);
});

enqueue(async () => buildForm(await get("setup")));
enqueue(followAddress);
