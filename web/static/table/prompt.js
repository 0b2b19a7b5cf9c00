// What a person is asked: the question, the lit pieces, the tabs and buttons, and a hint's figures.

import { clear, cover, mark, point } from "./board.js";
import { $, icon, make } from "../dom.js";

const touchScreen = matchMedia("(hover: none)");
const narrow = matchMedia("(max-width: 959px)");
const MARGIN = 8; // between the menu and its piece, or the window's edge

let prompt, hint, play;
let tab = null; // the chosen group's name
let tabTurn = null; // the turn in which it was chosen

const sentence = (choice) => `${choice.label}. ${choice.detail}`.trim();
const inGroup = (name) => prompt.choices.filter((choice) => choice.group === name);
const openTab = () => prompt.groups.find((group) => group.name === tab && inGroup(tab).length);

/** The hint's figure for the best of these choices. The figures come best first. A piece has no room for a unit. */
function figure(choices, onPiece = false) {
  const moves = choices.map((choice) => choice.move);
  const [, value] = hint.figures.find(([move]) => moves.includes(move)) ?? [];
  const parts = [moves.includes(hint.best) && "★", value && (onPiece ? value : value + hint.suffix)];
  return parts.filter(Boolean).join(onPiece ? "\n" : " ");
}

function usualDetail() {
  if (!hint) return openTab()?.detail ?? prompt.detail;
  const best = prompt.choices.find((choice) => choice.move === hint.best);
  return `${hint.adviser} suggests: ★ ${best.label}.`;
}

function preview(choices) {
  clear(".preview");
  for (const name of new Set(choices.flatMap((choice) => choice.preview))) mark(name, "preview");
  for (const choice of choices) for (const arrow of choice.arrows) point(arrow);
  const unsaid = choices.length && $("menu").hidden;
  $("detail").textContent = unsaid ? choices.map(sentence).join(" Or: ") : usualDetail();
  $("meaning").textContent = unsaid ? "" : (hint?.meaning ?? (openTab() ?? prompt).legend);
}

function previewing(element, choices) {
  element.onpointerenter = element.onfocus = () => prompt && !touchScreen.matches && preview(choices);
  element.onpointerleave = element.onblur = () => prompt && $("menu").hidden && preview([]);
  return element;
}

function moveButton(choice, ...children) {
  const value = hint && figure([choice]);
  const button = make("button", { dataset: { move: choice.move }, onclick: () => play(choice.move) });
  button.append(...children.filter(Boolean), ...(value ? [make("b", { className: "figure" }, value)] : []));
  return previewing(button, [choice]);
}

export function closeMenu() {
  if ($("menu").hidden) return;
  $("menu").hidden = true;
  if (prompt) preview([]);
}

function openMenu(anchor, choices) {
  const menu = $("menu");
  const words = (choice) => make("span", {}, make("strong", {}, choice.label), make("small", {}, choice.detail));
  menu.replaceChildren(...choices.map((choice) => moveButton(choice, words(choice))));
  for (const item of menu.children) item.role = "menuitem";
  menu.hidden = false;
  menu.firstChild.focus({ preventScroll: true });
  preview(choices);
  // Keep clear of the piece, and of the others that the move would change.
  const changed = [...document.querySelectorAll(".preview")].filter((each) => narrow.matches || each.parentNode === anchor.parentNode);
  const areas = [anchor, ...changed].map((each) => each.getBoundingClientRect());
  const [top, bottom] = [Math.min(...areas.map((area) => area.top)), Math.max(...areas.map((area) => area.bottom))];
  (narrow.matches ? dockMenu : floatMenu)(areas[0], top - MARGIN, bottom + MARGIN);
}

function floatMenu(piece, top, bottom) {
  const { width, height } = $("menu").getBoundingClientRect();
  const left = Math.min(piece.left + piece.width / 2 - width / 2, innerWidth - width - MARGIN);
  $("menu").style.left = `${Math.max(left, MARGIN)}px`;
  $("menu").style.top = `${bottom + height < innerHeight ? bottom : Math.max(top - height, MARGIN)}px`;
}

/** On a phone the menu takes the bar's place, and the page scrolls until neither covers those pieces. */
function dockMenu(piece, _, bottom) {
  $("menu").style.left = $("menu").style.top = "";
  const menu = $("menu").getBoundingClientRect();
  const covered = bottom - menu.top;
  if (covered > 0 && menu.left < piece.right) scrollBy(0, Math.min(covered, piece.top - MARGIN));
}

