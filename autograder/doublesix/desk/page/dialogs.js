// The one dialog, in its three forms: something to read, a list to pick from, and a form.
"use strict";

function tell(title, ...content) {
  const close = el("button", { class: "bare", onclick: () => ui.dialog.close() }, "Close ", el("kbd", {}, "Esc"));
  ui.dialog.replaceChildren(el("div", { class: "row" }, el("h2", { id: "dialog-title" }, title), close), ...content);
  ui.dialog.showModal();
}

function grid(rows, attributes = {}) {
  return el("table", attributes, rows.map((row) => el("tr", {}, row.map((cell) => el("td", {}, cell)))));
}

/** Typing narrows the `choices`, the arrows move among them, and Enter takes the first or the one in focus. */
function pick(title, choices, none = "There are none.") {
  if (!choices.length) throw new Error(none);
  const list = el("div", { class: "choices" });
  const search = el("input", { type: "search", autofocus: "", placeholder: "Type to narrow, Enter to take", "aria-label": "Narrow the list" });
  const button = ({ text, aside, run }) => {
    const onclick = () => {
      ui.dialog.close();
      attempt(run);
    };
    return el("button", { onclick }, el("span", {}, text), el("span", { class: "soft" }, aside));
  };
  search.oninput = () => {
    const found = choices.filter(({ text, aside }) => `${text} ${aside}`.toLowerCase().includes(search.value.toLowerCase()));
    list.replaceChildren(...found.map(button));
  };
  search.oninput();
  const onkeydown = (event) => {
    const stops = [search, ...list.querySelectorAll("button")];
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) stops[stops.indexOf(event.target) + by]?.focus();
    else if (event.key === "Enter" && event.target === search) stops[1]?.click();
    else if (event.key === "Escape") ui.dialog.close();
    else return;
    event.preventDefault();
  };
  tell(title, el("div", { onkeydown }, search, list));
}

/** `fields` are pairs of a label and an input's attributes. `run` gets the inputs' values. */
function ask(title, explanation, fields, run) {
  const inputs = fields.map(([, attributes]) => el("input", { required: "", ...attributes }));
  const onsubmit = (event) => {
    event.preventDefault();
    ui.dialog.close();
    attempt(() => run(inputs.map((input) => input.value.trim())));
  };
  const labels = fields.map(([label], n) => el("label", {}, label, inputs[n]));
  tell(title, el("form", { onsubmit }, el("p", { class: "soft" }, explanation), labels, el("button", { class: "main" }, "Save")));
  inputs[0].select();
  inputs[0].focus();
}
