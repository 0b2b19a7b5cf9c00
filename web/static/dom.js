// Small helpers for building the page. Text is only ever added as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const { dataset = {}, ...rest } = properties;
  const element = Object.assign(document.createElement(tag), rest);
  Object.assign(element.dataset, dataset);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

/** One of the server's drawings, as an element. */
export function drawing(svg) {
  const element = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  return document.adoptNode(element);
}

const icons = new Map();

/** A small drawing that is used again and again, or null if there is none. */
export function icon(svg) {
  if (svg && !icons.has(svg)) icons.set(svg, drawing(svg));
  return svg ? icons.get(svg).cloneNode(true) : null;
}

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** The file that was chosen. The input forgets it, so that choosing it again counts as a change. */
export function takeFile(input) {
  const [file] = input.files;
  input.value = "";
  return file;
}

/** Put a question in a dialog, and resolve to whether the person agreed. */
export async function agrees(title, text, verb) {
  $("consent-title").textContent = title;
  $("consent-text").textContent = text;
  $("consent-yes").textContent = verb;
  $("consent").returnValue = "no";
  $("consent").showModal();
  await new Promise((resolve) => ($("consent").onclose = resolve));
  return $("consent").returnValue === "yes";
}

/** Let a button and Escape close a dialog, with a question first if `isEdited` says that work would be lost. */
export function guardClosing(dialog, button, isEdited, onDiscard) {
  const close = async (event) => {
    event.preventDefault();
    if (isEdited() && !(await agrees("Discard your changes?", "What you entered here is not kept.", "Discard"))) return;
    onDiscard?.();
    dialog.close();
  };
  button.onclick = close;
  dialog.onkeydown = (event) => event.key === "Escape" && close(event);
}

/** Keep `data-more` on a box that scrolls, for a sign of what lies out of sight: "above", "below" or both. */
export function showMore(box) {
  const update = () => {
    const below = box.scrollHeight - box.scrollTop - box.clientHeight;
    box.dataset.more = [box.scrollTop > 2 && "above", below > 2 && "below"].filter(Boolean).join(" ");
  };
  box.addEventListener("scroll", update);
  box.addEventListener("toggle", update, { capture: true });
  new ResizeObserver(update).observe(box);
  new MutationObserver(update).observe(box, { childList: true });
}
