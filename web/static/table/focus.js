// A redraw removes the control that had the focus. Someone who plays by keyboard gets the next one.

import { $ } from "../dom.js";

const NEXT = ["#answers button", "#answer-groups button", "#advised", ".choice.lit", "#buttons button:enabled", "#question"];

let byKeyboard = false;

const isShown = (element) => element.getClientRects().length > 0;

export function restoreFocus() {
  const isLost = [document.body, $("question")].includes(document.activeElement) || !isShown(document.activeElement);
  if (!byKeyboard || !isLost || $("table").hidden) return;
  const controls = NEXT.map((selector) => document.querySelector(selector));
  controls.find((control) => control && isShown(control)).focus({ preventScroll: true });
}

addEventListener("keydown", () => (byKeyboard = true), { capture: true });
addEventListener("pointerdown", () => (byKeyboard = false), { capture: true });
addEventListener("keyup", restoreFocus); // Escape and Enter also close menus and redraw tabs
