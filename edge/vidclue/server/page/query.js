// The box to ask or search, and the choice of where to look.

import { $, notify } from "./dom.js";
import * as library from "./library.js";
import * as player from "./player.js";
import * as results from "./results.js";

const form = $("query");
const { text, scope, from, to } = form.elements;
const OPEN_VIDEO = "open video";

export function focus() {
  text.focus();
  text.select();
}

export function listScopes() {
  const chosen = scope.value;
  const folders = new Set(library.all().filter((video) => !video.uploaded).map((video) => video.folder));
  const options = [...folders].sort().map((folder) => new Option(folder.split(/[\\/]/).slice(-2).join("/"), folder));
  scope.replaceChildren(new Option("All videos", ""), new Option("This video", OPEN_VIDEO), ...options);
  if (chosen === OPEN_VIDEO || folders.has(chosen)) scope.value = chosen;
}

function where() {
  const range = { start: from.value.trim() || null, end: to.value.trim() || null };
  if (scope.value === OPEN_VIDEO) return { video_id: player.current()?.id, ...range };
  return { folder: scope.value || null, ...range };
}

form.onsubmit = (event) => {
  event.preventDefault();
  notify();
  results[event.submitter.value](text.value, where());
};

text.onkeydown = (event) => {
  if (event.key !== "Enter" || !event.shiftKey) return;
  event.preventDefault();
  form.requestSubmit(form.querySelector("[value=search]"));
};
