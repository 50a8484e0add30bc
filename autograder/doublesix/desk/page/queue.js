// Where the marker is: the open queue, the answer on show, and who is marked with it.
"use strict";

const AHEAD = 6; // answers that are fetched before they are needed
const KEPT = 60;

const queue = {
  id: "",
  opening: "",
  parts: {},
  rubrics: {},
  all: [],
  notes: [],
  entries: [],
  entry: null,
  group: [], // the entries that a key marks, with the one on show
  trail: [], // where `next` came from, so that going back finds the answer that was just marked
  mistake: "", // the named mistake that makes the group, for an automatic mark
  apart: new Set(), // groups that the marker has split
  works: new Map(),
  crowded: false,
  following: "", // the next queue with work in it, once this one is done
  failure: "",
  onchange() {},

  get kind() {
    return this.all.find((one) => one.id === this.id)?.kind;
  },

  async open(id, entryId) {
    this.opening = id === this.id ? "" : id;
    if (this.opening) {
      const saves = marks.saves;
      const reply = await store.queue(id).catch((error) => error);
      if (this.opening !== id) return; // another has been asked for since
      this.opening = "";
      if (reply instanceof Error) throw reply;
      if (reply.entries.some((entry) => !(entry.key in this.parts))) this.parts = await store.parts();
      Object.assign(this, { id, entries: [], entry: null, crowded: false, following: "" });
      this.take(reply, saves);
      settings.put("queue", id);
    }
    this.trail = [];
    const wanted = this.entries.find((entry) => entry.id === entryId);
    this.show(wanted ?? this.entries.find((entry) => !this.done(entry)) ?? this.entries[0]);
  },

  async refresh() {
    const [id, saves] = [this.id, marks.saves];
    const reply = await store.queue(id);
    if (id !== this.id) return;
    const near = [...this.group, ...this.upcoming()].filter((entry) => !this.done(entry));
    this.take(reply, saves);
    this.crowded ||= near.some((entry) => this.done(entry));
    if (this.entry) this.onchange();
    else this.show(this.entries[0]);
  },

  /** The order stays as it was when the queue was opened, and what has been settled stays in it. */
  take(reply, saves) {
    marks.learn(reply.marks, saves);
    const fresh = new Map(reply.entries.map((entry) => [entry.id, entry]));
    for (const entry of this.entries) {
      Object.assign(entry, fresh.get(entry.id) ?? { offers: [] });
      fresh.delete(entry.id);
    }
    this.entries.push(...fresh.values());
    Object.assign(this, { all: reply.queues, rubrics: reply.rubrics, notes: reply.notes });
  },

  done(entry) {
    if (marks.waiting.get(entry.id)?.draft) return false;
    return this.offers(entry).length === 0 && settled(entry, marks.of(entry.id));
  },

  /** Marks from packs that wait for a decision. */
  offers(entry) {
    const { version } = marks.known.get(entry.id);
    return marks.waiting.has(entry.id) ? [] : (entry.offers ?? []).filter((offer) => offer.against === version);
  },

  show(entry, mistake = "") {
    Object.assign(this, { entry, mistake, group: entry ? this.together(entry, mistake) : [] });
    for (const one of this.group) marks.look(one.id);
    this.onchange();
    for (const one of this.upcoming()) this.work(one);
  },

  /** Only those that have the same mark now: a group never overwrites one that was given by itself. */
  together(entry, mistake = "") {
    const mark = marks.of(entry.id);
    const joins = (one) => (mistake ? one.mistakes.includes(mistake) : entry.group && one.group === entry.group);
    if (!mistake && this.apart.has(entry.group)) return [entry];
    return this.entries.filter((one) => one === entry || (joins(one) && alike(mark, marks.of(one.id))));
  },

  /** The entries after the one on show, round to those before it, without its group. */
  after() {
    const [at, group] = [this.entries.indexOf(this.entry), new Set(this.group)];
    return [...this.entries.slice(at + 1), ...this.entries.slice(0, Math.max(at, 0))].filter((one) => !group.has(one));
  },

  upcoming() {
    const [after, groups] = [this.after(), new Set()];
    const first = (entry) => !groups.has(entry.group || entry.id) && groups.add(entry.group || entry.id);
    return [...after.filter((entry) => !this.done(entry) && first(entry)).slice(0, AHEAD), ...after.slice(0, 1)];
  },

  /** Where another marker is just ahead, go somewhere else, so that the two do not meet at every answer. */
  next() {
    const open = this.after().filter((entry) => this.kind === "automatic" || !this.done(entry));
    const entry = open[this.crowded ? Math.floor(Math.random() * open.length) : 0];
    this.crowded = false;
    if (entry) {
      this.trail.push(this.entry);
      this.show(entry);
    }
    return Boolean(entry);
  },

  step(by) {
    if (by > 0) this.trail = [];
    const entry = this.trail.pop() ?? this.after().at(by > 0 ? 0 : -1);
    if (entry) this.show(entry);
  },

  /** The entry's work, or nothing until it has come. */
  work(entry) {
    const name = `${entry.id} ${entry.stamp}`;
    if (!this.works.has(name)) {
      this.works.set(name, null);
      if (this.works.size > KEPT) this.works.delete(this.works.keys().next().value);
      const arrived = (work) => {
        this.works.set(name, work);
        if (entry === this.entry) this.onchange();
        if (work.failure) setTimeout(() => this.works.delete(name), 1000);
      };
      store.work(entry).then(arrived, (error) => arrived({ failure: error.message }));
    }
    return this.works.get(name);
  },

  /** A large class is asked about less often, so that the server is mostly free for saving. */
  async watch() {
    const start = performance.now();
    try {
      if (!document.hidden) await this.refresh();
      this.failure = "";
    } catch (error) {
      this.failure = error.message;
    }
    this.onchange();
    setTimeout(() => this.watch(), Math.min(15000, Math.max(2000, 8 * (performance.now() - start))));
  },
};
