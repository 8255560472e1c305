// Plays a video at a time. What the browser cannot play comes as short clips, which the server converts on demand.

import * as api from "./api.js";
import { $, h } from "./dom.js";
import * as timeline from "./timeline.js";
import * as transcript from "./transcript.js";
import { clock } from "./wording.js";

const CLIP_SECONDS = 20;
const element = $("player");

let video = null;
let converted = false;
let clipStart = 0;
let wanted = { time: 0, playing: false };
let loading = new AbortController();

export const current = () => video;
export const position = () => (element.readyState ? clipStart + element.currentTime : wanted.time);

/** Play `chosen` from `time`, with the player in view. */
export function play(chosen, time) {
  cue(chosen, time, true);
  $("stage").scrollIntoView({ block: "nearest", behavior: "smooth" });
}

export function toggle() {
  if (!video) return;
  if (element.paused) cue(video, position(), true);
  else element.pause();
}

/** Take in a newer record of the open video: its indexing has finished, or the server has restarted. */
export function refresh(latest) {
  if (latest.key !== video.key) return cue(latest, position(), !element.paused);
  if (latest.complete !== video.complete) transcript.open(latest);
  video = latest;
}

export function close() {
  loading.abort();
  setSource(null);
  video = null;
  $("stage").hidden = true;
}

export async function cue(chosen, time, playing = false) {
  wanted = { time: Math.max(0, Math.min(time, chosen.duration)), playing };
  loading.abort();
  const { signal } = (loading = new AbortController());
  if (chosen.key !== video?.key) open(chosen);
  try {
    if (!holds(wanted.time)) await load(signal);
    if (!element.src) return;
    element.currentTime = wanted.time - clipStart;
    // A refusal to play leaves the controls to the user, and a bad format arrives as an `error` event.
    if (playing) element.play().catch(() => {});
  } catch (error) {
    if (!signal.aborted) cover(h("p", {}, error.message));
  }
}

function open(chosen) {
  video = chosen;
  converted = false;
  setSource(null);
  $("stage").hidden = false;
  $("playing").textContent = video.name;
  element.classList.toggle("sound-only", !video.has_picture);
  timeline.open(video);
  transcript.open(video);
  dispatchEvent(new Event("video-opened"));
}

function holds(time) {
  return element.src && (!converted || (time >= clipStart && time < clipStart + element.duration - 0.5));
}

async function load(signal) {
  setSource(null);
  if (video.has_picture) element.poster = api.address(video, "thumbnail", { time: wanted.time });
  follow();
  const { problem, playable } = await api.get(`videos/${video.id}`, { signal });
  if (problem) throw new Error(problem);
  converted ||= !playable;
  if (!converted) return setSource(api.address(video, "media"));

  const start = wanted.time;
  if (!wanted.playing) {
    const button = h("button.primary", { onclick: toggle }, `Play from ${clock(start)}`);
    return cover(button, h("p", {}, "This format is converted for the browser as you watch."));
  }
  cover(h("span.spinner"), h("p", {}, "Converting…"));
  const response = await api.request(`videos/${video.id}/clip?start=${start}&end=${start + CLIP_SECONDS}&size=960`, { signal });
  setSource(URL.createObjectURL(await response.blob()), start);
}

function setSource(source, start = 0) {
  URL.revokeObjectURL(element.src);
  element.removeAttribute("poster");
  if (source) element.src = source;
  else element.removeAttribute("src");
  element.controls = Boolean(source);
  element.load();
  clipStart = start;
  cover();
}

function cover(...content) {
  $("cover").replaceChildren(...content);
  $("cover").hidden = !content.length;
}

function convert() {
  if (converted) return cover(h("p", {}, "This browser cannot play the clip."));
  const time = position() || wanted.time;
  converted = true;
  setSource(null);
  cue(video, time, wanted.playing);
}

function follow() {
  if (!video) return;
  const time = position();
  $("position").textContent = `${clock(time)} / ${clock(video.duration)}`;
  timeline.follow(time);
  transcript.follow(time);
}

element.onerror = convert;
element.onloadedmetadata = () => {
  // With a codec that it lacks, a browser plays the sound alone and reports no error.
  if (video.has_picture && !element.videoWidth) convert();
};
element.onended = () => {
  const next = clipStart + CLIP_SECONDS;
  if (converted && next < video.duration - 0.5) cue(video, next, true);
};
element.ontimeupdate = element.onseeking = follow;
timeline.onSeek((time) => cue(video, time, !element.paused));
transcript.onSeek((time) => cue(video, time, true));
