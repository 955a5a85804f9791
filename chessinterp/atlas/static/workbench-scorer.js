// The workbench: a person's own scorer.
"use strict";

const MEASURES = { fidelity: "fidelity", edit_rho: "edit ρ", specificity_rank: "rank", r2: "r²", effect_recovered: "effect" };
const BASELINES = { best_concept: "best concept", lasso: "Lasso probe", material: "material alone" };

const showInScores = (...parts) => $("#scores").replaceChildren(...parts);
const showFailure = (message) => showInScores(element("p", { class: "alert" }, message));

function scoreTable(record) {
  const line = (label, verdict, texts, classes) =>
    element("tr", { class: classes }, element("th", {}, label), element("td", {}, verdict), ...texts.map((text) => element("td", { class: "n" }, text)));
  const figures = (row) => Object.keys(MEASURES).map((name) => formatNumber(row[name], name === "specificity_rank" ? 0 : 3));
  const baselines = Object.entries(record.baselines).map(([name, row]) => line(BASELINES[name], badge(row.status), figures(row), "soft"));
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...["", "", ...Object.values(MEASURES)].map((text) => element("th", { class: "n" }, text)))),
    line("your scorer", badge(record.status), figures(record)),
    ...baselines,
    line("solved needs", "", Object.keys(MEASURES).map((name) => record.needs[name] ?? ""), "soft"),
  );
}

function counterexample(mistake, unit) {
  const board = element("div", { class: "board" });
  drawBoard(board, mistake.fen, { flipped: !mistake.white_perspective });
  const caption = [element("b", {}, formatNumber(mistake.activation)), ` f says ${formatNumber(mistake.predicted)}`];
  return element("figure", {}, element("a", { href: address.spell({ fen: mistake.fen, unit, side: mistake.white_perspective ? "w" : "b" }) }, board), element("figcaption", {}, ...caption));
}

function showScores(record) {
  if (record.status === "failed") return showFailure(record.error);
  const { too_high: high, too_low: low } = record.counterexamples;
  const size = `${record.nodes} nodes and ${record.numbers} numbers: ${record.within_budget ? "within" : "over"} the size budget.`;
  return showInScores(
    element("h3", {}, `${record.unit} on the selection split`),
    element("div", { class: "scroll" }, scoreTable(record)),
    element("p", { class: "note" }, size),
    element("h3", {}, "Counterexamples"),
    element("div", { class: "boards" }, ...[...high, ...low].map((mistake) => counterexample(mistake, record.unit))),
  );
}

$("#scorer").addEventListener("submit", async (event) => {
  event.preventDefault();
  $("#run").disabled = true;
  showInScores(element("p", { class: "note" }, "Scoring…"));
  const request = { unit: $("#scored-unit").value.trim(), code: $("#code").value };
  await ask("score", request).then(showScores, (error) => showFailure(error.message));
  $("#run").disabled = false;
});

async function startFromPublished() {
  const request = { fen: START, unit: $("#scored-unit").value.trim(), explainer: state.explainer };
  try {
    const { chosen } = await ask("position", request);
    if (chosen?.code) $("#code").value = chosen.code;
    else showFailure(chosen ? `${chosen.unit} has no scorer to start from.` : "Name a unit first.");
  } catch (error) {
    showFailure(error.message);
  }
}

onClick("#published", startFromPublished);
$("#code").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("#scorer").requestSubmit();
});
if (openedWith.scorer) startFromPublished().then(() => $("#scorer").scrollIntoView());
