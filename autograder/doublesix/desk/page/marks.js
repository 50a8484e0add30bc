// Marks on their way to the store. A change shows at once, and is on the browser's shelf until the store has it.
"use strict";

const decided = ({ points, items, comment, why }) => ({ points, items, comment, why });
const alike = (one, other) => JSON.stringify(decided(one)) === JSON.stringify(decided(other));
const settled = (entry, mark) => !mark.stale && (mark.points !== null || !entry.needs);

/** For a conflict: a comment alone leaves the other marker's points, and points alone leave their comment. */
function combined(mine, theirs) {
  const { base, comment } = mine;
  if (!base || theirs?.answer !== mine.answer) return mine;
  if (comment === base.comment) return { ...mine, comment: theirs.comment };
  return alike(mine, { ...base, comment }) ? { ...mine, ...decided(theirs), comment } : mine;
}

const marks = {
  known: new Map(), // what the store last said
  seen: new Map(), // the version and answer that this marker has looked at, which a change must still match
  shelf: new Shelf("waiting"),
  waiting: new Map(), // changes that are unsent. A `draft` is not whole yet, and a `conflict` was turned down
  saves: 0,
  savedAt: new Map(),
  sending: null,
  failure: "",
  onchange() {},

  resume() {
    this.waiting = new Map([...this.shelf.all()].sort(([, one], [, other]) => one.made - other.made));
    this.send();
  },

  of(id) {
    const [known, change] = [this.known.get(id), this.waiting.get(id)];
    if (!change) return known;
    return { ...known, ...decided(change), stale: change.draft || change.conflict ? known.stale : change.undo?.stale };
  },

  /** What the store said when it was asked, unless a save has come back since. */
  learn(found, savesThen) {
    for (const [id, mark] of Object.entries(found)) {
      if ((this.savedAt.get(id) ?? 0) <= savesThen) this.known.set(id, mark);
    }
  },

  look(id) {
    const known = this.known.get(id);
    this.seen.set(id, { version: known.version, answer: known.answer, base: decided(known) });
  },

  /** `more` may make it a `draft`, or an `undo`, which says whether the mark was stale. */
  change({ id, submission, key }, queue, mark, more = {}) {
    const { version, answer, base, conflict } = this.waiting.get(id) ?? this.seen.get(id);
    this.keep({ id, submission, key, queue, ...decided(mark), version, answer, base, conflict, made: Date.now(), ...more });
  },

  keep(change) {
    this.waiting.set(change.id, change);
    this.shelf.put(change.id, change);
  },

  drop(id) {
    this.waiting.delete(id);
    this.shelf.remove(id);
  },

  /** Give a mark that was turned down after all, over what is there now. */
  insist(id) {
    this.look(id);
    this.keep({ ...this.waiting.get(id), ...this.seen.get(id), conflict: undefined });
  },

  ready() {
    return [...this.waiting.values()].filter((change) => !change.draft && !change.conflict);
  },

  /** One request at a time, so that changes arrive in order. */
  send(delay = 0) {
    clearTimeout(this.timer);
    if (delay) this.timer = setTimeout(() => this.send(), delay);
    else this.sending ??= this.drain().finally(() => {
      this.sending = null;
      if (this.ready().length) this.send(this.failure ? 2000 : 1);
      this.onchange();
    });
    return this.sending;
  },

  /** Until the store has all that is ready, also what was changed during a request, or a save fails. */
  async flush() {
    do await this.send();
    while (this.ready().length && !this.failure);
  },

  async drain() {
    const changes = this.ready();
    try {
      const replies = changes.length ? await store.save(changes) : [];
      replies.forEach((reply, n) => this.answered(changes[n], reply));
      this.failure = "";
    } catch (error) {
      this.failure = error.message;
    }
  },

  answered(sent, { mark, conflict }) {
    const latest = this.waiting.get(sent.id);
    this.savedAt.set(sent.id, ++this.saves);
    if (mark) this.known.set(sent.id, mark);
    if (conflict) return latest && this.keep({ ...combined(latest, mark), conflict });
    this.look(sent.id);
    if (latest === sent) this.drop(sent.id);
    else if (latest) this.keep({ ...latest, ...this.seen.get(sent.id) });
  },
};
