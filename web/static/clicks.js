// A double click counts once. Its second half would land on whatever the first had put there.

const [DOUBLE_MS, DOUBLE_PIXELS] = [350, 24];

let last = null; // the click that last got through

function isRepeat(event) {
  if (event.detail === 2) return true;
  // Not every touch screen counts taps, and a mouse goes on counting through deliberate clicks.
  if (!last || !(event.pointerType === "touch" || event.detail > 2)) return false;
  const distance = Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
  return event.timeStamp - last.timeStamp < DOUBLE_MS && distance < DOUBLE_PIXELS;
}

function screen(event) {
  const control = event.target.closest("button, a, li");
  const repeats = control?.closest("[data-repeats]") && last?.repeats;
  if (control && !repeats && isRepeat(event)) {
    event.stopImmediatePropagation();
    event.preventDefault();
    return;
  }
  const { clientX, clientY, timeStamp } = event;
  last = { clientX, clientY, timeStamp, repeats: Boolean(control?.closest("[data-repeats]")) };
}

/** Controls inside an element with `data-repeats`, such as dice to enter, take every click. */
export const ignoreDoubleClicks = () => addEventListener("click", screen, { capture: true });
