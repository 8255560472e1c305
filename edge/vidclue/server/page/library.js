// The list of videos.

import * as api from "./api.js";
import { $, h, icon, markCurrent, notify, toolButton, walkWithArrows } from "./dom.js";
import * as player from "./player.js";
import { clock, count, dotted, recorded } from "./wording.js";

const FILTER_FROM = 10;
let videos = [];
let shown;

export const all = () => videos;
export const find = (id) => videos.find((video) => video.id === id);

/** Fetch the list again, and announce `library-changed` if it differs. */
export async function refresh() {
  videos = await api.get("videos");
  const listing = JSON.stringify(videos);
  if (listing === shown) return;
  shown = listing;
  show();
  dispatchEvent(new Event("library-changed"));
}

export function thumbnail(video, time) {
  const picture = h("img", { alt: "", loading: "lazy", onerror: () => picture.remove() });
  if (video.has_picture) picture.src = api.address(video, "thumbnail", { time });
  return h("span.thumbnail", {}, icon(video.has_picture ? "visual" : "speech"), video.has_picture && picture);
}

function show() {
  const wanted = $("name-filter").value.toLowerCase();
  $("videos").replaceChildren(...videos.filter((video) => video.video.toLowerCase().includes(wanted)).map(row));
  $("library-size").textContent = videos.length ? count(videos.length, "video") : "";
  $("name-filter").hidden = videos.length < FILTER_FROM && !wanted;
  markPlaying();
}

function row(video) {
  const about = h(
    "span.about",
    {},
    h("span.one-line", { dir: "auto" }, video.name),
    h("span.quiet.one-line", {}, dotted(clock(video.duration), !video.complete && "partly indexed")),
    h("span.quiet.one-line", {}, recorded(video)),
  );
  const open = () => player.play(video, 0);
  return h(
    "li",
    {},
    h("button.row", { id: `video-${video.id}`, title: video.video, onclick: open }, thumbnail(video, video.duration / 3), about),
    toolButton("forget", `Forget ${video.name}`, () => forget(video).catch(notify)),
  );
}

async function forget(video) {
  const file = video.uploaded ? "The uploaded copy is deleted too." : "The file itself stays where it is.";
  if (!confirm(`Forget everything about ${video.name}?\n${file}`)) return;
  await api.remove(`videos/${video.id}`);
  await refresh();
}

function markPlaying() {
  markCurrent($("videos"), $(`video-${player.current()?.id}`));
}

$("name-filter").oninput = show;
addEventListener("video-opened", markPlaying);
walkWithArrows($("videos"));
