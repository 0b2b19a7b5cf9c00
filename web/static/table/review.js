// The review: each seat's skill and luck, and the costliest turns.

import { $, drawing, make } from "../dom.js";
import { mark, point } from "./board.js";

/** Mark the move that was played and the better one, by what sets them apart. */
export function markLoss({ played, better }) {
  for (const [kind, move, other] of [["played", played, better], ["better", better, played]]) {
    const shared = move.spots.filter((name) => other.spots.includes(name) && move.arrows.length);
    for (const name of move.spots) shared.includes(name) ? mark(name, "shared") : mark(name, kind, kind);
    for (const arrow of move.arrows) point(arrow, kind, kind);
  }
}

/** How each seat got from what was expected of it to its result. */
function account({ seats, account }) {
  const row = (title, cells, tag) => make("tr", {}, make("th", {}, title), ...cells.map((cell) => make(tag, {}, cell)));
  const head = make("thead", {}, row("", seats.map((seat) => seat.name), "th"));
  return make("table", {}, head, make("tbody", {}, ...account.map(([title, cells]) => row(title, cells, "td"))));
}

/** `onLoss` gets the loss that is clicked. No review hides it all. */
export function drawReview(review, onLoss) {
  $("review").hidden = !review;
  if (!review) return;
  const done = review.done === review.total;
  const item = (loss) => {
    const heading = make("strong", {}, `Turn ${loss.turn}: ${loss.name} lost ${loss.size}`);
    const words = make("span", {}, heading, make("small", {}, `Better at move ${loss.at + 1}: ${loss.better.label}`));
    return make("button", { onclick: () => onLoss(loss) }, words);
  };
  const note = (text) => make("p", { className: "small" }, text);
  const parts = done
    ? [
        account(review),
        ...review.notes.map(note),
        drawing(review.chart),
        note(`What each seat lost by its choices, and gained or lost by the draws, as ${review.adviser} sees it.`),
        make("h2", {}, "Costliest turns"),
        ...(review.losses.length ? review.losses.map(item) : [note(`${review.adviser} finds nothing better.`)]),
      ]
    : [note(`${review.adviser} is going through the game...`), make("progress", { value: review.progress })];
  $("review").replaceChildren(make("h2", {}, "Skill and luck"), ...parts);
  $("review").dataset.done = done;
}
