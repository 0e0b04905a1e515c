// The page's data, and what is counted from it. An issue is its place in filing order; times are in hours.

const content = JSON.parse(document.getElementById("content").textContent);
const { units, issues, people, labels, areas } = content;
const DAY = 24;
const everyUnit = d3.range(units.area.length);
const everyIssue = d3.range(issues.name.length);
const firstFiled = issues.filed[0] ?? 0;
const lastFiled = issues.filed.at(-1) ?? 0;
const issueNamed = new Map(issues.name.map((name, issue) => [name, issue]));
const unitsOfArea = d3.group(everyUnit, (unit) => units.area[unit]);
const neighbours = everyUnit.map(() => []);
for (const [a, b] of units.edges) {
  neighbours[a].push(b);
  neighbours[b].push(a);
}

const dateOf = (hours) => new Date(hours * 3.6e6);
const hoursOf = (date) => date / 3.6e6;
const areaOf = (issue) => units.area[issues.unit[issue]];
const endingOf = (issue) => content.endings[issues.ending[issue]];
const hasLeft = (person) => people[person].seen < lastFiled - content.activeDays * DAY;
const riskOf = (area) => content.risks.find((risk) => risk.area === area);
const filedBetween = (from, to) => everyIssue.slice(d3.bisectLeft(issues.filed, from), d3.bisectLeft(issues.filed, to));

function linkOf(issue) {
  const link = issues.link[issue];
  return typeof link === "number" ? content.linkStarts[link] + issues.name[issue].split("#").at(-1) : link;
}

function isOpenAt(issue, at) {
  const hours = issues.hoursOpen[issue];
  return endingOf(issue) === "open" || (hours !== null && issues.filed[issue] + hours >= at);
}

function medianHoursToFix(some) {
  const fixed = some.filter((issue) => ["fixed", "completed"].includes(endingOf(issue)));
  return d3.median(fixed, (issue) => issues.hoursOpen[issue]);
}

/** Pairs of a value and its count in a column of lists, commonest first. */
function tally(some, column) {
  const counts = new Map();
  for (const issue of some) for (const value of column[issue]) counts.set(value, (counts.get(value) ?? 0) + 1);
  return d3.sort(counts, ([, count]) => -count);
}

function byUnit(some) {
  const groups = everyUnit.map(() => []);
  for (const issue of some) groups[issues.unit[issue]].push(issue);
  return groups;
}

/** The issues filed in a range of time. Either end may be infinite. */
class Period {
  static RECENT_DAYS = 90;
  static RECENT_ISSUES = 60;
  static BASELINE_LENGTHS = 4;

  constructor(from, to) {
    this.from = from;
    this.to = to;
    this.days = { from: from > -Infinity ? from : firstFiled, to: to < Infinity ? to - DAY : lastFiled };
    this.issues = filedBetween(from, to);
    this.byUnit = byUnit(this.issues);

    // Growth compares the range, or else the latest weeks, with the time before.
    const end = Math.min(to, lastFiled + 1);
    const enough = issues.filed[this.issues.at(-Math.min(Period.RECENT_ISSUES, this.issues.length >> 2))] ?? end;
    const start = from > firstFiled ? from : Math.min(end - Period.RECENT_DAYS * DAY, enough);
    this.recentHours = end - start;
    this.recent = byUnit(filedBetween(start, end)).map((group) => group.length);
    const before = byUnit(filedBetween(start - Period.BASELINE_LENGTHS * this.recentHours, start));
    const [recentCount, beforeCount] = [d3.sum(this.recent), d3.sum(before, (group) => group.length)];
    this.hasBaseline = beforeCount > 0 && recentCount > 0;
    this.volume = recentCount / beforeCount;
    this.expected = before.map((group) => group.length * this.volume);
  }

  has(issue) {
    return issues.filed[issue] >= this.from && issues.filed[issue] < this.to;
  }

  inUnits(some) {
    return d3.sort(some.flatMap((unit) => this.byUnit[unit]));
  }

  /** `expected` is what these units would have had at their earlier share of all issues. */
  growth(some) {
    const [recent, expected] = [d3.sum(some, (unit) => this.recent[unit]), d3.sum(some, (unit) => this.expected[unit])];
    const surprise = (recent - expected) / Math.sqrt((expected + 1) * (1 + this.volume));
    return { recent, expected, surprise, ratio: (recent + 1) / (expected + 1) };
  }

  /** The areas whose share has grown by more than chance explains, fastest first. */
  heating() {
    const all = this.hasBaseline ? areas.map((_, area) => ({ area, ...this.growth(unitsOfArea.get(area)) })) : [];
    return d3.sort(all.filter((one) => one.surprise >= 2 && one.ratio >= 1.25), (one) => -one.surprise);
  }
}

const number = d3.format(",");
const percent = (share) => (share < 0.01 ? "<1%" : d3.format(".0%")(Math.min(share, 0.99)));
const day = (hours) => d3.utcFormat("%-d %b %Y")(dateOf(hours));
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : noun.endsWith("x") ? "es" : "s"}`;

function duration(hours) {
  if (hours < 1) return "under an hour";
  if (hours < 2 * DAY) return counted(Math.round(hours), "hour");
  if (hours < 120 * DAY) return counted(Math.round(hours / DAY), "day");
  return hours < 730 * DAY ? counted(Math.round(hours / DAY / 30.4), "month") : `${(hours / DAY / 365).toFixed(1)} years`;
}
