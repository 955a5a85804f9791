// Chess boards: those that a template asks for, and one that can be edited.
"use strict";

const SQUARES = [..."87654321"].flatMap((rank) => [..."abcdefgh"].map((file) => file + rank));
const PIECE_NAMES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };

const pieceName = (symbol) => `${symbol < "a" ? "white" : "black"} ${PIECE_NAMES[symbol.toLowerCase()]}`;

/** A FEN's pieces, as {square: letter}. */
function piecesOf(fen) {
  const letters = fen.trim().split(" ")[0].replace(/\d/g, (gap) => ".".repeat(gap)).replaceAll("/", "");
  return Object.fromEntries(
    SQUARES.map((square, i) => [square, letters[i]]).filter(([, letter]) => /^[pnbrqk]$/i.test(letter)),
  );
}

function placementOf(pieces) {
  const ranks = SQUARES.map((square) => pieces[square] ?? ".").join("").match(/.{8}/g);
  return ranks.join("/").replace(/\.+/g, (gap) => gap.length);
}

/** The colour for a strength from -1 to 1. */
function tint(strength) {
  const share = Math.round(100 * Math.min(Math.abs(strength), 1));
  return `color-mix(in srgb, var(${strength < 0 ? "--down" : "--up"}) ${share}%, transparent)`;
}

/** Draws, or draws again. `marks` is {square: strength}; `labels` is {square: text}. */
function drawBoard(board, fen, { marks = {}, labels = {}, flipped = false } = {}) {
  if (!board.children.length) board.replaceChildren(...SQUARES.map(() => element("i")));
  const pieces = piecesOf(fen);
  (flipped ? SQUARES.toReversed() : SQUARES).forEach((square, i) => {
    const cell = board.children[i];
    cell.dataset.square = square;
    cell.dataset.piece = pieces[square] ?? "";
    if (labels[square] == null) delete cell.dataset.label;
    else cell.dataset.label = labels[square];
    cell.dataset.edge = (i >= 56 ? square[0] : "") + (i % 8 ? "" : square[1]);
    cell.style.backgroundColor = marks[square] ? tint(marks[square]) : "";
    cell.title = pieces[square] ? `${square}, ${pieceName(pieces[square])}` : square;
  });
  if (!board.classList.contains("editable")) {
    board.setAttribute("role", "img");
    board.setAttribute("aria-label", `Position ${fen}`);
  }
}

/** A board whose pieces can be dragged, tapped or typed. `onEdit` gets the new placement. */
class EditableBoard {
  constructor(board, onEdit, palette = null) {
    Object.assign(this, { board, onEdit, fen: "", held: null });
    board.classList.add("editable");
    board.replaceChildren(...SQUARES.map(() => element("button", { type: "button" })));
    roveWithArrows(board, "button");
    board.addEventListener("keydown", (event) => this.type(event));
    palette?.append(
      ...[..."KQRBNPkqrbnp"].map((piece) =>
        element("button", { type: "button", "data-piece": piece, title: `Add a ${pieceName(piece)}` }),
      ),
      element("button", { type: "button", "data-piece": "", title: "Remove a piece" }, "✕"),
    );
    for (const part of palette ? [board, palette] : [board]) {
      part.addEventListener("click", ({ target }) => target.matches("button") && this.choose(target));
      part.addEventListener("pointerdown", (event) => this.drag(event));
    }
  }

  show(fen, options) {
    this.fen = fen;
    drawBoard(this.board, fen, options);
  }

  /** Takes a piece off `from`, or from the palette, and puts it on `to`, or away. */
  edit(piece, from, to) {
    const pieces = piecesOf(this.fen);
    delete pieces[from];
    delete pieces[to];
    if (to && piece) pieces[to] = piece;
    this.hold(null);
    this.onEdit(placementOf(pieces));
  }

  hold(button) {
    this.held?.removeAttribute("aria-pressed");
    this.held = button;
    button?.setAttribute("aria-pressed", "true");
  }

  choose(button) {
    const { piece, square } = button.dataset;
    if (button === this.held) this.hold(null);
    else if (this.held && square) this.edit(this.held.dataset.piece, this.held.dataset.square, square);
    else if (this.held?.dataset.square && !piece) this.edit(null, this.held.dataset.square, null);
    else if (piece || !square) this.hold(button);
  }

  type(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { square } = event.target.dataset;
    if (/^[pnbrqk]$/i.test(event.key)) this.edit(event.key, null, square);
    else if (["Delete", "Backspace"].includes(event.key)) this.edit(null, square, null);
    else if (event.key === "Escape") this.hold(null);
  }

  drag(start) {
    const { piece, square } = start.target.dataset;
    if (!piece || start.button) return;
    const slack = 5; // pixels that a click may wander
    const size = `${this.board.clientWidth / 8}px`;
    const ghost = element("div", { class: "ghost", "data-piece": piece });
    const dragging = new AbortController();
    const on = (name, listener) => addEventListener(name, listener, { signal: dragging.signal });
    const stop = () => {
      dragging.abort();
      ghost.remove();
      start.target.classList.remove("lifted");
    };
    on("pointermove", ({ clientX: x, clientY: y }) => {
      if (!ghost.isConnected && Math.hypot(x - start.clientX, y - start.clientY) < slack) return;
      Object.assign(ghost.style, { left: `${x}px`, top: `${y}px`, width: size, height: size });
      document.body.append(ghost);
      start.target.classList.add("lifted");
    });
    on("pointercancel", stop);
    on("pointerup", ({ clientX: x, clientY: y }) => {
      const moved = ghost.isConnected;
      stop();
      const under = document.elementFromPoint(x, y);
      const to = this.board.contains(under) ? under.dataset.square : undefined;
      if (moved && to !== square) this.edit(piece, square, to);
    });
  }
}

/** What a template has asked of a board, as `drawBoard` takes it. */
function askedOf(board) {
  const pairs = (board.dataset.marks ?? "").split(" ").filter(Boolean).map((mark) => mark.split(":"));
  const marks = Object.fromEntries(pairs.map(([square, strength]) => [square, Number(strength)]));
  return { marks, flipped: "flipped" in board.dataset };
}

for (const board of $$(".board")) {
  if (!board.textContent.trim()) continue;
  board.dataset.fen = board.textContent.trim();
  drawBoard(board, board.dataset.fen, askedOf(board));
}
