// The workbench: its state, which the address holds, and all that changes it.
"use strict";

const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const UNITS_AT_FIRST = 8;
const LOOKS_LIKE_A_FEN = /^[^\s[{]*\/[^\s/]*\//;

const openedWith = address.read(); // the first answer rewrites the address
const state = { fen: START, zeroed: [], unit: null, side: null, explainer: null };
const view = { answer: null, marks: {}, flipped: false, count: UNITS_AT_FIRST, steps: [], earlier: [], asked: 0 };
const editor = new EditableBoard($("#board"), (placement) => edit({ placement }), $("#palette"));

function say(message) {
  $("#message").hidden = !message;
  $("#message").textContent = message ? message[0].toUpperCase() + message.slice(1) : "";
}

function draw() {
  editor.show(state.fen, { ...view.marks, flipped: view.flipped });
  $("#turn").textContent = `${state.fen.split(" ")[1] === "b" ? "Black" : "White"} to move`;
  $("#undo").disabled = !view.earlier.length;
}

/** Asks about the state with these changes. An edit is shown even if the net cannot evaluate
 *  it, since the next edit may mend it; a pasted FEN is taken only if it is good. */
async function update(changes, { onlyIfGood = false } = {}) {
  const ticket = ++view.asked;
  const wanted = { ...state, ...changes };
  const adopt = (fen) => {
    if (fen !== state.fen) view.marks = {};
    Object.assign(state, wanted, { fen });
    if ("fen" in changes) $("#source").value = fen;
    draw();
  };
  if (!onlyIfGood) adopt(wanted.fen);
  const answer = await ask("position", wanted).catch((error) => ({ error }));
  if (ticket !== view.asked) return;
  say(answer.error?.message);
  if (answer.error && onlyIfGood) return;
  $("#reading").classList.toggle("outdated", Boolean(answer.error));
  if (!answer.error) {
    adopt(answer.fen);
    show(answer);
  }
  const { zeroed, ...rest } = state;
  address.write({ ...rest, zero: String(zeroed) });
}

function show(answer) {
  view.answer = answer;
  view.marks = pieceMarks(answer);
  draw();
  showOutputs(answer, state.zeroed);
  showUnits(answer, state, view.count);
  showExplainers(answer, state);
}

function edit({ placement, turn }) {
  const [oldPlacement, oldTurn = "w", castling = "-", , ...counters] = state.fen.split(" ");
  view.earlier.push(state.fen);
  update({ fen: [placement ?? oldPlacement, turn ?? oldTurn, castling, "-", ...counters].join(" ") });
}

function setGame(steps) {
  view.steps = steps;
  $("#stepper").hidden = !steps.length;
  $("#step").max = steps.length - 1;
}

function goToStep(number) {
  const step = view.steps[number];
  if (!step) return;
  $("#step").value = number;
  $("#move").textContent = step.move;
  update({ fen: step.fen });
}

/** Opens a game at a ply, or at its end. */
async function openGame(call, request, ply) {
  try {
    setGame((await ask(call, request)).steps);
    goToStep(view.steps.findIndex((step) => step.ply === ply || step === view.steps.at(-1)));
  } catch (error) {
    say(error.message);
  }
}

function load() {
  const text = $("#source").value.trim();
  if (!LOOKS_LIKE_A_FEN.test(text)) return openGame("pasted-game", { text });
  setGame([]);
  return update({ fen: text }, { onlyIfGood: true });
}

async function readAddress() {
  const { fen = START, zero = "", unit = null, side = null, explainer = null, game, ply } = address.read();
  const rest = { zeroed: zero.split(",").filter(Boolean), unit, side, explainer };
  view.flipped ||= side === "b";
  if (unit) $("#scored-unit").value = unit;
  draw();
  if (game) {
    Object.assign(state, rest);
    return openGame("stored-game", { game_id: game }, Number(ply));
  }
  return update({ fen, ...rest });
}

const toggled = (list, item) => (list.includes(item) ? list.filter((other) => other !== item) : [...list, item]);
const onClick = (selector, listener) => $(selector).addEventListener("click", listener);
const stepBy = (plies) => goToStep(Number($("#step").value) + plies);
const showMore = (count) => view.answer && showUnits(view.answer, state, (view.count = count));

onClick("#movers", ({ target }) => {
  const unit = target.closest("li")?.dataset.unit;
  if (target.dataset.action === "zero") update({ zeroed: toggled(state.zeroed, unit) });
  if (target.dataset.action === "mark") {
    $("#scored-unit").value = unit;
    update({ unit: state.unit === unit ? null : unit });
  }
});
onClick("#turn", () => edit({ turn: state.fen.split(" ")[1] === "b" ? "w" : "b" }));
onClick("#flip", () => draw((view.flipped = !view.flipped)));
onClick("#undo", () => update({ fen: view.earlier.pop() }));
onClick("#reset", () => {
  view.earlier.push(state.fen);
  setGame([]);
  update({ fen: START, zeroed: [], unit: null, side: null });
});
onClick("#share", async ({ target }) => {
  await navigator.clipboard.writeText(location.href);
  target.textContent = "Copied";
  target.addEventListener("blur", () => (target.textContent = "Copy link"), { once: true });
});
onClick("#restore", () => update({ zeroed: [] }));
onClick("#more", () => showMore(2 * view.count));
onClick("#back", () => stepBy(-1));
onClick("#forward", () => stepBy(1));
$("#layer").addEventListener("change", () => showMore(UNITS_AT_FIRST));
$("#explainer").addEventListener("change", ({ target }) => update({ explainer: target.value }));
$("#side").addEventListener("change", ({ target }) => update({ side: target.value }));
$("#step").addEventListener("input", () => stepBy(0));
$("#source").addEventListener("focus", ({ target }) => target.value === state.fen && target.select());
$("#source").addEventListener("input", ({ inputType }) => inputType === "insertFromPaste" && load());
$("#source").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  load();
});
$("#load").addEventListener("submit", (event) => {
  event.preventDefault();
  load();
});
addEventListener("keydown", ({ key, target, altKey }) => {
  const plies = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (plies && !altKey && !target.matches("input, textarea, select")) stepBy(plies);
});
addEventListener("hashchange", () => location.hash !== "#main" && readAddress());
readAddress();
