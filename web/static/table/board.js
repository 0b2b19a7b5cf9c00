// Lays out the server's panels, and puts things over the pieces in them.

import { $, drawing, make } from "../dom.js";

const STAGES = ["board", "meadow"]; // the roles that take whatever room is left
const OWNED = ["header", "meadow", "cards"];

let spots = new Map(); // a piece's name -> its sheet and its place on it
let layout = ""; // the game, and whose panels are large
let sheets = []; // one for each panel
let drawn = []; // the SVG that each sheet shows

function rivalPlate() {
  const plate = make("section", { className: "plate rival", title: "Click to enlarge, or to go back", tabIndex: 0 });
  plate.onclick = () => plate.classList.toggle("enlarged");
  plate.onkeydown = (event) => {
    if (event.key === "Enter") plate.click();
    if (event.key === "Escape") plate.classList.remove("enlarged");
  };
  plate.onblur = () => plate.classList.remove("enlarged");
  return plate;
}

/** Make an empty sheet for each panel, in its column. */
function layOut(view) {
  const [left, centre, rivals] = [[], [], new Map()];
  drawn = [];
  sheets = view.panels.map((panel) => {
    const [own, sheet] = [panel.seat === view.focus, make("div", { className: "sheet" })];
    const box = make("div", { className: `panel ${panel.role}` }, sheet);
    if (OWNED.includes(panel.role) && !own) {
      if (!rivals.has(panel.seat)) rivals.set(panel.seat, rivalPlate());
      rivals.get(panel.seat).append(box);
      return sheet;
    }
    box.classList.toggle("own", own);
    box.classList.toggle("plate", panel.role !== "board");
    box.classList.toggle("stage", STAGES.includes(panel.role));
    (OWNED.includes(panel.role) || STAGES.includes(panel.role) ? centre : left).push(box);
    return sheet;
  });
  $("shared").replaceChildren(...left);
  $("centre").replaceChildren(...centre);
  $("rivals").replaceChildren(...rivals.values());
  $("table").classList.toggle("crowded", rivals.size > 1);
  $("table").classList.toggle("unset", !view.panels.length);
  const column = $(rivals.size ? "left" : "right"); // rivals' Meadows need a column to themselves
  if ($("history").parentNode !== column) column.append($("history"));
}

function fill(panel, number) {
  const sheet = sheets[number];
  if (drawn[number] !== panel.svg) sheet.replaceChildren(drawing((drawn[number] = panel.svg)));
  sheet.style.setProperty("--width", panel.width);
  sheet.style.setProperty("--height", panel.height);
  const [across, down] = [100 / panel.width, 100 / panel.height];
  for (const [name, [x, y, width, height]] of Object.entries(panel.spots)) {
    spots.set(name, { sheet, left: x * across, top: y * down, width: width * across, height: height * down });
  }
}

/** Redraws only the panels that changed, which keeps the page quick and its scrolling in place. */
export function drawBoard(view) {
  const wanted = `${view.id} ${view.focus} ${view.panels.length}`;
  if (wanted !== layout) layOut(view);
  layout = wanted;
  spots = new Map();
  clear("");
  view.panels.forEach(fill);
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

/** Draw an arrow from some pieces to another of the same sheet. `kind` and `text` mark that one. */
export function point({ sources, target }, kind = "preview moved", text = "") {
  const { sheet, width: size } = spots.get(target);
  const middle = (names, side, extent) =>
    names.reduce((sum, name) => sum + spots.get(name)[side] + spots.get(name)[extent] / 2, 0) / names.length;
  const aspect = sheet.clientHeight / sheet.clientWidth;
  const [left, top] = [middle(sources, "left", "width"), middle(sources, "top", "height")];
  const [across, down] = [middle([target], "left", "width") - left, (middle([target], "top", "height") - top) * aspect];
  const arrow = make("div", { className: `spot mark arrow ${kind}` });
  const length = Math.hypot(across, down) - size * 0.6; // it stops at the target's edge
  Object.assign(arrow.style, { left: `${left}%`, top: `${top}%`, width: `${length}%`, rotate: `${Math.atan2(down, across)}rad` });
  sheet.append(arrow);
  for (const name of sources) mark(name, text ? "shared" : kind);
  mark(target, kind, text);
}

export function clear(selector) {
  document.querySelectorAll(`.spot${selector}`).forEach((element) => element.remove());
}
