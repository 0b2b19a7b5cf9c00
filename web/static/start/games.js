// The games that the table keeps.

import { enterGame } from "../address.js";
import { get, remove } from "../api.js";
import { $, agrees, icon, make } from "../dom.js";
import { ask } from "../tasks.js";

const [AT_FIRST, GROWTH] = [4, 5]; // how many are listed, and by what factor more are

let count = AT_FIRST;

function facts(game) {
  const when = new Date(game.played * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const names = Array.isArray(game.names) && game.names.length > 1 && game.names.join(", ");
  return [game.real && "On your table", names, game.moves > 0 && `move ${game.moves}`, when].filter(Boolean).join(" · ");
}

function row(game, forms) {
  const words = make("span", {}, make("strong", {}, game.title), make("span", {}, game.status), make("small", {}, facts(game)));
  const link = make("a", { href: `#${game.id}`, className: game.over ? "over" : "" }, icon(forms[game.game]?.icon), words);
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // a new tab
    event.preventDefault();
    enterGame(game.id);
    dispatchEvent(new Event("hashchange"));
  };
  const bin = make("button", { className: "delete", ariaLabel: `Delete this game of ${game.title}` }, "Delete");
  bin.onclick = async () => {
    if (!(await agrees("Delete this game?", `${game.title}: ${facts(game)}. It cannot be brought back.`, "Delete"))) return;
    ask(() => remove(`games/${game.id}`).finally(() => drawGames(forms)));
  };
  return make("li", {}, link, bin);
}

export async function drawGames(forms) {
  const { games, total } = await get(`games?count=${count}`);
  $("kept").hidden = !total;
  $("kept-games").replaceChildren(...games.map((game) => row(game, forms)));
  Object.assign($("more-games"), { hidden: games.length === total, textContent: `Show more (${total - games.length})` });
  $("more-games").onclick = () => {
    count = Math.min(count * GROWTH, total);
    ask(() => drawGames(forms));
  };
}
