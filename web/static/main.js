// Shows the start page or a game, whichever the address names.

import { addressed, enterGame, leaveGame, tidyHistory } from "./address.js";
import { abandon } from "./api.js";
import { ignoreDoubleClicks } from "./clicks.js";
import { $ } from "./dom.js";
import { showStart } from "./start/start.js";
import { closeTable, openTable, show } from "./table/flow.js";
import { dismiss, enqueue } from "./tasks.js";

/** Go to a game that the server has just made. */
function begin(view) {
  if (addressed()) return; // the person went elsewhere meanwhile, and will find it in the list
  enterGame(view.id);
  $("start").hidden = true;
  show(view);
  scrollTo(0, 0);
}

/** The old page goes at once, even if a request is under way. */
function followAddress() {
  tidyHistory();
  abandon();
  closeTable();
  if (addressed()) dismiss(); // the start page keeps an error, which may say why a game was left
  document.querySelectorAll("dialog[open]").forEach((dialog) => dialog.close());
  $("start").hidden = true;
  if (addressed()) openTable();
  else enqueue(() => showStart(begin));
}

for (const link of [$("brand"), $("leave")]) {
  link.onclick = (event) => {
    event.preventDefault();
    leaveGame();
  };
}
ignoreDoubleClicks();
addEventListener("hashchange", followAddress);
followAddress();
