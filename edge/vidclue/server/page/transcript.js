// The open video's speech, which follows playback.

import * as api from "./api.js";
import { $, h, markCurrent, walkWithArrows } from "./dom.js";
import { clock } from "./wording.js";

// A browser may land a seek a few milliseconds before the time that was asked for.
const SEEK_SLACK = 0.05;
const list = $("transcript");
let lines = [];
let spoken = null;
let position = 0;
let seek;
let loading = new AbortController();

export const onSeek = (handler) => (seek = handler);

export async function open(video) {
  loading.abort();
  const { signal } = (loading = new AbortController());
  const say = (text) => list.replaceChildren(h("div.empty", {}, h("p", {}, text)));
  [lines, spoken] = [[], null];
  say("Loading the transcript…");
  try {
    ({ utterances: lines } = await api.get(`videos/${video.id}/transcript`, { signal }));
  } catch (error) {
    if (!signal.aborted) say(error.message);
    return;
  }
  if (!lines.length) return say(video.complete ? "Nobody speaks in this recording." : "No speech is indexed yet.");
  list.replaceChildren(...lines.map(row));
  list.firstChild.tabIndex = 0;
  follow(position);
}

export function follow(time) {
  position = time;
  const current = list.children[lines.findLastIndex((line) => line.start <= time + SEEK_SLACK)] ?? null;
  if (current === spoken) return;
  spoken = current;
  markCurrent(list, current);
  if (!current) return;
  // One tab stop for the whole transcript; the arrows move within it.
  list.querySelector("[tabindex='0']").tabIndex = -1;
  current.tabIndex = 0;
  // Someone who is reading or pointing keeps their place.
  if (matchMedia("(hover: hover)").matches && list.matches(":hover")) return;
  list.scrollTo({ top: current.offsetTop - (list.clientHeight - current.offsetHeight) / 2, behavior: "smooth" });
}

function row(line) {
  const words = h("span", { dir: "auto" }, line.speaker && h("b", {}, `${line.speaker}: `), line.text);
  return h("button.row", { tabIndex: -1, onclick: () => seek(line.start) }, h("span.time", {}, clock(line.start)), words);
}

walkWithArrows(list);
