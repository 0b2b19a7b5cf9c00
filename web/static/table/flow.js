// The flow of a game. The page shows whatever view the server last sent.

import { addressed, leaveGame } from "../address.js";
import { GONE, STALE, UNANSWERED, get, post } from "../api.js";
import { $, agrees, download, make } from "../dom.js";
import { openEditor } from "../editor.js";
import { showRules } from "../rules.js";
import { ask, dismiss, enqueue, isBusy } from "../tasks.js";
import { drawBoard } from "./board.js";
import { showDraw, showErrands } from "./draws.js";
import { restoreFocus } from "./focus.js";
import { drawLog, drawResult } from "./history.js";
import { closeMenu, showHint, shownHint, showPrompt } from "./prompt.js";
import { drawReview, markLoss } from "./review.js";

const RECONNECT_MS = 3000;
const PAGE = Math.random().toString(36).slice(2); // tells this page's changes from those of other tabs
const [PACE, HINTS] = ["meadowgym pace", "meadowgym hints"]; // what a tab keeps through a reload

let view = null;
let agentTimer;
let reviewed = null; // the game and revision whose review is open, for which agents wait

const fetchView = (query = "") => get(`games/${encodeURIComponent(addressed())}${query}`);
const moment = () => `${view.id} ${view.revision}`;

/** The token lets the server know a change that is sent again, after its reply was lost. */
function change(verb, body = {}) {
  const token = [PAGE, view.revision, verb, body.move, body.answer].join(" ");
  return post(`games/${view.id}/${verb}`, { revision: view.revision, token, ...body });
}

/** A task of the game that is shown now. It lapses if the person leaves, and catches up with other tabs. */
function inGame(task) {
  const id = addressed();
  return async () => {
    try {
      if (view?.id === id) return await task();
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

/** Why the agent that is to move does not, and the words on the button that lets it. */
function pause() {
  if ($("editor").open) return [`${view.mover} waits`];
  if (view.agentWaits) return [`Move the pieces. Next: ${view.mover}`, "Done, go on"];
  if (reviewed === moment()) return [`${view.mover} waits while you read the review`, "Play on"];
  return $("pace").value === "paused" && [`${view.mover} is paused`, "Play one turn"];
}

/** With no `wait`, an agent moves at the chosen pace, unless it is paused. */
function scheduleAgent(wait) {
  clearTimeout(agentTimer);
  const seen = view;
  if (!view?.agentToMove || (wait === undefined && pause())) return;
  const advance = async () => {
    if (view !== seen || (wait === undefined && pause())) return;
    try {
      show(await change("advance"));
      if (!$("retry").hidden) dismiss();
    } catch (error) {
      if (view === seen) stall(error);
      throw error;
    }
  };
  const delay = wait ?? Number($("pace").value);
  if (delay) agentTimer = setTimeout(() => enqueue(inGame(advance)), delay);
  else enqueue(inGame(advance));
}

/** Call it when a reason to pause may have come or gone. */
function resumeAgent() {
  scheduleAgent();
  if (view?.agentToMove) tell();
}

function letAgentMove() {
  dismiss();
  $("question").textContent = `${view.mover} is thinking...`;
  $("buttons").replaceChildren();
  scheduleAgent(0);
}

function stall(error) {
  $("question").textContent = `${view.mover} could not move`;
  $("buttons").replaceChildren(make("button", { className: "primary", onclick: letAgentMove }, "Try again"));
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
    const [why, label] = pause() || [`${view.mover} is thinking...`];
    question = why;
    if (label) buttons = [make("button", { id: "go-on", className: "primary", onclick: letAgentMove }, label)];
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
  $("open-rules").hidden = !view.hasRules;
  $("keep-hints").checked = sessionStorage.getItem(HINTS) === view.id;
  Object.assign($("correct"), { hidden: !view.onRealTable, disabled: !view.real?.canCorrect });
  $("save").disabled = !view.panels.length;
  $("save-position").disabled = !view.panels.length || Boolean(view.real?.draw); // a move is half made
  scheduleAgent();
  drawBoard(view);
  drawResult(view.result);
  drawLog(view, goTo);
  showErrands(view);
  showPrompt(view, play); // first, so that a control of the old prompt says nothing as it goes
  showDraw(view.real?.draw, answer);
  if (!view.prompt && !view.real?.draw) tell();
  if (justEnded) $("result").scrollIntoView({ block: "center" });
  if (view.prompt && $("keep-hints").checked) enqueue(inGame(() => view === next && hint()));
  restoreFocus();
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
  markLoss(loss);
  $("question").textContent = `Turn ${loss.turn}: ${loss.name} lost about ${loss.size}`;
  $("detail").textContent = `Played at move ${loss.at + 1}: ${loss.played.label}. Better: ${loss.better.label}.`;
  document.querySelector(".stage")?.scrollIntoView({ block: "nearest" });
}

/** The server reviews a few moves for each request. Other tasks can run in between, but no agent moves. */
function review() {
  const more = (first) => async () => {
    if (first) reviewed = moment();
    if (reviewed !== moment()) return;
    if (first && view.agentToMove) tell();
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
  if (view !== seen) return;
  showHint(advice);
  restoreFocus();
}

async function doAsAdvised() {
  const { best } = shownHint() ?? (await change("hint"));
  show(await change("advised", { move: best }));
}

function correct() {
  const load = (values) => inGame(() => change("form", { values }))();
  const submit = (values) => inGame(async () => show(await change("correct", { values })))();
  return openEditor({ title: "Correct the page", verb: "Correct", load, submit });
}

async function readRules() {
  const { id } = view;
  const rules = await get(`games/${id}/rules`);
  if (view?.id === id) showRules(rules);
}

$("undo").onclick = order(undo);
$("save").onclick = order(save);
$("save-position").onclick = order(savePosition);
$("hint").onclick = order(() => view.prompt && hint());
$("open-rules").onclick = order(readRules);
$("advised").onclick = choice(doAsAdvised);
$("keep-hints").onchange = () => sessionStorage.setItem(HINTS, $("keep-hints").checked ? view.id : "");
$("correct").onclick = order(correct);
$("editor").onclose = resumeAgent;
$("errands-done").onclick = choice(async () => showErrands(await change("done")));
$("start-review").onclick = review;
$("back").onclick = () => step(-1);
$("forward").onclick = () => step(1);
$("slider").onchange = () => goTo($("slider").value);
$("pace").value = sessionStorage.getItem(PACE) ?? $("pace").value;
$("pace").onchange = () => {
  sessionStorage.setItem(PACE, $("pace").value);
  resumeAgent();
};
addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && view && !isBusy() && !event.altKey && !event.target.closest("input, select, dialog")) step(by);
});
