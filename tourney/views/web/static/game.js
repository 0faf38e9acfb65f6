// A game's page. The server writes what is known of each ply into its link in the list of moves.

const page = document.getElementById("game");
const one = (selector) => page.querySelector(selector);
const all = (selector) => [...page.querySelectorAll(selector)];

const lines = new Map(); // by ply: a promise of the steps of its PV
let plies = all("[data-ply]");
const startsFlipped = one(".table").classList.contains("flipped");

// All that the page shows and copies is derived from this. A `pv` is the search that chose move
// `pv.ply`, with its `steps` up to the one that is on the board.
let state = { ply: 0, pv: null, flipped: startsFlipped };

function change(changes) {
  state = { ...state, ...changes };
  state.ply = Math.max(0, Math.min(state.ply, plies.length - 1));
  showBoard();
  showPlaceInGame();
  all(".search").forEach(showSearch);
  showCopies();
}

const onBoard = () => state.pv?.steps.at(-1) ?? plies[state.ply].dataset;

// Such as "#23&pv=22-3&flip=1". It names the orientation unless the page starts with that.
function fragment(flippedAnyway) {
  const { ply, pv, flipped } = state;
  const line = pv ? `&pv=${pv.ply}-${pv.steps.length}` : "";
  return `#${ply}${line}${flipped === flippedAnyway ? "" : `&flip=${Number(flipped)}`}`;
}

// As the filter `marked` of the templates does it.
function marked(text) {
  const mark = (textContent) => Object.assign(document.createElement("span"), { className: "mark", textContent });
  return text.split(/([▲△])/).map((part, n) => (n % 2 ? mark(part) : part));
}

function showBoard() {
  const { name, position, squares, check } = onBoard();
  const board = one("game-board");
  for (const [key, value] of Object.entries({ position, squares, check })) {
    board.setAttribute(key, Array.isArray(value) ? value.join(" ") : value);
  }
  board.toggleAttribute("flipped", state.flipped);
  board.classList.toggle("variation", Boolean(state.pv));
  one(".table").classList.toggle("flipped", state.flipped);
  const label = state.pv ? `${name} in the PV` : name;
  if (one("#now").textContent !== label) one("#now").replaceChildren(...marked(label));
}

