// A game's page. The server writes what is known of each ply into its link in the list of moves.

const page = document.getElementById("game");
const one = (selector) => page.querySelector(selector);
const all = (selector) => [...page.querySelectorAll(selector)];

const lines = new Map(); // by ply: a promise of the positions of its PV
let plies = all("[data-ply]");
let current = 0;
let flipped = one(".table").classList.contains("flipped");

function showOnBoard({ position, squares, check }, isVariation) {
  const board = one("game-board");
  for (const [name, value] of Object.entries({ position, squares, check })) {
    board.setAttribute(name, Array.isArray(value) ? value.join(" ") : value);
  }
  board.toggleAttribute("flipped", flipped);
  board.classList.toggle("variation", isVariation);
  one(".table").classList.toggle("flipped", flipped);
  one("#position").value = position;
}

function show(ply) {
  current = Math.max(0, Math.min(ply, plies.length - 1));
  const link = plies[current];
  showOnBoard(link.dataset, false);
  one("[aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "step");
  const list = one(".moves");
  list.scrollTop = link.offsetTop - (list.clientHeight - link.offsetHeight) / 2;
  one("#now").textContent = link.dataset.name;
  one("#cursor")?.setAttribute("x", `${link.dataset.x}%`);
  const moves = plies.slice(1, current + 1).map((each) => each.dataset.sent);
  one("#command").value = [list.dataset.setup, ...(current ? ["moves"] : []), ...moves].join(" ");
  one("#link").value = `${location.origin}${location.pathname}#${current}`;
  all(".search").forEach(showSearch);
}

// An engine's latest search, up to the current ply.
function showSearch(panel) {
  const ply = plies.findLastIndex(
    (each, n) => n <= current && each.dataset.side === panel.dataset.side,
  );
  const search = plies[ply]?.dataset ?? {};
  panel.classList.toggle("latest", ply === current);
  for (const cell of panel.querySelectorAll("[data-shows]")) {
    cell.textContent = search[cell.dataset.shows] || "–";
  }
  const pv = panel.querySelector(".pv");
  if (!pv) return;
  pv.replaceChildren();
  if (!search.pv) return;
  const asked = current;
  lineOf(ply).then(
    (steps) => asked === current && pv.replaceChildren(...steps.map(stepButton)),
    () => asked === current && pv.replaceChildren(search.pv),
  );
}

function lineOf(ply) {
  if (!lines.has(ply)) {
    const line = fetch(`${location.pathname}/pv/${ply}`).then((response) => response.json());
    line.catch(() => lines.delete(ply));
    lines.set(ply, line);
  }
  return lines.get(ply);
}

function stepButton(step) {
  const button = document.createElement("button");
  button.textContent = step.name;
  button.onclick = () => {
    one(".pv .shown")?.classList.remove("shown");
    button.classList.add("shown");
    showOnBoard(step, true);
    one("#now").textContent = `${step.name} in the PV`;
  };
  return button;
}

// Browsers limit how often the address may change, and a held key passes that limit.
let addressTimer;
function go(ply) {
  show(ply);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#${current}`), 100);
}

const actions = {
  first: () => go(0),
  back: () => go(current - 1),
  forward: () => go(current + 1),
  last: () => go(Infinity),
  stay: () => go(current),
  turning: () => one(".moves .turning") && go(plies.indexOf(one(".moves .turning"))),
  other: () => one("#other-game")?.click(),
  next: () => one("#next-game")?.click(),
  previous: () => one("#previous-game")?.click(),
  flip() {
    flipped = !flipped;
    show(current);
  },
};
const KEYS = {
  ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", Escape: "stay",
  f: "flip", t: "turning", o: "other", n: "next", p: "previous",
};

document.addEventListener("keydown", (event) => {
  const isOurs = !(event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input"));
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
  if (target.dataset.copy) copy(target);
  else if (target.dataset.action) actions[target.dataset.action]();
  else go(Number(target.dataset.ply));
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
  const wasAtEnd = current === plies.length - 1;
  plies = all("[data-ply]");
  show(wasAtEnd ? Infinity : current);
});

function followAddress() {
  const ply = location.hash.slice(1);
  show(Number(/^\d+$/.test(ply) ? ply : one(".moves").dataset.first));
}

addEventListener("hashchange", () => /^#\d+$/.test(location.hash) && followAddress());
followAddress();
