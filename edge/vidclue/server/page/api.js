// Talks to the server. The token lives in this origin's storage: a cookie would also go to the host's other ports.

const TOKEN = "vidclue-token";
const RETRIES_WHEN_BUSY = 8;
const UNREACHABLE = "The server does not answer. Is vidclue serve still running?";

export const hasToken = () => localStorage.getItem(TOKEN) !== null;
export const keepToken = (token) => localStorage.setItem(TOKEN, token);
const authorization = () => `Bearer ${localStorage.getItem(TOKEN)}`;

function refusal(status, body) {
  if (status === 401) {
    localStorage.removeItem(TOKEN);
    dispatchEvent(new Event("signed-out"));
  }
  return new Error(body?.detail ?? `The server answered with status ${status}.`);
}

export async function request(path, { method = "GET", body, signal } = {}, retries = RETRIES_WHEN_BUSY) {
  const headers = { Authorization: authorization(), "Content-Type": "application/json" };
  const response = await fetch(`api/${path}`, { method, headers, signal, body: JSON.stringify(body) }).catch((error) => {
    throw signal?.aborted ? error : new Error(UNREACHABLE);
  });
  if (response.status === 429 && retries) {
    await new Promise((resume) => setTimeout(resume, 300 + 700 * Math.random()));
    return request(path, { method, body, signal }, retries - 1);
  }
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

export const get = async (path, options) => (await request(path, options)).json();
export const post = (path, body, signal) => get(path, { method: "POST", body, signal });
export const remove = (path) => request(path, { method: "DELETE" });

/** Each event of a JSON Lines reply, as it arrives. */
export async function* events(path, body, signal) {
  const response = await request(path, { method: "POST", body, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (pending + piece.value).split("\n");
    pending = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Send a file. Unlike fetch, XMLHttpRequest reports how far an upload has come. */
export function upload(file, signal, onProgress) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const transfer = new XMLHttpRequest();
    transfer.open("POST", `api/uploads?${new URLSearchParams({ name: file.name })}`);
    transfer.setRequestHeader("Authorization", authorization());
    transfer.responseType = "json";
    transfer.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    transfer.onload = () => (transfer.status < 300 ? resolve() : reject(refusal(transfer.status, transfer.response)));
    transfer.onerror = () => reject(new Error("The upload broke off. Is it a file, and is the server still running?"));
    transfer.onabort = () => reject(signal.reason);
    signal.onabort = () => transfer.abort();
    transfer.send(file);
  });
}

/** An address for <img> or <video>, which cannot send the token. The key opens this one video and nothing else. */
export function address(video, part, query = {}) {
  return `api/videos/${video.id}/${part}?${new URLSearchParams({ ...query, key: video.key })}`;
}

export async function download(name, path, options) {
  const href = URL.createObjectURL(await (await request(path, options)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
