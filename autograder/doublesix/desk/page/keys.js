// Everything that a marker can do, with its key and its button; and the start.
"use strict";

const onShow = () => Boolean(queue.entry);
const conflicted = () => onShow() && Boolean(marks.waiting.get(queue.entry.id)?.conflict);
const offered = () => onShow() && queue.offers(queue.entry).length > 0;
const ARROWS = { ArrowLeft: "←", ArrowRight: "→" };
const AFTER_POINTS = ["c", "r", "n", "a"]; // keys that work from the box of points too

const ACTIONS = {
  full: { key: "f", label: "Full marks", help: "Full marks, and on to the next. With Shift, stay", run: () => give(allOrNothing(true)) && moveOn() },
  zero: { key: "x", label: "Zero", help: "No points, and on to the next", run: () => give(allOrNothing(false)) && moveOn() },
  next: { key: "n", label: "Next", help: "On to the next that is not marked. Enter does it too", run: moveOn },
  score: { key: "p", help: "Type the points", run: () => [ui.score.focus(), ui.score.select()] },
  words: { key: "c", help: "Write a comment, or the reason for an override", run: () => ui.words.focus() },
  reuse: { key: "r", label: "Reuse", help: "Reuse a comment or a reason", run: reuse },
  undo: { key: "u", label: "Undo", help: "Undo", when: () => true, run: undo },
  withdraw: { key: "w", label: "Withdraw", help: "Withdraw the mark", run: () => give({ points: null, items: null, why: "" }) },
  keep: { key: "k", label: "Let it stand", help: "Let the gradebook's mark stand", when: canKeep, run: keep },
  take: { key: "t", help: "In a conflict, take the other mark", when: () => conflicted() || offered(), run: take },
  back: { key: "ArrowLeft", name: "Previous answer", help: "The previous answer, marked or not", run: () => queue.step(-1) },
  forward: { key: "ArrowRight", name: "Following answer", help: "The following answer", run: () => queue.step(1) },
  list: { key: "l", label: "List", help: "List the answers, and go to one", run: list },
  earlier: { key: "[", help: "The previous question or queue", when: () => true, run: () => turn(-1) },
  later: { key: "]", help: "The next question or queue", when: () => true, run: () => turn(1) },
  go: { key: "q", help: "Go to any question or queue", when: () => true, run: go },
  twin: { key: "g", label: "See the next of them", help: "See the next student of a group", run: twin },
  split: { key: "s", help: "Split a group, or join it again", when: canSplit, run: split },
  scope: { key: "a", help: "Override all with the same mistake, or only this student", run: widen },
  edit: { key: "e", label: "Items' points", help: "Change the items' points, for everyone", when: () => store.live && onShow() && currentItems().length, run: editPoints, live: true },
  model: { key: "m", help: "Show or hide the model answer", run: () => (ui.model.open = !ui.model.open) },
  history: { key: "h", label: "History", help: "Who marked this, and when", run: showHistory, live: true },
  names: { key: "i", label: "Names", help: "Show or hide names", when: () => true, run: toggleNames, live: true },
  unsaved: { key: "o", label: "Open", help: "Open a change that could not be saved", when: () => true, run: openUnsaved },
  send: { key: "d", label: "Save my marks as a file", help: "Save your marks as the file to send back", when: () => true, run: send, live: false },
  sign: { when: () => true, run: sign },
  help: { key: "?", label: "Keys", help: "This list", when: () => true, run: help },
};

const exists = ({ live = store.live }) => live === store.live;
const available = (name) => exists(ACTIONS[name]) && Boolean((ACTIONS[name].when ?? onShow)());
const keycap = (key) => el("kbd", {}, ARROWS[key] ?? key.toUpperCase());

/** What goes wrong becomes the hint. */
async function attempt(run) {
  view.hint = "";
  try {
    const running = run();
    view.render();
    await running;
  } catch (error) {
    view.hint = error.message;
  }
  view.render();
}

function wire(button, name, label = ACTIONS[name].label) {
  const { key, run } = ACTIONS[name];
  button.onclick = (event) => {
    if (event.detail) ui.work.focus(); // after a click, Enter still moves on
    attempt(() => run());
  };
  if (!key) return button;
  button.append(label ? `${label} ` : "", keycap(key));
  button.ariaLabel = ACTIONS[name].name ?? label;
  button.ariaKeyShortcuts = key;
  return button;
}

