// What the other scripts share. Text goes in as text; only `formatted` takes HTML, and only what pages/markup.py made.
"use strict";

const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));
const data = JSON.parse(ui.data.textContent);

function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

function formatted(html, attributes = {}) {
  return Object.assign(el("div", attributes), { innerHTML: html });
}

/** A check's message, with its `names` as code. */
function said(text) {
  return el("p", {}, text.split(/`([^`\n]+)`/).map((piece, n) => (n % 2 ? el("code", {}, piece) : piece)));
}

/** Draw only when `facts` have changed, so that the focus, the scroll and a screen reader's place are kept. */
function draw(node, facts, children) {
  const drawn = JSON.stringify(facts);
  if (node.drawn === drawn) return;
  const focused = [...node.querySelectorAll("button")].indexOf(document.activeElement);
  node.drawn = drawn;
  node.replaceChildren(...[children()].flat(2).filter(Boolean));
  if (focused >= 0) (node.querySelectorAll("button")[focused] ?? ui.work).focus();
}

const figure = (points) => String(Number(points.toFixed(4)));
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const moment = (when) => new Date(when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** This desk's corner of the browser's storage. Each record has a key of its own, so that two tabs lose nothing. */
class Shelf {
  static broken = false;

  constructor(name) {
    this.prefix = `doublesix/${data.id}/${name}/`;
  }

  all() {
    const keys = this.attempt(() => Object.keys(localStorage)) ?? [];
    const own = keys.filter((key) => key.startsWith(this.prefix));
    return new Map(own.map((key) => [key.slice(this.prefix.length), JSON.parse(localStorage[key])]));
  }

  get(key) {
    return this.attempt(() => JSON.parse(localStorage.getItem(this.prefix + key)));
  }

  put(key, value) {
    this.attempt(() => localStorage.setItem(this.prefix + key, JSON.stringify(value)));
  }

  remove(key) {
    this.attempt(() => localStorage.removeItem(this.prefix + key));
  }

  attempt(use) {
    try {
      return use();
    } catch {
      Shelf.broken = true;
    }
  }
}

const settings = new Shelf("settings");
const marker = () => (data.signed ? data.who : settings.get("who") || data.who);
