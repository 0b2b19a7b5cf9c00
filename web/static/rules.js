// The dialog that shows a game's rules, as the server words them.

import { $, make } from "./dom.js";

function section({ title, points }) {
  const list = make("ul", {}, ...points.map((point) => make("li", {}, point)));
  return make("section", {}, make("h3", { tabIndex: -1 }, title), list);
}

function shortcut(part) {
  const heading = part.firstChild;
  const onclick = () => {
    heading.focus({ preventScroll: true });
    part.scrollIntoView();
  };
  return make("button", { onclick }, heading.textContent);
}

export function showRules({ title, sections }) {
  const parts = sections.map(section);
  $("rules-title").textContent = `The rules of ${title}`;
  $("rules-text").replaceChildren(make("nav", { ariaLabel: "Sections" }, ...parts.map(shortcut)), ...parts);
  $("rules").showModal();
  $("rules-text").scrollTop = 0;
}

$("close-rules").onclick = () => $("rules").close();
// An agent may have failed meanwhile, and its notice must not be shut in with the rules.
$("rules").onclose = () => $("rules").contains($("error")) && document.body.append($("error"));
