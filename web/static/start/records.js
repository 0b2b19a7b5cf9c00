// Opening a file of records or positions. One of several games is chosen from a list.

import { post } from "../api.js";
import { $, make } from "../dom.js";
import { ask } from "../tasks.js";

export function openRecords(file, begin) {
  async function open(number) {
    const view = await post(`records?number=${number}`, file);
    $("records").close();
    begin(view);
  }

  function row(game) {
    const fromPosition = game.moves ? `${game.moves} moves from a position` : "a position";
    const length = game.fromPosition ? fromPosition : `${game.moves} moves`;
    const facts = [game.agents.join(", "), game.scores && `scores ${game.scores.join(", ")}`, length];
    const words = [make("strong", {}, `${game.number}. ${game.title}`), make("small", {}, facts.filter(Boolean).join(" · "))];
    return make("button", { onclick: () => ask(() => open(game.number)) }, make("span", {}, ...words));
  }

  async function list(first) {
    const { games, more } = await post(`records/contents?first=${first}`, file);
    if (!$("records").open && games.length === 1 && !more) return open(first);
    $("record-list").replaceChildren(...games.map(row));
    $("record-number").value = first;
    $("next-records").disabled = !more;
    $("next-records").onclick = () => ask(() => list(first + games.length));
    if (!$("records").open) $("records").showModal();
    $("record-list").scrollTop = 0;
  }

  $("record-number").onchange = () => ask(() => list(Number($("record-number").value) || 1));
  $("close-records").onclick = () => $("records").close();
  if (file) ask(() => list(1));
}