let centred; // the ply to which the list was last scrolled
function showPlaceInGame() {
  const [link, list] = [plies[state.ply], one(".moves")];
  one("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "step");
  if (centred !== state.ply) list.scrollTop = link.offsetTop - (list.clientHeight - link.offsetHeight) / 2;
  centred = state.ply;
  one("#cursor")?.setAttribute("x", `${link.dataset.x}%`);
}

function showCopies() {
  const { ply, pv } = state;
  const played = plies.slice(1, pv ? pv.ply : ply + 1).map((each) => each.dataset);
  const moves = [...played, ...(pv?.steps ?? [])].map((each) => each.sent);
  one("#position").value = onBoard().position;
  one("#command").value = [one(".moves").dataset.setup, ...(moves.length ? ["moves"] : []), ...moves].join(" ");
  one("#link").value = location.origin + location.pathname + fragment(false);
}

// An engine's latest search, up to the current ply.
function showSearch(panel) {
  const ply = plies.findLastIndex(
    (each, n) => n <= state.ply && each.dataset.side === panel.dataset.side,
  );
  const search = plies[ply]?.dataset ?? {};
  panel.classList.toggle("latest", ply === state.ply);
  for (const cell of panel.querySelectorAll("[data-shows]")) {
    cell.textContent = search[cell.dataset.shows] || "–";
  }
  const pv = panel.querySelector(".pv");
  if (pv) showLine(pv, ply, search.pv);
}

async function showLine(element, ply, asSent) {
  if (element.ply !== ply) {
    element.ply = ply;
    element.replaceChildren();
    if (!asSent) return;
    const steps = await lineOf(ply);
    if (element.ply !== ply) return;
    const buttons = steps.map((_, n) => stepButton(ply, steps.slice(0, n + 1)));
    element.replaceChildren(...(steps.length ? buttons : [asSent]));
  }
  const shown = state.pv?.ply === ply ? state.pv.steps.length - 1 : -1;
  [...element.children].forEach((button, n) => button.classList.toggle("shown", n === shown));
}

// With no steps if the server does not answer.
function lineOf(ply) {
  if (!lines.has(ply)) {
    const line = fetch(`${location.pathname}/pv/${ply}`).then((response) => response.json());
    lines.set(ply, line.catch(() => (lines.delete(ply), [])));
  }
  return lines.get(ply);
}

function stepButton(ply, steps) {
  const button = document.createElement("button");
  button.append(...marked(steps.at(-1).name));
  button.onclick = () => {
    choose({ pv: { ply, steps } });
    revealBoard();
  };
  return button;
}

const revealBoard = () => one("#board").scrollIntoView({ block: "nearest" });

// Browsers limit how often the address may change, and a held key passes that limit.
let addressTimer;
function choose(changes) {
  change(changes);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", fragment(startsFlipped)), 100);
}

const go = (ply) => choose({ ply, pv: null });

const actions = {
  first: () => go(0),
  back: () => go(state.ply - 1),
  forward: () => go(state.ply + 1),
  last: () => go(Infinity),
  stay: () => go(state.ply),
  turning: () => one(".moves .turning") && go(plies.indexOf(one(".moves .turning"))),
  other: () => one("#other-game")?.click(),
  next: () => one("#next-game")?.click(),
  previous: () => one("#previous-game")?.click(),
  flip: () => choose({ flipped: !state.flipped }),
};
const KEYS = {
  ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", Escape: "stay",
  f: "flip", t: "turning", o: "other", n: "next", p: "previous",
};

document.addEventListener("keydown", (event) => {
  const isOurs = !(event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, textarea"));
  if (isOurs && event.key in KEYS) {
    event.preventDefault();
    actions[KEYS[event.key]]();
  }
});

async function copy(button) {
  const field = one(`#${button.dataset.copy}`);
  field.select();
  // The clipboard object exists only on loopback and over HTTPS.
  await (navigator.clipboard?.writeText(field.value) ?? document.execCommand("copy"));
  button.focus();
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1200);
}

page.addEventListener("click", (event) => {
  const target = event.target.closest("[data-ply], [data-action], [data-copy]");
  if (!target || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (target.dataset.copy) return copy(target);
  if (target.dataset.action) actions[target.dataset.action]();
  else go(Number(target.dataset.ply));
  revealBoard();
});

for (const type of ["pointerdown", "pointermove"]) {
  page.addEventListener(type, (event) => {
    const graph = event.target.closest("#scores");
    if (!graph || !event.buttons) return;
    const { left, width } = graph.getBoundingClientRect();
    const share = (100 * (event.clientX - left)) / width;
    const distances = plies.map((each) => Math.abs(each.dataset.x - share));
    go(distances.indexOf(Math.min(...distances)));
  });
}

page.addEventListener("refreshed", () => {
  const follows = !state.pv && state.ply === plies.length - 1;
  plies = all("[data-ply]");
  change(follows ? { ply: Infinity } : {});
});

const FRAGMENT = /^#(\d+)(?:&pv=(\d+)-([1-9]\d*))?(?:&flip=([01]))?$/;

async function followAddress() {
  const [, ply, search, length, flip] = location.hash.match(FRAGMENT) ?? [];
  const flipped = flip ? flip === "1" : startsFlipped;
  change({ ply: Number(ply ?? one(".moves").dataset.first), pv: null, flipped });
  const asked = state;
  const steps = search ? (await lineOf(Number(search))).slice(0, length) : [];
  if (steps.length && state === asked) change({ pv: { ply: Number(search), steps } });
}

addEventListener("hashchange", () => FRAGMENT.test(location.hash) && followAddress());
followAddress();