const buttonFor = (name, label) => wire(el("button"), name, label);

function canKeep() {
  if (!onShow() || conflicted()) return conflicted();
  const { stale, points, automatic } = currentMark();
  const flagged = queue.entry.needs && points === null && automatic !== null;
  return ((stale && (points ?? automatic) !== null) || flagged || offered()) && points <= currentMark().maximum;
}

function canSplit() {
  return onShow() && queue.entry.group && (queue.group.length > 1 || queue.apart.has(queue.entry.group));
}

function split() {
  if (!queue.apart.delete(queue.entry.group)) queue.apart.add(queue.entry.group);
  queue.show(queue.entry);
}

function twin() {
  queue.show(queue.group[(queue.group.indexOf(queue.entry) + 1) % queue.group.length], queue.mistake);
}

function setScope(mistake) {
  const draft = marks.waiting.get(queue.entry.id);
  for (const { id } of queue.group) if (marks.waiting.get(id)?.draft) marks.drop(id);
  queue.show(queue.entry, mistake);
  if (draft?.draft) give(decided(draft));
}

function widen() {
  const options = [...ui.scope.options];
  if (options.length < 2) throw new Error("Nobody else has both this named mistake and this mark. Press A before the mark is saved.");
  setScope(options[(ui.scope.selectedIndex + 1) % options.length].value);
}

function turn(by) {
  const all = queue.all.filter((one) => one.total || one.id === queue.id);
  const id = (by > 0 && queue.following) || all.at((all.findIndex((one) => one.id === queue.id) + by) % all.length).id;
  return queue.open(id);
}

function go() {
  const choice = ({ id, title, kind, done, total }) => ({ text: title, aside: kind === "automatic" ? "automatic" : `${done} / ${total}`, run: () => queue.open(id) });
  pick("Questions and queues", queue.all.filter((one) => one.total).map(choice));
}

function list() {
  const choice = (entry) => {
    const { points, automatic } = marks.of(entry.id);
    const aside = queue.done(entry) ? `${figure(points ?? automatic ?? 0)} / ${figure(queue.parts[entry.key].maximum)}` : "to mark";
    const about = [queue.kind === "person" && queue.parts[entry.key].title, ...entry.mistakes].filter(Boolean);
    return { text: [view.name(entry), ...about].join(" · "), aside, run: () => queue.show(entry) };
  };
  pick("The answers", queue.entries.map(choice));
}

function reuse() {
  const [field, uses] = [wordsField(), new Map()];
  for (const entry of queue.entries.filter((one) => one.key === queue.entry.key)) {
    const lines = marks.of(entry.id)[field].split(/\n{2,}/).map((text) => text.trim());
    for (const text of lines.filter(Boolean)) uses.set(text, (uses.get(text) ?? 0) + 1);
  }
  const add = (text) => give({ [field]: [currentMark()[field].trim(), text].filter(Boolean).join("\n\n") });
  const choices = [...uses].sort((one, other) => other[1] - one[1]).map(([text, n]) => ({ text, aside: `× ${n}`, run: () => add(text) }));
  pick("Reuse a comment", choices, "Nobody has written one on this part yet. Press C to write the first.");
}

async function showHistory() {
  const { entry } = queue;
  await marks.flush();
  const rows = (await store.history(entry)).map((mark) => [moment(mark.when), mark.who, view.summary(mark, entry.key), mark.note]);
  tell("History", rows.length ? grid(rows.reverse()) : el("p", {}, "Nobody has marked this at the desk."));
}

async function toggleNames() {
  view.names = view.names ? null : await store.names();
  document.querySelector("header [data-do=names]").ariaPressed = Boolean(view.names);
}

async function openUnsaved() {
  const stuck = [...marks.waiting.values()].filter((change) => change.conflict || change.draft);
  const change = stuck.find(({ id }) => id !== queue.entry?.id) ?? stuck[0];
  if (!change) return;
  await queue.open(change.queue, change.id);
  if (queue.entry?.id !== change.id && change.key in queue.parts) await queue.open(change.key, change.id);
  if (queue.entry?.id === change.id) return;
  const words = `It was for ${change.key}: ${JSON.stringify(decided(change))}`;
  ask("That submission or part has gone", words, [["Forget this change", { type: "checkbox" }]], () => marks.drop(change.id));
}

