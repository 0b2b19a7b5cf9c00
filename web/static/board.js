// Lays out the server's panels, and puts things over the pieces in them.

import { $, drawing, make } from "./dom.js";

const STAGES = ["board", "meadow"]; // the roles that take whatever room is left
const OWNED = ["header", "meadow", "cards"];

let spots = new Map(); // a piece's name -> its sheet and its place on it

function sheetOf(panel) {
  const sheet = make("div", { className: "sheet" }, drawing(panel.svg));
  sheet.style.setProperty("--width", panel.width);
  sheet.style.setProperty("--height", panel.height);
  for (const [name, [x, y, width, height]] of Object.entries(panel.spots)) {
    const [across, down] = [100 / panel.width, 100 / panel.height];
    spots.set(name, { sheet, left: x * across, top: y * down, width: width * across, height: height * down });
  }
  return sheet;
}

export function drawBoard(view) {
  const scrolled = document.querySelector(".stage");
  const scroll = scrolled ? [scrolled.scrollLeft, scrolled.scrollTop] : [0, 0];
  const [left, centre, rivals] = [[], [], new Map()];
  spots = new Map();
  for (const panel of view.panels) {
    const own = panel.seat === view.focus;
    const box = make("div", { className: `panel ${panel.role}` }, sheetOf(panel));
    if (OWNED.includes(panel.role) && !own) {
      if (!rivals.has(panel.seat)) rivals.set(panel.seat, make("section", { className: "plate rival" }));
      rivals.get(panel.seat).append(box);
      continue;
    }
    box.classList.toggle("own", own);
    box.classList.toggle("plate", panel.role !== "board");
    box.classList.toggle("stage", STAGES.includes(panel.role));
    (OWNED.includes(panel.role) || STAGES.includes(panel.role) ? centre : left).push(box);
  }
  $("shared").replaceChildren(...left);
  const column = $(rivals.size ? "left" : "right"); // rivals' Meadows need a column to themselves
  if ($("history").parentNode !== column) column.append($("history"));
  $("centre").replaceChildren(...centre);
  $("rivals").replaceChildren(...rivals.values());
  document.querySelector(".stage").scrollTo(...scroll);
  for (const name of new Set(view.marks)) mark(name, "touched");
}

/** Put an element exactly over a piece, if that piece is on the table. */
export function cover(name, element) {
  if (!spots.has(name)) return;
  const { sheet, ...place } = spots.get(name);
  for (const [side, percent] of Object.entries(place)) element.style[side] = `${percent}%`;
  element.dataset.spot = name;
  element.classList.add("spot");
  sheet.append(element);
}

export function mark(name, kind, text = "") {
  const badge = text && make("span", { className: "badge" }, text);
  cover(name, make("div", { className: `mark ${kind}` }, badge));
}

export function clear(selector) {
  document.querySelectorAll(`.spot${selector}`).forEach((element) => element.remove());
}
