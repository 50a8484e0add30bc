// The store of the served desk: desk/server.py.
"use strict";

async function request(what, query = {}, body = undefined) {
  const headers = { "X-XSRFToken": data.xsrf };
  const options = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal: AbortSignal.timeout(90000) };
  const response = await fetch(`${data.address}/${what}?${new URLSearchParams(query)}`, options).catch(() => {
    throw new Error("The server does not answer. If it has stopped, run `doublesix mark` again on the same port.");
  });
  const answer = await response.json().catch(() => null);
  if (response.status === 403) throw new Error("You are not logged in now. Open the desk's address again.");
  if (!response.ok || !answer) throw new Error(answer?.message ?? `The server answered with error ${response.status}.`);
  return answer.reply;
}

const store = {
  live: true,
  standing: () => ["passed", "Saved"],
  parts: () => request("parts"),
  queue: (id) => request("queue", { id }),
  work: ({ submission, key }) => request("work", { submission, key }),
  save: (changes) => request("marks", {}, { who: marker(), changes }),
  setPoints: (key, points) => request("points", {}, { who: marker(), key, points }),
  names: () => request("names"),
  history: ({ submission, key }) => request("history", { submission, key }),
};

history.replaceState(null, "", location.pathname); // the token has done its job
