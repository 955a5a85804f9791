// A unit's page: choosing whose explanation it shows.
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
