// What is on show. It lives in the address's fragment, so every view has a link and Back works.

const byId = (id) => document.getElementById(id);
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const isoDay = (hours) => d3.utcFormat("%Y-%m-%d")(dateOf(hours));
const NOTHING_CHOSEN = { unit: null, area: null, issue: null };

/** An element. Children that are not nodes become text, never markup. */
function element(tag, attributes, ...children) {
  const node = Object.assign(document.createElement(tag), attributes);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const parameters = () => new URLSearchParams(location.hash.slice(1));

function addressOf(changes) {
  const changed = parameters();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") changed.delete(name);
    else changed.set(name, value);
  }
  return `#${changed}`;
}

/** `passing` is for the steps of a drag or an animation, which Back should skip. */
function go(changes, passing = false) {
  history[passing ? "replaceState" : "pushState"](null, "", addressOf(changes));
  render();
}

/** Whatever the fragment holds that this map lacks, as after a retrain, is ignored. */
function readView(earlier) {
  const given = parameters();
  const numbered = (name, count) => (/^\d+$/.test(given.get(name)) && given.get(name) < count ? +given.get(name) : null);
  const dated = (name) => d3.utcParse("%Y-%m-%d")(given.get(name));
  const [from, to] = d3.sort([dated("from") ?? -Infinity, dated("to") ?? Infinity].map(hoursOf));
  const issue = issueNamed.get(given.get("issue")) ?? null;
  const person = people.findIndex(({ name }) => name === given.get("person"));
  const unit = numbered("unit", everyUnit.length);
  const colour = Object.hasOwn(COLOURINGS, given.get("colour")) ? given.get("colour") : "areas";
  return {
    tab: given.get("tab") === "graph" ? "graph" : "grid",
    colour,
    hits: given.has("hits") ? given.get("hits") !== "off" : Boolean(COLOURINGS[colour].withHits),
    names: given.get("names") !== "off",
    unit,
    area: numbered("area", areas.length),
    issue,
    markedUnit: issue === null ? unit : issues.unit[issue],
    person: person < 0 ? null : person,
    query: given.get("q")?.trim() ?? "",
    report: content.live && given.has("report"),
    period: earlier?.period.from === from && earlier.period.to === to + DAY ? earlier.period : new Period(from, to + DAY),
  };
}

/** Posts to a route beside the page. A password in the page's own address would make `fetch` refuse. */
async function ask(route, question) {
  const response = await fetch(new URL(route, location.origin + location.pathname), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ version: content.version, ...question }),
  }).catch(() => Promise.reject(new Error("The server cannot be reached.")));
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `The server refused this (${response.status}).`);
}