function sign(then = () => {}) {
  const field = ["Your name", { value: marker(), maxlength: 100, pattern: ".*\\S.*" }];
  ask("Who is marking?", "Your name is kept with each mark that you give. Students do not see it.", [field], ([who]) => {
    data.who = who;
    settings.put("who", who);
    return then();
  });
}

async function send() {
  if (!marker()) return sign(send);
  await marks.flush();
  store.send();
}

function help() {
  const digits = [el("span", {}, keycap("1"), " to ", keycap("9"), ", ", keycap("0")), "Give or take away an item. With no rubric, type the points"];
  const rows = Object.values(ACTIONS).filter((action) => action.key && exists(action)).map((action) => [keycap(action.key), action.help]);
  const shifted = [el("span", {}, el("kbd", {}, "Shift"), " and a digit"), "Every item but that one, and on to the next"];
  tell("Keys", grid([digits, shifted, ...rows], { class: "keys" }));
}

/** In the two fields, Enter finishes and Escape leaves. */
function keyInField(event) {
  if (event.key === "Escape") ui.work.focus();
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  attempt(() => {
    if (event.target === ui.score && !typeScore()) return;
    marks.send();
    const { points, stale } = currentMark();
    if (marks.waiting.get(queue.entry.id)?.draft && currentPart().test) return (points === null || stale ? ui.score : ui.words).focus();
    return event.target === ui.score || (currentPart().test && points !== null) ? moveOn() : ui.work.focus();
  });
}

document.onkeydown = (event) => {
  const { target, ctrlKey, metaKey, altKey } = event;
  if (ui.dialog.open || event.defaultPrevented || (target === ui.scope && event.key.length > 1)) return;
  const afterPoints = target === ui.score && AFTER_POINTS.includes(event.key) && !(ctrlKey || metaKey || altKey);
  if (afterPoints && !Number.isNaN(typedPoints())) ui.work.focus();
  else if (target === ui.score || target === ui.words) return keyInField(event);
  let key = event.key.length > 1 ? event.key : event.key.toLowerCase();
  if ((ctrlKey || metaKey) && key === "z") key = "u";
  else if ((ctrlKey || metaKey || altKey) && !(altKey && "[]".includes(key))) return; // some keyboards need AltGr for those
  if (key === "Enter" && !target.closest("button, a, summary")) key = "n";
  const name = Object.keys(ACTIONS).find((one) => ACTIONS[one].key === key);
  const digit = /^\d$/.test(key) ? key : !name && /^Digit(\d)$/.exec(event.code)?.[1]; // a French row needs no Shift
  if (digit && onShow() && !currentItems().length) return ACTIONS.score.run();
  if (!(digit ? onShow() : name && available(name))) return;
  event.preventDefault();
  if (event.repeat && !(key in ARROWS)) return; // a key that is held down would mark answers unread
  const item = (Number(digit) + 9) % 10;
  if (digit) attempt(() => (event.shiftKey && key !== digit ? allBut(item) : toggle(item)));
  else attempt(() => (name === "full" && event.shiftKey ? give(allOrNothing(true)) : ACTIONS[name].run()));
};

async function start() {
  for (const button of document.querySelectorAll("[data-do]")) wire(button, button.dataset.do);
  ui.score.oninput = () => attempt(typeScore);
  ui.words.oninput = () => attempt(() => give({ [wordsField()]: ui.words.value }, "words"));
  ui.words.onblur = ui.score.onblur = leaveField;
  ui.scope.onchange = () => attempt(() => setScope(ui.scope.value));
  ui.dialog.onclose = () => document.activeElement === document.body && ui.work.focus();
  window.onbeforeunload = (event) => void (marks.ready().length && event.preventDefault());
  queue.parts = await store.parts();
  const { queues } = await store.queue("");
  marks.onchange = queue.onchange = () => view.render();
  marks.resume();
  const open = queues.filter((one) => one.done < one.total);
  const first = open.find((one) => one.id === settings.get("queue")) ?? open[0] ?? queues[0];
  await queue.open(first?.id ?? "none");
  ui.work.focus();
  if (!marker()) sign();
  setTimeout(() => queue.watch(), 2000);
}

start().catch((error) => {
  ui.title.textContent = "The desk cannot open";
  ui.trouble.append(el("div", { class: "box failed" }, said(`${error.message} Then load this page again.`)));
});
