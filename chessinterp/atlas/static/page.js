// What every page uses. Text only ever enters a page as a text node.
"use strict";

const $ = (selector, parent = document) => parent.querySelector(selector);
const $$ = (selector, parent = document) => [...parent.querySelectorAll(selector)];

/** A new element. An attribute that is false or null is left out. */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) made.setAttribute(name, value);
  }
  made.append(...children.filter((child) => child !== false && child != null));
  return made;
}

const numberFormats = {}; // making one costs far more than using it

function formatNumber(value, digits = 0, signed = false) {
  if (value == null) return "–";
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  options.signDisplay = signed ? "exceptZero" : "negative";
  const format = (numberFormats[[digits, signed]] ??= new Intl.NumberFormat("en", options));
  return format.format(value).replace("-", "−");
}

/** A page's state lives after the # of its address, which works from disk and can be shared. */
const address = {
  read: () => Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
  spell: (state) => {
    const given = Object.entries(state).filter(([, value]) => value !== "" && value != null);
    return "#" + String(new URLSearchParams(given)).replaceAll("%2F", "/").replaceAll("%2C", ",");
  },
  write: (state) => history.replaceState(null, "", address.spell(state)),
};

/** Makes a grid one stop for Tab; the arrow keys go to the nearest cell in their direction. */
function roveWithArrows(container, selector) {
  const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const sidewaysPenalty = 20;
  const enter = (chosen) => {
    for (const cell of $$(selector, container)) cell.tabIndex = cell === chosen ? 0 : -1;
  };
  enter($(selector, container));
  container.addEventListener("focusin", (event) => enter(event.target));
  container.addEventListener("keydown", (event) => {
    if (!steps[event.key] || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    const [right, down] = steps[event.key];
    const from = event.target.getBoundingClientRect();
    const ahead = $$(selector, container).flatMap((cell) => {
      const to = cell.getBoundingClientRect();
      const [x, y] = [to.x - from.x, to.y - from.y];
      const [along, across] = [x * right + y * down, Math.abs(x * down + y * right)];
      return along > 1 ? [{ cell, distance: along + across * (right ? sidewaysPenalty : 1) }] : [];
    });
    ahead.sort((a, b) => a.distance - b.distance)[0]?.cell.focus();
  });
}

/** A sentence, with a closing remark in square brackets set small. */
function sentenceParts(sentence) {
  const [, main, aside] = sentence.match(/^(.*?)(\[[^[\]]*\]\.?)?$/s);
  return aside ? [main, element("span", { class: "aside" }, aside)] : [main];
}

for (const said of $$(".sentence, .connections p, #units td:nth-child(3)")) {
  said.replaceChildren(...sentenceParts(said.textContent));
}

for (const code of $$("pre.python")) {
  const tokens = /(#.*|"[^"\n]*"|'[^'\n]*'|\b\d[\d.]*|\b(?:def|return|if|else|elif|for|in|and|or|not|import)\b)/;
  const kindOf = (text) =>
    text[0] === "#" ? "comment" : /^["']/.test(text) ? "string" : /^\d/.test(text) ? "number" : "keyword";
  const parts = code.textContent.split(tokens);
  code.replaceChildren(...parts.map((text, i) => (i % 2 ? element("span", { class: kindOf(text) }, text) : text)));
}
