// On a served page: paste a report, and see what the bot would say and why.

const SILENCE = {
  empty: "The report has no content, so the bot would stay silent.",
  junk: "This looks like spam or an invalid report, so the bot would stay silent.",
};
let reportOutcome = {};

// Made once, so that the text outlasts a look at another page.
const reportForm = element("form", { id: "report", onsubmit: submitReport },
  element("input", { name: "summary", placeholder: "Title", ariaLabel: "Title", required: true, maxLength: 1000 }),
  element("textarea", { name: "body", placeholder: "Body", ariaLabel: "Body", rows: 5, maxLength: 65536 }),
  element("button", {}, "What would the bot say?"));

async function submitReport(event) {
  event.preventDefault();
  const { summary, body } = reportForm.elements;
  reportOutcome = await ask("suggest", { title: summary.value, body: body.value })
    .then((answer) => ({ answer }), (error) => ({ failure: error.message }));
  render();
}

const reportUnit = ({ answer } = reportOutcome) => (answer && answer.kind !== "empty" ? answer.unit : null);

function rankingSection(title, ranking, verb) {
  const likely = ranking.filter((one, rank) => rank === 0 || one.confidence >= 0.03);
  const cite = (issue, place) => [place ? ", " : `${verb} `, linkTo({ issue: issues.name[issue] }, isolated(issues.name[issue]))];
  return likely.length > 0 && section(title, rows(title.toLowerCase(), likely, (one) => ({
    title: [isolated(one.name), one.confident && element("span", { className: "confident" }, " · confident")],
    figure: percent(one.confidence),
    detail: knownIssues(one.evidence).map(cite),
    share: one.confidence,
  })));
}

function answerSections(answer) {
  const comment = element("div", { id: "comment", innerHTML: answer.comment });
  const silence = quiet(SILENCE[answer.kind] ?? "Nothing is likely enough, so the bot would write no comment.");
  const similar = answer.similar.filter(({ name }) => issueNamed.has(name));
  return [
    section("The comment", answer.comment ? comment : silence),
    answer.kind !== "empty" && [
      section("Area",
        linkTo({ unit: answer.unit }, isolated(areas[units.area[answer.unit]])),
        !answer.familiar && quiet("That is the nearest, but the report is unlike any area, so nothing is confident.")),
      rankingSection("People", answer.people, "fixed"),
      rankingSection("Labels", answer.labels, "as on"),
      answer.forecasts.length > 0 && section("Forecasts", chips(answer.forecasts.map(forecastWords))),
      similar.length > 0 && section("Similar issues", rows("issues", similar, ({ name, similarity }) => (
        { ...issueRow(issueNamed.get(name)), figure: `${percent(similarity)} alike` }))),
    ],
  ];
}

function reportPage() {
  const { answer, failure } = reportOutcome;
  return [
    backTo({ report: null }, "Back"),
    heading("Try a report"),
    quiet("Nothing is stored or posted. The comment is as under the default config."),
    reportForm,
    failure && element("p", { className: "warning", role: "alert" }, failure),
    answer && answerSections(answer),
  ];
}
