// The person's own decks: uploaded or typed in, and kept by the server.

import { post, remove } from "../api.js";
import { $, agrees, download, guardClosing, icon, make, takeFile } from "../dom.js";
import { ask, dismiss } from "../tasks.js";

const DRAFT = "meadowgym deck"; // what has been typed of a new deck, which must outlast a reload

// Anything that is not a whole number goes to the server as typed, to be refused by name.
const count = (text) => (/^\s*\d*\s*$/.test(text) ? Number(text) : text);
const typedRows = () => [...$("deck-rows").rows].map((row) => [...row.querySelectorAll("input")].map((cell) => count(cell.value)));

function drawSheet(columns, rows) {
  const heading = ({ label, icon: svg }) => make("th", { title: label }, icon(svg), make("span", {}, label));
  $("deck-columns").replaceChildren(make("th", {}, "Card"), ...columns.map(heading));
  const cell = (card) => (value, column) => {
    const ariaLabel = `Card ${card + 1}, ${columns[column].label}`;
    const input = make("input", { value: value || "", inputMode: "numeric", ariaLabel, onfocus: () => input.select() });
    return make("td", {}, input);
  };
  $("deck-rows").replaceChildren(...rows.map((row, card) => make("tr", {}, make("th", {}, card + 1), ...row.map(cell(card)))));
}

/** Edit the kept deck of this name, or with none, a new one. */
function edit(offer, name, changed) {
  const draft = JSON.parse(localStorage.getItem(DRAFT)) ?? { name: "My box", rows: offer.deckSheet.rows };
  const deck = name ? { name, rows: offer.keptDecks[name] } : draft;
  const typed = () => ({ name: $("deck-name").value, rows: typedRows() });
  $("deck-name").value = deck.name;
  drawSheet(offer.deckSheet.columns, deck.rows);
  $("deck-form").oninput = () => name || localStorage.setItem(DRAFT, JSON.stringify(typed()));
  $("deck-form").onsubmit = (event) => {
    event.preventDefault();
    ask(async () => {
      if (!$("deck-editor").open) return;
      const kept = await post("decks", { ...typed(), replaces: name ? [name, deck.rows] : null });
      if (!name) localStorage.removeItem(DRAFT);
      $("deck-editor").close();
      await changed(kept.name);
    });
  };
  const asOpened = JSON.stringify(typed());
  guardClosing($("deck-editor"), $("close-deck"), () => name && JSON.stringify(typed()) !== asOpened); // a new one has its draft
  dismiss();
  $("deck-editor").showModal();
}

function row(offer, name, changed) {
  const lines = [offer.deckSheet.columns.map((column) => column.label), ...offer.keptDecks[name]];
  const forget = async () => {
    if (!(await agrees("Delete this deck?", `${name} cannot be brought back. Its games keep their cards.`, "Delete"))) return;
    ask(() => remove(`decks?name=${encodeURIComponent(name)}`).finally(() => changed()));
  };
  return make(
    "li",
    {},
    make("strong", {}, name),
    make("button", { onclick: () => edit(offer, name, changed) }, "Edit"),
    make("button", { onclick: () => download(`${name}.csv`, `${lines.join("\n")}\n`) }, "Save"),
    make("button", { className: "delete", onclick: forget }, "Delete"),
  );
}

/** `changed` is called after each change, with the name of any deck that was just kept. */
export function drawDecks(offer, changed) {
  Object.assign($("deck-damage"), { hidden: !offer.deckDamage, textContent: offer.deckDamage });
  $("kept-decks").replaceChildren(...Object.keys(offer.keptDecks).map((name) => row(offer, name, changed)));
  $("type-deck").onclick = () => edit(offer, null, changed);
  $("deck-file").onchange = () => {
    const file = takeFile($("deck-file"));
    if (file) ask(async () => changed((await post(`decks/file?name=${encodeURIComponent(file.name)}`, file)).name));
  };
}
