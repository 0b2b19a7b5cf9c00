// The review: each seat's skill and luck, and the costliest moves.

import { $, drawing, make } from "../dom.js";

/** `onLoss` gets the loss that is clicked. No review hides it all. */
export function drawReview(review, onLoss) {
  $("review").hidden = !review;
  if (!review) return;
  const done = review.done === review.total;
  const item = (loss) => {
    const heading = make("strong", {}, `Move ${loss.at + 1}: ${loss.name} lost ${loss.size}`);
    const words = make("span", {}, heading, make("small", {}, `Better: ${loss.better.label}`));
    return make("button", { onclick: () => onLoss(loss) }, words);
  };
  const note = (text) => make("p", { className: "small" }, text);
  const parts = done
    ? [
        drawing(review.chart),
        note(`What each seat lost by its choices, and gained or lost by the draws, as ${review.adviser} sees it.`),
        make("h2", {}, "Costliest moves"),
        ...(review.losses.length ? review.losses.map(item) : [note(`${review.adviser} finds nothing better.`)]),
      ]
    : [note(`${review.adviser} is going through the game...`), make("progress", { value: review.progress })];
  $("review").replaceChildren(make("h2", {}, "Skill and luck"), ...parts);
  $("review").dataset.done = done;
}
