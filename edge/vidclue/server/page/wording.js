// Times and counts as people write them.

export function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

/** The date and time of day, `seconds` into a video. Empty when nobody knows when it was recorded. */
export function recorded(video, seconds = 0) {
  if (!video.recorded_at) return "";
  const moment = new Date(Date.parse(video.recorded_at) + seconds * 1000);
  return moment.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
