// The side panel: one page each for the whole tracker, an area, a unit, an issue, a person and a search.

function overviewPage({ period }) {
  if (!everyIssue.length) {
    return [heading("No issues yet"), quiet("The map fills in as issues are filed. Train again once there are some.")];
  }
  const sizes = d3.sort(areas.map((_, area) => [area, period.inUnits(unitsOfArea.get(area))]), ([, some]) => -some.length);
  const openCount = (some) => some.filter((issue) => isOpenAt(issue, period.to)).length;
  const heating = period.heating();
  const risks = d3.sort(content.risks, (risk) => -period.growth(unitsOfArea.get(risk.area)).recent);
  const isNow = period.from <= firstFiled && period.to > lastFiled;
  const heatingRow = ({ area, recent, expected }) => areaRow(
    area,
    element("span", { className: "warm" }, expected < 1 ? "new" : `${(recent / expected).toFixed(1)}×`),
    `${counted(recent, "issue")} in ${duration(period.recentHours)}, where ${number(Math.round(expected))} would be usual`,
  );
  return [
    heading(isNow ? "The whole tracker" : `${day(period.days.from)} to ${day(period.days.to)}`),
    figures(period.issues, period),
    section(isNow ? "Heating up now" : "Heating up in this range", heating.length
      ? rows("heating", heating, heatingRow, 4)
      : quiet(period.hasBaseline ? "No area is growing clearly faster than the rest." : "There is too little history to compare.")),
    section("Knowledge at risk", risks.length
      ? rows("risks", risks, (risk) => areaRow(risk.area, null, riskWords(risk)), 4)
      : quiet(people.length ? "No area is known to rest on one person, or on people who have left." : "The history names no fixers yet.")),
    section("Areas", rows("areas", sizes, ([area, some]) => (
      areaRow(area, `${number(openCount(some))} open of ${number(some.length)}`)), areas.length)),
  ];
}

function placePage({ unit, area, period }) {
  const isUnit = unit !== null;
  if (isUnit) area = units.area[unit];
  const some = period.inUnits(isUnit ? [unit] : unitsOfArea.get(area));
  const whole = period.inUnits(unitsOfArea.get(area)).length;
  return [
    backTo(NOTHING_CHOSEN, "Back"),
    heading(areas[area]),
    isUnit
      ? quiet(`Unit ${unit} · `, linkTo({ unit: null, area }, `the whole area has ${counted(whole, "issue")}`))
      : quiet(`An area of ${counted(unitsOfArea.get(area).length, "unit")}`),
    figures(some, period),
    riskOf(area) && element("p", { className: "warning" }, "In this area, ", riskWords(riskOf(area)), "."),
    fixersSection(some),
    labelsSection(some),
    issuesSection(some, period),
  ];
}

function issuePage({ issue }) {
  const [link, hours, forecasts] = [linkOf(issue), issues.hoursOpen[issue], content.forecasts[issue]];
  return [
    backTo({ issue: null }, "Back"),
    heading(issues.title[issue] || "(no title)"),
    quiet(issueRow(issue).detail, hours !== null && ` after ${duration(hours)}`),
    issues.excerpt[issue] && element("blockquote", { dir: "auto" }, issues.excerpt[issue]),
    link && element("p", {}, element("a", { href: link, target: "_blank", rel: "noreferrer" }, "Open in the tracker ↗")),
    issues.labels[issue].length > 0 && section("Labels", chips(issues.labels[issue].map((label) => labels[label].name))),
    forecasts && section("Forecasts", chips(forecasts.map(forecastWords)), quiet("As of its filing, from its title and first lines.")),
    section("Area", linkTo({ ...NOTHING_CHOSEN, unit: issues.unit[issue] }, isolated(areas[areaOf(issue)]))),
  ];
}

function personPage({ person, period }) {
  const fixed = period.issues.filter((issue) => issues.fixers[issue].includes(person));
  const byArea = d3.sort(d3.rollup(fixed, (some) => some.length, areaOf), ([, count]) => -count);
  return [
    backTo({ person: null }, "Everyone"),
    heading(people[person].name),
    quiet(`${counted(fixed.length, "fix")} in ${counted(byArea.length, "area")} · last seen ${day(people[person].seen)}`),
    byArea.length > 0 && section("Areas", rows("areas", byArea, ([area, count]) => (
      { ...areaRow(area, number(count)), share: count / byArea[0][1] }), 5)),
    issuesSection(fixed, period),
  ];
}

function searchPage({ query, period }, results) {
  const found = results.issues.filter((issue) => period.has(issue));
  const unitRow = (unit) => ({ to: { ...NOTHING_CHOSEN, unit }, title: areas[units.area[unit]], figure: `unit ${unit}` });
  const method = content.live
    ? "Searched by meaning."
    : "This file searches by words, in titles and first lines. A served map searches by meaning.";
  return [
    backTo({ q: null }, "Clear the search"),
    heading(query),
    results.failure ? element("p", { className: "warning", role: "alert" }, results.failure) : quiet(results.pending ? "Searching…" : method),
    results.units.length > 0 && section("Best units", rows("units", results.units, unitRow, 3)),
    !results.pending && !results.failure
      && section("Issues, best first", found.length ? rows("issues", found, issueRow) : quiet("Nothing matches.")),
  ];
}

function pageFor(view, results) {
  if (view.issue !== null) return issuePage(view);
  if (view.unit !== null || view.area !== null) return placePage(view);
  if (view.report) return reportPage();
  if (view.query) return searchPage(view, results);
  return view.person === null ? overviewPage(view) : personPage(view);
}
