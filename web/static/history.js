// What has happened: the log, the final score, and the review of lost value.

import { $, capital, make } from "./dom.js";

export function drawLog(view, goTo) {
  const line = (event) => {
    const className = event.news ? "news" : event.own ? "own" : "";
    return make("li", { className, onclick: () => goTo(event.at) }, event.text);
  };
  $("log").replaceChildren(...(view.log.length ? view.log.map(line) : [make("li", {}, "No moves yet.")]));
  $("log").scrollTop = $("log").scrollHeight;
  const news = view.at < view.total ? [] : view.log.filter((event) => event.news);
  $("news").replaceChildren(...news.map((event) => make("li", {}, event.text)));
  Object.assign($("slider"), { max: view.total, value: view.at });
  $("back").disabled = view.at === 0;
  $("forward").disabled = view.at === view.total;
  $("start-review").disabled = view.total === 0;
}

export function drawResult(result) {
  $("result").hidden = !result;
  if (!result) return;
  const cell = (tag) => (value, seat) =>
    make(tag, { className: result.winners.includes(seat) ? "winner" : "" }, value);
  const row = (title, values, tag = "td") => make("tr", {}, make("th", {}, title), ...values.map(cell(tag)));
  const table = make(
    "table",
    {},
    make("thead", {}, row("", result.names, "th")),
    make("tbody", {}, ...Object.entries(result.points).map(([source, points]) => row(source, points))),
    make("tfoot", {}, row("Total", result.scores)),
  );
  const award = result.award && make("span", { className: `award ${result.award}` }, `${capital(result.award)} Award`);
  const seed = result.seed === null ? [] : [make("p", { className: "small" }, `Seed ${result.seed} deals this game again.`)];
  $("result").replaceChildren(make("h2", {}, "Final score", award), table, ...seed);
}

/** `onLoss` gets the loss that is clicked. No review hides the list. */
export function drawReview(review, onLoss) {
  $("review").hidden = !review;
  if (!review) return;
  const item = (loss) => {
    const heading = make("strong", {}, `Move ${loss.at + 1}: ${loss.name} lost ${loss.size}`);
    const words = make("span", {}, heading, make("small", {}, `Better: ${loss.better.label}`));
    return make("button", { onclick: () => onLoss(loss) }, words);
  };
  let note = `By ${review.adviser}'s estimate. Click one to see it.`;
  if (!review.losses.length) note = `${review.adviser} finds nothing better.`;
  if (review.unweighed) note += ` It gave no value to ${review.unweighed} of the moves.`;
  if (review.done < review.total) note = `${review.adviser} has weighed ${review.done} of ${review.total} moves...`;
  const parts = [make("h2", {}, "Costliest moves"), make("p", { className: "small" }, note)];
  $("review").replaceChildren(...parts, ...review.losses.map(item));
  $("review").dataset.done = review.done === review.total;
}