function lightPiece(name, all) {
  // With tabs, a click plays at once only a move of the open tab. Otherwise it lists what the piece can do.
  const direct = prompt.groups.length ? all.filter((choice) => choice.group === openTab()?.name) : all;
  const choices = direct.length ? direct : all;
  const lit = direct.length > 0 || !openTab();
  const text = hint && lit ? figure(choices, true) : [...new Set(direct.map((choice) => choice.spots[name]))].join("/");
  const piece = make("button", { ariaLabel: choices.map(sentence).join(" Or: ") });
  piece.className = lit ? "choice lit" : "choice";
  if (text) piece.append(make("span", { className: text.startsWith("★") ? "badge best" : "badge" }, text));
  piece.onclick = (event) => {
    event.stopPropagation();
    const unseen = touchScreen.matches && !choices[0].obvious; // a finger cannot hover to see the yield
    if (direct.length === 1 && !unseen) play(direct[0].move);
    else openMenu(piece, choices);
  };
  cover(name, previewing(piece, choices));
}

/** Scroll to the first of these pieces, unless one of them is in sight. */
function reveal(selector) {
  const pieces = [...document.querySelectorAll(selector)];
  const inSight = (piece) => {
    const { x, y, width, height } = piece.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === piece;
  };
  if (!pieces.some(inSight)) pieces[0]?.scrollIntoView({ block: "center", inline: "nearest" });
  return pieces[0];
}

function tabButton(group) {
  const choices = inGroup(group.name);
  const value = hint && figure(choices);
  const button = make("button", { className: "tab", dataset: { group: group.name } });
  button.append(icon(group.icon), group.label, ...(value ? [make("b", { className: "figure" }, value)] : []));
  button.ariaPressed = String(group === openTab());
  button.ariaDisabled = String(!choices.length); // not `disabled`, so that it can still say why
  button.onpointerenter = button.onfocus = () => prompt && ($("detail").textContent = group.detail);
  button.onpointerleave = () => prompt && preview([]);
  button.onclick = () => {
    if (!choices.length) return void ($("detail").textContent = group.detail);
    tab = group === openTab() ? null : group.name;
    draw();
    reveal(".choice.lit")?.focus({ preventScroll: true });
    preview([]);
  };
  return button;
}

function draw() {
  clear(".choice");
  const pieces = new Map();
  for (const choice of prompt.choices) {
    for (const name of Object.keys(choice.spots)) pieces.set(name, [...(pieces.get(name) ?? []), choice]);
  }
  pieces.forEach((choices, name) => lightPiece(name, choices));
  const loose = prompt.choices.filter((choice) => !Object.keys(choice.spots).length);
  const buttons = loose.map((choice) => moveButton(choice, icon(choice.icon), choice.label));
  if (buttons.length === 1) buttons[0].classList.add("primary");
  $("buttons").replaceChildren(...prompt.groups.map(tabButton), ...buttons);
  $("advice").hidden = !(hint || $("keep-hints").checked);
  preview([]);
}

/** Ask what the view asks, if anything. `onMove` gets the text of the chosen move. */
export function showPrompt(view, onMove) {
  [prompt, hint, play] = [view.prompt, null, onMove];
  closeMenu();
  $("meaning").textContent = "";
  $("advice").hidden = true;
  if (!prompt) return;
  const turn = `${view.id} ${prompt.turn}`;
  if (turn !== tabTurn) [tab, tabTurn] = [null, turn];
  $("question").textContent = view.mover === "You" ? prompt.question : `${view.mover}: ${prompt.question}`;
  draw();
  if (!prompt.groups.length) reveal(".choice.lit");
}

export const shownHint = () => hint;

export function showHint(advice) {
  hint = advice;
  tab = prompt.choices.find((choice) => choice.move === hint.best).group;
  draw();
  reveal(".choice:has(.best)");
}

addEventListener("click", closeMenu);
addEventListener("scroll", () => narrow.matches || closeMenu());
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.target.closest("dialog")) return;
  if (!$("menu").hidden) return closeMenu();
  if (!hint) return;
  [hint, tab] = [null, null];
  draw();
});
