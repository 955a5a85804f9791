// A unit's page: choosing whose explanation it shows, and which way its boards face.
"use strict";

const explainerButtons = $$("#explainers button");

function showExplainer(name) {
  for (const button of explainerButtons) button.setAttribute("aria-pressed", button.value === name);
  for (const part of $$("[data-explainer]")) part.hidden = part.dataset.explainer !== name;
}

for (const button of explainerButtons) {
  button.addEventListener("click", () => {
    address.write({ explainer: button.value });
    showExplainer(button.value);
  });
}

if (explainerButtons.length) {
  const asked = address.read().explainer;
  const isShown = explainerButtons.some((button) => button.value === asked);
  showExplainer(isShown ? asked : explainerButtons[0].value);
  if (asked && !isShown) $("#comparison")?.scrollIntoView();
}

/** Our side as White and our king on files e to h, which is how sentences name squares. */
function drawAsTheNetSees(board) {
  const { marks, flipped: weAreBlack } = askedOf(board);
  const pieces = Object.entries(piecesOf(board.dataset.fen));
  const [ourKing] = pieces.find(([, piece]) => piece === (weAreBlack ? "k" : "K"));
  const turn = (square) => SQUARES[SQUARES.indexOf(square) ^ (weAreBlack ? 56 : 0) ^ (ourKing < "e" ? 7 : 0)];
  const recolour = (piece) => (!weAreBlack ? piece : piece < "a" ? piece.toLowerCase() : piece.toUpperCase());
  const turned = (entries, value) => Object.fromEntries(entries.map(([square, old]) => [turn(square), value(old)]));
  drawBoard(board, placementOf(turned(pieces, recolour)), { marks: turned(Object.entries(marks), Number) });
}

function faceBoards() {
  for (const board of $$(".turnable .board")) {
    if ($("#as-played")?.checked) drawBoard(board, board.dataset.fen, askedOf(board));
    else drawAsTheNetSees(board);
  }
}

$("#as-played")?.addEventListener("change", faceBoards);
faceBoards();
