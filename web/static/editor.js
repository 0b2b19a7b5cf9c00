// The dialog in which a person describes a real table. The server gives its tiles and fields, and checks them.

import { STALE } from "./api.js";
import { $, capital, guardClosing, icon, make } from "./dom.js";
import { ask, dismiss } from "./tasks.js";

const DRAFT = "meadowgym table"; // what has been entered of a game to join, which must outlast a reload

let form; // as the server last sent it
let chosen = null; // the name of the tile whose fields are shown
let change; // takes a field's name and its new value

function control(field) {
  if (field.menu) {
    const options = field.choices.map((choice) => make("option", { selected: choice === field.value }, choice));
    const menu = make("select", { dataset: { field: field.name }, onchange: () => change(field.name, menu.value) }, ...options);
    return make("label", {}, make("small", {}, field.label), menu);
  }
  const button = (choice) => {
    const dataset = { field: `${field.name}: ${choice}` };
    return make("button", { ariaPressed: String(choice === field.value), dataset, onclick: () => change(field.name, choice) }, choice);
  };
  return make("div", { role: "group", ariaLabel: field.label }, make("small", {}, field.label), ...field.choices.map(button));
}

function tileButton(tile) {
  const button = make("button", { ariaLabel: capital(tile.title), dataset: { tile: tile.name } }, icon(tile.icon));
  button.append(tile.caption || (tile.icon ? "" : "+"));
  button.classList.toggle("marked", tile.marked);
  button.ariaCurrent = String(tile.name === chosen);
  if (tile.cell) Object.assign(button.style, { gridColumn: tile.cell[0], gridRow: tile.cell[1] });
  button.onclick = () => {
    chosen = tile.name;
    draw();
    document.querySelector("#editor [aria-current=true]").scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  return button;
}

function section({ title, note, tiles }) {
  const grid = make("div", { className: tiles[0].cell ? "tiles map" : "tiles" }, ...tiles.map(tileButton));
  return make("section", {}, make("h3", {}, capital(title)), note && make("p", { className: "small" }, note), grid);
}

/** Everything is made anew, so the focus and the scrolling are put back. */
function draw() {
  const focused = { ...document.activeElement.dataset };
  const maps = () => [...$("editor-sections").querySelectorAll(".map")];
  const [down, across] = [$("editor-sections").scrollTop, maps().map((map) => map.scrollLeft)];
  const tile = form.sections.flatMap((each) => each.tiles).find((each) => each.name === chosen);
  $("editor-note").textContent = form.note;
  $("editor-sections").replaceChildren(...form.sections.map(section));
  $("editor-fields").replaceChildren(...(tile ? [make("h3", {}, capital(tile.title)), ...tile.fields.map(control)] : []));
  $("editor-status").textContent = capital(form.problem) || form.totals;
  $("editor-status").classList.toggle("warning", Boolean(form.problem));
  $("editor-submit").disabled = Boolean(form.problem) || !form.changed;
  $("editor-sections").scrollTop = down;
  maps().forEach((map, number) => (map.scrollLeft = across[number] ?? 0));
  const key = ["field", "tile"].find((name) => focused[name]);
  const controls = key ? [...$("editor").querySelectorAll(`[data-${key}]`)] : [];
  controls.find((each) => each.dataset[key] === focused[key])?.focus({ preventScroll: true });
}

/**
 * Call it in a task. `load` and `submit` take the values that were changed, by the names of their fields.
 * With a `draft`, those are kept under that name until they are submitted or discarded.
 */
export async function openEditor({ title, verb, load, submit, draft }) {
  let values = (draft && JSON.parse(localStorage.getItem(DRAFT))?.[draft]) || {};
  const forget = () => draft && localStorage.removeItem(DRAFT);
  async function show(wanted) {
    [form, values] = [await load(wanted), wanted];
    if (draft) localStorage.setItem(DRAFT, JSON.stringify({ [draft]: values }));
    draw();
  }
  /** If the game has moved on, the form is shown anew, with the same changes. */
  const attempt = (task) =>
    ask(async () => {
      try {
        if ($("editor").open) await task();
      } catch (error) {
        if (error.status === STALE) await show(values);
        throw error;
      }
    });
  form = await load(values);
  change = (name, value) => attempt(() => show({ ...values, [name]: value }));
  $("editor-submit").onclick = () => attempt(() => submit(values).then(forget).then(() => $("editor").close()));
  guardClosing($("editor"), $("editor-close"), () => form.changed, forget);
  [chosen, $("editor-title").textContent, $("editor-submit").textContent] = [null, title, verb];
  dismiss();
  $("editor").showModal();
  draw();
  $("editor-sections").scrollTop = 0;
}
