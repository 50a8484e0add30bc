// Changing the mark on show, for its whole group, and taking that back.
"use strict";

const STANDS = "A marker looked at this, and the mark stands.";
const undoing = [];

const currentPart = () => queue.parts[queue.entry.key];
const currentMark = () => marks.of(queue.entry.id);
const currentItems = () => queue.rubrics[queue.entry.key].items;
const wordsField = () => (currentPart().test ? "why" : "comment");

/** Returns whether the mark is whole, and so goes to the store. Keystrokes of one `typing` are undone together. */
function give(change, typing = "") {
  if (queue.opening || !queue.work(queue.entry)?.answer) throw new Error("That came before the answer, so nothing was marked.");
  const { id, entry, group } = queue;
  const before = group.map((one) => [one, marks.of(one.id), marks.waiting.get(one.id)?.draft]);
  const mark = { ...currentMark(), ...change };
  const matters = !alike(mark, currentMark()) || !queue.done(entry);
  if (matters && (!typing || undoing.at(-1)?.typing !== `${typing} ${entry.id}`)) {
    undoing.push({ typing: `${typing} ${entry.id}`, run: () => restore(id, entry, before) });
  }
  const overrides = currentPart().test && mark.automatic !== null && mark.points !== null;
  const unexplained = overrides && !mark.why.trim();
  const wordsAlone = !("points" in change) && (mark.stale || (currentPart().test && mark.points === null));
  const draft = Boolean(unexplained || wordsAlone);
  for (const one of group) {
    marks.change(one, id, mark, { draft });
    if (draft && alike(mark, marks.known.get(one.id)) && !mark.stale && !marks.sending) marks.drop(one.id);
  }
  marks.send(typing ? 500 : 0);
  if (unexplained && !typing) {
    view.hint = "An automatic mark is changed only with a reason. Type it, and press Enter.";
    ui.words.focus();
  }
  return !draft;
}

/** What is typed on coming back to a field is undone by itself. Leaving the window is not leaving the field. */
function leaveField({ target }) {
  if (undoing.length && target !== document.activeElement) undoing.at(-1).typing = "";
  marks.send();
}

function undo() {
  view.hint = undoing.length ? "Undone. This is how it was before." : "There is nothing to undo.";
  return undoing.pop()?.run();
}

async function restore(id, entry, before) {
  for (const [one, mark, draft] of before) {
    const [change, known] = [marks.waiting.get(one.id), marks.known.get(one.id)];
    const neverLeft = change && !marks.sending && !marks.failure && alike(mark, known) && !mark.stale === !known.stale;
    if (change?.conflict || neverLeft) marks.drop(one.id);
    else marks.change(one, id, mark, { draft, undo: { stale: mark.stale } });
  }
  marks.send();
  await queue.open(id, entry.id);
}

/** As the gradebook will add them up. */
function byItems(ids) {
  const items = currentItems().filter((item) => ids.includes(item.id));
  const sum = items.reduce((total, item) => total + item.points, 0);
  return { items: items.map((item) => item.id), points: Math.min(Number(sum.toFixed(6)), currentMark().maximum) };
}

function toggle(index) {
  const [item, ids] = [currentItems()[index], currentMark().items ?? []];
  if (item) give(byItems(ids.includes(item.id) ? ids.filter((id) => id !== item.id) : [...ids, item.id]));
}

function allBut(index) {
  const others = currentItems().filter((_, n) => n !== index).map((item) => item.id);
  return index < currentItems().length && give(byItems(others)) && moveOn();
}

/** By the rubric if there is one, so that a change to an item counts for these students as for all others. */
function allOrNothing(all) {
  const ids = currentItems().map((item) => item.id);
  return ids.length ? byItems(all ? ids : []) : { points: all ? currentMark().maximum : 0, items: null };
}

/** Null if the box is empty, and NaN if it holds no mark. */
function typedPoints() {
  const text = ui.score.value.trim().replace(",", ".");
  if (!text) return null;
  return /^\d*\.?\d*$/.test(text) && Number(text) <= currentMark().maximum ? Number(text) : NaN;
}

/** Returns false, with a hint, if what is typed is no mark. */
function typeScore() {
  const points = typedPoints();
  if (Number.isNaN(points)) {
    view.hint = `“${ui.score.value}” is not saved: a mark here is a number from 0 to ${figure(currentMark().maximum)}.`;
    if (undoing.at(-1)?.typing === `score ${queue.entry.id}`) undoing.pop().run(); // the 1 of a 12 is no mark either
    return false;
  }
  const mark = currentMark();
  if (points !== mark.points || mark.stale) give({ points, items: null }, "score");
  return true;
}

async function moveOn() {
  ui.work.focus();
  if (queue.next()) return;
  if (!queue.done(queue.entry)) throw new Error("This is the last one left here.");
  const at = queue.all.findIndex((one) => one.id === queue.id);
  const open = [...queue.all.slice(at + 1), ...queue.all.slice(0, at)].find((one) => one.done < one.total);
  if (open && queue.kind !== "automatic") {
    view.hint = `All done in ${queue.all[at].title}. Press ] for the next: ${open.title}.`;
    queue.following = open.id;
  } else if (!open) {
    view.hint = store.live ? "Everything is marked." : "Everything is marked. Press D to save your marks as a file, and send that back.";
  }
}

function keep() {
  const conflicts = queue.group.filter((one) => marks.waiting.get(one.id)?.conflict);
  for (const { id } of conflicts) marks.drop(id);
  if (conflicts.length) return queue.show(queue.entry);
  const { points, items, automatic, why } = currentMark();
  const mark = items ? byItems(items) : { points: queue.offers(queue.entry).length ? points : (points ?? automatic) };
  if (give({ ...mark, why: currentPart().test && mark.points !== null ? why || STANDS : why })) return moveOn();
}

function take(offer = queue.offers(queue.entry)[0]) {
  const conflicts = queue.group.filter((one) => marks.waiting.get(one.id)?.conflict);
  for (const { id } of conflicts) marks.insist(id);
  if (conflicts.length) return marks.send();
  const points = offer.points === null ? null : Math.min(offer.points, currentMark().maximum);
  const usable = offer.items?.every((id) => currentItems().some((item) => item.id === id));
  if (give({ ...decided(offer), ...(usable ? byItems(offer.items) : { points, items: null }) })) return moveOn();
}

/** Everyone who has an item changes with it, so this marker's own view of their marks is moved along. */
async function setPoints(key, points) {
  await marks.flush();
  const before = new Map(marks.known);
  await store.setPoints(key, points);
  await queue.refresh();
  for (const [id, { version }] of marks.seen) {
    const [old, now] = [before.get(id), marks.known.get(id)];
    if (old.version === version && old.answer === now.answer && now.items && alike({ ...old, points: now.points }, now)) marks.look(id);
  }
}

function editPoints() {
  const [{ id, entry }, items] = [queue, currentItems()];
  const fields = items.map((item) => [formatted(item.html), { type: "number", step: "any", min: 0, max: currentMark().maximum, value: item.points }]);
  ask("The items' points", "A change counts for everyone who has that item, and for every marker.", fields, async (values) => {
    const changed = items.map((item, n) => [item, Number(values[n])]).filter(([item, points]) => item.points !== points);
    if (!changed.length) return;
    await setPoints(entry.key, Object.fromEntries(changed.map(([item, points]) => [item.id, points])));
    const before = Object.fromEntries(changed.map(([item]) => [item.id, item.points]));
    undoing.push({ run: () => queue.open(id, entry.id).then(() => setPoints(entry.key, before)) });
  });
}
