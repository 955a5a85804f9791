// Playing ChessGPT and editing its belief. The address holds the state.
"use strict";

const UNEDITED = { belief: null, push: 0 };
const state = { moves: "", belief: null, strength: 16, tactic: null, push: 0 };
const view = { answer: null, flipped: false, asked: 0 };

/** A board on which a drag is a move of the game, and not an edit. */
class GameBoard extends EditableBoard {
  edit(piece, from, to) {
    this.hold(null);
    if (from && to && view.answer) playOwnMove(from + to);
  }
}

const game = new GameBoard($("#game"));
const belief = new EditableBoard($("#belief"), (pieces) => update({ belief: pieces }), $("#palette"));
const percent = (share) => `${formatNumber(100 * share, 1)}%`;
const marked = (squares, strength) => Object.fromEntries(squares.map((square) => [square, strength]));
const squaresOf = (uci) => (uci ? [uci.slice(0, 2), uci.slice(2, 4)] : []);

function say(message) {
  $("#message").hidden = !message;
  $("#message").textContent = message ? message[0].toUpperCase() + message.slice(1) : "";
}

/** Takes the changes only if the server accepts them. Returns whether it did. */
async function update(changes) {
  const ticket = ++view.asked;
  const wanted = { ...state, ...changes };
  const answer = await ask("gpt", wanted).catch((error) => ({ error }));
  if (ticket !== view.asked) return false;
  say(answer.error?.message);
  if (answer.error) return false;
  Object.assign(state, wanted, { moves: answer.moves.join(" ") });
  view.answer = answer;
  if ("moves" in changes) {
    $("#source").value = answer.movetext;
    $("#replied").textContent = "";
  }
  draw();
  const { moves, strength, tactic, push } = state;
  address.write({ moves, ...(state.belief && { belief: state.belief, strength }), ...(push && { tactic, push }) });
  return true;
}

/** An edit of the belief belongs to one position; steering goes on. */
const play = (uci) => update({ moves: `${state.moves} ${uci}`, belief: null });

async function playOwnMove(squares) {
  const move = [squares, `${squares}q`].find((uci) => view.answer.legal_moves.includes(uci));
  if (!move) return say(`There is no legal move from ${squaresOf(squares).join(" to ")}.`);
  if ((await play(move)) && $("#answers").checked) await playReply();
}

async function playReply() {
  const { reply, ending, candidates } = view.answer;
  if (ending || !(await play(reply)) || candidates[0].legal) return;
  $("#replied").textContent = `Its first choice, ${candidates[0].name}, was illegal, so it played its best legal move.`;
}

function draw() {
  const { fen, moves, ending, layers } = view.answer;
  const { flipped } = view;
  const [real, wanted] = [piecesOf(fen), piecesOf(state.belief ?? fen)];
  const changed = SQUARES.filter((square) => real[square] !== wanted[square]);
  game.show(fen, { flipped, marks: marked(squaresOf(moves.at(-1)), -0.3) });
  belief.show(state.belief ?? fen, { flipped, marks: marked(changed, 0.6) });
  $("#status").textContent = ending ?? `${moves.length % 2 ? "Black" : "White"} to move`;
  $("#reply").disabled = Boolean(ending);
  $("#undo").disabled = !moves.length;
  $("#restore").disabled = !state.belief;
  $("#editing").hidden = !layers.length;
  $("#no-probes").hidden = layers.length > 0;
  $("#candidates").replaceChildren(...view.answer.candidates.map(candidateRow));
  $("#layers").replaceChildren(...layers.map(layerFigure));
  drawControls();
}

function drawControls() {
  const { tactics } = view.answer;
  $("#steering").hidden = !tactics.length;
  if (String(tactics) !== String($$("#tactic option").map((option) => option.value))) {
    $("#tactic").replaceChildren(...tactics.map((theme) => element("option", {}, theme)));
  }
  if (!tactics.includes(state.tactic)) state.tactic = tactics.includes("mate") ? "mate" : tactics[0];
  $("#tactic").value = state.tactic;
  for (const name of ["strength", "push"]) {
    $(`#${name}`).value = state[name];
    $(`output[for="${name}"]`).value = formatNumber(state[name], name === "push" ? 1 : 0);
  }
}

function candidateRow({ uci, name, probability, unedited, legal, legal_as_edited: legalAsEdited }) {
  const button = element("button", { type: "button", disabled: !legal || Boolean(view.answer.ending) }, name);
  button.addEventListener("click", () => play(uci));
  const fault = !legalAsEdited && element("span", { class: "warning" }, legal ? "now illegal" : "illegal");
  const remark = fault || (!legal && element("small", {}, "now legal"));
  const bar = element("b", { class: fault ? "second" : "main", style: `left:0;width:${100 * probability}%` });
  const earlier = view.answer.edited && element("small", {}, `was ${percent(unedited)}`);
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, button, " ", remark),
    element("td", {}, element("div", { class: "track" }, bar)),
    element("td", { class: "n" }, percent(probability), " ", earlier),
  );
}

function layerFigure({ pieces, wrong }, layer) {
  const board = element("div", { class: "board" });
  drawBoard(board, pieces, { flipped: view.flipped, marks: marked(wrong, 0.6) });
  const name = element("b", {}, layer ? `Block ${layer}` : "Embedding");
  return element("figure", {}, board, element("figcaption", {}, name, ` ${wrong.length || "none"} wrong`));
}

function undo() {
  const { moves } = view.answer;
  update({ moves: moves.slice(0, $("#answers").checked ? -2 : -1).join(" "), belief: null });
}

async function start() {
  const { moves = "", belief = null, strength = state.strength, tactic = null, push = 0 } = address.read();
  if (await update({ moves, belief, tactic, strength: Number(strength), push: Number(push) })) return;
  const reason = $("#message").textContent;
  if (!view.answer) await update({ moves: "" });
  if (!view.answer) $("#status").textContent = "";
  say(reason);
}

const actions = {
  reply: playReply,
  undo,
  flip: () => {
    view.flipped = !view.flipped;
    draw();
  },
  reset: () => update({ moves: "", ...UNEDITED }),
  restore: () => update({ belief: null }),
};
for (const [id, action] of Object.entries(actions)) $(`#${id}`).addEventListener("click", () => view.answer && action());
for (const name of ["strength", "push"]) {
  $(`#${name}`).addEventListener("input", ({ target }) => update({ [name]: Number(target.value) }));
}
$("#tactic").addEventListener("change", ({ target }) => update({ tactic: target.value }));
$("#load").addEventListener("submit", (event) => {
  event.preventDefault();
  update({ moves: $("#source").value, belief: null });
});
addEventListener("hashchange", start);
start();
