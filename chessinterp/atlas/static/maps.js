// Maps by piece and square. Squares are numbered from a1 = 0, as in the net.
"use strict";

const MAP_PIECES = [..."PNBRQKpnbrqk"]; // ours, then theirs
const KING_SQUARES = [...Array(64).keys()].filter((square) => square % 8 >= 4);
const PLANES = 11;
const FULL_COLOUR_QUANTILE = 0.99;

const squareName = (square) => "abcdefgh"[square % 8] + ((square >> 3) + 1);

/** `maps` holds 64 values for each of MAP_PIECES; null where the piece cannot stand. */
function drawMaps(container, name, maps, ourKing) {
  const sizes = maps.flat().filter(Boolean).map(Math.abs).sort((a, b) => a - b);
  const scale = Math.ceil(sizes[Math.floor(FULL_COLOUR_QUANTILE * (sizes.length - 1))] ?? 1);
  $(`[data-scale="${name}"]`).textContent = `Full colour is ±${scale}. Point at a square for its value.`;
  const figures = MAP_PIECES.map((piece, plane) => {
    const title = `${plane < 6 ? "our" : "their"} ${PIECE_NAMES[piece.toLowerCase()]}`;
    const cells = SQUARES.map((square, i) => {
      const value = maps[plane][i ^ 56];
      const cell = element("i", { title: `${title} on ${square}: ${formatNumber(value, 0, true)}` });
      if (value == null) cell.className = "impossible";
      else cell.style.backgroundColor = tint(value / scale);
      if (square === ourKing) cell.dataset.piece = "K";
      return cell;
    });
    const map = element("div", { class: "board map", role: "img", "aria-label": `Map of ${title}` }, ...cells);
    return element("figure", {}, map, element("figcaption", {}, title));
  });
  container.replaceChildren(...figures);
}

function weightOf(weights, king, piece, square) {
  const apart = Math.max(Math.abs((king % 8) - (square % 8)), Math.abs((king >> 3) - (square >> 3)));
  if ((piece === "K") !== (apart === 0) || (piece === "k" && apart === 1)) return null;
  if (/p/i.test(piece) && (square < 8 || square >= 56)) return null;
  const bucket = 4 * (7 - (king >> 3)) + 7 - (king % 8);
  const plane = Math.min(2 * "pnbrqk".indexOf(piece.toLowerCase()) + (piece >= "a"), PLANES - 1);
  return weights[(bucket * PLANES + plane) * 64 + square];
}

/** The weights under one square of our king, or their mean over several, by `counts`. */
function weightMaps(weights, kings, counts) {
  return MAP_PIECES.map((piece) =>
    SQUARES.map((_, square) => {
      let [sum, total] = [0, 0];
      for (const king of kings) {
        const weight = weightOf(weights, king, piece, square);
        const often = (counts?.[king] ?? 0) + 1; // so that a square which was never seen still shows
        if (weight != null) [sum, total] = [sum + weight * often, total + often];
      }
      return total ? sum / total : null;
    }),
  );
}

function drawWeights(choice) {
  const counts = choice.dataset.counts?.split(" ").map(Number);
  const kings = choice.value ? [Number(choice.value)] : KING_SQUARES;
  for (const container of $$("[data-factor]")) {
    const { factor } = container.dataset;
    const { small, large } = WEIGHTS[factor];
    const bytes = Int8Array.from(atob(small), (letter) => letter.charCodeAt(0));
    const maps = weightMaps(Object.assign(Int16Array.from(bytes), large), kings, counts);
    drawMaps(container, factor, maps, choice.value && squareName(kings[0]));
  }
}

for (const choice of $$("#king")) {
  choice.append(...KING_SQUARES.map((square) => element("option", { value: square }, squareName(square))));
  choice.addEventListener("change", () => drawWeights(choice));
  drawWeights(choice);
}

for (const container of $$("[data-contrast]")) {
  const values = container.dataset.contrast.split(" ").map(Number);
  drawMaps(container, "contrast", MAP_PIECES.map((_, plane) => values.slice(64 * plane, 64 * plane + 64)));
}
