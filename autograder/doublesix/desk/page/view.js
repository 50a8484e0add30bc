// Drawing the desk from `queue` and `marks`.
"use strict";

const SECTIONS = { question: "Questions", person: "Needs a person", automatic: "Automatic marks" };

const view = {
  names: null,
  hint: "",

  render() {
    this.status();
    this.queues();
    const { entry } = queue;
    ui.marking.hidden = !entry;
    document.body.ariaBusy = Boolean(queue.opening);
    for (const button of document.querySelectorAll("body > header [data-do], #heading [data-do], #marking [data-do]")) {
      button.hidden = !available(button.dataset.do);
    }
    if (conflicted() || offered()) ui.moves.firstElementChild.hidden = true; // the notice has it, beside both marks
    if (!entry) return this.empty();
    const [part, mark] = [queue.parts[entry.key], marks.of(entry.id)];
    draw(ui.title, entry.key, () => [`${part.title} `, el("small", {}, part.section)]);
    const place = `${this.name(entry)} · ${queue.entries.indexOf(entry) + 1} of ${queue.entries.length}`;
    draw(ui.place, place, () => place);
    draw(ui.prompt, entry.key, () => part.prompt && formatted(part.prompt));
    this.notices(entry, part, mark);
    this.work(entry);
    this.sheet(entry, part, mark);
  },

  empty() {
    draw(ui.title, null, () => "Nothing to mark here");
    for (const node of [ui.place, ui.prompt, ui.notices, ui.cells]) draw(node, null, () => []);
  },

  name(entry) {
    return this.names?.[entry.submission] ?? `Student ${entry.submission.slice(0, 5)}`;
  },

  /** A mark in a few words. */
  summary(mark, key) {
    const points = mark.points === null ? "no mark by hand" : `${figure(mark.points)} of ${figure(queue.parts[key].maximum)}`;
    return [points, ...[mark.comment, mark.why].filter(Boolean).map((words) => `“${words}”`)].join(", ");
  },

  status() {
    const waiting = [...marks.waiting.values()];
    const [unsent, stuck] = [marks.ready().length, waiting.filter((change) => change.conflict || change.draft)];
    let [tone, words] = unsent ? ["note", "Saving…"] : store.standing();
    if (stuck.length || (unsent && marks.failure)) [tone, words] = ["failed", `${count(waiting.length, "change")} not saved`];
    ui.status.className = tone;
    draw(ui.status, words, () => words);
    ui.who.textContent = marker() ? `Marking as ${marker()}` : "Your name";
    ui.who.disabled = data.signed;

    const kept = Shelf.broken ? "Do not close this tab." : "Your changes are kept in this browser, and are tried again.";
    const away = stuck.filter((change) => change.conflict || !queue.group.some((entry) => entry.id === change.id));
    const troubles = [
      marks.failure ? `Not saved. ${marks.failure} ${kept}` : queue.failure,
      Shelf.broken && `This browser keeps nothing once the tab is closed.${store.live ? "" : " Save your marks as a file first."}`,
    ].filter(Boolean);
    const reason = away.length && `${count(away.length, "change")} not saved. ${away[0].conflict ?? "A mark or its reason is missing."} `;
    draw(ui.trouble, [troubles, reason, queue.notes], () => [
      troubles.map((words) => el("div", { class: "box failed" }, said(words))),
      reason && el("div", { class: "box failed" }, reason, buttonFor("unsaved")),
      queue.notes.map((words) => el("div", { class: "box partial" }, said(words))),
    ]);
  },

  queues() {
    const here = { done: queue.entries.filter((entry) => queue.done(entry)).length, total: queue.entries.length };
    const all = queue.all.map((one) => (one.id === queue.id ? { ...one, ...here } : one));
    const link = ({ id, title, kind, done, total }) => el(
      "button",
      { "aria-current": id === queue.id, onclick: () => attempt(() => queue.open(id).then(() => ui.work.focus())) },
      el("span", {}, title),
      kind !== "automatic" && el("span", { class: "soft" }, `${done} / ${total}`),
      kind !== "automatic" && el("span", { class: "bar", style: `--done: ${total ? (100 * done) / total : 100}%` }),
    );
    draw(ui.queues, [all, queue.id], () => Object.entries(SECTIONS).map(([kind, title]) => {
      const own = all.filter((one) => one.kind === kind && (kind !== "person" || one.done < one.total || one.id === queue.id));
      return own.length ? [el("h2", {}, title), ...own.map(link)] : [];
    }));
  },

  /** What the marker must know before marking. */
  notices(entry, part, mark) {
    const known = marks.known.get(entry.id);
    const conflict = marks.waiting.get(entry.id)?.conflict;
    const seen = marks.seen.get(entry.id);
    const overtaken = !marks.waiting.has(entry.id) && (known.version !== seen.version || known.answer !== seen.answer);
    const offers = queue.offers(entry);
    const twins = entry.group ? queue.entries.filter((one) => one.group === entry.group).length : 0;
    const box = (tone, title, ...more) => el("div", { class: `box ${tone}` }, el("b", {}, title), ...more);
    const theirs = () => said(`In the gradebook: ${this.summary(known, entry.key)}${known.who ? `, by ${known.who}` : ""}.`);
    const line = (text) => el({ "+": "ins", "-": "del" }[text[0]] ?? "span", {}, text);
    const take = (offer) => el("button", { onclick: () => attempt(() => ACTIONS.take.run(offer)) }, `Take ${offer.who}'s`);
    const facts = [entry.id, conflict && [conflict, mark], overtaken && known, offers, mark.stale, twins, queue.group.length, available("keep")];
    draw(ui.notices, facts, () => [
      conflict && box(
        "failed", `Not saved. ${conflict}`, theirs(), said(`Yours: ${this.summary(mark, entry.key)}.`),
        buttonFor("keep", "Keep the gradebook's"), buttonFor("take", "Give mine"),
      ),
      overtaken && box("partial", `This ${known.answer === seen.answer ? "mark" : "part"} was changed while you were looking.`, theirs()),
      offers.length && box(
        "partial", "From a pack, and not applied.", theirs(),
        ...offers.map((offer) => said(`${offer.who} gave ${this.summary(offer, entry.key)}. ${offer.reason}`)),
        available("keep") && buttonFor("keep", "Keep the gradebook's"),
        offers.map((offer, n) => (n ? take(offer) : buttonFor("take", `Take ${offer.who}'s`))),
      ),
      mark.stale && box(
        "partial", "This mark is held back.", said(mark.stale.sentence),
        mark.stale.lines && el("pre", {}, mark.stale.lines.split("\n").map(line)),
      ),
      twins > 1 && this.twins(twins, part, box),
    ]);
  },

  twins(twins, part, box) {
    const same = part.whole ? "and the same code" : "and the checks found the same in their code";
    const together = queue.group.length;
    return box(
      "note", together > 1 ? `One mark for ${together} students.` : "Marked by itself.",
      ` ${twins} gave this very answer, ${same}. `, el("br"),
      together > 1 && buttonFor("twin"), available("split") && buttonFor("split", together > 1 ? "Mark one by one" : "Mark together"),
    );
  },

  work(entry) {
    const [work, { test, whole }] = [queue.work(entry), queue.parts[entry.key]];
    const cells = (list) => list.map((html) => formatted(html, { class: "cell" }));
    const section = (title, nodes) => (nodes.length ? [el("h3", {}, title), ...nodes] : []);
    draw(ui.cells, [entry.id, entry.stamp, Boolean(work), work?.failure], () => {
      ui.work.scrollTop = 0;
      ui.cells.dataset.shows = work?.answer ? entry.id : "";
      if (!work) return el("p", { class: "soft" }, "Fetching the answer…");
      if (work.failure) return el("div", { class: "box failed" }, said(work.failure));
      const found = section("What the checks found", work.findings.map((finding) => this.finding(finding)));
      const answer = section("The answer", work.answer.length ? [el("div", { class: "answer" }, cells(work.answer))] : []);
      const outputs = section(test ? "What the test shows" : "What their code shows", cells(work.outputs));
      const code = section(test ? "The test" : "Their code", cells(work.about));
      let order = whole ? [answer, found, code, outputs] : [answer, found, outputs, code];
      if (test) order = [found, answer, code, outputs];
      else if (!answer.length) order = [outputs, found, code]; // a task
      return [
        ...order,
        work.rest.length && el("details", {}, el("summary", {}, "The rest of their code"), cells(work.rest)),
      ];
    });
  },

  finding({ id, status, score, maximum, message, flags, fault }) {
    const plain = status === "passed" && !flags.length;
    const points = status === "error" ? "no automatic mark" : `${figure(score)} / ${figure(maximum)}`;
    return el(
      "div", { class: `box finding ${status === "passed" && !plain ? "partial" : status}` },
      el("b", {}, `${id}: ${points}`), plain ? [] : [message, ...flags].filter(Boolean).map(said), fault && el("pre", {}, fault),
    );
  },

  sheet(entry, part, mark) {
    const { items } = queue.rubrics[entry.key];
    const moved = this.drawnFor !== entry.id;
    this.drawnFor = entry.id;
    if (moved || document.activeElement !== ui.score) ui.score.value = mark.points === null ? "" : figure(mark.points);
    if (ui.words.value !== mark[wordsField()]) ui.words.value = mark[wordsField()];
    ui.score.placeholder = mark.automatic === null ? "–" : figure(mark.automatic);
    ui.maximum.textContent = `/ ${figure(mark.maximum)}`;
    ui.given.textContent = this.given(entry, part, mark);
    draw(ui.hint, this.hint, () => this.hint);
    draw(ui["words-label"], part.test, () => [part.test ? "Reason, for the student " : "Comment ", el("kbd", { "aria-hidden": true }, "C")]);
    draw(ui.items, [entry.key, items], () => items.map((item, n) => el(
      "button",
      { role: "checkbox", class: "passed", onclick: () => attempt(() => toggle(n)) },
      n < 10 && el("kbd", { "aria-hidden": true }, String((n + 1) % 10)),
      formatted(item.html),
      el("b", {}, figure(item.points)),
    )));
    items.forEach((item, n) => ui.items.children[n].setAttribute("aria-checked", Boolean(mark.items?.includes(item.id))));
    const sum = figure(items.reduce((total, item) => total + item.points, 0));
    const uneven = items.length && sum !== figure(mark.maximum) && `The items add up to ${sum}, not ${figure(mark.maximum)}.`;
    draw(ui.note, [entry.key, uneven], () => [uneven && el("p", { class: "box partial" }, uneven), part.note && formatted(part.note)]);
    draw(ui["model-text"], entry.key, () => formatted(part.model));
    ui.model.hidden = !part.model;

    const mistakes = entry.mistakes.map((name) => [name, queue.together(entry, name).length]).filter(([, size]) => size > 1);
    ui["scope-row"].hidden = !mistakes.length;
    draw(ui.scope, mistakes, () => [
      el("option", { value: "" }, "this student (A changes it)"),
      mistakes.map(([name, size]) => el("option", { value: name }, `all ${size} who ${name}`)),
    ]);
    ui.scope.value = queue.mistake;
  },

  given(entry, part, mark) {
    const change = marks.waiting.get(entry.id);
    if (change) return change.draft ? `Not saved without ${mark.points === null || mark.stale ? "a mark" : "a reason"}` : "";
    if (mark.points !== null) return mark.who ? `${mark.who}, ${moment(mark.when)}` : "Given in the formgrader";
    if (mark.automatic === null) return "Not marked yet";
    return part.test ? "Automatic" : "Blank, so 0";
  },
};
