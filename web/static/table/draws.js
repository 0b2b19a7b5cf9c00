// A game on a real table: the pieces to move there, and the draw to enter.

import { $, icon, make, showMore } from "../dom.js";

let drawn = ""; // the answers on show. Buttons that stay the same must stay put, or quick taps would miss
let listed = []; // the steps on show

function list({ whose, steps }) {
  return make("div", {}, make("h2", {}, whose), make("ol", {}, ...steps.map((step) => make("li", {}, step))));
}

export function showErrands(view) {
  const { errands = [], earlierUndos = [], legend, note = "", draw } = view.real ?? {};
  const steps = errands.flatMap((errand) => errand.steps);
  const earlier = earlierUndos.length && make("details", {}, make("summary", {}, "Steps of the Undos before this one"), ...earlierUndos.map(list));
  $("table").classList.toggle("real", Boolean(view.real));
  $("errands").hidden = !(steps.length || earlier);
  $("errand-list").replaceChildren(...[earlier, ...errands.map(list), legend && make("small", {}, legend)].filter(Boolean));
  // A list that has only grown by an agent's turn keeps its place.
  if (steps.length <= listed.length || listed.some((step, place) => step !== steps[place])) $("errand-list").scrollTop = 0;
  listed = steps;
  $("errands-done").hidden = Boolean(draw) || view.agentToMove;
  $("note").textContent = note;
}

function answerButton(answer, onAnswer) {
  const button = make("button", { ariaLabel: answer.label, dataset: { answer: answer.name } }, icon(answer.icon));
  button.append(answer.caption);
  button.onclick = () => onAnswer(answer.name);
  return button;
}

/** Answers in several groups take two taps: the group, then one of its own. */
function offer(draw, onAnswer, open) {
  const groups = [...new Set(draw.answers.map((answer) => answer.group))];
  const tab = (group) =>
    make("button", { ariaLabel: group, ariaPressed: String(group === open), onclick: () => offer(draw, onAnswer, group) }, group);
  const shown = draw.answers.filter((answer) => groups.length === 1 || answer.group === open);
  $("answer-groups").replaceChildren(...(groups.length > 1 ? groups.map(tab) : []));
  $("answers").replaceChildren(...shown.map((answer) => answerButton(answer, onAnswer)));
}

export function showDraw(draw, onAnswer) {
  $("table").classList.toggle("drawing", Boolean(draw));
  $("draw").hidden = !draw;
  const wanted = JSON.stringify(draw?.answers) ?? "";
  if (draw && wanted !== drawn) offer(draw, onAnswer);
  drawn = wanted;
  if (!draw) return;
  $("question").textContent = draw.question;
  $("detail").textContent = draw.detail;
  $("buttons").replaceChildren();
  $("draw").dataset.kind = draw.kind;
  $("answers").toggleAttribute("data-repeats", draw.kind === "die");
  const piece = (answer) => make("span", { title: answer.label }, icon(answer.icon) ?? answer.label);
  const { caption = "", answers = [] } = draw.entered ?? {};
  $("entered").replaceChildren(make("small", {}, caption), ...answers.map(piece));
}

showMore($("errand-list"));
