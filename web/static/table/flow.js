// The flow of a game. The page shows whatever view the server last sent.

import { addressed, leaveGame } from "../address.js";
import { GONE, STALE, UNANSWERED, get, post } from "../api.js";
import { $, agrees, download, make } from "../dom.js";
import { ask, dismiss, enqueue, isBusy } from "../tasks.js";
import { drawBoard, mark } from "./board.js";
import { showDraw, showErrands } from "./draws.js";
import { drawLog, drawResult } from "./history.js";
import { closeMenu, showHint, showPrompt } from "./prompt.js";
import { drawReview } from "./review.js";

const RECONNECT_MS = 3000;

let view = null;
let agentTimer;

const fetchView = (query = "") => get(`games/${encodeURIComponent(addressed())}${query}`);
const change = (verb, body = {}) => post(`games/${view.id}/${verb}`, { revision: view.revision, ...body });

/** A task of the game that is shown now. It lapses if the person leaves, and catches up with other tabs. */
function inGame(task) {
  const id = addressed();
  return async () => {
    try {
      if (view?.id === id) await task();
    } catch (error) {
      if (error.status === GONE && addressed() === id) leaveGame();
      if (error.status === STALE && view?.id === id) show(await fetchView());
      throw error;
    }
  };
}

/** For a press that means the same whatever happens before its turn comes, such as Undo. */
const order = (task) => (...args) => ask(inGame(() => task(...args)));

/** For a choice among the things in view. It is dropped if they change before its turn comes. */
const choice = (task) => (...args) => {
  const seen = view;
  order(() => view === seen && task(...args))();
};

/** A change that the server may answer with a question, because it would show something hidden. */
async function changeWithConsent(verb) {
  const reply = await change(verb);
  if (!reply.question) return reply;
  return (await agrees("This shows what is hidden", reply.question, "Go ahead")) ? change(verb, { peek: true }) : null;
}

const look = async (at) => show(await fetchView(`?at=${at}`));
const goTo = order(look);
const step = order((by) => look(Math.max(view.at + by, 0)));
const play = choice(async (move) => show(await change("move", { move })));

/** Dice can be tapped in faster than the server takes them, so an answer holds while the same are offered. */
function answer(name) {
  const offered = () => JSON.stringify(view.real?.draw?.answers);
  const seen = offered();
  order(async () => offered() === seen && show(await change("answer", { answer: name })))();
}

function scheduleAgent(wait = Number($("pace").value)) {
  clearTimeout(agentTimer);
  const seen = view;
  if (!view?.agentToMove || $("pace").value === "paused") return;
  const advance = async () => {
    if (view !== seen) return;
    try {
      show(await change("advance"));
      if (!$("retry").hidden) dismiss();
    } catch (error) {
      if (view === seen) stall(error);
      throw error;
    }
  };
  agentTimer = setTimeout(() => enqueue(inGame(advance)), wait);
}

function stall(error) {
  $("question").textContent = `${view.mover} could not move`;
  const again = () => (dismiss(), tell(), scheduleAgent(0));
  $("buttons").replaceChildren(make("button", { className: "primary", onclick: again }, "Try again"));
  if (error.status === UNANSWERED) scheduleAgent(RECONNECT_MS);
}

/** The words and buttons for a view in which no person is asked anything. */
function tell() {
  let [question, detail, buttons] = [view.headline, view.result?.ending ?? "", []];
  if (view.at < view.total) {
    const last = view.log.filter((event) => event.at === view.at).map((event) => event.text);
    question = view.at ? `After move ${view.at} of ${view.total}` : "The start";
    detail = last.join(" ");
    const label = view.result ? "Go to the end" : "Back to the game";
    buttons = [
      make("button", { onclick: () => step(-1), disabled: view.at === 0, dataset: { repeats: "" } }, "Earlier"),
      make("button", { onclick: () => step(1), dataset: { repeats: "" } }, "Later"),
      make("button", { className: "primary", onclick: () => goTo(view.total) }, label),
    ];
  } else if (view.agentToMove) {
    question = $("pace").value === "paused" ? `${view.mover} is paused` : `${view.mover} is thinking...`;
  } else if (view.result) {
    buttons = [
      make("button", { onclick: review }, "Skill and luck"),
      make("button", { className: "primary", onclick: leaveGame }, "New game"),
    ];
  }
  $("question").textContent = question;
  $("detail").textContent = detail;
  $("buttons").replaceChildren(...buttons);
}

