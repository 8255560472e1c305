// Signs in, starts the parts, and holds the keyboard shortcuts.

import * as api from "./api.js";
import { $, notify } from "./dom.js";
import * as jobs from "./jobs.js";
import * as library from "./library.js";
import * as player from "./player.js";
import * as query from "./query.js";
import * as results from "./results.js";
import "./uploads.js";

function start() {
  // The token comes in the link's fragment, which reaches no server log. It leaves the address bar at once.
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) api.keepToken(token);
  history.replaceState(null, "", location.pathname);
  showSignIn(!api.hasToken());
  if (api.hasToken()) jobs.follow();
}

function showSignIn(needed) {
  $("sign-in").hidden = !needed;
  $("app").hidden = needed;
  if (needed) $("sign-in").token.focus();
}

function showLibrary() {
  const videos = library.all();
  $("welcome").hidden = videos.length > 0;
  $("desk").hidden = $("query").hidden = !videos.length;
  query.listScopes();
  if (results.citesForgottenVideo()) results.clear();
  const playing = library.find(player.current()?.id);
  if (playing) player.refresh(playing);
  else if (videos.length) player.cue(videos[0], 0);
  else player.close();
}

function onShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key === "/") query.focus();
  else if (event.key.toLowerCase() === "k") player.toggle();
  else if (/^[1-9]$/.test(event.key)) $("results").querySelectorAll(".row")[event.key - 1]?.click();
  else return;
  event.preventDefault();
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  api.keepToken(event.target.token.value.trim());
  start();
};

addEventListener("signed-out", () => {
  $("sign-in-error").hidden = false;
  showSignIn(true);
});
addEventListener("hashchange", start);
addEventListener("library-changed", showLibrary);
addEventListener("keydown", onShortcut);
// Videos may have been indexed from a terminal in the meantime.
addEventListener("focus", () => api.hasToken() && library.refresh().catch(notify));

results.clear();
start();
