// The store of a pack: the work is in the page, and the marks stay in the browser until they are saved as a file.
"use strict";

const givenShelf = new Shelf("given");
const given = givenShelf.all();

function packedMark(id) {
  const own = given.get(id);
  return own ? { ...data.marks[id], ...own, stale: null } : data.marks[id];
}

const store = {
  live: false,
  parts: async () => data.parts,

  standing() {
    const unsent = [...given.values()].filter((mark) => mark.when > (settings.get("sent") ?? "")).length;
    if (unsent) return ["partial", `${count(unsent, "mark")} kept in this browser, and in no file yet`];
    return ["passed", given.size ? `${count(given.size, "mark")} in your latest file: send it back` : "No marks yet"];
  },

  async queue(id) {
    for (const [key, mark] of givenShelf.all()) given.set(key, mark); // another tab may have given some
    const queues = data.queues.map(({ entries, ...one }) => {
      const done = entries.filter((entry) => settled(entry, packedMark(entry.id))).length;
      return { ...one, done, total: entries.length };
    });
    const entries = data.queues.find((one) => one.id === id)?.entries ?? [];
    const found = Object.fromEntries(entries.map((entry) => [entry.id, packedMark(entry.id)]));
    return { queues, entries, marks: found, rubrics: data.rubrics, notes: [] };
  },

  async work(entry) {
    const work = data.works[entry.id];
    const cells = (name) => work[name].map((index) => data.cells[index]);
    return { ...work, answer: cells("answer"), outputs: cells("outputs"), about: cells("about"), rest: cells("rest") };
  },

  async save(changes) {
    return changes.map(({ id, undo, ...change }) => {
      const mark = { ...decided(change), who: marker(), when: new Date().toISOString() };
      const asPacked = undo?.stale || (alike(mark, data.marks[id]) && !data.marks[id].stale && !settings.get("sent"));
      if (asPacked) {
        given.delete(id);
        givenShelf.remove(id);
      } else {
        given.set(id, mark);
        givenShelf.put(id, mark);
      }
      return { mark: packedMark(id) };
    });
  },

  /** In ASCII, which no mail program or editor takes for another encoding. desk/merge.py reads it. */
  send() {
    const entries = new Map(data.queues.flatMap((one) => one.entries).map((entry) => [entry.id, entry]));
    const list = [...given].map(([id, mark]) => {
      const [{ submission, key }, { version, answer }] = [entries.get(id), data.marks[id]];
      return { submission, key, ...mark, who: marker(), version, answer, rubric: data.rubrics[key].version };
    });
    const text = JSON.stringify({ doublesix: "marks", format: 1, assignment: data.assignment, marks: list }, null, 1);
    const ascii = text.replace(/[^\n -~]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
    const download = `${data.assignment}-marks-${marker().replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
    el("a", { download, href: URL.createObjectURL(new Blob([ascii], { type: "application/json" })) }).click();
    settings.put("sent", new Date().toISOString());
  },
};