export function show(next) {
  if (next.id !== addressed()) return; // a reply that came after the person had left
  if (next.id !== view?.id || next.revision !== view.revision) drawReview(null);
  const justEnded = next.result && !view?.result;
  view = next;
  $("table").hidden = $("tools").hidden = false;
  document.documentElement.dataset.theme = view.theme;
  document.title = `${view.title} - MeadowGym`;
  $("undo").disabled = !view.canUndo || view.at < view.total;
  $("hint").disabled = !view.prompt;
  $("save").disabled = !view.panels.length;
  $("save-position").disabled = !view.panels.length || Boolean(view.real?.draw); // a move is half made
  scheduleAgent();
  drawBoard(view);
  drawResult(view.result);
  drawLog(view, goTo);
  showErrands(view.real);
  showDraw(view.real?.draw, answer);
  showPrompt(view, play);
  if (!view.prompt && !view.real?.draw) tell();
  if (justEnded) $("result").scrollIntoView({ block: "center" });
}

export function openTable() {
  const id = addressed();
  enqueue(async () => {
    try {
      if (addressed() === id) show(await fetchView());
    } catch (error) {
      if (error.status !== UNANSWERED && addressed() === id) leaveGame();
      throw error;
    }
  });
}

export function closeTable() {
  view = null;
  clearTimeout(agentTimer);
  closeMenu();
  $("table").hidden = $("tools").hidden = true;
  document.documentElement.dataset.theme = "night";
  document.title = "MeadowGym";
}

async function showLoss(loss) {
  await look(loss.at);
  for (const name of loss.played.spots) mark(name, "played", "played");
  for (const name of loss.better.spots) mark(name, "better", "better");
  $("question").textContent = `Turn ${loss.turn}: ${loss.name} lost about ${loss.size}`;
  $("detail").textContent = `Played at move ${loss.at + 1}: ${loss.played.label}. Better: ${loss.better.label}.`;
  document.querySelector(".stage")?.scrollIntoView({ block: "nearest" });
}

/** The server reviews a few moves for each request. Other tasks can run in between. */
function review() {
  const { revision } = view;
  const more = (first) => async () => {
    if (view.revision !== revision) return;
    const progress = await change("review");
    const done = progress.done === progress.total;
    drawReview(progress, order(showLoss));
    if (first || done) $("review").scrollIntoView({ block: "nearest" });
    if (!done) enqueue(inGame(more(false)));
  };
  order(more(true))();
}

async function save() {
  const { game } = view;
  const reply = await changeWithConsent("record");
  if (reply) download(`${game}.jsonl`, reply.text);
}

async function savePosition() {
  const { game, at } = view;
  download(`${game}-position.json`, (await change(`position?at=${at}`)).text);
}

async function undo() {
  const reply = view.canUndo && (await changeWithConsent("undo"));
  if (reply) show(reply);
}

async function hint() {
  const seen = view;
  const advice = await change("hint");
  if (view === seen) showHint(advice);
}

$("undo").onclick = order(undo);
$("save").onclick = order(save);
$("save-position").onclick = order(savePosition);
$("hint").onclick = order(() => view.prompt && hint());
$("start-review").onclick = review;
$("back").onclick = () => step(-1);
$("forward").onclick = () => step(1);
$("slider").onchange = () => goTo($("slider").value);
$("pace").onchange = () => show(view);
addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && view && !isBusy() && !event.altKey && !event.target.matches("input, select")) step(by);
});
