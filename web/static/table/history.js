// What has happened: the log and the final score.

import { $, capital, make, showMore } from "../dom.js";

export function drawLog(view, goTo) {
  const line = (event) => {
    const className = event.news ? "news" : event.own ? "own" : "";
    return make("li", event.at === null ? { className: "past" } : { className, onclick: () => goTo(event.at) }, event.text);
  };
  $("log").replaceChildren(...(view.log.length ? view.log.map(line) : [make("li", {}, "No moves yet.")]));
  $("log").scrollTop = $("log").scrollHeight;
  const news = view.at < view.total ? [] : view.log.filter((event) => event.news);
  const texts = (urgent) => news.filter((event) => event.urgent === urgent).map((event) => event.text);
  $("news").replaceChildren(...texts(false).map((text) => make("li", {}, text)));
  $("news").scrollTop = $("news").scrollHeight;
  $("urgent").textContent = view.result ? "" : texts(true).join(" ");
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

showMore($("news"));
