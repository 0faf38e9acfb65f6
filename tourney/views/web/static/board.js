// <game-board game="chess|shogi" position="FEN or SFEN" squares="4,6 4,4" check="4,0" flipped>
// A square is "column,row", from the top left as the first side sees it.

const SIZE = 45; // of a square, as python-chess draws its pieces
const STRIP = 46; // the height of a row of pieces in hand
const CHESS_PIECES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
const SHOGI_PIECES = { p: "歩", l: "香", n: "桂", s: "銀", g: "金", b: "角", r: "飛", k: "玉" };
const SHOGI_PROMOTED = { p: "と", l: "杏", n: "圭", s: "全", b: "馬", r: "龍" };

function shape(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function piece(text) {
  const letter = text.replace(/[+~]/, "");
  const kind = letter.toLowerCase();
  return { kind, side: letter === kind ? 1 : 0, promoted: letter !== text };
}

function piecesOnBoard(placement) {
  return placement.split("/").flatMap((rank, row) => {
    let column = 0;
    return (rank.match(/\d|\+?[a-z]~?/gi) ?? []).flatMap((text) => {
      if (!/\d/.test(text)) return { ...piece(text), column: column++, row };
      column += Number(text);
      return [];
    });
  });
}

function piecesInHand(text, order) {
  const counts = new Map();
  for (const [, number, letter] of text.matchAll(/(\d*)([a-z])/gi)) {
    counts.set(letter, (counts.get(letter) ?? 0) + Number(number || 1));
  }
  return [...counts]
    .map(([letter, count]) => ({ ...piece(letter), count }))
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
}

const chess = {
  files: 8,
  border: 0,

  read(fen) {
    const [, placement, pockets] = fen.match(/^([^[ ]*)(?:\[(\w*)\])?/);
    return {
      pieces: piecesOnBoard(placement),
      hands: pockets === undefined ? null : piecesInHand(pockets, "qrbnp"),
      notes: fen.match(/ (\d)\+(\d) /)?.slice(1).map((n) => `Checks still to give: ${n}`),
    };
  },

  background() {
    let dark = "";
    for (let n = 0; n < 64; n++) {
      const [column, row] = [n % 8, n >> 3];
      if ((column + row) % 2) dark += `M${column * SIZE} ${row * SIZE}h${SIZE}v${SIZE}h-${SIZE}z`;
    }
    return [
      shape("rect", { class: "light", width: 8 * SIZE, height: 8 * SIZE }),
      shape("path", { class: "dark", d: dark }),
    ];
  },

  labels: (n, place) => [
    shape("text", { x: place * SIZE + 39.8, y: 8 * SIZE - 1.8 }, "abcdefgh"[n]),
    shape("text", { x: 1.2, y: place * SIZE + 7.5 }, String(8 - n)),
  ],

  draw: ({ kind, side }) =>
    shape("use", { href: `#${side ? "black" : "white"}-${CHESS_PIECES[kind]}` }),
};

const shogi = {
  files: 9,
  border: 15,

  read(sfen) {
    const [placement, , hands = ""] = sfen.split(" ");
    return { pieces: piecesOnBoard(placement), hands: piecesInHand(hands, "rbgsnlp") };
  },

  background() {
    const side = 9 * SIZE;
    let grid = "";
    for (let at = 0; at <= side; at += SIZE) grid += `M${at} 0v${side}M0 ${at}h${side}`;
    const stars = [3, 6].flatMap((x) =>
      [3, 6].map((y) => shape("circle", { class: "star", cx: x * SIZE, cy: y * SIZE, r: 2.4 })),
    );
    const [x, width] = [-this.border, side + 2 * this.border];
    return [
      shape("rect", { class: "wood", x, y: x, width, height: width, rx: 3 }),
      shape("path", { class: "grid", d: grid }),
      ...stars,
    ];
  },

  labels: (n, place) => [
    shape("text", { x: place * SIZE + 20, y: -4 }, String(9 - n)),
    shape("text", { x: 9 * SIZE + 3, y: place * SIZE + 26 }, "一二三四五六七八九"[n]),
  ],

  draw({ kind, side, promoted }, facesDown) {
    const king = kind === "k" && side ? "王" : null;
    const character = king ?? (promoted ? SHOGI_PROMOTED : SHOGI_PIECES)[kind];
    return shape(
      "g",
      { class: promoted ? "promoted" : "", transform: `rotate(${facesDown ? 180 : 0} 22.5 22.5)` },
      shape("path", { class: "tile", d: "M22.5 3L36 8.5L40 42H5L9 8.5z" }),
      shape("text", { class: "kanji", x: 22.5, y: 35 }, character),
    );
  },
};

class GameBoard extends HTMLElement {
  static observedAttributes = ["position", "squares", "check", "flipped"];
  #pending = false;

  attributeChangedCallback() {
    if (this.#pending) return;
    this.#pending = true;
    queueMicrotask(() => {
      this.#pending = false;
      this.replaceChildren(this.#draw());
    });
  }

  #draw() {
    const game = this.getAttribute("game") === "shogi" ? shogi : chess;
    const position = this.getAttribute("position");
    const { pieces, hands, notes } = game.read(position);
    const flipped = this.hasAttribute("flipped");
    const place = (n) => (flipped ? game.files - 1 - n : n);
    const atTop = (side) => Boolean(side) !== flipped;
    const moved = (x, y, ...children) => shape("g", { transform: `translate(${x} ${y})` }, ...children);
    const onSquare = (column, row, child) => moved(place(column) * SIZE, place(row) * SIZE, child);
    const marks = (attribute) =>
      (this.getAttribute(attribute)?.match(/\d,\d/g) ?? []).map((square) => {
        const [column, row] = square.split(",").map(Number);
        return onSquare(column, row, shape("rect", { class: attribute, width: SIZE, height: SIZE }));
      });

    const width = game.files * SIZE + 2 * game.border;
    const strip = hands ? STRIP + 4 : notes ? 22 : 0;
    const strips = [0, 1].map((side) => {
      const group = moved(0, atTop(side) ? 0 : strip + width + 4);
      if (notes) group.append(shape("text", { class: "note", y: 13 }, notes[side]));
      if (!hands) return group;
      group.append(shape("rect", { class: "hand", width, height: STRIP, rx: 4 }));
      hands.filter((each) => each.side === side).forEach((each, n) => {
        const count = shape("text", { class: "count", x: 41, y: 41 }, each.count > 1 ? each.count : "");
        group.append(moved(4 + n * 60, 0, game.draw(each, atTop(side)), count));
      });
      return group;
    });
    const labels = Array.from({ length: game.files }, (_, n) => game.labels(n, place(n))).flat();
    const board = moved(
      game.border,
      strip + game.border,
      ...game.background(),
      ...marks("squares"),
      ...marks("check"),
      shape("g", { class: "labels" }, ...labels),
      ...pieces.map((each) => onSquare(each.column, each.row, game.draw(each, atTop(each.side)))),
    );
    const viewBox = `0 0 ${width} ${width + 2 * strip}`;
    return shape("svg", { viewBox, role: "img", "aria-label": `Position: ${position}` }, board, ...strips);
  }
}

customElements.define("game-board", GameBoard);
