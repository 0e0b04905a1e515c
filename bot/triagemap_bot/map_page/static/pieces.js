// The parts that the side panel's pages are made of.

const ROWS_AT_ONCE = 30;
const ENDING_WORDS = { open: "open", fixed: "fixed", completed: "completed", duplicate: "duplicate", declined: "not planned" };
const FORECAST_WORDS = {
  severity: { severe: "Severe", not_severe: "Not severe" },
  priority: { low: "Low priority", medium: "Medium priority", high: "High priority" },
  fix_time: { under_5: "Fixed in under 5 days", "5_to_10": "Fixed in 5 to 10 days", over_10: "Takes over 10 days" },
  reopened: { yes: "Will be reopened", no: "Will not be reopened" },
  reassigned: { yes: "Its fields will be changed", no: "Its fields will stay" },
};

const isolated = (text) => element("bdi", {}, text);
const heading = (text) => element("h2", {}, isolated(text));
const quiet = (...text) => element("p", { className: "quiet" }, text);
const section = (title, ...body) => element("section", {}, element("h3", {}, title), body);
const linkTo = (changes, ...text) => element("a", { href: addressOf(changes) }, text);
const backTo = (changes, text) => Object.assign(linkTo(changes, `← ${text}`), { className: "back" });
const chips = (texts) => element("div", { className: "chips" }, texts.map(isolated));
const forecastWords = ({ topic, name, confidence }) => `${FORECAST_WORDS[topic][name]} (${percent(confidence)})`;

function row({ to, title, figure, detail, share }) {
  return element("li", {}, element(
    to ? "a" : "div",
    { className: "row", ...(to && { href: addressOf(to) }) },
    element("span", { className: "title", dir: "auto" }, title),
    element("span", { className: "figure" }, figure),
    detail && element("span", { className: "quiet" }, detail),
    share !== undefined && element("span", { className: "bar", style: `width: ${100 * share}%` }),
  ));
}

/** A list that shows its first items, and more on request. */
function rows(name, items, toRow, first = ROWS_AT_ONCE) {
  const list = element("ul", { className: `rows ${name}` });
  const more = element("button", { className: "more" });
  const extend = (count) => {
    const added = items.slice(list.children.length, list.children.length + count).map((item) => row(toRow(item)));
    list.append(...added);
    more.textContent = `Show more (${number(items.length - list.children.length)})`;
    more.hidden = list.children.length === items.length;
    return added;
  };
  more.onclick = () => extend(ROWS_AT_ONCE)[0].firstChild.focus();
  extend(first);
  return [list, more];
}

function status(issue) {
  const fixers = issues.fixers[issue].map((person, place) => [place ? ", " : " by ", isolated(people[person].name)]);
  return [element("span", { className: endingOf(issue) }, ENDING_WORDS[endingOf(issue)]), fixers];
}

function issueRow(issue) {
  return {
    to: { issue: issues.name[issue] },
    title: issues.title[issue] || "(no title)",
    detail: [isolated(issues.name[issue]), ` · ${day(issues.filed[issue])} · `, status(issue)],
  };
}

const areaRow = (area, figure, detail) => ({ to: { ...NOTHING_CHOSEN, area }, title: areas[area], figure, detail });

function figures(some, period) {
  const hours = medianHoursToFix(some);
  const figure = (value, name) => element("div", {}, element("b", {}, value), element("span", { className: "quiet" }, name));
  return element("div", { className: "figures" },
    figure(number(some.length), some.length === 1 ? "issue" : "issues"),
    figure(number(some.filter((issue) => isOpenAt(issue, period.to)).length), "open"),
    figure(hours === undefined ? "–" : hours < 1 ? "<1 hour" : duration(hours), "median to fix"));
}

function riskWords({ kind, person, fixes, of }) {
  const name = isolated(people[person].name);
  return kind === "left"
    ? [`${fixes} of the latest ${of} fixes are by people who have left, most by `, name]
    : [name, ` made ${fixes} of the latest ${of} fixes by people who are still active`];
}

function fixersSection(some) {
  const fixers = tally(some, issues.fixers);
  return fixers.length > 0 && section("Fixers", rows("fixers", fixers, ([person, count]) => ({
    to: { ...NOTHING_CHOSEN, q: null, report: null, person: people[person].name },
    title: [isolated(people[person].name), hasLeft(person) && element("span", { className: "quiet" }, " · has left")],
    figure: number(count),
    share: count / fixers[0][1],
  }), 5));
}

function labelsSection(some) {
  const commonest = tally(some, issues.labels).slice(0, 6);
  return commonest.length > 0 && section("Labels", chips(commonest.map(([label, count]) => `${labels[label].name} · ${number(count)}`)));
}

function issuesSection(some, period) {
  if (!some.length) return quiet("No issues here in this range of time.");
  const ordered = d3.sort(some, (issue) => !isOpenAt(issue, period.to), (issue) => -issue);
  return section("Issues, open and newest first", rows("issues", ordered, issueRow));
}
