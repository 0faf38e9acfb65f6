// Keeps the page true, or says that it cannot. An element with data-refresh="URL" gets that URL's
// contents whenever the log's phase changes, as when a run ends. One with data-every="MILLIS" also
// gets them that often, while a run is going and the tab is visible, until the server answers with
// the header Refresh-Done. A page with data-waits is loaded again once the server can show it.

const TICK_MILLIS = 700;
const SLOW_TICK_MILLIS = 2000;
const PATIENCE_MILLIS = 8000;

const { root, waits } = document.body.dataset;
const banner = document.getElementById("offline");
const timer = new Worker(`${root}/timer.js`);
const pageId = String(Math.random());
const parts = [...document.querySelectorAll("[data-refresh]")].map((element) => ({
  element,
  every: Number(element.dataset.every ?? Infinity),
  fetched: Date.now(),
}));
let shown = document.body.dataset.phase; // "FILE-running", or another that begins with FILE
let lastNews = new Date();

const isRunning = (phase) => phase.endsWith("running");
const fileOf = (phase) => phase.split("-")[0];

// Changes only what differs, so that focus, scrolling, selections and open details stay as they are.
function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (!old.matches("game-board, [data-scripted]")) updateChildren(old, fresh);
}

function updateChildren(old, fresh) {
  const alike = (a, b) => a.nodeName === b.nodeName && a.id === b.id;
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = child.id ? [...old.children].find((each) => alike(each, child)) : next;
    if (match && alike(match, child)) {
      while (next !== match) next = removeAndStep(next);
      update(match, child);
      next = match.nextSibling;
    } else {
      old.insertBefore(child, next);
    }
  }
  while (next) next = removeAndStep(next);
}

function removeAndStep(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

class Refusal extends Error {
  constructor(status, text) {
    const main = new DOMParser().parseFromString(text, "text/html").querySelector("main");
    super(main?.querySelector("p")?.textContent ?? `status ${status}`);
    Object.assign(this, { status, main });
  }
}

async function get(address) {
  const control = new AbortController();
  const limit = setTimeout(() => control.abort(), PATIENCE_MILLIS);
  try {
    const headers = { "Page-Id": pageId, "Page-Phase": shown };
    const response = await fetch(address, { cache: "no-cache", headers, signal: control.signal });
    const text = await response.text();
    if (!response.ok) throw new Refusal(response.status, text);
    return { text, headers: response.headers };
  } finally {
    clearTimeout(limit);
  }
}

async function refresh(part) {
  const { text, headers } = await get(part.element.dataset.refresh);
  part.fetched = Date.now();
  if (headers.has("Refresh-Done")) part.every = Infinity;
  if (text === part.text) return;
  const template = document.createElement("template");
  template.innerHTML = part.text = text;
  updateChildren(part.element, template.content);
  part.element.dispatchEvent(new Event("refreshed"));
}

async function reloadWhenReady() {
  try {
    await get(location.href);
  } catch (error) {
    if (!error.main) throw error;
    if (error.status >= 500) return updateChildren(document.querySelector("main"), error.main);
  }
  location.reload();
}

async function catchUp() {
  const { text: phase } = await get(`${root}/phase`);
  if (fileOf(phase) !== fileOf(shown)) return location.reload();
  const isWatched = isRunning(phase) && !document.hidden;
  const isBehind = phase !== shown || !banner.hidden;
  const isDue = (part) => isWatched && Date.now() - part.fetched >= part.every - TICK_MILLIS / 2;
  await Promise.all(parts.filter((part) => isBehind || isDue(part)).map(refresh));
  if (isBehind || isWatched || !isRunning(phase)) lastNews = new Date();
  shown = phase;
  if (isBehind) get(`${root}/phase`).catch(() => {}); // `run --serve` stays until it hears this
}

function showTrouble(error) {
  const isGone = error instanceof TypeError;
  let trouble = isGone ? "The server cannot be reached" : "The server is not answering";
  if (error instanceof Refusal) trouble = `The server says: ${error.message.replace(/\.$/, "")}`;
  const isToday = lastNews.toDateString() === new Date().toDateString();
  const time = isToday ? lastNews.toLocaleTimeString() : lastNews.toLocaleString();
  const meaning = isRunning(shown)
    ? "This page is out of date, and the run may have ended."
    : "No run was going then.";
  const text = `${trouble}. The last news was at ${time}. ${meaning}`;
  // A screen reader would announce it again.
  if (banner.firstChild.textContent !== text) banner.firstChild.textContent = text;
  banner.lastChild.hidden = !isGone;
}

// A hidden tab only watches for the end of a run.
function pause() {
  return new Promise((resolve) => {
    document.onvisibilitychange = resolve;
    const expectsNews = waits || isRunning(shown);
    if (!document.hidden) {
      setTimeout(resolve, expectsNews && banner.hidden ? TICK_MILLIS : SLOW_TICK_MILLIS);
    } else if (expectsNews) {
      timer.onmessage = resolve;
      timer.postMessage(SLOW_TICK_MILLIS);
    }
  });
}

async function keepTrue() {
  for (;;) {
    const error = await (waits ? reloadWhenReady() : catchUp()).catch((error) => error);
    if (error) showTrouble(error);
    banner.hidden = !error;
    document.body.classList.toggle("out-of-date", Boolean(error) && isRunning(shown));
    await pause();
  }
}

keepTrue();
