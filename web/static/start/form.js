// The form that starts a game. The server describes every field.

import { $, capital, drawing, make } from "../dom.js";

const PERSON = "person";
const USUAL_OPPONENT = "medium";

let offer; // the games, agents and decks
let chosen; // a game's name
let deck = null; // the one that was last chosen

const isReal = () => $("new-game").elements.place.value === "real";

function select(name, entries, value = entries[0][0]) {
  const options = entries.map(([key, text]) => make("option", { value: key, selected: key === value }, text));
  return make("select", { name }, ...options);
}

function control(field) {
  if (field.kind === "deck") {
    return make("select", { name: field.option, className: "deck", onchange: (event) => chooseDeck(event.target.value) });
  }
  if (field.kind.startsWith("choice")) {
    const entries = field.values.map((value) => [value, capital(value)]);
    return select(field.option, [["", capital(field.default)], ...entries]);
  }
  const type = field.kind === "number" ? "number" : "text";
  return make("input", { name: field.option, type, placeholder: field.default });
}

const labelled = (text, input, help) => make("label", {}, make("span", {}, text), input, help && make("small", {}, help));
const asked = (field) => labelled(field.label, control(field), field.rare && field.help);

/** Fill the list of decks. For a real table, the person's own comes first, and one drawn by chance is no use. */
function chooseDeck(name = deck) {
  const names = offer.decks.filter((each) => !(isReal() && offer.drawnDecks.includes(each)));
  const own = names.filter((each) => !offer.builtInDecks.includes(each));
  deck = names.includes(name) ? name : null;
  const shown = deck ?? (isReal() ? own.at(-1) : null) ?? names[0];
  const lists = document.querySelectorAll("select.deck");
  for (const list of lists) list.replaceChildren(...select("", names.map((each) => [each, each]), shown).options);
  for (const list of lists) list.value = shown;
  $("stand-ins").hidden = !(isReal() && lists.length && !own.includes(shown));
}

function showPlace() {
  const seed = $("new-game").elements.seed;
  seed.disabled = seed.parentNode.hidden = isReal();
  $("begin").textContent = isReal() ? "Set up the table" : "Start the game";
  $("join").hidden = !isReal();
  chooseDeck();
}

function seatRow(seat, fields) {
  const players = [[PERSON, "A person"], ...offer.agents.map((agent) => [agent, `Agent: ${agent}`])];
  const player = labelled(`Player ${seat + 1}`, select("seat", players, seat ? USUAL_OPPONENT : PERSON));
  return make("div", { className: "seat" }, player, ...fields.map(asked));
}

function showSeats(count) {
  const fields = offer.games[chosen].fields.filter((field) => field.kind === "choice_a_seat");
  const rows = [...$("seats").children];
  rows.slice(count).forEach((row) => row.remove());
  for (let seat = rows.length; seat < count; seat++) $("seats").append(seatRow(seat, fields));
}

function showGame(name) {
  chosen = name;
  const { players, fields, hasRules } = offer.games[name];
  $("read-rules").hidden = !hasRules;
  const count = select("players", players.map((number) => [String(number), `${number} players`]));
  count.onchange = () => showSeats(Number(count.value));
  const size = players.length > 1 ? [labelled("Table", count)] : [];
  $("seats").replaceChildren();
  showSeats(players[0]);
  const plain = fields.filter((field) => field.kind !== "choice_a_seat");
  const controls = (rare) => plain.filter((field) => field.rare === rare).map(asked);
  const seed = make("input", { name: "seed", inputMode: "numeric", pattern: "[0-9]*", placeholder: "random" });
  $("fields").replaceChildren(...size, ...controls(false), labelled("Seed", seed));
  $("rare-fields").replaceChildren(...controls(true));
  showPlace();
}

function gameCard([name, game]) {
  const radio = make("input", { type: "radio", name: "game", value: name, className: "unseen" });
  radio.checked = name === chosen;
  radio.onchange = () => showGame(name);
  const words = make("span", {}, make("strong", {}, game.title), make("small", {}, game.blurb));
  return make("label", { className: "plate", dataset: { game: name } }, radio, drawing(game.icon), words);
}

export function buildForm(setup) {
  offer = setup;
  showGame(Object.keys(offer.games)[0]);
  $("games").replaceChildren(...Object.entries(offer.games).map(gameCard));
  $("places").onchange = showPlace;
}

export function offerDecks(setup, name) {
  offer = setup;
  chooseDeck(name);
}

// Anything that is not a whole number goes to the server as typed, to be refused by name.
const number = (text) => (/^-?\d+$/.test(text) ? Number(text) : text);

function optionValue(field, data) {
  if (field.kind === "choice_a_seat") return data.getAll(field.option).map((value) => value || null);
  const text = data.get(field.option).trim();
  if (!text) return null;
  if (field.kind === "numbers") return text.split(/[\s,]+/).map(number);
  return field.kind === "number" ? number(text) : text;
}

export function readForm() {
  const data = new FormData($("new-game"));
  const options = Object.fromEntries(offer.games[chosen].fields.map((f) => [f.option, optionValue(f, data)]));
  if (data.has("players")) options.players = Number(data.get("players"));
  // The seed stays text, since it may be too long for a JavaScript number.
  return { game: chosen, options, seats: data.getAll("seat"), seed: data.get("seed") || null, real: isReal() };
}
