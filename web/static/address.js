// The address names the game that is shown. In the browser's history, the start page lies under every game.

export const addressed = () => location.hash.slice(1);

/** Call this whenever the address changes. */
export function tidyHistory() {
  const id = addressed();
  if (!id || history.state?.overStart) return;
  history.replaceState(null, "", location.pathname);
  history.pushState({ overStart: true }, "", `#${id}`);
}

export const enterGame = (id) => history.pushState({ overStart: true }, "", `#${id}`);
export const leaveGame = () => addressed() && history.back();
