// A game on a real table: the pieces to move there, and the draw to enter.

import { $, icon, make } from "../dom.js";

let drawn = ""; // the answers on show. Buttons that stay the same must stay put, or quick taps would miss

export function showErrands(real) {
  const list = ({ whose, steps }) =>
    make("div", {}, make("h2", {}, whose), make("ol", {}, ...steps.map((step) => make("li", {}, step))));
  const errands = real?.errands ?? [];
  $("table").classList.toggle("real", Boolean(real));
  $("errands").hidden = !errands.length;
  $("errand-list").replaceChildren(...errands.map(list));
  $("errands-done").hidden = Boolean(real?.draw);
  $("note").textContent = real?.note ?? "";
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
  $("detail").textContent = $("errands").hidden ? draw.detail : "";
  $("buttons").replaceChildren();
  $("draw").dataset.kind = draw.kind;
  $("answers").toggleAttribute("data-repeats", draw.kind === "die");
  const piece = (answer) => make("span", { title: answer.label }, icon(answer.icon) ?? answer.label);
  const { caption = "", answers = [] } = draw.entered ?? {};
  $("entered").replaceChildren(make("small", {}, caption), ...answers.map(piece));
}

$("errands-done").onclick = () => ($("errands").hidden = true);
