// Find the issues and the ten units that best match a query: by meaning where a server answers, else by words.

const BEST_UNITS = 10;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
let searchable;

/** What a text must hold to match each word: its stem at the start of a word, or a pair of letters in unspaced scripts. */
function needlesOf(query) {
  const needles = wordsOf(query).flatMap((word) => {
    if (UNSPACED.test(word)) return word.length > 1 ? d3.pairs(word, (a, b) => a + b) : [word];
    return word.length < 3 ? ` ${word} ` : ` ${word.replace(/(?<=[a-z]{4})(ing|ed|es|s)$/, "")}`;
  });
  return [...new Set(needles)].slice(0, 30);
}

function searchByWords(query, period) {
  const spaced = (text) => ` ${wordsOf(text).join(" ")} `;
  searchable ??= everyIssue.map((issue) => [spaced(`${issues.name[issue]} ${issues.title[issue]}`), spaced(issues.excerpt[issue])]);
  const scores = new Map();
  for (const needle of needlesOf(query)) {
    const holders = period.issues.filter((issue) => searchable[issue].some((text) => text.includes(needle)));
    const rarity = Math.log(1 + period.issues.length / holders.length);
    for (const issue of holders) {
      scores.set(issue, (scores.get(issue) ?? 0) + rarity * (searchable[issue][0].includes(needle) ? 1 : 0.6));
    }
  }
  const floor = d3.max(scores.values()) / 2;
  const found = d3.sort(scores.keys(), (issue) => -scores.get(issue), (issue) => -issue).filter((issue) => scores.get(issue) >= floor);
  const weight = (group) => -d3.sum(group, (issue) => scores.get(issue) ** 3);
  return { issues: found, units: d3.groupSort(found, weight, (issue) => issues.unit[issue]).slice(0, BEST_UNITS) };
}

let lastSearch = {};

/** The results for a view. While the server is being asked they are `pending`, and the page is drawn again after. */
function resultsFor({ query, period }) {
  if (!query) return { issues: [], units: [] };
  if (lastSearch.query === query && (content.live || lastSearch.period === period)) return lastSearch;
  if (!content.live) return (lastSearch = { query, period, ...searchByWords(query, period) });
  const search = (lastSearch = { query, issues: [], units: [], pending: true });
  ask("search", { title: query })
    .then((found) => ({ units: found.units, issues: knownIssues(found.issues) }), (error) => ({ failure: error.message }))
    .then((outcome) => {
      Object.assign(search, outcome, { pending: false });
      render();
    });
  return search;
}

function knownIssues(names) {
  return names.filter((name) => issueNamed.has(name)).map((name) => issueNamed.get(name));
}
