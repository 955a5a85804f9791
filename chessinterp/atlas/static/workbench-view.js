// The workbench: showing an answer of the server.
"use strict";

const [FAINTEST_MARK, STRONGEST_MARK] = [0.1, 0.85];

const signed = (value) => formatNumber(value, 0, true);
const badge = (verdict) => element("span", { class: "badge", "data-verdict": verdict }, verdict);

function showOutputs({ outputs, untouched, engine, stack }, zeroed) {
  for (const name of ["evaluation", "psqt", "positional"]) $(`#${name}`).textContent = signed(outputs[name]);
  $("#stack").textContent = stack;
  const units = zeroed.length === 1 ? zeroed[0] : `${zeroed.length} units`;
  $("#without").textContent = zeroed.length ? `with ${units} at zero; else ${signed(untouched.evaluation)}` : "";
  const use = `Stockfish would ${engine.used ? "" : "not "}use this net here.`;
  $("#engine").replaceChildren(element("b", {}, use), " ", engine.reason);
}

function unitValue({ values, stack }, turn) {
  if (!values) return `only in stack ${stack}`;
  if (values.length === 1) return `at ${formatNumber(values[0])}`;
  const [white, black] = turn === "w" ? values : values.toReversed();
  return `at ${formatNumber(white)} for White, ${formatNumber(black)} for Black`;
}

function unitItem(unit, state, largest) {
  const toggle = (action, label, pressed) =>
    element("button", { type: "button", "data-action": action, "aria-pressed": String(pressed), "aria-label": `${label} ${unit.unit}` }, label);
  const bar = element("b", { class: unit.effect < 0 ? "down" : "up" });
  bar.style.width = `${(50 * Math.abs(unit.effect ?? 0)) / largest}%`;
  const page = `units/${unit.unit}.html${state.explainer ? address.spell({ explainer: state.explainer }) : ""}`;
  const heading = [
    element("a", { class: "unit", href: page }, unit.unit),
    badge(unit.verdict),
    ...unit.warnings.map((warning) => element("span", { class: "warning" }, warning)),
    element("small", {}, unitValue(unit, state.fen.split(" ")[1])),
  ];
  return element(
    "li",
    { "data-unit": unit.unit },
    element("div", { class: "effect" }, signed(unit.effect), element("div", {}, bar)),
    element("div", {}, element("div", { class: "heading" }, ...heading), element("p", {}, ...sentenceParts(unit.sentence))),
    element("div", { class: "actions" }, toggle("mark", "Mark", state.unit === unit.unit), toggle("zero", "Zero", state.zeroed.includes(unit.unit))),
  );
}

/** The strongest units of the chosen layers, and always those that are marked or at zero. */
function showUnits({ units, chosen }, state, count) {
  const kinds = $("#layer").value.split(" ");
  const ranked = units.toSorted((a, b) => Math.abs(b.effect) - Math.abs(a.effect));
  const moving = ranked.filter((unit) => unit.effect && kinds.includes(unit.kind));
  const strongest = moving.slice(0, count);
  const pinned = ranked.filter((unit) => [state.unit, ...state.zeroed].includes(unit.unit) && !strongest.includes(unit));
  const elsewhere = chosen && !units.some((unit) => unit.unit === chosen.unit) ? [chosen] : [];
  const shown = [...elsewhere, ...pinned, ...strongest];
  const largest = Math.max(1, ...shown.map((unit) => Math.abs(unit.effect ?? 0)));
  const focused = document.activeElement.closest("#movers button")?.ariaLabel;
  $("#movers").replaceChildren(...shown.map((unit) => unitItem(unit, state, largest)));
  $$("#movers button").find((button) => button.ariaLabel === focused)?.focus();
  $("#more").hidden = moving.length <= count;
  $("#restore").hidden = !state.zeroed.length;
}

/** The marks and labels of the board, and the line that says what they mean. */
function pieceMarks({ pieces, chosen }) {
  $("#marked").hidden = !chosen;
  if (!chosen) return {};
  $("#marked-unit").textContent = chosen.unit;
  $("#side").value = pieces.for_white ? "w" : "b";
  $("#side").disabled = chosen.stack != null;
  const largest = Math.max(1, ...Object.values(pieces.effects).map(Math.abs));
  const marked = Object.entries(pieces.effects).filter(([, effect]) => Math.abs(effect) >= FAINTEST_MARK * largest);
  const each = (value) => Object.fromEntries(marked.map(([square, effect]) => [square, value(effect)]));
  return { marks: each((effect) => (STRONGEST_MARK * effect) / largest), labels: each(signed) };
}

function showExplainers({ explainers }, state) {
  const choice = $("#explainer");
  if (String([...choice.options].map((option) => option.value)) !== String(explainers)) {
    choice.replaceChildren(...explainers.map((name) => element("option", {}, name)));
  }
  choice.value = explainers.includes(state.explainer) ? state.explainer : explainers[0];
  choice.parentNode.hidden = explainers.length < 2;
}
