// The start page: the games to go on with, a new game, a record to open, the decks, and the phone's way in.

import { addressed } from "../address.js";
import { get, post } from "../api.js";
import { $, drawing, takeFile } from "../dom.js";
import { openEditor } from "../editor.js";
import { showRules } from "../rules.js";
import { ask } from "../tasks.js";
import { drawDecks } from "./decks.js";
import { buildForm, offerDecks, readForm } from "./form.js";
import { drawGames } from "./games.js";
import { openRecords } from "./records.js";

let built = false; // the form keeps what was chosen from one game to the next

async function refreshDecks(chosen) {
  const offer = await get("setup");
  offerDecks(offer, chosen);
  drawDecks(offer, refreshDecks);
}

function drawInvitation(invitation) {
  $("phone").hidden = !invitation;
  if (!invitation) return;
  $("phone-code").replaceChildren(drawing(invitation.code));
  $("phone-address").textContent = invitation.address;
}

function join(begin) {
  const game = readForm();
  return openEditor({
    title: "Join a game under way",
    verb: "Join",
    draft: JSON.stringify(game),
    load: (joined) => post("form", { ...game, joined }),
    submit: async (joined) => begin(await post("games", { ...game, joined })),
  });
}

async function readRules() {
  const { game, options } = readForm();
  const rules = await post("rules", { game, options });
  if (!addressed()) showRules(rules);
}

/** `begin` gets the view of a game that is started or opened. */
export async function showStart(begin) {
  const offer = await get("setup");
  if (!built) buildForm(offer);
  built = true;
  offerDecks(offer);
  drawDecks(offer, refreshDecks);
  drawInvitation(offer.invitation);
  await drawGames(offer.games);
  $("new-game").onsubmit = (event) => {
    event.preventDefault();
    ask(async () => addressed() || begin(await post("games", readForm())));
  };
  $("join").onclick = () => ask(() => join(begin));
  $("read-rules").onclick = () => ask(readRules);
  $("record-file").onchange = () => openRecords(takeFile($("record-file")), begin);
  $("start").hidden = Boolean(addressed());
}
